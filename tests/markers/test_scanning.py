import pytest

from tests.support import cli, codes, filtered, marked

M = marked("v")


@pytest.mark.parametrize(
    "marker", ["#kpt-set:${v}", "#  kpt-set :  ${v}  ", M + " # a note", "\t" + M, M.replace(" ", "\xa0") + "\xa0"]
)
def test_spellings_that_work(marker):
    assert filtered(f"k: old {marker}\n", "v=new").out == f"k: new {marker}\n"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("k: a # kpt-set: ${v\n", "bad-marker"),
        ("k: a # kpt-set: v\n", "bad-marker"),
        ("k: a # kpt_set: ${v}\n", "bad-marker"),
        ("k: a # Kpt-set: ${v}\n", "bad-marker"),
        ("k: a # kpt-sett: ${v}\n", "bad-marker"),
        ("k: a # kpt-setter: x-${v}\n", "bad-marker"),
        ("k: a # ktp-set: ${v}\n", "bad-marker"),
        ("k: a # kpt set: ${v}\n", "bad-marker"),
        ("# kpt-set-lin: ${v}\nk: a\n", "bad-marker"),
        (f"{M}\nk: a\n", "bad-marker"),
        (f"k: a # note {M}\n", "bad-marker"),
        (f"j: &x a\nk: *x {M}\n", "bad-marker"),
        ('k: a # {"$kpt-set":"v"}\n', "old-marker"),
        (f"k: |\n  j: a {M}\n", "marker-in-string"),
    ],
)
def test_a_marker_that_cannot_work_is_reported(text, code):
    done = filtered(f"{text}z: new {M}\n", "v=new")
    assert (done.out, codes(done.err)) == (f"{text}z: new {M}\n", [code])


def test_a_commented_out_line_has_no_marker():
    assert codes(filtered(f"# k: a {M}\nj: a {M}\n", "v=b").err) == []


@pytest.mark.parametrize(
    "text", [f"k: | # kpt-set-inside\n  j: old {M}\n", f'k: "j: old {M}" # kpt-set-inside\n'], ids=["block", "quoted"]
)
def test_markers_inside_a_string(text):
    assert filtered(text, "v=new")[1:] == (text.replace("old", "new"), "")


def test_a_problem_inside_a_string_has_its_line_in_the_file():
    done = cli("apply", "-", "v=word", stdin=f"a: 1\nk: | # kpt-set-inside\n  x: 1\n  j: [] {M}\n")
    assert done.err.startswith("<stdin>:4:3: error: k.j: expected a list")
