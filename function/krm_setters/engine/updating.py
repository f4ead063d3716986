"""Gives a package new values: applies them as `apply` would, but only where they reach, and records them."""

from collections.abc import Iterator, Sequence

from krm_setters.diagnostics import Diagnostic, error, has_errors, warning
from krm_setters.engine.collect import Given, collect
from krm_setters.engine.drift import drifted
from krm_setters.engine.field_values import takes_entries
from krm_setters.engine.index import Index
from krm_setters.engine.outcome import Outcome
from krm_setters.engine.plan import plan
from krm_setters.engine.recording import record
from krm_setters.engine.resolve import resolve
from krm_setters.engine.rows import Rows
from krm_setters.markers.fields import Field
from krm_setters.names import Name, NameSet, join_name, join_names
from krm_setters.package.editing import new_record
from krm_setters.package.links import links_in, spread
from krm_setters.package.snapshot import Snapshot
from krm_setters.setters.changes import Change


def update_package(snapshot: Snapshot, given: Given, rows: Rows, image: str | None) -> Outcome:
    """`given.route` says which records take each value. `rows` are the package's setters as they stand."""
    stack = collect(snapshot, given)
    homes = {stack.steps[layer].folder for change in given.changes for layer in given.route(snapshot, stack, change)}
    ready = snapshot.with_sources(source for folder in homes for source in new_record(snapshot, folder, image))
    names = [change.name for change in given.changes]
    reached = spread(names, links_in(ready, list(stack.steps), with_wiring=True))
    fields = ready.fields_of(reached)
    index = resolve(ready, given._replace(only=reached), fields)
    outcome = plan(index, fields)
    outcome.diagnostics += [p if _concerns(p, reached) else p._replace(severity="warning") for p in index.problems]
    if has_errors(outcome.diagnostics):
        return outcome
    if fields and not outcome.assignments:
        message = "no selector of the mutators picks this resource, so the value reaches no field"
        outcome.diagnostics.append(warning("not-selected", message, fields[0].place))
    applied = ready.with_sources(outcome.edited.values())
    after = record(applied, given.changes, given.route, rows, outcome.diagnostics)
    if not has_errors(outcome.diagnostics):
        outcome.diagnostics += _lost_markers(applied, after)
        outcome.diagnostics += _read_back(ready, after, reached, NameSet(names))
        outcome.diagnostics += _edits_undone(outcome, rows, given.changes)
        outcome.diagnostics += _outvoted(index, fields, set(names))
        outcome.diagnostics += _newly_overridden(after, rows, reached)
        outcome.diagnostics += _left_behind(snapshot, reached)
    outcome.edited = after.changed_from(snapshot)
    return outcome


def _concerns(problem: Diagnostic, names: NameSet) -> bool:
    return not problem.setters or names.touches_any(problem.setters)


def _lost_markers(before: Snapshot, after: Snapshot) -> Iterator[Diagnostic]:
    """Refuses to record a value over one that has markers inside it."""
    for name, source in after.changed_from(before).items():
        old, new = before.scan(before.sources[name]).fields, after.scan(source).fields
        kept = {field.id for field in new}
        for field in (field for field in old if field.id not in kept and len(new) < len(old)):
            yield error(
                "conflict", "recording the value would remove this marker; edit the record by hand", field.place
            )


def _read_back(before: Snapshot, after: Snapshot, reached: NameSet, named: NameSet) -> Iterator[Diagnostic]:
    """Refuses the change if it breaks a record or `apply` would undo it. Names the other setters that have drifted."""
    index = resolve(after, Given())
    yield from index.stack.problems
    yield from (problem for problem in index.problems if problem.severity == "error" and _concerns(problem, reached))
    left: list[Field] = []
    for field in drifted(index).values():
        recorded = after.records.setter_at(field)
        if recorded and named.touches(recorded) and not reached.touches_any(field.pattern.names):
            message = f"this value is itself marked, and would be set back; set {join_names(field.pattern.names)}"
            yield error("invalid-value", message, field.place)
        else:
            left.append(field)
    if not left:
        return
    fields = after.fields_of(reached)
    for field, _, _ in plan(resolve(after, Given(only=reached), fields), fields).changes:
        message = (
            "as it would be recorded, the next `apply` would give this field another value; set the value whole, or"
            " edit the records by hand"
        )
        yield error("conflict", message, field.place, *field.pattern.names)
    earlier = drifted(resolve(before, Given()))
    for field in left:
        if field.id not in earlier and not reached.touches_any(field.pattern.names):
            message = f"{join_names(field.pattern.names)} holds the same value, through an alias or as a part of it"
            yield error("conflict", f"{message}; set that too", field.place, *field.pattern.names)
    others = {name: field for field in reversed(left) for name in field.pattern.names if not reached.touches(name)}
    if others:
        message = f"fields of other setters have drifted, and were left so: {join_names(sorted(others))}; see `check`"
        yield warning("drift", message, others[min(others)].place)


def _edits_undone(outcome: Outcome, rows: Rows, changes: Sequence[Change]) -> Iterator[Diagnostic]:
    """Warns of each edited field that goes back to the record, since only a part of its value was given."""
    partly_given = [rows.whole_map_around(c.name) or (None if c.gives_value else rows.get(c.name)) for c in changes]
    derived = [row for row in rows.values() if row.origin and row.origin.kind == "derived"]
    recorded = {row.name: row for row in (*partly_given, *derived) if row and row.origin}
    edited = {use.field.id for row in recorded.values() for use in row.uses if not use.agrees}
    for field, _, _ in outcome.changes:
        if field.id in edited:
            yield warning("drift", "this field had drifted, and now follows the record again", field.place)


def _outvoted(index: Index, fields: list[Field], names: set[Name]) -> Iterator[Diagnostic]:
    """Warns of the first field of each setter that a package which runs later gives another value."""
    if not index.snapshot.renders_parents_first:
        return
    for field in fields:
        for name in names.intersection(field.pattern.names):
            setting = index.setting(name, index.reaching(field), takes_entries(field))
            if setting and not setting.origin.is_outside:
                names.remove(name)
                message = f"a subpackage gives {join_name(name)!r} its own value here, and wins; set it there"
                yield warning("overridden", message, field.place, name)


def _newly_overridden(after: Snapshot, rows: Rows, reached: NameSet) -> Iterator[Diagnostic]:
    """Warns of the markers inside a list or map that is now recorded whole, since a ConfigMap has no `add`."""
    config_maps = [layer for layer in after.records.steps if layer.config.kind == "ConfigMap"]
    new = [row for row in rows.values() if not row.origin and any(layer.gives(row.name) for layer in config_maps)]
    names = {use.field.id: row.name for row in new if reached.touches(row.name) for use in row.uses}
    if not names:
        return
    for field in after.fields:
        for name in filter(None, map(names.get, field.id.enclosing())):
            message = f"this marker has no effect now that {join_name(name)!r} is recorded whole"
            yield warning("overridden", f"{message}; `add` in an ApplySetters avoids that", field.place)


def _left_behind(snapshot: Snapshot, names: NameSet) -> Iterator[Diagnostic]:
    for source in snapshot.sources.values():
        fields = snapshot.scan(source).fields if snapshot.is_partial and source.name in snapshot.context else []
        if field := next((field for field in fields if names.touches_any(field.pattern.names)), None):
            yield warning("render-again", "this file uses the setter too; `apply` the folder to set it", field.place)
