from argparse import ArgumentParser
from functools import partial

from krm_setters.cli import options
from krm_setters.cli.call import Call, WrongCall
from krm_setters.cli.commands import Command
from krm_setters.hosts.folder import on_records
from krm_setters.hosts.outside import read_other_package
from krm_setters.names import split_name
from krm_setters.operations.set_values import promote, set_values


def _add_arguments(parser: ArgumentParser) -> None:
    options.add_path(parser)
    options.add_values(parser)
    parser.add_argument(
        "--from",
        dest="other",
        metavar="OTHER",
        help="take the values from this package; give only names, as in `set prod tag --from stage`",
    )
    parser.add_argument("--all", action="store_true", help="set packages even if they now record different values")
    options.add_image(parser)
    options.add_dry_run(parser)
    options.add_output(parser, "json")


def _run(call: Call) -> int:
    chosen = call.options
    if chosen.other:
        if not chosen.values or any("=" in word for word in chosen.values) or call.has_outside_values:
            raise WrongCall("with --from, give the names of the setters to take, and no values")
        names = list(map(split_name, chosen.values))
        operation = partial(promote, other=read_other_package(chosen.other), names=names)
    else:
        if not chosen.values and not call.has_outside_values:
            raise WrongCall("give at least one name=value")
        # What is typed here is the whole value, where `apply` would merge a map into the recorded one.
        changes = [
            c._replace(verb="overwrite") if c.gives_value and not c.origin.is_shared else c for c in call.given.changes
        ]
        names = [change.name for change in changes]
        operation = partial(set_values, changes=changes)
    return call.change(on_records(call.directory, partial(operation, image=chosen.image, in_all=chosen.all), names))


COMMAND = Command(
    "record values, and set the fields that they reach", "set . replicas=3 'zones=[east, west]'", _add_arguments, _run
)
