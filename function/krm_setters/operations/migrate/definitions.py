"""The setters and substitutions under `openAPI.definitions`, and the ApplySetters that takes their place."""

import re

from krm_setters.diagnostics import Code, Diagnostic, reading, warning
from krm_setters.kube.resources import Document
from krm_setters.kube.validation import Validator
from krm_setters.limits import MAX_DEPTH
from krm_setters.markers.patterns import Pattern, pattern_of, whole
from krm_setters.package.recording import local_config
from krm_setters.values.config import definitions as config_definitions
from krm_setters.yaml.loading import load_with_comments
from krm_setters.yaml.paths import Path
from krm_setters.yaml.scalars import plain_kind
from krm_setters.yaml.values import (
    Entries,
    Items,
    Text,
    Value,
    entries_at,
    items_at,
    string,
    string_at,
    to_data,
    value_at,
)

SETTERS = "io.k8s.cli.setters."
SUBSTITUTIONS = "io.k8s.cli.substitutions."
_DEFINITIONS = ("openAPI", "definitions")
_TYPE_NAMES = {"int": "integer", "bool": "boolean"}
_SETTER_FIELDS = ("name", "value", "listValues", "enumValues", "required", "isSet")
_LONGEST_PATTERN = 1000  # In setters: nested substitutions can double at every level.


class Unconvertible(Exception):
    def __init__(self, code: Code, reason: str) -> None:
        self.code, self.reason = code, reason


