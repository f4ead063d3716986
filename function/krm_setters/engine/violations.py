"""What is wrong with the values themselves: those that break their schema, and those that nothing uses."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

from krm_setters.diagnostics import Diagnostic, Failure, Severity, has_errors, suggestions
from krm_setters.engine.field_values import takes_entries
from krm_setters.engine.index import Index
from krm_setters.names import Name, NameSet, join_name, prefixes, split_name
from krm_setters.setters.changes import Change, Origin
from krm_setters.setters.fold import seen_from
from krm_setters.setters.layer import Layer
from krm_setters.yaml.paths import Path, show_path
from krm_setters.yaml.values import Value


def violations(index: Index) -> list[Diagnostic]:
    """The values that break a schema. A setter that could not be worked out is reported once."""
    failed = NameSet(name for problem in index.problems for name in problem.setters)
    try:
        found = [problem for layer in index.layers if layer.schema.root for problem in _violations(index, layer)]
    except Failure as failure:
        return list(failure.diagnostics)
    return [problem for problem in found if not failed.touches_any(problem.setters)]


def _violations(index: Index, layer: Layer) -> Iterator[Diagnostic]:
    def value_of(name: Name) -> Value | None:
        setting = index.setting(name, (layer,))
        return setting.value if setting else None

    for path, finding in layer.schema.violations((change.name for change in layer.changes), value_of):
        if not path:
            yield finding._replace(place=layer.config.place("schema"), value="")
            continue
        top = split_name(str(path[0]))
        name = top + tuple(map(str, takewhile(lambda step: isinstance(step, str), path[1:])))
        # A setter that only `add` gives has its value in its fields, and is validated there.
        if value_of(top) is not None or not layer.gives(top):
            setting = next(filter(None, (index.setting(holder, (layer,)) for holder in prefixes(name))), None)
            place = setting.origin.place if setting else layer.config.place("schema", "required")
            place = place or layer.config.place("schema", "properties", path[0])
            yield finding._replace(message=f"setter {_spelt(path)}: {finding.message}", place=place, setters=(name,))


def _spelt(path: Path) -> str:
    """A path that starts with the text of a name."""
    inner = show_path(path[1:])
    return f"{path[0]}{'.' if inner[:1] not in ('', '[') else ''}{inner}"


def unused_values(index: Index, argument_severity: Severity) -> Iterator[Diagnostic]:
    snapshot = index.snapshot
    if has_errors(snapshot.marker_problems):
        return
    unused = _unused_changes(index)
    marked = list(map(join_name, snapshot.marked_names)) if unused else []
    for (change, layer), hint in zip(unused, suggestions((join_name(c.name) for c, _ in unused), marked), strict=False):
        if change.name[-1].endswith(("+", "-")):
            hint = "; a function takes += and -= as add and remove in an ApplySetters"
        where = " in the resources that its selectors pick" if index.stack.steps[layer].has_selectors else ""
        message = f"no marker uses the setter {join_name(change.name)!r}{where}{hint}"
        severity = argument_severity if change.origin == Origin("argument") else "warning"
        yield Diagnostic(severity, "unused-value", message, change.origin.place, (change.name,))


def _unused_changes(index: Index) -> list[tuple[Change, Layer]]:
    asked: dict[Layer, set[tuple[Name, bool]]] = defaultdict(set)
    for pattern, reach, is_open in {(f.pattern, index.reaching(f), takes_entries(f)) for f in index.snapshot.fields}:
        for layer in reach:
            asked[layer].update((name, is_open) for name in pattern.names)
    unused: dict[object, tuple[Change, Layer]] = {}
    used_from_outside: set[Name] = set()  # Such a value joins several layers, and one use is enough.
    for layer in index.layers:
        used = _used_positions(layer, asked[layer] | {(name, True) for name in layer.inputs})
        for position, change in enumerate(layer.changes):
            is_outside = change.origin.is_outside
            if position in used and is_outside:
                used_from_outside.add(change.name)
            elif position not in used and not change.is_optional and (is_outside or not index.snapshot.is_partial):
                unused[change.name if is_outside else (layer, change.name)] = change, layer
    return [found for key, found in unused.items() if key not in used_from_outside]


def _used_positions(layer: Layer, asked: set[tuple[Name, bool]]) -> set[int]:
    used = set()
    for name, is_open in asked:
        for position in layer.positions(name):
            change = layer.changes[position]
            seen = seen_from(name, change)
            if (seen and (is_open or not seen.name)) or (change.pattern and len(change.name) < len(name)):
                used.add(position)
    return used
