from argparse import ArgumentParser
from functools import partial

from krm_setters.cli import options
from krm_setters.cli.call import Call
from krm_setters.cli.commands import Command
from krm_setters.cli.table import print_json, print_table
from krm_setters.operations.list_setters import list_setters


def _add_arguments(parser: ArgumentParser) -> None:
    options.add_path(parser, takes_stdin=True)
    options.add_output(parser, "json")
    options.add_values(parser)


def _run(call: Call) -> int:
    if call.envelope:
        return call.run_as_function()
    as_json = call.options.output == "json"
    result = call.inspect(partial(list_setters, given=call.given, reports_fields=not as_json))
    if not result.has_errors and as_json:
        print_json(result.rows(), call.directory.path_of)
    elif not result.has_errors:
        print_table(result.rows(), call.directory.path_of)
    return call.conclude(result)


COMMAND = Command("show each setter, and the fields that disagree", "list . --output json", _add_arguments, _run)
