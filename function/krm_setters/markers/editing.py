"""Edits that add, change, move and remove markers, and lose no other comment."""

import re

from krm_setters.diagnostics import Diagnostic
from krm_setters.markers.fields import Field
from krm_setters.markers.patterns import Pattern, read_marker
from krm_setters.markers.scanning import CANDIDATE
from krm_setters.names import Name
from krm_setters.places import Place
from krm_setters.yaml.comments import beside_span
from krm_setters.yaml.edits import Edit
from krm_setters.yaml.nodes import Collection, Scalar
from krm_setters.yaml.slots import Slot, entry_start, is_block, line_end, line_start, newline_of, skip, starts_line

# Comments that another tool needs on the field's own line.
_OTHER_TOOLS = {
    "$imagepolicy": "Flux",
    "from-param:": "Skaffold",
    "x-release-please": "release-please",
    "yamllint ": "yamllint",
}


def why_unmarkable(text: str, slot: Slot) -> str | None:
    if slot.in_flow and not beside_span(text, slot):
        return "it shares its line with the rest of a flow collection; give it a line of its own"
    if not isinstance(slot.node, Scalar | Collection):
        return "it is an alias"
    if is_block(slot.node) and not slot.key:
        return "it has no key to carry the marker"
    if is_block(slot.node) and slot.node.anchor:
        return "kpt would move a marker that follows its anchor"
    start, end = beside_span(text, slot) or (0, 0)
    if CANDIDATE.match(text, start, end):
        return "it carries another marker"
    for sign, tool in _OTHER_TOOLS.items():
        if sign in text[start:end]:
            return f"its comment belongs to {tool}, and has to stay on its line"
    if start < end and line_start(text, start) > (slot.key or slot.node).start_mark.index:
        return "a comment follows its last line; move that above the field"
    return None


def put_marker(text: str, slot: Slot, pattern: Pattern) -> list[Edit]:
    """Marks a value. Any comment that is there moves to the line above."""
    span = beside_span(text, slot)
    assert span
    start, end = span
    if start == end:
        return [(_before_spaces(text, end), end, f" {pattern.comment}")]
    line = line_start(text, start)
    margin = text[line : skip(" *", text, line)]
    above = top_of_entry(text, line)
    return [(above, above, margin + text[start:end].rstrip() + newline_of(text)), (start, end, pattern.comment)]


def put_line_marker(text: str, slot: Slot, pattern: Pattern) -> Edit:
    line = line_start(text, entry_start(text, slot))
    above = top_of_entry(text, line)
    return above, above, text[line : skip(" *", text, line)] + pattern.comment + newline_of(text)


def top_of_entry(text: str, line: int) -> int:
    """Where a comment can go above a line: not between it and a comment that another tool reads for the next line."""
    while line and re.match(r"\s*#\s*(renovate:|yamllint disable-line)", text[line_start(text, line - 1) : line]):
        line = line_start(text, line - 1)
    return line


def change_marker(field: Field, pattern: Pattern) -> Edit:
    """Gives a marker another pattern, or removes it if that has no setter. A note stays."""
    text, at = field.marker_source.text, field.comment
    end = line_end(text, at)
    _, pattern_start, pattern_end = read_marker(text[at:end])
    if pattern.placeholders:
        return at + pattern_start, at + pattern_end, str(pattern)
    note = text.find("#", at + pattern_end, end)
    return (at, note, "") if note >= 0 else remove_comment(text, at)


def remove_comment(text: str, start: int) -> Edit:
    end = line_end(text, start)
    if starts_line(text, start):
        return line_start(text, start), skip(r"\r?\n", text, end), ""
    return _before_spaces(text, start), end, ""


def _before_spaces(text: str, offset: int) -> int:
    line = line_start(text, offset)
    return line + len(text[line:offset].rstrip(" \t"))


def marker_report(pattern: Pattern, place: Place, names: tuple[Name, ...]) -> Diagnostic:
    """Says that a field now has this marker, or none."""
    if not pattern.placeholders:
        return Diagnostic("info", "marker-set", "marker removed", place, names)
    return Diagnostic("info", "marker-set", "marked", place, names, pattern.comment)
