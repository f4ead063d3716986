"""Diagnostics and changes, for people, scripts and CI."""

import os
import sys
from collections.abc import Callable, Iterable
from typing import TextIO

from krm_setters.diagnostics import Diagnostic
from krm_setters.hosts.reports import Report, report

_COLOURS = {"error": "1;31", "warning": "1;33", "+": "32", "-": "31", "@": "36"}


def has_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def coloured(text: str, role: str, stream: TextIO) -> str:
    return f"\x1b[{_COLOURS[role]}m{text}\x1b[0m" if role in _COLOURS and has_colour(stream) else text


def printable(text: str) -> str:
    """The text with control characters escaped, so that it cannot drive the terminal or pass for a line of ours."""
    return text if text.isprintable() else "".join(c if c.isprintable() or c == "\t" else ascii(c)[1:-1] for c in text)


class Printer:
    def __init__(self, path_of: Callable[[str], str] = str) -> None:
        """`path_of` turns a source's name into the path that the user knows it by."""
        self.path_of = path_of

    def reports(self, diagnostics: Iterable[Diagnostic]) -> list[Report]:
        return [report(found, self.path_of) for found in diagnostics if found.severity != "info"]

    def problems(self, diagnostics: Iterable[Diagnostic]) -> None:
        print_findings(self.reports(diagnostics), "text")

    def changes(self, diagnostics: Iterable[Diagnostic]) -> None:
        for found in (report(diagnostic, self.path_of) for diagnostic in diagnostics):
            line = found._replace(column=None, message=found.message.lstrip())
            print(printable(f"{line.where}: {line.what}"))


def print_findings(reports: list[Report], style: str) -> None:
    """Prints problems for a person, for a script, or as GitHub's annotations."""
    if style == "json":
        print_as_json([without_nones(found._asdict()) for found in reports])
    elif style == "github":
        sys.stdout.writelines(map(_annotation, reports))
    else:
        for found in reports:
            severity = coloured(found.severity, found.severity, sys.stderr)
            print(f"{printable(found.where)}: {severity}: {printable(found.what)} [{found.code}]", file=sys.stderr)


def print_as_json(data: object) -> None:
    import json

    print(json.dumps(data, indent=2))


def without_nones(entries: dict[str, object]) -> dict[str, object]:
    return {key: value for key, value in entries.items() if value is not None}


def _annotation(found: Report) -> str:
    values = without_nones(
        {
            "file": found.file and _from_checkout(found.file),
            "line": found.line,
            "col": found.column,
            "title": found.code,
        }
    )
    properties = ",".join(f"{key}={_escaped(str(value), '%:,')}" for key, value in values.items())
    return f"::{found.severity} {properties}::{_escaped(found.what, '%')}\n"


def _from_checkout(path: str) -> str:
    """A path from the root of the repository, which is where GitHub looks for it, whichever folder the step runs in."""
    folder = os.path.abspath(path)
    while folder != (folder := os.path.dirname(folder)):
        if os.path.lexists(os.path.join(folder, ".git")):
            return os.path.relpath(path, folder)
    return os.path.relpath(path, os.environ.get("GITHUB_WORKSPACE", "."))


def _escaped(text: str, specials: str) -> str:
    """The text as GitHub's workflow commands want it."""
    return printable("".join(f"%{ord(char):02X}" if char in specials + "\r\n" else char for char in text))
