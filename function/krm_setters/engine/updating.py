"""Gives a package new values: applies them as `apply` would, but only where they reach, and records them."""

from collections.abc import Iterator

from krm_setters.diagnostics import Diagnostic, error, has_errors, warning
from krm_setters.engine.collect import Given, collect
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


def update_package(snapshot: Snapshot, given: Given, rows: Rows, image: str | None) -> Outcome:
    """`given.route` says which records take each value. `rows` are the package's setters as they stand."""
    stack = collect(snapshot, given)
    homes = {stack.steps[layer].folder for change in given.changes for layer in given.route(snapshot, stack, change)}
    ready = snapshot.with_sources(source for folder in homes for source in new_record(snapshot, folder, image))
    names = [change.name for change in given.changes]
    reached = spread(names, links_in(ready, list(stack.steps), with_wiring=True))
    fields = _fields_of(ready, reached)
    index = resolve(ready, given, fields)
    outcome = plan(index, fields, only=reached)
    outcome.diagnostics += [p if _concerns(p, reached) else p._replace(severity="warning") for p in index.problems]
    if has_errors(outcome.diagnostics):
        return outcome
    applied = ready.with_sources(outcome.edited.values())
    after = record(applied, given.changes, given.route, rows, outcome.diagnostics)
    if not has_errors(outcome.diagnostics):
        outcome.diagnostics += _lost_markers(applied, after)
        outcome.diagnostics += _read_back(after, reached, NameSet(names))
        outcome.diagnostics += _outvoted(index, fields, set(names))
        outcome.diagnostics += _newly_overridden(after, rows, reached)
        outcome.diagnostics += _left_behind(snapshot, reached)
    outcome.edited = after.changed_from(snapshot)
    return outcome


def _fields_of(snapshot: Snapshot, names: NameSet) -> list[Field]:
    patterns = {pattern for pattern in {field.pattern for field in snapshot.fields} if names.touches_any(pattern.names)}
    return [field for field in snapshot.fields if field.pattern in patterns]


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


def _read_back(after: Snapshot, reached: NameSet, named: NameSet) -> Iterator[Diagnostic]:
    """Refuses the change if `apply` would undo it, and names the other setters that `apply` would change."""
    index = resolve(after, Given())
    yield from index.stack.problems
    drifted: dict[Name, Field] = {}
    for field, _, _ in plan(index, after.fields).changes:
        recorded = after.records.setter_at(field)
        if recorded and named.touches(recorded) and not reached.touches_any(field.pattern.names):
            names = join_names(field.pattern.names)
            yield error(
                "invalid-value", f"this value is itself marked, and would be set back; set {names}", field.place
            )
        else:
            drifted |= {name: field for name in field.pattern.names if name not in drifted}
    fields = _fields_of(after, reached)
    # Where nothing else has drifted, the plan above has shown that these fields stay.
    if drifted:
        for field, _, _ in plan(resolve(after, Given(), fields), fields, only=reached).changes:
            message = "the rest of the configuration, such as a `remove`, would undo this change; take that out"
            yield error("conflict", message, field.place, *field.pattern.names)
    if others := sorted(name for name in drifted if not reached.touches(name)):
        message = f"fields of other setters have drifted, and were left so: {join_names(others)}; see `check`"
        yield warning("drift", message, drifted[others[0]].place)


def _outvoted(index: Index, fields: list[Field], names: set[Name]) -> Iterator[Diagnostic]:
    """Warns of the first field of each setter that a package which runs later gives another value."""
    for field in fields if index.snapshot.renders_parents_first else []:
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
    for field in after.fields if names else []:
        for name in filter(None, map(names.get, field.id.enclosing())):
            message = f"this marker has no effect now that {join_name(name)!r} is recorded whole"
            yield warning("overridden", f"{message}; `add` in an ApplySetters avoids that", field.place)


def _left_behind(snapshot: Snapshot, names: NameSet) -> Iterator[Diagnostic]:
    for source in snapshot.sources.values():
        fields = snapshot.scan(source).fields if snapshot.is_partial and source.name in snapshot.context else []
        if field := next((field for field in fields if names.touches_any(field.pattern.names)), None):
            yield warning("render-again", "this file uses the setter too; `apply` the folder to set it", field.place)
