"""Each folder of testdata/golden, run twice. docs/architecture.md describes the layout."""

import os
import shlex
import shutil

import pytest

from tests.support import ROOT, Folder, cli


@pytest.mark.parametrize("case", sorted((ROOT / "testdata/golden").iterdir()), ids=lambda case: case.name)
def test_golden(case, tmp_path):
    before, words = Folder(case / "input").files(), shlex.split((case / "command").read_text(encoding="utf-8"))[1:]
    folder = Folder(tmp_path / case.name).write(before)
    done = cli(*words, cwd=folder.path)
    output, after = f"{done.err}{done.out}exit {done.code}\n", folder.files()
    changed = {name: content for name, content in after.items() if content != before.get(name)}
    if os.environ.get("UPDATE_GOLDEN"):
        shutil.rmtree(case / "expected", ignore_errors=True)
        Folder(case / "expected").write(changed)
        Folder(case).write({"output.txt": output})
    assert output == Folder(case)["output.txt"]
    assert after == before | Folder(case / "expected").files()
    assert cli(*words, cwd=folder.path).code == done.code
    assert folder.files() == after
