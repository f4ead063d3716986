"""Suites that time krm-setters beside another program. Each yields the rows of its table."""

import shlex
import sys
from functools import partial

from benchmarks import inputs
from benchmarks.timing import MB, OURS, Bench, Cost, Row, Rows, medians, run

COLUMNS = "Job", "Peer", "krm-setters", "The peer", "Speed", "Share of memory"


def _row(job: str, peer: str, ours: Cost, theirs: Cost) -> Row:
    speed, memory = theirs.seconds / ours.seconds, ours.megabytes / theirs.megabytes
    return job, peer, ours, theirs, f"{speed:.2f}x", f"{memory:.2f}"


def _beside_render(bench: Bench, repeats: int, ours: inputs.Files, theirs: inputs.Files) -> list[Cost]:
    """`apply` on everything at once, and kpt on each top package in turn."""
    tops = sorted({name.partition("/")[0] for name in theirs})
    renders = [["kpt", "fn", "render", top, "--allow-exec"] for top in tops]
    apply = [*OURS, "apply", "." if len(tops) > 1 else tops[0]]
    return medians(repeats, partial(bench.on_files, ours, apply), partial(bench.on_files, theirs, *renders))


def _on_stdin(bench: Bench, job: str, text: str) -> Row:
    path = bench.file(text)
    costs = medians(bench.repeats, partial(run, OURS, path), partial(run, bench.peer, path))
    return _row(job, f"`{shlex.join(bench.peer)}`", *costs)


def repository(bench: Bench) -> Rows:
    costs = _beside_render(bench, bench.repeats, inputs.repository(), inputs.repository(program="cat"))
    yield _row("`apply` on 50 packages", "`kpt fn render` with `exec: cat`, on each", *costs)


def package(bench: Bench) -> Rows:
    ours, theirs = (inputs.under("package", inputs.package(4, seed=5, program=program)) for program in (*OURS, "cat"))
    costs = _beside_render(bench, 4 * bench.repeats, ours, theirs)
    yield _row("`apply` on one package", "`kpt fn render` with `exec: cat`", *costs)


def startup(bench: Bench) -> Rows:
    ours = partial(run, OURS, bench.file(inputs.stream(20_000)))
    costs = medians(10 * bench.repeats, ours, partial(run, [sys.executable, "-c", "import yaml"]))
    yield _row("20 KB on stdin", "`python -c 'import yaml'`", *costs)


def dense(bench: Bench) -> Rows:
    yield _on_stdin(bench, "10 MB, every resource marked", inputs.stream(10 * MB))


def sparse(bench: Bench) -> Rows:
    yield _on_stdin(bench, "20 MB, one resource in twenty marked", inputs.stream(20 * MB, marked_every=20))


def shapes(bench: Bench) -> Rows:
    yield _on_stdin(bench, "20 KB", inputs.stream(20_000))
    yield _on_stdin(bench, "1 MB", inputs.stream(MB))
    yield _on_stdin(bench, "10 MB, no two resources alike, thousands of setters", inputs.stream(10 * MB, repeat=False))
    rules = "".join(f"  - host: h{n}.example.com\n    port: 80 # kpt-set: ${{port}}\n" for n in range(100_000))
    text = inputs.resource_list([inputs.widget(f"  rules:\n{rules}")], inputs.config_map({"port": "8443"}))
    yield _on_stdin(bench, "One 6 MB resource, 100,000 markers", text)


def kpt(bench: Bench) -> Rows:
    for resources in (20, 1000):
        files = inputs.package(resources)
        values = [f"{name}={inputs.new_value(name)}" for name in inputs.setters_in(files.values())]
        commands = (["kpt", "fn", "eval", ".", "--exec", program, "--", *values] for program in (*OURS, "cat"))
        costs = medians(bench.repeats, *(partial(bench.on_files, files, command) for command in commands))
        yield _row(f"`kpt fn eval --exec`, {resources:,} resources", "`--exec cat`", *costs)


def container(bench: Bench) -> Rows:
    assert bench.image
    command = ["podman", "run", "--rm", "-i", "--network", "none", "--pull", "never", bench.image]
    for name, size in (("20 KB", 20_000), ("20 MB", 20 * MB)):
        path = bench.file(inputs.stream(size))
        costs = medians(bench.repeats, partial(run, command, path), partial(run, OURS, path))
        yield name, *(f"{cost.seconds:.3f} s" for cost in costs)
