import json
import shlex

import pytest

from tests.support import ROOT, codes, config_map, data, marked

M = marked("v")


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (f"k: a {M}\n", []),
        (f"k: b {M}\n", ["drift"]),
        (f"k: a {M}\nj: a {marked('w')}\n", ["missing-value"]),
        ("k: a\n", ["unused-value"]),
        (f"k: a {M}\n{M}\n", ["bad-marker"]),
    ],
)
def test_the_pre_commit_hook(folder, text, found):
    (hook,) = data((ROOT / ".pre-commit-hooks.yaml").read_text())[0]
    before = folder.write({"setters.yaml": config_map("v: a\n"), "a.yaml": text}).files()
    done = folder.run(*shlex.split(hook["entry"])[1:], code=int(bool(found)))
    assert (codes(done.err), folder.files()) == (found, before)


def test_findings_for_scripts_and_for_github(folder):
    folder.write({"setters.yaml": config_map("v: 5%\n"), "a,b.yaml": f"k: b {M}\n"})
    message = "apply would change this field: b -> 5%"
    place = {"file": "a,b.yaml", "line": 1, "column": 1, "path": "k"}
    assert json.loads(folder.run("check", ".", "--output", "json", code=1).out) == [
        {"severity": "error", "code": "drift", "message": message, "setters": ["v"], **place}
    ]
    annotation = f"::error file=a%2Cb.yaml,line=1,col=1,title=drift::k: {message}25\n"
    assert folder.run("check", ".", "--output", "github", code=1).out == annotation
