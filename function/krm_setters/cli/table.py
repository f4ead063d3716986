"""The output of `list`."""

import sys
from collections.abc import Callable

from krm_setters.cli.printing import has_colour, print_as_json, printable, without_nones
from krm_setters.diagnostics import HIDDEN
from krm_setters.engine.rows import Row
from krm_setters.hosts.reports import locate
from krm_setters.names import join_name
from krm_setters.secrets.detecting import abridged
from krm_setters.yaml.spelling import display
from krm_setters.yaml.values import Value, to_data

_PIPE_WIDTH = 100_000  # Nothing is wrapped, so that grep finds whole lines.


def print_table(rows: list[Row]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="bold")
    for title in ("NAME", "VALUE", "TYPE", "COUNT", "DESCRIPTION"):
        table.add_column(title, overflow="fold", no_wrap=title in ("TYPE", "COUNT"))
    for row in rows:
        value = "(unset)" if row.value is None else abridged(display(row.value)) or '""'
        value = HIDDEN if row.value is not None and row.is_secret else value
        if disagreeing := sum(not use.agrees for use in row.uses):
            value += f" ({disagreeing} differ)" if disagreeing > 1 else " (1 differs)"
        cells = join_name(row.name), value, row.type, str(len(row.uses)), " ".join(row.description.split())
        table.add_row(*(Text(printable(cell)) for cell in cells))
    width = None if sys.stdout.isatty() else _PIPE_WIDTH
    console = Console(width=width, force_terminal=has_colour(sys.stdout))
    with console.capture() as capture:
        console.print(table)
    print("\n".join(line.rstrip() for line in capture.get().splitlines()))


def print_json(rows: list[Row], path_of: Callable[[str], str]) -> None:
    def entry(row: Row) -> dict[str, object]:
        fields = [
            without_nones(locate(use.field.place, path_of)._asdict()) | {"value": _data(use.held), "agrees": use.agrees}
            for use in row.uses
        ]
        return {
            "name": join_name(row.name),
            "value": None if row.is_secret else _data(row.value),
            "type": row.type,
            "count": len(row.uses),
            "description": row.description,
            "recorded": row.origin is not None,
            "secret": row.is_secret,
            "fields": fields,
        }

    print_as_json(list(map(entry, rows)))


def _data(value: Value | None) -> object:
    return None if value is None else to_data(value)
