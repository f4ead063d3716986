"""Filters: what each gives, and that a filtered field is compared with its setter but never read."""

import base64
import hashlib
import json

import pytest

from tests.support import cli, codes, config_map, data, filtered, marked


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()


def secret(login, marker=" # kpt-set: ${login|base64}"):
    return f"apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\ndata:\n  login: {encoded(login)}{marker}\n"


def zones(*names):
    return f"list: [{', '.join(names)}] {marked('zones')}\ntext: {','.join(names)} {marked('zones|join')}\n"


@pytest.fixture
def shop(folder):
    record = config_map("login: old-secret\nzones: '[a, b]'\n")
    return folder.write({"secret.yaml": secret("old-secret"), "app.yaml": zones("a", "b"), "setters.yaml": record})


@pytest.mark.parametrize(
    ("pattern", "value", "result"),
    [
        ("${v|base64}", "é\n" * 60, encoded("é\n" * 60)),
        ("${v|base64}", "[a, b]", encoded("[a, b]")),
        ("${v|base64}", "", ""),
        ("${v|join}", "[a, 1.10, no]", "a,1.10,no"),
        ("${v|join}", "[80]", "80"),
        ("${v|join}", "[]", ""),
        ("${v|json}", "{b: [1, true, '1.10'], a: é}", '{"b":[1,true,"1.10"],"a":"é"}'),
        ("${v|sha256}", "text", digest("text")),
        ("${v|json|base64}", "[a]", encoded('["a"]')),
        ("--zones=${v|join};", "[a, b]", "--zones=a,b;"),
    ],
)
def test_what_a_filter_gives(pattern, value, result):
    assert data(filtered(f"k: old # kpt-set: {pattern}\n", f"v={value}").out) == [{"k": result}]


@pytest.mark.parametrize(
    ("placeholder", "value", "reason"),
    [
        ("v|upper", "a", "base64"),
        ("v|", "a", "bad-marker"),
        ("v|join", "a", "takes a list"),
        ("v|join", "[[a]]", "scalars"),
        ("v|join", "['a,b']", "comma"),
        ("v|json", "a", "list or map"),
        ("v|json", "[1.10]", "quotes"),
    ],
)
def test_what_a_filter_refuses(folder, placeholder, value, reason):
    assert reason in folder.write({"app.yaml": f"k: old {marked(placeholder)}\n"}).refuses("apply", ".", f"v={value}")


def test_errors_name_the_filter_that_is_missing(shop):
    shop.write({"secret.yaml": secret("old-secret", " " + marked("login"))})
    said = shop.refuses("set", ".", "login=new-secret")
    assert ("|base64" in said, "-secret" in said) == (True, False)
    shop.write({"secret.yaml": "", "app.yaml": f"k: text {marked('v')}\n", "v.yaml": "v: [a]\n"})
    assert "|join" in shop.refuses("apply", "app.yaml", "-f", "v.yaml")


def test_set_get_and_list_speak_of_the_value_before_the_filter(shop):
    shop.run("set", ".", "zones+=c", "login=new-secret")
    assert (shop["app.yaml"], shop["secret.yaml"]) == (zones("a", "b", "c"), secret("new-secret"))
    assert shop.run("get", ".", "login").out == "new-secret\n"
    rows = json.loads(shop.run("list", ".", "-o", "json").out)
    assert [(row["name"], row["value"], row["count"]) for row in rows] == [("login", None, 1), ("zones", [*"abc"], 2)]


def test_a_filtered_field_is_never_read(folder):
    said = folder.write({"secret.yaml": secret("old-secret")}).refuses("get", ".", "login")
    assert ("login" in said, "old-secret" in said) == (True, False)
    assert codes(folder.refuses("check")) == ["missing-value"]


def test_an_edit_of_a_filtered_field_is_found_and_not_adopted(shop):
    shop.run("check")
    shop.write({"secret.yaml": secret("new-secret")})
    for command in ("check", "adopt"):
        said = shop.refuses(command, ".")
        assert ("secret.yaml:6:" in said, encoded("new-secret") in said) == (True, False)


def test_adopt_sets_the_filtered_fields(shop):
    shop.write({"app.yaml": zones("a", "b").replace("[a, b]", "[c]")}).run("adopt", ".")
    assert shop["app.yaml"] == zones("c")


def test_rename_keeps_the_filter_and_delete_the_result(shop):
    assert "bad-marker" in codes(shop.refuses("rename", ".", "zones", "a|b"))
    shop.run("rename", ".", "zones", "regions")
    assert shop["app.yaml"] == zones("a", "b").replace("zones", "regions")
    shop.write({"url.yaml": "k: a,b/x # kpt-set: ${regions|join}/${path}\n"}).run("delete", ".", "regions")
    assert (shop["app.yaml"], shop["url.yaml"]) == ("list: [a, b]\ntext: a,b\n", "k: a,b/x # kpt-set: a,b/${path}\n")


def test_diff_explains_a_filtered_field_by_its_setter(shop):
    shop.run("build", ".", "zones=[c]", "login=new-secret", "--to", "../prod")
    assert shop.run("diff", ".", "../prod", code=1).out == "login: (hidden)\nzones: [a, b] -> [c]\n"


def test_create_finds_a_value_in_a_secrets_data(folder):
    folder.write({"secret.yaml": secret("old-secret", "")})
    diff = folder.run("create", ".", "login=old-secret", "--dry-run").out
    assert ("${login|base64}" in diff, "old-secret" in diff, encoded("old-secret") in diff) == (True, False, False)
    folder.run("create", ".", "login=old-secret")
    assert folder["secret.yaml"] == secret("old-secret")


@pytest.mark.parametrize("words", ["set .", "set . --dry-run", "set . -o json", "check", "list . -o json"])
def test_a_secret_is_not_shown_encoded_either(shop, words):
    shop.write({"header.yaml": f"k: Basic {encoded('old-secret')} # kpt-set: Basic ${{login|base64}}\n"})
    shown = str(cli(*words.split(), "login=new-secret", cwd=shop.path))
    assert "header.yaml" in shown
    assert [text for text in ("-secret", encoded("old-secret"), encoded("new-secret")) if text in shown] == []
