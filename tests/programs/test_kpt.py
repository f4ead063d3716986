"""Through the real kpt and kustomize."""

import shutil

import pytest

from tests.support import ENV, KPTFILE, ROOT, WIDGET, Folder, config_map, data, needs, pipeline, process

MARKED = WIDGET + "spec:\n  tag: old # kpt-set: ${tag}\n"


@pytest.fixture
def demo(folder):
    shutil.copytree(ROOT / "testdata/demo", folder.path, dirs_exist_ok=True)
    return folder


@needs("kpt")
def test_the_example_kptfile_renders(demo):
    demo.write({"Kptfile": (ROOT / "Kptfile.example").read_text()})
    (demo.path / "setters.yaml").unlink()
    assert "render again" in demo.kpt("render", "--allow-exec").err
    deployment, (_, routes) = data(demo["deployment.yaml"])[0], data(demo["routing.yaml"])
    assert deployment["metadata"]["labels"] == {"app.kubernetes.io/version": "1.10"}
    assert deployment["spec"]["replicas"] == 5
    assert routes["spec"]["gateways"] == ["mesh/public", "mesh/internal"]


@needs("kpt")
def test_rendering_until_stable_gives_what_one_apply_does(demo, tmp_path):
    demo.write({"setters.yaml": demo["setters.yaml"].replace("env: dev", "env: prod")})
    direct = Folder(tmp_path / "direct").write(demo.files())
    direct.run("apply", ".")
    for _ in range(2):
        demo.kpt("render", "--allow-exec")
    assert "shop-prod" in direct["database/claim.yaml"]
    assert demo.files() == direct.files()


@needs("kpt")
def test_an_inline_config_map_keeps_its_strings(folder):
    words = ["no", "on", "true", "65", "1.10", "0755"]
    fields = "".join(f"  k{n}: old # kpt-set: ${{k{n}}}\n" for n in range(len(words)))
    values = (f'  k{n}: "{word}"' for n, word in enumerate(words))
    folder.write({"Kptfile": pipeline("configMap:", *values), "app.yaml": f"{WIDGET}spec:\n{fields}"})
    folder.kpt("render", "--allow-exec")
    assert list(data(folder["app.yaml"])[0]["spec"].values()) == words


@needs("kpt")
def test_an_error_fails_the_render_and_changes_nothing(folder):
    folder.write({"Kptfile": pipeline("configMap: {tag: new, zones: east}"), "a.yaml": MARKED})
    before = folder.write({"b.yaml": WIDGET.replace(": w", ": b") + "zones: [a] # kpt-set: ${zones}\n"}).files()
    done = process("kpt", "fn", "render", "--allow-exec", cwd=folder.path)
    assert (done.code, folder.files()) == (1, before)
    assert "expected a list" in done.err


@needs("kpt")
def test_create_list_and_check_as_functions(folder):
    validator = "pipeline:\n  validators:\n  - exec: krm-setters check -\n"
    folder.write({"Kptfile": KPTFILE + validator, "app.yaml": WIDGET + "spec:\n  tag: old\n"})
    folder.kpt("eval", "--exec", "krm-setters", "--", "CreateSetters", "tag=old")
    assert folder["app.yaml"] == MARKED
    listed = folder.kpt("eval", "--exec", "krm-setters", "--", "ListSetters")
    assert "Name: tag, Value: old, Type: str, Count: 1" in listed.err
    folder.write({"setters.yaml": config_map("tag: old\n")}).kpt("render", "--allow-exec")
    folder.write({"setters.yaml": config_map("tag: new\n")})
    done = process("kpt", "fn", "render", "--allow-exec", cwd=folder.path)
    assert done.code == 1
    assert "old -> new" in done.err


@needs("kustomize")
def test_kustomize_fn_run(folder):
    folder.write({"app.yaml": MARKED + "  zones: # kpt-set: ${zones}\n  - a\n  last: 1\n"})
    command = ["kustomize", "fn", "run", ".", "--enable-exec", "--exec-path"]
    program = shutil.which("krm-setters", path=ENV["PATH"])
    done = process(*command, program, "--", "tag=1.10", "zones=[b, c]", cwd=folder.path)
    assert done.code == 0, done.err
    expected = MARKED.replace("old", '"1.10"') + "  zones: # kpt-set: ${zones}\n  - b\n  - c\n  last: 1\n"
    assert folder["app.yaml"] == expected
