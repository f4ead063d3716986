import contextlib
import os
import pty
import re
import subprocess

import pytest

from krm_setters import __version__
from krm_setters.cli.commands import NAMES
from tests.support import ENV, cli, config_map, marked, needs, process

FIELD = f"k: old {marked('v')}\n"


def on_terminal(folder, *words, **env):
    ours, theirs = pty.openpty()
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    env = {name: value for name, value in ENV.items() if name != "NO_COLOR"} | {"TERM": "xterm"} | env
    with subprocess.Popen(["krm-setters", *words], cwd=folder.path, env=env, **streams), open(ours, "rb", 0) as screen:
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):
            while block := screen.read(4096):
                shown += block
    return shown.decode()


@pytest.mark.parametrize("words", [["list", "."], ["check", "."], ["apply", ".", "v=new", "--dry-run"]])
def test_colour_only_on_a_terminal_and_never_with_no_color(folder, words):
    assert "\x1b[" in on_terminal(folder.write({"a.yaml": FIELD}), *words)
    assert "\x1b" not in on_terminal(folder, *words, NO_COLOR="1")
    assert "\x1b" not in "".join(process("krm-setters", *words, cwd=folder.path)[1:])


def test_progress_only_on_a_terminal(folder):
    folder.write({f"{number}.yaml": FIELD for number in range(500)})
    assert "Reading" in on_terminal(folder, "get", ".", "v")
    assert folder.run("get", ".", "v").err == ""


def test_help_and_version(folder):
    assert "usage:" in on_terminal(folder)
    assert cli("--version").out == f"krm-setters {__version__}\n"


@pytest.mark.parametrize("command", NAMES)
def test_each_help_has_an_example(command):
    assert f"example:\n  krm-setters {command} " in cli(command, "--help").out


@pytest.mark.parametrize("command", ["", *NAMES])
def test_help_fits_80_columns(command):
    lines = cli(*command.split(), "--help").out.splitlines()
    assert max(map(len, lines)) <= 80
    assert [line for line in lines if line.endswith("-") and line[-2].isalpha()] == []


def test_list_fits_a_terminal_and_is_not_wrapped_in_a_pipe(folder):
    description = "The name under which the shop is known to its customers, and to the billing system."
    folder.write({"a.yaml": FIELD, "setters.yaml": config_map(f"# {description}\nv: old\n")})
    shown = on_terminal(folder, "list", ".", COLUMNS="50", NO_COLOR="1")
    assert max(map(len, shown.splitlines())) <= 50
    assert description in " ".join(shown.split())
    assert description in process("krm-setters", "list", ".", cwd=folder.path, env={"COLUMNS": "50"}).out


@needs("bash")
@pytest.mark.parametrize(
    ("typed", "offered"), [("ad", "adopt"), ("set --fr", "--from"), ("diff --output j", "json"), ("build st", "stage")]
)
def test_bash_completes_commands_options_and_paths(folder, typed, offered):
    script = folder.write({"stage/a.yaml": FIELD}).run("completion", "bash").out
    function = re.search(r"(?m)^complete .*-F (\S+) krm-setters$", script)[1]
    script += f'COMP_WORDS=(krm-setters {typed}); COMP_CWORD={len(typed.split())}; {function}; echo "${{COMPREPLY[@]}}"'
    assert process("bash", stdin=script, cwd=folder.path).out.split() == [offered]


@pytest.mark.parametrize("shell", ["zsh", "tcsh"])
def test_other_shells_are_told_every_command(shell):
    script = cli("completion", shell).out
    assert [name for name in NAMES if name not in script] == []


def test_completion_for_an_unknown_shell_names_the_known_ones(folder):
    assert "bash" in folder.refuses("completion", "cmd", code=2)


@pytest.mark.parametrize(
    "words", ["aply .", "apply", "apply . v", "apply v=1", "apply - --dry-run", "set .", "create . v", "migrate -"]
)
def test_a_wrong_call_exits_with_2(folder, words):
    assert "usage:" in folder.refuses(*words.split(), code=2)


def test_a_closed_pipe_is_quiet(folder):
    folder.write({"a.yaml": "".join(f"- old {marked(number)}\n" for number in range(3000))})
    assert process("sh", "-c", "krm-setters list . -o json | head -1", cwd=folder.path)[1:] == ("[\n", "")


@pytest.mark.parametrize("words", [["list", "."], ["check", "."], ["apply", ".", "v=\x1b[3J", "--dry-run"]])
def test_control_characters_are_not_printed(folder, words):
    done = cli(*words, cwd=folder.write({"\x1b[2J.yaml": f'"\\e[2J": "\\e[2J" {marked("v")}\n'}).path)
    assert "[2J" in done.out + done.err
    assert "\x1b" not in done.out + done.err


@needs("patch")
def test_a_dry_run_is_a_patch_for_the_real_run(folder):
    before = folder.write({"a.yaml": "x: 1\n" * 9 + "---\n" + FIELD.strip()}).files()
    diff = folder.run("set", ".", "v=new", "--dry-run").out
    assert folder.files() == before
    assert process("patch", "-p0", stdin=diff, cwd=folder.path).code == 0
    assert folder.run("set", ".", "v=new").out == ""
    assert folder["a.yaml"].endswith(f"k: new {marked('v')}")


@needs("patch")
@pytest.mark.parametrize("count", [0, 3, 1000])
def test_a_long_diff_applies_and_holds_only_the_changes(folder, count):
    fields = "".join(f"k{n}: old {marked('v')}\n" + f"a{n}: 1\n" * (n % 2) + "# same\n" * (n % 9) for n in range(400))
    folder.write({"a.yaml": f"list: {marked('l')}\n" + "".join(f"- old-{n}\n" for n in range(300)) + fields})
    words = ["apply", ".", "v=new", f"l={list(range(count))}"]
    diff = folder.run(*words, "--dry-run").out
    assert process("patch", "-p0", stdin=diff, cwd=folder.path).code == 0
    assert folder.run(*words).out == ""
    assert ("\n-a" in diff, "\n-# same" in diff) == (False, False)


@pytest.mark.parametrize(
    ("command", "code", "words"),
    [("apply . v=new <&-", 0, "old -> new"), ("apply - v=new <&-", 1, "is empty"), ("apply . v=new >&-", 1, "closed")],
)
def test_a_closed_stream(folder, command, code, words):
    done = process("sh", "-c", f"krm-setters {command}", cwd=folder.write({"a.yaml": FIELD}).path)
    assert (done.code, "new" in folder["a.yaml"]) == (code, code == 0)
    assert words in done.out + done.err
