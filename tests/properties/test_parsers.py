"""The parsers that are ours: markers, patterns, paths and spans."""

import contextlib
import itertools
import random

import yaml
from hypothesis import given
from hypothesis import strategies as st

from krm_setters.markers.patterns import Pattern, Placeholder, read_marker
from krm_setters.markers.splitting import Splitter
from krm_setters.names import join_name, split_name
from krm_setters.yaml.paths import show_path
from krm_setters.yaml.queries import parse_query
from tests.properties.documents import Sample
from tests.support import WIDGET, cli, config, resource_list

X = Placeholder(("x",))
NOISE = [
    *" \n\t#:-?,[]{}&*!|>'\"",
    "\r\n",
    "---\n",
    "...\n",
    "&a ",
    "*a",
    "!!str ",
    "<<: ",
    "? ",
    "- ",
    "a: ",
    "\u2028",
]
NOISE += [" # kpt-set: ${s0}", " # kpt-set: ${s0}-${x}", " # kpt-set-inside", ' # {"$kpt-set":"s0"}', "items:", "${"]


def texts(pieces, most):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


def damaged(text, chance):
    for _ in range(chance.randrange(1, 4)):
        at = chance.choice([chance.randrange(len(text)), text.find("\n", chance.randrange(len(text))) % len(text)])
        text = text[:at] + chance.choice(NOISE) + text[at + chance.randrange(3) // 2 :]
    return text


def is_yaml(text):
    with contextlib.suppress(yaml.YAMLError):
        return list(yaml.parse(text, Loader=yaml.CSafeLoader))
    return False


@given(texts(["${", "}", "a", "b", " ", "#", "$", "{", "\t"], 10))
def test_a_marker_is_refused_or_spells_its_own_pattern(text):
    with contextlib.suppress(ValueError):
        pattern, start, end = read_marker(comment := f"# kpt-set: {text}")
        # Another tool's `${`, as in `${${a}}`, is spelt with its escape.
        assert str(pattern).replace("$", "") == comment[start:end].replace("$", "")
        again = read_marker(pattern.comment).pattern
        assert (again.literals, again.placeholders) == (pattern.literals, pattern.placeholders)
        assert comment[end:].strip()[:1] in ("", "#")


@given(
    st.lists(st.sampled_from([X, Placeholder(("y",)), Placeholder(("z",))]), min_size=1, max_size=3),
    st.data(),
    texts("ab-", 6),
)
def test_splitting_agrees_with_trying_every_split(names, data, text):
    literals = [data.draw(texts("a-", 1)) for _ in range(len(names) + 1)]
    pattern, pieces = Pattern(tuple(literals), tuple(names)), {text[i:j] for i in range(7) for j in range(i, 7)}
    choices = (dict(zip(set(names), held, strict=True)) for held in itertools.product(pieces, repeat=len(set(names))))
    every = {pattern.fill(held | {X: "NEW"}) for held in choices if pattern.fill(held) == text}
    found = Splitter(pattern, text).outcomes({X: "NEW"}.get, {})
    assert found <= every
    assert min(len(found), 2) == min(len(every), 2)


@given(st.lists(st.integers(0, 99) | texts("a0.-/[]'\"\\= \n", 4), min_size=1, max_size=4))
def test_a_path_that_is_shown_reads_back(path):
    assert parse_query(show_path(tuple(path))) == tuple(map(str, path))


@given(st.lists(texts("a.-", 3), min_size=1, max_size=3))
def test_a_name_that_is_shown_reads_back(parts):
    assert split_name(join_name(tuple(parts))) == tuple(parts)


@given(
    st.integers(0, 2**32),
    st.sampled_from(["s0=new", "s0=[a, b]", "s0+=c", "s0=l1\nl2\n", "s0=- a", "s0={a: 1}", "s0="]),
)
def test_damaged_yaml_is_refused_or_comes_out_as_yaml(seed, argument):
    chance = random.Random(seed)
    text = damaged(Sample(chance).text, chance)
    for words in (["apply", "-", argument], ["create", "-", "w=web", "n=7", "l=[]"]):
        done = cli(*words, stdin=text)
        assert done.code == 1 or not is_yaml(text) or is_yaml(done.out), (text, done.out)
        assert done.code == 0 or (not done.out and "error" in done.err)
    assert cli("list", "-", "-o", "json", stdin=text).code in (0, 1)


@given(st.integers(0, 2**32))
def test_a_damaged_resource_list_is_refused_or_comes_out_whole(seed):
    chance = random.Random(seed)
    sample = Sample(chance)
    text = damaged(resource_list([WIDGET + sample.text, WIDGET], config("data:\n" + sample.config_lines())), chance)
    done = cli(stdin=text)
    if done.out:
        assert is_yaml(done.out), (text, done.out)
    else:
        assert (done.code, done.err.count("\n")) == (1, 1)
