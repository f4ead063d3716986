"""Whatever stops a run, every file is whole and a rerun finishes the job."""

import os
import resource
import subprocess
import sys

import pytest

from tests.support import ENV, Folder, cli, config_map, marked, pipeline, process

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


def test_a_journal_that_came_with_the_package_directs_nothing(folder, tmp_path):
    interrupted(Folder(tmp_path / "first").write(FILES), 2, ("os.rename",), "os.kill(os.getpid(), 9)")
    clone = Folder(tmp_path / "first").files()
    assert {".krm-setters-journal", ".a.yaml.krm-setters-new"} <= clone.keys()
    folder.write(clone | {".new.sh.krm-setters-new": "echo", "../.out.yaml.krm-setters-new": "a: 1"})
    folder.run("set", ".", "nosuch=1", code=1)
    assert (texts(folder), (tmp_path / "out.yaml").exists()) == (FILES, False)


def test_a_staged_file_that_was_emptied_is_not_installed(folder):
    interrupted(folder.write(FILES), 3, ("os.rename",), "os.kill(os.getpid(), 9)")
    folder.write({".b.yaml.krm-setters-new": ""}).run("apply", ".")
    assert texts(folder) == DONE


@pytest.mark.parametrize("count", range(1, 5))
def test_a_rename_command_that_is_killed_is_finished(folder, count):
    script = AT_EVENT.format(events=("os.rename",), action="os.kill(os.getpid(), 9)")
    assert (
        process(sys.executable, "-c", script, count, "rename", ".", "v", "w", cwd=folder.write(FILES).path).code == -9
    )
    cli("rename", ".", "v", "w", cwd=folder.path)
    assert texts(folder) == {name: text.replace("${v}", "${w}").replace(" v:", " w:") for name, text in FILES.items()}


def test_a_file_that_changes_during_a_run_is_not_overwritten(folder):
    done = interrupted(folder.write(FILES), 1, ("open",), "open('b.yaml', 'a').write('mine: 1')")
    assert (done.code, texts(folder)) == (1, FILES | {"b.yaml": FILES["b.yaml"] + "mine: 1"})


@pytest.mark.parametrize("paths", [(".", "."), (".", "sub")])
def test_two_writers_take_turns(folder, paths):
    fields = f"a: old {marked('a')}\nb: old {marked('b')}\n"
    folder.write({"Kptfile": pipeline("configMap: {a: old}"), "sub/Kptfile": pipeline("configMap: {b: old}")})
    folder.write({f"sub/{number}.yaml": fields for number in range(100)})
    for word in ("one", "two", "three"):
        commands = [["krm-setters", "set", path, f"{name}={word}"] for path, name in zip(paths, "ab", strict=True)]
        runs = [subprocess.Popen(words, cwd=folder.path, env=ENV, stdout=subprocess.DEVNULL) for words in commands]
        assert [run.wait() for run in runs] == [0, 0]
        assert {folder[f"sub/{number}.yaml"] for number in range(100)} == {fields.replace("old", word)}
        folder.run("check", ".")
    assert len(texts(folder)) == 102


def test_windows_makes_no_call_that_it_lacks(folder):
    script = (
        "import os, sys, filelock, tempfile; from krm_setters.cli.main import main\n"
        "sys.platform = 'win32'; sys.modules['fcntl'] = None; del os.chown, os.fchown, os.O_DIRECTORY\n"
        "exit(main(['set', '.', 'v=new']))"
    )
    assert process(sys.executable, "-c", script, cwd=folder.write(FILES).path)[::2] == (0, "")
    assert texts(folder) == DONE
