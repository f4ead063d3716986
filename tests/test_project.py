"""Promises about the project as a whole: its layers, its start-up and its wheel."""

import re
import sys

import pytest

from tests.support import ROOT, WIDGET, config_map, process, resource_list

SOURCE = ROOT / "function/krm_setters"
LAYERS = [
    "limits",
    "yaml",
    "names",
    "places",
    "diagnostics",
    "kube",
    "markers",
    "setters",
    "package",
    "secrets",
    "engine",
    "operations",
    "hosts",
    "api",
    "cli",
]


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_downward(layer):
    files = [*SOURCE.glob(f"{layer}.py"), *SOURCE.glob(f"{layer}/**/*.py")]
    imported = {name for file in files for name in re.findall(r"(?:from|import) krm_setters\.(\w+)", file.read_text())}
    assert files
    assert imported <= set(LAYERS[: LAYERS.index(layer) + 1])


def test_a_plain_config_map_run_imports_no_heavy_library():
    stdin = resource_list(
        [WIDGET + "tag: a # kpt-set: ${tag}\nl: [] # kpt-set: ${l}\n"], config_map("{tag: b, l: '[c]'}")
    )
    done = process(sys.executable, "-X", "importtime", "-m", "krm_setters", stdin=stdin)
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.err.splitlines()}
    assert (done.code, "yaml" in imported) == (0, True)
    assert imported.isdisjoint({"jsonschema_rs", "rich", "pathspec", "argparse", "dataclasses"})


def test_the_wheel_works_away_from_the_checkout(tmp_path):
    assert process(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT).code == 0
    (wheel,) = tmp_path.glob("*.whl")
    assert process(sys.executable, "-m", "zipfile", "-e", wheel, tmp_path).code == 0
    python = {"cwd": tmp_path, "stdin": "apiVersion: apps/v1\nkind: Deployment\nspec: {replicas: X # kpt-set: ${n}\n}"}
    assert str(tmp_path) in process(sys.executable, "-c", "import krm_setters as k; print(k)", **python).out
    assert "replicas: 2 " in process(sys.executable, "-m", "krm_setters", "apply", "-", "n=2", **python).out
    assert "ApplySetters" in process(sys.executable, "-m", "krm_setters", "schema", **python).out
