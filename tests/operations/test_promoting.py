"""Reading markers backwards: `diff`, `set --from` and `adopt`."""

import json

import pytest

from tests.support import KPTFILE, WIDGET, codes, config, config_map, data, marked, pipeline

APP = f"""\
{WIDGET}spec:
  version: "1.9" {marked("tag")}
  image: shop:1.9 # kpt-set: shop:${{tag}}
  env: dev {marked("env")}
  host: dev.example.com {marked("host")}
  zones: {marked("zones")}
  - a
  labels: {{team: web}} {marked("labels")}
  login: old-secret {marked("password")}
  timeout: 30
"""
RECORD = config("""\
    data:
      tag: "1.9"
      env: dev
      zones: [a]
      labels: {team: web}
      password: old-secret
    derived:
      host: ${env}.example.com
    """)


@pytest.fixture
def pair(folder):
    return folder.write({"a/app.yaml": APP, "a/setters.yaml": RECORD, "b/app.yaml": APP, "b/setters.yaml": RECORD})


def edit(folder, old, new, name="b/app.yaml"):
    assert old in folder[name]
    return folder.write({name: folder[name].replace(old, new)})


def spec(folder):
    return data(folder["b/app.yaml"])[0]["spec"]


def changed_lines(diff):
    return [line for line in diff.splitlines() if line.startswith(("+ ", "- "))]


def test_diff_of_equal_packages_is_silent(pair):
    assert pair.run("diff", "a", "b")[1:] == ("", "")


def test_diff_shows_setters_and_not_their_fields(pair):
    pair.run("set", "b", "tag=1.10", "zones=[]", "password=new-secret")
    assert pair.run("diff", "a", "b", code=1).out == 'password: (hidden)\ntag: "1.9" -> "1.10"\nzones: [a] -> []\n'


def test_diff_shows_what_the_setters_do_not_explain(pair):
    edit(pair, "timeout: 30", "timeout: 60").run("set", "b", "tag=2.1", "password=new-secret")
    shown = pair.run("diff", "a", "b", code=1).out
    assert changed_lines(shown) == ["-  timeout: 30", "+  timeout: 60"]
    assert "-secret" not in shown


def test_diff_shows_a_field_that_has_drifted(pair):
    assert "shop:2.1" in edit(pair, "shop:1.9", "shop:2.1").run("diff", "a", "b", code=1).out


def test_diff_hides_a_secret_that_has_drifted(pair):
    shown = edit(pair, "old-secret", "new-secret").run("diff", "a", "b", code=1).out
    assert ("login" in shown, "-secret" in shown) == (True, False)


@pytest.mark.parametrize(
    ("with_marker", "without"),
    [
        ("dsn: aHUSH # kpt-set: ${token}\n", "dsn: bHUSH\n"),
        ("args:\n- aHUSH # kpt-set: ${token}\n", "args:\n- --first\n- bHUSH\n"),
        ("keys: [aHUSH] # kpt-set: ${token}\n", "keys:\n- bHUSH\n"),
        ("# kpt-set-line: auth ${token};\nconf: |\n  on\n  auth aHUSH;\n", "conf: |\n  on\n  auth  bHUSH\n"),
        ("conf: | # kpt-set-inside\n  dsn: aHUSH # kpt-set: ${token}\n", "conf: |\n  dsn: bHUSH\n"),
        ("env: []\n", "env:\n- name: DB_PASSWORD\n  value: bHUSH\n"),
    ],
)
@pytest.mark.parametrize("order", ["ab", "ba"])
def test_diff_hides_a_secret_that_has_no_marker_in_one_copy(folder, with_marker, without, order):
    folder.write({"a/app.yaml": with_marker, "b/app.yaml": without})
    shown = folder.run("diff", *order, code=1).out
    assert ("(hidden)" in shown, "HUSH" in shown) == (True, False)


def test_diff_shows_a_marked_line_as_its_pattern(folder):
    text = "# kpt-set-line: auth ${token};\nconf: |\n  auth aHUSH;\nsize: 1 # kpt-set: ${size}\n"
    folder.write({"a/app.yaml": text, "b/app.yaml": text + "more: 1\n"})
    assert '\n   auth ${token};\n size: "${size}"' in folder.run("diff", "a", "b", code=1).out


