"""Checks values against OpenAPI schemas. Importing it loads the validator, so callers do that on demand."""

from typing import Any

import jsonschema_rs

from krm_setters.diagnostics import Diagnostic, did_you_mean
from krm_setters.kube.crd_rules import Loosener, as_received
from krm_setters.kube.fitting import Findings
from krm_setters.kube.formats import has_format
from krm_setters.kube.schemas import OpenApi
from krm_setters.yaml.scalars import quoted
from krm_setters.yaml.spelling import inline
from krm_setters.yaml.values import from_data

_ANNOTATIONS = ("default", "example", "description", "title", "externalDocs", "$schema", "id", "$id")
# Stands in for `pattern`, which jsonschema_rs refuses unless it is an ECMAScript regular expression.
_RE2_PATTERN = "x-re2-pattern"


class SchemaError(Exception):
    pass


class _PatternKeyword:
    def __init__(self, parent_schema: OpenApi, value: str, schema_path: list[str | int]) -> None:
        self._regex = _compile_re2(value)

    def validate(self, instance: Any) -> None:
        if isinstance(instance, str) and not self._regex.search(instance):
            raise ValueError(f'the value does not match "{self._regex.pattern}"')


class _FormatKeyword:
    def __init__(self, parent_schema: OpenApi, value: str, schema_path: list[str | int]) -> None:
        self._name = value

    def validate(self, instance: Any) -> None:
        if isinstance(instance, str) and not has_format(instance, self._name):
            raise ValueError(f"the value does not have the format {quoted(self._name)}")


def _compile_re2(pattern: str) -> Any:
    """Compiles a pattern in the API server's syntax. Raises ValueError."""
    import re2  # type: ignore[import-untyped]

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as problem:
        raise ValueError(problem.args[0].decode(errors="replace")) from None


class Validator:
    def __init__(self, schema: OpenApi) -> None:
        """Takes JSON Schema draft 4, or what `json_schema` returns. Raises SchemaError."""
        self.schema = schema
        try:
            self._compiled = jsonschema_rs.Draft4Validator(
                schema,
                keywords={_RE2_PATTERN: _PatternKeyword, "format": _FormatKeyword},
                mask="the value",
                offline=True,
            )
        except jsonschema_rs.ValidationError as problem:
            keyword = ".".join(map(str, problem.instance_path))
            raise SchemaError(f"{keyword}: {problem.message}" if keyword else problem.message) from None
        except (ValueError, jsonschema_rs.ReferencingError) as problem:
            raise SchemaError(str(problem)) from None

    def findings(self, data: Any) -> Findings:
        try:
            return [finding for problem in self._compiled.iter_errors(data) for finding in self._explain(problem)]
        except ValueError as problem:
            return [((), Diagnostic("error", "limit", f"cannot validate the value: {problem}"))]

    def _explain(self, problem: jsonschema_rs.ValidationError) -> Findings:
        path, kind = tuple(problem.instance_path), problem.kind
        if isinstance(kind, jsonschema_rs.ValidationErrorKind.Required):
            return [((*path, kind.property), Diagnostic("error", "missing-value", "a value is required"))]
        if isinstance(kind, jsonschema_rs.ValidationErrorKind.AdditionalProperties):
            holder: Any = self.schema
            for step in problem.schema_path[:-1]:
                holder = holder[step]
            known = holder.get("properties", ())
            messages = ((name, f"unknown field {name!r}{did_you_mean(name, known)}") for name in kind.unexpected)
            return [((*path, name), Diagnostic("error", "invalid-value", message)) for name, message in messages]
        message = problem.message
        if isinstance(kind, jsonschema_rs.ValidationErrorKind.Enum):
            # The choices of a secret are secret too.
            shown = f"{inline(from_data(kind.options))}: {inline(from_data(problem.instance))}"
            return [(path, Diagnostic("error", "invalid-value", "the value is not one of", value=shown))]
        if isinstance(kind, jsonschema_rs.ValidationErrorKind.Not):
            message = "the schema forbids the value"  # The library would quote the schema, and so perhaps the value.
        return [(path, Diagnostic("error", "invalid-value", f"{message}:", value=inline(from_data(problem.instance))))]


class _CrdValidator(Validator):
    def __init__(self, schema: OpenApi) -> None:
        super().__init__(json_schema(Loosener(_can_evaluate).loosened(schema)))
        self._original = schema

    def findings(self, data: Any) -> Findings:
        # A null in place of the whole field is pruned or defaulted.
        return [] if data is None else super().findings(as_received(data, self._original))

    def _explain(self, problem: jsonschema_rs.ValidationError) -> Findings:
        # Where its type allows a null, the server skips `anyOf`, `oneOf` and `not`.
        if problem.instance is None and not isinstance(problem.kind, jsonschema_rs.ValidationErrorKind.Type):
            return []
        return super()._explain(problem)


def crd_validator(schema: OpenApi) -> Validator:
    """Judges values as the API server does under this part of a CRD, and accepts them when in doubt. Never raises."""
    try:
        return _CrdValidator(schema)
    except SchemaError:  # No single constraint is at fault: the schema is nested too deeply, say.
        return Validator({})


def _can_evaluate(schema: OpenApi) -> bool:
    try:
        Validator(json_schema(schema))
    except SchemaError:
        return False
    return True


def json_schema(schema: Any, path: str = "") -> Any:
    """Puts OpenAPI, as a CRD uses it, in the terms of JSON Schema. Raises SchemaError, in which `path` comes first."""
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        raise SchemaError("$ref is not supported; write the schema in place")
    result = {keyword: rule for keyword, rule in schema.items() if keyword not in _ANNOTATIONS}
    if isinstance(result.get("pattern"), str):
        result[_RE2_PATTERN] = result.pop("pattern")
        try:
            _compile_re2(result[_RE2_PATTERN])
        except ValueError as problem:
            raise SchemaError(f"{path}pattern: not valid in RE2 syntax: {problem}") from None
    for keyword in result.keys() & {"items", "additionalProperties", "not"}:
        result[keyword] = json_schema(result[keyword], f"{path}{keyword}.")
    for keyword in ("allOf", "anyOf", "oneOf"):
        if isinstance(result.get(keyword), list):
            result[keyword] = [
                json_schema(choice, f"{path}{keyword}.{index}.") for index, choice in enumerate(result[keyword])
            ]
    if isinstance(properties := result.get("properties"), dict):
        result["properties"] = {
            name: json_schema(field, f"{path}properties.{name}.") for name, field in properties.items()
        }
        if isinstance(result.get("required"), list):
            # The API server fills in defaults before it validates.
            defaulted = [name for name, field in properties.items() if isinstance(field, dict) and "default" in field]
            result["required"] = [name for name in result["required"] if name not in defaulted]
    if result.get("required") == []:
        del result["required"]
    if result.get("x-kubernetes-int-or-string"):
        result["type"] = ["integer", "string"]
    return _nullable(result)


def _nullable(schema: OpenApi) -> OpenApi:
    if schema.get("nullable") and "type" in schema:
        schema["type"] = [*(schema["type"] if isinstance(schema["type"], list) else [schema["type"]]), "null"]
    if schema.get("nullable") and isinstance(schema.get("enum"), list) and None not in schema["enum"]:
        schema["enum"] = [*schema["enum"], None]
    return schema
