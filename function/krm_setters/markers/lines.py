"""Lines of any text as fields: which lines a pattern matches, and how a value must be spelt to stay a value there."""

import json
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from krm_setters.markers.filters import Unfit
from krm_setters.markers.patterns import Context, Pattern, Placeholder
from krm_setters.markers.splitting import agrees
from krm_setters.yaml.comments import all_comments
from krm_setters.yaml.nodes import Collection, Node, Scalar, YamlError, descendants, parse
from krm_setters.yaml.scalars import is_ordinary, plain_kind

_HOLE = "\0"  # Stands for a placeholder. No marker can hold it.
_DOUBLE_QUOTED = r'"(?:[^"\\]|\\.)*"'
# An apostrophe opens no quotes, but `-p'x'` does.
_QUOTED = _DOUBLE_QUOTED + r"|(?<!\w)'[^']*'|'[^'\0]*\0[^']*'(?!\w)"
_LINE_BREAK = "[\n\r\v\f\x85\u2028\u2029]"


class Line(NamedTuple):
    number: int  # From 1.
    start: int
    text: str  # Less the space around it.


class Lines:
    """The lines of one string."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.by_text: dict[str, list[Line]] = defaultdict(list)
        start = 0
        for number, line in enumerate(text.split("\n"), 1):
            if bare := line.strip(" \t\r"):
                self.by_text[bare].append(Line(number, start + line.index(bare), bare))
            start += len(line) + 1
        # Sorted from either end, so that many markers on a long text need not try each line.
        self._forwards, self._backwards = sorted(self.by_text), sorted(line[::-1] for line in self.by_text)

    @cached_property
    def is_json(self) -> bool:
        return self.text.lstrip()[:1] in ("{", "[") and _is_json(self.text)

    def matching(self, pattern: Pattern) -> list[str]:
        """The different texts among the lines that fit the pattern."""
        by_start = _starting_with(self._forwards, pattern.literals[0])
        by_end = _starting_with(self._backwards, pattern.literals[-1][::-1])
        if len(by_start) <= len(by_end):
            candidates = [self._forwards[index] for index in by_start]
        else:
            candidates = [self._backwards[index][::-1] for index in by_end]
        return [line for line in candidates if agrees(pattern, line, {})]

    def left_empty(self, pattern: Pattern) -> dict[str, str]:
        """The lines that end before the last value, each with the space that it lacks: `proxy =` for `proxy = ${x}`."""
        *_, before, after = pattern.literals
        lead = before.rstrip()
        if after or lead == before:
            return {}
        lines = (self._backwards[index][::-1] for index in _starting_with(self._backwards, lead[::-1]))
        padded = {line: line + before.removeprefix(lead) for line in lines}
        return {line: text for line, text in padded.items() if agrees(pattern, text, {pattern.placeholders[-1]: ""})}

    def in_context(self, pattern: Pattern) -> Pattern:
        """The pattern for lines of this string, with each placeholder knowing what stands around it."""
        holes = _HOLE.join(pattern.literals)
        quotes = {index: found[0][0] for found in re.finditer(_QUOTED, holes) for index in range(*found.span())}
        offsets = (found.start() for found in re.finditer(_HOLE, holes))
        contexts = (self._context(quotes.get(offset)) for offset in offsets)
        placeholders = (p._replace(context=context) for p, context in zip(pattern.placeholders, contexts, strict=True))
        return Pattern(pattern.literals, tuple(placeholders), is_line=True)

    def _context(self, quote: str | None) -> Context:
        if self.is_json:
            return "json-string" if quote else "json"
        return "line" if not quote else "double-quotes" if quote == '"' else "single-quotes"


def _starting_with(ordered: list[str], prefix: str) -> range:
    return range(bisect_left(ordered, prefix), bisect_left(ordered, prefix + "\U0010ffff"))


def _is_json(text: str) -> bool:
    with suppress(ValueError, RecursionError):
        json.loads(text, parse_constant=int)  # Python alone takes NaN, and `int` refuses it.
        return True
    return False


def spelt_for(context: Context, text: str) -> str:
    """A value as it goes into a line. Raises Unfit if it would add a line, end its quotes or break the JSON."""
    if context == "json-string":
        return json.dumps(text, ensure_ascii=False)[1:-1]
    if re.search(_LINE_BREAK, text):
        raise Unfit("a value with a line break cannot be set on one line")
    if context == "json" and not _is_json(text):
        raise Unfit("the text is JSON, and without quotes around it this value is not")
    ends_double = context == "double-quotes" and not re.fullmatch(r'(?:[^"\\]|\\.)*+', text)
    if ends_double or (context == "single-quotes" and "'" in text):
        raise Unfit("this value would end the quotes around it")
    return text


def read_from(context: Context, spelt: str) -> str | None:
    """The value that a part of a line stands for."""
    if context != "json-string":
        return spelt
    return str(json.loads(f'"{spelt}"')) if _is_json(f'"{spelt}"') else None


def is_same_line(pattern: Pattern, old: str, new: str) -> bool:
    """Whether two lines say the same. In JSON they may differ in escapes: Go writes & as \\u0026."""
    is_json = any(placeholder.context == "json-string" for placeholder in pattern.placeholders)
    return old == new or (is_json and _escaped_alike(old) == _escaped_alike(new))


def _escaped_alike(line: str) -> str:
    return re.sub(_DOUBLE_QUOTED, lambda found: json.dumps(read_from("json-string", found[0][1:-1]) or found[0]), line)


def breaks_json(pattern: Pattern, texts: Mapping[Placeholder, str], old: str, new: str) -> bool:
    """Whether a string is JSON, and values that go into it unescaped would end it or a string in it."""
    lines = Lines(old)
    if not lines.is_json:
        return False
    placed = zip(pattern.placeholders, lines.in_context(pattern).placeholders, strict=True)
    quoted = [texts.get(placeholder, "") for placeholder, own in placed if own.context == "json-string"]
    return not _is_json(new) or any(spelt_for("json-string", text) != text for text in quoted)


def why_broken(old: str, new: str) -> str | None:
    """What new lines would do to a string that is JSON, or a YAML map or list."""
    if Lines(old).is_json:
        return None if _is_json(new) else "the text would no longer be JSON"
    shape = _yaml_shape(old)
    if shape is None or shape == _yaml_shape(new):
        return None
    return "the text is YAML, and this would change a type or its structure; mark it `# kpt-set-inside` instead"


def _yaml_shape(text: str) -> list[Hashable] | None:
    """All that a YAML text says besides the text of its scalars. None if it is no map or list."""
    with suppress(YamlError):
        roots = list(parse(text))
        if roots and all(isinstance(root, Collection) for root in roots):
            return [
                *(_node_shape(text, node) for root in roots for node in descendants(root)),
                len(list(all_comments(text))),
            ]
    return None


def _node_shape(text: str, node: Node) -> Hashable:
    if not isinstance(node, Scalar):
        return type(node).__name__, node.anchor, node.tag, isinstance(node, Collection) and len(node.children)
    kind = "string" if node.style else plain_kind(node.value)
    is_number = kind in ("integer", "number")
    escapes = text.count("\\", node.start_mark.index, node.end_mark.index) if node.style == '"' else 0
    spaces = _spaces_from(text, node.start_mark.index - 1, -1), _spaces_from(text, node.end_mark.index, 1)
    return node.style, node.anchor, node.tag, escapes, spaces, is_ordinary(node.value) if is_number else kind


def _spaces_from(text: str, offset: int, step: int) -> int:
    """Counts the space beside a scalar. More of it would be a part of a value that YAML drops."""
    count = 0
    while 0 <= offset + count * step < len(text) and text[offset + count * step] in " \t":
        count += 1
    return count
