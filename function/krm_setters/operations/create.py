"""create: marks the fields that hold the given values, and records those values."""

from collections.abc import Iterator, Mapping, Set

from krm_setters.diagnostics import Diagnostic, Failure, error, has_errors, reading, warning
from krm_setters.engine.collect import Given, homes_of
from krm_setters.engine.drift import new_drift
from krm_setters.engine.index import Index
from krm_setters.engine.marking import Marking, Scope, documents_to_mark
from krm_setters.engine.matching import Wanted
from krm_setters.engine.outcome import Outcome
from krm_setters.engine.resolve import resolve
from krm_setters.engine.rows import Rows, likeness
from krm_setters.kube.fitting import Findings, fit
from krm_setters.kube.resources import without_host_annotations
from krm_setters.kube.schemas import Schema
from krm_setters.markers.patterns import whole
from krm_setters.names import Name, join_name
from krm_setters.package.editing import map_at, new_record
from krm_setters.package.record_editor import RecordEditor, edit_records
from krm_setters.package.snapshot import Snapshot
from krm_setters.setters.config import untyped
from krm_setters.setters.layer import Layer
from krm_setters.yaml.loading import load, unpacked
from krm_setters.yaml.nodes import YamlError
from krm_setters.yaml.queries import select
from krm_setters.yaml.values import Items, Text, Value, is_same, string


def create_markers(snapshot: Snapshot, values: Mapping[Name, Value], scope: Scope) -> Outcome:
    """Marks fields as a function does: it records nothing."""
    if not values:
        raise Failure(error("no-values", "no values were given; name each setter and its value in `data`"))
    return Marking(snapshot, {name: _wanted(name, value, None) for name, value in values.items()}, scope).run()


def create(
    snapshot: Snapshot,
    values: Mapping[Name, Value | None],
    scope: Scope,
    type_: str | None = None,
    image: str | None = None,
    records: bool = True,
) -> Outcome:
    if snapshot.is_repository:
        packages = ", ".join(part.root for part in snapshot.parts if part.root in snapshot.packages)
        raise Failure(error("io", f"this folder is no package, so it cannot record a value; give one of {packages}"))
    before = resolve(snapshot, Given())
    rows = Rows(before)
    wanted = {
        name: _wanted(name, _value_in_field(snapshot, name, scope) if value is None else value, type_)
        for name, value in values.items()
    }
    marking = Marking(snapshot, wanted, scope)
    outcome = marking.run()
    for name, want in wanted.items():
        meant = [marking.found[name]] if name in marking.found else [want.collection, Text(want.text or "")]
        row = rows.get(name)
        if row and row.value is not None and likeness(row.value) not in map(likeness, meant):
            message = f"the setter {join_name(name)!r} exists, with another value; `krm-setters set` changes it"
            outcome.diagnostics.append(error("name-in-use", message, row.uses[0].field.place if row.uses else None))
    if not marking.found and not has_errors(outcome.diagnostics):
        reasons = ("no-match", "not-marked")
        outcome.diagnostics = [d._replace(severity="error") if d.code in reasons else d for d in outcome.diagnostics]
    own = snapshot.records.layers_of(snapshot.root)
    recorded = {name for name in marking.found if any(layer.gives(name) for layer in own)}
    # A map is not recorded just because some of its entries are.
    recorded -= {name for name, value in marking.found.items() if value.kind == "object" and name not in rows}
    new = {name: value for name, value in marking.found.items() if name not in recorded}
    after = snapshot.with_sources(outcome.edited.values())
    if records and new and not has_errors(outcome.diagnostics):
        after = _recorded(after.with_sources(new_record(after, after.root, image)), new, type_)
    index = resolve(after, Given())
    if records and not has_errors(outcome.diagnostics):
        outcome.diagnostics += [*_unselected(index, new.keys()), *new_drift(before, index)]
    outcome.indexes.append(index)
    outcome.edited = after.changed_from(snapshot)
    return outcome


def _recorded(snapshot: Snapshot, values: Mapping[Name, Value], type_: str | None) -> Snapshot:
    index = resolve(snapshot, Given(), ())
    homes = {name: _homes(index, name) for name in values}

    def write(record: RecordEditor) -> None:
        for name in (name for name in values if record.layer in homes[name]):
            record.data.put(name, values[name])
            if type_ and record.has_merges:
                map_at(record.document, ("schema", "properties", join_name(name)))["type"] = string(type_)

    return edit_records(snapshot, snapshot.records.layers_of(snapshot.root), write)


def _homes(index: Index, name: Name) -> list[Layer]:
    """The records for a new setter. If the usual one has selectors, those whose mutators are shown its fields."""
    snapshot, stack = index.snapshot, index.snapshot.records
    homes = homes_of(snapshot, stack, name)
    if not all(stack.steps[layer].has_selectors for layer in homes):
        return homes
    reach = {layer for field in snapshot.fields if name in field.pattern.names for layer in index.reaching(field)}
    return [layer for layer in stack.layers_of(snapshot.root) if layer in reach] or homes


def _unselected(index: Index, names: Set[Name]) -> Iterator[Diagnostic]:
    for field in index.snapshot.fields:
        for name in sorted(names & set(field.pattern.names)):
            if not index.setting(name, index.reaching(field)):
                message = f"the mutator that records {join_name(name)!r} has selectors that leave this resource out"
                yield warning("not-selected", message, field.place, name)


def _wanted(name: Name, value: Value, type_: str | None) -> Wanted:
    if not whole(name).is_writable:
        raise Failure(error("bad-marker", f"{join_name(name)!r} cannot be a setter's name: a marker cannot hold it"))
    try:
        held = unpacked(value)
    except YamlError as problem:
        raise Failure(error(problem.code, f"setter {join_name(name)}: {problem.message}")) from None
    if type_ == "array":
        return Wanted(None, held if isinstance(held, Items) else Items([value] if value else []), type_)
    findings: Findings = []
    fit(untyped(value), Schema({"type": type_}), None, findings)
    if type_ and findings:
        # Nothing is marked yet, so nothing says whether the value is a secret.
        raise Failure(error("type-mismatch", f"setter {join_name(name)}: the value is not of the type {type_}"))
    text = str(value) if isinstance(value, Text) and type_ != "object" else None
    return Wanted(text, None if isinstance(held, Text) or type_ not in (None, "object") else held, type_)


def _value_in_field(snapshot: Snapshot, name: Name, scope: Scope) -> Value:
    assert scope.field
    found: Value | None = None
    found_at = None
    for document in documents_to_mark(snapshot, scope, []):
        for path, node in select(document.node, scope.field):
            with reading(document.source):
                value = without_host_annotations(load(node), path)
            if found is not None and not is_same(found, value):
                message = f"the fields differ; give {join_name(name)}=VALUE, or choose one with --kind and --name"
                raise Failure(error("values-differ", message, document.place(node, path), name))
            found = value
            found_at = document.place(node, path)
    if found is None or found.kind == "null":
        problem = f"no resource{scope.described} has that field" if found is None else "this field is null"
        raise Failure(error("no-match", f"{problem}, so it gives no value for {join_name(name)!r}", found_at, name))
    return found
