"""Where a value stands in the text.

A value has a head, on the line of its key or dash, and perhaps a body, on the lines below. A comment beside the value
lies between the two, so replacing head and body leaves it alone.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from krm_setters.yaml.nodes import Collection, Mapping, Node, Scalar, Sequence, YamlError, key_text
from krm_setters.yaml.paths import Path
from krm_setters.yaml.scalars import NULLS

BLOCK_STYLES = ("|", ">")
ROOT_INDENT = -1  # As in the YAML specification: the content of a root may stand in column 0.
START = attrgetter("start_mark.index")
_BLANKS_AND_COMMENTS = r"(?:\s|#.*)*+"


class Slot(NamedTuple):
    node: Node
    path: Path = ()
    key: Node | None = None
    indent: int = ROOT_INDENT  # The column of the key or dash.
    in_flow: bool = False


def child_slot(text: str, slot: Slot, index: int) -> Slot:
    """The slot of the value at `index` among a collection's children."""
    parent = slot.node
    assert isinstance(parent, Collection)
    node = parent.children[index]
    if isinstance(parent, Mapping):
        key = parent.children[index - 1]
        return Slot(node, (*slot.path, key_text(key)), key, key.start_mark.column, parent.flow)
    return Slot(node, (*slot.path, index), None, content_column(text, parent), parent.flow)


def child_slots(text: str, slot: Slot) -> list[Slot]:
    node = slot.node
    if not isinstance(node, Collection):
        return []
    indexes = range(1, len(node.children), 2) if isinstance(node, Mapping) else range(len(node.children))
    return [child_slot(text, slot, index) for index in indexes]


def walk(text: str, slot: Slot) -> Iterator[Slot]:
    """The slot and all below it, in the order of the text."""
    pending = [slot]
    while pending:
        yield (slot := pending.pop())
        pending += child_slots(text, slot)[::-1]


def is_block(node: Node) -> bool:
    return isinstance(node, Collection) and not node.flow


def is_block_string(node: Node) -> bool:
    return isinstance(node, Scalar) and node.style in BLOCK_STYLES


def is_empty(node: Node) -> bool:
    """Whether this is a null with no text at all."""
    return isinstance(node, Scalar) and not node.value and not node.style


def is_null(node: Node) -> bool:
    return isinstance(node, Scalar) and not node.style and node.value in NULLS


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return len(text) if end < 0 else end - (end > offset and text[end - 1] == "\r")


def starts_line(text: str, offset: int) -> bool:
    return not text[line_start(text, offset) : offset].strip()


def newline_of(text: str) -> str:
    return "\r\n" if text.startswith("\r", line_end(text, 0)) else "\n"


def skip(pattern: str, text: str, offset: int) -> int:
    found = re.compile(pattern).match(text, offset)
    return found.end() if found else offset


def _properties_end(text: str, node: Node) -> int:
    end = node.start_mark.index
    for _ in filter(None, (node.anchor, node.tag)):
        end = skip(_BLANKS_AND_COMMENTS + r"(?:!<[^>]*>|[&!][^\s,\[\]{}]*)", text, end)
    return end


def content_start(text: str, node: Node) -> int:
    """Where the value begins, after any anchor or tag."""
    if not (node.anchor or node.tag):
        return node.start_mark.index
    if is_empty(node):
        return node.end_mark.index
    return skip(_BLANKS_AND_COMMENTS, text, _properties_end(text, node))


def content_column(text: str, node: Node) -> int:
    if not (node.anchor or node.tag):
        return node.start_mark.column
    start = content_start(text, node)
    return start - line_start(text, start)


def content_end(text: str, node: Node) -> int:
    """Where the value ends. libyaml counts the blank lines and comments after a block as part of it."""
    while isinstance(node, Collection) and not node.flow:
        node = node.children[-1]
    end = node.end_mark.index
    if not (isinstance(node, Scalar) and node.style in BLOCK_STYLES):
        return end
    start = content_start(text, node)
    last_line = node.value.removesuffix("\n").rpartition("\n")[2]
    if node.value and not last_line.strip(" \t"):
        return start + len(text[start:end].removesuffix("\n").removesuffix("\r"))
    return line_end(text, start + len(text[start:end].rstrip(" \t\r\n")))


def entry_start(text: str, slot: Slot) -> int:
    """Where the key or the dash stands."""
    start = (slot.key or slot.node).start_mark.index
    if slot.key or slot.in_flow:
        return start
    line = line_start(text, start)
    while line and (text[line : line + slot.indent + 1].lstrip(" -?:") or not text.startswith("-", line + slot.indent)):
        line = line_start(text, line - 1)
    return line + slot.indent


def is_compact(text: str, slot: Slot) -> bool:
    """Whether a block collection has no line of its own for a head: a root, or one that starts beside its dash."""
    node = slot.node
    if slot.key or not is_block(node):
        return False
    return slot.indent == ROOT_INDENT or not starts_line(text, content_start(text, node))


def head_span(text: str, slot: Slot) -> tuple[int, int]:
    node = slot.node
    if type(node) is Scalar and node.value and node.style not in BLOCK_STYLES:
        return content_start(text, node), node.end_mark.index
    if is_block(node):
        if node.anchor or node.tag:
            end = _properties_end(text, node)
        elif slot.key:
            end = skip(_BLANKS_AND_COMMENTS + ":", text, slot.key.end_mark.index)
        else:
            end = entry_start(text, slot) + 1
        return end, end
    start = content_start(text, node)
    if is_block_string(node):
        return start, skip(r".[-+0-9]*", text, start)
    if slot.key and is_empty(node) and skip(_BLANKS_AND_COMMENTS, text, slot.key.end_mark.index) >= start:
        raise YamlError("syntax", "a key needs a colon before it can take a value", slot.key.start_mark.index)
    return start, node.end_mark.index


def body_span(text: str, slot: Slot, head_end: int) -> tuple[int, int]:
    """From the end of the head's line to the end of the value's last line."""
    start = line_end(text, head_end)
    return start, max(start, line_end(text, content_end(text, slot.node)))


def slot_at(text: str, slot: Slot, path: Path) -> Slot | None:
    """The slot that is spelt out at a path, so not one behind an alias or a merge."""
    for step in path:
        node = slot.node
        if isinstance(node, Mapping) and isinstance(step, str) and (child := node.entries().get(step)):
            slot = child_slot(
                text, slot, node.children.index(child, bisect_left(node.children, START(child), key=START))
            )
        elif isinstance(node, Sequence) and isinstance(step, int) and step < len(node.children):
            slot = child_slot(text, slot, step)
        else:
            return None
    return slot
