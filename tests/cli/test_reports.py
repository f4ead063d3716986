"""What `list` says about a setter, and the JSON that the commands print."""

import json

import pytest

from tests.support import cli, config, config_map, marked, pipeline

APP = f'image: shop:1.9 # kpt-set: shop:${{tag}}\nversion: "1.9" {marked("tag")}\nlogin: old-secret {marked("token")}\n'
RECORD = config('data:\n  tag: "1.9"\n  token: old-secret\n')


@pytest.fixture
def shop(folder):
    return folder.write({"shop/app.yaml": APP, "shop/setters.yaml": RECORD})


def listed(folder, *words):
    return {row["name"]: row for row in json.loads(folder.run("list", *words, "--output", "json").out)}


@pytest.mark.parametrize(
    ("record", "description"),
    [
        ({"setters.yaml": config_map("# The tag\n# to run\ntag: x\n")}, "The tag to run"),
        ({"setters.yaml": config_map("# Images\n\n# The tag\ntag: x\n")}, "The tag"),
        ({"setters.yaml": config_map("# The tag\ntag: x\n").replace("\n", "\r\n")}, "The tag"),
        ({"setters.yaml": config_map("# Images\n\ntag: x\n")}, ""),
        ({"setters.yaml": config_map("a: x # About a\ntag: x\n")}, ""),
        ({"setters.yaml": config_map("a: |\n  # Part of a\ntag: x\n")}, ""),
        ({"setters.yaml": config("data:\n  # No\n  tag: x\nschema: {properties: {tag: {description: Tag}}}")}, "Tag"),
        ({"Kptfile": pipeline("configMap:", "  # The tag", "  tag: x")}, "The tag"),
    ],
)
def test_a_description_is_the_schemas_or_the_comment_above(folder, record, description):
    folder.write({"app.yaml": f"k: x {marked('tag')}\n"} | record)
    assert listed(folder, ".")["tag"]["description"] == description
    assert folder.run("list", ".").out.splitlines()[0].endswith("DESCRIPTION" if description else "COUNT")


def test_a_description_does_not_give_a_secret_away(shop):
    shop.write({"shop/setters.yaml": RECORD.replace("  token:", "  # Log in with old-secret\n  token:")})
    shown = shop.run("list", "shop").out + str(listed(shop, "shop"))
    assert ("Log in with" in shown, "old-secret" in shown) == (True, False)


@pytest.mark.parametrize(
    ("words", "source"),
    [
        ("", "shop/setters.yaml:6"),
        ("-f v.yaml", "v.yaml:2"),
        ("-f v.yaml -f .env", ".env:3"),
        ("-f v.yaml --env SHOP", "SHOP_TAG"),
        ("--env SHOP tag=x", "argument"),
    ],
)
def test_list_says_where_a_value_came_from(shop, monkeypatch, words, source):
    monkeypatch.setenv("SHOP_TAG", "x")
    row = listed(shop.write({"v.yaml": "# Tags\ntag: x\n", ".env": "# Tags\n\nTAG=x\n"}), "shop", *words.split())["tag"]
    assert (row["package"], row["source"], row["recorded"]) == ("shop", source, not words)


def test_a_value_that_only_fields_hold_has_no_source(folder):
    row = listed(folder.write({"app.yaml": APP}), ".")["tag"]
    assert (row["value"], row["source"], row["recorded"]) == ("1.9", None, False)


@pytest.mark.parametrize(("command", "files"), [("apply", ["app"]), ("set", ["app", "setters"])])
def test_a_report_has_the_setters_fields_and_files(shop, command, files):
    words, before = [command, "shop", "tag=1.10", "token=new-secret", "--output", "json"], shop.files()
    planned = shop.run(*words, "--dry-run")
    assert shop.files() == before
    assert shop.run(*words) == planned
    report = json.loads(planned.out)
    assert report["setters"] == [
        {"name": "tag", "package": None, "old": "1.9", "new": "1.10", "secret": False},
        {"name": "token", "package": None, "old": None, "new": None, "secret": True},
    ]
    assert [(field["file"], field["line"], field["setters"], field["new"]) for field in report["fields"]] == [
        ("shop/app.yaml", 1, ["tag"], "shop:1.10"),
        ("shop/app.yaml", 2, ["tag"], "1.10"),
        ("shop/app.yaml", 3, ["token"], None),
    ]
    assert report["files"] == [f"shop/{name}.yaml" for name in files]
    assert "-secret" not in str(planned)
    assert json.loads(shop.run(*words).out) == {"setters": [], "fields": [], "files": [], "diagnostics": []}


def test_the_report_of_adopt_has_the_value_that_was_recorded_before(shop):
    shop.write({"shop/app.yaml": APP.replace("shop:1.9", "shop:2.1")})
    report = json.loads(shop.run("adopt", "shop", "-o", "json").out)
    assert [(setter["name"], setter["old"], setter["new"]) for setter in report["setters"]] == [("tag", "1.9", "2.1")]
    assert [field["path"] for field in report["fields"]] == ["version"]


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("set shop tag=2 tga=2", "unknown-setter"),
        ("apply shop tag=2 tga=2", "unused-value"),
        ("adopt shop tga", "unknown-setter"),
        ("apply absent", "io"),
        ("apply shop -f absent.yaml", "io"),
        ("set shop tag --from absent", "io"),
        ("diff shop absent", "io"),
    ],
)
def test_a_failed_run_reports_its_errors_and_no_change(shop, words, code):
    report = json.loads(shop.run(*words.split(), "-o", "json", code=1).out)
    assert [found["code"] for found in report.pop("diagnostics")] == [code]
    assert (any(report.values()), shop["shop/app.yaml"]) == (False, APP)


def test_a_report_cannot_share_stdout_with_a_filtered_text():
    assert cli("apply", "-", "tag=2", "-o", "json", stdin=APP)[:2] == (2, "")
