"""The `schema` of an ApplySetters: the setters' types, defaults and constraints."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

from krm_setters.diagnostics import Failure, did_you_mean, error
from krm_setters.kube.fitting import Findings, fit
from krm_setters.kube.schemas import UNKNOWN, OpenApi, Schema
from krm_setters.names import Name, holders, join_name, prefixes, split_name
from krm_setters.setters.changes import Change, Origin
from krm_setters.setters.config import Config
from krm_setters.setters.fold import as_map
from krm_setters.yaml.paths import Path
from krm_setters.yaml.values import (
    Entries,
    Items,
    Text,
    Value,
    entries_at,
    items_at,
    overlay,
    string_at,
    to_data,
    value_at,
)

# A constraint says nothing about values of another type, so text must be converted to the type that it implies.
_IMPLIED_TYPES = {
    "number": ("minimum", "maximum", "multipleOf"),
    "string": ("pattern", "minLength", "maxLength"),
    "array": ("items", "minItems", "maxItems", "x-kubernetes-list-type"),
    "object": ("properties", "additionalProperties"),
}


class SetterSchema:
    def __init__(self, config: Config, implies_scalars: bool = False) -> None:
        self._config, self._implies_scalars = config, implies_scalars
        self.root = self._openapi(value_at(config.body, "schema"), ("schema",))
        self.properties = {split_name(name): Schema(rule) for name, rule in self.root.get("properties", {}).items()}
        self.required = [split_name(name) for name in self.root.get("required", ())]
        self._others = Schema(self.root.get("additionalProperties"))

    def of(self, name: Name) -> Schema:
        if not self.root:
            return UNKNOWN
        holder = next((holder for holder in prefixes(name) if holder in self.properties), None)
        return self.properties[holder].at(*name[len(holder) :]) if holder else self._others.at(*name[1:])

    def defaults(self) -> Iterator[Change]:
        for name, schema in self.properties.items():
            if (value := with_defaults(None, schema)) is not None:
                yield Change(name, "assign", value, Origin("default", self._config.place("schema")), is_optional=True)

    def passwords(self) -> list[Name]:
        """The setters with `format: password`."""
        return list(_passwords(self.root, ()))

    def violations(self, given: Iterable[Name], value_of: Callable[[Name], Value | None]) -> Findings:
        """What is wrong with the values as a whole. Each path starts with the text of a setter's name."""
        findings: Findings = []
        data: dict[str, Any] = {}
        for name in self._top_names(given):
            if (value := value_of(name)) is not None:
                own: Findings = []
                data[join_name(name)] = to_data(fit(value, self._for_checks.of(name), None, own))
                findings += [((join_name(name), *path), found) for path, found in own if found.severity == "error"]
        mistyped = {path for path, _ in findings}
        return findings + [found for found in self._validate(self._for_checks.root, data) if found[0] not in mistyped]

    def violations_of(self, name: Name, value: Value) -> Findings:
        """What is wrong with a value that was put together in a field, by `add` or `remove`."""
        schema = self._for_checks.of(name)
        return [f for rule in schema.layers for f in self._validate(rule, to_data(fit(value, schema, None, [])))]

    @cached_property
    def _for_checks(self) -> "SetterSchema":
        """The schema with the scalar types that its constraints imply, which never change the type of a field."""
        return SetterSchema(self._config, implies_scalars=True)

    def _top_names(self, given: Iterable[Name]) -> list[Name]:
        """The names under which the values are validated: the schema may spell a name with dots."""
        declared = dict.fromkeys([*self.properties, *self.required])
        spread = {holder for name in declared for holder in holders(name)}
        others = (
            next(holder for holder in reversed(list(prefixes(name))) if holder not in spread)
            for name in given
            if name not in spread and declared.keys().isdisjoint(prefixes(name))
        )
        return list(dict.fromkeys([*declared, *others]))

    def _validate(self, schema: OpenApi, data: object) -> Findings:
        from krm_setters.kube.validation import SchemaError, Validator, json_schema

        try:
            return Validator(json_schema(schema)).findings(data)
        except SchemaError as problem:
            raise self._wrong(str(problem), ("schema",)) from None

    def _openapi(self, value: Value | None, path: Path) -> OpenApi:
        """The schema as plain data, except that a default stays a value: it is read by its text."""
        if not isinstance(value, Entries):
            return {}
        schema: OpenApi = to_data(value)
        for keyword in ("items", "additionalProperties", "not"):
            if keyword in value and value[keyword].kind != "boolean":
                schema[keyword] = self._openapi(value[keyword], (*path, keyword))
        for key, field in entries_at(value, "properties").items():
            schema["properties"][key] = self._openapi(field, (*path, "properties", key))
        for keyword in schema.keys() & {"description", "title"}:
            schema[keyword] = str(value[keyword])
        if "required" in schema:
            schema["required"] = list(dict.fromkeys(map(str, items_at(value, "required"))))
        implied = _implied_type(value)
        if implied and (self._implies_scalars or implied in ("array", "object")):
            schema["type"] = implied
        # A misspelt `password` would be ignored like any unknown format, and the value printed.
        spelt = string_at(value, "format")
        if spelt not in ("", "password") and (hint := did_you_mean(spelt, ["password"])):
            raise self._wrong(f"unknown format {spelt!r}{hint}", (*path, "format"))
        if (schema.get("x-kubernetes-list-type") == "map") != ("x-kubernetes-list-map-keys" in schema):
            raise self._wrong("`x-kubernetes-list-type: map` and `x-kubernetes-list-map-keys` go together", path)
        if "enum" in schema:
            schema["enum"] = [to_data(self._typed(item, schema, (*path, "enum"))) for item in items_at(value, "enum")]
        if "default" in schema:
            schema["default"] = self._typed(value["default"], schema, (*path, "default"))
        return schema

    def _typed(self, value: Value, schema: OpenApi, path: Path) -> Value:
        findings: Findings = []
        typed = fit(value, Schema(schema), None, findings)
        if findings:
            raise self._wrong(findings[0][1].message.removesuffix(", got"), path)
        return typed

    def _wrong(self, message: str, path: Path) -> Failure:
        return Failure(error("bad-schema", message, self._config.place(*path)))


