"""The Python API. docs/python.md describes it."""

import os
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from krm_setters.diagnostics import Failure
from krm_setters.engine.collect import Given
from krm_setters.engine.finish import Operation, run
from krm_setters.hosts.directory import Directory
from krm_setters.hosts.folder import run_on_folder
from krm_setters.hosts.reports import Report, report
from krm_setters.names import split_name
from krm_setters.operations import apply as applying
from krm_setters.package.snapshot import Snapshot
from krm_setters.places import Source
from krm_setters.setters.changes import Change, Origin, as_arguments
from krm_setters.yaml.values import UNTYPED, Text, from_data

__all__ = ["FolderResult", "Report", "TextResult", "apply", "apply_folder"]
_TEXT = "<text>"


class TextResult(NamedTuple):
    text: str  # After an error, the text as it was given.
    diagnostics: list[Report]
    ok: bool  # Whether there was no error.


class FolderResult(NamedTuple):
    files: dict[str, str]  # The new text of each changed file, by its path in the folder. Empty after an error.
    diagnostics: list[Report]
    ok: bool


def apply(text: str, values: Mapping[str, object]) -> TextResult:
    """Sets the marked fields of a YAML text, as `krm-setters apply -` does."""
    result = run(_operation(values), Snapshot([Source.of_file(_TEXT, text)]))
    return TextResult(result.text_of(_TEXT), list(map(report, result.diagnostics)), not result.has_errors)


def apply_folder(
    path: str | os.PathLike[str], values: Mapping[str, object] | None = None, *, dry_run: bool = False
) -> FolderResult:
    """Sets the marked fields of a folder from its records and the values, as `krm-setters apply` does."""
    directory = Directory(os.fspath(path))
    located = partial(report, path_of=directory.path_of)
    try:
        result = run_on_folder(directory, _operation(values or {}), writes=not dry_run)
    except Failure as failure:
        return FolderResult({}, list(map(located, failure.diagnostics)), ok=False)
    files = {name: result.text_of(name) for name in result.edited}
    return FolderResult(files, list(map(located, result.diagnostics)), not result.has_errors)


def _operation(values: Mapping[str, object]) -> Operation:
    changes: list[Change] = []
    for name, data in values.items():
        _require_data(name, data)
        value = Text(data, UNTYPED) if isinstance(data, str) else from_data(data)
        changes += as_arguments(Change(split_name(name), "assign", value, Origin("argument")))
    return partial(applying.apply, given=Given(changes))


def _require_data(name: str, data: object) -> None:
    if isinstance(data, dict) and all(isinstance(key, str) for key in data):
        data = list(data.values())
    if isinstance(data, list):
        for item in data:
            _require_data(name, item)
    elif data is not None and not isinstance(data, str | int | float):
        raise TypeError(f"{name}: a value is a str, number, bool, None, list, or dict with str keys")
