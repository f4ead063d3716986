"""Which files a walk lists, and that kpt reads the same ones."""

import os
import random
import shlex
import sys

import pytest

from krm_setters.hosts.walking import BadIgnoreFile, walk
from tests.conftest import FUZZ
from tests.support import KPTFILE, WIDGET, data, needs, process

TREE = ["#a.yaml", "\\a.yaml", "a.yaml", "b.yaml", "d/a.yaml", "d/e/a.yaml", "x/d/a.yaml"]
EVERY_A = ["a.yaml", "d/a.yaml", "d/e/a.yaml", "x/d/a.yaml"]
HIDDEN_BY = {
    "a.yaml": EVERY_A,
    "A.yaml": [],
    "/a.yaml": ["a.yaml"],
    "./a.yaml": [],
    "a.yaml/": [],
    "d": ["d/a.yaml", "d/e/a.yaml", "x/d/a.yaml"],
    "/d/": ["d/a.yaml", "d/e/a.yaml"],
    "d/e/": ["d/e/a.yaml"],
    "d/a.yaml": ["d/a.yaml", "x/d/a.yaml"],
    "**/a.yaml": ["d/a.yaml", "d/e/a.yaml", "x/d/a.yaml"],
    "d/**/a.yaml": ["d/e/a.yaml"],
    "!a.yaml\n?.yaml": ["b.yaml"],
    "/d\n!d/a.yaml": ["d/a.yaml", "d/e/a.yaml"],
    "[^a].yaml": ["b.yaml"],
    "[!a].yaml": EVERY_A,
    "[b-z].yaml": ["b.yaml"],
    "[z-ab].yaml": ["b.yaml"],
    "[a-].yaml": [],
    "[]a].yaml": [],
    "[a.yaml": [],
    "*\\": [],
    "/x[^a]": ["x/d/a.yaml"],
    "/x[^a]/": [],
    "#a.yaml": [],
    " #a.yaml": [],
    "b.yaml # why": [],
    "\\#a.yaml": ["#a.yaml"],
    "\\a.yaml": ["\\a.yaml"],
    "\\b.yam?": ["b.yaml"],
    "  b.yaml  ": ["b.yaml"],
    "b.yaml\t": [],
    "b.yaml \r\n/a.yaml\r\n": ["a.yaml", "b.yaml"],
    "b.yaml\ra.yaml": [],
    "\ufeffa.yaml\nb.yaml": ["b.yaml"],
}

FOLDER_NAMES = ["a", "ab", "d", "D", ".d", "a.yaml.d"]
FILE_STEMS = ["a", "b", "ab", "A", ".a", "#a", "!a", "a b", "é", "*", "[a]", "\\a", "-", "^"]
WILDCARDS = ["*", "**", "?", "[a-d]", "[^a]", "[!a]", "[^d-a]", "[\\]\\-^]", "[", "]", "[a-]", "[^]", "\\", "/"]


def listed(folder):
    return walk(str(folder.path), lambda name: folder[name])


def empty(*names):
    return dict.fromkeys(names, "")


def test_a_folders_files_come_before_its_folders(folder):
    names = [".keep", "B", "z.txt", "a/z", "a/b/c", "a-b/a", "b/a"]
    assert listed(folder.write(empty(*reversed(names)))) == (names, [], [], [])


def test_an_empty_root_is_the_current_folder(folder, monkeypatch):
    monkeypatch.chdir(folder.path)
    assert walk("", str).files == [".keep"]


def test_links_pipes_and_git_are_left_out(folder):
    folder.write(empty(".git/a", "d/.git/a", "d/a") | {"../outside/rules": "*"})
    (folder.path / "linked").symlink_to("../outside")
    (folder.path / ".krmignore").symlink_to("../outside/rules")
    os.mkfifo(folder.path / "pipe")
    assert listed(folder) == ([".keep", "d/a"], [], [".krmignore", "linked"], [])


@pytest.mark.parametrize("text", HIDDEN_BY)
def test_patterns_beside_a_kptfile(folder, text):
    assert listed(folder.write(empty("Kptfile", *TREE) | {".krmignore": text})).ignored == HIDDEN_BY[text]


def test_lines_that_crash_kpt_hide_nothing(folder):
    assert listed(folder.write(empty("Kptfile", *TREE) | {".krmignore": "/\n!\n!/\n"})).ignored == []


def test_many_stars_do_not_hang(folder):
    assert listed(folder.write(empty("Kptfile", "a" * 200) | {".krmignore": "*a" * 50 + "b"})).ignored == []


def test_in_a_package_only_the_file_beside_the_kptfile_counts(folder):
    folder.write(empty("Kptfile", "d/a", "sub/Kptfile", "sub/a", "sub/b", "z/a", "z/b"))
    folder.write({".krmignore": "b", "d/.krmignore": "a", "sub/.krmignore": "/a\nKptfile"})
    assert listed(folder).ignored == ["sub/Kptfile", "sub/a", "z/b"]


