"""check: fails wherever `apply` would change a field or warn, or no value reaches a marker."""

from collections.abc import Iterator

from krm_setters.diagnostics import Diagnostic, error
from krm_setters.engine.collect import Given
from krm_setters.engine.field_values import takes_entries
from krm_setters.engine.index import Index
from krm_setters.engine.outcome import Outcome
from krm_setters.names import join_name
from krm_setters.operations.apply import apply
from krm_setters.package.snapshot import Snapshot


def check(snapshot: Snapshot, given: Given) -> Outcome:
    applied = apply(snapshot, given)
    (index,) = applied.indexes
    outcome = Outcome((d._replace(severity="error") for d in applied.diagnostics if d.code != "no-values"), index)
    outcome.diagnostics += applied.drift()
    if not index.stack.problems:
        outcome.diagnostics += _unreached(index)
    return outcome


def _unreached(index: Index) -> Iterator[Diagnostic]:
    for field in index.snapshot.fields:
        for name in dict.fromkeys(field.pattern.names):
            if not index.setting(name, index.reaching(field), takes_entries(field)) and not index.failed.touches(name):
                is_elsewhere = index.setting(name, index.layers, takes_entries(field))
                problem = "has a value, but none that reaches this resource" if is_elsewhere else "has no value"
                yield error("missing-value", f"the setter {join_name(name)!r} {problem}", field.place, name)
