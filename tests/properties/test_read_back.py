"""Whatever a field held, a value reads back as the text that was given, or is refused. The judge is ruamel.yaml."""

from decimal import Decimal

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from tests.support import cli, codes, data, marked

M = marked("v")
NUMBERS = ["0", "7", "-3", "1.5", "1.10", "2.0", "0123", "089", "12e3", "1e-7", "0x1F", "0o17", "0b1", "1_000", "+1"]
NUMBERS += ["-0", "1.", ".5", "12:30", ".inf", ".NaN", "9" * 20, "0.1234567890123456789", "1" * 16 + ".5", "0.00001"]
WORDS = ["true", "false", "True", "no", "Y", "off", "null", "~", "", " ", "2031-03-09", "=", "<<", "word"]
SYNTAX = ["[a]", "{a: b}", "a: b", "- a", "#c", "a #c", "&a", "*a", "!t", "'a'", '"a"', "|", "a,b", "a\nb", "${v}"]
PIECES = NUMBERS + WORDS + SYNTAX
texts = st.lists(st.sampled_from([*PIECES, *"0.-+e_ \t\n"]), min_size=1, max_size=3).map("".join)

STRINGS = ["old", "'old'", '"1.9"', '"true"', '""', "!!str 1", "1.2.3"]
ORDINARY_NUMBERS = ["1", "1234567", "1.9", "-2"]
SPELT_NUMBERS = ["0644", "1.0", "1e3"]
BOOLEANS = ["true", "False"]
UNTYPED = ["${v}", "null", "~"]
OLD = STRINGS + ORDINARY_NUMBERS + SPELT_NUMBERS + BOOLEANS + UNTYPED
# A document, the argument that sets OLD in it, and the path to that.
PLACES = {
    "a field": (f"k: OLD {M}\nz: 1\n", "v", ["k"]),
    "an element": (f"k:\n- a: OLD {M}\nz: 1\n", "v", ["k", 0, "a"]),
    "an entry of a map": (f"k: {M}\n  a: OLD\n  b: 1\nz: 1\n", "v.a", ["k", "a"]),
}
MEANINGS = {True: ("true", "yes", "y", "on"), False: ("false", "no", "n", "off")}


def readings(text, path):
    """The value at the path under YAML 1.2 and 1.1, and its text as written."""
    found = [YAML(typ="safe", pure=True).load(text), data(text)[0], YAML(typ="base", pure=True).load(text)]
    for step in path:
        found = [holder[step] for holder in found]
    return found


def assert_read_back_or_refused(old, text, place):
    template, name, path = PLACES[place]
    done = cli("apply", "-", f"{name}={text}", stdin=template.replace("OLD", old))
    context = (old, text, done)
    if done.code:
        assert old not in STRINGS, context
        assert (done.code, done.out, bool(codes(done.err))) == (1, "", True), context
        return
    new, older, spelling = readings(done.out, path)
    if old in BOOLEANS:
        assert new is older and text.lower() in MEANINGS[new], context
    elif old in STRINGS:
        assert new == older == text, context
    elif isinstance(new, list | dict):
        assert old in ("null", "~") and readings(f"k:\n  {text}".replace("\n", "\n  "), ["k"])[0] == new, context
    elif old in SPELT_NUMBERS:
        assert spelling == text, context
    elif isinstance(new, str):
        assert new == older == text, context
        assert old in UNTYPED or codes(done.err) == ["type-changed"], context
    else:
        shortest = format(Decimal(str(new)), "f") if isinstance(new, float) else str(new).lower()
        assert new == older and shortest.removesuffix(".0") == text, context
    assert cli("apply", "-", f"{name}={text}", stdin=done.out)[:2] == (0, done.out), context


@pytest.mark.parametrize("old", OLD)
def test_each_known_spelling(old):
    for text in PIECES:
        assert_read_back_or_refused(old, text, "a field")


@given(st.sampled_from(OLD), texts, st.sampled_from(list(PLACES)))
@example("1.0", "1.00", "an entry of a map")
def test_any_text_in_any_place(old, text, place):
    assert_read_back_or_refused(old, text, place)


@pytest.mark.parametrize("text", ["1.10", "2.0", "0123", "12e3", "0x1F", "1_000", "no", "off"])
@pytest.mark.parametrize(("old", "new", "path"), [("[a]", "[b, TEXT]", ["k", 1]), ("{t: a}", "{t: TEXT}", ["k", "t"])])
def test_an_accident_of_spelling_stays_a_string_in_a_list_or_map(old, new, path, text):
    done = cli("apply", "-", f"v={new.replace('TEXT', text)}", stdin=f"k: {old} {M}\n")
    assert readings(done.out, path) == [text] * 3
