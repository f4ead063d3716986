"""The text of a marker: `# kpt-set: PATTERN # note`."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

INSIDE = "# kpt-set-inside"
_SPACES = " \t\xa0"  # Text that is copied from a web page has no-break spaces.
_OPENING = re.compile(f"#[{_SPACES}]*kpt-set[{_SPACES}]*:[{_SPACES}]*")
_NAME = re.compile(r"\$\{([^}]*)\}")


class Pattern(NamedTuple):
    """Setter names, with a literal before, between and after them."""

    literals: tuple[str, ...]
    names: tuple[str, ...]

    @property
    def sole_name(self) -> str | None:
        """The setter, if the pattern is one setter alone."""
        return self.names[0] if self.literals == ("", "") else None

    def fill(self, texts: Mapping[str, str]) -> str:
        return self._joined([texts[name] for name in self.names])

    def _joined(self, texts: Sequence[str]) -> str:
        return self.literals[0] + "".join([text + after for text, after in zip(texts, self.literals[1:], strict=True)])

    def __str__(self) -> str:
        return self._joined([f"${{{name}}}" for name in self.names])

    @property
    def comment(self) -> str:
        return f"# kpt-set: {self}"

    @property
    def is_writable(self) -> bool:
        """Whether a marker with this pattern reads back as this pattern."""
        comment = self.comment
        try:
            return comment.replace("\t", " ").isprintable() and read_marker(comment)[0] == self
        except ValueError:
            return False


def parse_pattern(text: str) -> Pattern:
    """Raises ValueError."""
    closed = text.rfind("}") + 1
    if "${" in text[closed:]:
        raise ValueError("a `${` is not closed")
    parts = _NAME.split(text)
    if "" in parts[1::2]:
        raise ValueError("`${}` names no setter")
    return Pattern(tuple(parts[::2]), tuple(parts[1::2]))


def whole(name: str) -> Pattern:
    return Pattern(("", ""), (name,))


def pattern_of(parts: Sequence[str | Pattern]) -> Pattern:
    """Literal texts and patterns, joined into one."""
    literals = [""]
    names: list[str] = []
    for part in parts:
        pattern = part if isinstance(part, Pattern) else Pattern((part,), ())
        literals[-1] += pattern.literals[0]
        literals += pattern.literals[1:]
        names += pattern.names
    return Pattern(tuple(literals), tuple(names))


def substituted(pattern: Pattern, replacements: Mapping[str, str | Pattern]) -> Pattern:
    parts: list[str | Pattern] = [pattern.literals[0]]
    for name, after in zip(pattern.names, pattern.literals[1:], strict=True):
        parts += replacements.get(name, whole(name)), after
    return pattern_of(parts)


@lru_cache(maxsize=4096)
def read_marker(comment: str) -> tuple[Pattern, int, int]:
    """The pattern in a marker's comment, and its span there. Raises ValueError."""
    opening = _OPENING.match(comment)
    if not opening:
        raise ValueError("it must start with `# kpt-set:`")
    names = list(_NAME.finditer(comment, 0, comment.rfind("}") + 1))
    note = re.compile(f"[{_SPACES}]#").search(comment, names[-1].end() if names else opening.end())
    text = comment[opening.end() : note.start() if note else None].rstrip(_SPACES)
    pattern = parse_pattern(text)
    if not pattern.names:
        raise ValueError("it names no setter; write `${name}`")
    return pattern, opening.end(), opening.end() + len(text)


def names_marked_in(text: str) -> tuple[str, ...]:
    """The setters of whatever looks like a marker in a string."""
    lines = (line[: line.rfind("}") + 1] for line in text.splitlines())
    return tuple(
        name for line in lines if (found := _OPENING.search(line)) for name in _NAME.findall(line, found.end())
    )
