"""Which type a field gets, and when that is warned of."""

import pytest

from tests.support import cli, codes, config, data, filtered, marked

M = marked("v")
SERVICE = "apiVersion: v1\nkind: Service\nspec:\n  "


@pytest.mark.parametrize(
    ("old", "value", "new", "warnings"),
    [
        ("word", "1.10", '"1.10"', []),
        ('"1"', "2", '"2"', []),
        ("1", "2.5", "2.5", []),
        ("true", "off", "false", []),
        ("77", "blue", "blue", ["type-changed"]),
        ("REPLICAS", "3", '"3"', ["type-guessed"]),
        ("[a]", "[b, 8080]", "[b, 8080]", []),
        ('["1.9"]', "[2]", "[2]", ["type-changed"]),
        ("{country: se}", "{country: no}", "{country: no}", ["type-changed"]),
        ("[a, 1.10]", "[a, 1.10]", "[a, 1.10]", []),
    ],
)
def test_without_a_schema_the_old_value_decides(old, value, new, warnings):
    done = filtered(f"k: {old} {M}\n", f"v={value}")
    assert (done.out, codes(done.err)) == (f"k: {new} {M}\n", warnings)


@pytest.mark.parametrize(
    ("key", "old", "value", "new"),
    [
        ("healthCheckNodePort", '"PORT"', "80", "80"),
        ("clusterIP", "1", "2", '"2"'),
        ("publishNotReadyAddresses", "x", "yes", "true"),
        ("selector", "{}", "{on: 1}", '{"on": "1"}'),
        ("ports", "[]", "[{port: '1', targetPort: '2'}]", "[{port: 1, targetPort: 2}]"),
    ],
)
def test_a_built_in_schema_decides(key, old, value, new):
    assert filtered(f"{SERVICE}{key}: {old} {M}\n", f"v={value}").out == f"{SERVICE}{key}: {new} {M}\n"


def test_a_duplicate_in_a_keyed_list_counts_its_defaults():
    done = cli("apply", "-", "v=[{port: 1}, {port: 1, protocol: TCP}]", stdin=f"{SERVICE}ports: [] {M}\n")
    assert codes(done.err) == ["duplicate-element"]


def test_a_null_field_takes_the_type_of_an_apply_setters(folder):
    folder.write({"setters.yaml": config("data: {v: 3}\n"), "a.yaml": f"k: {M}\n"}).run("apply", ".")
    assert data(folder["a.yaml"]) == [{"k": 3}]


def test_a_crd_validates_a_collection(folder):
    schema = "{properties: {spec: {type: array, items: {type: integer, maximum: 5}}}}"
    crd = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec:\n  group: a.b\n"
    crd += f"  names: {{kind: C}}\n  versions: [{{name: v1, schema: {{openAPIV3Schema: {schema}}}}}]\n"
    folder.write({"crd.yaml": crd, "c.yaml": f"apiVersion: a.b/v1\nkind: C\nspec: [] {M}\n"})
    assert "c.yaml:3:1: error: spec[1]: " in folder.refuses("apply", ".", "v=[1, '9']")
