"""Different ways to the same values end in the same package."""

import json
import tempfile
from contextlib import contextmanager

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.properties.documents import WORDS, flow
from tests.support import WIDGET, Folder, config, config_map, data, pipeline

APP = (
    WIDGET
    + """\
spec:
  name: old # kpt-set: ${word}
  url: https://old/x # kpt-set: https://${word}/x
  encoded: b2xk # kpt-set: ${word|base64}
  login: old # kpt-set: ${password}
  size: 1 # kpt-set: ${size}
  public: true # kpt-set: ${public}
  zones: # kpt-set: ${zones}
  - a
  labels: {team: web} # kpt-set: ${labels}
  # kpt-set-line: {"name": "${word}"}
  settings: |
    {"name": "old"}
"""
)
BELOW = WIDGET.replace(": w", ": below") + "spec:\n  name: old # kpt-set: ${word}\n"
STRINGS = "word: old\npassword: old\nsize: '1'\npublic: 'true'\nzones: '[a]'\nlabels: '{team: web}'\n"
TYPED = "data:\n  word: old\n  password: old\n  size: 1\n  public: true\n  zones: [a]\n  labels: {team: web}\n"
RECORDS = [
    {"setters.yaml": config(TYPED)},
    {"setters.yaml": config_map(STRINGS)},
    {"Kptfile": pipeline("configMap:", *(f"  {line}" for line in STRINGS.splitlines()))},
    {
        "Kptfile": pipeline("configPath: setters.yaml"),
        "setters.yaml": config(TYPED),
        "sub/Kptfile": pipeline("configMap: {word: old}"),
    },
]
NAMES = ["word", "password", "size", "public", "zones", "labels"]

words = st.sampled_from([*WORDS, "null", "true", "7", "[a]", "{a: b}", 'say "hi"', "back\\slash", " padded "])
lists = st.lists(words, max_size=3, unique=True).map(flow)
VALUES = {
    "word=": words,
    "password=": words,
    "size=": st.integers(-9, 9999),
    "public=": st.sampled_from(["true", "false"]),
    "zones=": lists,
    "zones+=": lists,
    "labels.team=": words,
    "labels.tier=": st.sampled_from(["gold", "1.10", "no", "[a]"]),
}
arguments = st.fixed_dictionaries({}, optional=VALUES).filter(bool).map(lambda d: [f"{k}{v}" for k, v in d.items()])
records = st.sampled_from(RECORDS)
fewer = settings(max_examples=settings().max_examples // 3)


@contextmanager
def packages(**own_records):
    with tempfile.TemporaryDirectory() as path:
        for name, record in own_records.items():
            Folder(f"{path}/{name}").write({"app.yaml": APP, "sub/app.yaml": BELOW} | record)
        yield Folder(path)


def fields(folder, name):
    """As JSON, in which 1 is not true."""
    return json.dumps([data(folder[f"{name}/{file}"]) for file in ("app.yaml", "sub/app.yaml")], sort_keys=True)


@fewer
@given(arguments, records)
def test_adopt_after_apply_equals_set(values, record):
    with packages(a=record, b=record) as folder:
        folder.run("set", "a", *values)
        folder.run("apply", "b", *values)
        folder.run("adopt", "b")
        assert fields(folder, "b") == fields(folder, "a")
        folder.run("check", "a", "b")
        folder.run("diff", "a", "b")


@fewer
@given(arguments, arguments, records, records)
def test_after_taking_every_setter_diff_shows_none(ours, theirs, our_record, their_record):
    with packages(a=their_record, b=our_record) as folder:
        folder.run("set", "a", *theirs)
        folder.run("set", "b", *ours)
        folder.run("set", "b", *NAMES, "--from", "a")
        assert fields(folder, "b") == fields(folder, "a")
        assert folder.run("diff", "a", "b").out == ""
        folder.run("check", "b")


@fewer
@given(arguments, records)
def test_a_stream_and_a_copy_hold_the_same_resources(values, record):
    with packages(base=record) as folder:
        stream = folder.run("build", "base", *values).out
        folder.run("build", "base", *values, "--to", "copy")
        assert sorted(stream.split("---\n")) == sorted([folder["copy/app.yaml"], folder["copy/sub/app.yaml"]])
        assert folder.run("build", "copy").out == stream
        folder.run("check", "copy")
