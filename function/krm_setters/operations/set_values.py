"""set: records values where the package keeps them, then applies."""

from collections.abc import Callable, Iterator, Sequence

from krm_setters.diagnostics import Diagnostic, error, has_errors
from krm_setters.kube.fitting import Findings, fit
from krm_setters.kube.merging import Verb, merge, with_keys
from krm_setters.kube.schemas import UNKNOWN, Schema
from krm_setters.operations.listing import Row, list_setters, unknown_setters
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
from krm_setters.places import Place
from krm_setters.values.config import Argument
from krm_setters.values.names import Name, NameSet, join_name, prefixes, split_name
from krm_setters.yaml.loading import as_collection
from krm_setters.yaml.updating import update_text
from krm_setters.yaml.values import Entries, Items, Text, Value, entries_at, items_at, string


def set_values(package: Package, arguments: Sequence[Argument], image: str | None) -> Outcome:
    rows = {row.name: row for row in list_setters(package)[0]}
    if problems := list(_refusals(package, [argument.name for argument in arguments], rows)):
        return Outcome(problems)
    prepared = with_a_record(package, image)
    recorder = _Recorder(prepared, arguments, rows)
    recorded = edit_records(prepared, recorder.record)
    # The records hold the changes now. A merge that changes nothing keeps the comments of the elements that stay.
    merges = [Argument(name, "remove", Text("[]")) for name, verb, _ in arguments if verb != "replace"]
    outcome = Outcome(recorder.problems) if recorder.problems else render(recorded, merges, recorded_in(package))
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


def _refusals(package: Package, names: list[str], rows: dict[str, Row]) -> Iterator[Diagnostic]:
    recorded, unknown = recorded_in(package), []
    for name in dict.fromkeys(names):
        for pattern, place in filter(None, (setters.derived.get(split_name(name)) for _, setters in recorded.own)):
            yield error("invalid-value", f"{name} is derived from {', '.join(pattern.names)}; set that", place)
        holders = (rows.get(join_name(holder)) for holder in prefixes(split_name(name)))
        is_listed = name in rows or any(row and row.type == "object" for row in holders)
        if not is_listed and not any(setters.knows(name) for _, setters in recorded.records):
            unknown.append(name)
    yield from unknown_setters(package, unknown, rows)


