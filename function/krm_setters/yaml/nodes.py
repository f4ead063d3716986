"""Parses text into trees whose nodes know their offsets."""

from __future__ import annotations

import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, cast

import yaml
from yaml._yaml import CParser

from krm_setters.limits import MAX_DEPTH, MAX_DOCUMENT_NODES

if TYPE_CHECKING:

    class Mark:
        index: int
        line: int
        column: int

    class Scalar:
        value: str
        style: str
        anchor: str | None
        tag: str | None
        start_mark: Mark
        end_mark: Mark

else:
    # Most nodes are scalars, and libyaml's event already holds all that one needs.
    Scalar = yaml.ScalarEvent

MERGE_KEY = "<<"
TEMPLATE_HINT = "; if this file is a template, name it in .krmignore"


class YamlError(Exception):
    def __init__(self, code: Literal["syntax", "duplicate-key", "limit", "anchor"], message: str, offset: int) -> None:
        self.code, self.message, self.offset = code, message, offset


class Alias:
    anchor = tag = None

    def __init__(self, event: Any, target: Scalar | Mapping | Sequence) -> None:
        self.start_mark: Mark = event.start_mark
        self.end_mark: Mark = event.end_mark
        self.target = target


class Collection:
    __slots__ = ("anchor", "children", "end_mark", "flow", "start_mark", "tag")
    end_mark: Mark

    def __init__(self, event: Any) -> None:
        self.start_mark: Mark = event.start_mark
        self.anchor: str | None = event.anchor
        self.tag: str | None = event.tag
        self.flow: bool = event.flow_style
        self.children: list[Node] = []


class Sequence(Collection):
    __slots__ = ()


class Mapping(Collection):
    """Its children are keys and values in turn."""

    _entries: dict[str, Node] | None = None
    _counts: Counter[str] | None = None

    def entries(self) -> dict[str, Node]:
        if self._entries is None:
            rest = iter(self.children)
            self._entries = {key.value if type(key) is Scalar else key_text(key): next(rest) for key in rest}
        return self._entries

    def with_children(self, children: list[Node]) -> Mapping:
        from copy import copy

        other = copy(self)
        other.children, other._entries, other._counts = children, None, None
        return other

    def repeats(self, key: str) -> bool:
        if 2 * len(self.entries()) == len(self.children):
            return False
        if self._counts is None:
            self._counts = Counter(map(key_text, self.children[::2]))
        return self._counts[key] > 1

    def merged(self) -> list[Mapping]:
        """The maps that `<<` brings in, the strongest first."""
        merge = resolved(self.entries().get(MERGE_KEY))
        sources = map(resolved, merge.children) if isinstance(merge, Sequence) else [merge]
        return [source for source in sources if isinstance(source, Mapping)]


Node = Scalar | Alias | Mapping | Sequence


def text_node(text: str, start: int = 0, end: int = 0) -> Scalar:
    """A node for a piece of text that is not YAML."""
    start_mark, end_mark = (yaml.Mark("", offset, 0, 0, None, 0) for offset in (start, end))
    return cast("Scalar", yaml.ScalarEvent(None, None, (False, False), text, start_mark, end_mark, '"'))


def resolved(node: Node | None) -> Scalar | Mapping | Sequence | None:
    return node.target if isinstance(node, Alias) else node


def key_text(key: Node) -> str:
    target = resolved(key)
    return target.value if isinstance(target, Scalar) else f"?{key.start_mark.index}"


def lookup(node: Node | None, *keys: str) -> Scalar | Mapping | Sequence | None:
    """The node under a chain of keys, through aliases and merges."""
    for key in keys:
        if type(node) is not Mapping and not isinstance(node := resolved(node), Mapping):
            return None
        node = node.entries().get(key) or _inherited(node, key)
    return node.target if isinstance(node, Alias) else node


def _inherited(node: Mapping, key: str) -> Node | None:
    if MERGE_KEY not in node.entries():
        return None
    pending, seen = node.merged()[::-1], set()
    while pending:
        node = pending.pop()
        if node not in seen:
            if key in node.entries():
                return node.entries()[key]
            seen.add(node)
            pending += node.merged()[::-1]
    return None


def text_at(node: Node | None, *keys: str) -> str:
    found = lookup(node, *keys)
    return found.value if isinstance(found, Scalar) else ""


def texts_in(node: Node | None, keys: tuple[str, ...]) -> list[str]:
    """`text_at` for several keys of one map."""
    if not isinstance(node := resolved(node), Mapping):
        return [""] * len(keys)
    own = node.entries()
    found = [lookup(node, key) for key in keys] if MERGE_KEY in own else map(own.get, keys)
    return [child.value if type(child) is Scalar else text_at(child) if child else "" for child in found]


