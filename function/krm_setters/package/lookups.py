"""`valuesFrom`: values that a configuration reads from its package."""

from collections.abc import Iterator
from functools import cached_property

from krm_setters import __version__
from krm_setters.diagnostics import Diagnostic, Failure, error, reading
from krm_setters.kube.resources import Document, is_named, without_host_annotations
from krm_setters.names import split_name
from krm_setters.package.files import Files, folders_of
from krm_setters.package.pipeline import Step
from krm_setters.places import Place
from krm_setters.setters.changes import Change, Origin, by_entry
from krm_setters.setters.config import Config, config_map_data
from krm_setters.yaml.loading import as_collection, load
from krm_setters.yaml.paths import Path
from krm_setters.yaml.queries import parse_query, select
from krm_setters.yaml.values import Entries, Items, Text, Value, entries_at, items_at, string, string_at, value_at

CLUSTER_FACTS = "cluster-facts"
_FACTS_REFERENCE = Entries({"kind": Text("ConfigMap"), "name": Text(CLUSTER_FACTS)})
_REF = "configMapRef"
_ITEM_SOURCES = ("fieldPath", "kubernetesVersion", "kubernetesAPIs", "functionVersion")


def look_up(
    files: Files, kptfiles: dict[str, Document], step: Step, config: Config
) -> tuple[list[Change], list[Diagnostic]]:
    """The values as their fields hold them now, and the entries that give none."""
    lookups = _Lookups(files, kptfiles, step, config)
    for index, entry in enumerate(items_at(config.body, "valuesFrom")):
        lookups.read(entry, ("valuesFrom", index))
    return lookups.found, lookups.problems


def bare_version(version: str) -> str:
    """The version without its `v` and its suffix: v1.31.2-gke.100 is 1.31.2."""
    return version.removeprefix("v").replace("+", "-").partition("-")[0]


class _Unresolved(Exception):
    pass