def _passwords(schema: OpenApi, name: Name) -> Iterator[Name]:
    """Below a list or an open map there are no names, so a password there makes the whole one."""
    inner = [schema.get("items"), schema.get("additionalProperties")]
    inner += [choice for keyword in ("allOf", "anyOf", "oneOf") for choice in schema.get(keyword, ())]
    if schema.get("format") == "password" or any(
        isinstance(part, dict) and list(_passwords(part, name)) for part in inner
    ):
        yield name
    for key, field in schema.get("properties", {}).items():
        yield from _passwords(field or {}, (*name, key) if name else split_name(key))


def _implied_type(schema: Entries) -> str | None:
    if schema.keys() & {"type", "anyOf", "oneOf", "x-kubernetes-int-or-string"}:
        return None
    kinds = {kind for kind, keywords in _IMPLIED_TYPES.items() if schema.keys() & keywords}
    choices = [choice for choice in items_at(schema, "enum") if choice.kind != "null"]
    kinds = kinds or {"string" if c.kind == "boolean" and c not in ("true", "false") else c.kind for c in choices}
    if len(kinds) > 1:
        return "number" if kinds == {"integer", "number"} else "string"
    return kinds.pop() if kinds else None


def with_defaults(value: Value | None, schema: Schema) -> Value | None:
    """The value with the schema's defaults filled in, at every depth."""
    default: Value | None = schema.get("default")
    if value is None:
        value = default
    elif isinstance(default, Entries) and (own := as_map(value)) is not None:
        value = overlay(overlay(Entries(), default), own).in_place_of(value)
    if isinstance(value, Text) or not schema.layers:
        return value
    if isinstance(value, Items):
        return Items(with_defaults(item, schema.at(0)) or item for item in value).in_place_of(value)
    given = value or Entries()
    filled = {key: with_defaults(given.get(key), schema.at(key)) for key in (*given, *(schema.get("properties") or ()))}
    entries = Entries({key: item for key, item in filled.items() if item is not None})
    if value is not None:
        return entries.in_place_of(value)
    # An optional map that is not given must not come to exist, only to lack what it requires.
    return entries if entries and entries.keys() >= set(schema.get("required") or ()) else None
