"""Finds the values that nothing uses."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from krm_setters.diagnostics import MOST_SUGGESTIONS, Diagnostic, did_you_mean, error, has_errors, warning
from krm_setters.engine.field_values import takes_entries
from krm_setters.engine.index import Index
from krm_setters.names import Name, join_name
from krm_setters.setters.changes import Change
from krm_setters.setters.fold import seen_from
from krm_setters.setters.layer import Layer


class _Unused(NamedTuple):
    change: Change
    indexes: Sequence[Index]  # Where it could have been used.
    has_selectors: bool = False


def unused_values(indexes: Sequence[Index], left_over: Sequence[Change], in_records: bool = True) -> list[Diagnostic]:
    """`left_over` are the outside values that no package took. An argument among them all is an error."""
    if any(has_errors(index.snapshot.marker_problems) for index in indexes):
        return []
    unused: dict[object, _Unused] = {change.name: _Unused(change, indexes) for change in left_over}
    used_from_outside: set[Name] = set()  # Such a value joins several layers, and one use is enough.
    for index in indexes:
        for layer, change, is_used in _uses(index):
            has_selectors = index.stack.steps[layer].has_selectors
            if change.origin.is_outside and is_used:
                used_from_outside.add(change.name)
            elif change.origin.is_outside:
                unused[change.name] = _Unused(change, indexes, has_selectors)
            elif in_records and not (is_used or change.is_optional or index.snapshot.is_partial):
                unused[layer, change.name] = _Unused(change, [index], has_selectors)
    return list(_reports([found for key, found in unused.items() if key not in used_from_outside]))


def _reports(unused: list[_Unused]) -> Iterator[Diagnostic]:
    if shared := [found.change for found in unused if found.change.origin.is_shared]:
        yield unused_shared_values(shared)
    named = (found for found in unused if not found.change.origin.is_shared)
    for number, (change, indexes, has_selectors) in enumerate(named):
        text, hint = join_name(change.name), ""
        if text.endswith(("+", "-")):
            hint = "; a function takes += and -= as add and remove in an ApplySetters"
        elif number < MOST_SUGGESTIONS:
            hint = did_you_mean(text, {join_name(name) for index in indexes for name in index.snapshot.marked_names})
        where = " in the resources that its selectors pick" if has_selectors else ""
        # A pipeline may give every package the same arguments.
        is_error = change.origin.is_outside and not change.origin.place and not indexes[0].snapshot.is_resource_list
        report = error if is_error else warning
        yield report(
            "unused-value", f"no marker uses the setter {text!r}{where}{hint}", change.origin.place, change.name
        )


def unused_shared_values(changes: Sequence[Change]) -> Diagnostic:
    """One warning for all that files and variables give in vain. They may well serve other packages too."""
    names = dict.fromkeys(change.origin.variable or join_name(change.name) for change in changes)
    return warning("unused-outside", f"no marker uses these values, so they are left out: {', '.join(names)}")


def _uses(index: Index) -> Iterator[tuple[Layer, Change, bool]]:
    asked: dict[Layer, set[tuple[Name, bool]]] = defaultdict(set)
    for pattern, reach, is_open in {(f.pattern, index.reaching(f), takes_entries(f)) for f in index.snapshot.fields}:
        for layer in reach:
            asked[layer].update((name, is_open) for name in pattern.names)
    for layer in index.layers:
        used = _used_positions(layer, asked[layer] | {(name, True) for name in layer.inputs})
        yield from ((layer, change, position in used) for position, change in enumerate(layer.changes))


def _used_positions(layer: Layer, asked: set[tuple[Name, bool]]) -> set[int]:
    used = set()
    for name, is_open in asked:
        for position in layer.positions(name):
            change = layer.changes[position]
            seen = seen_from(name, change)
            if (seen and (is_open or not seen.name)) or (change.pattern and len(change.name) < len(name)):
                used.add(position)
    return used
