"""`add` and `remove`: changes to some elements of a list or map. What they leave alone keeps its origin."""

import re
from collections.abc import Collection, Iterator
from typing import Literal

from krm_setters.diagnostics import Diagnostic
from krm_setters.kube.fitting import NOUNS, Findings, fit, shown
from krm_setters.kube.identity import element_key
from krm_setters.kube.schemas import Schema
from krm_setters.yaml.loading import unpacked
from krm_setters.yaml.paths import Path
from krm_setters.yaml.scalars import is_ordinary
from krm_setters.yaml.values import UNTYPED, Entries, Items, Text, Value, items_at, string

Verb = Literal["add", "remove"]
_Words = tuple[str, ...]
_HARMLESS_TO_REMOVE = ("duplicate-element", "type-changed", "type-guessed")


def merge(verb: Verb, old: Value, change: Value, schema: Schema, findings: Findings) -> Value:
    if old.kind == "null":
        is_map = schema.type == "object" or (not schema.type and isinstance(unpacked(change), Entries))
        return merge(verb, Entries() if is_map else Items(), change, schema, findings) or old
    if isinstance(old, Text):
        message = f"{verb} needs a list or map, not {NOUNS[old.kind]}"
        findings.append(((), Diagnostic("error", "type-mismatch", message)))
        return old
    if verb == "remove":
        return _remove(old, change, schema, findings, ())
    typed = typed_change(verb, old, change, schema, findings)
    return _add(old, typed, schema, findings, ()) if typed.kind == old.kind else old


def typed_change(verb: Verb, old: Items | Entries, change: Value, schema: Schema, findings: Findings) -> Value:
    """The elements, entries or keys that a change names. A lone one stands for a list of one."""
    if isinstance(old, Entries):
        change = unpacked(change)
        if verb == "add":
            return fit(change, schema, old, findings)
        return Items([string(change)]) if isinstance(change, Text) else change
    # One element may be spelt like a map, as `Host: a` is among strings.
    kinds = {schema.at(0).type} if schema.at(0).type else {item.kind for item in old}
    if kinds != {"string"} or isinstance(unpacked(change), Items):
        change = unpacked(change)
    if isinstance(change, Text) and change.style == UNTYPED and not kinds:
        change = Text(change) if is_ordinary(change) else string(change)
    elements = change if isinstance(change, Items) else Items([change])
    return fit(with_keys(elements, schema) if verb == "remove" else elements, schema, old, findings)


def with_keys(elements: Items, schema: Schema) -> Items:
    """To remove from a keyed list, a scalar stands for the element with that first key."""
    keys = schema.list_keys
    return Items(Entries({keys[0]: item}) if keys and isinstance(item, Text) else item for item in elements)


def keeping(old: Value | None, new: Value, schema: Schema) -> Value:
    """`new`, with the origins of the old elements that it still has, if they are in order and before the others."""
    if isinstance(old, Entries) and isinstance(new, Entries):
        return Entries({key: keeping(old.get(key), item, schema.at(key)) for key, item in new.items()}).in_place_of(new)
    if not isinstance(old, Items) or not isinstance(new, Items):
        return new
    waiting: dict[object, list[int]] = {}
    for index in reversed(range(len(old))):
        waiting.setdefault(element_key(old[index], schema), []).append(index)
    indexes = [found.pop() if (found := waiting.get(element_key(item, schema))) else len(old) for item in new]
    if indexes != sorted(indexes):
        return new
    kept = [(old[index], item) for index, item in zip(indexes, new, strict=True) if index < len(old)]
    elements = (keeping(was, item, schema.at(0)).in_place_of(was) if schema.list_keys else was for was, item in kept)
    return Items([*elements, *new[len(kept) :]]).in_place_of(new)


def _add(old: Value | None, new: Value, schema: Schema, findings: Findings, path: Path) -> Value:
    if isinstance(old, Entries) and isinstance(new, Entries):
        entries = Entries(old)
        for key, item in new.items():
            entries[key] = _add(old.get(key), item, schema.at(key), findings, (*path, key))
        return entries.in_place_of(old)
    if isinstance(old, Items) and isinstance(new, Items) and _has_flags(new, schema):
        groups = _flag_groups(new)
        present = {group for _, group in _runs(old, groups)}
        return Items(
            [*old, *(item for key, group in groups.items() if key not in present for item in group)]
        ).in_place_of(old)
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
    if not isinstance(old, Text):
        own = Findings()
        change = typed_change("remove", old, change, schema, own)
        findings += [((*path, *inner), found) for inner, found in own if found.code not in _HARMLESS_TO_REMOVE]
    if isinstance(old, Items):
        typed = items_at(change)
        if _has_flags(typed, schema):
            taken = {index for indexes, _ in _runs(old, _flag_groups(typed)) for index in indexes}
            return Items(item for index, item in enumerate(old) if index not in taken).in_place_of(old)
        findings += [(path, _lacks_key(item, schema)) for item in typed if element_key(item, schema) is None]
        gone = {element_key(item, schema) for item in typed}
        return Items(item for item in old if element_key(item, schema) not in gone).in_place_of(old)
    keys = items_at(change)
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


def _is_flag(element: Value) -> bool:
    return isinstance(element, Text) and bool(re.match(r"--?[A-Za-z]", element))


def _has_flags(elements: Items, schema: Schema) -> bool:
    is_atomic = schema.get("x-kubernetes-list-type") not in ("set", "map")
    return is_atomic and all(isinstance(item, Text) for item in elements) and any(map(_is_flag, elements))


def _flag_groups(elements: Items) -> dict[_Words, list[Value]]:
    """The elements by their text, with each flag and the values after it as one: `[--max, 1]`."""
    groups: list[list[Value]] = []
    for element in elements:
        if groups and _is_flag(groups[-1][0]) and "=" not in groups[-1][0] and not _is_flag(element):
            groups[-1].append(element)
        else:
            groups.append([element])
    return {tuple(map(str, group)): group for group in groups}


def _runs(items: Items, groups: Collection[_Words]) -> Iterator[tuple[range, _Words]]:
    """Each place where one of the groups stands in a list."""
    words = tuple(map(str, items))
    for length in {len(group) for group in groups}:
        for start in range(len(words) - length + 1):
            if words[start : start + length] in groups:
                yield range(start, start + length), words[start : start + length]


def _lacks_key(element: Value, schema: Schema) -> Diagnostic:
    message = f"an element of this list is known by its {' and '.join(schema.list_keys)}; got"
    return Diagnostic("error", "invalid-value", message, value=shown(element))
