"""What the schemas that cover a field say about it."""

from __future__ import annotations

import json
import os
from functools import cache
from typing import Any

OpenApi = dict[str, Any]


class Schema:
    """One or more OpenAPI schemas for the same field. The first that has a keyword decides it."""

    __slots__ = ("_children", "layers", "type")

    def __init__(self, *layers: object) -> None:
        named = (_builtin(layer) if isinstance(layer, str) else layer for layer in layers)
        self.layers: tuple[OpenApi, ...] = tuple(layer for layer in named if layer and isinstance(layer, dict))
        self.type: str | None = next(filter(None, map(_type_of, self.layers)), None)
        self._children: dict[str | int | Schema, Schema] = {}

    def get(self, keyword: str) -> Any:
        return next((layer[keyword] for layer in self.layers if keyword in layer), None)

    def at(self, *path: str | int) -> Schema:
        schema = self
        for step in path:
            if not schema.layers:
                break
            step = 0 if type(step) is int else step
            if not (child := schema._children.get(step)):
                child = schema._children[step] = Schema(*(_child(layer, step) for layer in schema.layers))
            schema = child
        return schema

    def over(self, other: Schema) -> Schema:
        """This schema, with the other filling in what it leaves open."""
        if not other.layers:
            return self
        if other not in self._children:
            self._children[other] = Schema(*self.layers, *other.layers)
        return self._children[other]

    @property
    def list_keys(self) -> list[str]:
        """The fields that identify an element. Empty if the whole element does."""
        return self.get("x-kubernetes-list-map-keys") or [] if self.get("x-kubernetes-list-type") == "map" else []


def _type_of(layer: OpenApi) -> str | None:
    declared = "int-or-string" if layer.get("x-kubernetes-int-or-string") else layer.get("type")
    return declared if isinstance(declared, str) else None


def _child(layer: OpenApi, step: str | int) -> object:
    if isinstance(step, int):
        return layer.get("items")
    if layer.get("x-kubernetes-embedded-resource") and step in _EVERY_RESOURCE:
        return _EVERY_RESOURCE[step]
    properties = layer.get("properties")
    return (
        properties[step] if isinstance(properties, dict) and step in properties else layer.get("additionalProperties")
    )


_EVERY_RESOURCE = {"apiVersion": "string", "kind": "string", "metadata": "meta.v1.ObjectMeta"}
UNKNOWN = Schema()


@cache
def _table() -> bytes:
    with open(os.path.join(os.path.dirname(__file__), "builtin_types.json"), "rb") as file:
        return file.read()


@cache
def _builtin(name: str) -> Any:
    """A kind or a type. The table has one to a line, and decoding them all would take a tenth of a small run."""
    table, label = _table(), f"\n{json.dumps(name)}:".encode()
    if (start := table.find(label)) < 0:
        return None
    return json.loads(table[start + len(label) : table.index(b"\n", start + 1)].rstrip(b",\r"))


def builtin_schema(api_version: str, kind: str) -> Schema | None:
    name = _builtin(f"{api_version}/{kind}")
    return Schema(name) if name else None


def custom_schema(definition: OpenApi) -> Schema:
    """A CRD leaves `metadata` untyped, though it is the same in every resource."""
    return Schema({"properties": _EVERY_RESOURCE}, definition)
