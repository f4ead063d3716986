"""One module for each command: its help, its arguments, and which operation it runs."""

from argparse import ArgumentParser
from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from krm_setters.cli.call import Call

NAMES = (
    *("apply", "build", "set", "get", "list", "check", "diff", "adopt", "create", "rename", "delete"),
    *("migrate", "cluster-facts", "schema", "completion"),
)


class Command(NamedTuple):
    summary: str
    example: str
    add_arguments: Callable[[ArgumentParser], object]
    run: Callable[[Call], int]  # It gives the exit code.


def command_named(name: str) -> Command:
    """Loads only the command that is called."""
    command: Command = import_module(f"{__name__}.{name.replace('-', '_')}").COMMAND
    return command
