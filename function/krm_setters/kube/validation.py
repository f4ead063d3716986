"""Checks values against OpenAPI schemas. Importing it loads the validator, so callers do that on demand."""

from typing import Any

import jsonschema_rs

from krm_setters.diagnostics import Diagnostic, did_you_mean
from krm_setters.kube.fitting import Findings
from krm_setters.kube.schemas import OpenApi
from krm_setters.yaml.spelling import inline
from krm_setters.yaml.values import from_data

_ANNOTATIONS = ("default", "example", "description", "title", "externalDocs", "$schema", "id", "$id")


class SchemaError(Exception):
    pass


class Validator:
    def __init__(self, schema: OpenApi) -> None:
        """Takes JSON Schema draft 4. Raises SchemaError."""
        self.schema = schema
        try:
            self._compiled = jsonschema_rs.Draft4Validator(
                schema,
                validate_formats=True,
                mask="the value",
                offline=True,
                pattern_options=jsonschema_rs.RegexOptions(),  # Linear time, like the API server's RE2.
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
            message = f"the value is not one of {inline(from_data(kind.options))}"
        return [(path, Diagnostic("error", "invalid-value", f"{message}:", value=inline(from_data(problem.instance))))]


def json_schema(schema: Any) -> Any:
    """OpenAPI, as a CRD uses it, in the terms of JSON Schema."""
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        raise SchemaError("$ref is not supported; write the schema in place")
    result = {keyword: rule for keyword, rule in schema.items() if keyword not in _ANNOTATIONS}
    for keyword in result.keys() & {"items", "additionalProperties", "not"}:
        result[keyword] = json_schema(result[keyword])
    for keyword in ("allOf", "anyOf", "oneOf"):
        if isinstance(result.get(keyword), list):
            result[keyword] = [json_schema(choice) for choice in result[keyword]]
    if isinstance(properties := result.get("properties"), dict):
        result["properties"] = {name: json_schema(field) for name, field in properties.items()}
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
