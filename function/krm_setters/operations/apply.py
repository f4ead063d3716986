"""apply: sets the marked fields from the records, or from a given configuration, and from outside values."""

from collections.abc import Iterator

from krm_setters.diagnostics import Diagnostic, warning
from krm_setters.engine.collect import Given, share_out
from krm_setters.engine.index import Index
from krm_setters.engine.outcome import Outcome
from krm_setters.engine.plan import plan
from krm_setters.engine.resolve import resolve
from krm_setters.engine.unused import unused_values
from krm_setters.package.pipeline import KPTFILE, SETTERS_FILE, unknown_mutators
from krm_setters.package.snapshot import Snapshot


def apply(snapshot: Snapshot, given: Given) -> Outcome:
    shares = share_out(snapshot, given)
    outcome = Outcome.joined(_apply_to_package(part, own) for part, own in shares.by_package)
    outcome.diagnostics += unused_values(outcome.indexes, shares.left_over)
    if given.config and not given.config.document and not given.changes:
        outcome.diagnostics.append(warning("no-values", "no values were given, so nothing was set"))
    elif snapshot.fields and not given.changes and not any(i.layers or i.stack.problems for i in outcome.indexes):
        message = f"no {SETTERS_FILE} or {KPTFILE} records values here; give some as name=value"
        outcome.diagnostics.append(warning("no-values", message))
    return outcome


def _apply_to_package(snapshot: Snapshot, given: Given) -> Outcome:
    index = resolve(snapshot, given)
    outcome = plan(index, snapshot.fields)
    outcome.diagnostics = [*index.stack.problems, *index.problems, *_marker_problems(index), *outcome.diagnostics]
    if given.config:
        outcome.diagnostics += _changed_records(snapshot, outcome)
    elif not index.stack.problems:
        outcome.diagnostics += unknown_mutators(snapshot.mutators)
    return outcome


def _marker_problems(index: Index) -> Iterator[Diagnostic]:
    for problem in index.snapshot.marker_problems:
        if not problem.setters or any(index.setting(name, index.layers) for name in problem.setters):
            yield problem


def _changed_records(snapshot: Snapshot, outcome: Outcome) -> Iterator[Diagnostic]:
    """Warns of changes to recorded values. A function leaves what follows from them to the next render."""
    if snapshot.records.steps:
        for field, _, _ in outcome.changes:
            if snapshot.records.setter_at(field):
                message = "this changes a package's recorded values; render again for its fields to follow"
                yield warning("render-again", message, field.place, *field.pattern.names)
