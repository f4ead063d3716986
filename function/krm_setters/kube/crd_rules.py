"""Adjusts a CRD's schema and a value, so that JSON Schema gives the API server's verdict."""

from collections.abc import Callable
from typing import Any

from krm_setters.kube.schemas import OpenApi
from krm_setters.yaml.values import from_data, identity

_PLAIN_KEYWORDS = (
    *("type", "nullable", "x-kubernetes-int-or-string", "enum", "required", "pattern", "format"),
    *("minimum", "maximum", "multipleOf", "minLength", "maxLength"),
    *("minItems", "maxItems", "minProperties", "maxProperties"),
)
_EXCLUSIVE = {"minimum": "exclusiveMinimum", "maximum": "exclusiveMaximum"}
_INT64 = {"minimum": -(2**63), "maximum": 2**63 - 1}


def as_received(data: Any, schema: Any) -> Any:
    """The data as the server validates it: with defaults, without the nulls that it prunes, and with 1.0 as 1."""
    if not isinstance(schema, dict):
        schema = {}
    if data is None and not schema.get("nullable"):
        data = schema.get("default")
    if isinstance(data, float) and data.is_integer():
        return int(data)
    if isinstance(data, list):
        return [as_received(item, schema.get("items")) for item in data]
    if isinstance(data, dict):
        return _received_map(data, schema)
    return data


def _received_map(data: dict[str, Any], schema: OpenApi) -> dict[str, Any]:
    properties = _properties(schema)
    defaults = {name: field["default"] for name, field in properties.items() if field.get("default") is not None}
    received = {}
    for name, item in (defaults | data).items():
        field = properties.get(name, schema.get("additionalProperties"))
        item = as_received(item, field)
        if item is not None or not isinstance(field, dict) or field.get("nullable"):
            received[name] = item
    return received


def _properties(schema: OpenApi) -> dict[str, OpenApi]:
    properties = schema.get("properties")
    if not isinstance(properties, dict):
        return {}
    return {name: field for name, field in properties.items() if isinstance(field, dict)}


class Loosener:
    """Cuts a schema down to the constraints that refuse nothing which the server accepts."""

    def __init__(self, can_evaluate: Callable[[OpenApi], bool]) -> None:
        self._can_evaluate = can_evaluate
        self._doubts = 0  # How many constraints so far allow more here than on the server.

    def loosened(self, schema: Any) -> OpenApi:
        if not isinstance(schema, dict):
            self._doubts += 1
            return {}
        result = self._plain_constraints(schema) | self._combinations(schema)
        if "properties" in schema:
            result["properties"] = {name: self.loosened(field) for name, field in _properties(schema).items()}
        for keyword in ("items", "additionalProperties"):
            if isinstance(schema.get(keyword), dict):
                result[keyword] = self.loosened(schema[keyword])
        if schema.get("additionalProperties") is False:
            result["additionalProperties"] = False
        if result.get("type") == "integer" or result.get("x-kubernetes-int-or-string"):
            return _INT64 | result
        return result

    def _plain_constraints(self, schema: OpenApi) -> OpenApi:
        result: OpenApi = {}
        for keyword in _PLAIN_KEYWORDS:
            if keyword not in schema:
                continue
            constraint = {keyword: _without_repeats(schema[keyword])}
            if keyword in _EXCLUSIVE and schema.get(_EXCLUSIVE[keyword]) is True:
                constraint[_EXCLUSIVE[keyword]] = True
            is_kept = self._can_evaluate(constraint) and not _server_rounds(keyword, schema)
            if is_kept:
                result |= constraint
            if not is_kept or keyword == "format":
                self._doubts += 1
        return result

    def _combinations(self, schema: OpenApi) -> OpenApi:
        """Under `not` and `oneOf`, a part that allows too much would make the whole refuse too much."""
        result: OpenApi = {}
        for keyword in ("allOf", "anyOf", "oneOf"):
            if not isinstance(schema.get(keyword), list) or not schema[keyword]:
                continue
            doubts_before = self._doubts
            choices = [self.loosened(choice) for choice in schema[keyword]]
            if keyword == "oneOf" and self._doubts > doubts_before:
                result.setdefault("allOf", []).append({"anyOf": choices})
            else:
                result[keyword] = choices
        if "not" in schema:
            doubts_before = self._doubts
            forbidden = self.loosened(schema["not"])
            if self._doubts == doubts_before:
                result["not"] = forbidden
        return result


def _without_repeats(rule: Any) -> Any:
    """The server allows repeats in `enum` and `required`, which JSON Schema forbids."""
    return list({identity(from_data(item)): item for item in rule}.values()) if isinstance(rule, list) else rule


def _server_rounds(keyword: str, schema: OpenApi) -> bool:
    """Whether the server may let a number pass by cutting off a fraction: it accepts 0 where the minimum is 0.5."""
    rule = schema[keyword]
    match keyword:
        case "minimum":
            return bool(int(rule) < rule)
        case "maximum":
            return bool(int(rule) > rule)
        case "multipleOf":
            return schema.get("type") != "integer" or int(rule) != rule
        case "enum":
            return schema.get("type") == "number"
    return False
