"""Times whole processes, and prints Markdown tables. Ratios come from runs that take turns, and each is a median."""

import argparse
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks import inputs
from benchmarks.inputs import VALUES, config_map, resource_list, resources, take, widget
from benchmarks.phases import phases

MB = 10**6
OURS = ["krm-setters"]
# A child inherits its parent's peak memory, so a small fresh process starts each command and reports on it.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(os.waitstatus_to_exitcode(status), time.perf_counter() - start, usage.ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run(command: list[str], stdin: Path | None = None) -> Cost:
    with open(stdin or os.devnull, "rb") as file:
        report = subprocess.check_output([sys.executable, "-S", "-c", _LAUNCHER, *command], stdin=file).split()
    if int(report[0]):
        sys.exit(f"{shlex.join(command)} exited with {int(report[0])}")
    return Cost(float(report[1]), int(report[2]) / (MB if sys.platform == "darwin" else 1000))


def medians(repeats: int, *runs: Callable[[], Cost]) -> list[Cost]:
    rounds = [[one() for one in runs] for _ in range(repeats)]
    return [Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def header(title: str, *columns: str) -> None:
    print(f"\n## {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def spelt(cost: Cost) -> str:
    return f"{cost.seconds:.3f} s, {cost.megabytes:.0f} MB"


class Bench:
    def __init__(self, scratch: Path, peer: list[str], repeats: int, image: str | None) -> None:
        self.scratch, self.peer, self.repeats, self.image = scratch, peer, repeats, image

    def file(self, text: str) -> Path:
        (path := self.scratch / "input.yaml").write_text(text)
        return path

    def marked(self, size: int, every: int = 1) -> Path:
        return self.file(resource_list(take(resources(every, annotated=True), size), config_map(VALUES)))

    def beside_peer(self, name: str, path: Path) -> None:
        ours, peer = medians(self.repeats, partial(run, OURS, path), partial(run, self.peer, path))
        ratios = f"{peer.seconds / ours.seconds:.1f}x", f"{ours.megabytes / peer.megabytes:.2f}"
        row(name, spelt(ours), spelt(peer), *ratios)

    def stdin(self) -> None:
        header("On stdin", "Input", "krm-setters", shlex.join(self.peer), "Speed", "Share of memory")
        self.beside_peer("20 KB", self.marked(20_000))
        for size in (1, 10, 20):
            self.beside_peer(f"{size} MB, three markers to a resource", self.marked(size * MB))
        self.beside_peer("20 MB, one resource in twenty marked", self.marked(20 * MB, 20))
        many = VALUES | {f"level-{number}": f"debug-{number}" for number in range(1000)}
        items = take(resources(annotated=True, setters=1000), 10 * MB)
        self.beside_peer("10 MB, 1,000 setters", self.file(resource_list(items, config_map(many))))
        rules = "".join(f"  - host: h{n}.example.com\n    port: 80 # kpt-set: ${{port}}\n" for n in range(100_000))
        self.beside_peer(
            "One 6 MB resource, 100,000 markers",
            self.file(resource_list([widget(f"  rules:\n{rules}")], config_map(VALUES))),
        )

    def profile(self) -> None:
        header("Profile of 10 MB, three markers to a resource", "Phase", "Seconds", "Share")
        found = phases(self.marked(10 * MB).read_text(), self.repeats)
        for name, seconds in found.items():
            row(name, f"{seconds:.2f}", f"{seconds / sum(found.values()):.0%}")

    def startup(self) -> None:
        header("Start-up", "20 KB on stdin", "python -c 'import yaml'", "Difference")
        ours, floor = medians(
            10 * self.repeats,
            partial(run, OURS, self.marked(20_000)),
            partial(run, [sys.executable, "-c", "import yaml"]),
        )
        row(*(f"{seconds * 1000:.1f} ms" for seconds in (ours.seconds, floor.seconds, ours.seconds - floor.seconds)))

    def scale(self) -> None:
        header("Scale", "Input", "krm-setters", "Seconds per MB", "MB per MB")
        for size in (20, 200):
            (cost,) = medians(min(self.repeats, 3), partial(run, OURS, self.marked(size * MB)))
            row(f"{size} MB", spelt(cost), f"{cost.seconds / size:.4f}", f"{cost.megabytes / size:.1f}")

    def lists(self) -> None:
        header("One list", "Change", "10,000 elements", "40,000 elements", "Growth")
        for title, section in (("Replace", "data"), ("`add`, half of them new", "add")):
            costs = []
            for count in (10_000, 40_000):
                old = "".join(f"  - host-{n}\n" for n in range(count))
                new = "".join(f"  - host-{n + count // 2}\n" for n in range(count))
                config = f"apiVersion: v1\nkind: ApplySetters\nmetadata:\n  name: c\n{section}:\n  hosts:\n{new}"
                path = self.file(resource_list([widget(f"  hosts: # kpt-set: ${{hosts}}\n{old}")], config))
                costs += medians(self.repeats, partial(run, OURS, path))
            row(title, *map(spelt, costs), f"{costs[1].seconds / costs[0].seconds:.1f}x")

    def on_tree(self, command: list[str], write: Callable[[Path], object]) -> Cost:
        """`PKG` in the command is a fresh package."""
        root = self.scratch / "package"
        shutil.rmtree(root, ignore_errors=True)
        write(root)
        return run([word.replace("PKG", str(root)) for word in command])

    def directory(self) -> None:
        header("On a directory", "Command", "1,250 files", "5,000 files", "Growth")

        def applied(root: Path, files: int) -> None:
            inputs.write_tree(root, files)
            run([*OURS, "apply", str(root)])

        trees: dict[str, Callable[[Path, int], None]] = {
            "apply PKG": inputs.write_tree,
            "set PKG tag=3.0.0": applied,
            "get PKG tag": applied,
            "list PKG": applied,
            "check PKG": applied,
            "rename PKG tag version": applied,
            "delete PKG level": applied,
            "create PKG level=info registry=registry.example.com": partial(inputs.write_tree, marked=False),
            "migrate PKG": inputs.write_old_tree,
        }
        for words, write in trees.items():
            runs = (partial(self.on_tree, OURS + words.split(), partial(write, files=files)) for files in (1250, 5000))  # type: ignore[call-arg]
            small, large = medians(min(self.repeats, 3), *runs)
            row(f"`{words.split()[0]}`", spelt(small), spelt(large), f"{large.seconds / small.seconds:.1f}x")

    def kpt(self) -> None:
        if not shutil.which("kpt"):
            print("\nkpt is not installed: skipped")
            return
        header("Through kpt fn eval", "Files", "--exec krm-setters", "--exec cat", "Ratio")
        values = [f"{name}={value}" for name, value in VALUES.items()]
        for files in (20, 1000):
            write = partial(inputs.write_tree, files=files)
            commands = (["kpt", "fn", "eval", "PKG", "--exec", program, "--", *values] for program in (*OURS, "cat"))
            ours, floor = medians(self.repeats, *(partial(self.on_tree, command, write) for command in commands))
            row(f"{files:,}", f"{ours.seconds:.3f} s", f"{floor.seconds:.3f} s", f"{ours.seconds / floor.seconds:.2f}")

    def container(self) -> None:
        if not self.image:
            print("\nno --image was given: the container is skipped")
            return
        header("In the container", "Input", "podman run -i", "Without a container")
        command = ["podman", "run", "--rm", "-i", "--network", "none", "--pull", "never", self.image]
        for name, size in (("20 KB", 20_000), ("20 MB", 20 * MB)):
            path = self.marked(size)
            costs = medians(self.repeats, partial(run, command, path), partial(run, OURS, path))
            row(name, *(f"{cost.seconds:.3f} s" for cost in costs))


SUITES = ("stdin", "profile", "startup", "scale", "lists", "directory", "kpt", "container")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"{', '.join(SUITES)}; by default all")
    parser.add_argument("--peer", default="yq .", help="a command that reads YAML on stdin (default: Go's `yq .`)")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--image", help="a built image, to time the container too")
    options = parser.parse_args()
    peer = shlex.split(options.peer)
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"no suite is named {', '.join(unknown)}")
    if "stdin" in (options.suites or SUITES):
        if not shutil.which(peer[0]):
            parser.error(f"{peer[0]} is not installed; `make tools` installs Go's yq")
        if peer[0] == "yq" and b"mikefarah" not in subprocess.run(["yq", "--version"], capture_output=True).stdout:
            parser.error("the yq on PATH is not Go's; `make tools` installs that one")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), peer, options.repeats, options.image)
        for suite in options.suites or SUITES:
            getattr(bench, suite)()


if __name__ == "__main__":
    main()
