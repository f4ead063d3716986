"""Standard input and output."""

import sys
from collections.abc import Sequence
from itertools import islice

from krm_setters.cli.printing import Printer
from krm_setters.hosts.envelope import Envelope
from krm_setters.hosts.function import respond
from krm_setters.hosts.reading import read_source
from krm_setters.places import Source
from krm_setters.values.config import Argument, Config

STDIN = "<stdin>"


def read_stdin() -> tuple[Source, str]:
    return read_source(STDIN, sys.stdin.buffer)


def run_function(
    envelope: Envelope, operation: str | None = None, config: Config | None = None, arguments: Sequence[Argument] = ()
) -> int:
    pieces, errors = respond(envelope, operation, config, arguments)
    while batch := list(islice(pieces, 1000)):
        sys.stdout.write("".join(batch))
    # Not every host shows the results of a function that failed.
    Printer().problems(errors)
    return int(bool(errors))
