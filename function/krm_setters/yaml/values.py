"""Values apart from any text. Unlike Python's own types, they keep their spelling and their comments."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Any, Self

from krm_setters.yaml.nodes import Node, Scalar
from krm_setters.yaml.paths import Path
from krm_setters.yaml.scalars import Kind, is_ambiguous, plain_data, plain_kind

UNTYPED = "?"  # The style of text that says nothing about its type, such as a command-line argument.
CORE_TAG = "tag:yaml.org,2002:"
TAG_KINDS: dict[str, Kind] = {
    f"{CORE_TAG}str": "string",
    f"{CORE_TAG}int": "integer",
    f"{CORE_TAG}float": "number",
    f"{CORE_TAG}bool": "boolean",
    f"{CORE_TAG}null": "null",
    f"{CORE_TAG}seq": "array",
    f"{CORE_TAG}map": "object",
}


class _Annotated:
    kind: Kind
    above: tuple[str, ...] = ()
    beside = ""
    tag = ""  # Only tags that YAML itself does not define, such as `!Ref`.
    origin: Node | None = None
    swallowed = ""  # Why YAML has probably taken some of the value's text for syntax.

    def in_place_of(self, other: Value) -> Self:
        """Takes over the comments and the origin of the value that this one was made from."""
        self.origin = other.origin
        if (self.above, self.beside, self.tag) != (other.above, other.beside, other.tag):
            self.above, self.beside, self.tag = other.above, other.beside, other.tag
        return self


class Text(str, _Annotated):
    """A scalar. Its style is "" (unquoted), a quote, "|" or UNTYPED."""

    __slots__ = ("kind", "origin", "style")  # Most scalars have nothing else, and so need no dict.
    style: str

    def __new__(cls, text: str, style: str = "") -> Self:
        self = str.__new__(cls, text)
        self.style, self.origin = style, None
        self.kind = "string" if style else plain_kind(text)
        return self


class Items(list["Value"], _Annotated):
    kind: Kind = "array"


class Entries(dict[str, "Value"], _Annotated):
    kind: Kind = "object"


Value = Text | Items | Entries


def string(text: str) -> Text:
    return Text(text, '"' if is_ambiguous(text) else "")


def scalar_value(node: Scalar) -> Text:
    style = "|" if node.style == ">" else node.style
    if node.tag in TAG_KINDS:
        style = (style or '"') if TAG_KINDS[node.tag] == "string" else ""
    return Text(node.value, style)


def to_data(value: Value) -> Any:
    """As the JSON that Kubernetes would make of it."""
    if isinstance(value, Text):
        return str(value) if value.style else plain_data(str(value))
    if isinstance(value, Items):
        return [to_data(item) for item in value]
    return {str(key): to_data(item) for key, item in value.items()}


def from_data(data: Any) -> Value:
    if isinstance(data, _Annotated):
        assert isinstance(data, Text | Items | Entries)
        return data
    if isinstance(data, dict):
        return Entries({key: from_data(item) for key, item in data.items()})
    if isinstance(data, list):
        return Items(map(from_data, data))
    return string(data) if isinstance(data, str) else Text("null" if data is None else str(data).lower())


def identity(value: Value) -> Hashable:
    """Equal for equal data: key order does not count, and 1 is 1.0 but neither "1" nor true."""
    if isinstance(value, Text):
        return value.tag, value.kind == "boolean", to_data(value)
    if isinstance(value, Items):
        return "array", tuple(map(identity, value))
    return frozenset((str(key), identity(item)) for key, item in value.items())


def texts_of(value: Value) -> Hashable:
    """Equal for values with the same texts, whatever their types."""
    if isinstance(value, Text):
        return str(value)
    if isinstance(value, Items):
        return tuple(map(texts_of, value))
    return frozenset((key, texts_of(item)) for key, item in value.items())


def is_same(left: Value, right: Value) -> bool:
    """Whether writing one over the other would change nothing. A number's spelling counts: 1.1 is not 1.10."""
    if isinstance(left, Text) and isinstance(right, Text):
        return left.kind == right.kind and (left == right or left.kind == "null")
    return identity(left) == identity(right) and _numbers_in(left) == _numbers_in(right)


def _numbers_in(value: Value) -> dict[Path, str]:
    return {path: str(text) for path, text in scalars_of(value) if text.kind in ("integer", "number")}


def copy_of_maps(value: Value) -> Value:
    """A copy whose maps may be altered. Lists and scalars are shared, since they are only ever replaced."""
    return overlay(Entries(), value).in_place_of(value) if isinstance(value, Entries) else value


def overlay(entries: Entries, more: Entries) -> Entries:
    """Puts copies of more entries into a map. Maps merge at every depth, and anything else is replaced."""
    for key, item in more.items():
        earlier = entries.get(key)
        if isinstance(earlier, Entries) and isinstance(item, Entries):
            overlay(earlier, item)
        else:
            entries[key] = copy_of_maps(item)
    return entries


def scalars_of(value: Value, path: Path = ()) -> Iterator[tuple[Path, Text]]:
    if isinstance(value, Text):
        yield path, value
    else:
        for step, item in value.items() if isinstance(value, Entries) else enumerate(value):
            yield from scalars_of(item, (*path, step))


def value_at(value: Value | None, *keys: str | int) -> Value | None:
    for key in keys:
        if isinstance(value, Entries) and isinstance(key, str):
            value = value.get(key)
        elif isinstance(value, Items) and isinstance(key, int) and key < len(value):
            value = value[key]
        else:
            return None
    return value


def entries_at(value: Value | None, *keys: str | int) -> Entries:
    found = value_at(value, *keys)
    return found if isinstance(found, Entries) else Entries()


def items_at(value: Value | None, *keys: str | int) -> Items:
    found = value_at(value, *keys)
    return found if isinstance(found, Items) else Items()


def string_at(value: Value | None, *keys: str | int) -> str:
    found = value_at(value, *keys)
    return str(found) if isinstance(found, Text) else ""
