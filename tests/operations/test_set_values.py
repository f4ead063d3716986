import pytest

from tests.support import KPTFILE, codes, config, config_map, data, marked, pipeline

M = marked("v")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("setters.yaml", config_map("# Why.\nv:   'old'   # note\n\nw: x\n")),
        ("setters.yaml", config("data: {w: x,   v: old}\n")),
        ("Kptfile", pipeline("configMap:", "    v: old # note", "    w: x")),
    ],
)
def test_only_the_recorded_value_changes(folder, name, text):
    folder.write({name: text, "a.yaml": f"k: old {M}\nj: x {marked('w')}\n"}).run("set", ".", "v=new")
    assert folder[name] == text.replace("old", "new")
    assert folder.run("get", ".", "v").out == "new\n"


def test_a_config_map_holds_only_strings(folder):
    folder.write({"a.yaml": f"k: 1 {marked('n')}\nj: [a] {M}\n"}).run("set", ".", "n=2", "v=[b, c]")
    assert data(folder["setters.yaml"])[0]["data"] == {"n": "2", "v": "- b\n- c\n"}


@pytest.mark.parametrize("setters", [None, config_map("v: |\n  a: b\n"), config("data: {v: {a: b}}\n")])
def test_one_entry_of_a_map(folder, setters):
    folder.write({"a.yaml": f"k: {{a: b}} {M}\n"} | ({"setters.yaml": setters} if setters else {}))
    assert folder.run("set", ".", "v.c=d", "v.e.f=1.10").err == ""
    assert data(folder["a.yaml"]) == [{"k": {"a": "b", "c": "d", "e": {"f": "1.10"}}}]
    folder.run("check", ".")


def test_merges_go_to_add_and_remove_if_data_has_no_value(folder):
    folder.write({"setters.yaml": config(""), "a.yaml": f"k: [a, b] {M}\n"})
    for argument in ("v+=c", "v-=a", "v+=d", "v-=d"):
        folder.run("set", ".", argument)
    recorded = data(folder["setters.yaml"])[0]
    assert (recorded["add"], recorded["remove"]) == ({"v": ["c"]}, {"v": ["a", "d"]})
    assert folder["a.yaml"] == f"k: [b, c] {M}\n"


@pytest.mark.parametrize(
    ("argument", "code"),
    [("vv=1", "unknown-setter"), ("d=1", "invalid-value"), ("v=9", "invalid-value"), ("v+=1", "type-mismatch")],
)
def test_a_refused_value_is_not_recorded(folder, argument, code):
    setters = config("data: {v: 1}\nderived: {d: 'x${v}'}\nschema: {properties: {v: {type: integer, maximum: 5}}}\n")
    folder.write({"setters.yaml": setters, "a.yaml": f"k: 1 {M}\nj: x1 {marked('d')}\n"})
    assert set(codes(folder.refuses("set", ".", argument))) == {code}


def test_fields_that_differ_have_no_one_value_to_add_to(folder):
    folder.write({"a.yaml": f"k: [a] {M}\nj: [b] {M}\n"})
    assert folder.refuses("set", ".", "v+=c").startswith("a.yaml:2:1: error")


@pytest.mark.parametrize("path", ["apps", "apps/a.yaml"])
def test_a_plain_folder_of_a_package_gets_no_record_of_its_own(folder, path):
    folder.write({"Kptfile": KPTFILE, "apps/a.yaml": f"k: old {M}\n"})
    assert "give . as the path" in folder.refuses("set", path, "v=new")
