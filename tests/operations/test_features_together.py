"""Faults that showed only where two features meet."""

import base64
import json

import pytest

import krm_setters
from tests.support import WIDGET, cli, codes, config, config_map, data, filtered, pipeline

RUNS_RECORD = pipeline("configPath: setters.yaml")
IMAGE = "image: nginx:2 # kpt-set: ${image}:${tag}\n"
SECRET = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n"


def test_set_keeps_an_edit_of_another_setter_in_the_same_field(folder):
    folder.write({"setters.yaml": config_map("image: nginx\ntag: '1'\n"), "a.yaml": IMAGE})
    assert codes(folder.run("set", ".", "image=httpd").err) == ["drift"]
    assert data(folder["a.yaml"]) == [{"image": "httpd:2"}]
    folder.run("adopt", ".")
    assert folder.run("get", ".", "tag").out == "2\n"


def test_set_fills_a_placeholder_from_the_record(folder):
    files = {"setters.yaml": config_map("image: nginx\ntag: '1'\n"), "a.yaml": IMAGE.replace("nginx:2", "TODO")}
    assert folder.write(files).run("set", ".", "image=httpd").err == ""
    assert data(folder["a.yaml"]) == [{"image": "httpd:1"}]


def test_set_of_an_entry_says_that_it_undoes_an_edit(folder):
    folder.write({"setters.yaml": config("data: {m: {a: 1, b: 1}}\n"), "a.yaml": "m: {a: 1, b: 9} # kpt-set: ${m}\n"})
    assert codes(folder.run("set", ".", "m.a=2").err) == ["drift"]


def test_nothing_is_promoted_from_a_package_that_has_drifted(folder):
    record = config_map("image: nginx\ntag: '1'\n")
    folder.write({"dev/setters.yaml": record, "dev/a.yaml": IMAGE, "prod/setters.yaml": record, "prod/a.yaml": IMAGE})
    assert "dev/a.yaml:1" in folder.refuses("set", "prod", "tag", "--from", "dev")


@pytest.mark.parametrize(
    ("record", "fields", "argument"),
    [
        ("data:\n  a: &x one\n  b: *x\n", "a: one # kpt-set: ${a}\nb: one # kpt-set: ${b}\n", "a=two"),
        ("data: {z: [a, b], e: a}\n", "z: # kpt-set: ${z}\n- a # kpt-set: ${e}\n- b\n", "e=c"),
        ("data: {m: {a: 1}, x: q}\nderived: {m.u: '${x}'}\n", "m: {a: 1, u: q} # kpt-set: ${m}\n", "m={a: 2, u: z}"),
    ],
    ids=["an alias in the record", "a marker in a recorded list", "a derived entry"],
)
def test_set_refuses_what_would_make_check_fail(folder, record, fields, argument):
    folder.write({"setters.yaml": config(record), "a.yaml": fields}).run("check", ".")
    assert {"conflict", "bad-config"} & set(codes(folder.refuses("set", ".", argument)))


def test_set_says_when_selectors_leave_out_every_field(folder):
    kptfile = pipeline("configMap: {tag: a}", "selectors: [{name: other}]")
    folder.write({"Kptfile": kptfile, "a.yaml": WIDGET + "tag: a # kpt-set: ${tag}\n"})
    assert codes(folder.run("set", ".", "tag=b").err) == ["not-selected"]


def test_adding_to_a_list_that_is_in_data_and_in_add(folder):
    folder.write({"setters.yaml": config("data: {z: [a]}\nadd: {z: [r]}\n"), "a.yaml": "z: [a, r] # kpt-set: ${z}\n"})
    folder.run("set", ".", "z+=x")
    assert data(folder["a.yaml"]) == [{"z": ["a", "r", "x"]}]
    folder.run("check", ".")


def test_adding_to_a_joined_list_that_is_recorded_as_text(folder):
    folder.write({"setters.yaml": config("data: {z: '[a, b]'}\n"), "a.yaml": "z: a,b # kpt-set: ${z|join}\n"})
    folder.run("set", ".", "z+=c")
    assert data(folder["a.yaml"]) == [{"z": "a,b,c"}]
    folder.run("check", ".")


