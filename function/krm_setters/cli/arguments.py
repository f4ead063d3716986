"""Reads the command line, and prints help."""

import re
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from functools import partial
from typing import NoReturn

from krm_setters import __version__
from krm_setters.cli.call import Call, WrongCall
from krm_setters.cli.commands import NAMES, command_named
from krm_setters.diagnostics import Failure

_COMMANDS_WITH_REPORTS = ("apply", "set", "adopt", "diff")
_OVERVIEW = """\
Sets values in Kubernetes YAML through `# kpt-set:` comments:

  image: nginx:1.25 # kpt-set: ${image}:${tag}

With no arguments it is a KRM function: it reads a ResourceList on stdin and
writes one on stdout. Its configuration is a ConfigMap of values, or an
ApplySetters, CreateSetters, ListSetters or CheckSetters."""


def run_command(words: list[str]) -> int:
    """Gives the exit code, which is 0 after help and 2 for a wrong call."""
    try:
        if not words or words[0] not in NAMES:
            _exit_without_command(words)
        parser = _command_parser(words[0])
        call = Call(_options(parser, words[1:]))
        try:
            return command_named(words[0]).run(call)
        except WrongCall as problem:
            parser.error(str(problem))
        except Failure as failure:
            if call.options.output != "json" or words[0] not in _COMMANDS_WITH_REPORTS:
                raise
            return call.report_early_failure(failure)
    except SystemExit as stop:
        return int(stop.code or 0)


def _exit_without_command(words: list[str]) -> NoReturn:
    commands = "\n".join(f"  {name:<15}{command_named(name).summary}" for name in NAMES)
    top = _parser("krm-setters", _OVERVIEW, f"commands:\n{commands}\n\nexample:\n  krm-setters apply . tag=1.27")
    top.add_argument("--version", action="version", version=f"krm-setters {__version__}")
    top.add_argument("command", choices=NAMES, metavar="COMMAND", help="see below; each has its own --help")
    # What follows an `=` may be a secret, so no message repeats it.
    top.parse_args([words[0].partition("=")[0] if words else "--help"])
    top.error("a command takes no `=`")


def _command_parser(name: str) -> ArgumentParser:
    summary, example, _, _ = command_named(name)
    parser = _parser(f"krm-setters {name}", f"{summary[0].upper()}{summary[1:]}.", f"example:\n  krm-setters {example}")
    add_command_arguments(parser, name)
    return parser


def add_command_arguments(parser: ArgumentParser, name: str) -> None:
    parser.set_defaults(command=name, files=[], env=[], set_file=[], fn_config=[], output="text", dry_run=False)
    command_named(name).add_arguments(parser)


class _HelpFormatter(RawDescriptionHelpFormatter):
    def _split_lines(self, text: str, width: int) -> list[str]:
        """Wraps only at spaces, so that names such as db-host stay whole."""
        import textwrap

        return textwrap.wrap(text, width, break_on_hyphens=False, break_long_words=False)


def _parser(program: str, description: str, epilog: str) -> ArgumentParser:
    formatter = partial(_HelpFormatter, width=80)
    return ArgumentParser(program, None, description, epilog, formatter_class=formatter, allow_abbrev=False)


def _options(parser: ArgumentParser, words: list[str]) -> Namespace:
    if any(not word.isascii() and re.search("[\ud800-\udfff]", word) for word in words[1:]):
        parser.error("an argument is not UTF-8")
    # This takes options between positional arguments too, as in `apply . --dry-run tag=2`.
    parsed, unknown = parser.parse_known_intermixed_args(words)
    options = Namespace(**{"path": ".", "values": []} | vars(parsed))
    if unknown:
        parser.error(f"unrecognized argument: {unknown[0].partition('=')[0]}")
    if options.path == "-" and options.dry_run:
        parser.error("--dry-run needs a folder or a file")
    return options
