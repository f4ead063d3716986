from argparse import ArgumentParser
from functools import partial

from krm_setters.cli import options
from krm_setters.cli.call import Call
from krm_setters.cli.commands import Command
from krm_setters.operations.check import check


def _add_arguments(parser: ArgumentParser) -> None:
    options.add_path(parser, takes_stdin=True)
    options.add_fn_config(parser)
    options.add_output(parser, "json", "github")


def _run(call: Call) -> int:
    if call.envelope:
        return call.run_as_function()
    result = call.inspect(partial(check, given=call.given), is_strict=True)
    call.printer.findings(result.diagnostics, call.options.output)
    return int(result.has_errors)


COMMAND = Command(
    "fail if apply would change a field or warn, or lacks a value", "check . --output github", _add_arguments, _run
)
