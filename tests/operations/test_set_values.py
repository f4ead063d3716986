import pytest

from tests.support import KPTFILE, WIDGET, codes, config, config_map, data, marked, pipeline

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


MAP = f"k: {M}\n  ssl: true # why\n  port: 1\n  hosts: [a]\n"
RECORDS = {
    "nothing": None,
    "an empty ApplySetters": config(""),
    "text": config_map("v: |\n  ssl: true\n  port: 1\n  hosts: [a]\n"),
    "dotted text": config_map("v.ssl: 'true'\nv.port: '1'\nv.hosts: '[a]'\n"),
    "a map": config("data: {v: {ssl: true, port: 1, hosts: [a]}}\n"),
    "dotted keys": config("data: {v.ssl: true, v.port: 1, v.hosts: [a]}\n"),
    "both": config("data: {v: {ssl: true, hosts: [a]}, v.port: 1}\n"),
    "a default": config("schema: {properties: {v: {default: {ssl: true, port: 1, hosts: [a]}}}}\n"),
}
# Each argument, and the entries that it changes.
STEPS = [
    ("v+={port: 2}", {"port": 2}),
    ("v.port=3", {"port": 3}),
    ("v.ssl=no", {"ssl": False}),
    ("v.hosts+=b", {"hosts": ["a", "b"]}),
    ("v+={hosts: [c]}", {"hosts": ["a", "b", "c"]}),
    ("v.new.tag=1.10", {"new": {"tag": "1.10"}}),
    ("v.user=me", {"user": "me"}),
    ("v-=user", {"user": None}),
    ("v.user=back", {"user": "back"}),
]


@pytest.mark.parametrize("record", RECORDS)
def test_a_map_is_changed_alike_however_it_is_recorded(folder, record):
    folder.write({"a.yaml": MAP} | ({"setters.yaml": RECORDS[record]} if RECORDS[record] else {}))
    expected = data(MAP)[0]["k"]
    for argument, change in STEPS:
        expected = {key: value for key, value in (expected | change).items() if value is not None}
        assert folder.run("set", ".", argument).err == folder.run("check", ".").err == ""
        assert data(folder["a.yaml"])[0]["k"] == data(folder.run("get", ".", "v").out)[0] == expected, argument
        assert folder.run("set", ".", argument).out == "", argument
        assert "# why" in folder["a.yaml"], argument
    assert folder.run("get", ".", "v.port").out == "3\n"
    assert "type-mismatch" in codes(folder.refuses("set", ".", "v.hosts=word"))
    assert "type-changed" in codes(folder.run("set", ".", "v.port=word").err)
    folder.run("set", ".", "v={only: x}")
    assert record == "a default" or data(folder["a.yaml"]) == [{"k": {"only": "x"}}]


def test_a_map_that_no_field_holds_whole(folder):
    folder.write({"a.yaml": "k: a:1 # kpt-set: ${v.name}:${v.tag}\n"}).run("set", ".", "v.name=a", "v.tag=1")
    assert folder.run("set", ".", "v={name: b, tag: 2}").out.startswith("a.yaml:1: k: a:1 -> b:2")
    assert codes(folder.refuses("set", ".", "v=word")) == ["type-mismatch"]


def test_recording_a_list_whole_warns_of_the_markers_inside(folder):
    folder.write({"a.yaml": f"k: {M}\n- a {marked('w')}\n"})
    assert codes(folder.run("set", ".", "v+=b").err) == ["overridden"]


def test_an_argument_that_breaks_the_schema_is_placed_at_its_rule(folder):
    folder.write({"setters.yaml": config("schema: {properties: {v: {maximum: 5}}}\n"), "a.yaml": f"k: 1 {M}\n"})
    assert folder.refuses("set", ".", "v=9").startswith("setters.yaml:5:26: error: schema.properties.v: ")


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


@pytest.mark.parametrize("root", [{"Kptfile": KPTFILE}, {"setters.yaml": config_map("v: old\n")}])
@pytest.mark.parametrize("words", ["set apps v=new", "set apps/a.yaml v=new", "rename apps v w", "delete apps v"])
def test_a_plain_folder_of_a_package_has_no_record_of_its_own(folder, root, words):
    assert "give . as the path" in folder.write(root | {"apps/a.yaml": f"k: old {M}\n"}).refuses(*words.split())


def test_a_configuration_that_another_function_shares_is_not_edited(folder):
    kptfile = pipeline("configMap: &c {v: old}") + "  - {image: set-labels, configMap: *c}\n"
    assert codes(folder.write({"Kptfile": kptfile, "a.yaml": f"k: old {M}\n"}).refuses("set", ".", "v=x")) == ["anchor"]


