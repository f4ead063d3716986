"""Which setters are secret, and how their values are kept out of all that is printed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from krm_setters.diagnostics import HIDDEN, Diagnostic, has_errors
from krm_setters.kube.resources import documents_in, is_secret_data
from krm_setters.kube.schemas import OpenApi
from krm_setters.markers.scanning import Field
from krm_setters.package.package import Package
from krm_setters.package.recorded import recorded_in
from krm_setters.places import Place, Source
from krm_setters.values.names import Name, NameSet, split_name
from krm_setters.values.setters import Setters
from krm_setters.yaml.nodes import Collection, Node, Scalar, YamlError, descendants, resolved
from krm_setters.yaml.slots import content_end, content_start, is_block_string, line_end, walk
from krm_setters.yaml.values import Text

_Link = tuple[Name, Name]  # A setter, and one that it is made from.


class Secrets:
    def __init__(self, package: Package, setters: Iterable[Setters] = ()) -> None:
        self.package, self.recorded = package, recorded_in(package)
        self._setters = [*setters, *(record.setters for record in self.recorded.records)]
        self.names = NameSet(self._seeds())
        if self.names.names:
            made_from = list(self._made_from())
            self._spread(made_from)
            self._spread([(part, made) for made, part in (*made_from, *self._enclosures())])

    def redact(self, diagnostic: Diagnostic) -> Diagnostic:
        place = diagnostic.place
        in_secret = place and place.resource and is_secret_data(place.resource, place.path)
        hides = diagnostic.value and (in_secret or self.names.touches_any(diagnostic.setters))
        return diagnostic._replace(value=HIDDEN) if hides else diagnostic

    def _seeds(self) -> Iterator[Name]:
        if has_errors(self.package.marker_problems):
            yield ()  # A file that cannot be read may be a Secret.
        for field in self.package.fields:
            if field.is_secret:
                yield from map(split_name, field.pattern.names)
        for setters in self._setters:
            yield from _passwords(setters.declared.root, ())
            for name, _, _, origin, _ in setters.looked_up:
                if origin and origin.resource and is_secret_data(origin.resource, origin.path):
                    yield name

    def _made_from(self) -> Iterator[_Link]:
        for setters in self._setters:
            for name, (pattern, _) in setters.derived.items():
                yield from ((name, split_name(part)) for part in pattern.names)
            for found in setters.looked_up:
                yield from ((found.name, part) for part in self._names_overlapping(found.origin))
        for field in self.package.fields:
            if recorded := self.recorded.name_at(field.source.name, field.resource, field.path):
                yield from ((recorded, split_name(part)) for part in field.pattern.names)

    def _enclosures(self) -> Iterator[_Link]:
        """Printing a marked list or map prints the marked fields inside it."""
        holders = {field.key[:3]: field for field in self.package.fields if isinstance(field.slot.node, Collection)}
        for field in self.package.fields if holders else ():
            for length in range(1, len(field.path)):
                if holder := holders.get((*field.key[:2], field.path[:length])):
                    yield from ((split_name(holder.pattern.names[0]), split_name(part)) for part in field.pattern.names)

    @cached_property
    def _fields_by_resource(self) -> dict[object, list[Field]]:
        index: dict[object, list[Field]] = defaultdict(list)
        for field in self.package.fields:
            index[field.source.name, field.resource.address].append(field)
        return index

    def _names_overlapping(self, place: Place | None) -> Iterator[Name]:
        if place and place.resource:
            for field in self._fields_by_resource.get((place.source.name, place.resource.address), ()):
                if field.path[: len(place.path)] == place.path[: len(field.path)]:
                    yield from map(split_name, field.pattern.names)

    def _spread(self, links: Sequence[_Link]) -> None:
        """From the first name of each link to the second."""
        waiting = set(links)
        while reached := {link for link in waiting if self.names.touches(link[0])}:
            waiting -= reached
            for _, name in reached:
                self.names.add(name)

    def masked(self, source: Source) -> str:
        """The text with the same lines, but no secret: for a diff, whose context shows unmarked fields as well."""
        text, position = source.text, 0
        pieces: list[str] = []
        for start, end in sorted(self._spans(source)):
            if end > position:
                start = max(start, position)
                pieces += text[position:start], re.sub(r"\S[^\r\n]*", HIDDEN, text[start:end])
                position = end
        return "".join(pieces) + text[position:]

    def texts(self) -> set[str]:
        """Each line of each secret value, to be hidden wherever else it stands."""
        nodes = (field.slot.node for field in self.package.fields if self.names.touches_any(field.pattern.names))
        texts = [node.value for root in nodes for node in descendants(root) if isinstance(node, Scalar)]
        for setters in self._setters:
            leaves = (leaf.given for name, leaf in setters.values.leaves() if self.names.touches(name))
            texts += [value for value in leaves if isinstance(value, Text)]
        return {line.strip() for text in texts for line in text.splitlines() if line.strip()}

    def _spans(self, source: Source) -> Iterator[tuple[int, int]]:
        for field in self.package.scan(source).fields:
            if self.names.touches_any(field.pattern.names):
                holder, slot = field.source, field.slot
                while holder.holder:
                    holder, slot = holder.holder
                yield from _scalar_spans(source.text, slot.node)
        with suppress(YamlError):
            for document in documents_in(source):
                for slot in walk(source.text, document.slot):
                    if slot.path and not isinstance(slot.node, Collection):
                        name = self.recorded.name_at(source.name, document.resource, slot.path)
                        is_record = name is not None and (self.names.touches(name) if name else _is_default(slot.path))
                        if (is_record and self.names.names) or is_secret_data(document.resource, slot.path):
                            yield from _scalar_spans(source.text, resolved(slot.node) or slot.node)


def _is_default(path: Sequence[object]) -> bool:
    return "default" in path or "enum" in path


def _scalar_spans(text: str, root: Node) -> Iterator[tuple[int, int]]:
    for node in descendants(root):
        if isinstance(node, Scalar):
            start = content_start(text, node)
            yield line_end(text, start) if is_block_string(node) else start, content_end(text, node)


def _passwords(schema: OpenApi, name: Name) -> Iterator[Name]:
    """Below a list or an open map there are no names, so a password there makes the whole secret."""
    inner = [schema.get("items"), schema.get("additionalProperties")]
    inner += [choice for keyword in ("allOf", "anyOf", "oneOf") for choice in schema.get(keyword, ())]
    if schema.get("format") == "password" or any(
        isinstance(part, dict) and list(_passwords(part, name)) for part in inner
    ):
        yield name
    for key, field in schema.get("properties", {}).items():
        yield from _passwords(field or {}, (*name, key) if name else split_name(key))
