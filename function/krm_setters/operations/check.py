"""check: fails wherever `apply` would change a field or warn, no value reaches a marker, or kpt would differ."""

from collections.abc import Iterator

from krm_setters.diagnostics import Diagnostic, error, has_errors
from krm_setters.engine.collect import Given
from krm_setters.engine.field_values import takes_entries
from krm_setters.engine.index import Index
from krm_setters.engine.outcome import Outcome
from krm_setters.names import join_name
from krm_setters.operations.apply import apply
from krm_setters.package.files import is_inside
from krm_setters.package.kpt_agreement import disagreements_with_kpt
from krm_setters.package.snapshot import Snapshot


def check(snapshot: Snapshot, given: Given) -> Outcome:
    applied, outcome = apply(snapshot, given), Outcome()
    outcome.indexes = applied.indexes
    for found in applied.diagnostics:
        if found.code != "no-values":
            outcome.diagnostics.append(found if found.code == "unused-outside" else found._replace(severity="error"))
    outcome.diagnostics += applied.drift()
    is_on_disk = not given.config and not snapshot.is_resource_list
    for index in (index for index in applied.indexes if not index.stack.problems):
        outcome.diagnostics += _unreached(index)
        if is_on_disk:
            outcome.diagnostics += disagreements_with_kpt(index.snapshot)
    if is_on_disk and not given.changes and not has_errors(outcome.diagnostics):
        outcome.diagnostics += [found for part in snapshot.parts for found in _failing_alone(part)]
    return outcome


def _unreached(index: Index) -> Iterator[Diagnostic]:
    for field in index.snapshot.fields:
        for name in dict.fromkeys(field.pattern.names):
            if not index.setting(name, index.reaching(field), takes_entries(field)) and not index.failed.touches(name):
                is_elsewhere = index.setting(name, index.layers, takes_entries(field))
                problem = "has a value, but none that reaches this resource" if is_elsewhere else "has no value"
                yield error("missing-value", f"the setter {join_name(name)!r} {problem}", field.place, name)


def _failing_alone(snapshot: Snapshot) -> Iterator[Diagnostic]:
    """The errors of each subpackage by itself, since kpt shows it nothing of its parent's."""
    for folder in sorted({step.folder for step in snapshot.steps if step.kptfile} - {snapshot.root}):
        alone = snapshot.subset((s for name, s in snapshot.sources.items() if is_inside(name, folder)), folder)
        for found in apply(alone, Given()).diagnostics:
            if found.severity == "error":
                yield found._replace(message=f"kpt runs this subpackage without its parent's values: {found.message}")
