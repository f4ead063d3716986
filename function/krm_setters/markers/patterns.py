"""The text of a marker: `# kpt-set: PATTERN # note`."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from krm_setters.diagnostics import did_you_mean
from krm_setters.markers.filters import FILTERS
from krm_setters.names import Name, join_name, split_name

Context = Literal["line", "single-quotes", "double-quotes", "json", "json-string"]
INSIDE = "# kpt-set-inside"
_SPACES = " \t\xa0"  # Text that is copied from a web page has no-break spaces.
_OPENING = re.compile(f"#[{_SPACES}]*kpt-set(?P<line>-line)?[{_SPACES}]*:[{_SPACES}]*")
# Before a brace, two dollars stand for one, and one that is left over opens a placeholder. A name holds no `${`.
_TOKEN = re.compile(r"(?<!\$)(?P<dollars>\$+)\{(?:(?P<name>(?:[^}$]|\$(?!\{))*+)\})?")


class UnknownFilter(ValueError):
    pass


class Placeholder(NamedTuple):
    name: Name
    filters: tuple[str, ...] = ()
    context: Context | None = None  # Only in a line.

    def __str__(self) -> str:
        return "${" + "|".join([join_name(self.name), *self.filters]) + "}"


class Pattern:
    """Placeholders, with a literal before, between and after them. Fields with the same marker share one."""

    def __init__(
        self, literals: tuple[str, ...], placeholders: tuple[Placeholder, ...] = (), is_line: bool = False
    ) -> None:
        self.literals, self.placeholders, self.is_line = literals, placeholders, is_line
        self.names = tuple([placeholder.name for placeholder in placeholders])
        self.has_filters = any(placeholder.filters for placeholder in placeholders)
        # The setter, if the pattern is one setter alone, whose value is the field's.
        self.sole_name = self.names[0] if literals == ("", "") and not is_line and not self.has_filters else None
        self.takes_entries = bool(self.sole_name) or self.has_filters  # Whether a map can stand for a setter here.

    @property
    def readable_names(self) -> list[Name]:
        """The setters whose values can be read back from a field."""
        return [placeholder.name for placeholder in self.placeholders if not placeholder.filters]

    def fill(self, texts: Mapping[Placeholder, str]) -> str:
        pairs = zip(self.placeholders, self.literals[1:], strict=True)
        return self.literals[0] + "".join([texts[placeholder] + literal for placeholder, literal in pairs])

    def substituted(self, replacement: Callable[[Placeholder], "str | Placeholder"]) -> "Pattern":
        parts: list[str | Placeholder] = [self.literals[0]]
        for placeholder, literal in zip(self.placeholders, self.literals[1:], strict=True):
            parts += replacement(placeholder), literal
        return pattern_of(parts, self.is_line)

    def __str__(self) -> str:
        # The dollars before a placeholder are doubled like those before a brace.
        escaped = [re.sub(r"\$+(?=\{|\Z)", r"\g<0>\g<0>", literal) for literal in self.literals[:-1]]
        escaped.append(re.sub(r"\$+(?=\{)", r"\g<0>\g<0>", self.literals[-1]))
        return Pattern(tuple(escaped), self.placeholders).fill({p: str(p) for p in self.placeholders})

    @property
    def comment(self) -> str:
        return f"# kpt-set-line: {self}" if self.is_line else f"# kpt-set: {self}"

    @property
    def is_writable(self) -> bool:
        """Whether a marker with this pattern reads back as this pattern."""
        try:
            read = read_marker(self.comment).pattern
            is_same = (read.literals, read.names) == (self.literals, self.names)
            return is_same and self.comment.replace("\t", " ").isprintable()
        except ValueError:
            return False


class Marker(NamedTuple):
    """A pattern, and its span in the comment that holds it."""

    pattern: Pattern
    start: int
    end: int


def pattern_of(parts: Iterable[str | Placeholder | Pattern], is_line: bool = False) -> Pattern:
    """Literal texts, placeholders and patterns, joined into one."""
    literals = [""]
    placeholders: list[Placeholder] = []
    for part in parts:
        if isinstance(part, str):
            literals[-1] += part
        elif isinstance(part, Placeholder):
            placeholders.append(part)
            literals.append("")
        else:
            placeholders += part.placeholders
            literals[-1] += part.literals[0]
            literals += part.literals[1:]
    return Pattern(tuple(literals), tuple(placeholders), is_line)


def whole(name: Name) -> Pattern:
    return Pattern(("", ""), (Placeholder(name),))


def _tokens(text: str) -> Iterator[re.Match[str]]:
    """The placeholders of a text."""
    return (token for token in _TOKEN.finditer(text) if len(token["dollars"]) % 2 and token["name"] is not None)


def _placeholder(text: str) -> Placeholder:
    if "|" not in text:
        return Placeholder(split_name(text))
    name, *filters = map(str.strip, text.split("|"))
    for unknown in (word for word in filters if word not in FILTERS):
        hint = did_you_mean(unknown, FILTERS) or f"; the filters are {', '.join(FILTERS)}"
        raise UnknownFilter(f"there is no filter {unknown!r}{hint}")
    if not name:
        raise ValueError("`${}` names no setter")
    return Placeholder(split_name(name), tuple(filters))


def parse_pattern(text: str, is_line: bool = False) -> Pattern:
    """Raises ValueError."""
    parts: list[str | Placeholder] = []
    position = unclosed = 0
    for token in _TOKEN.finditer(text):
        unclosed = max(unclosed - text.count("}", position, token.start()), 0)
        pairs, opens = divmod(len(token["dollars"]), 2)
        parts += text[position : token.start()], "$" * pairs
        if opens and token["name"] == "":
            raise ValueError("`${}` names no setter")
        if opens and token["name"]:
            parts.append(_placeholder(token["name"]))
        else:
            # In `${CREDS:=${app}-x}`, the outer one is another tool's.
            parts.append(text[token.end("dollars") - opens : token.end()])
            unclosed += opens
        position = token.end()
    if unclosed > text.count("}", position):
        raise ValueError("a `${` is not closed")
    return pattern_of([*parts, text[position:]], is_line)


@lru_cache(maxsize=4096)
def read_marker(comment: str) -> Marker:
    """Raises ValueError."""
    opening = _OPENING.match(comment)
    if not opening:
        raise ValueError("it must start with `# kpt-set:`")
    text = comment[opening.end() :]
    if "#" in text and not opening["line"]:
        last_name = max((token.end() for token in _tokens(comment)), default=opening.end())
        note = re.compile(f"[{_SPACES}]#").search(comment, last_name)
        text = comment[opening.end() : note.start() if note else None]
    text = text.rstrip(_SPACES)
    pattern = parse_pattern(text, is_line=bool(opening["line"]))
    if not pattern.placeholders:
        raise ValueError("it names no setter; write `${name}`")
    return Marker(pattern, opening.end(), opening.end() + len(text))


def names_marked_in(text: str) -> list[Name]:
    """The setters of whatever looks like a marker in a string."""
    names: list[Name] = []
    for line in text.splitlines():
        if opening := _OPENING.search(line):
            names += (split_name(token["name"].partition("|")[0]) for token in _tokens(line[opening.end() :]))
    return names
