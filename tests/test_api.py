"""The Python API."""

import doctest
import sys

import pytest

import krm_setters
from tests.support import cli, config_map, data, marked, process

M = marked("v")


def test_the_example_in_the_docstring():
    assert doctest.testmod(krm_setters) == (0, 2)


@pytest.mark.parametrize("old", ["old", "1", "true", "[a]"])
@pytest.mark.parametrize("value", ["2", "1.10", "no", "[b]"])
def test_a_string_is_taken_as_an_argument_is(old, value):
    text = f"k: {old} {M}\n"
    result, done = krm_setters.apply(text, {"v": value}), cli("apply", "-", f"v={value}", stdin=text)
    assert (result.ok, result.text) == (done.code == 0, done.out or text)


@pytest.mark.parametrize(
    ("old", "value"),
    [("1", 2), ("1", 0.5), ("true", False), ("old", None), ("[a]", ["1", "no"]), ("{}", {"a.b": [1], "c": {"d": "2"}})],
)
def test_python_values_read_back(old, value):
    assert data(krm_setters.apply(f"k: {old} {M}\n", {"v": value}).text) == [{"k": value}]


def test_a_dotted_name_changes_one_entry():
    assert krm_setters.apply(f"k: {{a: 1, b: 2}} {M}\n", {"v.a": 3}).text == f"k: {{a: 3, b: 2}} {M}\n"


def test_a_byte_order_mark_and_line_ends_are_kept(folder):
    text = f"\ufeffk: old {M}\r\nz: 1\r\n"
    assert krm_setters.apply(text, {"v": "new"}).text == text.replace("old", "new")
    result = krm_setters.apply_folder(folder.write({"a.yaml": text}).path, {"v": "new"})
    assert result.files["a.yaml"] == folder["a.yaml"] == text.replace("old", "new")


def test_an_error_has_its_place_and_leaves_the_text():
    text = f"a: old {M}\nb:\n  c: true {M}\n"
    result = krm_setters.apply(text, {"v": "new"})
    (found,) = result.diagnostics
    assert (result.ok, result.text, found.setters) == (False, text, ["v"])
    assert str(found) == '<text>:3:3: error: b.c: expected true or false, got "new" [type-mismatch]'


def test_broken_yaml_is_a_result_and_no_exception():
    result = krm_setters.apply(f"k: [old {M}\n", {"v": "new"})
    assert (result.ok, [found.code for found in result.diagnostics]) == (False, ["syntax"])


@pytest.mark.parametrize(("old", "severity"), [("1", "warning"), ("true", "error")])
def test_secrets_are_hidden_in_diagnostics(old, severity):
    result = krm_setters.apply(f"k: {old} {marked('password')}\n", {"password": "HUSH"})
    assert [(found.severity, "(hidden)" in found.message) for found in result.diagnostics] == [(severity, True)]
    assert "HUSH" not in repr(result.diagnostics)
    assert ("HUSH" in result.text) == result.ok


def test_a_folder_is_set_from_its_records_and_the_values(folder):
    folder.write({"setters.yaml": config_map("v: recorded\n"), "d/a.yaml": f"k: old {M}\n"})
    before = folder.files()
    assert krm_setters.apply_folder(folder.path, dry_run=True).files == {"d/a.yaml": f"k: recorded {M}\n"}
    assert folder.files() == before
    assert krm_setters.apply_folder(str(folder.path), {"v": "given"}).ok
    assert folder.files() == before | {"d/a.yaml": f"k: given {M}\n".encode()}
    assert krm_setters.apply_folder(folder.path, {"v": "given"}).files == {}


def test_an_error_in_a_folder_changes_no_file(folder):
    before = folder.write({"a.yaml": f"k: old {M}\n", "b.yaml": f"k: true {M}\n"}).files()
    result = krm_setters.apply_folder(folder.path, {"v": "new"})
    assert (result.ok, result.files, folder.files()) == (False, {}, before)
    assert [found.file for found in result.diagnostics] == [str(folder.path / "b.yaml")]


def test_a_missing_folder_is_a_result_and_no_exception(folder):
    result = krm_setters.apply_folder(folder.path / "absent")
    assert (result.ok, [found.code for found in result.diagnostics]) == (False, ["io"])


def test_importing_the_package_loads_nothing_else():
    script = "import sys; before = set(sys.modules); import krm_setters; print(*set(sys.modules) - before)"
    assert process(sys.executable, "-c", script).out == "krm_setters\n"


def test_only_the_public_names_are_offered():
    assert all(callable(getattr(krm_setters, name)) for name in krm_setters.__all__)
    assert not hasattr(krm_setters, "Snapshot")
