"""Turns nodes into values, expanding aliases and merges."""

import re
from collections.abc import Container
from functools import lru_cache

from krm_setters.limits import MAX_ALIAS_NODES, MAX_DEPTH
from krm_setters.yaml.comments import comment_beside, lines_above
from krm_setters.yaml.nodes import (
    MERGE_KEY,
    TEMPLATE_HINT,
    Alias,
    Mapping,
    Node,
    Scalar,
    YamlError,
    descendants,
    parse,
    resolved,
    too_deep,
)
from krm_setters.yaml.paths import Path
from krm_setters.yaml.slots import Slot, child_slots, content_end, is_empty, line_end
from krm_setters.yaml.values import TAG_KINDS, Entries, Items, Text, Value, is_same, scalar_value

_CHARS_PER_NODE = 100  # An aliased string counts by its length, since each copy of it will be written out.


def load(node: Node) -> Value:
    return _Loader().load(node, 0, None)


def load_with_comments(text: str, slot: Slot, root: Node | None = None) -> Value:
    """A value that someone typed, with its comments and its slips. `root` is the document, if that is more."""
    value = load(slot.node)
    aliased = {node.target for node in descendants(root or slot.node) if isinstance(node, Alias)} if "*" in text else ()
    _annotate(text, slot, value, 0, aliased)
    return value


@lru_cache(maxsize=256)
def read_collection(text: str) -> Items | Entries | None:
    """The list or map that a string holds, if it holds one. Raises YamlError."""
    roots = list(parse(text))
    if len(roots) != 1 or isinstance(roots[0], Scalar):
        return None
    value = load_with_comments(text, Slot(roots[0]))
    return None if isinstance(value, Text) else value


def as_collection(text: str) -> Items | Entries | None:
    """Like `read_collection`, for text that is free to be anything else."""
    try:
        return read_collection(text)
    except YamlError as error:
        if error.code == "syntax":
            return None
        raise


def unpacked(value: Value) -> Value:
    """The list or map that a text holds, or else the value as it is."""
    held = as_collection(str(value)) if isinstance(value, Text) else None
    return value if held is None else held


def require_value(node: Node | None, value: Value, offset: int) -> None:
    """Reads an update back, so that a layout that was never foreseen is refused and not changed in silence."""
    if node and any(isinstance(inner, Alias) for inner in descendants(node)):
        return  # An alias follows its anchor, which may have changed too.
    if not node or not is_same(load(node), value):
        raise YamlError("syntax", "the YAML here is laid out so that this change would alter another value", offset)


class _Loader:
    def __init__(self) -> None:
        self.expanded = 0

    def load(self, node: Node, depth: int, alias: Node | None) -> Value:
        if alias:
            self.expanded += 1 + (len(node.value) // _CHARS_PER_NODE if isinstance(node, Scalar) else 0)
            if self.expanded > MAX_ALIAS_NODES:
                message = f"aliases expand past the limit of {MAX_ALIAS_NODES:,} nodes"
                raise YamlError("limit", message, alias.start_mark.index)
        if depth > MAX_DEPTH:
            raise too_deep(node.start_mark.index)
        value: Value
        if isinstance(node, Scalar):
            value = scalar_value(node)
        elif isinstance(node, Alias):
            value = self.load(node.target, depth, alias or node)
        elif isinstance(node, Mapping):
            value = self._entries(node, depth + 1, alias)
        else:
            value = Items([self.load(child, depth + 1, alias) for child in node.children])
        value.origin = node
        if node.tag and node.tag not in TAG_KINDS:
            value.tag = node.tag
        return value

    def _entries(self, node: Mapping, depth: int, alias: Node | None) -> Entries:
        entries = Entries()
        for key_node, child in zip(node.children[::2], node.children[1::2], strict=True):
            key = resolved(key_node)
            if not isinstance(key, Scalar):
                raise YamlError("syntax", "a key must be a scalar" + TEMPLATE_HINT, key_node.start_mark.index)
            if key.value in entries:
                raise repeated_key(key_node, key.value)
            if key.value != MERGE_KEY or key.style:
                name = scalar_value(key)
                name.origin = key_node
                entries[name] = self.load(child, depth, alias)
        for source in node.merged():
            inherited = self.load(source, depth, alias or node)
            assert isinstance(inherited, Entries)
            entries.update({key: item for key, item in inherited.items() if key not in entries})
        return entries


def repeated_key(key: Node, name: str) -> YamlError:
    return YamlError("duplicate-key", f"duplicate key {name!r}: a map may hold each key once", key.start_mark.index)


def _annotate(text: str, slot: Slot, value: Value, floor: int, aliased: Container[Node]) -> None:
    if isinstance(value, Text):
        return
    for child in child_slots(text, slot):
        step = child.path[-1]
        item = value.get(str(step)) if isinstance(value, Entries) else value[int(step)]
        if item is not None:
            if not child.in_flow:
                lines = (text[start : line_end(text, start)].strip() for start in lines_above(text, child, floor))
                item.above = tuple(filter(None, lines))
                item.beside = comment_beside(text, child)
            item.swallowed = _swallowed(text, child, item, aliased)
            _annotate(text, child, item, floor, aliased)
        floor = content_end(text, child.node)


_NO_COLON = "an entry has no colon; if a comma is part of a value, put that value in quotes"


def path_of_slip(value: Value, path: Path) -> Path:
    """Where to report swallowed text. A key without a colon may be a part of a secret, so its map is named."""
    return path[:-1] if value.swallowed == _NO_COLON else path


def _swallowed(text: str, slot: Slot, value: Value, aliased: Container[Node]) -> str:
    """Why a value is probably not what was meant: to YAML, `#ff0000` is a comment and `&pear` an anchor."""
    node = slot.node
    if isinstance(value, Text) and node.anchor and node not in aliased:
        return "YAML reads a value that starts with & as an anchor; put it in quotes, or remove the unused anchor"
    if not is_empty(node):
        return ""
    if value.tag:
        return "YAML reads a value that starts with ! as a tag; put it in quotes"
    if re.match(r"#(?!kpt-set)[^\s#]", value.beside):
        return "YAML reads a value that starts with # as a comment; put it in quotes"
    if slot.key and slot.in_flow and ":" not in text[slot.key.end_mark.index : node.end_mark.index]:
        return _NO_COLON
    return ""
