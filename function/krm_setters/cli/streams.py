"""Standard input and output."""

import sys
from collections.abc import Sequence
from itertools import islice

from krm_setters.diagnostics import Diagnostic
from krm_setters.engine.collect import Given
from krm_setters.hosts.envelope import Envelope
from krm_setters.hosts.function import respond
from krm_setters.hosts.reading import STDIN, read_source, shown_name
from krm_setters.places import Source


def read_stdin() -> Source:
    return read_source(STDIN, sys.stdin.buffer)


def run_function(envelope: Envelope, given: Given, command: str = "apply") -> int:
    pieces, errors = respond(envelope, given, command)
    while batch := list(islice(pieces, 1000)):
        sys.stdout.write("".join(batch))
    # Not every host shows the results of a function that failed.
    print_errors(errors)
    return int(bool(errors))


def print_errors(errors: Sequence[Diagnostic]) -> None:
    if errors:
        # A function that succeeds does not wait for this import.
        from krm_setters.cli.printing import Printer

        Printer(shown_name).problems(errors)
