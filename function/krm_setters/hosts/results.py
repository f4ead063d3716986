"""Diagnostics as the `results` of a ResourceList."""

from collections.abc import Iterable
from functools import lru_cache

from krm_setters.diagnostics import Diagnostic
from krm_setters.kube.resources import documents_in
from krm_setters.places import Place, Resource
from krm_setters.yaml.paths import Path, show_path
from krm_setters.yaml.scalars import quoted


def spell_results(diagnostics: Iterable[Diagnostic], root: str) -> list[str]:
    """Every string is quoted, since kpt retypes one that is not. File paths are given from `root`."""
    results = []
    for diagnostic in diagnostics:
        place = diagnostic.place
        where = _resource_lines(place.resource or resource_at(place), root) + _field_line(place.path) if place else ""
        message, tags = _message(diagnostic.text, diagnostic.severity), _tags(diagnostic.code, diagnostic.setters)
        results.append(f"{message}{where}{tags}")
    return results


def resource_at(place: Place) -> Resource | None:
    """The YAML layer reports only an offset."""
    if place.resource or place.source.shape == "resource-list":
        return place.resource
    if place.source.holder:
        outer, slot = place.source.holder
        return resource_at(Place(outer, slot.node.start_mark.index))
    return next(documents_in(place.source)).resource if place.source.shape == "item" else None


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
def _tags(code: str, setters: tuple[str, ...]) -> str:
    setter = f", setter: {quoted(','.join(dict.fromkeys(setters)))}" if setters else ""
    return f"  tags: {{code: {code}{setter}}}\n"
