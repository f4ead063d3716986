"""The one writer of records. It works by setter name, and keeps the form that it finds.

A map may stand under its own name, as YAML or as text, as dotted keys for its entries, or both.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from krm_setters.kube.merging import keeping
from krm_setters.kube.schemas import UNKNOWN, Schema
from krm_setters.names import Name, holders, join_name, split_name
from krm_setters.package.editing import edit_document, map_at
from krm_setters.package.snapshot import Snapshot
from krm_setters.places import Source
from krm_setters.setters.changes import Change, Origin
from krm_setters.setters.config import Config, untyped
from krm_setters.setters.fold import as_map, fold
from krm_setters.setters.layer import Layer
from krm_setters.yaml.loading import as_collection
from krm_setters.yaml.spelling import document as document_text
from krm_setters.yaml.updating import update_text
from krm_setters.yaml.values import Entries, Text, Value, copy_of_maps, entries_at, string, value_at


class Section:
    """The `data`, `derived`, `add` or `remove` of a configuration that is being edited."""

    def __init__(self, document: Entries, config: Config, title: str) -> None:
        self._document, self._path = document, config.path_to(title)
        self._holds_text = config.kind == "ConfigMap"
        self._nests = title != "remove"  # There, `db: [key]` may stand beside `db.list`.
        self._top = entries_at(document, *self._path)
        self._dotted: dict[Name, list[str]] = defaultdict(list)
        for key in self._top:
            self._note_dotted(key)

    def _note_dotted(self, key: str) -> None:
        for holder in holders(split_name(key)):
            self._dotted[holder].append(key)

    def _keys_below(self, name: Name) -> list[str]:
        """The dotted keys that are entries of the setter. Those below a scalar are setters of their own."""
        own = self._top.get(join_name(name))
        is_map = self._nests and (own is None or as_map(own) is not None)
        return [key for key in self._dotted.get(name, ()) if key in self._top] if is_map else []

    def _holder_key(self, name: Name) -> str | None:
        """The key of the nearest map around the setter."""
        return next((key for key in map(join_name, holders(name)) if as_map(self._top.get(key)) is not None), None)

    def get(self, name: Name) -> Value | None:
        keys = [key for key in (self._holder_key(name), join_name(name), *self._keys_below(name)) if key in self._top]
        values = ((key, untyped(self._top[key]) if self._holds_text else self._top[key]) for key in keys if key)
        changes = [Change(split_name(key), "assign", value, Origin("record")) for key, value in values]
        setting = fold(name, changes, takes_entries=self._nests)
        return setting.value if setting else None

    def put(self, name: Name, value: Value, schema: Schema = UNKNOWN) -> None:
        """Gives the setter this value. `schema` tells which elements of a list are still there, with their comments."""
        own_key, dotted = join_name(name), self._keys_below(name) if isinstance(value, Entries) else []
        rest = copy_of_maps(value)
        for key in dotted:
            entry = _pop_entry(rest, split_name(key)[len(name) :])
            if entry is None:
                del self._top[key]
            else:
                self._put_at(key, entry, schema.at(*split_name(key)[len(name) :]))
        holder_key = self._holder_key(name)
        keys = name[len(split_name(holder_key)) :] if holder_key else ()
        if holder_key and (own_key not in self._top or value_at(as_map(self._top[holder_key]), *keys) is not None):
            self._alter(holder_key, partial(_put_entry, keys, value, schema))
        if own_key in self._top:
            self._put_at(own_key, value if isinstance(self._top[own_key], Text) else rest, schema)
        elif dotted and value and not holder_key:
            for key, entry in entries_at(rest).items():
                self._put_at(join_name((*name, key)), entry, schema.at(key))
        elif not holder_key:
            self._put_at(own_key, value, schema)

    def _put_at(self, key: str, value: Value, schema: Schema) -> None:
        old = self._top.get(key)
        if old is None:
            self._top = map_at(self._document, self._path)
            self._note_dotted(key)
        elif value and not isinstance(value, Text) and (not isinstance(old, Text) or as_collection(str(old))):
            self._alter(key, lambda held: keeping(held, value, schema))
            return
        self._top[key] = as_text(value) if self._holds_text else value

    def _alter(self, key: str, change: Callable[[Value], Value]) -> None:
        """Changes a list or map, which may be held as text."""
        old = self._top[key]
        self._top[key] = string(update_text(str(old), change)) if isinstance(old, Text) else change(old)

    def drop(self, name: Name) -> None:
        """Removes the setter, and the section if that leaves it empty."""
        had_entries = bool(self._top)
        for key in self._keys_below(name):
            del self._top[key]
        self._top.pop(join_name(name), None)
        if holder_key := self._holder_key(name):
            _pop_entry(self._top, (holder_key, *name[len(split_name(holder_key)) :]))
        if had_entries and not self._top and len(self._path) == 1:
            self._document.pop(str(self._path[0]), None)

    def entries(self) -> Iterator[tuple[Name, Entries, str]]:
        """Each setter that the section spells out, with the map and the key that hold it."""
        return named_entries(self._top, (), lambda entry: entry)


class RecordEditor:
    """Alters the value of one configuration's document."""

    def __init__(self, layer: Layer, document: Entries) -> None:
        self.layer, self.document = layer, document
        self.has_merges = layer.config.kind == "ApplySetters"
        self.data = Section(document, layer.config, "data")
        # A ConfigMap has none of these, and an inline one shares its document with others.
        own, config = document if self.has_merges else Entries(), Config("ApplySetters")
        self.derived, self.add, self.remove = (Section(own, config, title) for title in ("derived", "add", "remove"))


