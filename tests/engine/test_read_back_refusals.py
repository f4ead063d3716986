"""Each edit is read back before it is kept. Where no input is known to go wrong, the test supplies a wrong edit."""

import shlex

import pytest

from krm_setters.engine.splicing import Edits
from krm_setters.places import Source
from krm_setters.yaml.nodes import YamlError, parse
from krm_setters.yaml.updating import require_value, update_text
from krm_setters.yaml.values import from_data
from tests.support import codes, config, config_map, marked

M, W = marked("v"), marked("w")
LINE = "# kpt-set-line: "
# The text of a.yaml, the arguments of `apply`, and the code and words of the refusal.
FIELDS = {
    "an add that undoes a marker inside": (f"k: {M}\n  a: x {W}\n", ["v+={a: b}", "w=c"], "conflict", "an add or"),
    "a whole value that undoes one": (f"k: {M}\n  a: x {W}\n", ["v={a: x}", "w=c"], "conflict", "inside the value"),
    "a line that would not be found": (f"{LINE}${{v}} = 1\nk: |\n  a = 1\n", ["v= b"], "line-marker", "line again"),
    "a line that breaks JSON": (
        f'{LINE}"n": ${{v}}\nk: |\n  {{\n    "n": 1\n  }}\n',
        ["v=word"],
        "type-mismatch",
        "JSON",
    ),
    "an anchor that is in use": (f"k: {M}\n- &a x\nj: *a\n", ["v=[b]"], "anchor", "used elsewhere"),
}
# The texts of setters.yaml and a.yaml, the command, and the code and words of the refusal.
RECORDS = {
    "a marker in the record would go": (
        config(f"data:\n  w: a\n  v:\n  - a {W}\n"),
        f"k: [a] {M}\n",
        "set . v=[b]",
        "conflict",
        "would remove this marker",
    ),
    "the record would be set back": (
        config_map(f"w: a\nv: a {W}\n"),
        f"k: a {M}\n",
        "set . v=b",
        "invalid-value",
        "would be set back; set w",
    ),
    "a removal would undo it": (
        config("remove: {v.l: [a]}\n"),
        f"k: {{l: [b]}} {M}\n",
        "set . 'v+={l: [a]}'",
        "conflict",
        "would give this field another value",
    ),
    "the old name would keep its value": (
        config_map("v: '{a: x}'\n"),
        f"k: x {marked('v.a')}\n",
        "rename . v.a w",
        "name-in-use",
        "given whole",
    ),
    "a copy of the map would lose an entry": (
        config("data: {v: {a: x, b: z}}\nderived: {w: '${v}'}\n"),
        f"k: {{a: x, b: z}} {W}\nj: x {marked('v.a')}\n",
        "delete . v.a",
        "conflict",
        "`apply` would change this field",
    ),
    "the text to leave is unknown": (
        config(""),
        "k: a-b-c # kpt-set: ${v}-${w}\n",
        "delete . v",
        "ambiguous-pattern",
        "what text to leave",
    ),
}


@pytest.mark.parametrize("case", FIELDS)
def test_a_field_that_would_not_stay_as_written(folder, case):
    text, arguments, code, words = FIELDS[case]
    said = folder.write({"a.yaml": text}).refuses("apply", ".", *arguments)
    assert (codes(said), words in said, said.startswith("a.yaml:")) == ([code], True, True), said


@pytest.mark.parametrize("case", RECORDS)
def test_a_record_that_would_not_give_the_same_fields(folder, case):
    setters, text, command, code, words = RECORDS[case]
    said = folder.write({"setters.yaml": setters, "a.yaml": text}).refuses(*shlex.split(command))
    assert (codes(said), words in said) == ([code], True), said


def test_an_update_that_writes_another_value(folder, monkeypatch):
    monkeypatch.setattr(
        "krm_setters.yaml.updating.update", lambda text, *_: [(text.index("]"), text.index("]"), ", c")]
    )
    said = folder.write({"a.yaml": f"k: [a] {M}\n"}).refuses("apply", ".", "v+=b")
    assert said.startswith("a.yaml:1:1: error: k: the YAML here is laid out so that this change would alter")


def test_an_update_that_loses_its_marker(folder, monkeypatch):
    monkeypatch.setattr("krm_setters.yaml.updating.update", lambda text, *_: [(3, len(text) - 1, "[a, b]")])
    assert codes(folder.write({"a.yaml": f"k: [a] {M}\n"}).refuses("apply", ".", "v+=b")) == ["syntax"]


def test_an_edit_that_breaks_the_yaml_is_left_out():
    edits, problems = Edits(), []
    edits[Source.of_file("good.yaml", "a: 1\n")].append((3, 4, "\n  b: 2"))
    edits[Source.of_file("bad.yaml", "a: 1\nb: 2\n")].append((8, 9, "[\n"))
    assert list(edits.spliced(problems)) == ["good.yaml"]
    (problem,) = problems
    assert (problem.code, problem.place.source.name, problem.place.offset) == ("syntax", "bad.yaml", 8)
    assert problem.message.startswith("the new value does not fit the YAML around it")


@pytest.mark.parametrize("text", ["[a]", "[a, '1']", "[1, a]", "{a: 1}", ""])
def test_require_value_refuses_any_other_value(text):
    require_value(next(parse("[a, 1]")), from_data(["a", 1]), 0)
    with pytest.raises(YamlError):
        require_value(next(parse(text), None), from_data(["a", 1]), 0)


def test_an_update_inside_a_string_is_read_back_too(monkeypatch):
    monkeypatch.setattr("krm_setters.yaml.updating.update", lambda *_: [(3, 4, "3")])
    with pytest.raises(YamlError) as refusal:
        update_text("a: 1\n", lambda _: from_data({"a": 2}))
    assert "would alter another value" in refusal.value.message
