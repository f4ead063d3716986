"""The `data`, `add` and `remove` of a configuration that is being edited, by setter name.

A map may stand under its own name, as dotted keys for its entries, or both. An edit keeps the form that it finds.
"""

from collections.abc import Iterator
from contextlib import suppress

from krm_setters.package.recorded import name_along
from krm_setters.package.recording import map_at
from krm_setters.values.config import Config, untyped
from krm_setters.values.names import Name, Tree, join_name, prefixes, split_name
from krm_setters.yaml.paths import Path
from krm_setters.yaml.rendering import document as document_text
from krm_setters.yaml.values import Entries, Text, Value, entries_at, string, value_at


def entries_by_name(section: Entries, keys: Path = ()) -> Iterator[tuple[Name, Entries, str]]:
    """Each setter that a section spells out, with the map and the key that hold it."""
    for key, value in list(section.items()):
        yield name_along((*keys, key)), section, key
        if isinstance(value, Entries):
            yield from entries_by_name(value, (*keys, key))


def as_recorded(value: Value, config: Config) -> Value:
    """A ConfigMap holds only strings, so that Kubernetes and the catalog can read it."""
    if config.kind != "ConfigMap":
        return value
    return string(value if isinstance(value, Text) else document_text(value) if value else document_text(value).strip())


class Section:
    def __init__(self, document: Entries, config: Config, title: str) -> None:
        self._document, self._config, self._path = document, config, config.path_to(title)
        self._nests = title != "remove"
        self._index()

    def _index(self) -> None:
        self._top = entries_at(self._document, *self._path)
        self._places = {name: (holder, key) for name, holder, key in entries_by_name(self._top)}
        self._dotted: dict[Name, list[str]] = {}
        for key in self._top:
            self._index_dotted(key)

    def _index_dotted(self, key: str) -> None:
        for holder in prefixes(split_name(key)[:-1]):
            self._dotted.setdefault(holder, []).append(key)

    def _own(self, name: Name) -> Value | None:
        holder, key = self._places.get(name, (None, ""))
        return value_at(holder, key)

    def _dotted_keys(self, name: Name) -> list[str]:
        """Those below a scalar are setters of their own."""
        return [] if isinstance(self._own(name), Text) else self._dotted.get(name, [])

    def get(self, name: Name) -> Value | None:
        if not self._nests or not (keys := self._dotted_keys(name)):
            return self._own(name)
        tree = Tree()
        if (own := self._own(name)) is not None:
            tree.put(name, own)
        for key in keys:
            tree.put(split_name(key), untyped(self._top[key]) if self._config.kind == "ConfigMap" else self._top[key])
        return tree.get(name)

    def put(self, name: Name, value: Value) -> None:
        keys, own = self._dotted_keys(name) if isinstance(value, Entries) else [], self._own(name)
        for key in keys:
            entry, value = _taken(value, split_name(key)[len(name) :])
            if entry is None:
                del self._top[key]
            else:
                self._top[key] = as_recorded(entry, self._config)
        if keys and own is None and isinstance(value, Entries) and (value or not self._top.keys().isdisjoint(keys)):
            for key, entry in value.items():
                self._top[join_name((*name, key))] = as_recorded(entry, self._config)
        else:
            holder, key = self._places.setdefault(name, self._new_place(name))
            holder[key] = value if own is not None and not isinstance(own, Text) else as_recorded(value, self._config)
            if own is None and holder is self._top:
                self._index_dotted(key)
        if isinstance(value, Entries) or isinstance(own, Entries):
            self._index()

    def _new_place(self, name: Name) -> tuple[Entries, str]:
        self._top = map_at(self._document, self._path)
        holder = self._own(name[:-1])
        return (holder, name[-1]) if isinstance(holder, Entries) else (self._top, join_name(name))

    def drop(self, name: Name) -> None:
        """With the maps that are left empty, the section among them."""
        if name not in self._places and name not in self._dotted:
            return
        for key in self._dotted_keys(name):
            del self._top[key]
        for holder_name in prefixes(name):
            if holder_name in self._places and (holder_name == name or self._own(holder_name) == {}):
                holder, key = self._places[holder_name]
                del holder[key]
        if not self._top:
            with suppress(KeyError):
                del self._document[str(self._path[0])]
        self._index()


def _taken(value: Value, keys: Name) -> tuple[Value | None, Value]:
    """The entry at the keys, and a copy of the map without it."""
    if not isinstance(value, Entries) or keys[0] not in value:
        return None, value
    rest = Entries(value).in_place_of(value)
    if not keys[1:]:
        return rest.pop(keys[0]), rest
    entry, rest[keys[0]] = _taken(value[keys[0]], keys[1:])
    if entry is not None and not rest[keys[0]]:
        del rest[keys[0]]
    return entry, rest
