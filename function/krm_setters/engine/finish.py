"""Step 5, finish: the one way to run an operation. It places errors, hides secrets, and drops edits after an error."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from krm_setters.diagnostics import Diagnostic, Failure, error, has_errors
from krm_setters.engine.outcome import Outcome, change_text
from krm_setters.kube.fitting import shown
from krm_setters.kube.resources import documents_in, without_host_annotations
from krm_setters.markers.fields import Field
from krm_setters.markers.patterns import Pattern
from krm_setters.names import Name
from krm_setters.package.snapshot import Snapshot
from krm_setters.places import Place, Source
from krm_setters.secrets.detecting import Secrets
from krm_setters.yaml.comments import surroundings
from krm_setters.yaml.nodes import YamlError
from krm_setters.yaml.values import Value

if TYPE_CHECKING:
    from krm_setters.engine.rows import Row
    from krm_setters.engine.survey import Difference

Operation = Callable[[Snapshot], Outcome]


def run(operation: Operation, snapshot: Snapshot) -> "Result":
    try:
        outcome = operation(snapshot)
    except Failure as failure:
        return Result.of_failure(failure, snapshot)
    except YamlError as problem:
        return Result.of_failure(Failure(error(problem.code, problem.message)), snapshot)
    return Result(snapshot, outcome)


class FieldChange(NamedTuple):
    place: Place
    names: tuple[Name, ...]
    old: Value | None
    new: Value | None
    is_secret: bool


class Result:
    """All that a host may show or write. Only `edited` and `output` can hold a secret."""

    def __init__(self, snapshot: Snapshot, outcome: Outcome, is_cut_short: bool = False) -> None:
        self.snapshot, self.has_errors = snapshot, has_errors(outcome.diagnostics)
        diagnostics = [found for found in outcome.diagnostics if not self.has_errors or found.severity != "info"]
        snapshots = [snapshot, *(index.snapshot for index in outcome.indexes)]
        self._secrets = Secrets(snapshots, [layer for index in outcome.indexes for layer in index.layers], is_cut_short)
        self._outcome = Outcome() if self.has_errors else outcome
        finished = dict.fromkeys(self._secrets.redact(_placed(found)) for found in diagnostics)
        # Hosts may show only the first few: the problems, or else a listing before the warnings about it.
        order = ("error", "info", "warning") if outcome.rows else ("error", "warning", "info")
        self.diagnostics = sorted(finished, key=lambda found: order.index(found.severity))
        self.edited, self.output = self._outcome.edited, self._outcome.output

    @classmethod
    def of_failure(cls, failure: Failure, snapshot: Snapshot | None = None) -> "Result":
        """The result of a run that was cut short. It does not say which values were in play, so all are hidden."""
        return cls(snapshot or Snapshot([]), Outcome(failure.diagnostics), is_cut_short=True)

    def text_of(self, name: str) -> str:
        """A file as it is after the run, with its byte order mark."""
        return (self.edited.get(name) or self.snapshot.sources[name]).file_text

    def rows(self) -> list["Row"]:
        """The rows of a listing. Equal secrets get equal stand-ins, so that they can still be grouped."""
        stand_ins: dict[tuple[Name, str], int] = {}
        rows = []
        for row in self._outcome.rows:
            if self._secrets.hides([row.name], row.texts()):
                row = row.hidden(stand_ins.setdefault((row.name, change_text(row.value)), len(stand_ins)))
            rows.append(row._replace(description=self._secrets.in_comment(row.description)))
        return rows

    def fields_set(self) -> Iterator[tuple[Field, Diagnostic]]:
        """Each field that a value reaches, changed or not. Those with one marker and value share a diagnostic."""
        shared: dict[tuple[Pattern, int], Diagnostic] = {}
        for field, value, _ in self._outcome.assignments:
            key = field.pattern, id(value)
            if key not in shared:
                text = shown(without_host_annotations(value, field.path))
                found = Diagnostic("info", "field-set", "set field value to", None, field.pattern.names, text)
                shared[key] = self._secrets.redact(found)
            yield field, shared[key]

    def changes(self) -> list[Diagnostic]:
        """What is written: each field, each marker, and each file that neither accounts for."""
        found = [found for found in self.diagnostics if found.code == "marker-set"]
        for field, value, old in self._outcome.changes:
            change = Diagnostic("info", "field-set", "", field.place, field.pattern.names, change_text(old, value))
            found.append(self._secrets.redact(change))
        placed = [
            (change.place, change) for change in found if change.place and change.place.source.name in self.edited
        ]
        placed.sort(key=lambda pair: (pair[0].source.name, pair[0].source.position(pair[0].offset or 0)))
        changes = [change for _, change in placed]
        for name in sorted(self.edited.keys() - {place.source.name for place, _ in placed}):
            verb = "updated" if name in self.snapshot.sources else "created"
            changes.append(Diagnostic("info", "field-set", verb, Place(self.edited[name])))
        return changes

    def field_changes(self) -> Iterator[FieldChange]:
        for field, value, old in self._outcome.changes:
            place, names = field.place, field.pattern.names
            is_secret = self._secrets.hides(names, change_text(old, value)) or self._secrets.data.holds(place)
            yield FieldChange(place, names, None if is_secret else old, None if is_secret else value, is_secret)

    def differences(self) -> list["Difference"]:
        found = self._outcome.differences
        return [
            d._replace(old=None, new=None, is_secret=True)
            if self._secrets.hides([d.name], change_text(d.old, d.new))
            else d
            for d in found
        ]

    def comparisons(self) -> list[tuple[Source | None, Source | None]]:
        """Each file that differs, before and after."""
        edits = [(self.snapshot.sources.get(name), new) for name, new in sorted(self.edited.items())]
        return [*edits, *self._outcome.compared]

    def masker(self) -> Callable[[Source], str]:
        """Gives the text of a compared file without its secrets."""
        from krm_setters.secrets.masking import Masker

        after = self.snapshot.with_sources(self.edited.values())
        compared = [self.snapshot.subset(filter(None, side), "") for side in zip(*self._outcome.compared, strict=True)]
        copies = {a: b for old, new in self._outcome.compared if old and new for a, b in ((old, new), (new, old))}
        return Masker(self._secrets.including([after, *compared]), self._outcome.withheld, copies).masked


def _placed(diagnostic: Diagnostic) -> Diagnostic:
    """With the resource and the field at its offset, where the YAML layer gave only that."""
    place = diagnostic.place
    if not place or place.resource or place.offset is None:
        return diagnostic
    outer = place.outermost()
    with suppress(YamlError):
        for document in documents_in(outer.source):
            node = document.node
            if node.start_mark.index <= (outer.offset or 0) < node.end_mark.index and outer.offset:
                path = surroundings(outer.source.text, node, outer.offset).slot.path
                return diagnostic._replace(place=place._replace(resource=document.resource, path=place.path or path))
    return diagnostic