def test_diff_sets_aside_how_values_are_recorded(folder):
    app = f"k: x {marked('v')}\n"
    folder.write({"a/app.yaml": app, "a/setters.yaml": config_map("v: x\n")})
    folder.write({"b/app.yaml": app, "b/Kptfile": pipeline("configMap: {v: x}")})
    assert folder.run("diff", "a", "b").out == ""


def test_diff_sets_aside_that_a_folder_is_a_subpackage(pair):
    below = f"k: dev {marked('env')}\n"
    pair.write({"a/db/app.yaml": below, "b/db/app.yaml": below, "b/db/Kptfile": KPTFILE})
    pair.write(dict.fromkeys(["a/Kptfile", "b/Kptfile"], pipeline("configPath: setters.yaml")))
    assert pair.run("diff", "a", "b").out == ""


def test_diff_shows_new_files_and_only_names_those_that_are_not_yaml(pair):
    pair.write({"b/new.yaml": "spec:\n  added: 1\n", "a/.env": "KEY=one-secret\n", "b/.env": "KEY=two-secret\n"})
    shown = pair.run("diff", "a", "b", code=1).out
    assert (changed_lines(shown), "-secret" in shown) == (["+  added: 1"], False)
    assert "Files a/.env and b/.env differ\n" in shown


@pytest.mark.parametrize("style", ["text", "json"])
def test_diff_hides_an_unmarked_secret(pair, style):
    secret = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\nstringData:\n  key: {}-secret\n"
    pair.write({"a/s.yaml": secret.format("one"), "b/s.yaml": secret.format("two")})
    shown = pair.run("diff", "a", "b", "-o", style, code=1).out
    assert ("b/s.yaml" in shown, "-secret" in shown) == (True, False)


def test_diff_as_json(pair):
    edit(pair, "timeout: 30", "timeout: 60").run("set", "b", "zones+=b", "password=new-secret")
    report = json.loads(pair.run("diff", "a", "b", "--output", "json", code=1).out)
    assert report["setters"] == [
        {"name": "password", "package": None, "old": None, "new": None, "secret": True},
        {"name": "zones", "package": None, "old": ["a"], "new": ["a", "b"], "secret": False},
    ]
    (file,) = report["files"]
    assert (file["old"], file["new"], "+  timeout: 60\n" in file["diff"]) == ("a/app.yaml", "b/app.yaml", True)


@pytest.mark.parametrize("words", ["diff a b", "diff b a", "set a tag --from b"])
def test_the_package_with_the_error_is_named(pair, words):
    assert pair.write({"b/app.yaml": APP + "broken: [\n"}).refuses(*words.split()).startswith("b/app.yaml:")


@pytest.mark.parametrize("words", ["diff a absent", "diff absent a", "set a tag --from absent"])
def test_a_missing_package(pair, words):
    assert "absent: error: cannot read it" in pair.refuses(*words.split())


def test_from_takes_only_the_named_setters(pair):
    pair.run("set", "a", "tag=1.10", "env=stage", "zones=[b, c]", "labels={tier: gold}", "password=new-secret")
    source = pair["a/app.yaml"], pair["a/setters.yaml"]
    assert "-secret" not in str(pair.run("set", "b", "tag", "zones", "labels", "password", "--from", "a"))
    taken = {"version": "1.10", "image": "shop:1.10", "zones": ["b", "c"], "labels": {"tier": "gold"}}
    assert spec(pair) == data(APP)[0]["spec"] | taken | {"login": "new-secret"}
    assert (pair["a/app.yaml"], pair["a/setters.yaml"]) == source
    pair.run("check", "b")


def test_from_takes_one_entry_of_a_map(pair):
    pair.run("set", "a", "labels={tier: gold, team: ops}")
    pair.run("set", "b", "labels.tier", "--from", "a")
    assert spec(pair)["labels"] == {"team": "web", "tier": "gold"}


def test_from_reads_the_fields_of_a_package_without_a_record(pair):
    pair.write({"bare/app.yaml": APP.replace("1.9", "2.1")}).run("set", "b", "tag", "--from", "bare")
    assert spec(pair)["image"] == "shop:2.1"