def descendants(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        yield (node := pending.pop())
        if isinstance(node, Collection):
            pending += node.children[::-1]


def parse(text: str) -> Iterator[Node]:
    """The root of each document in turn, so that a long stream never stands in memory as trees."""
    if "\r" in text and (found := re.search(r"\r(?!\n)", text)):
        raise YamlError("syntax", "a line ends in CR alone; save the file with LF or CRLF line ends", found.start())
    events: Iterator[Any] = iter(CParser(text).get_event, None)
    start = 0
    try:
        for event in events:
            if type(event) is yaml.DocumentStartEvent:
                root = _document(events, start)
                if not text.isascii():
                    _refuse_odd_breaks(text, root, start)
                start = root.end_mark.index
                yield root
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(text, error) from None
    except yaml.reader.ReaderError as error:
        offset = len(text.encode()[: error.position].decode(errors="ignore"))
        raise YamlError("syntax", f"invalid YAML: {error.reason}", offset) from None


def _refuse_odd_breaks(text: str, root: Node, start: int) -> None:
    """Outside a string, NEL, LS and PS end a line for libyaml, but not for an editor or for YAML 1.2."""
    odd_break, end = re.compile("[\x85\u2028\u2029]"), root.end_mark.index
    if odd_break.search(text, start, end):
        strings = [node for node in descendants(root) if isinstance(node, Scalar) and node.style]
        gaps = zip(
            [start, *(n.end_mark.index for n in strings)], [*(n.start_mark.index for n in strings), end], strict=True
        )
        for found in filter(None, (odd_break.search(text, *gap) for gap in gaps)):
            message = f"the invisible U+{ord(found[0]):04X} ends a line in YAML 1.1 but not in 1.2; delete it"
            raise YamlError("syntax", message, found.start())


def _syntax_error(text: str, error: Any) -> YamlError:
    mark, context = error.problem_mark, error.context_mark
    if "nesting depth" in error.problem:  # Some builds of libyaml have a limit of their own, and read ahead to it.
        return too_deep(mark.index)
    # The parser gives up at the end of the text, but the fault is where the unfinished thing began.
    offset = context.index if context and mark.index >= len(text) else mark.index
    problem = f"{error.problem} {error.context or ''}".rstrip()
    near = "".join(text[: mark.index].rsplit("\n", 2)[-2:]) + text[mark.index : mark.index + 2]
    if text.startswith("\t", mark.index):
        problem = "a tab cannot indent YAML"
    elif "cannot start any token" in problem:
        problem = f"a value that starts with {text[mark.index]} needs quotes"
    elif found := re.search("[\xa0\x85\u2028\u2029\ufeff]", near):
        problem += f"; the cause may be the invisible U+{ord(found[0]):04X} on this line or the one above"
    elif "{{" in near:
        problem += TEMPLATE_HINT
    return YamlError("syntax", f"invalid YAML: {problem}", offset)


def _document(events: Iterator[Any], start: int) -> Node:
    top: list[Node] = []
    siblings = top
    open_nodes: list[Mapping | Sequence] = []
    anchors: dict[str, Scalar | Mapping | Sequence] = {}
    for event in islice(events, MAX_DOCUMENT_NODES):
        kind = type(event)
        if kind is Scalar:
            siblings.append(event)
            if event.anchor:
                anchors[event.anchor] = event
        elif kind in _OPENERS:
            node = _OPENERS[kind](event)
            siblings.append(node)
            siblings = node.children
            open_nodes.append(node)
            if len(open_nodes) > MAX_DEPTH:
                raise too_deep(event.start_mark.index)
        elif kind is yaml.AliasEvent:
            if event.anchor not in anchors:
                raise YamlError("syntax", "invalid YAML: an alias has no anchor before it", event.start_mark.index)
            siblings.append(Alias(event, anchors[event.anchor]))
        elif open_nodes:
            node = open_nodes.pop()
            node.end_mark = event.end_mark
            siblings = open_nodes[-1].children if open_nodes else top
            if node.anchor:
                anchors[node.anchor] = node
        else:
            return top[0]
    raise YamlError("limit", f"a document is past the limit of {MAX_DOCUMENT_NODES:,} nodes", start)


_OPENERS: dict[type, type[Mapping] | type[Sequence]] = {
    yaml.MappingStartEvent: Mapping,
    yaml.SequenceStartEvent: Sequence,
}


def too_deep(offset: int) -> YamlError:
    return YamlError("limit", f"nesting is past the limit of {MAX_DEPTH} levels", offset)


def check_syntax(text: str) -> None:
    """Raises YamlError unless the text parses. It builds no tree where libyaml alone can tell."""
    # libyaml does not match aliases to anchors, and some versions take quadratic time over deep brackets.
    if "*" not in text and text.count("[") + text.count("{") <= MAX_DEPTH:
        with suppress(yaml.YAMLError):
            CParser(text).raw_parse()
            return
    deque(parse(text), maxlen=0)
