"""Reads a function configuration."""

import os
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from typing import Any, NamedTuple

from krm_setters.diagnostics import Diagnostic, Failure, did_you_mean, error, reading
from krm_setters.kube.resources import Document
from krm_setters.names import Name, split_name
from krm_setters.places import Place, Resource
from krm_setters.yaml.loading import load_with_comments, path_of_slip
from krm_setters.yaml.paths import Path
from krm_setters.yaml.slots import slot_at
from krm_setters.yaml.values import UNTYPED, Entries, Items, Text, Value, entries_at, string_at, to_data, value_at

OPERATIONS = {
    "ConfigMap": "apply",
    "ApplySetters": "apply",
    "CreateSetters": "create",
    "ListSetters": "list",
    "CheckSetters": "check",
}
SECTIONS = ("data", "derived", "add", "remove")  # Those whose keys are setters.
SCHEMA_FILE = os.path.join(os.path.dirname(__file__), "config.schema.json")


class Config(NamedTuple):
    kind: str = "ConfigMap"
    body: Entries = Entries()
    document: Document | None = None
    inline_path: Path | None = None  # Where the data stand in a Kptfile or a plain file, which has no `data`.

    def path_to(self, *path: str | int) -> Path:
        """The path of a field of the configuration, from its document's root."""
        return path if self.inline_path is None else (*self.inline_path, *path[1:])

    def place(self, *path: str | int) -> Place | None:
        """The place of a field of the configuration, or of the nearest one that exists."""
        if not self.document:
            return None
        nodes = (value_at(self.body, *path[:length]) for length in range(len(path), -1, -1))
        origin = next((node.origin for node in nodes if node is not None and node.origin), None)
        return self.document.place(origin, self.path_to(*path))

    def section(self, title: str) -> list[tuple[str, Value]]:
        entries = entries_at(self.body, title)
        return list(entries.items()) if self.kind == "ApplySetters" else config_map_data(entries)

    def setter_at(self, resource: Resource, path: Path) -> Name | None:
        """The setter that a field of the configuration's source records, if it is in this configuration."""
        start = self.inline_path or path[:1]
        is_named = self.inline_path or path[0] in SECTIONS
        if not self.document or resource.address != self.document.resource.address or not is_named:
            return None
        if path[: len(start)] != start or path == start:
            return None
        first, *keys = takewhile(lambda step: isinstance(step, str), path[len(start) :])
        return (*split_name(str(first)), *map(str, keys))

    def fault(self, message: str, *path: str | int) -> Diagnostic:
        return error("bad-config", message, self.place(*path))


def config_map_data(data: Entries) -> list[tuple[str, Value]]:
    """A ConfigMap's entries, sorted and untyped, since kpt shuffles and requotes them. A null is the empty string."""
    entries = ((name, data[name]) for name in sorted(data))
    return [(name, untyped(Text("").in_place_of(item) if item.kind == "null" else item)) for name, item in entries]


def untyped(value: Value) -> Value:
    if not isinstance(value, Text):
        return value
    text = Text(value, UNTYPED)
    text.origin = value.origin
    if value.swallowed:
        text.swallowed = value.swallowed
    return text


def read_config(document: Document, inline_path: Path | None = None) -> Config:
    slot = slot_at(document.source.text, document.slot, inline_path or ())
    with reading(document.source):
        body = load_with_comments(document.source.text, slot, document.node) if slot else Text("")
    if inline_path:
        body = Entries({"kind": Text("ConfigMap"), "data": body})
    config = Config(string_at(body, "kind"), entries_at(body), document, inline_path)
    if config.kind not in OPERATIONS:
        found = f"unknown kind {config.kind!r}" if config.kind else "the configuration has no kind"
        hint = did_you_mean(config.kind, OPERATIONS) or f"; use one of {', '.join(OPERATIONS)}"
        raise Failure(config.fault(found + hint, "kind"))
    if faults := [*swallowed_texts(config), *_faults(config)]:
        raise Failure(*faults)
    return config


def swallowed_texts(config: Config) -> Iterator[Diagnostic]:
    """Finds text that YAML takes for syntax, such as the password in `password: !Passw0rd`."""
    for title in SECTIONS:
        yield from _swallowed_texts(config, config.body.get(title), (title,))


def _swallowed_texts(config: Config, value: Value | None, path: Path) -> Iterator[Diagnostic]:
    if isinstance(value, Text) and value.tag and len(path) == 2:
        yield config.fault("YAML reads a value that starts with ! as a tag; put it in quotes", *path)
    elif value is not None and value.swallowed:
        yield config.fault(value.swallowed, *path_of_slip(value, path))
    elif isinstance(value, Entries | Items):
        for step, item in value.items() if isinstance(value, Entries) else enumerate(value):
            yield from _swallowed_texts(config, item, (*path, step))


@cache
def definitions() -> dict[str, Any]:
    import json

    with open(SCHEMA_FILE, encoding="utf-8") as file:
        found: dict[str, Any] = json.load(file)["definitions"]
    return found


def _faults(config: Config) -> list[Diagnostic]:
    # Any values are valid, so the usual configuration is spared the validator's start-up time.
    rest = {key: value for key, value in config.body.items() if key not in ("apiVersion", "kind", "metadata")}
    data = rest.get("data")
    if data is not None and (
        data.kind == "null" or (data.kind == "object" and config.kind != "ListSetters") or not data
    ):
        del rest["data"]
    if not rest:
        return []
    from krm_setters.kube.validation import Validator

    validator = Validator({"$ref": f"#/definitions/{config.kind}", "definitions": definitions()})
    return [
        config.fault(finding.message.removesuffix(":"), *path)
        for path, finding in validator.findings(to_data(Entries(rest)))
    ]
