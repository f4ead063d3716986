"""Replaces one value in the text, in the style that it has. Whatever lies outside an edit is copied."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from operator import itemgetter

from krm_setters.yaml.nodes import Alias, Collection, Mapping, Scalar, YamlError, descendants, parse
from krm_setters.yaml.scalars import can_be_literal
from krm_setters.yaml.slots import (
    BLOCK_STYLES,
    Slot,
    body_span,
    content_column,
    content_end,
    content_start,
    head_span,
    is_block,
    is_compact,
    line_end,
    newline_of,
    skip,
)
from krm_setters.yaml.spelling import Layout, block, indented, inline, layout_of, literal, spell
from krm_setters.yaml.values import TAG_KINDS, Entries, Items, Text, Value

Edit = tuple[int, int, str]  # The span to replace, and its new text.
GetLayout = Callable[[int], Layout]  # By offset, and only on demand: finding a layout costs a parse.


def splice(text: str, edits: Iterable[Edit], is_yaml: bool = True) -> str:
    """The text after the edits. Raises YamlError if one would take an anchor away from its aliases."""
    ordered = sorted(edits, key=itemgetter(0, 1))
    pieces: list[str] = []
    position = 0
    for start, end, new in ordered:
        assert start >= position, "edits overlap"
        pieces += text[position:start], new
        position = end
    pieces.append(text[position:])
    if is_yaml and "&" in text and any(text.find("&", start, end) >= 0 for start, end, _ in ordered):
        _check_aliases(text, ordered)
    return "".join(pieces)


def _check_aliases(text: str, edits: list[Edit]) -> None:
    def is_replaced(offset: int) -> bool:
        index = bisect_right(edits, offset, key=itemgetter(0)) - 1
        return index >= 0 and offset < edits[index][1]

    for root in parse(text):
        for node in descendants(root):
            if isinstance(node, Alias) and not is_replaced(node.start_mark.index):
                anchor = text.find("&", node.target.start_mark.index)
                if is_replaced(anchor):
                    message = f"the value to replace holds the anchor &{node.target.anchor}, which is used elsewhere"
                    raise YamlError("anchor", message, anchor)


def layouts_in(text: str) -> GetLayout:
    found: list[tuple[int, Layout]] = []

    def layout_at(offset: int) -> Layout:
        if not found:
            found.extend((root.start_mark.index, layout_of(text, root)) for root in parse(text))
        return found[bisect_right(found, offset, key=itemgetter(0)) - 1][1]

    return layout_at


def replace(text: str, slot: Slot, value: Value, layouts: GetLayout) -> list[Edit]:
    node = slot.node
    has_body = node.style in BLOCK_STYLES if type(node) is Scalar else is_block(node)
    if has_body and is_compact(text, slot):
        return [_replace_compact(text, slot, value, layouts)]
    start, end = head_span(text, slot)
    if isinstance(value, Text):
        head, body = _scalar(text, slot, value, end, layouts)
    elif slot.in_flow or not value or (isinstance(node, Collection) and node.flow):
        head, body = _flow_collection(text, slot, value), []
    else:
        head, body = "", _block(text, slot, value, end, layouts)
    if not head:
        start -= start < end and text[start - 1] == " "
    elif start == end:
        head = " " + head
    edits = [(start, end, head)]
    if body or has_body:
        body_start, body_end = body_span(text, slot, end)
        edits.append((body_start, body_end, lines_at(text, body_end, body, value)))
    if node.tag in TAG_KINDS and TAG_KINDS[node.tag] != value.kind:
        tag = text.index("!", node.start_mark.index)
        edits.append((tag, min(skip(r"\S+ *", text, tag), start), ""))
    return edits


def lines_at(text: str, offset: int, lines: list[str], value: Value) -> str:
    """The lines of a value, to follow the line that ends at `offset`."""
    newline = newline_of(text)
    while not isinstance(value, Text) and value:
        value = value[-1] if isinstance(value, Items) else value[next(reversed(value))]
    needs_final_newline = lines and offset == len(text) and isinstance(value, Text) and value.endswith("\n")
    return "".join([newline + line for line in lines]) + (newline if needs_final_newline else "")


def _scalar(text: str, slot: Slot, value: Text, head_end: int, layouts: GetLayout) -> tuple[str, list[str]]:
    node = slot.node
    style = node.style if isinstance(node, Scalar) else ""
    # A string that has its line breaks between quotes keeps them so.
    gains_lines = "\n" in value and not (
        style and isinstance(node, Scalar) and "\\n" in text[slice(*head_span(text, slot))]
    )
    if (gains_lines or style in BLOCK_STYLES) and value.kind == "string" and not slot.in_flow:
        spelt = _block_string(text, slot, value, head_end, layouts)
        if spelt:
            return spelt
    return spell(value, slot.in_flow, "" if style in BLOCK_STYLES else style), []


def _block_string(
    text: str, slot: Slot, value: Text, head_end: int, layouts: GetLayout
) -> tuple[str, list[str]] | None:
    node, margin = slot.node, max(slot.indent, 0)
    body_start, body_end = body_span(text, slot, head_end)
    old_lines = re.split(r"\r?\n", text[body_start:body_end])[1:]
    was_block = isinstance(node, Scalar) and node.style in BLOCK_STYLES and bool(node.value.strip())
    if was_block:
        assert isinstance(node, Scalar)
        indent = _first_indent(old_lines) - _first_indent(node.value.split("\n")) - margin
    else:
        indent = layouts(head_end).step if slot.key else 2
    folds = was_block and text[content_start(text, node)] == ">" and "\n" not in value.removesuffix("\n")
    if not can_be_literal(value) or not 0 < indent < 10 or would_swallow(text, body_end, margin + indent):
        return None
    # With `|+`, any blank line that follows would become part of the string.
    if value.endswith("\n\n") and (body_end == len(text) or skip(r"\r?\n *\r?\n", text, body_end) > body_end):
        return None
    header, lines = literal(value, indent, ">" if folds else "|")
    lines = indented(lines, margin)
    if was_block and len(lines) == len(old_lines):
        # An empty line may have been saved with its indentation.
        blanks = [old if len(old) <= margin + indent and not old.strip(" ") else "" for old in old_lines]
        lines = [line or blank for line, blank in zip(lines, blanks, strict=True)]
    return header, lines


def _first_indent(lines: list[str]) -> int:
    line = next(line for line in lines if line.strip(" "))
    return len(line) - len(line.lstrip(" "))


def would_swallow(text: str, offset: int, column: int) -> bool:
    """Whether a block string at `column` that ends at `offset` would take in the next comment or spaces."""
    return skip(rf"(?:\r?\n {{0,{column}}}(?=\r?\n))*+\r?\n(?: {{{column}}}[^\r\n]| *\t)", text, offset) > offset


def layout_before(text: str, offset: int, column: int, value: Items | Entries, layouts: GetLayout) -> Layout:
    """The layout for new entries at `column` that end at `offset`."""
    items = value.values() if isinstance(value, Entries) else value
    if all(isinstance(item, Text) and "\n" not in item for item in items):
        return Layout()
    return layouts(offset)._replace(literals=not would_swallow(text, offset, column + 1))


def _block(text: str, slot: Slot, value: Items | Entries, head_end: int, layouts: GetLayout) -> list[str]:
    node = slot.node
    if is_block(node) and isinstance(node, Mapping) == isinstance(value, Entries):
        column = content_column(text, node)
    elif slot.key:
        layout = layouts(head_end)
        column = slot.indent + (layout.dash if isinstance(value, Items) else layout.step)
    else:
        column = slot.indent + 2
    return indented(
        block(value, layout_before(text, body_span(text, slot, head_end)[1], column, value, layouts)), column
    )


def _replace_compact(text: str, slot: Slot, value: Value, layouts: GetLayout) -> Edit:
    start, end = content_start(text, slot.node), line_end(text, content_end(text, slot.node))
    if isinstance(value, Text) or not value:
        return start, end, inline(value)
    column = content_column(text, slot.node)
    first, *rest = block(value, layout_before(text, end, column, value, layouts))
    return start, end, first + lines_at(text, end, indented(rest, column), value)


def _flow_collection(text: str, slot: Slot, value: Items | Entries) -> str:
    """A list or map in flow style. A comment after the old opening bracket is its own, so it outlives the elements."""
    spelt, node = inline(value, slot.in_flow), slot.node
    if not isinstance(node, Collection) or not node.flow:
        return spelt
    start = content_start(text, node) + 1
    comment = text[start : skip(r"[ \t]+#[^\r\n]*", text, start)]
    if not comment or not slot.in_flow:
        return spelt + comment
    # More may follow the closing bracket on its line, so the comment stays where it is.
    opening = spelt.index("[" if isinstance(value, Items) else "{") + 1
    margin = newline_of(text) + " " * (slot.key or node).start_mark.column
    return spelt[:opening] + comment + (f"{margin}  {spelt[opening:-1]}" if value else "") + margin + spelt[-1]
