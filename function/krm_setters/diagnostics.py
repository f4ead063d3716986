"""One record for everything that a run has to say."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from krm_setters.names import Name
from krm_setters.places import Place, Source
from krm_setters.yaml.nodes import YamlError

Severity = Literal["error", "warning", "info"]

# Stable, and each explained in docs/diagnostics.md.
Code = Literal[
    "ambiguous-pattern",
    "anchor",
    "annotations-emptied",
    "bad-config",
    "bad-marker",
    "bad-schema",
    "conflict",
    "cycle",
    "dangling-reference",
    "drift",
    "duplicate-element",
    "duplicate-key",
    "encoding",
    "field-set",
    "ids-dropped",
    "invalid-value",
    "io",
    "kubectl",
    "limit",
    "line-marker",
    "list-on-element",
    "marker-in-string",
    "marker-set",
    "missing-value",
    "moved-marker",
    "name-in-use",
    "no-match",
    "no-values",
    "not-carried-over",
    "not-marked",
    "not-rendered",
    "not-resource-list",
    "not-selected",
    "old-marker",
    "other-function",
    "overridden",
    "render-again",
    "setter",
    "syntax",
    "type-changed",
    "type-guessed",
    "type-mismatch",
    "unknown-setter",
    "unreadable",
    "unresolved-source",
    "unused-outside",
    "unused-value",
    "values-differ",
]

HIDDEN = "(hidden)"
MOST_SUGGESTIONS = 20  # Finding one compares a word with all the known ones.


class Diagnostic(NamedTuple):
    """One finding. Only `value` may hold a setter's value, so that hiding a secret means replacing it."""

    severity: Severity
    code: Code
    message: str
    place: Place | None = None
    setters: tuple[Name, ...] = ()
    value: str = ""
    sequel: str = ""

    @property
    def text(self) -> str:
        return f"{self.message} {self.value}{self.sequel}" if self.value else self.message + self.sequel


def error(code: Code, message: str, place: Place | None = None, *setters: Name) -> Diagnostic:
    return Diagnostic("error", code, message, place, setters)


def warning(code: Code, message: str, place: Place | None = None, *setters: Name) -> Diagnostic:
    return Diagnostic("warning", code, message, place, setters)


def has_errors(diagnostics: Iterable[Diagnostic]) -> bool:
    return any(diagnostic.severity == "error" for diagnostic in diagnostics)


class Failure(Exception):
    """Errors that leave nothing more to find out."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        self.diagnostics = diagnostics


def yaml_error(source: Source, problem: YamlError) -> Diagnostic:
    return error(problem.code, problem.message, Place(source, problem.offset))


@contextmanager
def reading(source: Source) -> Iterator[None]:
    """Gives a YamlError its place."""
    try:
        yield
    except YamlError as problem:
        raise Failure(yaml_error(source, problem)) from None


def did_you_mean(word: str, known: Iterable[str]) -> str:
    meant = min((other for other in known if other != word and _is_slip(word, other)), default=None)
    return f"; did you mean {meant!r}?" if meant else ""


def _is_slip(typed: str, meant: str) -> bool:
    """Whether two words differ only in letter case and separators, and by one key that is missed, added or swapped."""
    typed, meant = (word.lower().replace("-", "").replace("_", "") for word in (typed, meant))
    start = _common_length(typed, meant)
    end = _common_length(typed[start:][::-1], meant[start:][::-1])
    wrong, right = typed[start : len(typed) - end], meant[start : len(meant) - end]
    if (wrong + right).isdigit():
        return False  # `zone1` is not a slip for `zone2`.
    is_substitution = len(wrong) == len(right) == 1 and len(meant) > 3
    return len(wrong + right) <= 1 or is_substitution or (len(wrong) == 2 and wrong == right[::-1])


def _common_length(left: str, right: str) -> int:
    differences = (index for index, pair in enumerate(zip(left, right, strict=False)) if pair[0] != pair[1])
    return next(differences, min(len(left), len(right)))
