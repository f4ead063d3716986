"""check: fails wherever `apply` would change a field or warn, no value reaches a marker, or kpt would differ."""

from collections.abc import Iterator

from krm_setters.diagnostics import Diagnostic, error, has_errors
from krm_setters.engine.collect import Given
from krm_setters.engine.field_values import takes_entries
from krm_setters.engine.index import Index
from krm_setters.engine.outcome import Outcome
from krm_setters.names import join_name, join_names
from krm_setters.operations.apply import apply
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
        outcome.diagnostics += [found for index in applied.indexes for found in _duplicates(index.snapshot)]
        outcome.diagnostics += [found for index in applied.indexes for found in _one_at_a_time(index)]
    return outcome


def _unreached(index: Index) -> Iterator[Diagnostic]:
    for field in index.snapshot.fields:
        for name in dict.fromkeys(field.pattern.names):
            if not index.setting(name, index.reaching(field), takes_entries(field)) and not index.failed.touches(name):
                is_elsewhere = index.setting(name, index.layers, takes_entries(field))
                problem = "has a value, but none that reaches this resource" if is_elsewhere else "has no value"
                yield error("missing-value", f"the setter {join_name(name)!r} {problem}", field.place, name)


def _duplicates(snapshot: Snapshot) -> Iterator[Diagnostic]:
    """What `add` leaves under kpt if the mutator is not shown the CRD, which says when two elements are the same."""
    for field in snapshot.fields:
        for index in snapshot.types.duplicates(field):
            message = "this repeats the key of an earlier element; delete one, and let the mutator see the CRD"
            yield error("duplicate-element", message, field.place._replace(path=(*field.path, index)))


def _one_at_a_time(index: Index) -> Iterator[Diagnostic]:
    """What goes wrong when the mutators run as in kpt: each by itself, and shown nothing above its own package."""
    snapshot = index.snapshot
    for layer, step in index.stack.steps.items():
        if not step.kptfile or (len(index.layers) == 1 and step.folder == snapshot.root):
            continue
        alone = apply(snapshot.subset(snapshot.below(step.folder), step.folder), Given(config=layer.config, step=step))
        how = "kpt runs each mutator without the values of the others"
        yield from (d._replace(message=f"{how}: {d.message}") for d in alone.diagnostics if d.severity == "error")
        for field, _, _ in alone.changes:
            givers = {index.giver(name, index.reaching(field), takes_entries(field)) for name in field.pattern.names}
            if givers == {layer}:
                message = (
                    f"{how}, and would change this field; record its inputs beside {join_names(field.pattern.names)}"
                )
                yield error("not-rendered", message, field.place, *field.pattern.names)
