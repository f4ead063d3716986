"""Finds the marked fields of a source. The trees are dropped, and only what the fields need is kept."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from krm_setters.diagnostics import Diagnostic, error, warning, yaml_error
from krm_setters.kube.resources import enclosing_resource, identify
from krm_setters.limits import MAX_DEPTH
from krm_setters.markers.fields import Field
from krm_setters.markers.patterns import INSIDE, Pattern, UnknownFilter, names_marked_in, read_marker
from krm_setters.places import Place, Resource, Source
from krm_setters.yaml.comments import slot_below, surroundings
from krm_setters.yaml.loading import repeated_key
from krm_setters.yaml.nodes import Alias, Mapping, Node, Scalar, YamlError, key_text, parse, too_deep
from krm_setters.yaml.paths import Path
from krm_setters.yaml.slots import Slot, line_end

# `kpt-set`, a near miss of it, or the JSON comment of kpt 0.x.
CANDIDATE = re.compile(
    r"#[ \t\xa0]*(?:(?i:kpt[-_]?set)(?:[ \t\xa0]*[:$]|-inside\b|[-_]?lines?\b)"
    r"|(?i:k(?:pt|tp|p|t)[-_ ]?se[\w-]{0,10}|kpt)[ \t]*:[^#\n]*\$\{"
    r'|\{[ \t]*".{0,2000}?(?:(?<=")\$kpt-set"|(?<=")\$openapi"|x-kustomize"|#/definitions/io\.k8s\.cli\.))'
)


class Scan(NamedTuple):
    fields: list[Field]
    diagnostics: list[Diagnostic]  # Those that name setters matter only if one of them is given.
    failure: YamlError | None = None  # Why the source itself does not parse.


UNMARKED = Scan([], [])


def scan(source: Source, outer: Place | None = None) -> Scan:
    """The fields of a source, and the markers that cannot work. For a string, `outer` is its place."""
    offsets = candidates_in(source.text)
    if not offsets:
        return UNMARKED
    found = Scan([], [])
    try:
        for number, root, own in by_document(source.text, offsets):
            _Scanner(source, outer, found, number, root).read(own)
    except YamlError as problem:
        return Scan([], [yaml_error(source, problem)], problem)
    return found


def candidates_in(text: str) -> list[int]:
    """The offsets of what may be markers."""
    return [found.start() for found in CANDIDATE.finditer(text)]


def by_document(text: str, offsets: list[int]) -> Iterator[tuple[int, Node, list[int]]]:
    """Each document with its number, and the offsets that lie in it. Without offsets, nothing is parsed."""
    number, root, taken = 0, None, 0
    for number, root in enumerate(parse(text) if offsets else ()):
        first, taken = taken, bisect_left(offsets, line_end(text, root.end_mark.index), taken)
        yield number, root, offsets[first:taken]
    if root and taken < len(offsets):
        yield number, root, offsets[taken:]


class _Scanner:
    def __init__(self, source: Source, outer: Place | None, found: Scan, number: int, root: Node) -> None:
        self.source, self.outer, self.found, self.number, self.root = source, outer, found, number, root
        self.owners: dict[Node, Resource] = {}
        self.marked: set[Node] = set()
        self.line_markers: dict[Node, tuple[Slot, list[tuple[int, Pattern]]]] = {}
        self.aliases = None
        span = root.start_mark.index, root.end_mark.index
        if source.text.find("*", *span) >= 0 and source.text.find("&", *span) >= 0:
            from krm_setters.markers.aliases import Aliases

            self.aliases = Aliases(source.text, root)

    def read(self, offsets: list[int]) -> None:
        source, text, handled = self.source, self.source.text, 0
        in_strings: list[tuple[Slot, int]] = []
        for offset in offsets:
            if offset < handled:
                continue
            slot, comment, beside, repeated = surroundings(text, self.root, offset)
            handled = slot.node.end_mark.index if comment is None else line_end(text, offset)
            if source.shape == "resource-list" and slot.path[:1] != ("items",):
                continue
            if comment is None:
                in_strings.append((slot, offset))
            elif comment < offset:
                if beside:
                    self._refuse("it follows another comment; put the marker first", self._place(slot, offset))
            elif not beside and text[offset:handled].partition("set")[2].startswith("-line"):
                self._line_marker(text[offset:handled], offset)
            elif repeated:
                problem = repeated_key(repeated, key_text(repeated))
                self.found.diagnostics.append(error(problem.code, problem.message, self._place(slot, problem.offset)))
            else:
                self._marker(text[offset:handled], slot, beside, offset)
        for slot, markers in self.line_markers.values():
            self._lines(slot, markers)
        # A quoted string's own marker comes after it.
        for slot, offset in in_strings:
            if slot.node not in self.marked:
                self._in_string(slot, self._place(slot, offset))

    def _locate(self, slot: Slot) -> tuple[Resource, Path, Resource, Path]:
        """A field's resource and path, then its owner and path in that."""
        node, depth = enclosing_resource(self.source, self.root, slot.path)
        if not (owner := self.owners.get(node)):
            owner = self.owners[node] = identify(self.source, node, (self.number, *slot.path[:depth]))
            if isinstance(node, Mapping) and node.repeats("kind"):
                message = "duplicate key 'kind': is a --- missing between two resources?"
                place = Place(self.source, node.entries()["kind"].start_mark.index, owner)
                self.found.diagnostics.append(error("duplicate-key", message, place))
        path, outer = slot.path[depth:], self.outer
        return (outer.resource or owner, outer.path + path, owner, path) if outer else (owner, path, owner, path)

    def _place(self, slot: Slot, offset: int) -> Place:
        return Place(self.source, offset, *self._locate(slot)[:2])

    def _marker(self, comment: str, slot: Slot, beside: bool, offset: int) -> None:
        location, node, opening = self._locate(slot), slot.node, comment[1:].lstrip()
        if opening[0] == "{":
            message = "this kpt 0.x marker is ignored; run `krm-setters migrate`, and delete any that it leaves"
            self.found.diagnostics.append(warning("old-marker", message, self._place(slot, offset)))
        elif not beside or not location[-1]:
            place = self._place(slot, offset)._replace(path=())
            self._refuse("it stands beside no field; put it at the end of the field's line", place)
        elif isinstance(node, Alias):
            self._refuse("it is on an alias; put it on the anchored value", self._place(slot, offset))
        elif node in self.marked:
            self._refuse("the field has a marker already", self._place(slot, offset))
        elif opening.startswith(INSIDE[2:]):
            self.marked.add(node)
            self._inside(slot, self._place(slot, offset))
        elif pattern := self._pattern(comment, slot, offset):
            if pattern.is_line:
                self._fail("a line marker stands on a line of its own, above the string's key or dash", slot, offset)
                return
            aliases = self._aliases_of(slot, location[2]) if self.aliases else ()
            self.found.fields.append(Field(self.source, slot, pattern, offset, *location, aliases))
            self.marked.add(node)

    def _pattern(self, comment: str, slot: Slot, offset: int) -> Pattern | None:
        try:
            return read_marker(comment).pattern
        except UnknownFilter as problem:
            self.found.diagnostics.append(error("bad-marker", str(problem), self._place(slot, offset)))
        except ValueError as problem:
            self._refuse(str(problem), self._place(slot, offset))
        return None

    def _line_marker(self, comment: str, offset: int) -> None:
        slot = slot_below(self.source.text, self.root, offset)
        if not (pattern := self._pattern(comment, slot, offset)):
            return
        if isinstance(slot.node, Scalar) and slot.path and slot.node.start_mark.index > offset and slot.node.value:
            self.line_markers.setdefault(slot.node, (slot, []))[1].append((offset, pattern))
        else:
            self._fail(
                "this line marker stands above no string; put it right above the string's key or dash", slot, offset
            )

    def _lines(self, slot: Slot, markers: list[tuple[int, Pattern]]) -> None:
        from krm_setters.markers.line_scanning import line_fields

        offset, pattern = markers[0]
        if slot.node in self.marked:
            self._fail("the string has a marker of its own, so its lines cannot have any", slot, offset)
            return
        for found in line_fields(Field(self.source, slot, pattern, offset, *self._locate(slot)), markers):
            if isinstance(found, Field):
                self.found.fields.append(found)
            else:
                self.found.diagnostics.append(found)

    def _fail(self, reason: str, slot: Slot, offset: int) -> None:
        self.found.diagnostics.append(error("line-marker", reason, self._place(slot, offset)))

    def _aliases_of(self, slot: Slot, owner: Resource) -> tuple[Path, ...]:
        assert self.aliases
        start = owner.address[1:]
        return tuple(path[len(start) :] for path in self.aliases.of(slot.path) if path[: len(start)] == start)

    def _inside(self, slot: Slot, place: Place) -> None:
        if len(place.path) > MAX_DEPTH:
            raise too_deep(slot.node.start_mark.index)
        if isinstance(slot.node, Scalar) and slot.node.style:
            inner = scan(Source(self.source.name, slot.node.value, holder=(self.source, slot)), place)
            self.found.fields.extend(inner.fields)
            self.found.diagnostics.extend(inner.diagnostics)
        else:
            self._refuse(f"`{INSIDE}` belongs on a string that holds YAML, as in `patch: | {INSIDE}`", place)

    def _in_string(self, slot: Slot, place: Place) -> None:
        # Newer kpt copies our own messages into the Kptfile's status.
        is_report = place.resource and place.resource.kind == "Kptfile" and place.path[:1] == ("status",)
        if isinstance(slot.node, Scalar) and not is_report and (names := names_marked_in(slot.node.value)):
            message = f"a marker inside a string is left alone; if the string holds YAML, mark it `{INSIDE}`"
            self.found.diagnostics.append(warning("marker-in-string", message, place, *names))

    def _refuse(self, reason: str, place: Place) -> None:
        self.found.diagnostics.append(warning("bad-marker", f"this marker is ignored: {reason}", place))
