"""The sources of a package tree, and the part of them that one configuration sees."""

from __future__ import annotations

import posixpath
from collections import ChainMap, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping, Set
from contextlib import suppress
from functools import cached_property
from itertools import chain

from krm_setters.diagnostics import Diagnostic, Failure, reading
from krm_setters.kube.resources import Document, documents_in
from krm_setters.markers.scanning import Field, Scan, scan
from krm_setters.places import Resource, Source
from krm_setters.yaml.paths import Path

Selector = Callable[[Document], bool]
_MOST_WORDS = 100  # Looking for more than these in a text costs as much as parsing it.


def folders_of(file: str) -> Iterator[str]:
    """The folders that hold a file, from the nearest to "", the root."""
    while file:
        file = file.rpartition("/")[0]
        yield file


def is_inside(file: str, folder: str) -> bool:
    return not folder or file.startswith(folder + "/")


class _Store:
    """The sources as they were read, and what has been parsed. All versions and views of a package share one."""

    def __init__(self, sources: Iterable[Source], context: frozenset[str], is_partial: bool) -> None:
        self.sources = {source.name: source for source in sources}
        self.context, self.is_partial = context, is_partial
        self.scans: dict[Source, Scan] = {}
        self._resources: dict[Source, list[Resource]] = {}
        self._documents: dict[tuple[Source, Path], Document] = {}
        self.items_by_file: dict[str, dict[str, list[str]]] = {}

    def resources(self, source: Source) -> list[Resource]:
        if source not in self._resources:
            with reading(source):
                self._resources[source] = [document.resource for document in documents_in(source)]
        return self._resources[source]

    def documents(self, source: Source, wanted: Callable[[Resource], bool]) -> list[Document]:
        """Only the wanted trees are kept, since trees take thirty times the room of their text."""
        addresses = [resource.address for resource in self.resources(source) if wanted(resource)]
        if missing := {address for address in addresses if (source, address) not in self._documents}:
            for document in documents_in(source):
                if document.resource.address in missing:
                    self._documents[source, document.resource.address] = document
        return [self._documents[source, address] for address in addresses]

    @cached_property
    def names_by_folder(self) -> Mapping[str, list[str]]:
        index = defaultdict(list)
        for name, source in self.sources.items():
            files = [name] if source.shape == "file" else [resource.file for resource in self.resources(source)]
            for folder in {folder for file in files for folder in folders_of(file)}:
                index[folder].append(name)
        return index


class Package:
    """Immutable: an edit or a narrower view is another Package."""

    def __init__(
        self, store: _Store, folder: str, edited: Mapping[str, Source], selects: Selector | None, is_top: bool
    ) -> None:
        self._store, self.folder, self._edited, self._selects, self._is_top = store, folder, edited, selects, is_top

    @classmethod
    def of(cls, sources: Iterable[Source], context: Iterable[str] = (), is_partial: bool = False) -> Package:
        """The sources named in `context` are read for their values, but not for their markers."""
        return cls(_Store(sources, frozenset(context), is_partial), "", {}, None, True)

    @property
    def is_partial(self) -> bool:
        """Whether the values may be meant for files that this run does not cover."""
        return self._store.is_partial

    @property
    def has_selectors(self) -> bool:
        return self._selects is not None

    def rooted_at(self, folder: str) -> Package:
        """For a host that names files from above the package's own folder."""
        return Package(self._store, folder, self._edited, self._selects, True)

    def within(self, folder: str, selects: Selector | None = None) -> Package:
        return Package(self._store, folder, self._edited, selects, self._is_top and folder == self.folder)

    def with_edits(self, edited: MutableMapping[str, Source]) -> Package:
        layers = ChainMap(edited, dict(self._edited)) if self._edited else edited
        return Package(self._store, self.folder, layers, self._selects, self._is_top)

    def with_new(self, *sources: Source) -> Package:
        package = Package.of([*self.sources, *sources], self._store.context, self.is_partial)
        package._store.scans = self._store.scans
        return package

    def source(self, name: str) -> Source | None:
        return self._edited.get(name) or self._store.sources.get(name)

    @cached_property
    def sources(self) -> list[Source]:
        store = self._store
        names = store.sources if self._is_top else store.names_by_folder.get(self.folder, ())
        return [self._edited.get(name) or store.sources[name] for name in names]

    @cached_property
    def covered(self) -> list[Source]:
        """The sources whose markers count."""
        return [source for source in self.sources if self.covers(source)]

    def covers(self, source: Source) -> bool:
        return source.name not in self._store.context

    def scan(self, source: Source) -> Scan:
        scans = self._store.scans
        return scans.get(source) or scans.setdefault(source, scan(source))

    def fields_in(self, source: Source) -> list[Field]:
        fields = self.scan(source).fields
        if not self._is_top:
            fields = [field for field in fields if is_inside(field.resource.file, self.folder)]
        if self._selects and fields:
            selected = {document.resource.address for document in documents_in(source) if self.shows(document)}
            fields = [field for field in fields if field.resource.address in selected]
        return fields

    @cached_property
    def fields(self) -> list[Field]:
        return list(chain.from_iterable(map(self.fields_in, self.covered)))

    @cached_property
    def field_keys(self) -> set[object]:
        return {field.key for field in self.fields}

    @cached_property
    def marker_problems(self) -> list[Diagnostic]:
        return [problem for source in self.covered for problem in self.scan(source).diagnostics]

    @property
    def ignored_markers(self) -> list[Diagnostic]:
        """The problems that count whichever setters are given."""
        return [problem for problem in self.marker_problems if not problem.setters]

    def shows(self, document: Document) -> bool:
        is_below = self._is_top or is_inside(document.resource.file, self.folder)
        return is_below and (not self._selects or self._selects(document))

    def documents(self, source: Source, wanted: Callable[[Resource], bool]) -> list[Document]:
        """Those of one source that are in view. Raises Failure if it does not parse."""
        return list(filter(self.shows, self._store.documents(source, wanted)))

    def find(self, words: Set[str], wanted: Callable[[Resource], bool]) -> list[Document]:
        """Only sources that hold one of the words are parsed. A file with no marker need not be YAML at all."""
        found = []
        for source in self.sources:
            if len(words) > _MOST_WORDS or any(word in source.text for word in words):
                with suppress(Failure):
                    found += self.documents(source, wanted)
        return found

    def documents_at(self, file: str) -> list[Document] | None:
        """None if there is no such file. Raises Failure if it does not parse."""
        store = self._store
        names = [file] if file in store.sources else self._items_of(file)
        sources = filter(None, map(self.source, names))
        return (
            [doc for source in sources for doc in store.documents(source, lambda r: r.file == file)] if names else None
        )

    def _items_of(self, file: str) -> list[str]:
        store, base = self._store, posixpath.basename(file)
        if base not in store.items_by_file:
            index = store.items_by_file[base] = defaultdict(list)
            for name, source in store.sources.items():
                if source.shape != "file" and base in source.text:
                    for found in {resource.file for resource in store.resources(source)}:
                        index[found].append(name)
        return store.items_by_file[base].get(file, [])
