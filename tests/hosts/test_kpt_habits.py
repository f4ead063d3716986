"""What reaches the disk once the real kpt has copied comments back."""

import re

import pytest

from tests.support import WIDGET, Folder, config, data, markers, needs, process

pytestmark = needs("kpt")
HEADER = "# Copyright\n"
M = "# kpt-set: ${v}"
RULES = "k: " + M + "\n- host: a # kpt-set: ${other}\n- host: b\n"


@pytest.mark.parametrize(
    ("field", "value"),
    [
        (f"k: [] {M}\n", "[a]"),
        (f"k: null {M}\n", "[a]"),
        (f"k: {M}\n", "word"),
        (f"k: {M}\n", "[a]"),
        (f"k: {M}\n- a\n", "[]"),
        (f"k: {M}\n  a: b\n", "{}"),
        (f"k:\n- x {M}\n", "- x\n- y\n"),
        (RULES, "[{host: b}]"),
        (RULES, "[{host: c}, {host: a}]"),
    ],
)
def test_the_markers_and_data_are_those_of_a_directory_run(tmp_path, field, value):
    files = {"app.yaml": f"{HEADER}\n{WIDGET}{field}next: kept\n"}
    direct, through_kpt = Folder(tmp_path / "direct").write(files), Folder(tmp_path / "kpt").write(files)
    direct.run("apply", ".", f"v={value}")
    assert direct["app.yaml"] != files["app.yaml"]
    for _ in range(2):
        through_kpt.kpt("eval", "--exec", "krm-setters", "--", f"v={value}")
        assert data(through_kpt["app.yaml"]) == data(direct["app.yaml"])
        assert markers(through_kpt["app.yaml"]) == markers(direct["app.yaml"])
        assert through_kpt["app.yaml"].startswith(HEADER)


def test_ids_are_dropped_with_a_warning_where_kpt_would_fail(folder):
    folder.write({"app.yaml": f"{WIDGET}k: {M}\n  a: b\n"})
    assert "ids are dropped" in folder.kpt("eval", "--exec", "krm-setters", "--", "v={a: [b]}").err
    assert data(folder["app.yaml"])[0]["k"] == {"a": ["b"]}


def test_setting_annotations_keeps_the_resource_in_its_file(folder):
    folder.write({"sub/app.yaml": f"{WIDGET}  annotations: {M}\n    a: b\n"})
    folder.kpt("eval", "--exec", "krm-setters", "--", "v={c: 1}")
    assert folder["sub/app.yaml"] == f'{WIDGET}  annotations: {M}\n    c: "1"\n'
    done = process("kpt", "fn", "eval", "--exec", "krm-setters", "--", "v={}", cwd=folder.path)
    assert (done.code, M in folder["sub/app.yaml"]) == (1, True)
    assert "would delete the empty" in done.err


def test_comments_are_not_copied_to_the_element_that_takes_the_index(folder):
    elements = ["- name: a\n  port: 53 # about a\n", "# About b.\n- name: b\n  port: 53\n", "- name: c\n"]
    folder.write({"app.yaml": f"{WIDGET}k: {M}\n" + "".join(elements)})
    folder.write({"../c.yaml": config("remove: {v: [{name: a, port: 53}]}\n")})
    folder.kpt("eval", "--exec", "krm-setters", "--fn-config", "../c.yaml")
    assert re.sub(r"(?m)^#\n| #$", "", folder["app.yaml"]) == f"{WIDGET}k: {M}\n" + "".join(elements[1:])


@pytest.mark.parametrize(
    ("body", "value"),
    [("  a: b\n  c: d\n", "{a: z}"), ("- a\n", "[p, q]"), ("- a: b\n", "[c]"), ("  a:\n    b: c\n", "{a: {b: d}}")],
)
def test_a_marker_that_kpt_moved_past_an_anchor_is_refused(folder, body, value):
    before = folder.write({"app.yaml": f"{WIDGET}k: &x {M}\n{body}"}).files()
    done = process("kpt", "fn", "eval", "--exec", "krm-setters", "--", f"v={value}", cwd=folder.path)
    assert (done.code, folder.files()) == (1, before)
    assert "may have moved this marker" in done.err


def test_a_marker_on_the_first_entry_of_an_anchored_map_works(folder):
    text = f"{WIDGET}k: &x\n  limits: {M}\n    cpu: old\n"
    folder.write({"app.yaml": text}).kpt("eval", "--exec", "krm-setters", "--", "v={cpu: new}")
    assert folder["app.yaml"] == text.replace("old", "new")


@pytest.mark.parametrize("value", ["a\n\n", "\ta\nb"])
def test_strings_that_kpt_cannot_keep_as_blocks(folder, value):
    folder.write({"app.yaml": f"{WIDGET}k: old {M}\n# Next.\nnext: 1\n"})
    for _ in range(2):
        folder.kpt("eval", "--exec", "krm-setters", "--", f"v={value}")
        assert data(folder["app.yaml"])[0]["k"] == value
