"""What each argument of `set` does to one configuration."""

from collections.abc import Callable, Mapping

from krm_setters.diagnostics import error, has_errors
from krm_setters.kube.fitting import Findings, fit
from krm_setters.kube.merging import merge, typed_change, with_keys
from krm_setters.kube.schemas import UNKNOWN, Schema
from krm_setters.operations.listing import Row
from krm_setters.package.field_types import FieldTypes
from krm_setters.package.recording import map_at
from krm_setters.package.sections import Section
from krm_setters.values.config import Argument
from krm_setters.values.names import Name, join_name, prefixes, split_name
from krm_setters.values.setters import Setters
from krm_setters.yaml.loading import as_collection
from krm_setters.yaml.updating import update_text
from krm_setters.yaml.values import Entries, Items, Text, Value, entries_at, string, value_at


def whole_setter(name: Name, rows: Mapping[str, Row]) -> Name:
    """The outermost map around the name that a field holds whole, or else the name itself."""
    holders = (rows.get(join_name(holder)) for holder in reversed(list(prefixes(name[:-1]))))
    return next((split_name(row.name) for row in holders if row and row.uses and row.type == "object"), name)


class Recorder:
    def __init__(self, setters: Setters, document: Entries, rows: Mapping[str, Row], types: FieldTypes) -> None:
        """It alters `document`, the value of the configuration that `setters` come from."""
        self.setters, self.rows, self.types = setters, rows, types
        self.data, self.add, self.remove = (Section(document, setters.config, s) for s in ("data", "add", "remove"))
        self.has_merges = setters.config.kind == "ApplySetters"

    def record(self, argument: Argument) -> Findings:
        name, findings = split_name(argument.name), Findings()
        whole = whole_setter(name, self.rows)
        schema, model = self._schema(whole).at(*name[len(whole) :]), value_at(self._shown(whole), *name[len(whole) :])
        if self.has_merges and argument.verb == "replace":
            self._forget_merges(name)
        elif self.has_merges:
            is_new = self.data.get(name) is None or self._has_other_entries(name)
            self._record_merge(argument, schema, model, is_new, findings)
            if is_new:
                return findings

        def changed(old: Value) -> Value:
            if argument.verb == "replace":
                return fit(argument.value, schema, model, findings)
            return merge(argument.verb, fit(old, schema, model, []), argument.value, schema, findings)

        def with_entry(value: Value) -> Value:
            old = value_at(value, *name[len(whole) :])
            if old is not None or argument.verb != "remove":
                map_at(entries_at(value), name[len(whole) : -1])[name[-1]] = changed(Text("") if old is None else old)
            return value

        if whole != name and self.data.get(whole) is None and self.setters.values.find(whole):
            self.data.put(name, changed(Text("")))  # The rest of the map comes from a default or a look-up.
        elif whole != name or argument.verb != "replace":
            self._change(whole, with_entry if whole != name else changed, findings)
        else:
            self.data.put(name, self._typed(name, argument.value, model, findings))
        self._repeat_entries(whole, name)
        return findings

    def _repeat_entries(self, whole: Name, name: Name) -> None:
        """A map that is recorded as text gives nothing to the markers of its entries, so they have their own keys."""
        text, row = self.data.get(whole), self.rows.get(join_name(whole))
        if isinstance(text, Text) and row and row.type == "object":
            for inner in (split_name(other.name) for other in self.rows.values() if other.uses):
                entry = value_at(as_collection(str(text)), *inner[len(whole) :])
                if inner[: len(name)] == name[: len(inner)] and len(inner) > len(whole) and entry is not None:
                    self.data.put(inner, entry)

    def _has_other_entries(self, name: Name) -> bool:
        """Whether a default or a look-up gives a part of the map, which a change to `data` would not reach."""
        tree, own = self.setters.values.find(name), self.data.get(name)
        paths = (path for path, _ in tree.leaves()) if tree and isinstance(own, Entries) else ()
        return any(value_at(own, *path) is None for path in paths)

    def _shown(self, name: Name) -> Value | None:
        row = self.rows.get(join_name(name))
        return row.value if row else self.setters.values.get(name)

    def _schema(self, name: Name) -> Schema:
        declared, row = self.setters.declared.of(name), self.rows.get(join_name(name))
        field = next((use.field for use in row.uses if use.field.pattern.sole_name), None) if row else None
        return self.types.at(field.owner, field.owner_path).over(declared) if field else declared

    def _typed(self, name: Name, text: Text, model: Value | None, findings: Findings) -> Value:
        """With the setter's type, where that keeps the text as it was given. Applying reports a value that has none."""
        own = Findings()
        typed = fit(text, self.setters.declared.of(name), Text("", '"') if model is None else model, own)
        if isinstance(model, Entries) and join_name(name) not in self.rows:
            findings += own  # No field holds this map whole, so applying would not notice.
        is_faithful = not isinstance(typed, Text) or typed == text
        return typed if is_faithful and not has_errors(finding for _, finding in own) else string(text)

    def _change(self, name: Name, change: Callable[[Value], Value], findings: Findings) -> None:
        """Changes the recorded list or map, or else the one that the fields hold."""
        old, row = self.data.get(name), self.rows.get(join_name(name))
        if old is None:
            if not row or row.value is None or not all(use.agrees for use in row.uses):
                findings.append(((), error("values-differ", "its fields have no one value to change; set it whole")))
                return
            old = fit(row.value, UNKNOWN, None, [])  # A copy, since other records may start from it too.
        elif isinstance(old, Text) and as_collection(str(old)):
            self.data.put(name, string(update_text(str(old), change)))
            return
        elif isinstance(old, Text) and (not old.strip() or as_collection(str(old)) is not None):
            if new := change(Entries() if row and row.type == "object" else Items()):
                self.data.put(name, new)
            return
        self.data.put(name, change(old))

    def _forget_merges(self, name: Name) -> None:
        """They would undo the value that is being set."""
        self.add.drop(name)
        self.remove.drop(name)
        for holder in prefixes(name[:-1]):
            if isinstance(keys := self.remove.get(holder), Items | Text):
                self._take_out(self.remove, holder, Items([string(name[len(holder)])]), UNKNOWN, keys)

    def _record_merge(
        self, argument: Argument, schema: Schema, model: Value | None, is_new: bool, findings: Findings
    ) -> None:
        """Keeps `add` and `remove` in step with the change, and puts it there if `data` has no value to take it."""
        name, verb = split_name(argument.name), argument.verb
        assert verb != "replace"
        same, opposite = (self.remove, self.add) if verb == "remove" else (self.add, self.remove)
        like = model if isinstance(model, Entries | Items) else Entries() if schema.type == "object" else Items()
        elements = typed_change(verb, like, argument.value, schema, findings if is_new else [])
        schema = UNKNOWN if isinstance(like, Entries) else schema
        if (old := _as_listed(same.get(name), schema)) is not None or is_new:
            same.put(name, elements if old is None else merge("add", old, elements, schema, findings))
        if (old := opposite.get(name)) is not None:
            opposed = Items(map(string, elements)) if isinstance(elements, Entries) else elements
            self._take_out(opposite, name, opposed, schema, old)

    def _take_out(self, section: Section, name: Name, elements: Value, schema: Schema, old: Value) -> None:
        left = merge("remove", _as_listed(old, schema) or Items(), elements, schema, [])
        if left:
            section.put(name, left)
        else:
            section.drop(name)


def _as_listed(change: Value | None, schema: Schema) -> Value | None:
    """An `add` or `remove` may give a lone element, and a `remove` only the keys of its elements."""
    if isinstance(change, Text):
        change = as_collection(str(change)) or Items([change])
    return with_keys(change, schema) if isinstance(change, Items) else change
