"""Ways to run the product and to read what it wrote."""

import contextlib
import io
import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest
import yaml

from krm_setters.cli.main import main
from krm_setters.markers.scanning import scan
from krm_setters.places import Source

ROOT = Path(__file__).parent.parent
WIDGET = "apiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: w\n"
KPTFILE = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\n"
# So that kpt and shell examples find the krm-setters that is under test.
ENV = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


class Done(NamedTuple):
    code: int
    out: str
    err: str


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"not installed: {', '.join(missing)}")


def cli(*words, stdin="", cwd="."):
    """The command line, in this process."""
    out, err = io.StringIO(), io.StringIO()
    data = stdin.encode() if isinstance(stdin, str) else stdin
    with (
        contextlib.chdir(cwd),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(data))),
    ):
        code = main([str(word) for word in words])
    return Done(code, out.getvalue(), err.getvalue())


def process(*words, stdin="", env=None, **options):
    """Any program, as a process of its own."""
    command = [str(word) for word in words]
    done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", env=ENV | (env or {}), **options)
    return Done(done.returncode, done.stdout, done.stderr)


class Folder:
    def __init__(self, path):
        self.path = Path(path)

    def write(self, files):
        for name, text in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return self

    def __getitem__(self, name):
        return (self.path / name).read_bytes().decode()

    def files(self):
        paths = sorted(path for path in self.path.rglob("*") if path.is_file())
        return {path.relative_to(self.path).as_posix(): path.read_bytes() for path in paths}

    def run(self, *words, code=0):
        done = cli(*words, cwd=self.path)
        assert done.code == code, done
        return done

    def refuses(self, *words, code=1):
        """Runs a command that must fail and change nothing, and gives what it said."""
        before = self.files()
        done = self.run(*words, code=code)
        assert self.files() == before
        return done.err

    def kpt(self, *words):
        done = process("kpt", "--truncate-output=false", "fn", *words, cwd=self.path)
        assert done.code == 0, done.err
        return done


def config(body, kind="ApplySetters"):
    api_version = "v1" if kind == "ConfigMap" else "fn.kpt.dev/v1alpha1"
    return f"apiVersion: {api_version}\nkind: {kind}\nmetadata:\n  name: setters\n{textwrap.dedent(body)}"


def config_map(data):
    return config("data:\n" + textwrap.indent(textwrap.dedent(data), "  "), "ConfigMap")


def pipeline(*lines):
    return KPTFILE + "pipeline:\n  mutators:\n  - exec: krm-setters\n" + "".join(f"    {line}\n" for line in lines)


def resource_list(items, function_config=""):
    body = "".join("- " + textwrap.indent(item, "  ")[2:] for item in items)
    tail = "functionConfig:\n" + textwrap.indent(function_config, "  ") if function_config else ""
    return f"apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n{body}{tail}"


def results(done):
    return yaml.safe_load(done.out)["results"]


def data(text):
    return list(yaml.load_all(text, Loader=yaml.CSafeLoader))


def markers(text):
    """Which field each marker is on, with any that stands beside none."""
    found = scan(Source("", text))
    on_fields = [(field.resource.file_index, field.path, str(field.pattern)) for field in found.fields]
    return on_fields + [problem.message for problem in found.diagnostics]


def filtered(text, *arguments):
    """What `apply -` makes of a text, which a second run must leave as it is."""
    done = cli("apply", "-", *arguments, stdin=text)
    assert done.code == 0, done.err
    assert cli("apply", "-", *arguments, stdin=done.out).out == done.out
    return done


def codes(stderr):
    return re.findall(r"(?m) \[([a-z-]+)\]$", stderr)


def marked(name):
    return f"# kpt-set: ${{{name}}}"
