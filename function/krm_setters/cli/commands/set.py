from argparse import ArgumentParser
from functools import partial

from krm_setters.cli import options
from krm_setters.cli.call import Call, WrongCall
from krm_setters.cli.commands import Command
from krm_setters.operations.set_values import set_values


def _add_arguments(parser: ArgumentParser) -> None:
    options.add_path(parser)
    options.add_values(parser)
    options.add_image(parser)
    options.add_dry_run(parser)


def _run(call: Call) -> int:
    if not call.given.changes:
        raise WrongCall("give at least one name=value")
    changes = [change._replace(verb="overwrite") if change.gives_value else change for change in call.given.changes]
    return call.change(call.directory.in_own_package(partial(set_values, changes=changes, image=call.options.image)))


COMMAND = Command(
    "record values, and set the fields that they reach", "set . replicas=3 'zones=[east, west]'", _add_arguments, _run
)
