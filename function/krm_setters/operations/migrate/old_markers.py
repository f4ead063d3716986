"""Turns the JSON comments of kpt 0.x into markers."""

import json
import re
from collections.abc import Iterator
from typing import Any

from krm_setters.diagnostics import warning
from krm_setters.kube.resources import enclosing_resource
from krm_setters.markers.editing import put_marker, remove_comment, why_unmarkable
from krm_setters.markers.finding import Occurrence, with_markers
from krm_setters.markers.patterns import Pattern, whole
from krm_setters.markers.scanning import by_document, candidates_in
from krm_setters.names import split_name
from krm_setters.operations.migrate.definitions import Definitions, Unconvertible, not_carried_over
from krm_setters.operations.migrate.old_setters import Drop
from krm_setters.places import Place, Source
from krm_setters.yaml.comments import surroundings
from krm_setters.yaml.edits import Edit
from krm_setters.yaml.nodes import Alias, Node, Scalar, Sequence, text_at
from krm_setters.yaml.paths import Path, show_path
from krm_setters.yaml.slots import Slot, entry_start, is_block, line_end, line_start, skip, slot_at, starts_line, walk
from krm_setters.yaml.values import Entries, Value, entries_at, from_data


def convert_markers(source: Source, definitions: Definitions) -> Iterator[Edit]:
    """A marker that cannot be converted stays, and is reported."""
    text = source.text
    for _, root, offsets in by_document(text, candidates_in(text)):
        document = _Document(text, root, definitions)
        for offset in offsets:
            slot, start, beside, _ = surroundings(text, root, offset)
            comment = text[offset + 1 : line_end(text, offset)]
            if start == offset and comment.lstrip().startswith("{"):
                place = Place(source, offset, None, slot.path if beside else ())
                try:
                    yield from document.convert(offset, place, slot if beside else None)
                except Unconvertible as problem:
                    message = f"this marker is left as it is: {problem.reason}"
                    definitions.reports.append(warning(problem.code, message, place))
                    kind = text_at(enclosing_resource(source, root, slot.path)[0], "kind")
                    for reference in re.findall(r':\s*"([^"]*)"', comment):
                        definitions.leave(reference, kind == "Secret")


class _Document:
    def __init__(self, text: str, root: Node, definitions: Definitions) -> None:
        self.text, self.root, self.definitions = text, Slot(root), definitions
        self._by_line: dict[int, Slot] = {}
        self._marked: set[Node] = set()

    def convert(self, offset: int, place: Place, beside: Slot | None) -> list[Edit]:
        text, end = self.text, line_end(self.text, offset)
        is_in_place = beside is not None and bool(beside.path) and not (is_block(beside.node) and not beside.key)
        slot = beside if beside and is_in_place else self._field_below(offset)
        pattern = self._pattern(text[offset + 1 : end], slot, place)
        if not pattern.names or not pattern.is_writable:
            raise Unconvertible("not-carried-over", "a marker cannot hold its pattern")
        if any(map(self.definitions.setters.is_list, pattern.names)) and not isinstance(slot.node, Sequence):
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

    def _pattern(self, comment: str, slot: Slot, place: Place) -> Pattern:
        def drop(_: Value, path: Path, reason: str) -> None:
            self.definitions.reports.append(not_carried_over(f"{show_path(path)} in the marker, since {reason}", place))

        try:
            marker = json.loads(comment)
            key = next(key for key in ("$ref", "$kpt-set", "$openapi", "x-kustomize") if key in marker)
            meaning, keywords = marker.pop(key), entries_at(from_data(marker))
            if key == "x-kustomize":
                pattern = self._defined_in_place(meaning, keywords, slot, drop)
            else:
                pattern = self.definitions.pattern(str(meaning))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, StopIteration):
            raise Unconvertible("not-carried-over", "it is not a whole comment of JSON that names a setter") from None
        for keyword in keywords.keys() if key != "x-kustomize" or "setter" not in meaning else ():
            if keyword != "type":
                drop(keywords[keyword], (keyword,), "only a setter has a schema")
        return pattern

    def _defined_in_place(self, meaning: dict[str, Any], keywords: Entries, slot: Slot, drop: Drop) -> Pattern:
        setters = self.definitions.setters
        for key in sorted(meaning.keys() - {"setter", "partialSetters"}):
            drop(keywords, (key,), "a setter has no such field now")
        if setter := meaning.get("setter"):
            setters.define(str(setter["name"]), str(setter["value"]), keywords, drop)
            return whole(split_name(str(setter["name"])))
        text = rest = slot.node.value if isinstance(slot.node, Scalar) else ""
        parts = [(str(part["name"]), str(part["value"])) for part in meaning["partialSetters"]]
        occurrences = []
        for name, value in sorted(parts, key=lambda part: -len(part[1])):
            if not value or value not in rest:
                raise Unconvertible("drift", f"the field does not hold the value of {name!r}")
            occurrences.append(Occurrence(start := rest.index(value), start + len(value), split_name(name)))
            rest = rest.replace(value, "\0" * len(value), 1)
        for name, value in parts:
            setters.define(name, value, Entries(), drop)
        return with_markers(text, sorted(occurrences))
