"""`add` and `remove`."""

import pytest

from tests.support import cli, codes, config, config_map, data, filtered, marked

M = marked("v")
KEYED = "x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id]"
POD = "apiVersion: v1\nkind: Pod\nspec:\n  "
ENV = f"{POD}containers:\n  - env: {M}\n    - name: A\n      value: a {marked('a')}\n    # Keep.\n    - name: B\n"


@pytest.mark.parametrize(
    ("old", "argument", "new"),
    [
        ("[1]", "v+=[1.0, '1', true]", "[1, '1', true]"),
        ("[{a: 1, b: 2}]", "v+=[{b: 2, a: 1}]", "[{a: 1, b: 2}]"),
        ('["1.9"]', "v+=1.10", '["1.9", "1.10"]'),
        ("[a, {b: c}]", "v-={b: c}", "[a]"),
        ("[{b: c}, a, d]", "v-=a", "[{b: c}, d]"),
        ("[a, b, a]", "v-=a", "[b]"),
        ("{a: {b: 1}}", "v+={a: {c: 2}}", "{a: {b: 1, c: 2}}"),
        ("{a: 1, b: 2}", "v-=a", "{b: 2}"),
        ("[--min, '1']", "v+=[--max, '1']", "[--min, '1', --max, '1']"),
        ("[--max, '1', file]", "v+=[--max, 1]", "[--max, '1', file]"),
        ("[--min, '1', --max, '1']", "v-=[--max, 1]", "[--min, '1']"),
        ("[--set, a]", "v+=[--set, b, --set, a]", "[--set, a, --set, b]"),
        ("[]", "v+=1.10", '["1.10"]'),
        ("[a]", "v+=[no, 1]", '[a, "no", 1]'),
        ("{l: [a]}", "v.l+=b", "{l: [a, b]}"),
    ],
)
def test_identity(old, argument, new):
    assert filtered(f"k: {old} {M}\n", argument).out == f"k: {new} {M}\n"


def test_an_atomic_map_keeps_its_entries():
    done = filtered(f"{POD}nodeSelector: {{disk: ssd}} {M}\n", "v+={zone: a}")
    assert (data(done.out)[0]["spec"], codes(done.err)) == ({"nodeSelector": {"disk": "ssd", "zone": "a"}}, [])


@pytest.mark.parametrize("command", ["apply", "set"])
@pytest.mark.parametrize("record", [None, config_map, lambda body: config(f"data:\n  {body}")])
def test_the_other_elements_keep_their_comments_wherever_the_value_is_recorded(folder, command, record):
    folder.write({"pod.yaml": ENV})
    if record:
        value = "[{name: A, value: a}, {name: B}]"
        folder.write({"setters.yaml": record(f"v: {value!r}\n" if record is config_map else f"v: {value}\n")})
    folder.run(command, ".", "v+={name: C}")
    assert folder["pod.yaml"] == ENV + "    - name: C\n"
    folder.run(command, ".", "v-=C")
    assert folder["pod.yaml"] == ENV


def test_markers_inside_a_merged_list_work():
    assert filtered(ENV, "a=z", "v-=B").out == ENV.replace("value: a", "value: z").partition("    # Keep")[0]


def test_a_merge_that_undoes_an_inner_marker_is_a_conflict(folder):
    assert codes(folder.write({"pod.yaml": ENV}).refuses("apply", ".", "a=x", "v+={name: A, value: z}")) == ["conflict"]


def test_a_marker_inside_a_list_that_is_set_whole_cannot_differ():
    done = cli("apply", "-", "a=z", "v=[{name: A, value: a}, {name: B}]", stdin=ENV)
    assert (done.code, codes(done.err)) == (1, ["conflict"])


def test_a_merge_reaches_every_use_of_the_setter(folder):
    body = "data: {z: [a], db: {pw: old}}\nadd: {z: [b]}\nderived: {y: '${z}', url: 'pg://${db.pw}'}\n"
    fields = {"z": "[]", "y": "[]", "db": "{}", "db.pw": "x", "url": "x"}
    folder.write({"setters.yaml": config(body), "a.yaml": "".join(f"- {v} {marked(k)}\n" for k, v in fields.items())})
    folder.run("apply", ".", "db+={pw: new}")
    assert data(folder["a.yaml"]) == [[["a", "b"], ["a", "b"], {"pw": "new"}, "new", "pg://new"]]
    assert folder.run("get", ".", "z").out == "- a\n- b\n"


@pytest.mark.parametrize("command", ["apply", "set"])
def test_a_whole_value_on_the_command_line_wins_over_recorded_merges(folder, command):
    folder.write({"setters.yaml": config("add: {v: [a]}\nremove: {v: [b]}\n"), "a.yaml": f"k: [] {M}\n"})
    folder.run(command, ".", "v=[b, c]")
    assert folder["a.yaml"] == f"k: [b, c] {M}\n"


@pytest.mark.parametrize(
    ("schema", "old", "change", "new"),
    [
        (
            "x-kubernetes-list-type: set",
            "[{op: a, v: [1]}]",
            "add: {v: [{v: [1], op: a}, {op: b}]}",
            "[{op: a, v: [1]}, {op: b}]",
        ),
        (KEYED, "[{id: a, x: 1}]", "add: {v: [{id: a, z: 2}]}", "[{id: a, x: 1, z: 2}]"),
        (KEYED, "[{id: a, x: 1}, {id: b}]", "remove: {v: [a]}", "[{id: b}]"),
        ("type: object", "{a: {b: 1, c: 2}}", "remove: {v: {a: [b]}}", "{a: {c: 2}}"),
    ],
)
def test_a_setter_schema_says_what_an_element_is(folder, schema, old, change, new):
    folder.write({"setters.yaml": config(f"{change}\nschema: {{properties: {{v: {{{schema}}}}}}}\n")})
    folder.write({"a.yaml": f"k: {old} {M}\n"}).run("apply", ".")
    assert folder["a.yaml"] == f"k: {new} {M}\n"


def test_a_merged_value_is_validated(folder):
    folder.write({"setters.yaml": config("schema: {properties: {v: {maxItems: 1}}}\n"), "a.yaml": f"k: [a] {M}\n"})
    assert codes(folder.refuses("apply", ".", "v+=b")) == ["invalid-value"]


def test_a_map_with_a_merge_key_spells_out_only_its_own_entries():
    text = f"base: &b {{a: 1}}\nk: {M}\n  <<: *b\n  c: 2\n"
    assert filtered(text, "v+={a: 1, d: 3}").out == text + "  d: 3\n"
    assert data(filtered(text, "v-=a").out) == [{"base": {"a": 1}, "k": {"c": 2}}]


def test_a_block_string_holds_a_map_as_text(folder):
    text = f"k: | {M}\n  a: 1 # kept\n"
    assert filtered(text, "v+={b: 2}").out == text + "  b: 2\n"
    folder.write({"setters.yaml": config("data: {v: {c: [d]}}\n"), "a.yaml": text}).run("apply", ".")
    assert folder["a.yaml"] == f"k: | {M}\n  c:\n  - d\n"


@pytest.mark.parametrize(("change", "left"), [("v-={c: 0}", [{"c": "1.10"}]), ("v+={c: 0}", [{"c": "1.10"}, {"c": 0}])])
def test_an_element_is_typed_like_itself_and_not_like_the_first(change, left):
    assert data(filtered('k: [{c: "1.10"}, {c: 0}] # kpt-set: ${v}\n', change).out) == [{"k": left}]