@pytest.mark.parametrize("top", ["Kptfile", "README"])
def test_a_package_below_a_hidden_folder_is_not_hidden(folder, top):
    folder.write(empty(top, "v/a", "v/w/a", "v/w/sub/Kptfile", "v/w/sub/d/a") | {".krmignore": "v/\na\n"})
    assert listed(folder)[:2] == ([".keep", ".krmignore", top, "v/w/sub/Kptfile", "v/w/sub/d/a"], ["v/a", "v/w/a"])


def test_outside_a_package_every_folder_may_have_gits_patterns(folder):
    folder.write(empty("b", "t", "keep", "d/a", "d/t", "x/b", "x/d/a", "x/d/b"))
    folder.write({".krmignore": "\ufeff**/t\nd/a\n!keep\nk*\n", "x/.krmignore": "/b\n"})
    assert listed(folder).ignored == ["keep", "t", "d/a", "d/t", "x/b"]


def test_a_malformed_git_pattern_names_its_file_unless_that_is_hidden(folder):
    with pytest.raises(BadIgnoreFile) as caught:
        listed(folder.write({"d/.krmignore": "a\\"}))
    assert caught.value.name == "d/.krmignore"
    assert listed(folder.write({".krmignore": "d/"})).ignored == ["d/.krmignore"]


@pytest.mark.parametrize(("top", "reported"), [("Kptfile", ["hidden/", "shown/"]), ("README", ["shown/"])])
def test_folders_that_cannot_be_listed(folder, monkeypatch, top, reported):
    folder.write(empty(top, "hidden/a", "shown/a", "z/a") | {".krmignore": "hidden"})
    scandir = os.scandir

    # File modes would not stop root.
    def refusing(path):
        if path.endswith(("hidden/", "shown/")):
            raise PermissionError
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    listing = listed(folder)
    assert [name for name, _ in listing.problems] == reported
    assert "z/a" in listing.files


def test_a_package_needs_no_pathspec(folder):
    folder.write({"Kptfile": "", ".krmignore": "*.txt", "d/.krmignore": "a"})
    script = "import sys; from krm_setters.hosts.walking import walk; walk('.', str); print('pathspec' in sys.modules)"
    assert process(sys.executable, "-c", script, cwd=folder.path).out == "False\n"


def assert_kpt_reads_the_same(folder, packages):
    """Renders all the packages below one root, since starting kpt is what takes time."""
    sent = folder.path.parent / "sent"
    folder.write({"Kptfile": f"{KPTFILE}pipeline:\n  mutators:\n  - exec: tee {shlex.quote(str(sent))}\n"})
    for number, files in enumerate(packages):
        folder.write({f"p{number}/{name}": text for name, text in files.items()})
    ours = {str(folder.path / name) for name in listed(folder).files if name.endswith((".yaml", "Kptfile"))}
    folder.kpt("render", "--allow-exec", "--output", "stdout")
    prefix = "internal.config.kubernetes.io/"
    annotations = [item["metadata"]["annotations"] for item in data(sent.read_text("utf-8"))[0]["items"]]
    assert ours == {f"{each[prefix + 'package-path']}/{each[prefix + 'path']}" for each in annotations}


def random_pattern(chance, paths):
    """Makes a line from part of a real path, so that it often matches."""
    parts = chance.choice(paths).split("/")
    end = chance.randint(1, len(parts))
    glob = "/".join(parts[chance.randrange(end) : end])
    for _ in range(chance.randrange(3)):
        start = chance.randint(0, len(glob))
        glob = glob[:start] + chance.choice(WILDCARDS) + glob[start + chance.choice([0, 1, 1, 5]) :]
    if not glob.strip("/! "):  # kpt would crash.
        glob = "*"
    before = chance.choice(["", "", "", "", "/", "/", "!", "!/", "**/", " ", "#", "\\", "\ufeff"])
    return before + glob + chance.choice(["", "", "", "", "", "/", "/", " ", "\t", "\r"])


def random_package(chance):
    folders = [""]
    for _ in range(5):
        folders.append(f"{chance.choice(folders)}{chance.choice(FOLDER_NAMES)}/")
    files = {f"{chance.choice(folders)}{chance.choice(FILE_STEMS)}.yaml": WIDGET for _ in range(12)}
    files |= {folder + "Kptfile": KPTFILE for folder in folders if not folder or chance.random() < 0.15}
    paths = list(files)
    for folder in folders:
        if below := [path.removeprefix(folder) for path in paths if path.startswith(folder)]:
            files[folder + ".krmignore"] = "\n".join(random_pattern(chance, below) for _ in range(chance.randint(1, 8)))
    return files


@needs("kpt")
def test_kpt_agrees_on_the_listed_patterns(folder):
    tree = dict.fromkeys(TREE, WIDGET) | {"Kptfile": KPTFILE}
    assert_kpt_reads_the_same(folder, [tree | {".krmignore": text} for text in HIDDEN_BY])


@needs("kpt")
@pytest.mark.parametrize("seed", range(max(2, FUZZ // 40)))
def test_kpt_agrees_on_random_packages(folder, seed):
    chance = random.Random(seed)
    assert_kpt_reads_the_same(folder, [random_package(chance) for _ in range(40)])
