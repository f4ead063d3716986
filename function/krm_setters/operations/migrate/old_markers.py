"""Turns the JSON comments of kpt 0.x into markers."""

import json
from collections.abc import Iterator
from typing import Any

from krm_setters.diagnostics import Diagnostic, warning
from krm_setters.markers.finding import Occurrence, with_markers
from krm_setters.markers.patterns import Pattern, whole
from krm_setters.markers.scanning import candidates_by_document
from krm_setters.markers.writing import put_marker, remove_comment, why_unmarkable
from krm_setters.operations.migrate.definitions import Definitions, Unconvertible
from krm_setters.places import Place, Source
from krm_setters.yaml.comments import surroundings
from krm_setters.yaml.edits import Edit
from krm_setters.yaml.nodes import Alias, Node, Scalar, Sequence
from krm_setters.yaml.slots import Slot, entry_start, is_block, line_end, line_start, skip, slot_at, starts_line, walk


def convert_markers(source: Source, definitions: Definitions, reports: list[Diagnostic]) -> Iterator[Edit]:
    """A marker that cannot be converted stays, and is reported."""
    text = source.text
    for _, root, offsets in candidates_by_document(text):
        document = _Document(text, root, definitions)
        for offset in offsets:
            slot, comment, beside, _ = surroundings(text, root, offset)
            if comment == offset and text[offset + 1 : line_end(text, offset)].lstrip().startswith("{"):
                try:
                    yield from document.convert(offset, slot if beside else None)
                except Unconvertible as problem:
                    place = Place(source, offset, None, slot.path if beside else ())
                    reports.append(warning(problem.code, f"this marker is left as it is: {problem.reason}", place))


class _Document:
    def __init__(self, text: str, root: Node, definitions: Definitions) -> None:
        self.text, self.root, self.definitions = text, Slot(root), definitions
        self._by_line: dict[int, Slot] = {}
        self._marked: set[Node] = set()

    def convert(self, offset: int, beside: Slot | None) -> list[Edit]:
        text, end = self.text, line_end(self.text, offset)
        is_in_place = beside is not None and bool(beside.path) and not (is_block(beside.node) and not beside.key)
        slot = beside if beside and is_in_place else self._field_below(offset)
        pattern = self._pattern(text[offset + 1 : end], slot)
        if not pattern.names or not pattern.is_writable:
            raise Unconvertible("not-carried-over", "a marker cannot hold its pattern")
        if any(map(self.definitions.is_list, pattern.names)) and not isinstance(slot.node, Sequence):
            slot, is_in_place = self._list_around(slot, pattern), False
        reason = (
            "it is an alias" if isinstance(slot.node, Alias) else None if is_in_place else why_unmarkable(text, slot)
        )
        if reason or slot.node in self._marked:
            raise Unconvertible("not-carried-over", f"its field cannot be marked: {reason or 'it has another marker'}")
        self._marked.add(slot.node)
        if is_in_place:
            return [(offset, end, pattern.comment)]
        return [remove_comment(text, offset), *put_marker(text, slot, pattern)]

    def _field_below(self, offset: int) -> Slot:
        text = self.text
        if not self._by_line:
            slots = (slot for slot in walk(text, self.root) if slot.path and not slot.in_flow)
            self._by_line = {
                line_start(text, entry_start(text, slot) if slot.key else slot.node.start_mark.index): slot
                for slot in slots
            }
        slot = self._by_line.get(line_start(text, skip(r"(?:\s|#.*)*+", text, offset)))
        is_above = starts_line(text, offset) or not text[line_start(text, offset) : offset].strip(" -")
        if not slot or not is_above:
            raise Unconvertible("not-carried-over", "it stands beside no field")
        return slot

    def _list_around(self, slot: Slot, pattern: Pattern) -> Slot:
        """0.x itself put an array setter's marker on the list's only element."""
        holder = slot_at(self.text, self.root, slot.path[:-1])
        if pattern.sole_name and isinstance(slot.node, Scalar) and slot.node.value == "" and slot.key:
            return slot
        if (
            not pattern.sole_name
            or not holder
            or not isinstance(holder.node, Sequence)
            or len(holder.node.children) > 1
        ):
            raise Unconvertible("list-on-element", "its setter is a list, but its field is no list's only element")
        return holder

    def _pattern(self, comment: str, slot: Slot) -> Pattern:
        try:
            marker = json.loads(comment)
            for key in ("$ref", "$kpt-set", "$openapi"):
                if key in marker:
                    return self.definitions.pattern(str(marker[key]))
            return self._defined_in_place(marker, slot)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise Unconvertible("not-carried-over", "it is not a whole comment of JSON that names a setter") from None

    def _defined_in_place(self, marker: dict[str, Any], slot: Slot) -> Pattern:
        if setter := marker["x-kustomize"].get("setter"):
            self.definitions.define(str(setter["name"]), str(setter["value"]), str(marker.get("type")))
            return whole(str(setter["name"]))
        text = rest = slot.node.value if isinstance(slot.node, Scalar) else ""
        parts = [(str(part["name"]), str(part["value"])) for part in marker["x-kustomize"]["partialSetters"]]
        occurrences = []
        for name, value in sorted(parts, key=lambda part: -len(part[1])):
            if not value or value not in rest:
                raise Unconvertible("drift", f"the field does not hold the value of {name!r}")
            occurrences.append(Occurrence(start := rest.index(value), start + len(value), name))
            rest = rest.replace(value, "\0" * len(value), 1)
        for name, value in parts:
            self.definitions.define(name, value, "")
        return with_markers(text, sorted(occurrences))