@pytest.mark.parametrize("record", ["nothing", "an empty ApplySetters"])
@pytest.mark.parametrize(
    ("old", "commands", "new"),
    [
        ('["1.29", "1.30"]', ["v-=1.29", "v+=1.30", "v+=a:\tb"], ["1.30", "a:\tb"]),
        ("{l: [a, b], x: 1}", ["v-=x", "v.l-=a", "v.typo-=a"], {"l": ["b"]}),
        ("{l: [a, b], x: 1}", ["v.l-=a", "v-=x"], {"l": ["b"]}),
        ("{a: 1}", ["v-=a"], {}),
        ("[a]", ["v-=b v+=b v+=c v=[d]"], ["d", "c"]),
    ],
)
def test_merges_give_the_same_in_each_kind_of_record(folder, record, old, commands, new):
    folder.write({"a.yaml": f"k: {old} {M}\n"} | ({"setters.yaml": RECORDS[record]} if RECORDS[record] else {}))
    for command in commands:
        assert folder.run("set", ".", *command.split(" ")).err == ""
        assert folder.run("set", ".", *command.split(" ")).out == ""
    assert data(folder["a.yaml"]) == [{"k": new}]


def test_a_change_that_a_recorded_removal_would_undo_is_refused(folder):
    folder.write({"setters.yaml": config("remove: {v.l: [a]}\n"), "a.yaml": f"k: {{l: [b]}} {M}\n"})
    assert codes(folder.refuses("set", ".", "v+={l: [a]}")) == ["conflict"]


@pytest.mark.parametrize("argument", ["db.host=new", "db={host: new}", "db+={host: new}"])
def test_the_marker_of_an_entry_follows_a_map_that_is_recorded_as_text(folder, argument):
    folder.write({"a.yaml": "db:\n  host: old\nurl: pg://old\n"}).run("create", ".", "db", "--field", "db")
    folder.run("create", ".", "db.host=old")
    folder.run("set", ".", argument)
    assert data(folder["a.yaml"]) == [{"db": {"host": "new"}, "url": "pg://new"}]
    folder.run("check", ".")


def test_adding_to_an_atomic_map_keeps_its_entries(folder):
    folder.write({"a.yaml": f"apiVersion: v1\nkind: Pod\nspec:\n  nodeSelector: {{a: b}} {M}\n"})
    assert folder.run("set", ".", "v+={c: d}").err == ""
    assert data(folder["a.yaml"])[0]["spec"] == {"nodeSelector": {"a": "b", "c": "d"}}


def test_one_file_changes_only_its_own_record_and_names_the_other_files(folder):
    kptfile = pipeline("configMap: {v: one}", "selectors: [{name: a}]")
    kptfile += "  - {exec: krm-setters, configMap: {v: two}, selectors: [{name: b}]}\n"
    folder.write({f"{name}.yaml": f"metadata: {{name: {name}}}\nk: x {M}\n" for name in "ab"} | {"Kptfile": kptfile})
    assert codes(folder.run("set", "a.yaml", "v=new").err) == ["render-again"]
    assert folder["Kptfile"] == kptfile.replace("one", "new")


def test_only_the_fields_that_the_value_reaches_change(folder):
    item = "{name: seen, resourceRef: {name: w}, fieldPath: direct}"
    body = "data: {v: old, p: a, q: a}\nderived: {d: 'x-${v}'}\n"
    setters = config(f"{body}valuesFrom: [{{downwardAPI: {{items: [{item}]}}}}]\n")
    text = f"{WIDGET}direct: old {M}\nderived: x-old {marked('d')}\nread: old {marked('seen')}\n"
    text += f"p: edited {marked('p')}\nq: edited {marked('q')}\n"
    done = folder.write({"setters.yaml": setters, "a.yaml": text}).run("set", ".", "v=new")
    assert folder["a.yaml"] == text.replace("old", "new")
    assert codes(done.err) == ["drift"]
    assert "left so: p, q;" in done.err


def test_a_subpackage_is_warned_that_its_parent_wins(folder):
    folder.write({"Kptfile": pipeline("configMap: {v: top}"), "s/Kptfile": pipeline("configMap: {v: a, w: a}")})
    folder.write({"s/a.yaml": f"k: a {M}\nj: a {marked('w')}\n"})
    assert folder.run("set", "s", "w=b").err == ""
    assert codes(folder.run("set", "s", "v=b").err) == ["overridden"]
    assert data(folder["s/a.yaml"]) == [{"k": "b", "j": "b"}]


@pytest.mark.parametrize(
    ("typed", "is_slip"),
    [("replcas", True), ("repilcas", True), ("Replicas", True), ("replicaset", False), ("zone2", False)],
)
def test_a_name_is_suggested_only_for_a_slip(folder, typed, is_slip):
    folder.write({"a.yaml": f"k: 1 {marked('replicas')}\nj: a {marked('zone1')}\n"})
    assert ("did you mean" in folder.refuses("set", ".", f"{typed}=2")) == is_slip