@pytest.mark.parametrize(
    ("argument", "expected"), [("env+={name: A, value: b}", [{"name": "A", "value": "b"}]), ("env-=A", [])]
)
def test_a_filter_sees_a_keyed_list_as_its_field_does(folder, argument, expected):
    pod = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n  annotations:\n    env: x # kpt-set: ${env|json}\n"
    pod += "spec:\n  containers:\n  - name: a\n    env: [] # kpt-set: ${env}\n"
    folder.write({"setters.yaml": config("data: {env: [{name: A, value: a}]}\n"), "a.yaml": pod}).run("apply", ".")
    folder.run("set", ".", argument)
    (written,) = data(folder["a.yaml"])
    assert json.loads(written["metadata"]["annotations"]["env"]) == written["spec"]["containers"][0]["env"] == expected


def test_a_marker_that_goes_with_its_map_is_named(folder):
    fields = "k: # kpt-set: ${x}\n  a: 1 # kpt-set: ${y}\n"
    folder.write({"setters.yaml": config("data: {x: {a: 2}, y: 3}\n"), "a.yaml": fields})
    assert codes(folder.run("apply", ".").err) == ["overridden"]


JSON = """k: '{"motd":"hello","n":1}' # kpt-set: {"motd":"${motd}","n":${n}}\n"""


@pytest.mark.parametrize("argument", ['motd=say "hi"', r"motd=a\b", 'motd=a","admin":"yes', "n=word"])
def test_a_value_cannot_break_json_on_one_line(argument):
    done = cli("apply", "-", argument, stdin=JSON)
    assert (done.code, done.out, "kpt-set-line" in done.err) == (1, "", True)


def test_a_plain_value_goes_into_json_on_one_line():
    assert json.loads(data(filtered(JSON, "motd=it's on", "n=2").out)[0]["k"]) == {"motd": "it's on", "n": 2}


def test_the_line_break_of_a_file_does_not_land_in_a_url(folder):
    folder.write({"pw": "hunter22\n", "a.yaml": "url: pg://app:x@db # kpt-set: pg://app:${pw}@db\n"})
    assert "line break" in folder.refuses("apply", "a.yaml", "--set-file", "pw=pw")


@pytest.mark.parametrize(
    "text",
    [
        'k: |\n  {\n    "hunter22": true\n  }\n',
        f"{SECRET}data:\n  url: {base64.b64encode(b'pg://a:hunter22@db').decode()}\n",
    ],
    ids=["a key of JSON", "a part of encoded text"],
)
def test_create_names_a_match_that_it_leaves(folder, text):
    folder.write({"a.yaml": "k: hunter22\n", "b.yaml": text})
    assert (codes(folder.run("create", ".", "v=hunter22").err), folder["b.yaml"]) == (["not-marked"], text)


@pytest.mark.parametrize("text", ["k: web\n", SECRET + "data:\n  k: d2Vi\n"])
def test_two_setters_cannot_be_created_for_one_text(folder, text):
    assert codes(folder.write({"a.yaml": text}).refuses("create", ".", "x=web", "y=web")) == ["name-in-use"]


@pytest.mark.parametrize("record", ["", config_map("m: 'a: 1'\n"), config("data: {m: {a: 1}}\n")])
@pytest.mark.parametrize("command", ["apply", "set"])
def test_an_empty_map_in_a_file_keeps_the_entries(folder, command, record):
    folder.write({"p/a.yaml": "m: {a: 1} # kpt-set: ${m}\n"} | ({"p/setters.yaml": record} if record else {}))
    folder.write({"v.yaml": "m: {}\n", "w.yaml": "m: {emptyDir: {}}\n"}).run(command, "p", "-f", "v.yaml")
    assert data(folder["p/a.yaml"]) == [{"m": {"a": 1}}]
    assert folder.run("get", "p", "m", "-f", "v.yaml").out == folder.run("get", "p", "m").out == "a: 1\n"
    folder.run(command, "p", "-f", "w.yaml")
    assert data(folder["p/a.yaml"]) == [{"m": {"a": 1, "emptyDir": {}}}]


def test_adopt_records_the_input_of_a_derived_value_and_not_that_value(folder):
    fields = "host: pg # kpt-set: ${host}\nurl: http://pg # kpt-set: ${url}\n"
    folder.write({"a.yaml": fields, "setters.yaml": config("derived: {url: 'http://${host}'}\n")}).run("adopt", ".")
    assert data(folder["setters.yaml"])[0]["data"] == {"host": "pg"}
    folder.run("check", ".")


