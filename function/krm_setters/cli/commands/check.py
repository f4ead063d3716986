from argparse import ArgumentParser
from functools import partial

from krm_setters.cli import options
from krm_setters.cli.call import Call, WrongCall
from krm_setters.cli.commands import Command
from krm_setters.cli.printing import print_findings
from krm_setters.diagnostics import Failure
from krm_setters.hosts.reports import Report
from krm_setters.operations.check import check


def _add_arguments(parser: ArgumentParser) -> None:
    what = "folders or files (by default this folder; - for stdin), and values to check with"
    parser.add_argument("words", nargs="*", default=[], metavar="PATH|name=value", help=what)
    options.add_outside_values(parser)
    options.add_fn_config(parser)
    options.add_output(parser, "json", "github")


def _run(call: Call) -> int:
    chosen = call.options
    chosen.values = list(filter(options.is_value, chosen.words))
    paths = [word for word in chosen.words if not options.is_value(word)] or ["."]
    if "-" in paths and len(paths) > 1:
        raise WrongCall("stdin is checked by itself")
    reports: list[Report] = []
    for path in paths:
        call.move_to(path)
        if call.envelope:
            return call.run_as_function()
        try:
            given = call.given
        except Failure as failure:
            reports = call.printer.reports(failure.diagnostics)
            break
        reports += call.printer.reports(call.inspect(partial(check, given=given), is_strict=True).diagnostics)
    print_findings(reports, chosen.output)
    return int(any(found.severity == "error" for found in reports))


COMMAND = Command(
    "fail on drift, a missing value or a warning; write nothing", "check . --output github", _add_arguments, _run
)
