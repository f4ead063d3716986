"""Through the real kpt and kustomize."""

import base64
import hashlib
import json
import shutil

import pytest

from tests.support import ENV, KPTFILE, ROOT, WIDGET, Folder, config_map, data, needs, pipeline, process

MARKED = WIDGET + "spec:\n  tag: old # kpt-set: ${tag}\n"
TEXTS = (
    WIDGET
    + """\
spec:
  # kpt-set-line: "host": "${host}",
  # kpt-set-line: "zones": ${zones|json}
  settings: |
    {
      "host": "old",
      "zones": ["old"]
    }
  args:
  - -c
  # kpt-set-line: ping ${host}
  - |
    ping old
  zones: old # kpt-set: ${zones|join}
  encoded: old # kpt-set: ${zones|json|base64}
"""
)
GENERATOR = """\
apiVersion: example.com/v1
kind: Setters
metadata:
  name: shop
  annotations:
    config.kubernetes.io/function: |
      exec:
        path: ./generate.sh
"""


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
def test_one_render_sets_text_secret_and_checksum_and_a_second_changes_nothing(demo):
    values = demo["setters.yaml"].replace("env: dev", "env: prod").replace("change-me", "correct-horse")
    # The database gets its namespace through its own record, which takes a render more. `set` spares that one.
    demo.run("set", "database", "namespace=shop-prod")
    said = demo.write({"setters.yaml": values}).kpt("render", "--allow-exec").err
    (proxy, secret), (deployment,) = data(demo["proxy.yaml"]), data(demo["deployment.yaml"])
    assert "server_name prod.shop.example.com;" in proxy["data"]["nginx.conf"]
    assert base64.b64decode(secret["data"]["password"]) == b"correct-horse"
    assert ("correct-horse" in said, secret["data"]["password"] in said) == (False, False)
    checksum = hashlib.sha256(json.dumps(proxy["data"], separators=(",", ":")).encode()).hexdigest()
    assert deployment["spec"]["template"]["metadata"]["annotations"] == {"checksum/proxy": checksum}
    rendered = demo.files()
    demo.kpt("render", "--allow-exec")
    assert demo.files() == rendered
    demo.run("check")


@needs("kpt")
def test_kpt_leaves_a_built_copy_as_it_is(demo, tmp_path):
    copy = Folder(tmp_path / "prod")
    demo.run("build", ".", "env=prod", "version=1.10", "db-password=correct-horse", "--to", copy.path)
    built = copy.files()
    copy.kpt("render", "--allow-exec")
    assert copy.files() == built
    assert "shop-prod" in copy["database/claim.yaml"]


@needs("kpt")
def test_line_markers_and_filters_render_as_they_apply(folder):
    values = config_map("""host: 'a"b'\nzones: '[east, west]'\n""")
    folder.write({"Kptfile": pipeline("configPath: setters.yaml"), "setters.yaml": values, "app.yaml": TEXTS})
    expected = folder.run("build", ".").out
    assert ("old" in expected, '"host": "a\\"b"' in expected) == (False, True)
    for _ in range(2):
        folder.kpt("render", "--allow-exec")
        assert folder["app.yaml"] == expected


@needs("kpt")
def test_a_marker_whose_line_has_gone_fails_the_render(folder):
    folder.write({"Kptfile": pipeline("configMap: {host: new, zones: '[a]'}")})
    before = folder.write({"app.yaml": TEXTS.replace("ping old", "true")}).files()
    done = process("kpt", "fn", "render", "--allow-exec", cwd=folder.path)
    assert (done.code, folder.files()) == (1, before)
    assert "no line of the string fits" in done.err


@needs("kpt")
def test_create_writes_line_markers_as_a_function(folder):
    text = WIDGET + "spec:\n  conf: |\n    host old;\n  args:\n  - -c\n  - |\n    ping old\n"
    folder.write({"Kptfile": KPTFILE, "app.yaml": text})
    folder.kpt("eval", "--exec", "krm-setters", "--", "CreateSetters", "host=old")
    assert folder["app.yaml"].count("# kpt-set-line:") == 2
    folder.kpt("eval", "--exec", "krm-setters", "--", "host=new")
    assert data(folder["app.yaml"]) == data(text.replace("old", "new"))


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


@pytest.fixture
def overlay(demo, tmp_path):
    """A kustomization beside the demo package, which it gets from `build`."""
    files = {
        "kustomization.yaml": "generators: [generator.yaml]\ncommonAnnotations: {team: web}\n",
        "generator.yaml": GENERATOR,
        "generate.sh": "#!/bin/sh\nexec krm-setters build ../pkg -f values.yaml\n",
    }
    overlay = Folder(tmp_path / "prod").write(files)
    (overlay.path / "generate.sh").chmod(0o755)
    return overlay


def kustomize_build(folder):
    return process("kustomize", "build", "--enable-alpha-plugins", "--enable-exec", folder.path)


@needs("kustomize")
def test_build_is_a_generator_for_kustomize(demo, overlay):
    before = demo.files()
    done = kustomize_build(overlay.write({"values.yaml": "env: prod\nversion: 1.10\n"}))
    assert (done.code, demo.files()) == (0, before), done.err
    built = {resource["kind"]: resource["metadata"] for resource in data(done.out)}
    assert built.keys() == {"ConfigMap", "Deployment", "PersistentVolumeClaim", "Secret", "Service", "VirtualService"}
    assert {(found["namespace"], found["annotations"]["team"]) for found in built.values()} == {("shop-prod", "web")}
    assert built["Deployment"]["labels"] == {"app.kubernetes.io/version": "1.10"}


@needs("kustomize")
def test_a_bad_value_fails_kustomize_build(overlay):
    done = kustomize_build(overlay.write({"values.yaml": "env: moon\n"}))
    assert (done.code, done.out, "[invalid-value]" in done.err) == (1, "", True)
