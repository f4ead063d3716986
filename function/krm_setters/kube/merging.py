"""`add` and `remove`: changes to some elements of a list or map. What they leave alone keeps its origin."""

from typing import Literal

from krm_setters.diagnostics import Diagnostic
from krm_setters.kube.fitting import NOUNS, Findings, fit, shown
from krm_setters.kube.identity import element_key
from krm_setters.kube.schemas import Schema
from krm_setters.yaml.loading import as_collection
from krm_setters.yaml.paths import Path
from krm_setters.yaml.values import UNTYPED, Entries, Items, Text, Value, value_at

Verb = Literal["add", "remove"]


def merge(verb: Verb, old: Value, change: Value, schema: Schema, findings: Findings) -> Value:
    if isinstance(change, Text):
        held = as_collection(str(change))
        # One element may be spelt like a map, as `Host: a` is among strings.
        holds_strings = (
            isinstance(old, Items) and (schema.at(0).type or getattr(value_at(old, 0), "kind", "")) == "string"
        )
        change = change if held is None or (holds_strings and isinstance(held, Entries)) else held
    if old.kind == "null":
        is_map = schema.type == "object" or (not schema.type and isinstance(change, Entries))
        empty = Entries() if is_map else Items()
        return merge(verb, empty, change, schema, findings) or old
    if isinstance(old, Text):
        findings.append(
            ((), Diagnostic("error", "type-mismatch", f"{verb} needs a list or map, not {NOUNS[old.kind]}"))
        )
        return old
    if verb == "remove":
        return _remove(old, change, schema, findings, ())
    change = _as_elements(old, change, schema) if isinstance(old, Items) else change
    typed = fit(change, schema, old, findings)
    return _add(old, typed, schema, findings, ()) if typed.kind == old.kind else old


def _as_elements(old: Items, change: Value, schema: Schema) -> Items:
    """A lone element stands for a list of one. Text is typed like the elements that are there."""
    if isinstance(change, Text) and change.style == UNTYPED and not old and not schema.at(0).type:
        change = Text(change, "" if change else '"')
    return change if isinstance(change, Items) else Items([change])


def _add(old: Value | None, new: Value, schema: Schema, findings: Findings, path: Path) -> Value:
    if isinstance(old, Entries) and isinstance(new, Entries) and schema.get("x-kubernetes-map-type") != "atomic":
        entries = Entries(old)
        for key, item in new.items():
            entries[key] = _add(old.get(key), item, schema.at(key), findings, (*path, key))
        return entries.in_place_of(old)
    if isinstance(old, Items) and isinstance(new, Items):
        items = Items(old)
        indexes = {element_key(item, schema): index for index, item in enumerate(old)}
        for item in new:
            if (identity := element_key(item, schema)) is None:
                findings.append((path, _lacks_key(item, schema)))
            elif identity not in indexes:
                indexes[identity] = len(items)
                items.append(item)
            elif schema.list_keys:
                at = indexes[identity]
                items[at] = _add(items[at], item, schema.at(0), findings, (*path, at)).in_place_of(items[at])
        return items.in_place_of(old)
    return new


def _remove(old: Value, change: Value, schema: Schema, findings: Findings, path: Path) -> Value:
    if isinstance(old, Items):
        elements = _as_elements(old, change, schema)
        if schema.list_keys:
            elements = Items(Entries({schema.list_keys[0]: e}) if isinstance(e, Text) else e for e in elements)
        typed = [fit(element, schema.at(0), value_at(old, 0), findings, (*path, 0)) for element in elements]
        findings += [(path, _lacks_key(item, schema)) for item in typed if element_key(item, schema) is None]
        gone = {element_key(item, schema) for item in typed}
        return Items(item for item in old if element_key(item, schema) not in gone).in_place_of(old)
    keys = change if isinstance(change, Items) else [change]
    if isinstance(old, Entries) and isinstance(change, Entries):
        entries = Entries(old)
        for key in filter(old.__contains__, change):
            entries[key] = _remove(old[key], change[key], schema.at(key), findings, (*path, key))
        return entries.in_place_of(old)
    if isinstance(old, Entries) and all(isinstance(key, Text) for key in keys):
        names = set(map(str, keys))
        return Entries({key: item for key, item in old.items() if key not in names}).in_place_of(old)
    message = "to remove entries from a map, list their keys, as in [a, b]; got"
    findings.append((path, Diagnostic("error", "type-mismatch", message, value=shown(change))))
    return old


def _lacks_key(element: Value, schema: Schema) -> Diagnostic:
    message = f"an element of this list is known by its {' and '.join(schema.list_keys)}; got"
    return Diagnostic("error", "invalid-value", message, value=shown(element))
