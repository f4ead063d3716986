"""set: records values where the package keeps them, then applies."""

from collections.abc import Sequence

from krm_setters.diagnostics import Diagnostic, did_you_mean, error, has_errors
from krm_setters.kube.fitting import Findings, fit
from krm_setters.kube.merging import Verb, merge
from krm_setters.kube.schemas import Schema
from krm_setters.operations.listing import Row, list_setters
from krm_setters.operations.outcome import Outcome
from krm_setters.operations.render import render
from krm_setters.package.field_types import FieldTypes
from krm_setters.package.package import Package
from krm_setters.package.recorded import Record, recorded_in
from krm_setters.package.recording import (
    as_recorded,
    edit_records,
    entries_by_name,
    homes_of,
    map_at,
    put_values,
    with_a_record,
)
from krm_setters.values.config import Argument
from krm_setters.values.names import NameSet, split_name
from krm_setters.yaml.loading import as_collection
from krm_setters.yaml.updating import update_text
from krm_setters.yaml.values import Entries, Items, Text, Value, entries_at, string


def set_values(package: Package, arguments: Sequence[Argument], image: str | None) -> Outcome:
    rows = {row.name: row for row in list_setters(package)[0]}
    if problems := [problem for argument in arguments if (problem := _why_refused(package, argument, rows))]:
        return Outcome(problems)
    prepared = with_a_record(package, image)
    recorder = _Recorder(prepared, arguments, rows)
    recorded = edit_records(prepared, recorder.record)
    outcome = Outcome(recorder.problems) if recorder.problems else render(recorded, earlier=recorded_in(package))
    outcome.setters += [record.setters for record in recorded_in(recorded).records]
    named = NameSet(split_name(argument.name) for argument in arguments)
    own = {
        record.setters.config.document.source.name
        for record in recorded_in(recorded).own
        if record.setters.config.document
    }
    for field, _, _ in outcome.changes:
        name = recorded_in(recorded).name_at(field.source.name, field.resource, field.path)
        if name and named.touches(name) and field.source.name in own:
            message = f"this value is itself marked, and would be set back; set {field.pattern.names[0]} instead"
            outcome.diagnostics.append(error("invalid-value", message, field.place))
    outcome.record_difference(package, recorded.with_edits(outcome.edited))
    return outcome


def _why_refused(package: Package, argument: Argument, rows: dict[str, Row]) -> Diagnostic | None:
    name, recorded = split_name(argument.name), recorded_in(package)
    for _, setters in recorded.own:
        if name in setters.derived:
            pattern, place = setters.derived[name]
            return error(
                "invalid-value", f"{argument.name} is derived from {', '.join(pattern.names)}; set that", place
            )
    maps = (row.name for row in rows.values() if row.type == "object")
    if argument.name in rows or any(argument.name.startswith(f"{holder}.") for holder in maps):
        return None
    if any(setters.knows(argument.name) for _, setters in recorded.records):
        return None
    hint = did_you_mean(argument.name, rows) or "; `krm-setters create` makes one"
    return error("unknown-setter", f"there is no setter {argument.name!r}{hint}", None, argument.name)


class _Recorder:
    def __init__(self, package: Package, arguments: Sequence[Argument], rows: dict[str, Row]) -> None:
        self.rows, self.types = rows, FieldTypes(package)
        self.homes = [(argument, homes_of(argument.name, recorded_in(package))) for argument in arguments]
        self.problems: list[Diagnostic] = []

    def record(self, index: int, record: Record, document: Entries) -> None:
        config = record.setters.config
        current = {
            name: holder[key] for name, holder, key in entries_by_name(entries_at(document, *config.path_to("data")))
        }
        values: dict[str, Value] = {}
        for argument, homes in self.homes:
            if index in homes:
                old = values.get(argument.name, current.get(split_name(argument.name)))
                findings: Findings = []
                new = self._new_value(argument, record, document, old, findings)
                if new is not None:
                    values[argument.name] = new if isinstance(old, Items | Entries) else as_recorded(new, config)
                place = config.place("data", argument.name)
                self.problems += [
                    found._replace(
                        message=f"setter {argument.name}: {found.message}", place=place, setters=(argument.name,)
                    )
                    for _, found in findings
                    if found.severity == "error"
                ]
        if values:
            put_values(map_at(document, config.path_to("data")), values)

    def _schema(self, name: str, record: Record) -> Schema:
        declared, row = record.setters.declared.of(split_name(name)), self.rows.get(name)
        field = next((use.field for use in row.uses if use.field.pattern.sole_name), None) if row else None
        return self.types.at(field.owner, field.owner_path).over(declared) if field else declared

    def _new_value(
        self, argument: Argument, record: Record, document: Entries, old: Value | None, findings: Findings
    ) -> Value | None:
        row, schema = self.rows.get(argument.name), self._schema(argument.name, record)
        shown = row.value if row else None
        if argument.verb == "replace":
            return _typed_or_text(argument.value, record, shown if shown is not None else old, argument.name)
        verb = argument.verb
        if record.setters.config.kind == "ApplySetters":
            _record_merge(verb, argument, document, schema, shown, old is None, findings)
            if old is None:
                return None
        if old is None:
            if shown is None or not row or not all(use.agrees for use in row.uses):
                findings.append(((), error("values-differ", "its fields have no one value to change; set it whole")))
                return None
            return merge(verb, shown, argument.value, schema, findings)

        def merged(value: Value) -> Value:
            return merge(verb, fit(value, schema, None, []), argument.value, schema, findings)

        if not isinstance(old, Text):
            return merged(old)
        if as_collection(str(old)):
            return string(update_text(str(old), merged))
        is_empty = not old.strip() or as_collection(str(old)) is not None
        return merged((Entries() if isinstance(shown, Entries) else Items()) if is_empty else old)


def _typed_or_text(text: Text, record: Record, model: Value | None, name: str) -> Value:
    """With the setter's type, where that keeps the text as it was given. Applying reports a value that has none."""
    declared, findings = record.setters.declared.of(split_name(name)), Findings()
    typed = fit(text, declared, Text("", '"') if model is None else model, findings)
    is_faithful = not isinstance(typed, Text) or typed == text
    return typed if is_faithful and not has_errors(finding for _, finding in findings) else string(text)


def _record_merge(
    verb: Verb,
    argument: Argument,
    document: Entries,
    schema: Schema,
    shown: Value | None,
    is_new: bool,
    findings: Findings,
) -> None:
    """Keeps `add` and `remove` in step with the change, and puts it there if `data` has no value to take it."""
    is_map = isinstance(shown, Entries)
    change = argument.value
    if is_map and verb == "remove":
        elements: Value = merge("add", Items(), change, Schema(), findings)
    else:
        elements = merge("add", Entries() if is_map else Items(), change, schema, findings)
    for section in ("add", "remove"):
        holders = {name: (holder, key) for name, holder, key in entries_by_name(entries_at(document, section))}
        holder, key = holders.get(split_name(argument.name), (None, argument.name))
        own_schema = Schema() if is_map and section == "remove" else schema
        if section == verb and is_new:
            new = elements if holder is None else merge("add", holder[key], elements, own_schema, findings)
            put_values(map_at(document, (section,)), {argument.name: new})
        elif section != verb and holder is not None:
            opposed = Items(map(string, elements)) if isinstance(elements, Entries) else elements
            holder[key] = merge("remove", holder[key], opposed, own_schema, findings)
