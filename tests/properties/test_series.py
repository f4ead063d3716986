"""Any series of `set` commands gives what a plain model does, wherever the values are recorded."""

import random
import tempfile

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import Folder, config, config_map, data, marked, pipeline

APP = f"""\
m: {marked("m")}
  keep: k # why
  a: old
  l: [x]
l: {marked("l")}
- keep # why
- "1.1"
a: k {marked("m.keep")}
"""
RECORDS = [
    {},
    {"setters.yaml": config("")},
    {"Kptfile": pipeline("configMap: {}")},
    {"setters.yaml": config_map("m.keep: k\nm.a: old\nm.l: '[x]'\n")},
    {"setters.yaml": config("data:\n  m: {keep: k, l: [x]}\n  m.a: old\n  l: [keep, '1.1']\n")},
]


def step(chance, state):
    """An argument, with the state changed as it should change it."""
    word, key, entries = chance.choice(["w", "1.1", "1.10", "x"]), chance.choice("ab"), state["m"]
    name, elements = chance.choice([("l", state["l"]), ("m.l", entries["l"])])
    match chance.randrange(6):
        case 0:
            elements += [word] * (word not in elements)
            return f"{name}+={word}"
        case 1 if len(elements) > 1:
            elements[:] = [element for element in elements if element != word]
            return f"{name}-={word}"
        case 2:
            entries.pop(key, None)
            return f"m-={key}"
        case 3:
            entries[key] = word
            return f"m+={{{key}: '{word}'}}"
        case 4:
            entries["keep"] = state["a"] = word
            return f"m.keep={word}"
    entries[key] = word
    return f"m.{key}={word}"


@settings(max_examples=settings().max_examples // 5)
@given(st.integers(0, 2**32), st.sampled_from(RECORDS))
def test_set_follows_the_model(seed, record):
    chance, (state,), history = random.Random(seed), data(APP), []
    with tempfile.TemporaryDirectory() as path:
        folder = Folder(path).write({"app.yaml": APP} | record)
        for _ in range(6):
            history.append(step(chance, state))
            folder.run("set", ".", history[-1])
            assert data(folder["app.yaml"]) == [state], (history, folder.files())
            assert folder.run("apply", ".").out == "", (history, folder.files())
        assert folder["app.yaml"].count("# why") == 2, history
