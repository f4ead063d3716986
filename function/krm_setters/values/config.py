"""Reads a function configuration, and the `name=value` arguments that override one."""

import json
import os
from collections.abc import Iterator
from functools import cache
from typing import Any, Literal, NamedTuple

from krm_setters.diagnostics import Diagnostic, Failure, did_you_mean, error, reading
from krm_setters.kube.resources import Document
from krm_setters.places import Place
from krm_setters.yaml.loading import load_with_comments
from krm_setters.yaml.paths import Path
from krm_setters.yaml.slots import is_empty, slot_at
from krm_setters.yaml.values import UNTYPED, Entries, Text, Value, entries_at, string_at, to_data, value_at

OPERATIONS = {
    "ConfigMap": "apply",
    "ApplySetters": "apply",
    "CreateSetters": "create",
    "ListSetters": "list",
    "CheckSetters": "check",
}
SCHEMA_FILE = os.path.join(os.path.dirname(__file__), "config.schema.json")


class Argument(NamedTuple):
    name: str
    verb: Literal["replace", "add", "remove"]
    value: Text


class Config(NamedTuple):
    kind: str = "ConfigMap"
    body: Entries = Entries()
    document: Document | None = None
    inline_path: Path = ()  # Where the data stand in a Kptfile, if they do.

    def path_to(self, *path: str | int) -> Path:
        """From the document's root."""
        return (*self.inline_path, *path[1:]) if self.inline_path else path

    def place(self, *path: str | int) -> Place | None:
        """Of a field of the configuration, or of the nearest one that exists."""
        if not self.document:
            return None
        nodes = (value_at(self.body, *path[:length]) for length in range(len(path), -1, -1))
        origin = next((node.origin for node in nodes if node is not None and node.origin), None)
        return self.document.place(origin, self.path_to(*path))

    def data(self) -> list[tuple[str, Value]]:
        entries = entries_at(self.body, "data")
        return list(entries.items()) if self.kind == "ApplySetters" else config_map_data(entries)

    def fault(self, message: str, *path: str | int) -> Diagnostic:
        return error("bad-config", message, self.place(*path))


def config_map_data(data: Entries) -> list[tuple[str, Value]]:
    """kpt shuffles and requotes a ConfigMap's entries, so neither their order nor their quotes may count."""
    return [(name, untyped(data[name])) for name in sorted(data)]


def untyped(value: Value) -> Value:
    if not isinstance(value, Text):
        return value
    text = Text(value, UNTYPED)
    text.origin = value.origin
    return text


def read_config(document: Document, inline_path: Path = ()) -> Config:
    slot = slot_at(document.source.text, document.slot, inline_path)
    with reading(document.source):
        body = load_with_comments(document.source.text, slot) if slot else Text("")
    if inline_path:
        # kpt reads these entries as strings, and a null as an empty one.
        nulls = {name: Text("").in_place_of(item) for name, item in entries_at(body).items() if item.kind == "null"}
        body = Entries({"kind": Text("ConfigMap"), "data": Entries({**entries_at(body), **nulls}) if nulls else body})
    config = Config(string_at(body, "kind"), entries_at(body), document, inline_path)
    if config.kind not in OPERATIONS:
        found = f"unknown kind {config.kind!r}" if config.kind else "the configuration has no kind"
        hint = did_you_mean(config.kind, OPERATIONS) or f"; use one of {', '.join(OPERATIONS)}"
        raise Failure(config.fault(found + hint, "kind"))
    if faults := [*_swallowed_texts(config, entries_at(config.body, "data"), ("data",)), *_faults(config)]:
        raise Failure(*faults)
    return config


def _swallowed_texts(config: Config, entries: Entries, path: Path) -> Iterator[Diagnostic]:
    """To YAML, the password in `password: !Passw0rd` is a tag, and the value is empty."""
    for name, value in entries.items():
        if isinstance(value, Entries):
            yield from _swallowed_texts(config, value, (*path, name))
        elif isinstance(value, Text) and value.origin:
            is_bare = is_empty(value.origin) and (value.tag or value.origin.anchor)
            if is_bare or (value.tag and len(path) == 1):
                yield config.fault("a value that starts with ! or & needs quotes", *path, name)


@cache
def definitions() -> dict[str, Any]:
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
