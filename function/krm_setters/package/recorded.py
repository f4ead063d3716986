"""The values that a package and its subpackages record."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from krm_setters.diagnostics import Diagnostic, Failure
from krm_setters.markers.scanning import Field
from krm_setters.package.lookups import setters_of
from krm_setters.package.package import Package, folders_of
from krm_setters.package.pipeline import Step, steps
from krm_setters.places import Resource
from krm_setters.values.config import OPERATIONS
from krm_setters.values.names import Name, split_name
from krm_setters.values.setters import Setters
from krm_setters.yaml.paths import Path


class Record(NamedTuple):
    step: Step
    setters: Setters


class Recorded:
    """Records that cannot be read are left out, and their errors kept: to some callers, records are only hints."""

    def __init__(self, package: Package) -> None:
        self.records: list[Record] = []
        self.problems: list[Diagnostic] = []
        self._by_folder: dict[str, list[Setters]] = defaultdict(list)
        self._selective: dict[Setters, Package] = {}
        self._by_document: dict[tuple[str, Path], list[Setters]] = defaultdict(list)
        try:
            for step in steps(package):
                self._read(package, step)
        except Failure as failure:
            self.problems += failure.diagnostics
        self.own = [record for record in self.records if record.step.folder == package.folder]

    def _read(self, package: Package, step: Step) -> None:
        try:
            config = step.config(package)
            if OPERATIONS[config.kind] != "apply":
                return
            setters = setters_of(view := step.view(package), config)
        except Failure as failure:
            self.problems += failure.diagnostics
            return
        self.records.append(Record(step, setters))
        self._by_folder[step.folder].append(setters)
        if view.has_selectors:
            self._selective[setters] = view
        if config.document:
            self._by_document[config.document.source.name, config.document.resource.address].append(setters)

    def require(self) -> None:
        if self.problems:
            raise Failure(*self.problems)

    def around(self, resource: Resource) -> list[Setters]:
        """Those of the resource's own and enclosing packages, the one that wins first."""
        folders = reversed(list(folders_of(resource.file or "-")))
        return [setters for folder in folders for setters in reversed(self._by_folder.get(folder, ()))]

    def reaching(self, field: Field) -> list[Setters]:
        """Those around the field, less the ones whose selectors leave it out."""
        around = self.around(field.resource)
        return [s for s in around if s not in self._selective or field.key in self._selective[s].field_keys]

    def is_config(self, source_name: str, resource: Resource) -> bool:
        return (source_name, resource.address) in self._by_document

    def name_at(self, source_name: str, resource: Resource, path: Path) -> Name | None:
        """The setter whose value a field records. Empty for any other part of a configuration, None outside one."""
        for setters in self._by_document.get((source_name, resource.address), ()):
            inline = setters.config.inline_path
            if path[: len(inline)] == inline and path[:1] != ("metadata",):
                keys = path[len(inline) :] if inline else path[1:] if path[0] in NAMED_SECTIONS else ()
                return name_along(keys)
        return None


@lru_cache(maxsize=4)
def recorded_in(package: Package) -> Recorded:
    return Recorded(package)


NAMED_SECTIONS = ("data", "add", "remove", "derived")


def name_along(keys: Path) -> Name:
    """The setter that a path into `data` leads to. Only the first key's dots nest, and elements have no names."""
    name: Name = ()
    for key in keys:
        if isinstance(key, int):
            break
        name += (key,) if name else split_name(key)
    return name
