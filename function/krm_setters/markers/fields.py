"""A field: a value in a source, and the pattern that it is marked with."""

from collections.abc import Iterator
from typing import NamedTuple

from krm_setters.markers.patterns import Pattern
from krm_setters.places import Place, Resource, Source
from krm_setters.yaml.paths import Path
from krm_setters.yaml.slots import Slot


class FieldId(NamedTuple):
    """Names a field in the same way before and after an edit."""

    source: str
    resource: Path
    path: Path
    document_in_string: int = 0
    line: int = 0

    @classmethod
    def at(cls, place: Place) -> "FieldId":
        assert place.resource
        return cls(place.source.name, place.resource.address, place.path)

    def enclosing(self) -> Iterator["FieldId"]:
        """The lists, maps and strings around the field, from the outermost."""
        lengths = range(1, len(self.path) + bool(self.line))
        return (FieldId(self.source, self.resource, self.path[:length]) for length in lengths)


class Field(NamedTuple):
    source: Source  # For a field inside a string, that string.
    slot: Slot
    pattern: Pattern
    comment: int  # Where its marker starts.
    resource: Resource
    path: Path  # From the resource, through any string that holds the field.
    owner: Resource  # The document whose schema types it: the resource, or the one inside the string.
    owner_path: Path
    aliases: tuple[Path, ...] = ()  # The other paths in the owner that hold its value.
    line: int = 0  # For a line of a string, its number there.

    @property
    def place(self) -> Place:
        return Place(self.source, (self.slot.key or self.slot.node).start_mark.index, self.resource, self.path)

    @property
    def id(self) -> FieldId:
        inner = int(self.owner.address[0]) if self.marker_source.holder else 0
        return FieldId(self.source.name, self.resource.address, self.path, inner, self.line)

    @property
    def marker_source(self) -> Source:
        """A line has its marker outside its string."""
        return self.source.holder[0] if self.line and self.source.holder else self.source