class _Recorder:
    def __init__(self, package: Package, arguments: Sequence[Argument], rows: dict[str, Row]) -> None:
        self.rows, self.types = rows, FieldTypes(package)
        self.homes = [(argument, homes_of(argument.name, recorded_in(package))) for argument in arguments]
        self.problems: list[Diagnostic] = []

    def record(self, index: int, record: Record, document: Entries) -> None:
        config = record.setters.config
        data = entries_at(document, *config.path_to("data"))
        current = {name: holder[key] for name, holder, key in entries_by_name(data)}
        values: dict[str, Value] = {}
        for argument in (argument for argument, homes in self.homes if index in homes):
            findings: Findings = []
            name = self._recorded_as(split_name(argument.name), current)
            old = current.get(name)
            if name == split_name(argument.name):
                new = self._new_value(argument, record, document, old, findings)
            else:
                new = self._with_entry(name, argument, record, old, findings)
            if new is not None:
                new = new if isinstance(old, Items | Entries) else as_recorded(new, config)
                values[join_name(name)] = current[name] = new
            self._report(findings, argument.name, config.place("data", join_name(name)) if old is not None else None)
        if values:
            put_values(map_at(document, config.path_to("data")), values)

    def _report(self, findings: Findings, name: str, place: Place | None) -> None:
        uses = sorted(self.rows[name].uses if name in self.rows else (), key=lambda use: use.agrees)
        place = place or (uses[0].field.place if uses else None)
        errors = (found for _, found in findings if found.severity == "error")
        self.problems += [
            e._replace(message=f"setter {name}: {e.message}", place=place, setters=(name,)) for e in errors
        ]

    def _recorded_as(self, name: Name, current: dict[Name, Value]) -> Name:
        """An entry cannot be recorded apart from a map that is kept as text, or that only the fields hold so far."""
        for holder in prefixes(name[:-1]) if name not in current else ():
            row = self.rows.get(join_name(holder))
            if (
                row
                and isinstance(row.value, Entries)
                and (isinstance(current.get(holder), Text) or not row.is_recorded)
            ):
                return holder
        return name

    def _with_entry(
        self, holder: Name, argument: Argument, record: Record, old: Value | None, findings: Findings
    ) -> Value | None:
        *keys, last = split_name(argument.name)[len(holder) :]
        schema = self._schema(join_name(holder), record).at(*keys, last)

        def change(value: Value) -> Value:
            entries = map_at(entries_at(value), tuple(keys))
            if argument.verb == "replace":
                entries[last] = fit(argument.value, schema, entries.get(last), findings)
            else:
                entries[last] = merge(argument.verb, entries.get(last, Text("")), argument.value, schema, findings)
            return value

        return self._changed(join_name(holder), old, change, findings)

    def _schema(self, name: str, record: Record) -> Schema:
        declared, row = record.setters.declared.of(split_name(name)), self.rows.get(name)
        field = next((use.field for use in row.uses if use.field.pattern.sole_name), None) if row else None
        return self.types.at(field.owner, field.owner_path).over(declared) if field else declared

    def _new_value(
        self, argument: Argument, record: Record, document: Entries, old: Value | None, findings: Findings
    ) -> Value | None:
        (name, verb, change), schema = argument, self._schema(argument.name, record)
        shown = self.rows[name].value if name in self.rows else None
        is_structured = record.setters.config.kind == "ApplySetters"
        if verb == "replace":
            for section in ("add", "remove") if is_structured else ():
                _forget(document, section, split_name(name))
            return _typed_or_text(change, record, shown if shown is not None else old, name)
        if is_structured:
            _record_merge(verb, argument, document, schema, shown, old is None, findings)
            if old is None:
                return None
        return self._changed(
            name, old, lambda v: merge(verb, fit(v, schema, None, []), change, schema, findings), findings
        )

    def _changed(
        self, name: str, old: Value | None, change: Callable[[Value], Value], findings: Findings
    ) -> Value | None:
        """Changes the recorded list or map, or else the one that the fields hold."""
        row = self.rows.get(name)
        if old is None:
            if row and row.value is not None and all(use.agrees for use in row.uses):
                return change(fit(row.value, UNKNOWN, None, []))
            findings.append(((), error("values-differ", "its fields have no one value to change; set it whole")))
            return None
        if not isinstance(old, Text):
            return change(old)
        if as_collection(str(old)):
            return string(update_text(str(old), change))
        is_empty = not old.strip() or as_collection(str(old)) is not None
        return change((Entries() if row and isinstance(row.value, Entries) else Items()) if is_empty else old)


def _forget(document: Entries, section: str, name: Name) -> None:
    for found, holder, key in entries_by_name(entries_at(document, section)):
        if found == name:
            del holder[key]
            if not document[section]:
                del document[section]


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
    if verb == "remove" and (is_map or schema.list_keys):
        listed = items_at(merge("add", Items(), change, UNKNOWN, findings))
        elements: Value = listed if is_map else fit(with_keys(listed, schema), schema, None, findings)
    else:
        elements = merge("add", Entries() if is_map else Items(), change, schema, findings)
    for section in ("add", "remove"):
        holders = {name: (holder, key) for name, holder, key in entries_by_name(entries_at(document, section))}
        holder, key = holders.get(split_name(argument.name), (None, argument.name))
        own_schema = UNKNOWN if is_map and section == "remove" else schema
        if section == verb and is_new:
            new = elements if holder is None else merge("add", holder[key], elements, own_schema, findings)
            put_values(map_at(document, (section,)), {argument.name: new})
        elif section != verb and holder is not None:
            opposed = Items(map(string, elements)) if isinstance(elements, Entries) else elements
            holder[key] = merge("remove", holder[key], opposed, own_schema, findings)
