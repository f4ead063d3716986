"""Measures whole processes."""

import os
import shlex
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.inputs import Files, write

MB = 10**6
OURS = ["krm-setters"]
Row = tuple[object, ...]
Rows = Iterator[Row]
# A child inherits its parent's peak memory, so a small fresh process starts each command and reports on it.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(os.waitstatus_to_exitcode(status), time.perf_counter() - start, usage.ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.3f} s, {self.megabytes:.0f} MB"


def run(command: Sequence[str], stdin: Path | None = None, folder: Path | None = None, status: int = 0) -> Cost:
    """Stops the benchmark unless the command exits with `status`, since a failure may well be fast."""
    with open(stdin or os.devnull, "rb") as file:
        launcher = [sys.executable, "-S", "-c", _LAUNCHER, *command]
        done = subprocess.run(launcher, stdin=file, cwd=folder, capture_output=True, text=True)
    report = done.stdout.split()
    if not report or int(report[0]) != status:
        sys.exit(f"{shlex.join(command)} did not exit with {status}:\n{done.stderr[-1000:]}")
    return Cost(float(report[1]), int(report[2]) / (MB if sys.platform == "darwin" else 1000))


def medians(repeats: int, *runs: Callable[[], Cost]) -> list[Cost]:
    """The runs take turns, so that a change in the machine's load falls on them all."""
    rounds = [[one() for one in runs] for _ in range(repeats)]
    return [Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


class Bench(NamedTuple):
    """What every suite is given."""

    scratch: Path
    peer: list[str]
    repeats: int
    image: str | None

    def file(self, text: str) -> Path:
        (path := self.scratch / "input.yaml").write_text(text)
        return path

    def on_files(self, files: Files, *commands: Sequence[str], status: int = 0) -> Cost:
        """Runs the commands one after another, in a folder that holds a fresh copy of the files."""
        root = self.scratch / "tree"
        shutil.rmtree(root, ignore_errors=True)
        write(root, files)
        costs = [run(command, folder=root, status=status) for command in commands]
        return Cost(sum(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))
