"""Whatever stops a run, every file is whole and a rerun finishes the job."""

import os
import resource
import sys

import pytest

from tests.support import Folder, config_map, marked, process

FIELD = f"k: old {marked('v')}\n"
FILES = {"a.yaml": FIELD, "b.yaml": FIELD + "# padding\n" * 500, "setters.yaml": config_map("v: old\n")}
DONE = {name: text.replace("old", "new") for name, text in FILES.items()}
# Runs the command line, and does something at the n-th of the given events in the folder.
AT_EVENT = """
import os, signal, sys
from krm_setters.cli.main import run
count = int(sys.argv.pop(1))
def hook(event, arguments):
    global count
    if event in {events} and "krm-setters-" in str(arguments[0]) and (count := count - 1) == 0:
        {action}
sys.addaudithook(hook)
run()
"""


def texts(folder):
    return {name: folder[name] for name in folder.files() if name != ".keep"}


def interrupted(folder, count, events, action):
    script = AT_EVENT.format(events=events, action=action)
    return process(sys.executable, "-c", script, count, "set", ".", "v=new", cwd=folder.path)


@pytest.mark.parametrize("count", range(1, 14))
def test_a_kill(tmp_path, count):
    folder = Folder(tmp_path).write(FILES)
    assert interrupted(folder, count, ("open", "os.rename", "os.remove"), "os.kill(os.getpid(), 9)").code == -9
    assert all(folder[name] in (FILES[name], DONE[name]) for name in FILES)
    folder.run("set", ".", "v=new")
    assert texts(folder) == DONE


def test_an_edit_after_a_kill_is_kept(folder):
    interrupted(folder.write(FILES), 3, ("os.rename",), "os.kill(os.getpid(), 9)")
    folder.write({"b.yaml": FIELD + "mine: 1\n"})
    os.utime(folder.path / "b.yaml", (0, 0))
    assert "interrupted" in folder.refuses("check", ".")
    assert "b.yaml: warning: left as it is" in folder.run("apply", ".").err
    assert texts(folder) == DONE | {"b.yaml": DONE["a.yaml"] + "mine: 1\n"}


@pytest.mark.parametrize("count", range(1, 5))
def test_a_rename_that_fails_is_undone(folder, count):
    done = interrupted(folder.write(FILES), count, ("os.rename",), "raise OSError(16, 'busy')")
    assert (done.code, texts(folder)) == (1, FILES)
    assert "cannot replace it: busy" in done.err


def test_ctrl_c_between_renames_is_undone(folder):
    done = interrupted(folder.write(FILES), 3, ("os.rename",), "raise KeyboardInterrupt")
    assert (done.code, texts(folder)) == (130, FILES)


def test_a_write_that_runs_out_of_room(folder):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    done = process("krm-setters", "set", ".", "v=new", cwd=folder.write(FILES).path, preexec_fn=limit)
    assert (done.code, texts(folder)) == (1, FILES)
    assert done.err.startswith("b.yaml: error: cannot write it")


def test_a_read_only_file(folder):
    folder.write(FILES).path.chmod(0o777)
    for name, mode in {"a.yaml": 0o666, "b.yaml": 0o444, "setters.yaml": 0o666}.items():
        (folder.path / name).chmod(mode)
    # Root may write anything, so it becomes nobody once a dry run has loaded the modules.
    script = (
        "import os; from krm_setters.cli.main import main; words = ['set', '.', 'v=new']; main([*words, '--dry-run'])\n"
        "os.getuid() or os.setuid(65534); exit(main(words))"
    )
    done = process(sys.executable, "-c", script, cwd=folder.path)
    assert (done.code, texts(folder)) == (1, FILES)
    assert done.err.startswith("b.yaml: error: cannot write it: the file is read-only")


def test_modes_are_kept_and_unchanged_files_are_not_written(folder):
    (folder.write(FILES | {"c.yaml": "k: 1\n"}).path / "a.yaml").chmod(0o640)
    untouched = (folder.path / "c.yaml").stat()
    folder.run("apply", ".", "v=new")
    assert (folder.path / "a.yaml").stat().st_mode & 0o777 == 0o640
    assert (folder.path / "c.yaml").stat().st_ino == untouched.st_ino
