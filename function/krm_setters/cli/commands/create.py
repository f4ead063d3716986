from argparse import ArgumentParser, ArgumentTypeError
from functools import partial

from krm_setters.cli import options
from krm_setters.cli.call import Call, WrongCall
from krm_setters.cli.commands import Command
from krm_setters.engine.collect import Given
from krm_setters.engine.marking import Scope
from krm_setters.hosts.folder import on_records
from krm_setters.names import split_name
from krm_setters.operations.create import create
from krm_setters.setters.changes import argument
from krm_setters.yaml.queries import Query, parse_query
from krm_setters.yaml.values import UNTYPED, Text

_TYPES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean", "array": "array", "object": "object"}


def _add_arguments(parser: ArgumentParser) -> None:
    options.add_path(parser, takes_stdin=True)
    add = parser.add_argument
    add("setters", nargs="*", default=[], metavar="name[=value]", help="with --field, the value may be left out")
    add("--field", type=_query, metavar="P", help="mark only this field, as in spec.containers[name=web].image")
    add("--kind", metavar="K", help="mark only resources of this kind")
    add("--name", metavar="N", help="mark only resources of this name")
    add(
        "--type", type=lambda word: _TYPES.get(word, word), choices=_TYPES.values(), metavar="T", help=", ".join(_TYPES)
    )
    options.add_image(parser)
    options.add_dry_run(parser)


def _query(word: str) -> Query:
    try:
        return parse_query(word)
    except ValueError as problem:
        raise ArgumentTypeError(str(problem)) from None


def _run(call: Call) -> int:
    chosen = call.options
    words = [word.partition("=") for word in chosen.setters]
    values = {split_name(name): Text(text, UNTYPED) if equals else None for name, equals, text in words}
    if not chosen.field and None in values.values():
        raise WrongCall("give name=value, or --field to take the value from")
    if len(values) < len(words):
        raise WrongCall("a name is given twice")
    scope = Scope(chosen.field, chosen.kind, chosen.name)
    if call.envelope and scope == Scope() and not chosen.type:
        return call.run_as_function(Given([argument(name, "assign", text) for name, _, text in words]))
    if not values:
        raise WrongCall("give at least one name=value")
    operation = partial(create, values=values, scope=scope, type_=chosen.type, image=chosen.image)
    if chosen.path == "-":
        return call.change(partial(operation, records=False))
    return call.change(on_records(call.directory, operation))


COMMAND = Command(
    "mark the fields that hold a value, and record it", "create . replicas --field spec.replicas", _add_arguments, _run
)
