"""What an operation gives back, before it is finished."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from krm_setters.diagnostics import Diagnostic
from krm_setters.engine.index import Index
from krm_setters.markers.fields import Field
from krm_setters.places import Source
from krm_setters.yaml.spelling import inline
from krm_setters.yaml.values import Text, Value, string

if TYPE_CHECKING:
    from krm_setters.engine.rows import Row
    from krm_setters.engine.survey import Difference


class Assignment(NamedTuple):
    """A field that a value reaches."""

    field: Field
    value: Value
    old: Value | None  # None if the field held the value already.


class Outcome:
    def __init__(self, diagnostics: Iterable[Diagnostic] = (), index: Index | None = None) -> None:
        self.diagnostics = list(diagnostics)
        self.indexes = [index] if index else []  # Those that were in play, to tell which values are secret.
        self.edited: dict[str, Source] = {}
        self.assignments: list[Assignment] = []
        self.rows: list[Row] = []
        self.differences: list[Difference] = []
        self.compared: list[tuple[Source | None, Source | None]] = []  # Files to show a diff of, besides the edits.
        self.output = ""  # What the user asked to have printed, secret or not.
        self.withheld: dict[Source, tuple[int, int]] = {}  # Text in which a secret could stand in any spelling.

    @classmethod
    def joined(cls, outcomes: Iterable["Outcome"]) -> "Outcome":
        """The outcomes of several packages or steps, as one."""
        total = cls()
        for outcome in outcomes:
            total.diagnostics += outcome.diagnostics
            total.indexes += outcome.indexes
            total.edited |= outcome.edited
            total.assignments += outcome.assignments
        return total

    @property
    def changes(self) -> list[Assignment]:
        return [assignment for assignment in self.assignments if assignment.old is not None]

    def drift(self) -> Iterator[Diagnostic]:
        """The changes, as errors."""
        for field, value, old in self.changes:
            message = "apply would change this field:"
            yield Diagnostic("error", "drift", message, field.place, field.pattern.names, change_text(old, value))


def change_text(*values: Value | None) -> str:
    """`old -> new`, spelt as YAML so that a change of type shows."""
    spelt = (string(v) if isinstance(v, Text) and v.kind == "string" else v for v in values if v is not None)
    return " -> ".join(map(inline, spelt))
