"""Finds the values that nothing uses."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from krm_setters.diagnostics import Diagnostic, Severity, has_errors, suggestions, warning
from krm_setters.engine.field_values import takes_entries
from krm_setters.engine.index import Index
from krm_setters.names import Name, join_name
from krm_setters.setters.changes import Change
from krm_setters.setters.fold import seen_from
from krm_setters.setters.layer import Layer

_SELECTED = " in the resources that its selectors pick"


def unused_values(indexes: Sequence[Index], left_over: Sequence[Change], in_records: bool = True) -> list[Diagnostic]:
    """`left_over` are the outside values that no package took. An argument among them all is an error."""
    if any(has_errors(index.snapshot.marker_problems) for index in indexes):
        return []
    unused: dict[object, tuple[Change, str]] = {change.name: (change, "") for change in left_over}
    used_from_outside: set[Name] = set()  # Such a value joins several layers, and one use is enough.
    for index in indexes:
        for layer, change, is_used in _uses(index):
            where = _SELECTED if index.stack.steps[layer].has_selectors else ""
            if change.origin.is_outside and is_used:
                used_from_outside.add(change.name)
            elif change.origin.is_outside:
                unused[change.name] = change, where
            elif in_records and not (is_used or change.is_optional or index.snapshot.is_partial):
                unused[layer, change.name] = change, where
    found = [pair for key, pair in unused.items() if key not in used_from_outside]
    return list(_reports(found, indexes)) if found else []


def _reports(unused: list[tuple[Change, str]], indexes: Sequence[Index]) -> Iterator[Diagnostic]:
    if shared := [change for change, _ in unused if change.origin.is_shared]:
        yield unused_shared_values(shared)
    named = [(change, where) for change, where in unused if not change.origin.is_shared]
    marked = {join_name(name) for index in indexes for name in index.snapshot.marked_names}
    # A pipeline may give every package the same arguments.
    of_arguments: Severity = "warning" if indexes[0].snapshot.is_resource_list else "error"
    for (change, where), hint in zip(named, suggestions((join_name(c.name) for c, _ in named), marked), strict=False):
        if change.name[-1].endswith(("+", "-")):
            hint = "; a function takes += and -= as add and remove in an ApplySetters"
        message = f"no marker uses the setter {join_name(change.name)!r}{where}{hint}"
        severity = of_arguments if change.origin.is_outside and not change.origin.place else "warning"
        yield Diagnostic(severity, "unused-value", message, change.origin.place, (change.name,))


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
