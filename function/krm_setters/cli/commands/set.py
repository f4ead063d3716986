from argparse import ArgumentParser
from functools import partial

from krm_setters.cli import options
from krm_setters.cli.call import Call, WrongCall
from krm_setters.cli.commands import Command
from krm_setters.hosts.folder import on_records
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
    operation = partial(set_values, changes=changes, image=call.options.image)
    return call.change(on_records(call.directory, operation, [change.name for change in changes]))


COMMAND = Command(
    "record values, and set the fields that they reach", "set . replicas=3 'zones=[east, west]'", _add_arguments, _run
)
