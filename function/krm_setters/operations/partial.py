"""Patterns with a value missing: each other setter keeps the text that it has in the field."""

from collections import ChainMap, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property

from krm_setters.markers.scanning import Field
from krm_setters.markers.splitting import Allowed, Splitter, TooManySplits, agrees
from krm_setters.package.package import Package
from krm_setters.package.recorded import Recorded, recorded_in
from krm_setters.places import Resource
from krm_setters.yaml.nodes import Scalar
from krm_setters.yaml.slots import is_empty
from krm_setters.yaml.values import Text

_Texts = dict[str, None]  # A set with an order.


class KnownValues:
    """What a package says about its setters' present values. Nothing is read until a pattern needs it."""

    def __init__(self, package: Package, earlier: Recorded | None = None) -> None:
        """`earlier` is what the package recorded before this run changed that."""
        self.package, self.earlier = package, earlier
        self._completed: dict[object, str | None] = {}

    @cached_property
    def in_fields(self) -> Mapping[str, _Texts]:
        """From the fields that are marked with one setter alone."""
        texts: dict[str, _Texts] = defaultdict(dict)
        for field in self.package.fields:
            node, name = field.slot.node, field.pattern.sole_name
            if name and isinstance(node, Scalar) and not is_empty(node):
                texts[name][node.value] = None
        return texts

    @cached_property
    def recorded(self) -> Recorded:
        return recorded_in(self.package)

    def of_field(self, field: Field) -> Allowed:
        """All that is known of each of the field's setters."""
        return {
            name: ChainMap(self.in_fields[name], _texts(self.recorded, field.resource, name))
            for name in field.pattern.names
        }

    def complete(self, field: Field, given: Mapping[str, str]) -> str | None:
        """The field's new text, or None if there is no single answer."""
        node = field.slot.node
        assert isinstance(node, Scalar)
        text = None if is_empty(node) else node.value
        key = field.pattern, text, field.resource.file.rpartition("/")[0]
        if key not in self._completed:
            self._completed[key] = self._complete(field, text, given)
        return self._completed[key]

    def _complete(self, field: Field, text: str | None, given: Mapping[str, str]) -> str | None:
        if text is not None:
            found = {"", "?"}
            with suppress(TooManySplits):
                found = Splitter(field.pattern, text).narrowed(given.get, self._hints(field, given))
            if len(found) == 1:
                return found.pop()
            if agrees(field.pattern, text, given):
                return text
            if found:
                return None
        recorded = {
            name: text for name in field.pattern.names for text in [*_texts(self.recorded, field.resource, name)][:1]
        }
        texts = recorded | dict(given)
        return field.pattern.fill(texts) if texts.keys() >= set(field.pattern.names) else None

    def _hints(self, field: Field, given: Mapping[str, str]) -> Iterator[Allowed]:
        yield {name: texts for name, texts in self.of_field(field).items() if name not in given}
        yield {name: self.in_fields[name] for name in given}
        if self.earlier:
            yield {name: _texts(self.earlier, field.resource, name) for name in given}
        # A record outlives this run, so the field may hold the given value already: a second run must change nothing.
        yield {name: [*_texts(self.recorded, field.resource, name), text] for name, text in given.items()}


def _texts(recorded: Recorded, resource: Resource, name: str) -> _Texts:
    values = (setters.get(name) for setters in recorded.around(resource))
    return {str(value): None for value in values if isinstance(value, Text)}
