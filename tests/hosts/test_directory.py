"""Files as people save them, and what is read of a folder."""

import pytest

from tests.support import codes, config_map, marked, pipeline

M = marked("v")
FIELD = f"k: old {M}\n"
SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "BOM": lambda text: "\ufeff" + text,
    "no final newline": str.rstrip,
    "leading ---": lambda text: "---\n" + text,
    "trailing ---": lambda text: text + "---\n",
    "empty documents": lambda text: f"---\n# Nothing.\n---\n{text}...\n",
    "wider indentation": lambda text: text.replace("  v:", "      v:"),
    "tabs before comments": lambda text: text.replace(" #", "\t#"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "accents": lambda text: "# Größe 😀\n" + text,
}


@pytest.mark.parametrize("way", SAVED)
def test_only_the_values_change(folder, way):
    clean = {"Kptfile": pipeline("configPath: été/c.yaml"), "été/c.yaml": config_map("v: old # why\n")}
    files = {name: SAVED[way](text) for name, text in (clean | {"été/a.yaml": f"é: é\nspec:\n  v: old {M}\n"}).items()}
    assert folder.write(files).run("set", ".", "v=né").err == ""
    assert {name: folder[name] for name in files} == {name: text.replace("old", "né") for name, text in files.items()}


def test_the_items_of_a_list_have_their_own_types(folder):
    text = f"kind: List\nitems:\n- apiVersion: apps/v1\n  kind: Deployment\n  spec:\n    replicas: X {M}\n"
    folder.write({"a.yaml": text}).run("apply", ".", "v=3")
    assert folder["a.yaml"] == text.replace("X", "3")


@pytest.mark.parametrize(
    ("content", "place", "words"),
    [
        (FIELD.encode("utf-16"), "1:1", "UTF-16"),
        (FIELD.encode("utf-16-le"), "1:2", "UTF-16"),
        (f"a: é\n{FIELD}".encode("cp1252"), "1:4", "not UTF-8"),
        (f"k: 1\n{FIELD}", "2:1", "duplicate key 'k'"),
        (f"a:\n  {FIELD}a: 2\n", "1:1", "duplicate key 'a'"),
        (f"a:\n\t{FIELD}", "2:1", "a tab cannot indent"),
        (f"a:\xa01\n{FIELD}", "2:2", "U+00A0"),
        (f"# x\u2028y\n{FIELD}", "2:2", "U+2028"),
        (f"{{{{- if .x }}}}\n{FIELD}", "1:3", ".krmignore"),
        (f"kind: A\n{FIELD}kind: B\n", "3:7", "--- missing"),
        (f"```yaml\n{FIELD}", "1:1", "starts with ` needs quotes"),
        (f"a: 1\r{FIELD}", "1:5", "CR alone"),
        (f"a: 1\u2028{FIELD}", "1:5", "U+2028"),
    ],
)
def test_an_error_names_the_cause_and_no_file_changes(folder, content, place, words):
    said = folder.write({"a.yaml": FIELD, "b.yaml": content}).refuses("apply", ".", "v=new")
    assert said.startswith(f"b.yaml:{place}: error: ")
    assert words in said


def test_which_files_are_covered(folder):
    covered = ["a.YML", "keep.gen.yaml", "sub/b.gen.yaml"]
    others = ["a.txt", ".git/a.yaml", "a.gen.yaml", "plain/b.gen.yaml", "out/a.yaml"]
    folder.write(
        dict.fromkeys(covered + others, FIELD) | {"template.yaml": "{{ if }}: [", "sub/Kptfile": "kind: Kptfile"}
    )
    folder.write({".krmignore": "*.gen.yaml\n!keep.*\nout/\n"}).run("apply", ".", "v=new")
    assert [name for name in folder.files() if "new" in folder[name]] == covered


def test_one_file_is_set_from_the_package_of_its_folder(folder):
    folder.write({"setters.yaml": config_map("v: new\nw: x\n"), "a.yaml": FIELD, "b.yaml": FIELD, "c.yaml": b"\xff"})
    assert folder.run("apply", "a.yaml") == (0, "a.yaml:1: k: old -> new\n", "")
    assert folder["b.yaml"] == FIELD


def test_links_are_not_followed(folder):
    folder.write({"../outside/a.yaml": FIELD})
    (folder.path / "dir").symlink_to("../outside")
    (folder.path / "file.yaml").symlink_to("../outside/a.yaml")
    (folder.path / "setters.yaml").symlink_to("../outside/new.yaml")
    folder.write({"own.yaml": FIELD}).run("apply", ".", "v=new")
    assert codes(folder.refuses("apply", "file.yaml", "v=new")) == ["io"]
    assert "setters.yaml: error: cannot write it: a link" in folder.refuses("set", ".", "v=x")
    assert [path.read_text() for path in folder.path.parent.glob("outside/*")] == [FIELD]


@pytest.mark.parametrize("path", ["../c.yaml", "a/../../c.yaml", "ABSOLUTE", "link.yaml", "dir/c.yaml", "absent.yaml"])
def test_a_config_path_must_be_a_file_of_the_package(folder, path):
    kptfile = pipeline(f"configPath: {path}".replace("ABSOLUTE", str(folder.path.parent / "c.yaml")))
    folder.write({"Kptfile": kptfile, "a.yaml": FIELD, "../c.yaml": config_map("v: outside\n")})
    (folder.path / "link.yaml").symlink_to("../c.yaml")
    (folder.path / "dir").symlink_to("..")
    assert folder.run("set", ".", "v=new", code=1).err.startswith("Kptfile:8:17: error: ")
    assert (folder["a.yaml"], folder["../c.yaml"]) == (FIELD, config_map("v: outside\n"))


def test_a_missing_path_and_an_empty_folder(folder):
    assert folder.refuses("apply", "absent").startswith("absent: error: cannot read it")
    assert "no YAML file" in folder.run("apply", ".", "v=1").err
    assert "no YAML file" in folder.refuses("check", ".")
