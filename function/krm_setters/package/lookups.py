"""`valuesFrom`: values that a configuration reads from its package."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from krm_setters import __version__
from krm_setters.diagnostics import Diagnostic, Failure, error, reading
from krm_setters.kube.resources import Document, is_named, without_host_annotations
from krm_setters.package.package import Package, folders_of
from krm_setters.package.pipeline import kptfiles
from krm_setters.places import Place
from krm_setters.values.config import Argument, Config, config_map_data
from krm_setters.values.names import split_name
from krm_setters.values.setters import LookedUp, Setters
from krm_setters.yaml.loading import as_collection, load
from krm_setters.yaml.paths import Path, parse_query, select
from krm_setters.yaml.values import Entries, Items, Text, Value, entries_at, items_at, string, string_at, value_at

CLUSTER_FACTS = "cluster-facts"
_FACTS_REFERENCE = Entries({"kind": Text("ConfigMap"), "name": Text(CLUSTER_FACTS)})
_REF = "configMapRef"
_ITEM_SOURCES = ("fieldPath", "kubernetesVersion", "kubernetesAPIs", "functionVersion")


def setters_of(package: Package, config: Config, arguments: Sequence[Argument] = ()) -> Setters:
    """With the fields that `valuesFrom` reads taken as they stand."""
    lookups = _Lookups(package, config)
    for index, entry in enumerate(items_at(config.body, "valuesFrom")):
        lookups.read(entry, ("valuesFrom", index))
    return Setters(config, arguments, lookups.found, lookups.problems)


def bare_version(version: str) -> str:
    """v1.31.2-gke.100 is 1.31.2."""
    return version.removeprefix("v").replace("+", "-").partition("-")[0]


class _Unresolved(Exception):
    pass


class _Lookups:
    def __init__(self, package: Package, config: Config) -> None:
        self.package, self.config = package, config
        self.found: list[LookedUp] = []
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

    def _add(self, name: str, values: Iterator[LookedUp], path: Path) -> None:
        try:
            self.found += list(values)
        except _Unresolved as problem:
            message = f"setter {name}: {problem}" if name else str(problem)
            self.problems.append(error("unresolved-source", message, self.config.place(*path), *filter(None, [name])))
        except Failure as failure:
            self.problems += failure.diagnostics

    def _config_map(self, prefix: str, reference: Entries, place: Place | None) -> Iterator[LookedUp]:
        document = self._resource(reference)
        with reading(document.source):
            data = entries_at(document.value(), "data")
        for key, value in config_map_data(data):
            name = split_name(f"{prefix}.{key}" if prefix else key)
            yield LookedUp(name, value, place, document.place(value.origin, ("data", key)), is_optional=True)

    def _item(self, name: str, item: Entries, place: Place | None) -> Iterator[LookedUp]:
        sources = [source for source in _ITEM_SOURCES if source in item]
        if len(sources) != 1 or ("resourceRef" in item and sources != ["fieldPath"]):
            raise _Unresolved(f"an item takes one of {', '.join(_ITEM_SOURCES)}, and resourceRef only with fieldPath")
        origin = None
        match sources[0]:
            case "fieldPath":
                value, origin = self._field(item)
            case "kubernetesVersion":
                value = string(bare_version(str(self._fact(item, "kubernetesVersion", "version"))))
            case "kubernetesAPIs":
                value = self._fact(item, "kubernetesAPIs", "groupVersions")
                value = as_collection(str(value)) or Text("") if isinstance(value, Text) else value
                if not isinstance(value, Items):
                    raise _Unresolved(f"kubernetesAPIs in the ConfigMap {CLUSTER_FACTS} is not a list")
            case _:
                value = string(__version__)
        yield LookedUp(split_name(name), value, place, origin)

    def _field(self, item: Entries) -> tuple[Value, Place]:
        if reference := entries_at(item, "resourceRef"):
            document = self._resource(reference)
        elif own := self._kptfiles.get(self.package.folder):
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
    def _kptfiles(self) -> dict[str, Document]:
        return kptfiles(self.package)

    @cached_property
    def _by_word(self) -> dict[str, list[Document]]:
        """The resources that any entry may ask for, found in one pass."""
        entries = items_at(self.config.body, "valuesFrom")
        items = [item for entry in entries for item in items_at(entry, "downwardAPI", "items")]
        references = [_FACTS_REFERENCE, *(_config_map_reference(entry) for entry in entries if value_at(entry, _REF))]
        references += filter(None, (entries_at(item, "resourceRef") for item in items))
        found: dict[str, list[Document]] = {_word(reference): [] for reference in references}
        for document in self.package.find(found.keys(), lambda r: not found.keys().isdisjoint((r.name, r.kind, ""))):
            for word in found.keys() & {document.resource.name, document.resource.kind, ""}:
                found[word].append(document)
        return found

    def _candidates(self, reference: Entries) -> list[Document]:
        found = [document for document in self._by_word[_word(reference)] if is_named(document.resource, reference)]
        subpackages = self._kptfiles.keys() - {self.package.folder} if len(found) > 1 else set()
        return [document for document in found if subpackages.isdisjoint(folders_of(document.resource.file))] or found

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
