"""Whole documents: the right data, no comment lost, nothing more on a second run, and the same on every route."""

import json
import os
import random
import tempfile

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests.properties.documents import Sample, flow, random_value, value_for
from tests.support import WIDGET, Folder, cli, codes, config, data, markers, needs, resource_list

seeds = st.integers(0, 2**32)


def as_saved(text, chance):
    text = text.removesuffix("\n") if chance.random() < 0.2 and not text.endswith("l2\n") else text
    return text.replace("\n", "\r\n") if chance.random() < 0.2 else text


def spec_of(text):
    """As JSON, in which 1 is not true."""
    return json.dumps(data(text)[0]["spec"], sort_keys=True)


def applied(text, function_config):
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.write(function_config)
        file.flush()
        done = cli("apply", "-", "--fn-config", file.name, stdin=text)
        assert done.code == 0, (text, function_config, done.err)
        assert cli("apply", "-", "--fn-config", file.name, stdin=done.out).out == done.out
    assert "\r" not in text or "\n" not in done.out.replace("\r\n", "")
    return done.out


@given(seeds)
def test_apply_gives_the_data_and_keeps_the_comments(seed):
    chance = random.Random(seed)
    sample = Sample(chance)
    function_config = config("data:\n" + sample.config_lines())
    text = applied(as_saved(WIDGET + sample.text, chance), function_config)
    assert spec_of(text) == json.dumps(sample.expected, sort_keys=True), (sample.text, function_config, text)
    assert [comment for comment in sample.kept_comments if comment not in text] == []
    done = cli(stdin=resource_list([WIDGET + sample.text], function_config))
    assert yaml.safe_load(done.out.replace("\t#", " #"))["items"] == data(text)


def merged(old, new):
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: merged(old.get(key), item) for key, item in new.items()}
    if isinstance(old, list) and isinstance(new, list):
        spell = json.JSONEncoder(sort_keys=True).encode
        return [*old, *{spell(item): item for item in new if spell(item) not in map(spell, old)}.values()]
    return new


def collection_sample(chance):
    sample, value = Sample(chance, marked=0), None
    while not value:
        value = random_value(chance, 3, chance.choice([list, dict]))
    if chance.random() < 0.3:
        return value, f"spec: {flow(value)} # kpt-set: ${{v}}\nafter: 1\n"
    lines = sample.block(value, sample.step, False)[0]
    return value, "spec: # kpt-set: ${v}\n" + "\n".join(lines) + chance.choice(["\n", "\nafter: 1\n"])


@given(seeds)
def test_add_merges_and_is_idempotent(seed):
    chance = random.Random(seed)
    old, text = collection_sample(chance)
    new = value_for(old, chance, 3)
    result = applied(as_saved(text, chance), config(f"add:\n  v: {flow(new)}\n"))
    assert spec_of(result) == json.dumps(merged(old, new), sort_keys=True), (text, new, result)


@given(seeds)
def test_remove_undoes_the_adding_of_a_new_element(seed):
    chance = random.Random(seed)
    old, text = collection_sample(chance)
    text, element = as_saved(text, chance), {"new": random_value(chance, 0)}
    added, removed = ([element], [element]) if isinstance(old, list) else (element, ["new"])
    more = applied(text, config(f"add:\n  v: {flow(added)}\n"))
    assert more != text
    assert applied(more, config(f"remove:\n  v: {flow(removed)}\n")).rstrip("\r\n") == text.rstrip("\r\n")


@given(seeds)
def test_remove_takes_out_only_what_it_names(seed):
    chance = random.Random(seed)
    old, text = collection_sample(chance)
    gone = chance.sample(list(old), chance.randrange(len(old) + 1))
    spell = json.JSONEncoder(sort_keys=True).encode
    left = [item for item in old if spell(item) not in map(spell, gone)]
    result = applied(as_saved(text, chance), config(f"remove:\n  v: {flow(gone)}\n"))
    assert spec_of(result) == spell(left if isinstance(old, list) else {key: old[key] for key in left}), (text, gone)


@given(seeds)
def test_create_then_apply_changes_no_value(seed):
    chance = random.Random(seed)
    sample = Sample(chance, marked=0)
    text = as_saved(WIDGET + sample.text, chance)
    wanted = [value for value in sample.old.values() if value is not None] + ["words", "x", "h", "8080", "l1"]
    texts = {value if isinstance(value, str) else flow(value) for value in chance.sample(wanted, 4)}
    with tempfile.TemporaryDirectory() as path:
        folder = Folder(path).write({"r.yaml": text})
        created = cli("create", path, *(f"n{number}={value}" for number, value in enumerate(sorted(texts))))
        assert created.code == 0 or set(codes(created.err)) <= {"name-in-use", "no-match", "not-marked"}
        marked = folder["r.yaml"]
        folder.run("apply", ".")
        assert folder["r.yaml"] == marked
        folder.run("check", ".")
    assert spec_of(marked) == spec_of(text)
    assert [comment for comment in sample.kept_comments if comment not in marked] == []


@needs("kpt")
@pytest.mark.parametrize("seed", range(int(os.environ.get("FUZZ", 0)) // 100 or 2))
def test_real_kpt_agrees_with_the_directory(tmp_path, seed):
    chance = random.Random(seed)
    samples = {f"r{number}.yaml": Sample(chance, f"s{number}-", tidy=True) for number in range(60)}
    files = {name: WIDGET.replace(": w", f": {name}") + sample.text for name, sample in samples.items()}
    function_config = config("data:\n" + "".join(sample.config_lines() for sample in samples.values()))
    (tmp_path / "config.yaml").write_text(function_config, encoding="utf-8")
    direct, through_kpt = Folder(tmp_path / "direct").write(files), Folder(tmp_path / "kpt").write(files)
    direct.run("apply", ".", "--fn-config", "../config.yaml")
    for _ in range(2):
        through_kpt.kpt("eval", ".", "--exec", "krm-setters", "--fn-config", "../config.yaml")
        for name, sample in samples.items():
            story = f"{files[name]}\n{sample.config_lines()}\n{through_kpt[name]}"
            assert spec_of(through_kpt[name]) == spec_of(direct[name]), story
            assert markers(through_kpt[name]) == markers(direct[name]), story
