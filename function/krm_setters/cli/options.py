"""The arguments that several commands take."""

import os
from argparse import ArgumentParser, ArgumentTypeError
from functools import partial

from krm_setters.names import split_name

_VALUES_HELP = "a setter and its value; name+=x and name-=x change a list or map"


def add_path(parser: ArgumentParser, takes_stdin: bool = False, takes_file: bool = True) -> None:
    def path(word: str) -> str:
        if word == "-" and not takes_stdin:
            raise ArgumentTypeError("this command cannot read stdin")
        if is_value(word):
            raise ArgumentTypeError("it comes before the values; write . for this folder")
        if not takes_file and os.path.isfile(word):
            raise ArgumentTypeError("it must be a folder")
        return word

    what = "a folder or one file" if takes_file else "a folder"
    parser.add_argument("path", type=path, metavar="PATH", help=f"{what}; - for stdin" if takes_stdin else what)


def is_value(word: str) -> bool:
    return "=" in word and not os.path.exists(word)


def add_values(parser: ArgumentParser) -> None:
    parser.add_argument("values", nargs="*", default=[], metavar="name=value", help=_VALUES_HELP)
    add_outside_values(parser)


def add_outside_values(parser: ArgumentParser) -> None:
    add = partial(parser.add_argument, action="append")
    files = "a YAML, JSON or .env file of values, or - for stdin; of several, the later wins"
    add("-f", "--values", dest="files", metavar="FILE", help=files)
    add("--env", metavar="PREFIX", help="take values from variables: PREFIX_DB_HOST gives db-host, db.host or dbHost")
    add("--set-file", metavar="NAME=FILE", help="take one value from the text of a file")


def add_name(parser: ArgumentParser) -> None:
    parser.add_argument("name", type=split_name, help="the setter")


def add_fn_config(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--fn-config",
        action="append",
        metavar="FILE",
        help="a ConfigMap or ApplySetters to use in place of the records",
    )


def add_image(parser: ArgumentParser) -> None:
    parser.add_argument("--image", metavar="REF", help="the image for a new Kptfile mutator, in place of `exec:`")


def add_dry_run(parser: ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="print a diff and write nothing")


def add_output(parser: ArgumentParser, *styles: str) -> None:
    parser.add_argument("-o", "--output", choices=("text", *styles), default="text", help="how to print the result")
