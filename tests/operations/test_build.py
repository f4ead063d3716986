"""`build`: a stream to deploy, or a copy that is a package."""

import os

import pytest

from tests.support import KPTFILE, WIDGET, Folder, cli, codes, config, config_map, data, marked, pipeline

APP = WIDGET + f"spec:\n  tag: old {marked('tag')}\n  public: true {marked('public')}\n"
VALUES = config_map("tag: old\npublic: 'true'\n")
PACKAGE = {"Kptfile": pipeline("configPath: setters.yaml"), "setters.yaml": VALUES, "app.yaml": APP}
SECRET = f"apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\nstringData:\n  key: sesame {marked('key')}\n"


def resource(name, kind="Widget"):
    return WIDGET.replace("name: w", f"name: {name}").replace("Widget", kind)


def names(stream):
    return [document["metadata"]["name"] for document in data(stream)]


@pytest.fixture
def base(folder):
    return folder.write(PACKAGE)


@pytest.fixture
def copy(tmp_path):
    return Folder(tmp_path / "out/prod")


def test_the_stream_is_applied_and_the_source_is_not(base):
    before = base.files()
    assert base.run("build", ".", "tag=1.10")[1:] == (APP.replace("old", '"1.10"'), "")
    assert base.files() == before


def test_only_what_a_cluster_takes_is_printed(base):
    local = "  annotations:\n    config.kubernetes.io/local-config: '{}'\n"
    files = {
        "Kptfile": pipeline("configPath: settings.yaml"),
        "settings.yaml": VALUES,
        "setters.yaml": "",
        "local.yaml": resource("local") + local.format("true") + "---\n" + resource("kept") + local.format("false"),
        "chart/values.yaml": "kind: small\n---\n- a\n---\n# nothing\n",
        "package.json": '{"name": "tools"}',
        "prod.yaml": config_map("tag: new\n"),
        "README.md": resource("prose"),
        ".krmignore": "drafts/\n",
        "drafts/a.yaml": resource("draft"),
    }
    assert names(base.write(files).run("build", ".", "-f", "prod.yaml").out) == ["w", "kept"]


def test_namespaces_and_crds_come_first(base):
    base.write({"y.yaml": resource("crd", "CustomResourceDefinition"), "z.yaml": resource("ns", "Namespace")})
    assert names(base.run("build", ".").out) == ["crd", "ns", "w"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("b.yaml", resource("b").strip()),
        ("b.yaml", resource("b") + "text: |\n  no final break"),
        ("b.yaml", resource("b") + "text: |+\n  kept\n\n"),
        ("b.yaml", resource("b") + "text: |\n  ---\n  ...\n"),
        ("b.yaml", "\ufeff" + resource("b").replace("\n", "\r\n")),
        ("b.yaml", f"# Licence\n--- # first\n{resource('b')}...\n---\n---\n{resource('c')}---"),
        ("b.yaml", "--- {apiVersion: v1, kind: Pod, metadata: {name: b}}"),
        ("b.json", '{\n\t"apiVersion": "v1",\n\t"kind": "Pod",\n\t"metadata": {"name": "b"}\n}'),
    ],
)
def test_files_of_any_layout_join_into_one_stream(base, name, text):
    stream = base.write({name: text, "z.yaml": resource("z")}).run("build", ".").out
    expected = [*data(APP), *filter(None, data(text)), *data(resource("z"))]
    assert sorted(data(stream), key=str) == sorted(expected, key=str)


def test_a_single_file_is_printed_whole(base):
    text = f"# Not a resource\ntag: old {marked('tag')}\n"
    assert base.write({"chart.yaml": text}).run("build", "chart.yaml", "tag=new").out == text.replace("old", "new")
    assert cli("build", "-", "tag=new", stdin=text).out == text.replace("old", "new")


@pytest.mark.parametrize(
    "files",
    [
        {"Kptfile": PACKAGE["Kptfile"] + "  - image: set-labels:v0.2\n"},
        {"sub/Kptfile": KPTFILE + "pipeline:\n  mutators:\n  - image: set-labels:v0.2\n"},
        {"kustomization.yaml": "resources: [app.yaml]\n"},
        {"overlay/Kustomization": "resources: [../app.yaml]\n"},
    ],
)
def test_a_stream_that_would_be_half_rendered_is_refused(base, copy, files):
    done = base.write(files).run("build", ".", code=1)
    assert (done.out, codes(done.err), "--to" in done.err) == ("", ["other-function"], True)
    base.run("build", ".", "--to", copy.path)
    assert copy.files() == base.files()


