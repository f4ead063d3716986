from argparse import ArgumentParser
from functools import partial

from krm_setters.cli import options
from krm_setters.cli.call import Call
from krm_setters.cli.commands import Command
from krm_setters.operations.get import get


def _add_arguments(parser: ArgumentParser) -> None:
    options.add_path(parser, takes_stdin=True)
    options.add_name(parser)
    options.add_values(parser)


def _run(call: Call) -> int:
    return call.conclude(call.inspect(partial(get, given=call.given, name=call.options.name)))


COMMAND = Command("print one value, even a secret", "get . tag", _add_arguments, _run)
