"""A kubectl that is missing or fails. tests/programs/test_cluster.py has the real one."""

import pytest

from tests.support import codes


@pytest.mark.parametrize(
    ("script", "words"),
    [(None, "must be on PATH"), ("echo refused >&2; exit 1", "refused"), ("echo '{}'", "no server")],
)
def test_a_clear_error(folder, tmp_path, monkeypatch, script, words):
    if script:
        (tmp_path / "kubectl").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "kubectl").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    said = folder.refuses("cluster-facts", ".")
    assert codes(said) == ["kubectl"]
    assert words in said
