"""Suites that time one job at two sizes. Each yields the rows of its table."""

from functools import partial

from benchmarks import inputs
from benchmarks.cases import CASES
from benchmarks.timing import MB, OURS, Bench, Rows, medians, run


def commands(bench: Bench) -> Rows:
    for case in CASES:
        command = [*OURS, *case.command.split()]
        trees = case.files(case.usual), case.files(10 * case.usual)
        runs = (partial(bench.on_files, files, command, status=case.status) for files in trees)
        usual, large = medians(bench.repeats, *runs)
        yield f"`{case.command}`", f"{case.usual} {case.unit}", usual, large, f"{large.seconds / usual.seconds:.1f}x"


def lists(bench: Bench) -> Rows:
    for title, section in (("Replace", "data"), ("`add`, half of them new", "add")):
        costs = []
        for count in (10_000, 40_000):
            old = "".join(f"  - host-{n}\n" for n in range(count))
            new = "".join(f"  - host-{n + count // 2}\n" for n in range(count))
            config = f"apiVersion: v1\nkind: ApplySetters\nmetadata:\n  name: c\n{section}:\n  hosts:\n{new}"
            path = bench.file(inputs.resource_list([inputs.widget(f"  hosts: # kpt-set: ${{hosts}}\n{old}")], config))
            costs += medians(bench.repeats, partial(run, OURS, path))
        yield title, *costs, f"{costs[1].seconds / costs[0].seconds:.1f}x"


def scale(bench: Bench) -> Rows:
    for size in (20, 200):
        (cost,) = medians(min(bench.repeats, 3), partial(run, OURS, bench.file(inputs.stream(size * MB))))
        yield f"{size} MB", cost, f"{cost.seconds / size:.4f}", f"{cost.megabytes / size:.1f}"
