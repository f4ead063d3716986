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
        ('["1.9"]', "[2, 1.10]", '["2", "1.10"]', []),
        ("[a]", "[1.10, 2]", '["1.10", 2]', []),
        ("{country: se}", "{country: no}", '{country: "no"}', []),
        ("0644", "0755", "0755", []),
        ("1.0", "2.0", "2.0", []),
        ("${v}", "3", "3", []),
        ("${v}", "true", "true", []),
        ("${v}", "1.5", '"1.5"', []),
        ('"${v}"', "3", '"3"', []),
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


@pytest.mark.parametrize(
    ("old", "value", "words"),
    [
        *[("1.9", odd, "write the number plainly") for odd in ("1.10", "2.0", "0123", "12e3", "+1", "1_0", "9" * 20)],
        ("{tag: 1.9}", "{tag: 1.10}", "k.tag: "),
        ("true", "ture", "expected true or false"),
        ("true", "1", "expected true or false"),
        ("{}", "a: &pear", "put it in quotes"),
        ("{}", "a: #ff0000", "put it in quotes"),
        ("{}", "{a: pear,x}", "no colon"),
        ("[]", "[!important, x]", "put it in quotes"),
        ("ENC[AES256_GCM,data:AA]", "plain", "SOPS"),
        ("{a: 'ENC[AES256_GCM,data:AA]'}", "{b: 1}", "SOPS"),
    ],
)
def test_what_would_not_read_back_is_refused(old, value, words):
    done = cli("apply", "-", f"v={value}", stdin=f"k: {old} {M}\n")
    assert (done.code, done.out) == (1, "")
    assert words in done.err


def test_an_anchor_that_the_value_uses_is_no_slip():
    assert data(filtered(f"k: [] {M}\n", "v=[&a x, *a]").out) == [{"k": ["x", "x"]}]


POD = "apiVersion: v1\nkind: Pod\nspec:\n  containers:\n  - "


@pytest.mark.parametrize(
    ("text", "value", "words"),
    [
        (f"apiVersion: v1\nkind: Secret\ndata:\n  k: b2xk {M}\n", "hunter2!", "not base64"),
        (f"{POD}resources: {{}} {M}\n", "{limits: {memory: 2GB}}", "resources.limits.memory: "),
        (f"{POD}ports:\n    - containerPort: 80 {M}\n", "3000000000", "32-bit"),
        (f"{POD}name: &n x {M}\n    ports: [{{containerPort: *n}}]\n", "80", "at its alias"),
        (f"x: &r\n  memory: 1Gi {M}\n{POD}resources: {{limits: {{<<: *r}}}}\n", "2GB", "not a quantity"),
    ],
)
def test_what_kubernetes_cannot_read_is_refused(text, value, words):
    done = cli("apply", "-", f"v={value}", stdin=text)
    assert (done.code, done.out) == (1, "")
    assert words in done.err


def test_an_untyped_anchor_takes_the_type_of_its_alias():
    text = f"x: &p 1 {M}\n{POD}env: [{{name: A, value: *p}}]\n"
    assert filtered(text, "v=80").out == text.replace("&p 1", '&p "80"')


def test_a_placeholder_that_stays_is_not_judged():
    text = f"{POD}resources: {{limits: {{memory: MEMORY}}}} {M}\n"
    assert "MEMORY, cpu: 1}" in filtered(text, "v+={limits: {cpu: 1}}").out


@pytest.mark.parametrize(
    ("kind", "pattern", "new"),
    [("ConfigMap", "${v}", '""'), ("ConfigMap", "${v}web", "web"), ("ApplySetters", "${v}", "~")],
)
def test_null_in_a_configuration(folder, kind, pattern, new):
    folder.write({"setters.yaml": config("data: {v: ~}\n", kind), "a.yaml": f"k: a # kpt-set: {pattern}\n"})
    folder.run("apply", ".")
    assert folder["a.yaml"] == f"k: {new} # kpt-set: {pattern}\n"
    folder.run("check", ".")


def test_null_is_no_part_of_a_longer_pattern(folder):
    folder.write({"setters.yaml": config("data: {v: ~}\n"), "a.yaml": "k: a # kpt-set: ${v}web\n"})
    assert "v is null" in folder.refuses("apply", ".")
    assert folder.run("apply", ".", "v=null").out == "a.yaml:1: k: a -> nullweb\n"
