"""Setter names nest at their dots. Every source of values goes through this one tree."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

from krm_setters.diagnostics import Failure, error
from krm_setters.limits import MAX_DEPTH
from krm_setters.places import Place
from krm_setters.yaml.loading import unpacked
from krm_setters.yaml.nodes import YamlError, too_deep
from krm_setters.yaml.values import Entries, Value

Name = tuple[str, ...]


@lru_cache(maxsize=4096)
def split_name(name: str) -> Name:
    if "." not in name:
        return (str(name),)
    return tuple(part.replace("\\.", ".") for part in re.split(r"(?<!\\)\.", name))


def join_name(name: Name) -> str:
    return ".".join(part.replace(".", "\\.") for part in name)


def prefixes(name: Name) -> Iterator[Name]:
    """The name and those that hold it, the longest first."""
    return (name[:length] for length in range(len(name), 0, -1))


class NameSet:
    """Names, each of which stands also for the maps that hold it and for the entries that it holds."""

    def __init__(self, names: Iterable[Name] = ()) -> None:
        self.names: set[Name] = set()
        self._holders: set[Name] = set()
        for name in names:
            self.add(name)

    def add(self, name: Name) -> None:
        self.names.add(name)
        self._holders.update(prefixes(name))

    def touches(self, name: Name) -> bool:
        return name in self._holders or () in self.names or not self.names.isdisjoint(prefixes(name))

    def touches_any(self, spelt: Iterable[str]) -> bool:
        return bool(self.names) and any(self.touches(split_name(name)) for name in spelt)


class Tree:
    """A name may hold a value and have names below it too: `project` beside `project.number`."""

    __slots__ = ("children", "given", "place")

    def __init__(self) -> None:
        self.given: Value | None = None  # Of a map, only the comments count here: its entries are the children.
        self.children: dict[str, Tree] = {}
        self.place: Place | None = None

    def put(self, name: Name, value: Value, place: Place | None = None) -> None:
        """Later wins. Maps merge at every depth, and lists are replaced."""
        if len(name) > MAX_DEPTH:
            raise Failure(error("limit", too_deep(0).message, place))
        tree = self
        for part in name:
            tree = tree.children.get(part) or tree.children.setdefault(part, Tree())
        tree.given, tree.place = value, place
        if isinstance(value, Entries):
            for key, item in value.items():
                tree.put((key,), item, _place_within(place, value, key))

    def find(self, name: Name) -> Tree | None:
        tree = self
        for part in name:
            if part not in tree.children:
                return None
            tree = tree.children[part]
        return tree

    def drop(self, name: Name) -> None:
        """With the maps that are left empty."""
        if child := self.children.get(name[0]):
            if name[1:]:
                child.drop(name[1:])
            if not name[1:] or (child.is_map and not child.children):
                del self.children[name[0]]

    def given_map(self, name: Name) -> Entries | None:
        """The map that was given for a name, as YAML or as text."""
        given = tree.given if (tree := self.find(name)) else None
        with suppress(YamlError):  # The field that the text is for reports this.
            given = None if given is None else unpacked(given)
        return given if isinstance(given, Entries) else None

    def get(self, name: Name) -> Value | None:
        tree = self.find(name)
        return tree.value() if tree else None

    @property
    def is_map(self) -> bool:
        """A name that is given exactly wins over the names below it."""
        return self.given is None or isinstance(self.given, Entries)

    def value(self) -> Value:
        if self.given is not None and not self.is_map:
            return self.given
        entries = Entries({key: child.value() for key, child in self.children.items()})
        return entries if self.given is None else entries.in_place_of(self.given)

    def leaves(self, name: Name = ()) -> Iterator[tuple[Name, Tree]]:
        if self.given is not None and not (self.is_map and self.children):
            yield name, self
        for key, child in self.children.items():
            yield from child.leaves((*name, str(key)))

    def places(self) -> Iterator[Place]:
        """A map that is put together from dotted names has only the places of its entries."""
        return filter(None, (self.place, *(leaf.place for _, leaf in self.leaves())))

    def is_reached(self, name: Name, used: set[Name]) -> bool:
        """Whether one of the used names gives this leaf, itself or as part of a map."""
        if name in used:
            return True
        for holder in prefixes(name[:-1]):
            if not ((tree := self.find(holder)) and tree.is_map):
                return False
            if holder in used:
                return True
        return False


def _place_within(place: Place | None, value: Entries, key: str) -> Place | None:
    """A map that was read from a string or another resource has only the place that it came in by."""
    origin = value[key].origin
    if place and origin and value.origin and value.origin.start_mark.index == place.offset:
        return place._replace(offset=origin.start_mark.index, path=(*place.path, str(key)))
    return place
