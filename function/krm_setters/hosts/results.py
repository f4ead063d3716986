"""Diagnostics as the `results` of a ResourceList. Strings are quoted, or kpt would retype them."""

from collections.abc import Iterator
from functools import cache
from itertools import chain

from krm_setters.diagnostics import Diagnostic
from krm_setters.engine.finish import Result
from krm_setters.names import join_name
from krm_setters.places import Resource
from krm_setters.yaml.paths import Path, show_path
from krm_setters.yaml.scalars import quoted

_Entry = tuple[Diagnostic, Resource | None, Path]


def spell_results(result: Result, root: str) -> list[str]:
    """One element of `results` for each diagnostic and each field that is set, with file paths from `root`."""
    # Most lines stand many times, so each is spelt once.
    own_lines, field_line = cache(_own_lines), cache(_field_line)
    last_resource, resource_lines = None, ""
    results = []
    for diagnostic, resource, path in _entries(result):
        if resource is not last_resource:
            last_resource, resource_lines = resource, _resource_lines(resource, root) if resource else ""
        message, tags = own_lines(diagnostic)
        results.append(f"{message}{resource_lines}{field_line(path)}{tags}")
    return results


def _entries(result: Result) -> Iterator[_Entry]:
    problems = ((d, d.place.resource, d.place.path) if d.place else (d, None, ()) for d in result.diagnostics)
    return chain(problems, ((diagnostic, field.resource, field.path) for field, diagnostic in result.fields_set()))


def _own_lines(diagnostic: Diagnostic) -> tuple[str, str]:
    """The lines before a result's place, and those after it."""
    names = ",".join(map(join_name, dict.fromkeys(diagnostic.setters)))
    setter = f", setter: {quoted(names)}" if names else ""
    message = quoted(diagnostic.text, "'")
    return (
        f"- message: {message}\n  severity: {diagnostic.severity}\n",
        f"  tags: {{code: {diagnostic.code}{setter}}}\n",
    )


def _resource_lines(resource: Resource, root: str) -> str:
    api_version, kind, name = quoted(resource.api_version), quoted(resource.kind), quoted(resource.name)
    namespace = f", namespace: {quoted(resource.namespace)}" if resource.namespace else ""
    reference = f"  resourceRef: {{apiVersion: {api_version}, kind: {kind}, name: {name}{namespace}}}\n"
    if not resource.file:
        return reference
    path = resource.file.removeprefix(f"{root}/") if root else resource.file
    return f"{reference}  file: {{path: {quoted(path)}, index: {resource.file_index}}}\n"


def _field_line(path: Path) -> str:
    return f"  field: {{path: {quoted(show_path(path))}}}\n" if path else ""
