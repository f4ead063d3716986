"""The ResourceList on stdin and stdout."""

import json
import textwrap

import pytest

from tests.support import WIDGET, cli, codes, config, config_map, data, marked, resource_list, results

M = marked("v")
PLACED = "  annotations: {config.kubernetes.io/path: a.yaml, config.kubernetes.io/index: '2'}\n"
ITEM = f"{WIDGET}{PLACED}k: old {M}\n"
INPUT = resource_list([ITEM], config_map("v: new\n"))


def test_a_result_has_the_resource_file_field_and_code():
    assert results(cli(stdin=INPUT)) == [
        {
            "message": 'set field value to "new"',
            "severity": "info",
            "resourceRef": {"apiVersion": "example.com/v1", "kind": "Widget", "name": "w"},
            "file": {"path": "a.yaml", "index": 2},
            "field": {"path": "k"},
            "tags": {"code": "field-set", "setter": "v"},
        }
    ]


def indented_items(text):
    items = text[text.index("- ") : text.index("functionConfig")]
    return text.replace(items, textwrap.indent(items, "    "))


LAYOUTS = {
    "as kpt sends it": lambda text: text,
    "indented items": indented_items,
    "all indented": lambda text: textwrap.indent(text, "  "),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "BOM": lambda text: "\ufeff" + text,
    "no final newline": str.rstrip,
    "document marks": lambda text: f"---\n{text}---\n",
    "items last": lambda text: text[text.index("functionConfig") :] + text[: text.index("functionConfig")].rstrip(),
    "aliases between items": lambda text: text.replace("w\n", "&w w\n", 1).replace("func", "- {n: *w}\nfunc"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_answer_twice(layout):
    done = cli(stdin=LAYOUTS[layout](INPUT))
    output = data(done.out)[0]
    assert (output["items"][0]["k"], output["results"]) == ("new", results(cli(stdin=INPUT)))
    assert cli(stdin=done.out).out == done.out


def test_json_stays_json():
    items = [{"emoji": "😀", "text": "\\ud83d\\ude00"}]
    output = json.loads(cli(stdin=json.dumps(data(INPUT)[0] | {"items": items})).out)
    assert (output["items"], output["results"][0]["tags"]["code"]) == (items, "unused-value")


@pytest.mark.parametrize("items", ["", "items:\n", "items: []\n"])
def test_no_items(items):
    done = cli(stdin=f"kind: ResourceList\n{items}")
    assert (done.code, [result["tags"]["code"] for result in results(done)]) == (0, ["no-values"])


def test_an_error_leaves_the_items_and_comes_first():
    text = resource_list([ITEM, f"{WIDGET}k: [] {M}\n"], config_map("v: new\nunused: x\n"))
    done = cli(stdin=text)
    assert (done.code, done.out[: len(text)]) == (1, text)
    assert [result["severity"] for result in results(done)] == ["error", "warning"]


@pytest.mark.parametrize(
    ("text", "start", "code"),
    [
        ("", "<stdin>:1:1", "not-resource-list"),
        (ITEM, "<stdin>:1:1", "not-resource-list"),
        (INPUT.replace("k: old", "k: [old"), "<stdin>:", "syntax"),
        (resource_list([WIDGET + "k: 'a\n"]), "<stdin>:8:6", "syntax"),
        (INPUT.encode("utf-16"), "<stdin>:1:1", "encoding"),
    ],
    ids=["empty", "plain YAML", "marked", "unmarked", "UTF-16"],
)
def test_unreadable_input_gets_one_line(text, start, code):
    done = cli(stdin=text)
    assert (done.code, done.out, codes(done.err), done.err.count("\n")) == (1, "", [code], 1)
    assert done.err.startswith(start)


def test_check_setters_uses_its_own_data():
    done = cli(stdin=resource_list([ITEM], config("data: {v: new}\n", "CheckSetters")))
    assert (done.code, codes(done.err), data(done.out)[0]["items"]) == (1, ["drift"], data(ITEM))


def test_create_and_list_take_a_plain_config_map():
    text = resource_list([f"{WIDGET}k:\n- dev\n- stage\n"], config_map("v: '[stage, dev]'\n"))
    created = cli("create", "-", stdin=text)
    assert f"k: {M}\n" in created.out
    listed = results(cli("list", "-", stdin=created.out))
    assert [result["message"] for result in listed] == ["Name: v, Value: [dev, stage], Type: array, Count: 1"]


def test_setting_annotations_keeps_those_of_the_host():
    done = cli(stdin=resource_list([f"{WIDGET}{PLACED.rstrip()} {M}\n"], config_map("v: '{a: b}'\n")))
    assert data(done.out)[0]["items"][0]["metadata"]["annotations"] == {"a": "b"} | data(PLACED)[0]["annotations"]


@pytest.mark.parametrize("text", ["kind: ResourceList\n", '{"kind": "ResourceList"}', "kind: ResourceList\nitems:\n"])
def test_the_output_always_has_items(text):
    assert data(cli(stdin=text).out)[0]["items"] == []


def test_fifteen_megabytes_of_json():
    items = [{"kind": "Widget", "spec": {f"k{key}": key for key in range(100)}}] * 14_000
    text = json.dumps(data(INPUT)[0] | {"items": items})
    done = cli(stdin=text)
    assert (len(text) > 15_000_000, done.code, json.loads(done.out)["items"] == items) == (True, 0, True)


def test_create_without_data_fails():
    done = cli(stdin=resource_list([ITEM], config("", "CreateSetters")))
    assert (done.code, codes(done.err)) == (1, ["no-values"])


def test_an_unused_argument_is_only_a_warning():
    done = cli("apply", "-", "other=x", stdin=INPUT)
    assert (done.code, results(done)[0]["severity"], results(done)[0]["tags"]["code"]) == (0, "warning", "unused-value")
