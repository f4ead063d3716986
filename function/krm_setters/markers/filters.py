"""The filters of a placeholder, as in `${password|base64}`. Each gives a string."""

from binascii import a2b_base64, b2a_base64
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from krm_setters.yaml.loading import read_collection
from krm_setters.yaml.scalars import is_ordinary
from krm_setters.yaml.values import Entries, Items, Text, Value, scalars_of, to_data


class Unfit(Exception):
    """A value cannot stand in a pattern. The reason never holds the value."""


def _base64(value: Value) -> str:
    if not isinstance(value, Text):
        raise Unfit("base64 takes text; for a list or map, put |json or |join before it")
    return b2a_base64(value.encode(), newline=False).decode()


def from_base64(text: str) -> str | None:
    """The text that base64 stands for, as in a Secret's `data`."""
    with suppress(ValueError):
        return a2b_base64(text, strict_mode=True).decode()
    return None


def _join(value: Value) -> str:
    items = _collection(value, "join takes a list")
    if not isinstance(items, Items) or any(not isinstance(item, Text) or item.kind == "null" for item in items):
        raise Unfit("join takes a list of scalars")
    if any("," in item for item in items):
        raise Unfit("an element holds a comma, so join would make two of it")
    return ",".join(map(str, items))


def _json(value: Value) -> str:
    held = _collection(value, "json takes a list or map")
    if any(text.kind not in ("string", "null") and not is_ordinary(text) for _, text in scalars_of(held)):
        raise Unfit("a number or boolean in it, such as 1.10 or no, would not read back as typed; put it in quotes")
    return _compact(to_data(held), sort_keys=False)


def _sha256(value: Value) -> str:
    import hashlib

    text = str(value) if isinstance(value, Text) else _compact(to_data(value), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


def _compact(data: Any, sort_keys: bool) -> str:
    import json

    return json.dumps(data, ensure_ascii=False, separators=(",", ":"), sort_keys=sort_keys)


def _collection(value: Value, wanted: str) -> Items | Entries:
    """The list or map that a value is, or that its text holds. Raises YamlError."""
    held = (read_collection(str(value)) if value.strip() else Items()) if isinstance(value, Text) else value
    if held is None:
        raise Unfit(f"{wanted}; write a list as [a, b]")
    if slip := next(filter(None, (text.swallowed for _, text in scalars_of(held))), None):
        raise Unfit(slip)
    return held


FILTERS: dict[str, Callable[[Value], str]] = {"base64": _base64, "join": _join, "json": _json, "sha256": _sha256}
TAKE_COLLECTIONS = ("join", "json")  # A setter that goes into one of these is a list or map.
