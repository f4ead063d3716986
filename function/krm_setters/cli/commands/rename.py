from argparse import ArgumentParser
from functools import partial

from krm_setters.cli import options
from krm_setters.cli.call import Call
from krm_setters.cli.commands import Command
from krm_setters.hosts.folder import on_records
from krm_setters.names import split_name
from krm_setters.operations.rename import rename


def _add_arguments(parser: ArgumentParser) -> None:
    options.add_path(parser)
    options.add_name(parser)
    parser.add_argument("new", type=split_name, help="its new name")
    options.add_dry_run(parser)


def _run(call: Call) -> int:
    return call.change(on_records(call.directory, partial(rename, old=call.options.name, new=call.options.new)))


COMMAND = Command("rename a setter in markers and records", "rename . tag version", _add_arguments, _run)
