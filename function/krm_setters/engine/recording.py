"""Records changes: after this, a package's own configuration says what the changes said."""

from collections import defaultdict
from collections.abc import Iterable

from krm_setters.diagnostics import Diagnostic, error
from krm_setters.engine.collect import Route
from krm_setters.engine.rows import Row, Rows
from krm_setters.kube.fitting import Findings, any_error, fit
from krm_setters.kube.merging import merge, typed_change, with_keys
from krm_setters.kube.schemas import UNKNOWN, Schema
from krm_setters.names import Name, holders, join_name
from krm_setters.package.record_editor import RecordEditor, Section, edit_records
from krm_setters.package.snapshot import Snapshot
from krm_setters.setters.changes import Change
from krm_setters.setters.fold import Setting, as_map, fold
from krm_setters.setters.layer import Layer
from krm_setters.yaml.loading import as_collection, unpacked
from krm_setters.yaml.values import Entries, Items, Text, Value, overlay, string, value_at


def record(
    snapshot: Snapshot, changes: Iterable[Change], route: Route, rows: Rows, problems: list[Diagnostic]
) -> Snapshot:
    """The snapshot with the changes in its records. `rows` say what the setters were before."""
    routed: dict[Layer, list[Change]] = defaultdict(list)
    for change in changes:
        for layer in route(snapshot, snapshot.records, change):
            routed[layer].append(change)

    def write(editor: RecordEditor) -> None:
        started: set[Name] = set()
        for change in routed[editor.layer]:
            problems.extend(_Recorder(editor, rows, change, started).record())

    return edit_records(snapshot, routed, write)


