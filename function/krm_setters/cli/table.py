"""The output of `list`."""

import json
import sys
from typing import Any

from krm_setters.cli.printing import Printer, has_colour, printable
from krm_setters.diagnostics import HIDDEN
from krm_setters.operations.listing import Row
from krm_setters.package.secrets import Secrets
from krm_setters.yaml.rendering import abridged, display
from krm_setters.yaml.values import Value, to_data

_PIPE_WIDTH = 100_000  # Nothing is wrapped, so that grep finds whole lines.


def _is_secret(row: Row, secrets: Secrets) -> bool:
    values = (row.value, *(use.value for use in row.uses)) if secrets.names.names else ()
    return secrets.hides([row.name], "\n".join(display(value) for value in values if value is not None))


def print_table(rows: list[Row], secrets: Secrets) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="bold")
    for title in ("NAME", "VALUE", "TYPE", "COUNT", "DESCRIPTION"):
        table.add_column(title, overflow="fold", no_wrap=title in ("TYPE", "COUNT"))
    for row in rows:
        value = "(unset)" if row.value is None else abridged(display(row.value)) or '""'
        value = HIDDEN if row.value is not None and _is_secret(row, secrets) else value
        if disagreeing := sum(not use.agrees for use in row.uses):
            value += f" ({disagreeing} differ)" if disagreeing > 1 else " (1 differs)"
        cells = row.name, value, row.type, str(len(row.uses)), " ".join(row.description.split())
        table.add_row(*(Text(printable(cell)) for cell in cells))
    width = None if sys.stdout.isatty() else _PIPE_WIDTH
    console = Console(width=width, force_terminal=has_colour(sys.stdout))
    with console.capture() as capture:
        console.print(table)
    print("\n".join(line.rstrip() for line in capture.get().splitlines()))


def print_json(rows: list[Row], secrets: Secrets, printer: Printer) -> None:
    def entry(row: Row) -> dict[str, Any]:
        is_secret = _is_secret(row, secrets)

        def data(value: Value | None) -> Any:
            return None if value is None or is_secret else to_data(value)

        fields = [
            printer.location(use.field.place) | {"value": data(use.value), "agrees": use.agrees} for use in row.uses
        ]
        return {
            "name": row.name,
            "value": data(row.value),
            "type": row.type,
            "count": len(row.uses),
            "description": row.description,
            "recorded": row.is_recorded,
            "secret": is_secret,
            "fields": fields,
        }

    print(json.dumps(list(map(entry, rows)), indent=2))
