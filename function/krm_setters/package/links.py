"""Which setters are made from which: through `derived`, and through values that are read from marked fields."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from krm_setters.markers.fields import Field, FieldId
from krm_setters.names import Name, NameSet, prefixes
from krm_setters.package.files import Files
from krm_setters.setters.changes import Change
from krm_setters.setters.layer import Layer
from krm_setters.yaml.nodes import Scalar, descendants, resolved
from krm_setters.yaml.values import Value, scalars_of


class Link(NamedTuple):
    start: Name
    end: Name


class FieldFinder:
    """Finds the marked fields that a value is read from."""

    def __init__(self, fields: Iterable[Field]) -> None:
        self.at: dict[FieldId, Field] = {}
        self._inside: dict[FieldId, list[Field]] = defaultdict(list)
        self._by_offset: dict[tuple[str, int], Field] = {}  # Only in sources that may have aliases.
        for field in fields:
            self.at[field.id] = field
            for holder in field.id.enclosing():
                self._inside[holder].append(field)
            if not field.source.holder and "*" in field.source.text:
                for node in descendants(field.slot.node):
                    self._by_offset[field.source.name, node.start_mark.index] = field

    def holding(self, change: Change) -> Field | None:
        """The field whose scalar is the change's value."""
        place = change.origin.read_from
        field = self.at.get(FieldId.at(place)) if place and self.at else None
        return field if field and isinstance(field.slot.node, Scalar) else None

    def feeding(self, change: Change) -> list[Field]:
        """The fields that hold the change's value or a part of it, also behind an alias."""
        if not change.origin.read_from or not self.at:
            return []
        own = FieldId.at(change.origin.read_from)
        around = filter(None, map(self.at.get, (*own.enclosing(), own)))
        offsets = _offsets_of(change.value) if self._by_offset else ()
        aliased = filter(None, (self._by_offset.get((own.source, offset)) for offset in offsets))
        return list(dict.fromkeys([*around, *self._inside.get(own, ()), *aliased]))


def _offsets_of(value: Value) -> Iterator[int]:
    """Where the scalars of a value are spelt out."""
    nodes = (resolved(text.origin) for _, text in scalars_of(value))
    return (node.start_mark.index for node in nodes if node)


def sources_read_by(layers: Iterable[Layer]) -> set[str]:
    places = (change.origin.read_from for layer in layers for change in layer.changes)
    return {place.source.name for place in places if place}


def links_in(files: Files, layers: list[Layer], with_wiring: bool = False) -> Iterator[Link]:
    """From each setter to those that are made from it. `with_wiring` adds those that it decides the source of."""
    places = (change.origin.read_from for layer in layers for change in layer.changes)
    finder = FieldFinder(files.fields_in(dict.fromkeys(place.source for place in places if place)))
    for layer in layers:
        document = layer.config.document
        own = files.scan(document.source).fields if with_wiring and document else []
        wiring = [field for field in own if field.path[0] in ("valuesFrom", "schema", "derived")]
        for change in layer.changes:
            feeding = finder.feeding(change) + (wiring if change.origin.kind != "record" else [])
            for pattern in filter(None, (change.pattern, *(field.pattern for field in feeding))):
                yield from (Link(name, change.name) for name in pattern.names)


def spread(names: Iterable[Name], links: Iterable[Link]) -> NameSet:
    """The names, and all that the links lead to from them."""
    at: dict[Name, list[Name]] = defaultdict(list)
    below: dict[Name, list[Name]] = defaultdict(list)
    for start, end in links:
        at[start].append(end)
        for holder in prefixes(start):
            below[holder].append(end)
    reached, pending = NameSet(), list(names)
    while pending:
        name = pending.pop()
        reached.add(name)
        pending += [*below.pop(name, ()), *(end for holder in prefixes(name) for end in at.pop(holder, ()))]
    return reached
