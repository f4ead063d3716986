"""When two elements of a list are the same element."""

from collections.abc import Hashable, Iterator

from krm_setters.kube.schemas import Schema
from krm_setters.yaml.values import Entries, Items, Value, from_data, identity


def element_key(element: Value, schema: Schema) -> Hashable | None:
    """The identity of an element of the list with this schema. None if it lacks a key that it needs."""
    keys = schema.list_keys
    if not keys:
        return identity(element)
    if not isinstance(element, Entries):
        return None
    parts = [element.get(key, schema.at(0, key).get("default")) for key in keys]
    return None if None in parts else tuple(identity(from_data(part)) for part in parts)


def repeated_elements(items: Items, schema: Schema) -> Iterator[tuple[int, int]]:
    """The index of each duplicate in a list that allows none, with the index of the element that it repeats."""
    if schema.get("x-kubernetes-list-type") in ("set", "map"):
        firsts: dict[Hashable, int] = {}
        for index, item in enumerate(items):
            key = element_key(item, schema)
            if key is not None and (first := firsts.setdefault(key, index)) != index:
                yield index, first
