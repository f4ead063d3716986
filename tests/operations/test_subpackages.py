"""A parent and its subpackage: what the command line makes of them, kpt must make too."""

import pytest

from tests.support import WIDGET, codes, config, config_map, data, needs, pipeline

RUNS_RECORD = pipeline("configPath: setters.yaml")
LOOK_UP = "valuesFrom: [{downwardAPI: {items: [{name: config, resourceRef: {name: web}, fieldPath: data}]}}]\n"
CHECKSUM = {
    "setters.yaml": config("data: {level: info}\n" + LOOK_UP),
    "app.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: web\ndata:\n  level: info # kpt-set: ${level}\n",
    "sum.yaml": WIDGET + "sum: unset # kpt-set: ${config|sha256}\n",
}


def tree(folder, record, below):
    files = {f"sub/{name}": text for name, text in (below | {"Kptfile": RUNS_RECORD}).items()}
    return folder.write(files | {"Kptfile": RUNS_RECORD, "setters.yaml": record})


@pytest.fixture
def deriving(folder):
    record = "data: {host: a}\nderived: {url: 'http://${host}'}\nschema: {properties: {host: {enum: [a, b]}}}\n"
    fields = "host: a # kpt-set: ${host}\nurl: http://a # kpt-set: ${url}\n"
    return tree(folder, config_map("host: a\n"), {"setters.yaml": config(record), "a.yaml": WIDGET + fields})


def test_set_on_a_parent_reaches_what_a_subpackage_derives(deriving):
    assert "invalid-value" in codes(deriving.refuses("set", ".", "host=other"))
    deriving.run("set", ".", "host=b")
    assert data(deriving["sub/a.yaml"])[0]["url"] == "http://b"
    deriving.run("check", ".")


def test_adopt_on_a_parent_reaches_what_a_subpackage_derives(deriving):
    deriving.write({"sub/a.yaml": deriving["sub/a.yaml"].replace("host: a", "host: b")}).run("adopt", ".", "host")
    assert data(deriving["sub/a.yaml"])[0]["url"] == "http://b"
    deriving.run("check", ".")


def test_a_derived_value_can_be_set_once_its_input_is_deleted(deriving):
    deriving.run("delete", ".", "host")
    deriving.run("set", "sub", "url=http://c")
    assert data(deriving["sub/a.yaml"])[0]["url"] == "http://c"


@needs("kpt")
def test_kpt_keeps_the_checksum_that_set_on_the_parent_wrote(folder):
    tree(folder, config("data: {}\n"), CHECKSUM).run("apply", ".")
    before = folder["sub/sum.yaml"]
    folder.run("set", ".", "level=debug")
    written = data(folder["sub/sum.yaml"])[0]["sum"]
    folder.kpt("render", "--allow-exec")
    assert (data(folder["sub/sum.yaml"])[0]["sum"], written in before) == (written, False)
    folder.run("check", ".")


def test_check_finds_a_checksum_that_kpt_would_put_back(folder):
    tree(folder, config_map("level: debug\n"), CHECKSUM).run("apply", ".")
    assert codes(folder.refuses("check", ".")) == ["not-rendered"]


def test_check_finds_a_parent_that_kpt_could_not_run(folder):
    fields = WIDGET + "zones: [a, c] # kpt-set: ${zones}\ntext: a,c # kpt-set: ${zones|join}\n"
    tree(folder, config("add: {zones: [c]}\n"), {"setters.yaml": config("data: {zones: [a]}\n"), "a.yaml": fields})
    assert "a filter needs the whole of zones" in folder.refuses("check", ".")


@pytest.mark.parametrize("command", ["apply", "set"])
def test_an_added_element_comes_after_those_that_the_parent_adds(folder, command):
    below = {"setters.yaml": config("data: {zones: [a]}\n"), "a.yaml": WIDGET + "zones: [a, c] # kpt-set: ${zones}\n"}
    tree(folder, config("add: {zones: [c]}\n"), below).run(command, ".", "zones+=d")
    assert data(folder["sub/a.yaml"])[0]["zones"] == ["a", "c", "d"]


def test_a_looked_up_value_is_not_promoted(folder):
    folder.write({f"dev/{name}": text for name, text in CHECKSUM.items()}).run("build", "dev", "--to", "prod")
    folder.run("set", "dev", "level=debug")
    assert "config is looked up" in folder.refuses("set", "prod", "level", "config", "--from", "dev")
    folder.run("set", "prod", "level", "--from", "dev")
    assert folder.run("diff", "dev", "prod").out == ""


def test_adopt_renews_a_checksum_that_was_out_of_date(folder):
    folder.write(CHECKSUM).run("apply", ".")
    folder.write({"app.yaml": folder["app.yaml"].replace("info", "debug") + "  more: x\n"}).run("adopt", ".")
    assert folder.run("get", ".", "level").out == "debug\n"
    folder.run("check", ".")


def test_an_element_of_a_filtered_list_is_recorded_where_the_whole_list_is(folder):
    below = {"setters.yaml": config("data: {zones: [a]}\n"), "a.yaml": WIDGET + "zones: a # kpt-set: ${zones|join}\n"}
    tree(folder, config("data: {}\n"), below).run("set", ".", "zones+=b")
    assert data(folder["sub/setters.yaml"])[0]["data"] == {"zones": ["a", "b"]}
    folder.run("check", ".")


def test_an_entry_for_maps_that_differ_is_added_by_the_parent(folder):
    below = {"setters.yaml": config("data: {m: {app: b}}\n"), "a.yaml": WIDGET + "m: {app: b} # kpt-set: ${m}\n"}
    tree(folder, config("data: {}\n"), below).write({"a.yaml": WIDGET + "m: {app: a} # kpt-set: ${m}\n"})
    folder.run("set", ".", "m.team=pay")
    maps = [data(folder[name])[0]["m"] for name in ("a.yaml", "sub/a.yaml")]
    assert maps == [{"app": "a", "team": "pay"}, {"app": "b", "team": "pay"}]
    folder.run("check", ".")


def test_adopt_records_in_the_parent_what_only_a_subpackage_gave(folder):
    field = WIDGET + "k: a # kpt-set: ${v}\n"
    tree(folder, config("data: {}\n"), {"setters.yaml": config_map("v: a\n"), "a.yaml": field})
    folder.write({"a.yaml": field}).run("adopt", ".")
    folder.run("check", ".")


def test_build_of_a_subpackage_says_that_it_lacks_the_parents_value(folder):
    below = {"setters.yaml": config_map("v: own\n"), "a.yaml": WIDGET + "k: parents # kpt-set: ${v}\n"}
    assert codes(tree(folder, config_map("v: parents\n"), below).run("build", "sub").err) == ["overridden"]
