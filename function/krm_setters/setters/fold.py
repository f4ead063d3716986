"""The one fold: from the changes that touch a setter, in order, to its value.

Text stays text here. It is read as a map only when a field asks for one of its entries, or takes entries itself.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from krm_setters.diagnostics import error
from krm_setters.kube.fitting import NOUNS, Findings, fit
from krm_setters.kube.schemas import Schema
from krm_setters.names import Name
from krm_setters.setters.changes import Change, Origin
from krm_setters.yaml.loading import unpacked
from krm_setters.yaml.nodes import YamlError
from krm_setters.yaml.values import UNTYPED, Entries, Items, Text, Value, copy_of_maps, overlay, value_at


class Setting(NamedTuple):
    """What a setter comes to."""

    value: Value | None  # None if the changes only alter what a field holds.
    edits: tuple[Change, ...]  # They wait for a field, whose schema says what an element is. Named from the setter.
    origin: Origin

    def applied_to(self, old: Value, schema: Schema, findings: Findings) -> Value:
        """The value for a list or map that now holds `old`."""
        new = copy_of_maps(old) if self.value is None else fit(self.value, schema, old, findings)
        for edit in self.edits:
            own = Findings()
            new = _edited(new, edit, edit.name, schema.at(*edit.name), value_at(old, *edit.name), own)
            findings += [((*edit.name, *path), finding) for path, finding in own]
        return new


def fold(name: Name, changes: Iterable[Change], takes_entries: bool) -> Setting | None:
    """Later wins. A scalar takes no entries, so `project` and `project.number` can both be setters."""
    value: Value | None = None
    edits: list[Change] = []
    origin = None
    for spelt in changes:
        if _takes_away(spelt, name):
            value, edits, origin = None, [], None
        change = seen_from(name, spelt)
        if not change or (change.name and not takes_entries):
            continue
        if not change.gives_value or (change.names_no_entry and not change.name):
            edits.append(change)
        elif not change.name:
            value, edits = _assigned(value, change, takes_entries), []
        elif value is None or as_map(value) is not None:
            # From outside, an entry changes the map that is there. In a configuration, the entries make up the map.
            if value is not None or not change.origin.is_outside:
                value = _with_entry(value, change)
            if edits or change.origin.is_outside:
                edits.append(change)
        else:
            continue
        origin = change.origin
    return Setting(value, tuple(edits), origin) if origin else None


def seen_from(name: Name, change: Change) -> Change | None:
    """The change as it bears on the setter, and named from there. None if it says nothing of that setter."""
    if len(change.name) >= len(name):
        return change._replace(name=change.name[len(name) :])
    entry = value_at(as_map(change.value), *name[len(change.name) :])
    if entry is None:
        return None
    sets_entry = change.verb == "add" and isinstance(entry, Text)
    return change._replace(name=(), verb="assign" if sets_entry else change.verb, value=entry)


def as_map(value: Value | None) -> Entries | None:
    """The map that a value is, or that its text holds."""
    held = None if value is None else readable(value)
    return held if isinstance(held, Entries) else None


def readable(value: Value) -> Value:
    """The list or map that a text holds, or else the value as it is."""
    with suppress(YamlError):  # The field that the text is for reports this.
        return unpacked(value)
    return value


def _takes_away(change: Change, name: Name) -> bool:
    """Whether a change to a map around the setter leaves it without that entry."""
    keys = name[len(change.name) :]
    if not keys or change.verb in ("assign", "add"):
        return False
    value = readable(change.value)
    if change.verb == "overwrite":
        return isinstance(value, Entries)
    for key in keys:
        if not isinstance(value, Entries):
            return key in (value if isinstance(value, Items) else [value])
        value = value.get(key, Items())
    return False


def _assigned(earlier: Value | None, change: Change, takes_entries: bool) -> Value:
    if isinstance(earlier, Entries) and change.verb == "assign":
        entries = as_map(change.value) if takes_entries else change.value
        if isinstance(entries, Entries):
            return overlay(earlier, entries)
    return copy_of_maps(change.value)


def _with_entry(value: Value | None, change: Change) -> Entries:
    whole = value if isinstance(value, Entries) else overlay(Entries(), as_map(value) or Entries())
    holder = whole
    for key in change.name[:-1]:
        inner = holder.get(key)
        if inner is not None and as_map(inner) is None:
            return whole
        if not isinstance(inner, Entries):
            inner = holder[key] = overlay(Entries(), as_map(inner) or Entries())
        holder = inner
    holder[change.name[-1]] = _assigned(holder.get(change.name[-1]), change, takes_entries=True)
    return whole


def _edited(value: Value, edit: Change, keys: Name, schema: Schema, model: Value | None, findings: Findings) -> Value:
    """Applies an edit at `keys` inside the value, whose maps it alters. `schema` and `model` are of that entry."""
    if not keys:
        return _edited_entry(value, edit, schema, model, findings)
    if edit.verb == "remove" and value_at(value, keys[0]) is None:
        return value
    if value.kind == "null":
        value = Entries()
    if isinstance(value, Entries):
        value[keys[0]] = _edited(value.get(keys[0], Text("")), edit, keys[1:], schema, model, findings)
    else:
        findings.append(((), error("type-mismatch", f"only a map has entries, and this is in {NOUNS[value.kind]}")))
    return value


def _edited_entry(value: Value, edit: Change, schema: Schema, model: Value | None, findings: Findings) -> Value:
    # `add: {labels.team: red}` is `add: {labels: {team: red}}`.
    is_scalar_entry = bool(edit.name) and isinstance(value, Text) and isinstance(edit.value, Text)
    is_text = isinstance(edit.value, Text) and edit.value.style == UNTYPED
    if edit.verb == "remove" or (edit.verb == "add" and (is_text or not is_scalar_entry)):
        from krm_setters.kube.merging import merge

        return merge(edit.verb, value, edit.value, schema, findings)
    new = fit(edit.value, schema, value if model is None and value else model, findings)
    if isinstance(value, Entries) and isinstance(new, Entries) and edit.verb == "assign":
        return overlay(value, new)
    return new