def test_a_new_entry_that_looks_like_a_list_says_how_to_add_one(folder):
    folder.write({"a.yaml": "m: {a: 1} # kpt-set: ${m}\n"})
    assert "MAP+=" in folder.run("set", ".", "m.text=[a, b]").err
    assert folder.run("set", ".", "m+={list: [a, b]}").err == ""
    assert data(folder["a.yaml"]) == [{"m": {"a": 1, "text": "[a, b]", "list": ["a", "b"]}}]


def test_a_checksum_does_not_make_a_whole_config_map_secret(folder):
    item = "{name: config, resourceRef: {kind: ConfigMap, name: web}, fieldPath: data}"
    record = config(f"data: {{password: hunter22, port: '8080'}}\nvaluesFrom: [{{downwardAPI: {{items: [{item}]}}}}]\n")
    web = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: web\ndata:\n  a: hunter22 # kpt-set: ${password}\n"
    web += "  # kpt-set-line: listen ${port};\n  conf: |\n    server {\n      listen 8080;\n    }\n"
    folder.write({"setters.yaml": record, "web.yaml": web, "sum.yaml": "sum: x # kpt-set: ${config|sha256}\n"})
    shown = folder.run("set", ".", "port=9000", "--dry-run").out
    assert ("server {" in shown, "listen 9000;" in shown, "hunter22" in shown) == (True, True, False)


@pytest.mark.parametrize("text", [WIDGET.replace("apiVersion", "apiversion"), WIDGET.replace("kind", "Kind"), "k: a\n"])
def test_build_leaves_out_no_resource_in_silence(folder, text):
    done = folder.write({"a.yaml": text}).run("build", ".", code=1)
    assert (done.out, codes(done.err)) == ("", ["no-match"])


def test_build_warns_of_two_resources_with_one_name(folder):
    folder.write({"a.yaml": WIDGET + "k: a\n", "b.yaml": WIDGET + "k: a\n"})
    assert folder.run("build", ".").err == ""
    assert codes(folder.write({"b.yaml": WIDGET + "k: b\n"}).run("build", ".").err) == ["conflict"]


def test_slips_with_outside_values_are_named(folder, monkeypatch):
    monkeypatch.setenv("SHOP_TAG", "")
    folder.write({"a.yaml": "k: a # kpt-set: ${tag}\n", "v.yaml": "other: x\ntga: b\n"})
    assert "no variable starts with shop_" in folder.run("get", ".", "tag", "--env", "shop").err
    assert "SHOP_TAG is empty" in folder.run("get", ".", "tag", "--env", "SHOP").err
    assert "takes a prefix" in folder.refuses("apply", ".", "--env", "SHOP_TAG", code=2)
    said = folder.run("apply", ".", "-f", "v.yaml").err
    assert (said.startswith("v.yaml:2:"), "did you mean 'tag'" in said) == (True, True)


@pytest.mark.parametrize("value", [b"x", ("a",), {"a"}, {1: 2}, [object()]])
def test_the_api_takes_only_data(value):
    with pytest.raises(TypeError, match="v: a value is"):
        krm_setters.apply("k: a # kpt-set: ${v}\n", {"v": value})


def test_a_look_up_follows_the_field_as_set_leaves_it(folder):
    item = "{name: copy, resourceRef: {kind: Widget}, fieldPath: image}"
    record = config(f"data: {{image: nginx, tag: 1}}\nvaluesFrom: [{{downwardAPI: {{items: [{item}]}}}}]\n")
    folder.write({"setters.yaml": record, "a.yaml": WIDGET + IMAGE, "b.yaml": "k: nginx:2 # kpt-set: ${copy}\n"})
    folder.run("set", ".", "image=httpd")
    assert data(folder["a.yaml"])[0]["image"] == data(folder["b.yaml"])[0]["k"] == "httpd:2"


def test_set_says_that_it_undoes_an_edit_of_a_derived_value(folder):
    record = config("data: {image: nginx, tag: 1}\nderived: {ref: '${image}:${tag}'}\n")
    folder.write({"setters.yaml": record, "a.yaml": "k: nginx:2 # kpt-set: ${ref}\n"})
    assert codes(folder.run("set", ".", "image=httpd").err) == ["drift"]


