"""Diagnostics and changes, for people, scripts and CI."""

import json
import os
import sys
from collections.abc import Callable, Iterable
from typing import Any, TextIO

from krm_setters.diagnostics import Diagnostic
from krm_setters.hosts.results import resource_at
from krm_setters.places import Place
from krm_setters.yaml.paths import show_path

_COLOURS = {"error": "1;31", "warning": "1;33", "+": "32", "-": "31", "@": "36"}


def has_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def coloured(text: str, role: str, stream: TextIO) -> str:
    return f"\x1b[{_COLOURS[role]}m{text}\x1b[0m" if role in _COLOURS and has_colour(stream) else text


def printable(text: str) -> str:
    """Users' text must not drive the terminal, or pass for a line of ours."""
    return text if text.isprintable() else "".join(c if c.isprintable() or c == "\t" else ascii(c)[1:-1] for c in text)


class Printer:
    def __init__(self, path_of: Callable[[str], str] = str, style: str = "text") -> None:
        """`path_of` turns a source's name into the path that the user knows it by."""
        self.path_of, self.style = path_of, style

    def location(self, place: Place) -> dict[str, Any]:
        """An item of a ResourceList has no lines that the user could look up."""
        found: dict[str, Any] = {"file": self.path_of(place.source.name)}
        outer = place.source
        while outer.holder:
            outer = outer.holder[0]
        resource = resource_at(place)
        if resource and outer.shape != "file":
            found["file"] = resource.file or f"{resource.kind} {resource.name}"
        elif place.offset >= 0:
            found["line"], found["column"] = place.source.position(place.offset)
        return found | ({"path": show_path(place.path)} if place.path else {})

    def problems(self, diagnostics: Iterable[Diagnostic]) -> None:
        ordered = sorted((d for d in diagnostics if d.severity != "info"), key=lambda found: found.severity)
        if self.style == "json":
            print(json.dumps(list(map(self._as_json, ordered)), indent=2))
        for diagnostic in ordered if self.style != "json" else ():
            if self.style == "github":
                print(self._as_annotation(diagnostic))
            else:
                print(self._as_line(diagnostic), file=sys.stderr)

    def changes(self, diagnostics: Iterable[Diagnostic]) -> None:
        for diagnostic in diagnostics:
            where = self.location(diagnostic.place) if diagnostic.place else {}
            file = ":".join(str(where[key]) for key in ("file", "line") if key in where)
            print(printable(": ".join(filter(None, (file, where.get("path"), diagnostic.text.lstrip())))))

    def _as_line(self, diagnostic: Diagnostic) -> str:
        where = self.location(diagnostic.place) if diagnostic.place else {"file": "krm-setters"}
        start = ":".join(str(where[key]) for key in ("file", "line", "column") if key in where)
        severity = coloured(diagnostic.severity, diagnostic.severity, sys.stderr)
        return f"{printable(start)}: {severity}: {printable(_with_path(diagnostic, where))} [{diagnostic.code}]"

    def _as_json(self, diagnostic: Diagnostic) -> dict[str, Any]:
        where = self.location(diagnostic.place) if diagnostic.place else {}
        named = {"setters": list(dict.fromkeys(diagnostic.setters))}
        return {"severity": diagnostic.severity, "code": diagnostic.code, "message": diagnostic.text} | where | named

    def _as_annotation(self, diagnostic: Diagnostic) -> str:
        where = self.location(diagnostic.place) if diagnostic.place else {}
        values = {
            "file": where.get("file"),
            "line": where.get("line"),
            "col": where.get("column"),
            "title": diagnostic.code,
        }
        properties = ",".join(f"{key}={_escaped(str(value), '%:,')}" for key, value in values.items() if value)
        return f"::{diagnostic.severity} {properties}::{_escaped(_with_path(diagnostic, where), '%')}"


def _with_path(diagnostic: Diagnostic, where: dict[str, Any]) -> str:
    path = where.get("path")
    return f"{path}: {diagnostic.text}" if path else diagnostic.text


def _escaped(text: str, specials: str) -> str:
    """As GitHub's workflow commands want it."""
    return printable("".join(f"%{ord(char):02X}" if char in specials + "\r\n" else char for char in text))
