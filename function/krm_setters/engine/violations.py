"""Finds the values that break their setters' schema."""

from collections.abc import Iterator
from itertools import takewhile

from krm_setters.diagnostics import Diagnostic, Failure
from krm_setters.engine.index import Index
from krm_setters.names import Name, NameSet, prefixes, split_name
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
