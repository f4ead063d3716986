"""libyaml reports no comments: they lie in the gaps between nodes. This finds whose they are."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from krm_setters.yaml.nodes import Collection, Mapping, Node, Scalar, key_text, parse
from krm_setters.yaml.paths import Path
from krm_setters.yaml.slots import (
    BLOCK_STYLES,
    ROOT_INDENT,
    START,
    Slot,
    child_slot,
    content_column,
    content_start,
    entry_start,
    head_span,
    is_block,
    is_compact,
    is_empty,
    line_end,
    line_start,
    skip,
    starts_line,
)


class Surroundings(NamedTuple):
    """What lies around a `#`."""

    slot: Slot  # The value that it stands in or beside, or else the nearest one.
    comment: int | None = None  # Where its comment starts. None if it is text in a string.
    is_beside: bool = False  # Whether that comment is on the value's own line.
    repeated_key: Node | None = None  # A key on the way to the value that its map holds twice.


def surroundings(text: str, root: Node, offset: int) -> Surroundings:
    line = line_start(text, offset)
    # A comment beside a bare dash belongs to the element that starts below it.
    before = text[line:offset].rstrip()
    dash_column = len(before) - 1 if before[-1:] == "-" and not before.strip(" -") else None
    node, key, repeated, indent, in_flow = root, None, None, ROOT_INDENT, False
    path: Path = ()
    gap = 0  # The end of the last token before the offset.
    while isinstance(node, Collection) and (start := node.start_mark.index) <= offset:
        if node.flow and offset >= node.end_mark.index:
            gap = node.end_mark.index
            break
        children, gap = node.children, start + 1
        index = bisect_right(children, offset, key=START) - 1
        if type(node) is Mapping:
            if index < 0:
                break
            key_index = index - index % 2
            key = children[key_index]
            gap, indent = key.end_mark.index, key.start_mark.column
            if offset < gap:
                return Surroundings(Slot(key))
            name = key.value if type(key) is Scalar else key_text(key)
            # Most maps on the way to a marker have one entry.
            if len(children) > 2 and node.repeats(name):
                repeated = key
            path, index = (*path, name), key_index + 1
        else:
            column = content_column(text, node)
            if column == dash_column and index + 1 < len(children) and (index < 0 or START(children[index]) < line):
                index, gap = index + 1, line + column + 1
            if index < 0:
                break
            path, key, indent = (*path, index), None, column
        in_flow, node = node.flow, children[index]
    slot = Slot(node, path, key, indent, in_flow)
    if not isinstance(node, Collection) and node.start_mark.index <= offset:
        gap = node.end_mark.index
        if offset < gap:
            if _is_content(text, node, offset):
                return Surroundings(slot)
            gap = node.start_mark.index + 1
    is_beside = gap > line
    return Surroundings(slot, text.find("#", gap if is_beside else line), is_beside, repeated)


def _is_content(text: str, node: Node, offset: int) -> bool:
    start = content_start(text, node)
    return offset > (line_end(text, start) if isinstance(node, Scalar) and node.style in BLOCK_STYLES else start)


def beside_span(text: str, slot: Slot) -> tuple[int, int] | None:
    """The span of the comment beside a value, empty if it has none. None if none can stand there."""
    if is_compact(text, slot) or (slot.in_flow and is_empty(slot.node)):
        return None
    head_end = head_span(text, slot)[1]
    end = line_end(text, head_end)
    if slot.in_flow and not re.compile(r"[ \t]*,?(?:[ \t]*|[ \t]+#.*)").fullmatch(text, head_end, end):
        return None
    start = text.find("#", head_end, end)
    return (start, end) if start >= 0 else (end, end)


def comment_beside(text: str, slot: Slot) -> str:
    start, end = beside_span(text, slot) or (0, 0)
    return text[start:end].rstrip()


def lines_above(text: str, slot: Slot, floor: int) -> list[int]:
    """Where the comment lines and blank lines right above an entry start, from the top. None starts before `floor`."""
    start = entry_start(text, slot)
    lines: list[int] = []
    if not starts_line(text, start):
        return lines
    line = line_start(text, start)
    while line > floor:
        end, line = line, line_start(text, line - 1)
        if line < floor or text[line:end].lstrip()[:1] not in ("#", ""):
            break
        lines.append(line)
    return lines[::-1]


def paragraph_above(text: str, slot: Slot, floor: int) -> list[int]:
    """Where the lines of the comment that touches an entry start. A blank line, a bare `#` or a rule ends it."""
    lines: list[int] = []
    for line in reversed(lines_above(text, slot, floor)):
        words = text[line : line_end(text, line)].strip("#-=*_ \t")
        if not words or not text.startswith(" " * slot.indent + "#", line):
            break
        lines.append(line)
    return lines[::-1]


def all_comments(text: str) -> Iterator[tuple[Path, str]]:
    """Every comment of a text, each with the path of the nearest value before it."""
    roots, offset = list(parse(text)), text.find("#")
    while roots and offset >= 0:
        root = roots[max(bisect_right(roots, offset, key=START) - 1, 0)]
        slot, start, _, _ = surroundings(text, root, offset)
        if start is not None:
            offset = line_end(text, start)
            yield slot.path, text[start:offset].rstrip()
        offset = text.find("#", offset + 1)


def slot_below(text: str, root: Node, offset: int) -> Slot:
    """The value that the comment at an offset stands above: the first on the next line that is not a block."""
    start, slot = skip(r"(?:\s|#.*)*+(?:-\s+)*", text, offset), Slot(root)
    while isinstance(node := slot.node, Collection) and node.children and (is_block(node) or START(node) < start):
        index = max(bisect_right(node.children, start, key=START) - 1, 0)
        if isinstance(node, Mapping):
            index += 1 - index % 2
        slot = child_slot(text, slot, index)
        if slot.key and START(slot.key) >= start:
            break
    return slot