def edit_records(snapshot: Snapshot, layers: Iterable[Layer], edit: Callable[[RecordEditor], object]) -> Snapshot:
    """The snapshot after `edit` has been called for the record of each layer."""
    edited: dict[str, Source] = {}
    for layer in layers:
        if spelt := layer.config.document:
            # An earlier edit may have moved this document in its file.
            source = edited.get(spelt.source.name) or snapshot.sources[spelt.source.name]
            document = next(d for d in snapshot.documents(source) if d.resource.address == spelt.resource.address)
            edited[source.name] = edit_document(document, partial(_edit_record, layer, edit))
    return snapshot.with_sources(edited.values())


def _edit_record(layer: Layer, edit: Callable[[RecordEditor], object], document: Entries) -> None:
    edit(RecordEditor(layer, document))


def named_entries(
    entries: Entries, holder: Name, inner: Callable[[Entries], Entries]
) -> Iterator[tuple[Name, Entries, str]]:
    """Each entry at any depth, with its map and its key. Only the dots of the outermost keys nest."""
    for key, value in list(entries.items()):
        name = (*holder, key) if holder else split_name(key)
        yield name, entries, key
        if isinstance(value, Entries):
            yield from named_entries(inner(value), name, inner)


def as_text(value: Value) -> Text:
    """A value for a ConfigMap, which holds only strings so that Kubernetes and the catalog can read it."""
    if isinstance(value, Text):
        return string(value)
    return string(document_text(value) if value else document_text(value).strip())


def _put_entry(keys: Name, value: Value, schema: Schema, holder: Value) -> Value:
    entries = map_at(entries_at(holder), keys[:-1])
    entries[keys[-1]] = keeping(entries.get(keys[-1]), value, schema)
    return holder


def _pop_entry(value: Value, keys: Name) -> Value | None:
    """Takes an entry out of a map, with the maps that this leaves empty."""
    if not isinstance(value, Entries) or keys[0] not in value:
        return None
    if len(keys) == 1:
        return value.pop(keys[0])
    entry = _pop_entry(value[keys[0]], keys[1:])
    if entry is not None and not value[keys[0]]:
        del value[keys[0]]
    return entry
