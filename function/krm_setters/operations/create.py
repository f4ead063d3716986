"""create: marks the fields that hold the given values, and records those values."""

from collections.abc import Iterator, Mapping, Set

from krm_setters.diagnostics import Diagnostic, Failure, error, has_errors, reading, warning
from krm_setters.kube.fitting import Findings, fit
from krm_setters.kube.resources import without_host_annotations
from krm_setters.kube.schemas import Schema
from krm_setters.operations.listing import is_alike, list_setters
from krm_setters.operations.marking import Marking, Scope, Wanted, documents_to_mark
from krm_setters.operations.outcome import Outcome
from krm_setters.package.package import Package
from krm_setters.package.recorded import Record, recorded_in
from krm_setters.package.recording import edit_records, homes_of, map_at, with_a_record
from krm_setters.package.sections import Section
from krm_setters.values.config import Config
from krm_setters.values.names import split_name
from krm_setters.yaml.loading import load, unpacked
from krm_setters.yaml.nodes import YamlError
from krm_setters.yaml.paths import select
from krm_setters.yaml.values import UNTYPED, Entries, Items, Text, Value, is_same, string


def create_markers(package: Package, values: Mapping[str, Value], config: Config) -> Outcome:
    """As a function runs: it records nothing."""
    wanted = {name: _wanted(name, value, None) for name, value in values.items()}
    return Marking(package, wanted, Scope(config=config)).run()


def create(
    package: Package,
    values: Mapping[str, Text | None],
    scope: Scope,
    type_: str | None,
    image: str | None,
    record: bool,
) -> Outcome:
    rows = {row.name: row for row in list_setters(package)[0]}
    wanted = {
        name: _wanted(name, _value_in_field(package, name, scope) if value is None else value, type_)
        for name, value in values.items()
    }
    marking = Marking(package, wanted, scope)
    outcome = marking.run()
    for name, want in wanted.items():
        values_meant = [marking.found[name]] if name in marking.found else [want.collection, Text(want.text or "")]
        if name in rows and not any(
            rows[name].value is None or is_alike(rows[name].value, value) for value in values_meant
        ):
            message = f"the setter {name!r} exists, with another value; `krm-setters set` changes it"
            place = next((use.field.place for use in rows[name].uses), None)
            outcome.diagnostics.append(error("name-in-use", message, place, name))
    own = [setters for _, setters in recorded_in(package).own]
    new = {name: value for name, value in marking.found.items() if not any(setters.gives(name) for setters in own)}
    if record and new and not has_errors(outcome.diagnostics):
        marked = with_a_record(package.with_edits(outcome.edited), image)
        homes = {name: homes_of(name, recorded_in(marked)) for name in new}

        def write(index: int, record: Record, document: Entries) -> None:
            config = record.setters.config
            data = Section(document, config, "data")
            for name in (name for name in new if index in homes[name]):
                data.put(split_name(name), new[name])
                if type_ and config.kind == "ApplySetters":
                    map_at(document, ("schema", "properties", name))["type"] = string(type_)

        done = edit_records(marked, write)
        outcome.record_difference(package, done)
        outcome.diagnostics += _unselected(done, new.keys())
    return outcome


def _unselected(package: Package, names: Set[str]) -> Iterator[Diagnostic]:
    recorded = recorded_in(package)
    for field in package.fields if any(step.has_selectors for step, _ in recorded.own) else ():
        for name in sorted(names & set(field.pattern.names)):
            if not any(setters.gives(name) for setters in recorded.reaching(field)):
                message = f"the mutator that records {name!r} has selectors that leave this resource out"
                yield warning("not-selected", message, field.place, name)


def _wanted(name: str, value: Value, type_: str | None) -> Wanted:
    if not name or "}" in name or not name.isprintable():
        raise Failure(error("bad-marker", f"{name!r} cannot be a setter's name: a marker cannot hold it"))
    try:
        held = unpacked(value)
    except YamlError as problem:
        raise Failure(error(problem.code, f"setter {name}: {problem.message}")) from None
    if type_ == "array":
        return Wanted(None, held if isinstance(held, Items) else Items([value] if value else []), type_)
    findings: Findings = []
    fit(
        value if type_ == "object" or not isinstance(value, Text) else Text(value, UNTYPED),
        Schema({"type": type_}),
        None,
        findings,
    )
    if type_ and findings:
        # Nothing is marked yet, so nothing says whether the value is a secret.
        raise Failure(error("type-mismatch", f"setter {name}: the value is not of the type {type_}"))
    text = str(value) if isinstance(value, Text) and type_ != "object" else None
    return Wanted(text, None if isinstance(held, Text) or type_ not in (None, "object") else held, type_)


def _value_in_field(package: Package, name: str, scope: Scope) -> Value:
    assert scope.field
    found: Value | None = None
    found_at = None
    for document in documents_to_mark(package, scope, []):
        for path, node in select(document.node, scope.field):
            with reading(document.source):
                value = without_host_annotations(load(node), path)
            if found is not None and not is_same(found, value):
                message = f"the fields differ; give {name}=VALUE, or choose one with --kind and --name"
                raise Failure(error("values-differ", message, document.place(node, path), name))
            found = value
            found_at = document.place(node, path)
    if found is None or found.kind == "null":
        problem = f"no resource{scope.described} has that field" if found is None else "this field is null"
        raise Failure(error("no-match", f"{problem}, so it gives no value for {name!r}", found_at, name))
    return found
