"""list: each setter with its value, and the fields that disagree."""

from collections.abc import Iterator

from krm_setters.diagnostics import Diagnostic, warning
from krm_setters.engine.collect import Given
from krm_setters.engine.outcome import Outcome
from krm_setters.engine.rows import Row
from krm_setters.engine.survey import Survey
from krm_setters.kube.fitting import shown
from krm_setters.names import join_name
from krm_setters.package.snapshot import Snapshot
from krm_setters.yaml.spelling import display
from krm_setters.yaml.values import Items, Value


def list_setters(snapshot: Snapshot, given: Given, reports_fields: bool = True) -> Outcome:
    survey = Survey(snapshot, given)
    outcome = survey.outcome()
    outcome.rows = survey.rows()
    outcome.diagnostics += snapshot.ignored_markers
    for index in outcome.indexes:
        outcome.diagnostics += [found._replace(severity="warning") for found in (*index.stack.missing, *index.problems)]
    if reports_fields:
        outcome.diagnostics += [found for row in outcome.rows for found in _disagreement(row)]
    if not outcome.rows:
        outcome.diagnostics.append(warning("no-values", "no setters found"))
    return outcome


def list_as_results(snapshot: Snapshot, given: Given) -> Outcome:
    """The listing in the words of the catalog's list-setters."""
    outcome = list_setters(snapshot, given)
    for row in outcome.rows:
        value = "" if row.value is None else _catalog_text(row.value)
        before, after = f"Name: {join_name(row.name)}, Value:", f", Type: {row.type}, Count: {len(row.uses)}"
        message = before if value else f"{before} "
        outcome.diagnostics.append(Diagnostic("info", "setter", message, None, (row.name,), value, after))
    return outcome


def _catalog_text(value: Value) -> str:
    return f"[{', '.join(map(display, value))}]" if isinstance(value, Items) else display(value)


def _disagreement(row: Row) -> Iterator[Diagnostic]:
    """One warning for a setter, at the first field that holds something else. Values for this run are not drift."""
    differing = [use for use in row.uses if not use.agrees]
    if differing and not (row.origin and row.origin.is_outside):
        first, other = differing[0], "the recorded value" if row.origin else "the first field"
        more = f" and in {len(differing) - 1} more" if len(differing) > 1 else ""
        message = f"{join_name(row.name)} disagrees with {other} in this field{more}"
        message, value = (message, "") if first.held is None else (f"{message}; here it is", shown(first.held))
        yield Diagnostic("warning", "values-differ", message, first.field.place, (row.name,), value)
