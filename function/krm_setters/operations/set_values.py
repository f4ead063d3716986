"""set: applies values as `apply` would, but only where they reach, and records them."""

from collections.abc import Iterator, Sequence

from krm_setters.diagnostics import Diagnostic, error, has_errors, warning
from krm_setters.engine.collect import Given, collect, homes_of
from krm_setters.engine.index import Index
from krm_setters.engine.outcome import Outcome
from krm_setters.engine.plan import plan
from krm_setters.engine.recording import record
from krm_setters.engine.resolve import resolve
from krm_setters.engine.rows import Rows, unknown_setters
from krm_setters.markers.fields import Field
from krm_setters.names import Name, NameSet, holders, join_name, join_names
from krm_setters.package.editing import new_record
from krm_setters.package.links import links_in, spread
from krm_setters.package.snapshot import Snapshot, Stack
from krm_setters.setters.changes import Change
from krm_setters.setters.layer import Layer


def set_values(snapshot: Snapshot, changes: Sequence[Change], image: str | None = None) -> Outcome:
    before = resolve(snapshot, Given())
    rows = Rows(before)
    if problems := list(_refusals(before, rows, [change.name for change in changes])):
        return Outcome(problems, before)
    ready = snapshot.with_sources(new_record(snapshot, snapshot.root, image))
    given = Given(changes, route=_homes)
    reached = _reached_names(ready, collect(ready, given), changes)
    fields = _fields_of(ready, reached)
    index = resolve(ready, given, fields)
    outcome = plan(index, fields)
    outcome.diagnostics += [p if _concerns(p, reached) else p._replace(severity="warning") for p in index.problems]
    if has_errors(outcome.diagnostics):
        return outcome
    after = record(ready.with_sources(outcome.edited.values()), changes, _homes, rows, outcome.diagnostics)
    if not has_errors(outcome.diagnostics):
        outcome.diagnostics += _read_back(after, reached, NameSet(change.name for change in changes))
        outcome.diagnostics += _newly_overridden(after, rows, reached)
        outcome.diagnostics += _left_behind(snapshot, reached)
    outcome.edited = after.changed_from(snapshot)
    return outcome


def _refusals(index: Index, rows: Rows, names: list[Name]) -> Iterator[Diagnostic]:
    listed, unknown = NameSet(rows), []
    for name in dict.fromkeys(names):
        for layer in index.stack.layers_of(index.snapshot.root):
            for change in (layer.changes[position] for position in layer.positions(name)):
                if change.pattern and change.name == name:
                    message = f"{join_name(name)} is derived from {join_names(change.pattern.names)}; set that"
                    yield error("invalid-value", message, change.origin.place)
        is_entry = any(rows[holder].type == "object" for holder in holders(name) if holder in rows)
        if not (listed.holds(name) or is_entry or any(layer.knows(name) for layer in index.layers)):
            unknown.append(name)
    yield from unknown_setters(index.snapshot, unknown, rows)


def _homes(snapshot: Snapshot, stack: Stack, name: Name) -> list[Layer]:
    """The records for a setter. For one file, not those whose selectors leave it out."""
    homes = homes_of(snapshot, stack, name)
    if not snapshot.is_partial:
        return homes
    documents = [document for source in snapshot.covered for document in snapshot.documents(source)]
    return [layer for layer in homes if any(map(stack.steps[layer].sees, documents))] or homes


def _reached_names(snapshot: Snapshot, stack: Stack, changes: Sequence[Change]) -> NameSet:
    """The setters that are set, and those that are derived or read from them."""
    return spread((change.name for change in changes), links_in(snapshot, list(stack.steps), with_wiring=True))


def _fields_of(snapshot: Snapshot, names: NameSet) -> list[Field]:
    return [field for field in snapshot.fields if names.touches_any(field.pattern.names)]


def _concerns(problem: Diagnostic, names: NameSet) -> bool:
    return not problem.setters or names.touches_any(problem.setters)


def _read_back(after: Snapshot, reached: NameSet, named: NameSet) -> Iterator[Diagnostic]:
    """Refuses the change if `apply` would undo it, and names the other setters that `apply` would change."""
    index = resolve(after, Given())
    applied = plan(index, after.fields)
    yield from index.stack.problems
    drifted: list[Name] = []
    for field, _, _ in applied.changes:
        recorded = after.records.setter_at(field)
        if recorded and named.touches(recorded) and not reached.touches_any(field.pattern.names):
            message = (
                f"this value is itself marked, and would be set back; set {join_names(field.pattern.names)} instead"
            )
            yield error("invalid-value", message, field.place)
        else:
            drifted += field.pattern.names
    fields = _fields_of(after, reached)
    if reached.touches_any(drifted):
        for field, _, _ in plan(resolve(after, Given(), fields), fields).changes:
            message = "another part of the configuration, such as a `remove`, would undo this change; take that out"
            yield error("conflict", message, field.place, *field.pattern.names)
    if others := sorted(name for name in set(drifted) if not reached.touches(name)):
        yield warning("drift", f"other setters have drifted, and were left so: {join_names(others)}; see `check`")


def _newly_overridden(after: Snapshot, rows: Rows, reached: NameSet) -> Iterator[Diagnostic]:
    """Warns of the markers inside a list or map that is now recorded whole, since a ConfigMap has no `add`."""
    in_config_maps = [layer for layer in after.records.steps if layer.config.kind == "ConfigMap"]
    new = [row for row in rows.values() if not row.origin and reached.touches(row.name)]
    names = {
        use.field.id: row.name for row in new for use in row.uses if any(la.gives(row.name) for la in in_config_maps)
    }
    for field in after.fields:
        for name in filter(None, map(names.get, field.id.enclosing())):
            message = f"this marker has no effect now that {join_name(name)!r} is recorded whole"
            yield warning("overridden", f"{message}; `add` in an ApplySetters avoids that", field.place)


def _left_behind(snapshot: Snapshot, names: NameSet) -> Iterator[Diagnostic]:
    for name in sorted(snapshot.context):
        fields = snapshot.scan(snapshot.sources[name]).fields
        if field := next((field for field in fields if names.touches_any(field.pattern.names)), None):
            yield warning("render-again", "this file uses the setter too; `apply` the folder to set it", field.place)