def test_from_takes_a_derived_setter_only_with_its_inputs(pair):
    pair.run("set", "a", "env=stage")
    assert "derived from" in pair.refuses("set", "b", "host", "--from", "a")
    pair.run("set", "b", "host", "env", "--from", "a")
    assert pair["b/setters.yaml"] == pair["a/setters.yaml"]


def test_from_keeps_hiding_what_only_the_source_knows_as_secret(pair):
    pair.write({"a/setters.yaml": RECORD + "schema: {properties: {tag: {format: password}}}\n"})
    pair.run("set", "a", "tag=new-secret")
    assert "new-secret" not in str(pair.run("set", "b", "tag", "--from", "a"))
    assert spec(pair)["version"] == "new-secret"


@pytest.mark.parametrize("words", ["set b extra --from a", "set a extra --from b"])
def test_from_needs_the_setter_on_both_sides(pair, words):
    pair.write({"a/extra.yaml": f"k: x {marked('extra')}\n"})
    assert codes(pair.refuses(*words.split())) == ["unknown-setter"]


@pytest.mark.parametrize("words", ["", "tag=2", "tag --env SHOP"])
def test_from_takes_names_and_no_values(pair, words):
    assert "usage:" in pair.refuses("set", "b", "--from", "a", *words.split(), code=2)


@pytest.mark.parametrize(
    ("old", "new", "argument"),
    [
        ("shop:1.9", "shop:1.10", "tag=1.10"),
        ('"1.9"', '"2.0"', "tag=2.0"),
        ("env: dev", "env: prod", "env=prod"),
        ("  - a\n", "  - a\n  - b\n", "zones=[a, b]"),
        ("{team: web}", "{tier: gold}", "labels={tier: gold}"),
        ("old-secret", "new-secret", "password=new-secret"),
    ],
)
def test_adopting_an_edit_is_setting_it(pair, old, new, argument):
    assert "-secret" not in str(edit(pair, old, new).run("adopt", "b"))
    pair.run("set", "a", argument)
    assert (pair["b/app.yaml"], pair["b/setters.yaml"]) == (pair["a/app.yaml"], pair["a/setters.yaml"])
    assert pair.run("adopt", "b")[1:] == ("", "")


def test_adopt_leaves_the_edits_that_are_not_named(pair):
    edit(edit(pair, "shop:1.9", "shop:2.1"), "env: dev", "env: prod").run("adopt", "b", "tag")
    assert pair["b/setters.yaml"] == RECORD.replace("1.9", "2.1")
    assert (spec(pair)["version"], spec(pair)["env"]) == ("2.1", "prod")


def test_adopt_records_a_setter_that_has_no_record(folder):
    folder.write({"app.yaml": APP}).run("adopt", ".")
    assert (data(folder["setters.yaml"])[0]["data"]["tag"], folder["app.yaml"]) == ("1.9", APP)
    folder.run("check")


def test_adopt_refuses_two_new_values_with_each_place(pair):
    said = edit(edit(pair, "shop:1.9", "shop:2.1"), '"1.9"', '"2.2"').refuses("adopt", "b")
    assert [line.split(":")[:2] for line in said.splitlines()] == [["b/app.yaml", "6"], ["b/app.yaml", "7"]]
    assert ("2.1" in said, "2.2" in said) == (True, True)


def test_adopt_hides_two_new_secrets(pair):
    edit(pair, "old-secret", "one-secret").write({"b/more.yaml": f"k: two-secret {marked('password')}\n"})
    said = pair.refuses("adopt", "b")
    assert (codes(said), "-secret" in said) == (["values-differ"] * 2, False)


@pytest.mark.parametrize(("old", "new", "path"), [("dev.example", "x.example", "host"), ("shop:1.9", "x:2", "image")])
def test_adopt_refuses_an_edit_that_no_record_could_hold(pair, old, new, path):
    assert f"error: spec.{path}:" in edit(pair, old, new).refuses("adopt", "b")


def test_adopt_obeys_the_schema(pair):
    pair.write({"b/setters.yaml": RECORD + "schema: {properties: {env: {enum: [dev, prod]}}}\n"})
    assert codes(edit(pair, "env: dev", "env: test").refuses("adopt", "b")) == ["invalid-value"]
