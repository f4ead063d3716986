"""A value is replaced in the style that it has."""

import json

import pytest

from tests.support import cli, codes, data, filtered, marked

M = marked("v")


@pytest.mark.parametrize(
    ("before", "value", "after"),
    [
        (f"k: 'a'   {M}\n", "it's", f"k: 'it''s'   {M}\n"),
        (f"k: &x a {M}\nj: *x\n", "b", f"k: &x b {M}\nj: *x\n"),
        (f"k: a {M}\n", "l1\nl2\n", f"k: | {M}\n  l1\n  l2\n"),
        (f"k: a {M}\n", "\tl1\nl2", f'k: "\\tl1\\nl2" {M}\n'),  # As a block, kpt would make it unreadable.
        (f"k: {M}\n", "[a]", f"k: {M}\n- a\n"),
        (f"k: {M}\n    - a\nj: 1\n", "[b, c]", f"k: {M}\n    - b\n    - c\nj: 1\n"),
        (f"k: {M}\n- a\nj: 1\n", "", f"k: [] {M}\nj: 1\n"),
        (f"k: [ a ,b ] {M}\n", "[a, b]", f"k: [ a ,b ] {M}\n"),
        (f"k: [a] {M}\n", "- b\n- c, d\n", f'k: [b, "c, d"] {M}\n'),
        (f"k: {M}\n- a # kpt-set: ${{w}}\n", "- b # why\n", f"k: {M}\n- b # why\n"),
        (f"k: {M}\n    a: 1\n", "{a: {b: [c]}}", f"k: {M}\n    a:\n        b:\n        - c\n"),
        (f"k:\n- a {M}\n", "- a\n- b\n", f"k: {M}\n- a\n- b\n"),
        (f"k:\n- a\n- '- b' {M}\n", "- b", f"k:\n- a\n- '- b' {M}\n"),
        (f"k:\n- a {M}\n", "[b]", f'k:\n- "[b]" {M}\n'),
    ],
)
def test_replacing(before, value, after):
    assert filtered(before, f"v={value}").out == after


@pytest.mark.parametrize(
    ("text", "value", "code"),
    [
        (f"k: {M}\n- &a x\nj: *a\n", "[z]", "anchor"),
        (f"k:\n- a {M}\n- b\n", "- c\n", "list-on-element"),
        (f"k: [a] {M}\n", "word", "type-mismatch"),
        (f"k: [a] {M}\n", "[a", "syntax"),
        (f"? k {M}\nj: 1\n", "a", "syntax"),
    ],
)
def test_refusing(text, value, code):
    done = cli("apply", "-", f"v={value}", stdin=text)
    assert (done.code, done.out, codes(done.err)) == (1, "", [code])


@pytest.mark.parametrize(("old", "entry"), [("x", {"a": "keep\n\n"}), ("|\n    x", {})])
def test_entries_that_are_added_at_the_very_end_change_no_block_string(old, entry):
    done = filtered(f"k: {M}\n  a: {old}", "v+=" + json.dumps(entry | {"b": 1}))
    assert data(done.out) == [{"k": {"a": "x", "b": 1} | entry}]
