"""A block string takes in what follows it, so it must outlive the coming and going of its neighbours."""

import itertools

import pytest

from tests.support import data, filtered, marked

HEADERS = ["|", "|-", "|+", ">", "|2"]
NEIGHBOURS = ["", "\n  t: 1", "\n  t:\n    - b\n    # - c", "\n\n  # Why.\n  t: 1\n\n      # deep", "\n  t: |\n    b"]
ENDINGS = ["", "\n", "\n\nz: 1\n", "\n       \n# Note.\nz: 1\n"]
CHANGES = {"remove": ["v-=t"], "add": ["v+={u: 2}"], "both": ["v-=t", "v+={u: 2}"]}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_string_keeps_its_value(change, newline):
    for header, neighbour, ending in itertools.product(HEADERS, NEIGHBOURS, ENDINGS):
        text = f"m: {marked('v')}\n  s: {header}\n    a{neighbour}{ending}".replace("\n", newline)
        (expected,) = data(text)
        if change != "add":
            expected["m"].pop("t", None)
        if change != "remove":
            expected["m"]["u"] = 2
        assert data(filtered(text, *CHANGES[change]).out) == [expected], text
