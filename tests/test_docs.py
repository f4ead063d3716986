"""The documentation's examples are run, and its tables and links are checked against the code."""

import doctest
import re
import shutil
from typing import get_args

import pytest

from krm_setters.diagnostics import Code
from tests.support import ROOT, process

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?ms)^```(\w+) ?(\w*)=?(\S*)\n(.*?)^```$")
EXAMPLE = re.compile(r"(?m)^```(console|pycon|sh run)$")
WITH_EXAMPLES = [page for page in PAGES if EXAMPLE.search(page.read_text(encoding="utf-8"))]
OTHER_PROGRAM = re.compile(r"(?m)(?:^|[$|&] )(jq|kpt|kustomize|yq) ")


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples(page, folder, monkeypatch):
    """Runs a page's blocks in order, in one folder. It stops, as a skip, at the first that needs a missing program."""
    monkeypatch.chdir(folder.path)
    python_names = {}
    for language, role, name, body in BLOCK.findall(page.read_text(encoding="utf-8")):
        if role == "file":
            folder.write({name: body})
        elif role == "shows":
            assert body in folder[name]
        elif role == "run":
            skip_without_programs(body)
            assert process("sh", "-ec", body)[::2] == (0, "")
        elif language == "console":
            for command, output in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", body):
                skip_without_programs(command)
                done = process("sh", "-c", f"exec 2>&1; {command}")
                assert (done.out, done.code) == (output, exit_code(command, output)), command
        elif language == "pycon":
            session = doctest.DocTestParser().get_doctest(body, python_names, page.name, None, 0)
            assert not doctest.DocTestRunner(verbose=False).run(session, clear_globs=False).failed
            python_names = session.globs


def skip_without_programs(script):
    for program in OTHER_PROGRAM.findall(script):
        if not shutil.which(program):
            pytest.skip(f"not installed: {program}; the examples before it passed")


def exit_code(command, output):
    shows_difference = command.startswith("krm-setters diff ") and output != ""
    return int(": error: " in output or shows_difference)


def test_every_code_is_explained():
    explained = re.findall(r"(?m)^\| `([a-z-]+)` \|", (ROOT / "docs/diagnostics.md").read_text(encoding="utf-8"))
    assert explained == sorted(get_args(Code))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        text = (page.parent / (path or page.name)).read_text(encoding="utf-8")
        headings = [
            re.sub(r"[^\w -]", "", line).lower().replace(" ", "-") for line in re.findall(r"(?m)^#+ (.*)", text)
        ]
        assert not anchor or anchor in headings, f"{path}#{anchor}"