class _Recorder:
    def __init__(self, editor: RecordEditor, rows: Rows, change: Change, started: set[Name]) -> None:
        """`started` are the lists and maps that are known to have a value to change."""
        self.editor, self.change, self.name, self.started = editor, change, change.name, started
        self.row: Row | None = rows.whole_map_around(self.name) or rows.get(self.name)
        keys = self.name[len(self.row.name) :] if self.row else ()
        # The type of a string that holds a list or map says nothing about the elements.
        is_in_string = self.row and self.row.schema.type == "string" and (keys or not change.gives_value)
        self.schema = self.row.schema.at(*keys) if self.row and not is_in_string else editor.layer.schema.of(self.name)
        self.model = value_at(self.row.value, *keys) if self.row else None
        if not self.row and rows.has_entries(self.name):
            self.model = Entries()  # Its entries are marked, so it is a map.
        elif not self.row and any(holder in rows for holder in holders(self.name)):
            self.model = editor.data.get(self.name)  # It is an entry of a map that a field holds as text.
        self.findings = Findings()

    def record(self) -> list[Diagnostic]:
        if self.change.names_no_entry and isinstance(self.model, Entries):
            return []
        if self.change.gives_value:
            self._forget_merges()
            section = self._section_for_entry(self.row) if self.row and self.row.name != self.name else self.editor.data
            value, old = self._typed(), section.get(self.name)
            if self.change.verb == "assign" and isinstance(old, Entries) and isinstance(value, Entries):
                value = overlay(old, value)
            if value.kind == "null" and not self.editor.has_merges:
                self.findings.append(
                    ((), error("invalid-value", "a ConfigMap cannot record null; use an ApplySetters"))
                )
            section.put(self.name, value, self.schema)
        else:
            self._record_merge()
        uses = sorted(self.row.uses, key=lambda use: use.agrees) if self.row else []
        place = uses[0].field.place if uses else None
        return [
            found._replace(message=f"setter {join_name(self.name)}: {found.message}", place=place, setters=(self.name,))
            for _, found in self.findings
            if found.severity == "error"
        ]

    def _typed(self) -> Value:
        """The value with the setter's type, and with its text as it was given."""
        value, findings = self.change.value, Findings()
        if value.kind == "null":
            return value
        is_also_text = self.row and self.row.name == self.name and any(_is_string(use.held) for use in self.row.uses)
        if isinstance(value, Text) and is_also_text and self.schema.type not in ("array", "object"):
            return string(value)
        typed = fit(value, self.schema, self.model, findings)
        if not self.row:
            self.findings += findings  # No field holds it, so the plan has not looked at it.
        if not any_error(findings):
            if not isinstance(typed, Text) or typed == value:
                return typed
            if typed.kind == "boolean":
                return Text(str(value))
        return string(value) if isinstance(value, Text) else value

    def _section_for_entry(self, row: Row) -> Section:
        """Where an entry of a map goes: to `add` if each field has a map of its own, and otherwise to `data`."""
        if self.editor.has_merges and row.value is not None and not row.has_one_value and not self._has_value(row):
            return self.editor.add
        self._start_from_fields(row)
        return self.editor.data

    def _has_value(self, row: Row) -> bool:
        setting = fold(row.name, self.editor.layer.changes_of(row.name), takes_entries=True)
        return self.editor.data.get(row.name) is not None or (setting is not None and setting.value is not None)

    def _start_from_fields(self, row: Row) -> None:
        """Records a list or map as its fields hold it, unless something gives it a value."""
        if row.name in self.started:
            return
        self.started.add(row.name)
        if self._has_value(row):
            return
        if row.value is None and row.name != self.name and all(use.field.pattern.has_filters for use in row.uses):
            self.editor.data.put(row.name, Entries())
        elif row.value is None or not row.has_one_value:
            message = "its fields have no one value to change; set it whole, or make the record an ApplySetters"
            self.findings.append(((), error("values-differ", message)))
        else:
            self.editor.data.put(row.name, fit(row.value, UNKNOWN, None, []))

    def _record_merge(self) -> None:
        """An `add` or `remove` changes the value in `data`. If that has none, or not all of it, it is kept as it is."""
        editor, layer = self.editor, self.editor.layer
        if editor.has_merges:
            givers = layer.changes_of(self.name)
            is_own = all(change.origin.kind == "record" for change in givers) and editor.data.get(self.name) is not None
            # `add` comes after `data`, so one that is there takes the new elements too.
            is_own = is_own and (self.change.verb == "remove" or editor.add.get(self.name) is None)
            self._keep_merge(is_own)
            if not is_own:
                return
        elif self.row:
            self._start_from_fields(self.row)
        old = editor.data.get(self.name)
        if old is not None or self.change.verb == "add":
            model = self.model if isinstance(self.model, Entries | Items) else Text("")
            setting = Setting(
                Text("") if old is None else unpacked(old), (self.change._replace(name=()),), self.change.origin
            )
            editor.data.put(self.name, setting.applied_to(model, self.schema, self.findings), self.schema)

    def _keep_merge(self, is_in_data: bool) -> None:
        """Keeps `add` and `remove` in step with the change, and puts it there unless `data` takes it."""
        editor, verb = self.editor, self.change.verb
        assert verb in ("add", "remove")
        same, opposite = (editor.add, editor.remove) if verb == "add" else (editor.remove, editor.add)
        like = self.model
        if not isinstance(like, Entries | Items):
            like = (
                Entries() if self.schema.type == "object" or (verb == "add" and as_map(self.change.value)) else Items()
            )
        elements = typed_change(verb, like, self.change.value, self.schema, self.findings)
        schema = UNKNOWN if isinstance(like, Entries) else self.schema
        old = _as_listed(same.get(self.name), schema)
        if old is not None or not is_in_data:
            same.put(self.name, elements if old is None else merge("add", old, elements, schema, self.findings), schema)
        _take_out(
            opposite, self.name, Items(map(string, elements)) if isinstance(elements, Entries) else elements, schema
        )

    def _forget_merges(self) -> None:
        """Drops the recorded `add` and `remove` that would undo the value."""
        self.editor.add.drop(self.name)
        self.editor.remove.drop(self.name)
        for holder in holders(self.name):
            if isinstance(self.editor.remove.get(holder), Items | Text):
                _take_out(self.editor.remove, holder, Items([string(self.name[len(holder)])]), UNKNOWN)


def _is_string(value: Value | None) -> bool:
    return value is not None and value.kind == "string"


def _take_out(section: Section, name: Name, elements: Value, schema: Schema) -> None:
    if (old := _as_listed(section.get(name), schema)) is None:
        return
    if left := merge("remove", old, elements, schema, []):
        section.put(name, left, schema)
    else:
        section.drop(name)


def _as_listed(change: Value | None, schema: Schema) -> Value | None:
    """An `add` or `remove` in full: it may give a lone element, and a `remove` only the keys of its elements."""
    if isinstance(change, Text):
        change = as_collection(str(change)) or Items([change])
    return with_keys(change, schema) if isinstance(change, Items) else change
