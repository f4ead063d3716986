from argparse import ArgumentParser
from functools import partial

from krm_setters.cli import options
from krm_setters.cli.call import Call
from krm_setters.cli.commands import Command
from krm_setters.operations.apply import apply


def _add_arguments(parser: ArgumentParser) -> None:
    options.add_path(parser, takes_stdin=True)
    options.add_values(parser)
    options.add_fn_config(parser)
    options.add_dry_run(parser)
    options.add_output(parser, "json")


def _run(call: Call) -> int:
    return call.run_as_function() if call.envelope else call.change(partial(apply, given=call.given))


COMMAND = Command(
    "set the marked fields from the records and the arguments", "apply . tag=1.27 zones+=north", _add_arguments, _run
)
