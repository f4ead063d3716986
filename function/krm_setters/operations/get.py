"""get: one value."""

from krm_setters.diagnostics import warning
from krm_setters.engine.collect import Given
from krm_setters.engine.outcome import Outcome
from krm_setters.engine.resolve import resolve
from krm_setters.engine.rows import Rows, value_of
from krm_setters.names import Name, join_name
from krm_setters.package.snapshot import Snapshot
from krm_setters.yaml.spelling import document
from krm_setters.yaml.values import Text


def get(snapshot: Snapshot, given: Given, name: Name) -> Outcome:
    index = resolve(snapshot, given)
    rows, outcome = Rows(index), Outcome(index=index)
    value = value_of(name, index, rows)
    outcome.output = value.removesuffix("\n") + "\n" if isinstance(value, Text) else document(value)
    row = rows.get(name) or rows.whole_map_around(name)
    differing = [use.field for use in row.uses if not use.agrees] if row else []
    if differing and row and row.origin and not row.origin.is_outside:
        message = f"this field holds something else than the recorded {join_name(row.name)!r}"
        outcome.diagnostics.append(warning("values-differ", message, differing[0].place, name))
    return outcome