class Definitions:
    """Those of one package."""

    def __init__(self) -> None:
        self.data, self.properties, self.required = Entries(), Entries(), Items()
        self.reports: list[Diagnostic] = []
        self._substitutions: dict[str, Entries] = {}
        self._patterns: dict[str, Pattern] = {}
        self._keywords = Validator({"$ref": "#/definitions/schema", "definitions": config_definitions()})

    def read(self, document: Document) -> None:
        with reading(document.source):
            body = load_with_comments(document.source.text, document.slot)
        for key, value in entries_at(body, "openAPI").items():
            if key != "definitions":
                self._drop(document, value, ("openAPI", key), "it is not a setter")
        for key, value in entries_at(body, *_DEFINITIONS).items():
            if key.startswith(SETTERS) and entries_at(value, "x-k8s-cli", "setter"):
                self._read_setter(key.removeprefix(SETTERS), entries_at(value), document, (*_DEFINITIONS, key))
            elif key.startswith(SUBSTITUTIONS) and (substitution := entries_at(value, "x-k8s-cli", "substitution")):
                self._substitutions[key.removeprefix(SUBSTITUTIONS)] = substitution
                for keyword in entries_at(value).keys() - {"x-k8s-cli", "type"}:
                    path = (*_DEFINITIONS, key, keyword)
                    self._drop(document, entries_at(value)[keyword], path, "a pattern has no schema of its own")
            else:
                self._drop(document, value, (*_DEFINITIONS, key), "it is not a setter")

    def _read_setter(self, name: str, definition: Entries, document: Document, path: Path) -> None:
        setter, setter_path = entries_at(definition, "x-k8s-cli", "setter"), (*path, "x-k8s-cli", "setter")
        for key in sorted(setter.keys() - _SETTER_FIELDS):
            self._drop(document, setter[key], (*setter_path, key), "a setter has no such field now")
        schema = self._schema(definition, document, path)
        text, elements = value_at(setter, "value"), items_at(setter, "listValues")
        value: Value | None = string(text) if isinstance(text, Text) else None
        if elements or "listValues" in setter or string_at(schema, "type") == "array":
            schema["type"] = string("array")
            # No listValues means that the list is left alone, and one scalar value is a list of one.
            elements = elements or Items([value] if value else [])
            is_typed = bool(string_at(schema, "items", "type"))
            value = Items(string(str(item)) if is_typed else Text(str(item)) for item in elements) or None
        elif choices := entries_at(setter, "enumValues"):
            self._drop(
                document, choices, (*setter_path, "enumValues"), "the setter takes the texts now, not their keys"
            )
            schema["enum"] = Items(map(string, dict.fromkeys(map(str, choices.values()))))
            value = None if value is None else string(str(choices.get(str(value), value)))
        if _is_true(setter, "required"):
            self.required.append(string(name))
            if not _is_true(setter, "isSet"):
                value = None
                message = f"the setter {name!r} is required and was never set; `krm-setters set` gives it a value"
                self.reports.append(warning("missing-value", message, document.place(setter.origin, setter_path), name))
        self.properties[name] = schema
        if value is not None:
            if isinstance(value, Text) and plain_kind(value) == string_at(schema, "type") != "string":
                value = Text(value)
            value.above = definition.above
            self.data[name] = value

    def _schema(self, definition: Entries, document: Document, path: Path) -> Entries:
        schema = Entries()
        for keyword, rule in definition.items():
            if keyword == "type":
                rule = string(_TYPE_NAMES.get(str(rule), str(rule)))
            elif keyword == "items" and isinstance(rule, Entries):
                rule = self._schema(rule, document, (*path, keyword))
            if keyword != "x-k8s-cli" and rule != "":
                if self._keywords.findings({str(keyword): to_data(rule)}):
                    self._drop(document, definition[keyword], (*path, keyword), "it is not valid OpenAPI v3")
                else:
                    schema[keyword] = rule
        return schema

    def _drop(self, document: Document, value: Value, path: Path, reason: str) -> None:
        self.reports.append(not_carried_over(document, value, path, reason))

    def define(self, name: str, text: str, type_name: str) -> None:
        """A setter of the oldest kind, which its marker defines."""
        if name not in self.properties:
            declared = _TYPE_NAMES.get(type_name, type_name)
            is_scalar = declared in ("string", "integer", "number", "boolean")
            self.properties[name] = Entries({"type": string(declared)} if is_scalar else {})
            self.data[name] = string(text)

    def is_list(self, name: str) -> bool:
        return string_at(self.properties, name, "type") == "array"

    def pattern(self, reference: str, depth: int = 0) -> Pattern:
        """For `#/definitions/…`, or for a short name. Raises Unconvertible."""
        key = reference.removeprefix("#/definitions/")
        if key == reference:
            key = (SETTERS if reference in self.properties else SUBSTITUTIONS) + reference
        if key.startswith(SETTERS) and key.removeprefix(SETTERS) in self.properties:
            return whole(key.removeprefix(SETTERS))
        if not key.startswith(SUBSTITUTIONS) or key.removeprefix(SUBSTITUTIONS) not in self._substitutions:
            raise Unconvertible("dangling-reference", f"{reference} is not defined")
        if key not in self._patterns:
            if depth > MAX_DEPTH:
                raise Unconvertible("cycle", f"{reference} refers to itself")
            self._patterns[key] = self._expand(self._substitutions[key.removeprefix(SUBSTITUTIONS)], depth + 1)
        return self._patterns[key]

    def _expand(self, substitution: Entries, depth: int) -> Pattern:
        references = {string_at(item, "marker"): string_at(item, "ref") for item in items_at(substitution, "values")}
        # All at once and the longest first, since one marker may be part of another.
        markers = "|".join(map(re.escape, sorted(filter(None, references), key=len, reverse=True))) or "(?!)"
        parts = re.split(f"({markers})", string_at(substitution, "pattern"))
        pattern = pattern_of([self.pattern(references[part], depth) if i % 2 else part for i, part in enumerate(parts)])
        if len(pattern.names) > _LONGEST_PATTERN or sum(map(len, pattern.literals)) > _LONGEST_PATTERN**2:
            raise Unconvertible("limit", "its substitutions expand too far")
        return pattern

    def config_text(self) -> str:
        properties = Entries(
            {name: schema for name, schema in self.properties.items() if schema or name not in self.data}
        )
        schema = {key: part for key, part in (("required", self.required), ("properties", properties)) if part}
        body = {key: part for key, part in (("data", self.data), ("schema", schema)) if part}
        return local_config("fn.kpt.dev/v1alpha1", "ApplySetters", "setters", **body)


def _is_true(setter: Entries, key: str) -> bool:
    return to_data(Text(string_at(setter, key))) is True


def not_carried_over(document: Document, value: Value, path: Path, reason: str) -> Diagnostic:
    return warning("not-carried-over", f"this is not carried over: {reason}", document.place(value.origin, path))
