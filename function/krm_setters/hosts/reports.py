"""A diagnostic as plain data, with its place as the user knows it."""

from collections.abc import Callable
from typing import NamedTuple

from krm_setters.diagnostics import Diagnostic
from krm_setters.names import join_name
from krm_setters.places import Place
from krm_setters.yaml.paths import show_path


class Location(NamedTuple):
    file: str | None = None
    line: int | None = None
    column: int | None = None
    path: str | None = None  # Of the field, in its resource.


class Report(NamedTuple):
    severity: str
    code: str
    message: str
    file: str | None
    line: int | None
    column: int | None
    path: str | None
    setters: list[str]

    @property
    def where(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part) or "krm-setters"

    @property
    def what(self) -> str:
        return f"{self.path}: {self.message}" if self.path else self.message

    def __str__(self) -> str:
        return f"{self.where}: {self.severity}: {self.what} [{self.code}]"


def locate(place: Place | None, path_of: Callable[[str], str] = str) -> Location:
    """`path_of` turns a source's name into the path that the user knows it by."""
    if not place:
        return Location()
    resource, path = place.resource, show_path(place.path) or None
    if resource and place.outermost().source.shape != "file":
        # An item of a ResourceList has no lines that the user could look up.
        return Location(resource.file or f"{resource.kind} {resource.name}", path=path)
    line, column = (None, None) if place.offset is None else place.source.position(place.offset)
    return Location(path_of(place.source.name), line, column, path)


def report(diagnostic: Diagnostic, path_of: Callable[[str], str] = str) -> Report:
    names = list(map(join_name, dict.fromkeys(diagnostic.setters)))
    return Report(diagnostic.severity, diagnostic.code, diagnostic.text, *locate(diagnostic.place, path_of), names)
