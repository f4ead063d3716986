"""Runs the benchmarks, and prints Markdown tables. Each figure is a median of runs that take turns."""

import argparse
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks import growth, peers, phases
from benchmarks.timing import Bench, Rows


class Suite(NamedTuple):
    rows: Callable[[Bench], Rows]
    title: str
    """Suites in a row with the same title share a table."""
    columns: tuple[str, ...]
    needs: str = ""
    """`kpt`, `peer` or `image`."""


SUITES = {
    "repository": Suite(peers.repository, "Main jobs", peers.COLUMNS, "kpt"),
    "package": Suite(peers.package, "Main jobs", peers.COLUMNS, "kpt"),
    "startup": Suite(peers.startup, "Main jobs", peers.COLUMNS),
    "dense": Suite(peers.dense, "Main jobs", peers.COLUMNS, "peer"),
    "sparse": Suite(peers.sparse, "Main jobs", peers.COLUMNS, "peer"),
    "shapes": Suite(peers.shapes, "Other inputs on stdin", peers.COLUMNS, "peer"),
    "profile": Suite(phases.profile, "Profile of 10 MB, every resource marked", ("Phase", "Seconds", "Share")),
    "commands": Suite(growth.commands, "Commands", ("Command", "Usual size", "At that size", "Ten times", "Growth")),
    "lists": Suite(growth.lists, "One list", ("Change", "10,000 elements", "40,000 elements", "Growth")),
    "kpt": Suite(peers.kpt, "Through kpt", peers.COLUMNS, "kpt"),
    "container": Suite(peers.container, "In the container", ("Input", "podman run -i", "Without it"), "image"),
    "scale": Suite(growth.scale, "Scale", ("Input", "krm-setters", "Seconds per MB", "MB per MB")),
}
DEFAULT = [name for name in SUITES if name != "scale"]


def _obstacle(needs: str, bench: Bench) -> str | None:
    if needs == "image":
        return None if bench.image else "no --image was given"
    program = bench.peer[0] if needs == "peer" else needs
    if program and not shutil.which(program):
        return f"{program} is not installed; `make tools` installs kpt and Go's yq"
    if program == "yq" and b"mikefarah" not in subprocess.run(["yq", "--version"], capture_output=True).stdout:
        return "the yq on PATH is not Go's; `make tools` installs that one"
    return None


def _print_tables(suites: list[Suite], bench: Bench) -> None:
    title = ""
    for suite in suites:
        if suite.title != title:
            title = suite.title
            print(f"\n## {title}\n\n| {' | '.join(suite.columns)} |\n|{'---|' * len(suite.columns)}")
        for cells in suite.rows(bench):
            print(f"| {' | '.join(map(str, cells))} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"{', '.join(SUITES)}; by default all but scale")
    parser.add_argument("--peer", default="yq .", help="a command that reads YAML on stdin (default: Go's `yq .`)")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each job; more for the shortest (default: 3)")
    parser.add_argument("--image", help="a built image, to time the container too")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"no suite is named {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        bench, suites = Bench(Path(scratch), shlex.split(options.peer), options.repeats, options.image), []
        for name in options.suites or DEFAULT:
            if not (obstacle := _obstacle(SUITES[name].needs, bench)):
                suites.append(SUITES[name])
            elif options.suites:
                parser.error(f"{name}: {obstacle}")
            else:
                print(f"Skipping {name}: {obstacle}.")
        _print_tables(suites, bench)


if __name__ == "__main__":
    main()
