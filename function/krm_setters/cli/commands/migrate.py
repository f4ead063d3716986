import os
from argparse import ArgumentParser
from functools import partial

from krm_setters.cli import options
from krm_setters.cli.call import Call
from krm_setters.cli.commands import Command
from krm_setters.operations.migrate.migration import KRMFILE, migrate


def _add_arguments(parser: ArgumentParser) -> None:
    options.add_path(parser, takes_file=False)
    options.add_image(parser)
    options.add_dry_run(parser)


def _run(call: Call) -> int:
    call.directory.file_names.add(KRMFILE)
    name = os.path.basename(os.path.abspath(call.options.path)) or "package"
    return call.change(partial(migrate, root_name=name, image=call.options.image))


COMMAND = Command("convert a kpt 0.x package", "migrate . --dry-run", _add_arguments, _run)
