"""The `schema` of an ApplySetters: the setters' types, defaults and constraints."""

from typing import Any

from krm_setters.diagnostics import Diagnostic, Failure, did_you_mean, error
from krm_setters.kube.fitting import Findings, fit
from krm_setters.kube.schemas import UNKNOWN, OpenApi, Schema
from krm_setters.values.config import Config
from krm_setters.values.names import Name, Tree, join_name, prefixes, split_name
from krm_setters.yaml.paths import Path, show_path
from krm_setters.yaml.values import Entries, Items, Text, Value, entries_at, items_at, string_at, to_data, value_at

# A constraint says nothing about values of another type, so text must be converted to the type that it implies.
_IMPLIED_TYPES = {
    "number": ("minimum", "maximum", "multipleOf"),
    "string": ("pattern", "minLength", "maxLength"),
    "array": ("items", "minItems", "maxItems", "x-kubernetes-list-type"),
    "object": ("properties", "additionalProperties"),
}


class Declarations:
    def __init__(self, config: Config, for_checks: bool = False) -> None:
        """A scalar type that is only implied serves for checks, and never changes the type of a field."""
        self.config = config
        self._implied = _IMPLIED_TYPES.keys() | {"integer", "boolean"} if for_checks else {"array", "object"}
        self.root = self._openapi(value_at(config.body, "schema"), ("schema",))
        self.properties: dict[Name, Schema] = {
            split_name(name): Schema(schema) for name, schema in self.root.get("properties", {}).items()
        }
        self._others = Schema(self.root.get("additionalProperties"))

    def of(self, name: Name) -> Schema:
        if not self.root:
            return UNKNOWN
        holder = next((holder for holder in prefixes(name) if holder in self.properties), None)
        return self.properties[holder].at(*name[len(holder) :]) if holder else self._others.at(*name[1:])

    def _openapi(self, value: Value | None, path: Path) -> OpenApi:
        """Plain data, except that a default stays a value: like an enum's choices, it is read by its text."""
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
        if (implied := _implied_type(value)) in self._implied:
            schema["type"] = implied
        # A misspelt `password` would be ignored like any unknown format, and the value printed.
        spelt = string_at(value, "format")
        if spelt not in ("", "password") and (hint := did_you_mean(spelt.lower(), ["password"])):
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
        return Failure(error("bad-schema", message, self.config.place(*path)))

    def fill_defaults(self, values: Tree) -> None:
        for name, schema in self.properties.items():
            filled = _with_defaults(values.get(name), schema)
            if filled is not None:
                tree = values.find(name)
                values.put(name, filled, tree.place if tree else self.config.place("schema"))

    def violations(self, values: Tree, merged: set[Name]) -> list[Diagnostic]:
        """`merged` names have no value, but get one from `add`."""
        if not self.root:
            return []
        findings: Findings = []
        data: dict[str, Any] = {}
        for spelt in self._top_names(values):
            name = split_name(spelt)
            if (value := values.get(name)) is not None:
                data[spelt] = to_data(fit(value, self.of(name), None, findings, (spelt,)))
        findings = [(path, finding) for path, finding in findings if finding.severity == "error"]
        mistyped = {path for path, _ in findings}
        findings += [
            (path, finding)
            for path, finding in self._validate(self.root, data)
            if path not in mistyped and not (path and split_name(str(path[0])) in merged and path[0] not in data)
        ]
        return [self._placed(values, path, finding) for path, finding in findings]

    def check(self, name: Name, value: Value) -> Findings:
        """For a value that was put together in a field, by `add` or `remove`."""
        data = to_data(fit(value, self.of(name), None, []))
        return [found for layer in self.of(name).layers for found in self._validate(layer, data)]

    def _validate(self, schema: OpenApi, data: object) -> Findings:
        from krm_setters.kube.validation import SchemaError, Validator, json_schema

        try:
            return Validator(json_schema(schema)).findings(data)
        except SchemaError as problem:
            raise self._wrong(str(problem), ("schema",)) from None

    def _top_names(self, values: Tree) -> list[str]:
        """The schema may spell a name with dots, so the values are validated under the names that it uses."""
        declared = [*self.root.get("properties", ()), *self.root.get("required", ())]
        covered = set(map(split_name, declared))
        spread = {holder for name in covered for holder in prefixes(name[:-1])}
        others = (
            next((holder for holder in reversed(list(prefixes(name))) if holder not in spread), name)
            for name, _ in values.leaves()
            if covered.isdisjoint(prefixes(name))
        )
        return list(dict.fromkeys([*declared, *map(join_name, others)]))

    def _placed(self, values: Tree, path: Path, finding: Diagnostic) -> Diagnostic:
        if not path:
            return finding._replace(place=self.config.place("schema"), value="")
        name = split_name(str(path[0]))
        for step in path[1:]:
            if isinstance(step, int):
                break
            name = (*name, step)
        tree = next(filter(None, map(values.find, prefixes(name))), None)
        place = next(tree.places(), None) if tree else self.config.place("schema", "required")
        where = str(path[0]) + show_path(("x", *path[1:])).removeprefix("x")
        return finding._replace(message=f"setter {where}: {finding.message}", place=place, setters=(join_name(name),))


def _implied_type(schema: Entries) -> str | None:
    if schema.keys() & {"type", "anyOf", "oneOf", "x-kubernetes-int-or-string"}:
        return None
    kinds = {kind for kind, keywords in _IMPLIED_TYPES.items() if schema.keys() & keywords}
    choices = [choice for choice in items_at(schema, "enum") if choice.kind != "null"]
    kinds = kinds or {"string" if c.kind == "boolean" and c not in ("true", "false") else c.kind for c in choices}
    if len(kinds) > 1:
        return "number" if kinds == {"integer", "number"} else "string"
    return kinds.pop() if kinds else None


def _with_defaults(value: Value | None, schema: Schema) -> Value | None:
    default: Value | None = schema.get("default")
    if value is None:
        value = default
    elif isinstance(value, Entries) and isinstance(default, Entries):
        tree = Tree()
        tree.put((), default)
        tree.put((), value)
        value = tree.value()
    if isinstance(value, Items):
        return Items(_or_else(_with_defaults(item, schema.at(0)), item) for item in value).in_place_of(value)
    if isinstance(value, Text) or not schema.layers:
        return value
    given = value or Entries()
    filled = {
        key: _with_defaults(given.get(key), schema.at(key)) for key in (*given, *(schema.get("properties") or ()))
    }
    entries = Entries({key: item for key, item in filled.items() if item is not None})
    if value is not None:
        return entries.in_place_of(value)
    # An optional map that is not given must not come to exist, only to lack what it requires.
    return entries if entries and entries.keys() >= set(schema.get("required") or ()) else None


def _or_else(value: Value | None, fallback: Value) -> Value:
    return fallback if value is None else value
