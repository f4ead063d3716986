"""No secret is printed, except by `get`."""

import pytest

from tests.support import WIDGET, cli, config, config_map, marked, resource_list, results

M = marked("pw")
SECRET = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\n"
PATCH = f"- op: add\n      path: /data/pw\n      value: oldHUSH {M}"
WAYS = {
    "in a Secret": {"s.yaml": f"{SECRET}stringData:\n  pw: oldHUSH {M}\n  other: HUSH2\n"},
    "by an anchor": {"s.yaml": f"{SECRET}x: &p oldHUSH {M}\nstringData: {{pw: *p}}\n"},
    "by an anchored map": {"s.yaml": f"{SECRET}x: &p\n  pw: oldHUSH {M}\nstringData: *p\n"},
    "beside an old one": {"s.yaml": f"{SECRET}data:\n  # pw: HUSH2\n  pw: oldHUSH {M}\n  x: !HUSH3\n  # HUSH4\n"},
    "in a template": {
        "s.yaml": f"kind: Template\nobjects:\n- kind: Secret\n  data:\n    pw: oldHUSH {M}\n    b: HUSH2\n"
    },
    "under a broken marker": {"s.yaml": f"{SECRET}data:\n  pw: oldHUSH {M[:-1]}\n"},
    "inside another value": {
        "s.yaml": f"{SECRET}stringData:\n  pw: oldHUSH {M}\n",
        "b.yaml": f"args: [--pw=longHUSH] {marked('args')}\n",
        "setters.yaml": config_map("pw: longHUSH\nargs: '[--pw=longHUSH]'\n"),
    },
    "by its format": {"setters.yaml": config("data: {pw: aHUSH}\nschema: {properties: {pw: {format: password}}}\n")},
    "in a secretGenerator": {"k.yaml": "secretGenerator:\n- literals:\n  - pw=oldHUSH # kpt-set: pw=${pw}\n"},
    "in a patch": {"k.yaml": f"patches:\n- target: {{kind: Secret}}\n  patch: | # kpt-set-inside\n    {PATCH}\n"},
    "made into one": {
        "s.yaml": f"{SECRET}stringData:\n  url: oldHUSH {marked('url')}\n",
        "setters.yaml": config("data: {pw: aHUSH}\nderived: {url: 'pg://${pw}'}\n"),
    },
}
COMMANDS = [
    "apply . pw=newHUSH",
    "apply . pw=newHUSH --dry-run",
    "apply app.yaml pw=newHUSH",
    "set app.yaml pw=newHUSH --dry-run",
    "set . pw=newHUSH --dry-run",
    "list .",
    "list app.yaml",
    "list . -o json",
    "check .",
    "check . -o github",
    "rename . pw p2 --dry-run",
    "delete . pw --dry-run",
    "apply pw=newHUSH",
    "apply . --set=pw=newHUSH",
    "pw=newHUSH",
]


@pytest.mark.parametrize("way", WAYS)
def test_no_command_prints_it(folder, way):
    files = {"setters.yaml": config_map("pw: aHUSH\n"), "app.yaml": f"pw: oldHUSH {M}\n"} | WAYS[way]
    for command in COMMANDS:
        done = cli(*command.split(), cwd=folder.write(files).path)
        assert done.out + done.err, command
        assert "HUSH" not in done.out + done.err, command
    assert folder.run("get", ".", "pw").out.endswith("HUSH\n")


def test_results_and_errors_hide_it():
    items = [f"{SECRET}stringData:\n  pw: old {M}\n", f"{WIDGET}list: [] {M}\n"]
    for count, code in ((1, 0), (2, 1)):
        done = cli(stdin=resource_list(items[:count], config_map("pw: HUSH\n")))
        assert done.code == code
        assert "(hidden)" in results(done)[0]["message"]
        assert "HUSH" not in str(results(done)) + done.err