def test_a_validator_does_not_stop_a_stream(base):
    base.write({"Kptfile": PACKAGE["Kptfile"] + "  validators:\n  - image: kubeconform:v0.1\n"})
    assert base.run("build", ".").out == APP


@pytest.mark.parametrize("words", ["public=maybe", "tga=new", "-f absent.yaml"])
def test_after_an_error_nothing_is_printed_or_created(base, copy, words):
    assert base.run("build", ".", *words.split(), code=1).out == ""
    assert "error" in base.refuses("build", ".", *words.split(), "--to", copy.path)
    assert not copy.path.parent.exists()


def test_a_broken_file_without_markers_fails_the_stream(base):
    done = base.write({"b.yaml": resource("b") + "spec: [\n"}).run("build", ".", code=1)
    assert (done.out, codes(done.err)) == ("", ["syntax"])


def test_a_linked_resource_is_not_left_out_in_silence(base, tmp_path):
    (tmp_path / "shared.yaml").write_text(resource("shared"))
    (base.path / "link.yaml").symlink_to("../shared.yaml")
    assert "link.yaml" in cli("build", base.path).err


def test_a_secret_is_in_the_stream_and_in_no_message(base, copy):
    base.write({"secret.yaml": SECRET, "setters.yaml": VALUES + "  key: sesame\n"})
    done = base.run("build", ".", "key=correct-horse")
    assert (data(done.out)[1]["stringData"], done.err) == ({"key": "correct-horse"}, "")
    assert "correct-horse" not in base.refuses("build", ".", "key=correct-horse", "public=correct-horse")
    assert "correct-horse" not in str(base.run("build", ".", "key=correct-horse", "--to", copy.path))
    assert "correct-horse" in copy["secret.yaml"]


def test_the_copy_is_a_package_with_the_values_recorded(base, copy):
    before = base.write({"docs/logo.png": b"\x89PNG\xff"}).files()
    base.run("build", ".", "tag=new", "--to", copy.path)
    changed = {name: before[name].replace(b"tag: old", b"tag: new") for name in ("app.yaml", "setters.yaml")}
    assert (base.files(), copy.files()) == (before, before | changed)
    copy.run("check")


def test_the_copy_has_the_records_applied_too(base, copy):
    base.write({"setters.yaml": VALUES.replace("old", "new")}).run("build", ".", "public=false", "--to", copy.path)
    assert data(copy["app.yaml"])[0]["spec"] == {"tag": "new", "public": False}


def test_the_copy_keeps_modes_and_links_and_leaves_git_out(base, copy):
    base.write({"run.sh": "true\n", ".git/HEAD": "ref\n"})
    (base.path / "run.sh").chmod(0o755)
    (base.path / "app.yaml").chmod(0o444)
    (base.path / "start").symlink_to("run.sh")
    base.run("build", ".", "tag=new", "--to", copy.path)
    assert [(copy.path / name).stat().st_mode & 0o777 for name in ("run.sh", "app.yaml")] == [0o755, 0o644]
    assert (os.readlink(copy.path / "start"), (copy.path / ".git").exists()) == ("run.sh", False)


def test_the_copy_is_checked_against_the_schema(base, copy):
    base.write({"setters.yaml": config("data: {tag: old}\nschema: {properties: {tag: {enum: [old, new]}}}\n")})
    assert codes(base.refuses("build", ".", "tag=other", "--to", copy.path)) == ["invalid-value"]


def test_the_target_may_be_an_empty_folder_beside_the_package(base):
    target = base.path.with_name("pkg-prod")
    target.mkdir()
    base.run("build", ".", "--to", "../pkg-prod/")
    assert Folder(target).files() == base.files()


@pytest.mark.parametrize("target", ["full", "full/mine.txt", "full/mine.txt/below", "pkg", "pkg/out", "link/out"])
def test_a_target_in_use_or_inside_the_package_is_refused(base, tmp_path, target):
    (tmp_path / "link").symlink_to("pkg")
    around = Folder(tmp_path).write({"full/mine.txt": "mine"})
    assert codes(around.refuses("build", "pkg", "--to", target)) == ["io"]


@pytest.mark.parametrize("path", ["app.yaml", "-"])
def test_only_a_folder_is_copied(base, copy, path):
    assert "must be a folder" in base.refuses("build", path, "--to", copy.path, code=2)