class _Lookups:
    def __init__(self, files: Files, kptfiles: dict[str, Document], step: Step, config: Config) -> None:
        self.files, self.kptfiles, self.step, self.config = files, kptfiles, step, config
        self.found: list[Change] = []
        self.problems: list[Diagnostic] = []

    def read(self, entry: Value, path: Path) -> None:
        prefix = string_at(entry, "name")
        if len(entries_at(entry).keys() & {_REF, "downwardAPI"}) != 1:
            self.problems.append(self.config.fault("an entry takes either configMapRef or downwardAPI", *path))
        elif value_at(entry, _REF):
            self._add(prefix, self._config_map(prefix, _config_map_reference(entry), self.config.place(*path)), path)
        for index, item in enumerate(items_at(entry, "downwardAPI", "items")):
            name = ".".join(filter(None, (prefix, string_at(item, "name"))))
            item_path = (*path, "downwardAPI", "items", index)
            self._add(name, self._item(name, entries_at(item), self.config.place(*item_path)), item_path)

    def _add(self, name: str, values: Iterator[Change], path: Path) -> None:
        try:
            self.found += [entry for change in values for entry in by_entry(change)]
        except _Unresolved as problem:
            message = f"setter {name}: {problem}" if name else str(problem)
            names = [split_name(name)] if name else []
            self.problems.append(error("unresolved-source", message, self.config.place(*path), *names))
        except Failure as failure:
            self.problems += failure.diagnostics

    def _config_map(self, prefix: str, reference: Entries, place: Place | None) -> Iterator[Change]:
        document = self._resource(reference)
        with reading(document.source):
            data = entries_at(document.value(), "data")
        for key, value in config_map_data(data):
            name = split_name(f"{prefix}.{key}" if prefix else key)
            origin = Origin("look-up", place, document.place(value.origin, ("data", key)))
            yield Change(name, "assign", value, origin, is_optional=True)

    def _item(self, name: str, item: Entries, place: Place | None) -> Iterator[Change]:
        sources = [source for source in _ITEM_SOURCES if source in item]
        if len(sources) != 1 or ("resourceRef" in item and sources != ["fieldPath"]):
            raise _Unresolved(f"an item takes one of {', '.join(_ITEM_SOURCES)}, and resourceRef only with fieldPath")
        read_from = None
        match sources[0]:
            case "fieldPath":
                value, read_from = self._field(item)
            case "kubernetesVersion":
                value = string(bare_version(str(self._fact(item, "kubernetesVersion", "version"))))
            case "kubernetesAPIs":
                value = self._fact(item, "kubernetesAPIs", "groupVersions")
                value = as_collection(str(value)) or Text("") if isinstance(value, Text) else value
                if not isinstance(value, Items):
                    raise _Unresolved(f"kubernetesAPIs in the ConfigMap {CLUSTER_FACTS} is not a list")
            case _:
                value = string(__version__)
        yield Change(split_name(name), "assign", value, Origin("look-up", place, read_from))

    def _field(self, item: Entries) -> tuple[Value, Place]:
        if reference := entries_at(item, "resourceRef"):
            document = self._resource(reference)
        elif (own := self.kptfiles.get(self.step.folder)) and self._is_shown(own):
            document = own
        else:
            raise _Unresolved("fieldPath reads the package's Kptfile, and none is visible; name a resourceRef")
        spelt = string_at(item, "fieldPath")
        try:
            matches = select(document.node, parse_query(spelt))
        except ValueError as problem:
            raise _Unresolved(str(problem)) from None
        if len(matches) != 1:
            where = f"{document.resource.kind} {document.resource.name}"
            raise _Unresolved(f"fieldPath {spelt} matches {len(matches) or 'no'} fields of {where}")
        path, node = matches[0]
        with reading(document.source):
            return without_host_annotations(load(node), path), document.place(node, path)

    def _fact(self, item: Entries, fact: str, override: str) -> Value:
        value = value_at(item, fact, override)
        if value is None and self._candidates(_FACTS_REFERENCE):
            document = self._resource(_FACTS_REFERENCE)
            with reading(document.source):
                value = value_at(document.value(), "data", fact)
        if value is None:
            raise _Unresolved(
                f"the package does not record {fact}; run `krm-setters cluster-facts`, or give `{override}`"
            )
        return value

    @cached_property
    def _by_word(self) -> dict[str, list[Document]]:
        """The resources that any entry may ask for, found in one pass."""
        entries = items_at(self.config.body, "valuesFrom")
        items = [item for entry in entries for item in items_at(entry, "downwardAPI", "items")]
        references = [_FACTS_REFERENCE, *(_config_map_reference(entry) for entry in entries if value_at(entry, _REF))]
        references += filter(None, (entries_at(item, "resourceRef") for item in items))
        found: dict[str, list[Document]] = {_word(reference): [] for reference in references}
        for document in filter(self._is_shown, self.files.mentioning(found.keys(), self.step.folder)):
            for word in found.keys() & {document.resource.name, document.resource.kind, ""}:
                found[word].append(document)
        return found

    def _candidates(self, reference: Entries) -> list[Document]:
        found = [document for document in self._by_word[_word(reference)] if is_named(document.resource, reference)]
        return list(filter(self._is_own, found)) or found

    def _is_shown(self, document: Document) -> bool:
        return self.step.sees(document, self.kptfiles.keys())

    def _is_own(self, document: Document) -> bool:
        """Whether the resource is in the step's own package, and not in a subpackage."""
        packages = (folder for folder in folders_of(document.resource.file) if folder in self.kptfiles)
        return len(next(packages, "")) <= len(self.step.folder)

    def _resource(self, reference: Entries) -> Document:
        found = self._candidates(reference)
        if len(found) != 1:
            described = ", ".join(f"{key} {text}" for key, text in sorted(reference.items()))
            raise _Unresolved(f"{len(found) or 'no'} resources of the package have {described}")
        return found[0]


def _config_map_reference(entry: Value) -> Entries:
    return Entries({**entries_at(entry, _REF), "kind": Text("ConfigMap")})


def _word(reference: Entries) -> str:
    """A text that the resource's source must hold."""
    return string_at(reference, "name") or string_at(reference, "kind")
