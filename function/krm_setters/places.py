"""The texts that a run reads, and places in them."""

import re
from bisect import bisect_right
from typing import Literal, NamedTuple

from krm_setters.yaml.paths import Path
from krm_setters.yaml.slots import Slot, body_span, head_span, is_block_string, skip

# What a text is: any YAML, a string of any "text",
# one element of a ResourceList's `items` with its dash or as JSON, or a whole ResourceList.
Shape = Literal["file", "item", "json-item", "resource-list", "text"]
_BOM = "\ufeff"


class Source:
    """A text that is edited as a unit. `name` outlives edits; for a file, it is the path in the package."""

    __slots__ = ("_line_starts", "bom", "holder", "name", "shape", "text")

    def __init__(
        self, name: str, text: str, shape: Shape = "file", holder: "tuple[Source, Slot] | None" = None, bom: str = ""
    ) -> None:
        self.name, self.text, self.shape = name, text, shape
        self.holder = holder  # For YAML inside a string: where that string stands.
        self.bom = bom  # Kept apart from the text, since libyaml's offsets would skip it.
        self._line_starts: list[int] | None = None

    @classmethod
    def of_file(cls, name: str, text: str) -> "Source":
        return cls(name, text.removeprefix(_BOM), bom=_BOM if text.startswith(_BOM) else "")

    @property
    def file_text(self) -> str:
        return self.bom + self.text

    def with_text(self, text: str) -> "Source":
        return Source(self.name, text, self.shape, bom=self.bom)

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column in the file, from 1."""
        if self._line_starts is None:
            self._line_starts = [0, *(found.end() for found in re.finditer("\n", self.text))]
        line = bisect_right(self._line_starts, offset)
        column = offset - self._line_starts[line - 1] + 1
        if not self.holder:
            return line, column
        outer, slot = self.holder
        if not is_block_string(slot.node):
            return outer.position(slot.node.start_mark.index)
        body = body_span(outer.text, slot, head_span(outer.text, slot)[1])[0]
        margin = outer.position(skip(r"\s*", outer.text, body))[1] - self._first_column()
        return outer.position(body)[0] + line, column + margin

    def _first_column(self) -> int:
        start = skip(r"\s*", self.text, 0)
        return start - self.text.rfind("\n", 0, start)


class Resource(NamedTuple):
    """Which document something is in. YAML that is not KRM has empty names."""

    api_version: str
    kind: str
    name: str
    namespace: str
    file: str  # With its package's folder in front, so that it is unique.
    file_index: int
    package: str  # The folder of its package, if the host says so.
    address: Path  # In its source: the number of the YAML document, then the path to the resource.


class Place(NamedTuple):
    source: Source
    offset: int | None = None  # None for the file as a whole.
    resource: Resource | None = None
    path: Path = ()

    def outermost(self) -> "Place":
        """For a place inside a string, that of the string."""
        if not self.source.holder:
            return self
        outer, slot = self.source.holder
        return self._replace(source=outer, offset=slot.node.start_mark.index).outermost()


def file_place(name: str) -> Place:
    return Place(Source(name, ""))
