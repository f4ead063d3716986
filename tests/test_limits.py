"""Past a limit, a process with 1 GiB refuses the input. The timeout only catches a hang."""

import json
import resource

import pytest

from tests.support import WIDGET, codes, config, marked, process, resource_list

M = marked("v")
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
DOUBLING = "derived:\n" + "".join(f"  d{n}: ${{d{n - 1}}}${{d{n - 1}}}\n" for n in range(1, 60))
INPUTS = {
    "brackets": lambda: resource_list([f"k: {'[' * 10**6}{']' * 10**6}\n"]),
    "dashes": lambda: resource_list([f"j: a {M}\nk:\n{'- ' * 10**6}a\n"]),
    "nodes": lambda: resource_list([f"k: [{'a,' * 3 * 10**6}] {M}\n"]),
    "aliases in a field": lambda: resource_list([f"{WIDGET}{BOMB}k: [*a59] {M}\n"], config("data: {v: []}\n")),
    "aliases in the configuration": lambda: resource_list([WIDGET], config(f"{BOMB}data: {{v: *a59}}\n")),
    "aliases in a value": lambda: resource_list([f"k: {{}} {M}\n"], config(f"data: {{v: {json.dumps(BOMB)}}}\n")),
    "dots in a name": lambda: resource_list([WIDGET], config(f"data:\n  ? {'a.' * 10**5}a\n  : b\n")),
    "derived values": lambda: resource_list([WIDGET], config(f"data: {{d0: xx}}\n{DOUBLING}")),
}


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))


@pytest.mark.parametrize("name", INPUTS)
def test_refusal(name):
    done = process("krm-setters", stdin=INPUTS[name](), preexec_fn=capped, timeout=120)
    assert (done.code, codes(done.err)) == (1, ["limit"])
    assert "past the limit" in done.err


def test_an_endless_input():
    done = process("sh", "-c", "yes | krm-setters", preexec_fn=capped, timeout=120)
    assert (done.code, done.err) == (1, "<stdin>:1:1: error: the input is past the limit of 256 MiB [limit]\n")


def test_aliases_that_no_marker_needs_are_not_expanded():
    done = process("krm-setters", "apply", "-", "v=b", stdin=f"{BOMB}k: a {M}\n", preexec_fn=capped, timeout=120)
    assert done.out == f"{BOMB}k: b {M}\n"
