"""Any string, set into any style of field, reads back identical under YAML 1.1 and 1.2."""

import yaml
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from tests.support import cli

PIECES = [
    *" \n\t\r'\"\\#:-?,[]{}&*!|>%@`~_.=<+",
    *"0179eExXoObnNyYT",
    "\x85",
    "\u2028",
    "\ufeff",
    "\x7f",
    "\xa0",
    "é",
    "😀",
]
PIECES += ["null", "true", "Off", ".inf", ".NaN", "2031-03-09", "12:30", "---", "...", "${a}"]
strings = st.lists(st.sampled_from(PIECES), max_size=6).map("".join) | st.text(st.characters(codec="utf-8"))

MARKER = "# kpt-set: ${v}"
# The text before the value, the value with its marker, the text after, and the path to the value.
FIELDS = [
    ("k: ", f"old {MARKER}", "\nz: 1\n", ["k"]),
    ("k: ", f"old {MARKER}", "\n\n    # deep\nz: 1\n", ["k"]),
    ("k: ", f"old {MARKER}", "", ["k"]),
    ("k: ", f"'old' {MARKER}", "\nz: 1\n", ["k"]),
    ("k: &a !!str ", f'"old\n  more" {MARKER}', "\nz: 1\n", ["k"]),
    ("k: ", f"| {MARKER}\n    old", "\n\n# note\nz: 1\n", ["k"]),
    ("k: ", f">- {MARKER}\n  old\n  more", "\nz: 1\n", ["k"]),
    ("k: ", f"|+ {MARKER}\n  old\n", "\nz: 1\n", ["k"]),
    (f"k: {MARKER}\n  ", "old", "\nz: 1\n", ["k"]),
    ("k:\n  - a: ", f"old {MARKER}", "\n    b: 2\n", ["k", 0, "a"]),
    ("k:\n- ", f"|2- {MARKER}\n   old", "\n- b\n", ["k", 0]),
    ("k: {a: ", "old", f", {MARKER}\n  b: 2}}\n", ["k", "a"]),
]


@given(strings, st.sampled_from(FIELDS), st.sampled_from(["\n", "\r\n"]))
def test_a_string_reads_back_and_no_other_byte_changes(value, field, newline):
    before, old, after = (part.replace("\n", newline) for part in field[:3])
    done = cli("apply", "-", f"v={value}", stdin=before + old + after)
    assert done.code == 0, done.err
    assert done.out.startswith(before)
    assert done.out.endswith(after)
    assert done.out.count(MARKER) == 1 + value.count(MARKER)
    for found in (yaml.load(done.out, Loader=yaml.SafeLoader), YAML(typ="safe", pure=True).load(done.out)):
        for step in field[3]:
            found = found[step]
        assert found == value, done.out
    assert cli("apply", "-", f"v={value}", stdin=done.out).out == done.out
