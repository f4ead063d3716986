"""The fields that `apply` would change, for the commands that must not add to them."""

from collections.abc import Iterator

from krm_setters.diagnostics import Diagnostic, error
from krm_setters.engine.index import Index
from krm_setters.engine.plan import plan
from krm_setters.markers.fields import Field, FieldId


def drifted(index: Index) -> dict[FieldId, Field]:
    return {field.id: field for field, _, _ in plan(index, index.snapshot.fields).changes}


def new_drift(before: Index, after: Index) -> Iterator[Diagnostic]:
    """Refuses a change of markers or records that `apply` would carry into a field."""
    now = drifted(after)
    earlier = drifted(before) if now else {}
    for id_, field in now.items():
        if id_ not in earlier:
            yield error("conflict", "after this, `apply` would change this field", field.place)
