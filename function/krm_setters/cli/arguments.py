"""The commands' arguments and help."""

import argparse
import os
import re
from typing import Literal

from krm_setters import __version__
from krm_setters.values.config import Argument
from krm_setters.yaml.paths import Query, parse_query
from krm_setters.yaml.values import UNTYPED, Text

_OVERVIEW = """\
Sets values in Kubernetes YAML through `# kpt-set:` comments:

  image: nginx:1.25 # kpt-set: ${image}:${tag}

With no arguments it is a KRM function: it reads a ResourceList on stdin and writes
one on stdout. Its configuration is a ConfigMap of values, or an ApplySetters,
CreateSetters, ListSetters or CheckSetters."""
# In the order in which they take effect.
_VERBS: dict[str, Literal["replace", "add", "remove"]] = {"": "replace", "+": "add", "-": "remove"}
_TYPES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean", "array": "array", "object": "object"}

# Each command: what it does, an example, and whether it writes.
_COMMANDS = {
    "apply": (
        "set the marked fields from the recorded values and the arguments",
        "apply . tag=1.27 zones+=north",
        True,
    ),
    "set": ("record values where the package keeps them, then apply", "set . replicas=3 'zones=[east, west]'", True),
    "get": ("print one value", "get . tag", False),
    "list": ("show each setter, and the fields that disagree", "list . --output json", False),
    "create": ("mark the fields that hold a value, and record it", "create . replicas --field spec.replicas", True),
    "rename": ("rename a setter in markers and records", "rename . tag version", True),
    "delete": ("remove a setter from markers and records; fields keep their values", "delete . tag", True),
    "check": ("fail if apply would change a field or warn, or a setter has no value", "check . --output github", False),
    "migrate": ("convert a kpt 0.x package", "migrate . --dry-run", True),
    "cluster-facts": ("store kubectl's version and APIs in the package", "cluster-facts . --context staging", True),
    "schema": ("print the JSON Schema of the configuration kinds", "schema > setters.schema.json", False),
}
READS_STDIN = ("apply", "create", "list", "check", "get")
WHOLE_FOLDER = ("migrate", "cluster-facts")


def _assignment(word: str) -> Argument:
    found = re.fullmatch(r"(?s)([^=]+?)([+-]?)=(.*)", word)
    if not found:
        # The word may be a secret that lost its name, so it is not repeated.
        raise argparse.ArgumentTypeError("write each value as name=value, name+=value or name-=value")
    return Argument(found[1], _VERBS[found[2]], Text(found[3], UNTYPED))


def _new_setter(word: str) -> tuple[str, Text | None]:
    name, equals, value = word.partition("=")
    return name, Text(value, UNTYPED) if equals else None


def _query(word: str) -> Query:
    try:
        return parse_query(word)
    except ValueError as problem:
        raise argparse.ArgumentTypeError(str(problem)) from None


def _command_parser(name: str) -> argparse.ArgumentParser:
    summary, example, writes = _COMMANDS[name]
    parser = _parser(f"krm-setters {name}", f"{summary[0].upper()}{summary[1:]}.", f"example:\n  krm-setters {example}")
    parser.set_defaults(command=name, path=".", output="text", dry_run=False, fn_config=None, writes=writes)
    add = parser.add_argument
    if name != "schema":
        what = "a folder" if name in WHOLE_FOLDER else "a folder or one file"
        add("path", metavar="PATH", help=what + ("; - for stdin" if name in READS_STDIN else ""))
    if name in ("apply", "set"):
        count = "*" if name == "apply" else "+"
        add("values", nargs=count, type=_assignment, default=[], metavar="name=value", help="also with += and -=")
    if name in ("apply", "check"):
        add("--fn-config", metavar="FILE", help="a ConfigMap or ApplySetters to use in place of the recorded values")
    if name in ("get", "rename", "delete"):
        add("name", help="the setter")
    if name == "rename":
        add("new", help="its new name")
    if name == "create":
        add(
            "setters",
            nargs="*",
            default=[],
            type=_new_setter,
            metavar="name[=value]",
            help="with --field, the value may be left out",
        )
        add("--field", type=_query, metavar="P", help="mark only this field, as in spec.containers[name=web].image")
        add("--kind", metavar="K", help="mark only resources of this kind")
        add("--name", metavar="N", help="mark only resources of this name")
        add(
            "--type",
            type=lambda word: _TYPES.get(word, word),
            choices=_TYPES.values(),
            metavar="T",
            help=", ".join(_TYPES),
        )
    if name in ("create", "set", "migrate"):
        add("--image", metavar="REF", help="the image for a new Kptfile mutator, in place of `exec: krm-setters`")
    if name in ("list", "check"):
        add("-o", "--output", choices=("text", "json", "github")[: 2 if name == "list" else 3], default="text")
    if name == "cluster-facts":
        add("--context", help="the kubeconfig context to ask")
    if writes:
        add("--dry-run", action="store_true", help="print a diff and write nothing")
    return parser


def _parser(program: str, description: str, epilog: str) -> argparse.ArgumentParser:
    formatter = argparse.RawDescriptionHelpFormatter
    return argparse.ArgumentParser(program, None, description, epilog, formatter_class=formatter, allow_abbrev=False)


def parse_arguments(words: list[str]) -> argparse.Namespace:
    """Exits with 0 after help, and with 2 on a wrong call."""
    commands = "\n".join(f"  {name:<15}{summary}" for name, (summary, _, _) in _COMMANDS.items())
    top = _parser("krm-setters", _OVERVIEW, f"commands:\n{commands}\n\nexample:\n  krm-setters apply . tag=1.27")
    top.add_argument("--version", action="version", version=f"krm-setters {__version__}")
    top.add_argument("command", choices=_COMMANDS, metavar="COMMAND", help="see below; each has its own --help")
    # What follows an `=` may be a secret, so no message repeats it.
    parser = _command_parser(top.parse_args([words[0].partition("=")[0] if words else "--help"]).command)
    if any(re.search("[\ud800-\udfff]", word) for word in words[2:]):
        parser.error("an argument is not UTF-8")
    # Subparsers cannot take options between positional arguments, as in `apply . --dry-run tag=2`.
    options, unknown = parser.parse_known_intermixed_args(words[1:])
    if unknown:
        parser.error(f"unrecognized argument: {unknown[0].partition('=')[0]}")
    if "=" in options.path and not os.path.exists(options.path):
        parser.error("PATH comes before the values; write . for this folder")
    if options.path == "-" and (options.command not in READS_STDIN or options.dry_run):
        parser.error(
            "--dry-run needs a folder or a file" if options.dry_run else f"{options.command} cannot read stdin"
        )
    if options.command in ("apply", "set"):
        options.values.sort(key=lambda argument: list(_VERBS.values()).index(argument.verb))
    if options.command == "create":
        if not options.setters and options.path != "-":
            parser.error("give at least one name=value")
        if not options.field and any(value is None for _, value in options.setters):
            parser.error("give name=value, or --field to take the value from")
        if len(dict(options.setters)) < len(options.setters):
            parser.error("a name is given twice")
    return options
