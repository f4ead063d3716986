from argparse import ArgumentParser
from functools import partial

from krm_setters.cli import options
from krm_setters.cli.call import Call
from krm_setters.cli.commands import Command
from krm_setters.hosts.folder import on_records
from krm_setters.names import split_name
from krm_setters.operations.adopt import adopt


def _add_arguments(parser: ArgumentParser) -> None:
    options.add_path(parser)
    parser.add_argument("names", nargs="*", type=split_name, default=[], metavar="name", help="only these setters")
    options.add_image(parser)
    options.add_dry_run(parser)
    options.add_output(parser, "json")


def _run(call: Call) -> int:
    chosen = call.options
    return call.change(on_records(call.directory, partial(adopt, names=chosen.names, image=chosen.image), chosen.names))


COMMAND = Command("record what was edited in a field, and set the others", "adopt . tag", _add_arguments, _run)
