"""Verdicts on values, without a cluster. tests/programs/test_verdicts.py compares many more with a real server's."""

import sys

import pytest

from krm_setters.kube.formats import why_unreadable
from krm_setters.kube.schemas import Schema, builtin_schema
from krm_setters.kube.validation import SchemaError, Validator, crd_validator, json_schema
from tests.support import process

SECRET = builtin_schema("v1", "Secret").at("data", "key")
CONTAINER = builtin_schema("v1", "Pod").at("spec", "containers", 0)
MEMORY = CONTAINER.at("resources", "limits", "memory")
PORT = CONTAINER.at("ports", 0, "containerPort")
PROBE_PORT = CONTAINER.at("livenessProbe", "httpGet", "port")
USER = CONTAINER.at("securityContext", "runAsUser")


def setter_validator(schema):
    return Validator(json_schema(schema))


@pytest.mark.parametrize("validator", [setter_validator, crd_validator])
@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        ({"pattern": "^a(?i)b$"}, "aB", "AB"),
        ({"pattern": r"\A\pL[[:alpha:]][\w-.]\z"}, "éa-", "éa-\n"),
        ({"pattern": "^a"}, 1, "b"),
        ({"not": {"pattern": "(?i)^kube"}}, "app", "Kube"),
        ({"oneOf": [{"pattern": "^a"}, {"pattern": "z$"}]}, "ab", "az"),
        ({"properties": {"pattern": {"pattern": "^a"}}}, {"pattern": "a"}, {"pattern": "b"}),
        ({"format": "uri"}, "/healthz", "healthz"),
        ({"format": "byte"}, "YQ==", "YQ"),
        ({"format": "cidr"}, "010.0.0.1/8", "10.0.0.1"),
        ({"format": "date-time"}, "2024-02-29T10:00:00Z", "2023-02-29T10:00:00Z"),
        ({"format": "regex", "maxLength": 1}, "(", "(("),
    ],
)
def test_patterns_and_formats(validator, schema, good, bad):
    assert not validator(schema).findings(good)
    assert validator(schema).findings(bad)


@pytest.mark.parametrize("pattern", ["(", "(?!a)", r"(a)\1", "\ud800", 1])
def test_a_wrong_pattern_in_a_setter_schema_is_named_and_not_logged(pattern, capfd):
    with pytest.raises(SchemaError, match=r"^properties\.v\.anyOf\.0\.pattern: "):
        setter_validator({"properties": {"v": {"anyOf": [{"pattern": pattern}]}}})
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    "broken",
    [
        {"pattern": "("},
        {"$ref": "#/elsewhere"},
        {"type": "text"},
        {"enum": []},
        {"minLength": -1},
        {"minimum": "1"},
        {"maximum": float("inf")},
        {"exclusiveMinimum": True},
        {"multipleOf": 0},
        {"required": True},
        {"properties": ["a"], "items": [{}], "additionalProperties": 1},
        {"anyOf": [], "allOf": 1, "not": None},
        {"not": {"pattern": "("}},
        {"not": {"not": {"not": {"format": "isbn"}}}},
        {"oneOf": [{"pattern": "("}, {"pattern": "^a"}]},
    ],
)
def test_a_crd_constraint_that_cannot_be_evaluated_is_dropped_alone(broken):
    validator = crd_validator({"items": broken | {"maxLength": 2}})
    assert [path for path, _ in validator.findings(["ab", "abc"])] == [(1,)]


def test_a_crd_that_is_too_deep_accepts_everything():
    schema = {"type": "string"}
    for _ in range(150):
        schema = {"properties": {"a": schema}}
    assert not crd_validator(schema).findings({"a": {}})


def test_a_crd_sees_the_value_after_pruning_and_defaulting():
    properties = {"a": {"type": "integer"}, "b": {"type": "string", "default": "x"}, "c": {"type": "string"}}
    validator = crd_validator({"type": "object", "properties": properties, "required": ["a", "b"]})
    assert not validator.findings(None)
    assert not validator.findings({"a": 1.0, "b": None, "c": None})
    assert [(path, found.code) for path, found in validator.findings({"a": None})] == [(("a",), "missing-value")]


@pytest.mark.parametrize(
    "schema",
    [
        {"pattern": "^a"},
        {"format": "uuid"},
        {"type": "integer"},
        {"enum": ["a"]},
        {"maxLength": 1},
        {"not": {"enum": ["HUSH"]}},
        {"anyOf": [{"pattern": "^a"}]},
        {"oneOf": [{}, {}]},
    ],
)
def test_a_message_does_not_hold_the_value(schema):
    ((_, found),) = crd_validator(schema).findings("HUSH")
    assert "HUSH" not in found.message
    assert found.value.endswith("HUSH")


@pytest.mark.parametrize(
    ("schema", "text", "reason"),
    [
        (SECRET, "YW\nJj\n", None),
        (SECRET, "", None),
        (SECRET, "YQ", "it is not base64"),
        (MEMORY, "512Mi", None),
        (MEMORY, "512MB", "it is not a quantity, such as 512Mi or 0.5"),
        (PORT, "-2147483648", None),
        (PORT, "017777777777", None),
        (PORT, "0x80000000", "it is out of the range of a 32-bit integer"),
        (PROBE_PORT, "http", None),
        (PROBE_PORT, "2147483648", "it is out of the range of a 32-bit integer"),
        (USER, "2147483648", None),
        (USER, "9223372036854775808", "it is out of the range of a 64-bit integer"),
        (Schema({"x-kubernetes-int-or-string": True}), "2147483648", None),
        (CONTAINER.at("image"), "9223372036854775808", None),
        (Schema(), "anything", None),
    ],
)
def test_why_kubernetes_cannot_read_a_scalar(schema, text, reason):
    assert why_unreadable(text, schema) == reason


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import krm_setters.kube.formats", {"jsonschema_rs", "re2"}),
        ("from krm_setters.kube.validation import crd_validator; crd_validator({'format': 'uri'})", {"re2"}),
    ],
)
def test_libraries_load_only_when_needed(code, unwanted):
    done = process(sys.executable, "-c", f"{code}; import sys; print(*sys.modules)")
    assert done.code == 0, done.err
    assert unwanted.isdisjoint(done.out.split())
