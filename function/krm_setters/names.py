"""Setter names. They nest at their dots, so a name is a path; its text is only for people."""

import re
from collections.abc import Iterable, Iterator

Name = tuple[str, ...]


def split_name(text: str) -> Name:
    if "\\" not in text:
        return tuple(text.split("."))
    return tuple(part.replace("\\.", ".") for part in re.split(r"(?<!\\)\.", text))


def join_name(name: Name) -> str:
    return ".".join([part.replace(".", "\\.") for part in name])


def join_names(names: Iterable[Name]) -> str:
    return ", ".join(map(join_name, dict.fromkeys(names)))


def prefixes(name: Name) -> Iterator[Name]:
    """The name and those that hold it, the longest first."""
    return (name[:length] for length in range(len(name), 0, -1))


def holders(name: Name) -> Iterator[Name]:
    """The maps that the name is an entry of, the nearest first."""
    return prefixes(name[:-1])


def is_within(name: Name, holder: Name) -> bool:
    """Whether the name is the holder itself, or one of its entries at any depth."""
    return name[: len(holder)] == holder


class NameSet:
    """Names, each of which stands also for the maps that hold it and for the entries that it holds."""

    def __init__(self, names: Iterable[Name] = ()) -> None:
        self.names: set[Name] = set()
        self._with_holders: set[Name] = set()
        for name in names:
            self.add(name)

    def add(self, name: Name) -> None:
        self.names.add(name)
        self._with_holders.update(prefixes(name))

    def holds(self, name: Name) -> bool:
        """Whether the name is one of these, or a map around one."""
        return name in self._with_holders

    def covers(self, name: Name) -> bool:
        """Whether the name is one of these, or an entry of one."""
        return not self.names.isdisjoint(prefixes(name))

    def touches(self, name: Name) -> bool:
        return self.holds(name) or self.covers(name)

    def touches_any(self, names: Iterable[Name]) -> bool:
        return bool(self.names) and any(map(self.touches, names))
