"""list: each setter with its value, and the fields that disagree."""

from collections.abc import Iterator

from krm_setters.diagnostics import Diagnostic
from krm_setters.engine.collect import Given
from krm_setters.engine.outcome import Outcome
from krm_setters.engine.resolve import resolve
from krm_setters.engine.rows import Row, Rows
from krm_setters.kube.fitting import shown
from krm_setters.names import join_name
from krm_setters.package.snapshot import Snapshot
from krm_setters.yaml.spelling import display


def list_setters(snapshot: Snapshot, given: Given, reports_fields: bool = True) -> Outcome:
    index = resolve(snapshot, given)
    outcome = Outcome(snapshot.ignored_markers, index)
    outcome.rows = list(Rows(index).values())
    outcome.diagnostics += [found._replace(severity="warning") for found in index.problems]
    if reports_fields:
        outcome.diagnostics += [found for row in outcome.rows for found in _disagreements(row)]
    return outcome


def list_as_results(snapshot: Snapshot) -> Outcome:
    """The listing in the words of the catalog's list-setters."""
    outcome = list_setters(snapshot, Given())
    for row in outcome.rows:
        value = "" if row.value is None else display(row.value)
        before, after = f"Name: {join_name(row.name)}, Value:", f", Type: {row.type}, Count: {len(row.uses)}"
        message = before if value else f"{before} "
        outcome.diagnostics.append(Diagnostic("info", "setter", message, None, (row.name,), value, after))
    return outcome


def _disagreements(row: Row) -> Iterator[Diagnostic]:
    other = "the recorded value" if row.origin else "the first field"
    for field, held, _, agrees in row.uses:
        if not agrees:
            message = f"{join_name(row.name)} disagrees with {other} here" + ("" if held is None else ", where it is")
            value = "" if held is None else shown(held)
            yield Diagnostic("warning", "values-differ", message, field.place, (row.name,), value)
