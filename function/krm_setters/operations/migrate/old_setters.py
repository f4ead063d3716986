"""The setters of kpt 0.x, and the ApplySetters that takes their place."""

from collections.abc import Callable

from krm_setters.diagnostics import Diagnostic, warning
from krm_setters.kube.schemas import OpenApi
from krm_setters.kube.validation import SchemaError, Validator, json_schema
from krm_setters.names import Name, join_name, split_name
from krm_setters.package.editing import local_config
from krm_setters.places import Place
from krm_setters.setters.config import definitions as config_definitions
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

Drop = Callable[[Value, Path, str], None]  # Reports a value that is not carried over, by its path and with the reason.
SETTER = ("x-k8s-cli", "setter")
_SETTER_FIELDS = {
    "name": Text,
    "value": Text,
    "listValues": Items,
    "enumValues": Entries,
    "required": Text,
    "isSet": Text,
}
_TYPE_NAMES = {"int": "integer", "bool": "boolean"}
_PROSE = ("description", "title", "format")


class OldSetters:
    def __init__(self, reports: list[Diagnostic]) -> None:
        self.data, self.properties, self.required, self.reports = Entries(), Entries(), Items(), reports
        self._keywords = Validator({"$ref": "#/definitions/schema", "definitions": config_definitions()})

    def read(self, name: str, definition: Entries, drop: Drop, place: Place) -> None:
        setter = entries_at(definition, *SETTER)
        for key, field in list(setter.items()):
            if key not in _SETTER_FIELDS:
                drop(field, (*SETTER, key), "a setter has no such field now")
            elif field.kind != "null" and not isinstance(field, _SETTER_FIELDS[key]):
                drop(setter.pop(key), (*SETTER, key), "kpt 0.x could not have read it either")
        schema = self._schema(definition, drop, ())
        text, elements = value_at(setter, "value"), items_at(setter, "listValues")
        value: Value | None = string(text) if isinstance(text, Text) else None
        if "listValues" in setter or string_at(schema, "type") == "array":
            schema["type"] = string("array")
            # No listValues means that the list is left alone, and one scalar value is a list of one.
            elements = elements or Items([value] if value else [])
            is_typed = bool(string_at(schema, "items", "type"))
            value = Items(string(str(item)) if is_typed else Text(str(item)) for item in elements) or None
        elif choices := entries_at(setter, "enumValues"):
            drop(choices, (*SETTER, "enumValues"), "the setter takes the texts now, not their keys")
            for keyword in [keyword for keyword, rule in schema.items() if keyword not in _PROSE and rule != "string"]:
                drop(schema.pop(keyword), (keyword,), "it is about the keys of enumValues")
            schema["enum"] = Items(map(string, dict.fromkeys(map(str, choices.values()))))
            value = None if value is None else string(str(choices.get(str(value), value)))
        if _is_true(setter, "required"):
            self.required.append(string(name))
            value = value if _is_true(setter, "isSet") else None
        self.properties[name] = schema
        if value is None:
            state = "is required and was never set" if _is_true(setter, "required") else "has no value"
            message = f"the setter {name!r} {state}; `krm-setters set` gives it one"
            self.reports.append(warning("missing-value", message, place, split_name(name)))
            if "default" in schema:
                drop(schema.pop("default"), ("default",), "it would be applied now, which kpt 0.x never did")
        else:
            if isinstance(value, Text) and plain_kind(value) == string_at(schema, "type") != "string":
                value = Text(value)
            value.above = definition.above
            self.data[name] = value

    def _schema(self, definition: Entries, drop: Drop, path: Path) -> Entries:
        schema = Entries()
        for keyword, rule in definition.items():
            if keyword == "type":
                rule = string(_TYPE_NAMES.get(str(rule), str(rule))).in_place_of(rule)
            elif keyword == "items" and isinstance(rule, Entries):
                rule = self._schema(rule, drop, (*path, keyword))
            if keyword != SETTER[0] and rule != "":
                if self._is_valid({str(keyword): to_data(rule)}):
                    schema[keyword] = rule
                else:
                    drop(definition[keyword], (*path, keyword), "it is not valid in a CRD's schema")
        return schema

    def _is_valid(self, schema: OpenApi) -> bool:
        try:
            return not self._keywords.findings(schema) and bool(Validator(json_schema(schema)))
        except SchemaError:
            return False

    def define(self, name: str, text: str, keywords: Entries, drop: Drop) -> None:
        """A setter of the oldest kind, which its marker defines."""
        if name not in self.properties:
            self.properties[name] = self._schema(keywords, drop, ())
            self.data[name] = string(text)

    def is_list(self, name: Name) -> bool:
        return string_at(self.properties, join_name(name), "type") == "array"

    def config_text(self) -> str:
        properties = Entries(
            {name: schema for name, schema in self.properties.items() if schema or name not in self.data}
        )
        schema = {key: part for key, part in (("required", self.required), ("properties", properties)) if part}
        body = {key: part for key, part in (("data", self.data), ("schema", schema)) if part}
        return local_config("fn.kpt.dev/v1alpha1", "ApplySetters", "setters", **body)


def _is_true(setter: Entries, key: str) -> bool:
    return to_data(Text(string_at(setter, key))) is True
