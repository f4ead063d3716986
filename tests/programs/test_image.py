"""The images that scripts/build-images.sh builds, run as kpt and as people run them."""

import os
import shutil

import pytest

from tests.support import ROOT, WIDGET, config_map, data, needs, process, resource_list, results

pytestmark = [pytest.mark.image, needs("podman")]
IMAGE = "localhost/krm-setters:test"
MARKED = WIDGET + "spec:\n  tag: old # kpt-set: ${tag}\n"


def podman(*words, stdin=""):
    done = process("podman", "run", "--rm", "-i", "--pull=never", "--network=none", "--read-only", *words, stdin=stdin)
    assert done.code == 0, done.err
    return done


def test_it_is_the_function_with_no_arguments():
    done = podman(IMAGE, stdin=resource_list([MARKED], config_map("tag: 1.10\n")))
    assert data(done.out)[0]["items"][0]["spec"] == {"tag": "1.10"}


def test_it_edits_a_mounted_folder(folder):
    folder.write({"app.yaml": MARKED, ".krmignore": "*.bak.yaml\n"})
    as_me = ["--user", f"{os.getuid()}:{os.getgid()}", *(["--userns=keep-id"] if os.getuid() else [])]
    podman(*as_me, "-v", f"{folder.path}:/pkg", IMAGE, "apply", ".", "tag=v2")
    assert folder["app.yaml"] == MARKED.replace("old", "v2")
    assert "v2" in podman(*as_me, "-v", f"{folder.path}:/pkg", IMAGE, "list", ".").out


def test_it_runs_as_nobody_from_bytecode():
    script = "import getpass, krm_setters.cli.main as m, os; print(getpass.getuser(), os.path.exists(m.__cached__))"
    assert podman("--entrypoint", "python3", IMAGE, "-c", script).out == "nobody True\n"


def test_its_user_is_a_number_so_that_kubernetes_can_tell_it_is_not_root():
    assert process("podman", "image", "inspect", "--format", "{{.Config.User}}", IMAGE).out == "65534:65534\n"


def test_it_has_the_help_that_kpt_fn_doc_asks_for():
    assert "kpt-set" in podman(IMAGE, "--help").out


def test_the_stand_ins_take_a_plain_config_map():
    plain = WIDGET + "spec:\n  tag: old\n"
    created = podman("localhost/create-setters:test", stdin=resource_list([plain], config_map("tag: old\n")))
    assert "tag: old # kpt-set: ${tag}" in created.out
    listed = podman("localhost/list-setters:test", stdin=created.out)
    assert [result["message"] for result in results(listed)] == ["Name: tag, Value: old, Type: str, Count: 1"]


@needs("kpt")
def test_kpt_renders_with_it(folder):
    shutil.copytree(ROOT / "testdata/demo", folder.path, dirs_exist_ok=True)
    folder.write({name: folder[name].replace("exec: krm-setters", f"image: {IMAGE}") for name in KPTFILES})
    folder.write({"setters.yaml": folder["setters.yaml"].replace("replicas: 1", "replicas: 7")})
    runtime = {"KPT_FN_RUNTIME": "podman", "KRM_FN_RUNTIME": "podman"}
    done = process("kpt", "fn", "render", "--image-pull-policy", "never", cwd=folder.path, env=runtime)
    assert done.code == 0, done.err
    assert "replicas: 7 # kpt-set: ${replicas}" in folder["deployment.yaml"]


KPTFILES = ("Kptfile", "database/Kptfile")
