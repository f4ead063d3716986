"""The configuration, its derived values and its schema."""

import json

import jsonschema_rs
import pytest

from tests.support import ROOT, cli, codes, config, config_map, data, marked, pipeline

APP = {"app.yaml": f"k: old {marked('v')}\n"}


@pytest.mark.parametrize(
    ("setters", "code", "words"),
    [
        (config("data: {v: a}\n", "ApplySetter"), "bad-config", "did you mean 'ApplySetters'"),
        (config("data: {v: a}\nderivd: {}\n"), "bad-config", "derivd: unknown field 'derivd'; did you mean 'derived'"),
        (config_map("v: a\nv: b\n"), "duplicate-key", "setters.yaml:7:3"),
        (config_map("v: !Passw0rd\n"), "bad-config", "in quotes"),
        (config_map("v: &Passw0rd\n"), "bad-config", "in quotes"),
        (config_map("v: #ff0000\n"), "bad-config", "in quotes"),
        (config("add: {v: [&pear]}\n"), "bad-config", "in quotes"),
        (config("derived: {v: '${w}', w: 'x${v}'}\n"), "cycle", " -> "),
        (config("derived: {v: 'x${w}'}\n"), "missing-value", "derived from w"),
        (config("valuesFrom: [{configMapRef: {name: absent}}]\ndata: {v: a}\n"), "unresolved-source", "absent"),
        (config("data: {v: a}\nschema: {properties: {v: {pattern: '('}}}\n"), "bad-schema", "pattern"),
        (config("data: {v: a}\nschema: {properties: {v: {typ: string}}}\n"), "bad-config", "did you mean 'type'"),
        (config("data: {v: a}\nschema: {properties: {v: {$ref: 'other.json'}}}\n"), "bad-config", "$ref"),
        (config("data: {v: a}\nschema: {properties: {v: {format: Password}}}\n"), "bad-schema", "'password'"),
        (config("schema: {properties: {v: {type: integer, default: x}}}\n"), "bad-schema", "expected an integer"),
        (config("data: {v: '9'}\nschema: {properties: {v: {maximum: 5}}}\n"), "invalid-value", "maximum of 5"),
        (config("data: {v.w: a}\nschema: {additionalProperties: false}\n"), "invalid-value", "setters.yaml:5:"),
    ],
)
def test_a_faulty_configuration(folder, setters, code, words):
    said = folder.write(APP | {"setters.yaml": setters}).refuses("apply", ".")
    assert codes(said)[0] == code
    assert words in said


def test_every_violation_has_its_full_path(folder):
    schema = "{additionalProperties: {additionalProperties: {type: array, items: {type: integer, minimum: 1}}}}"
    folder.write({"setters.yaml": config(f"data: {{v: {{a: [0], b: [1, x]}}}}\nschema: {schema}\n")})
    said = folder.refuses("apply", ".")
    assert "setter v.a[0]: " in said
    assert "setter v.b[1]: " in said


@pytest.mark.parametrize(
    ("rule", "value"), [("enum: [on, off]", "on"), ("enum: [1.9, 1.10]", "1.10"), ("minimum: 1", "2")]
)
def test_a_constraint_does_not_retype_a_string(folder, rule, value):
    folder.write(APP | {"setters.yaml": config(f"data: {{v: {value}}}\nschema: {{properties: {{v: {{{rule}}}}}}}\n")})
    folder.run("apply", ".")
    assert data(folder["app.yaml"]) == [{"k": value}]


def test_an_inline_null_is_empty_as_it_is_for_kpt(folder):
    folder.write(APP | {"Kptfile": pipeline("configMap: {v: null}")}).run("apply", ".")
    assert data(folder["app.yaml"]) == [{"k": ""}]


def test_the_published_schema_judges_whole_documents():
    validator = jsonschema_rs.validator_for(json.loads(cli("schema").out))
    (demo,) = data((ROOT / "testdata/demo/setters.yaml").read_text())
    assert validator.is_valid(demo)
    assert not validator.is_valid(demo | {"dta": {}})


def test_defaults_fill_in_at_every_depth(folder):
    element = "{properties: {port: {type: integer, default: 80}, note: {type: string, nullable: true}}}"
    schema = f"{{properties: {{v: {{default: {{a: [{{}}]}}, additionalProperties: {{items: {element}}}}}}}}}"
    folder.write({"setters.yaml": config(f"data: {{v: {{b: [{{note: null}}, {{port: '1'}}]}}}}\nschema: {schema}\n")})
    folder.write({"app.yaml": f"k: {{}} {marked('v')}\n"}).run("apply", ".")
    assert data(folder["app.yaml"]) == [{"k": {"a": [{"port": 80}], "b": [{"note": None, "port": 80}, {"port": 1}]}}]
