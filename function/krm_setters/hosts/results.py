"""Diagnostics as the `results` of a ResourceList."""

from collections.abc import Iterable
from functools import lru_cache

from krm_setters.diagnostics import Diagnostic
from krm_setters.names import Name, join_name
from krm_setters.places import Resource
from krm_setters.yaml.paths import Path, show_path
from krm_setters.yaml.scalars import quoted


def spell_results(diagnostics: Iterable[Diagnostic], root: str) -> list[str]:
    """One element of `results` for each, with file paths from `root`. Strings are quoted, or kpt would retype them."""
    results = []
    for diagnostic in diagnostics:
        place = diagnostic.place
        where = _resource_lines(place.resource, root) + _field_line(place.path) if place else ""
        message, tags = _message(diagnostic.text, diagnostic.severity), _tags(diagnostic.code, diagnostic.setters)
        results.append(f"{message}{where}{tags}")
    return results


def file_from(root: str, resource: Resource) -> str:
    return resource.file.removeprefix(f"{root}/") if root else resource.file


@lru_cache(maxsize=4096)
def _message(text: str, severity: str) -> str:
    return "- message: " + quoted(text, "'") + f"\n  severity: {severity}\n"


@lru_cache(maxsize=1)
def _resource_lines(resource: Resource | None, root: str) -> str:
    if not resource:
        return ""
    api_version, kind, name = quoted(resource.api_version), quoted(resource.kind), quoted(resource.name)
    namespace = f", namespace: {quoted(resource.namespace)}" if resource.namespace else ""
    file = (
        f"  file: {{path: {quoted(file_from(root, resource))}, index: {resource.file_index}}}\n"
        if resource.file
        else ""
    )
    return f"  resourceRef: {{apiVersion: {api_version}, kind: {kind}, name: {name}{namespace}}}\n{file}"


@lru_cache(maxsize=4096)
def _field_line(path: Path) -> str:
    return f"  field: {{path: {quoted(show_path(path))}}}\n" if path else ""


@lru_cache(maxsize=4096)
def _tags(code: str, setters: tuple[Name, ...]) -> str:
    setter = f", setter: {quoted(','.join(map(join_name, dict.fromkeys(setters))))}" if setters else ""
    return f"  tags: {{code: {code}{setter}}}\n"
