"""The sources of a run, and what has been parsed of them."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from contextlib import suppress
from functools import cached_property
from typing import Self

from krm_setters.diagnostics import Diagnostic, Failure, reading
from krm_setters.kube.resources import Document, documents_in
from krm_setters.markers.fields import Field
from krm_setters.markers.filters import TAKE_COLLECTIONS
from krm_setters.markers.scanning import UNMARKED, Scan, scan
from krm_setters.names import Name, NameSet
from krm_setters.places import Source
from krm_setters.yaml.nodes import Collection

_MOST_WORDS = 100  # Looking for more than these in a text costs as much as parsing it.


def folders_of(file: str) -> Iterator[str]:
    """The folders that hold a file, from the nearest to "", the root."""
    while file := file.rpartition("/")[0]:
        yield file
    yield ""


def is_inside(file: str, folder: str) -> bool:
    return not folder or file.startswith(folder + "/")


class Files:
    """Immutable: an edit gives other Files, which parse only what is new."""

    def __init__(
        self, sources: Iterable[Source], context: Iterable[str] = (), is_partial: bool = False, folder: str = ""
    ) -> None:
        self.sources = {source.name: source for source in sources}
        self.folder = folder  # The one that holds them all.
        self.context = frozenset(context)  # Sources that are read for their values, and never changed.
        self.is_partial = is_partial  # Whether the values may be meant for files that the run does not cover.
        self._scans: dict[Source, Scan] = {}
        self._documents: dict[Source, list[Document]] = {}
        self._heads: dict[Source, list[Document]] = {}
        self._items_by_base_name: dict[str, dict[str, list[Document]]] = {}

    def with_sources(self, sources: Iterable[Source], as_context: bool = False) -> Self:
        """With these sources added, or in place of those that have their names."""
        sources = list(sources)
        other = self.subset([*self.sources.values(), *sources], self.folder)
        if as_context:
            other.context |= {source.name for source in sources}
        return other

    def subset(self, sources: Iterable[Source], folder: str) -> Self:
        other = type(self)(sources, self.context, self.is_partial, folder)
        other._scans, other._documents, other._heads = self._scans, self._documents, self._heads
        return other

    def changed_from(self, before: "Files") -> dict[str, Source]:
        """The sources that are new, or have other text."""
        olds = before.sources
        return {name: new for name, new in self.sources.items() if name not in olds or olds[name].text != new.text}

    @cached_property
    def covered(self) -> list[Source]:
        """The sources whose markers count."""
        return [source for name, source in self.sources.items() if name not in self.context]

    def below(self, folder: str) -> list[Source]:
        """The sources that may have resources in a folder. An item of a ResourceList may be from any."""
        return self._by_folder["" if self.is_resource_list else folder]

    @cached_property
    def _by_folder(self) -> dict[str, list[Source]]:
        found = defaultdict(list)
        for name, source in self.sources.items():
            for folder in folders_of(name):
                found[folder].append(source)
        return found

    @cached_property
    def is_resource_list(self) -> bool:
        return not any(source.shape == "file" for source in self.sources.values())

    def scan(self, source: Source) -> Scan:
        return self._scans.get(source) or self._scans.setdefault(source, scan(source))

    @cached_property
    def scans(self) -> dict[Source, Scan]:
        """Of the sources that have anything like a marker, covered or not."""
        return {source: found for source in self.sources.values() if (found := self.scan(source)) is not UNMARKED}

    def fields_in(self, sources: Iterable[Source]) -> list[Field]:
        return [field for source in sources for field in self.scan(source).fields]

    @cached_property
    def fields(self) -> list[Field]:
        return [
            field for source, found in self.scans.items() if source.name not in self.context for field in found.fields
        ]

    def fields_of(self, names: NameSet) -> list[Field]:
        """The fields that are marked with one of these setters, with a map around one, or with an entry of one."""
        patterns = {pattern for pattern in {field.pattern for field in self.fields} if names.touches_any(pattern.names)}
        return [field for field in self.fields if field.pattern in patterns]

    @cached_property
    def marked_names(self) -> set[Name]:
        return {name for pattern in {field.pattern for field in self.fields} for name in pattern.names}

    @cached_property
    def collection_fields(self) -> dict[Name, Field]:
        """For each setter, the first field that holds it as a list or map."""
        fields = [field for field in reversed(self.fields) if isinstance(field.slot.node, Collection)]
        return {field.pattern.sole_name: field for field in fields if field.pattern.sole_name}

    @cached_property
    def collection_names(self) -> set[Name]:
        """The setters that a field or a filter takes as a list or map."""
        placeholders = (placeholder for field in self.fields for placeholder in field.pattern.placeholders)
        return {
            *self.collection_fields,
            *(p.name for p in placeholders if p.filters and p.filters[0] in TAKE_COLLECTIONS),
        }

    @cached_property
    def marker_problems(self) -> list[Diagnostic]:
        return [p for source, found in self.scans.items() if source.name not in self.context for p in found.diagnostics]

    @property
    def ignored_markers(self) -> list[Diagnostic]:
        """The problems that count whichever setters are given."""
        return [problem for problem in self.marker_problems if not problem.setters]

    def documents(self, source: Source) -> list[Document]:
        """The resources of a source that values are read from. Their trees are kept. Raises Failure."""
        if source not in self._documents:
            with reading(source):
                self._documents[source] = list(documents_in(source))
        return self._documents[source]

    def mentioning(self, words: Set[str], folder: str) -> Iterator[Document]:
        """The resources of the sources that hold one of the words. A file with no marker need not be YAML at all."""
        for source in self.below(folder):
            if len(words) > _MOST_WORDS or any(word in source.text for word in words):
                with suppress(Failure):
                    yield from self.documents(source)

    def documents_at(self, file: str) -> list[Document] | None:
        """The resources of one file, or None if there is no such file. Raises Failure."""
        if file in self.sources:
            return self.documents(self.sources[file])
        return self._items_named(posixpath.basename(file)).get(file)

    def _items_named(self, base_name: str) -> dict[str, list[Document]]:
        """The items of a ResourceList that may be from files of this name, by file."""
        if base_name not in self._items_by_base_name:
            found = self._items_by_base_name[base_name] = defaultdict(list)
            for source in self.sources.values():
                if source.shape != "file" and base_name in source.text:
                    for document in self.documents(source):
                        found[document.resource.file].append(document)
        return self._items_by_base_name[base_name]
