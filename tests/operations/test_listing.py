import json

import pytest

from tests.support import WIDGET, cli, codes, config, config_map, marked, pipeline, resource_list, results

M = marked("v")


def test_the_table_and_the_json_show_what_disagrees(folder):
    setters = config("data: {v: 2}\nschema: {properties: {v: {description: 'How [bold]many'}, w: {type: boolean}}}\n")
    folder.write({"setters.yaml": setters, "a.yaml": f"k: 2 {M}\nj: x-3 # kpt-set: x-${{v}}\n"})
    done = folder.run("list", ".")
    assert done.out.splitlines() == [
        "NAME  VALUE          TYPE  COUNT  DESCRIPTION",
        "v     2 (1 differs)  int   2      How [bold]many",
        "w     (unset)        bool  0",
    ]
    assert done.err.startswith("a.yaml:2:1: warning: j: v disagrees with the recorded value")
    row = json.loads(folder.run("list", ".", "--output", "json").out)[0]
    assert (row["value"], row["type"], row["count"]) == (2, "int", 2)
    assert row["fields"][1] == {"file": "a.yaml", "line": 2, "column": 1, "path": "j", "value": "3", "agrees": False}


def test_get_falls_back_on_fields_that_agree(folder):
    assert folder.write({"a.yaml": f"k: 1.10 {M}\n"}).run("get", ".", "v").out == "1.10\n"
    assert codes(folder.write({"b.yaml": f"k: 2 {M}\n"}).refuses("get", ".", "v")) == ["values-differ"]
    assert "did you mean 'v'" in folder.refuses("get", ".", "vv")


def test_each_subpackage_is_held_to_its_own_record(folder):
    for name in "ab":
        folder.write({f"{name}/Kptfile": pipeline(f"configMap: {{v: {name}}}"), f"{name}/r.yaml": f"k: {name} {M}\n"})
    assert folder.run("list", ".").err == ""
    assert codes(folder.refuses("get", ".", "v")) == ["values-differ"]
    assert folder.write({"setters.yaml": config_map("v: top\n")}).run("get", ".", "v").out == "top\n"


def test_one_warning_for_a_setter_however_many_fields_differ(folder):
    folder.write({"setters.yaml": config_map("v: a\n"), "a.yaml": f"k: b {M}\nj: c {M}\ni: a {M}\n"})
    said = folder.run("list", ".").err
    assert codes(said) == ["values-differ"]
    assert "in this field and in 1 more" in said


def test_get_warns_when_the_fields_hold_something_else(folder):
    done = folder.write({"setters.yaml": config_map("v: a\n"), "a.yaml": f"k: b {M}\n"}).run("get", ".", "v")
    assert (done.out, codes(done.err)) == ("a\n", ["values-differ"])


@pytest.mark.parametrize(
    ("fields", "line"),
    [
        (f"k: {M}\n- '1'\n- a b\n", "Name: v, Value: [1, a b], Type: array, Count: 1"),
        (f"k: 3 {M}\nj: 3 {M}\n", "Name: v, Value: 3, Type: int, Count: 2"),
        (f"k: true {M}\n", "Name: v, Value: true, Type: bool, Count: 1"),
        (f"k: '' {M}\n", "Name: v, Value: , Type: str, Count: 1"),
        ("k: a\n", "no setters found"),
    ],
)
def test_the_function_lists_in_the_catalogs_words(fields, line):
    assert [result["message"] for result in results(cli("list", "-", stdin=resource_list([WIDGET + fields])))] == [line]


def test_it_lists_though_a_config_path_is_missing(folder):
    done = folder.write({"Kptfile": pipeline("configPath: absent.yaml"), "a.yaml": f"k: a {M}\n"}).run("list", ".")
    assert (done.out.splitlines()[1].split(), codes(done.err)) == (["v", "a", "str", "1"], ["bad-config"])
