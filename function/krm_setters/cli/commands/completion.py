from argparse import ArgumentParser

import shtab

from krm_setters.cli.arguments import add_command_arguments
from krm_setters.cli.call import Call
from krm_setters.cli.commands import NAMES, Command, command_named

_PATHS = {"PATH", "PATH|name=value", "FILE", "DIR", "OTHER", "A", "B"}


def _add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS, help="the shell that will source the script")


def _run(call: Call) -> int:
    top = ArgumentParser("krm-setters")
    commands = top.add_subparsers(dest="command")
    for name in NAMES:
        parser = commands.add_parser(name, help=command_named(name).summary)
        add_command_arguments(parser, name)
        for action in parser._actions:
            if action.metavar in _PATHS:
                vars(action)["complete"] = shtab.FILE
    print(shtab.complete(top, call.options.shell))
    return 0


COMMAND = Command(
    "print the script that completes commands in a shell", "completion bash > ~/.krm-setters.bash", _add_arguments, _run
)
