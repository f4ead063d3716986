"""A change: one thing that a source of values says about one setter."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from krm_setters.markers.patterns import Pattern
from krm_setters.names import Name, split_name
from krm_setters.places import Place
from krm_setters.yaml.values import UNTYPED, Entries, Text, Value

# `assign` merges a map into the map that was given before it, and `overwrite` does not.
Verb = Literal["assign", "overwrite", "add", "remove"]
_SIGNS: dict[str, Verb] = {"": "assign", "+": "add", "-": "remove"}


class Origin(NamedTuple):
    kind: Literal["default", "look-up", "record", "derived", "file", "environment", "argument"]
    place: Place | None = None  # Where it is written.
    read_from: Place | None = None  # The field that holds the value. If that is marked, the value follows it.
    variable: str = ""  # Its name, if it is a variable. Such a name only resembles its setter's.
    is_secret: bool = False  # By a schema that is not the package's own.

    @property
    def is_outside(self) -> bool:
        """Whether the value is given for this run, and is no part of a configuration."""
        return self.kind in ("file", "environment", "argument")

    @property
    def is_shared(self) -> bool:
        """Whether it comes from a source that may serve other packages too."""
        return self.kind in ("file", "environment")

    def of_entry(self, key: str) -> "Origin":
        """The origin of one entry of the map that came from here."""
        if not self.read_from:
            return self
        field = at_key(self.read_from, key)._replace(path=(*self.read_from.path, str(key)))
        return self._replace(place=field if self.place == self.read_from else self.place, read_from=field)


def at_key(place: Place, key: str) -> Place:
    """The place moved to a map's key, if that was read from a text."""
    return place._replace(offset=key.origin.start_mark.index) if isinstance(key, Text) and key.origin else place


class Change(NamedTuple):
    name: Name
    verb: Verb
    value: Value
    origin: Origin
    pattern: Pattern | None = None  # Of a derived value, which is not known until its inputs are.
    is_optional: bool = False  # Whether it is no mistake if nothing uses it.

    @property
    def gives_value(self) -> bool:
        return self.verb in ("assign", "overwrite")

    @property
    def names_no_entry(self) -> bool:
        """Whether it is `labels: {}` from outside, where a map changes the entries that it has and keeps the rest."""
        return self.verb == "assign" and self.origin.is_outside and isinstance(self.value, Entries) and not self.value


def argument(name: str, verb: Verb, text: str) -> Change:
    return Change(split_name(name), verb, Text(text, UNTYPED), Origin("argument"))


def parse_argument(word: str) -> Change | None:
    """Reads `name=value`, `name+=value` or `name-=value`."""
    name, equals, text = word.partition("=")
    sign = name[-1] if len(name) > 1 and name[-1] in _SIGNS else ""
    return argument(name.removesuffix(sign), _SIGNS[sign], text) if name and equals else None


def in_order_of_effect(arguments: Iterable[Change]) -> list[Change]:
    """Whole values, then additions, then removals, however they were typed."""
    return sorted(arguments, key=lambda change: list(_SIGNS.values()).index(change.verb))


def by_entry(change: Change) -> Iterator[Change]:
    """A map as one change for each entry, so that each has its own place, use and secrecy."""
    if not isinstance(change.value, Entries) or not change.value:
        yield change
        return
    # The empty map carries the comments on the whole.
    frame = Entries().in_place_of(change.value)
    yield Change(change.name, "assign", frame, change.origin._replace(read_from=None), is_optional=True)
    for key, entry in change.value.items():
        origin = change.origin.of_entry(key)
        yield from by_entry(change._replace(name=(*change.name, key), value=entry, origin=origin))


def as_arguments(change: Change) -> Iterator[Change]:
    """A map as dotted arguments, which change those entries and keep the rest."""
    return (entry for entry in by_entry(change) if not entry.is_optional)
