from argparse import ArgumentParser
from functools import partial

from krm_setters.cli import options
from krm_setters.cli.call import Call
from krm_setters.cli.commands import Command
from krm_setters.hosts.folder import on_records
from krm_setters.operations.delete import delete


def _add_arguments(parser: ArgumentParser) -> None:
    options.add_path(parser)
    options.add_name(parser)
    options.add_dry_run(parser)


def _run(call: Call) -> int:
    return call.change(on_records(call.directory, partial(delete, name=call.options.name)))


COMMAND = Command("remove a setter; its fields keep their values", "delete . tag", _add_arguments, _run)