def test_the_password_in_a_url_is_hidden_though_no_secret_is_in_sight():
    item = WIDGET + "url: pg://app:HUSH@old/x # kpt-set: pg://${user}:${pw}@${host}/x\n"
    (result,) = results(cli(stdin=resource_list([item], config_map("host: new\n"))))
    assert result["message"] == "set field value to (hidden)"


def test_a_value_from_a_secret_is_hidden(folder):
    item = "{name: pw, resourceRef: {kind: Secret}, fieldPath: stringData.pw}"
    folder.write({"setters.yaml": config(f"valuesFrom: [{{downwardAPI: {{items: [{item}]}}}}]\n")})
    folder.write({"s.yaml": SECRET + "stringData: {pw: HUSH}\n", "a.yaml": f"k: old {M}\n"})
    assert folder.run("apply", ".").out == "a.yaml:1: k: (hidden)\n"


def test_the_rest_of_a_secret_field_is_hidden_in_its_marker(folder):
    copy = "  annotations:\n    kubectl.kubernetes.io/last-applied-configuration: HUSH\n"
    folder.write({"s.yaml": f"{SECRET}{copy}stringData:\n  url: pg://u:HUSH@db-dev/x\n"})
    commands = ["create . env=dev --dry-run", "create . env=dev", "create . e2=dev", "delete . env --dry-run"]
    for command in commands:
        done = folder.run(*command.split(), code=int("e2" in command))
        assert "HUSH" not in done.out + done.err, command
    assert "pg://u:HUSH@db-${env}/x" in folder["s.yaml"]


def test_other_values_are_printed(folder):
    folder.write(WAYS["in a Secret"] | {"a.yaml": f"k: old {marked('v')}\n"})
    assert "+k: new" in folder.run("apply", ".", "v=new", "pw=x", "--dry-run").out


def test_delete_does_not_leave_a_secret_in_a_pattern(folder):
    folder.write(WAYS["in a Secret"] | {"a.yaml": "k: oldHUSH@pg # kpt-set: ${pw}@${host}\n"})
    assert folder.refuses("delete", ".", "pw").startswith("a.yaml:1:1: error: k: the secret value")
    for name in ("host", "pw"):
        folder.run("delete", ".", name)
    assert folder["a.yaml"] == "k: oldHUSH@pg\n"


@pytest.mark.parametrize("name", ["password", "DB_PASSWORD", "authToken", "client-secret", "apiKey", "db.api_key"])
def test_a_name_alone_makes_a_setter_secret(folder, name):
    folder.write({"a.yaml": f"k: oldHUSH {marked(name)}\n"})
    assert folder.run("set", ".", f"{name}=newHUSH").out.startswith("a.yaml:1: k: (hidden)\n")
    assert "HUSH" not in folder.run("list", ".").out


@pytest.mark.parametrize("name", ["secretName", "token-ttl", "key"])
def test_a_name_that_does_not_end_in_such_a_word_is_no_secret(folder, name):
    assert "shown" in folder.write({"a.yaml": f"k: shown {marked(name)}\n"}).run("list", ".").out


@pytest.mark.parametrize(
    "files",
    [
        {"a.yaml": f"extraObjects: {marked('v')}\n- kind: Secret\n  stringData: {{a: HUSH}}\n"},
        {"a.yaml": f"a:\n  b:\n  - kind: Secret\n    stringData:\n      c: HUSH {marked('v')}\n"},
        {"a.yaml": f"k: --with=longHUSH {marked('v')}\n", "s.yaml": SECRET + "stringData: {a: longHUSH}\n"},
    ],
    ids=["a value that holds a Secret", "a nested Secret", "the text of one that is not recorded"],
)
def test_list_hides_what_is_secret_by_its_content(folder, files):
    assert "(hidden)" in folder.write(files).run("list", ".").out
    assert "HUSH" not in folder.run("list", ".").out + folder.run("list", ".", "--output", "json").out
