import filecmp
import os
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from functools import partial

from krm_setters.cli import options
from krm_setters.cli.call import Call
from krm_setters.cli.commands import Command
from krm_setters.cli.diffs import file_diffs, print_diffs
from krm_setters.cli.json_reports import differing_setters, problems
from krm_setters.cli.printing import print_as_json, printable
from krm_setters.diagnostics import HIDDEN
from krm_setters.engine.finish import Result, run
from krm_setters.engine.outcome import change_text
from krm_setters.hosts.directory import Directory
from krm_setters.hosts.outside import read_other_package
from krm_setters.hosts.reading import shown_name
from krm_setters.names import join_name
from krm_setters.operations.diff import diff
from krm_setters.package.snapshot import Snapshot
from krm_setters.secrets.detecting import abridged
from krm_setters.yaml.values import Text


def _add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("old", metavar="A", help="the package on the old side")
    parser.add_argument("new", metavar="B", help="the one on the new side; the exit code is 1 if they differ")
    options.add_output(parser, "json")


def _run(call: Call) -> int:
    chosen = call.options
    old, new = read_other_package(chosen.old), read_other_package(chosen.new)
    result = run(partial(diff, new=new), old)
    others = [] if result.has_errors else list(_other_files(chosen.old, chosen.new, old, new))
    if chosen.output == "json":
        files = [{"old": a, "new": b, "diff": "".join(lines)} for a, b, lines in file_diffs(result, shown_name)]
        files += [{"old": a, "new": b, "diff": None} for a, b in others]
        print_as_json(
            {"setters": differing_setters(result), "files": files, "diagnostics": problems(result, shown_name)}
        )
    else:
        _print_setters(result)
        print_diffs(result, shown_name)
        sys.stdout.writelines(
            printable(f"Files {a or '/dev/null'} and {b or '/dev/null'} differ") + "\n" for a, b in others
        )
        call.conclude(result)
    return int(result.has_errors or bool(result.differences() or result.comparisons() or others))


def _print_setters(result: Result) -> None:
    for name, package, old, new, is_secret in result.differences():
        values = (
            HIDDEN if is_secret else abridged(change_text(*(Text("(unset)") if v is None else v for v in (old, new))))
        )
        print(printable(f"{join_name(name)}{package and f' (in {package})'}: {values}"))


def _other_files(left: str, right: str, *snapshots: Snapshot) -> Iterator[tuple[str | None, str | None]]:
    """The files that differ and hold no resources. Nothing tells the secrets in those, so they are only named."""
    if not os.path.isdir(left) or not os.path.isdir(right):
        return
    read = {name.removeprefix(f"{snapshot.root}/") for snapshot in snapshots for name in snapshot.sources}
    olds, news = (set(Directory(path).all_files) - read for path in (left, right))
    for name in sorted(olds | news):
        old, new = os.path.join(left, name), os.path.join(right, name)
        if name not in olds or name not in news or not filecmp.cmp(old, new, shallow=False):
            yield old if name in olds else None, new if name in news else None


COMMAND = Command("show how two packages differ: in setters, and beyond them", "diff stage prod", _add_arguments, _run)
