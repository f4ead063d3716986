"""The documentation's examples are run, and its tables and links are checked against the code."""

import re
from typing import get_args

import pytest

from krm_setters.diagnostics import Code
from tests.support import ROOT, process

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?ms)^```(\w+) ?(\w*)=?(\S*)\n(.*?)^```$")
WITH_EXAMPLES = [page for page in PAGES if re.search(r"(?m)^```(console|sh run)$", page.read_text(encoding="utf-8"))]


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples(page, folder):
    for language, role, name, body in BLOCK.findall(page.read_text(encoding="utf-8")):
        if role == "file":
            folder.write({name: body})
        elif role == "shows":
            assert body in folder[name]
        elif role == "run":
            assert process("sh", "-ec", body, cwd=folder.path)[::2] == (0, "")
        elif language == "console":
            for command, output in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", body):
                done = process("sh", "-c", f"exec 2>&1; {command}", cwd=folder.path)
                assert (done.out, done.code) == (output, int(": error: " in output)), command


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
