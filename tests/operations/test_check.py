import json
import shlex

import pytest

from tests.support import KPTFILE, ROOT, WIDGET, cli, codes, config, config_map, data, marked, pipeline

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


@pytest.mark.parametrize("has_git", [True, False])
def test_annotations_name_the_file_from_the_root_of_the_checkout(folder, monkeypatch, has_git):
    folder.write({"apps/web/setters.yaml": config_map("v: a\n"), "apps/web/a.yaml": f"k: b {M}\n"})
    folder.write({".git/HEAD": ""} if has_git else {})
    monkeypatch.setenv("GITHUB_WORKSPACE", str(folder.path.parent if has_git else folder.path))
    done = cli("check", "web", "--output", "github", cwd=folder.path / "apps")
    assert done.out.startswith("::error file=apps/web/a.yaml,line=1,")


def test_a_field_that_the_selectors_leave_out_has_no_value(folder):
    folder.write({"Kptfile": pipeline("configMap: {v: a}", "selectors: [{name: w}]"), "a.yaml": f"{WIDGET}k: a {M}\n"})
    said = folder.write({"b.yaml": f"{WIDGET.replace(': w', ': x')}k: a {M}\n"}).refuses("check", ".")
    assert (said[:7], codes(said)) == ("b.yaml:", ["missing-value"])


def test_a_setters_file_that_no_mutator_runs_fails_until_set_adds_one(folder):
    folder.write({"Kptfile": KPTFILE, "setters.yaml": config_map("v: a\n"), "a.yaml": f"{WIDGET}k: a {M}\n"})
    assert codes(folder.refuses("check", ".")) == ["not-rendered"]
    folder.run("set", ".", "v=b")
    assert data(folder["Kptfile"]) == data(pipeline("configPath: setters.yaml"))
    folder.run("check", ".")


@pytest.mark.parametrize(
    ("path", "more"), [("c.yaml", {".krmignore": "c.yaml\n"}), ("c.txt", {}), ("s/c.yaml", {"s/Kptfile": KPTFILE})]
)
def test_a_config_path_that_kpt_would_not_find(folder, path, more):
    folder.write({"Kptfile": pipeline(f"configPath: {path}"), path: config_map("v: a\n"), "a.yaml": f"k: a {M}\n"})
    assert codes(folder.write(more).refuses("check", ".")) == ["not-rendered"]


def test_a_subpackage_that_kpt_could_not_render_alone(folder):
    folder.write({"Kptfile": pipeline("configMap: {v: 'true'}"), "s/Kptfile": pipeline("configMap: {v: word}")})
    said = folder.write({"s/a.yaml": f"{WIDGET}k: true {M}\n"}).refuses("check", ".")
    assert "kpt runs each mutator without the values of the others" in said


@pytest.mark.parametrize(
    ("field", "value"),
    [
        (f"k: &a {M}\n- a\n", "[a]"),
        (f"k: !!map {M}\n  a: b\n", "{a: b}"),
        (f"k: {M}\n  a\n", "a"),
        (f"k: {M}\n  [a]\n", "[a]"),
        (f"k: [ {M}\n  a]\n", "[a]"),
        (f"  annotations: {{}} {M}\n", "{}"),
    ],
)
def test_a_marker_that_kpt_would_move_fails_only_beside_a_kptfile(folder, field, value):
    folder.write({"setters.yaml": config(f"data: {{v: {value}}}\n"), "a.yaml": WIDGET + field}).run("check", ".")
    folder.write({"Kptfile": pipeline("configPath: setters.yaml")})
    assert codes(folder.refuses("check", ".")) == ["moved-marker"]