@pytest.mark.parametrize("record", [{}, {"setters.yaml": config("data: {}\n")}], ids=["ConfigMap", "ApplySetters"])
def test_a_map_under_a_filter_takes_entries(folder, record):
    folder.write({"p/a.yaml": "k: x # kpt-set: ${db|json}\n", "v.yaml": "db: {host: a, port: 1}\n"})
    folder.write({f"p/{name}": text for name, text in record.items()})
    assert data(folder.run("build", "p/a.yaml", "-f", "v.yaml").out) == [{"k": '{"host":"a","port":1}'}]
    assert folder.run("set", "p", "-f", "v.yaml").err == folder.run("set", "p", "db.port=2").err == ""
    assert data(folder["p/a.yaml"]) == [{"k": '{"host":"a","port":2}'}]
    folder.run("check", "p")


def test_rename_takes_the_entries_of_a_filtered_map_along(folder):
    text = "k: x # kpt-set: ${db|json}\nhost: a # kpt-set: ${db.host}\n"
    folder.write({"a.yaml": text}).run("rename", ".", "db", "pg")
    assert folder["a.yaml"] == text.replace("db", "pg")


@pytest.mark.parametrize("words", ["apply . db.host=b", "set . db.host=b", "adopt ."])
def test_an_entry_does_not_replace_a_filtered_map_that_has_no_record(folder, words):
    folder.write({"a.yaml": """k: '{"host":"a","port":1}' # kpt-set: ${db|json}\nhost: a # kpt-set: ${db.host}\n"""})
    assert "set the whole map" in folder.refuses(*words.split())


@pytest.mark.parametrize("record", [config("data: {m: {n: 1}}\n"), config_map("m: |\n  # why\n  n: 1 # how many\n")])
def test_an_entry_of_a_map_in_a_block_string_keeps_the_comments(folder, record):
    text = "m: | # kpt-set: ${m}\n  # why\n  n: 1 # how many\n"
    folder.write({"a.yaml": text, "setters.yaml": record}).run("set", ".", "m.n=3")
    assert folder["a.yaml"] == text.replace("1", "3")
    folder.run("check", ".")


def test_null_from_a_file_is_recorded_only_where_it_can_be(folder):
    folder.write({"p/a.yaml": "k: x # kpt-set: ${a}\n", "v.json": '{"a": null}'})
    assert "a ConfigMap cannot record null" in folder.refuses("set", "p", "-f", "v.json")
    folder.write({"p/setters.yaml": config("data: {a: x}\n")}).run("set", "p", "-f", "v.json")
    assert data(folder["p/a.yaml"]) == [{"k": None}]


@pytest.mark.parametrize("record", ["data: {a: &x one, b: *x}\n", "data:\n  a: &x one\n  b: *x\n"])
@pytest.mark.parametrize(("words", "first"), [("b=two", "one"), ("a=two b=two", "two")])
def test_set_can_replace_the_last_alias_in_a_record(folder, record, words, first):
    folder.write({"setters.yaml": config(record), "a.yaml": "a: one # kpt-set: ${a}\nb: one # kpt-set: ${b}\n"})
    folder.run("set", ".", *words.split())
    assert data(folder["setters.yaml"])[0]["data"] == data(folder["a.yaml"])[0] == {"a": first, "b": "two"}


def test_build_does_not_drop_a_bare_list_of_resources(folder):
    folder.write({"a.yaml": WIDGET, "b.json": json.dumps(data(WIDGET.replace(": w", ": b")))})
    assert "make it a List" in folder.refuses("build", ".")


def test_set_does_not_guess_which_of_two_adjacent_setters_has_drifted(folder):
    record = config_map("sub: ''\ndomain: example.com\n")
    folder.write({"setters.yaml": record, "a.yaml": "k: www.example.com # kpt-set: ${sub}${domain}\n"})
    assert "give a value for sub" in folder.refuses("set", ".", "domain=acme.io")
    assert "+k: api.example.com" in folder.run("set", ".", "sub=api.", "--dry-run").out
    folder.run("set", ".", "domain=acme.io", "sub=www.")
    assert data(folder["a.yaml"]) == [{"k": "www.acme.io"}]
