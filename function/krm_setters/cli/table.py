"""The output of `list`."""

import sys
from collections import defaultdict
from collections.abc import Callable, Hashable

from krm_setters.cli.json_reports import data_of
from krm_setters.cli.printing import has_colour, print_as_json, printable, without_nones
from krm_setters.diagnostics import HIDDEN
from krm_setters.engine.rows import Row, likeness
from krm_setters.hosts.reports import locate
from krm_setters.names import join_name
from krm_setters.secrets.detecting import abridged
from krm_setters.setters.changes import Origin
from krm_setters.yaml.spelling import display

_TITLES = ("NAME", "VALUE", "TYPE", "COUNT", "PACKAGES", "DESCRIPTION")
_PIPE_WIDTH = 100_000  # Nothing is wrapped, so that grep finds whole lines.


def print_table(rows: list[Row], path_of: Callable[[str], str]) -> None:
    """One line for each setter and value. A column that would say nothing is left out."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    groups: dict[Hashable, list[Row]] = defaultdict(list)
    for row in rows:
        groups[row.name, likeness(row.value)].append(row)
    has_packages = any(row.package for row in rows)
    lines = [_cells(group, path_of if has_packages else lambda package: "") for group in groups.values()]
    columns = [column for column in range(len(_TITLES)) if any(line[column] for line in lines)]
    table = Table(box=None, pad_edge=False, header_style="bold")
    for title in (_TITLES[column] for column in columns):
        table.add_column(title, overflow="fold", no_wrap=title in ("TYPE", "COUNT"))
    for line in lines:
        table.add_row(*(Text(printable(line[column])) for column in columns))
    console = Console(width=None if sys.stdout.isatty() else _PIPE_WIDTH, force_terminal=has_colour(sys.stdout))
    with console.capture() as capture:
        console.print(table)
    sys.stdout.writelines(line.rstrip() + "\n" for line in capture.get().splitlines() if lines)


def _cells(rows: list[Row], path_of: Callable[[str], str]) -> tuple[str, ...]:
    first, uses = rows[0], [use for row in rows for use in row.uses]
    value = "(unset)" if first.value is None else HIDDEN if first.is_secret else abridged(display(first.value)) or '""'
    if disagreeing := sum(not use.agrees for use in uses):
        value += f" ({disagreeing} differ)" if disagreeing > 1 else " (1 differs)"
    packages = ", ".join(filter(None, dict.fromkeys(path_of(row.package) for row in rows)))
    description = next((row.description for row in rows if row.description), "")
    return join_name(first.name), value, first.type, str(len(uses)), packages, " ".join(description.split())


def print_json(rows: list[Row], path_of: Callable[[str], str]) -> None:
    def entry(row: Row) -> dict[str, object]:
        fields = [
            without_nones(locate(use.field.place, path_of)._asdict())
            | {"value": data_of(use.held), "agrees": use.agrees}
            for use in row.uses
        ]
        return {
            "name": join_name(row.name),
            "value": None if row.is_secret else data_of(row.value),
            "type": row.type,
            "count": len(row.uses),
            "description": row.description,
            "package": path_of(row.package),
            "source": _source(row.origin, path_of) if row.origin else None,
            "recorded": row.origin is not None and not row.origin.is_outside,
            "secret": row.is_secret,
            "fields": fields,
        }

    print_as_json(list(map(entry, rows)))


def _source(origin: Origin, path_of: Callable[[str], str]) -> str:
    if origin.place:
        where = locate(origin.place, path_of)
        return f"{where.file}:{where.line}"
    return origin.variable or "argument"
