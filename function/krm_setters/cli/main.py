"""One run as a process: its streams and its exit code."""

import os
import sys
from typing import NoReturn

from krm_setters.cli.streams import print_errors, read_stdin, run_function
from krm_setters.diagnostics import Failure, error
from krm_setters.engine.collect import Given
from krm_setters.hosts.envelope import open_envelope
from krm_setters.limits import MAX_DEPTH

_INTERRUPTED, _CLOSED_PIPE = 130, 141  # As a shell reports SIGINT and SIGPIPE.
_OUT_OF_ROOM = error("limit", "the input needs more memory or nesting than this process is allowed")


def main(words: list[str]) -> int:
    """Gives the exit code: 0 for success, 1 for a problem in the package or the values, 2 for a wrong call."""
    try:
        if words or sys.stdin.isatty():
            # A function runs with no arguments, and does not wait for the command line's imports.
            from krm_setters.cli.arguments import run_command

            return run_command(words)
        return run_function(open_envelope(read_stdin()), Given())
    except Failure as failure:
        problems = failure.diagnostics
    except (MemoryError, RecursionError):
        problems = (_OUT_OF_ROOM,)
    # Only here are the frames of the failed run freed.
    print_errors(problems)
    return 1


def run() -> NoReturn:
    sys.setrecursionlimit(20 * MAX_DEPTH)
    if None in (sys.stdout, sys.stderr):
        sys.exit("krm-setters: error: stdout or stderr is closed; redirect it to /dev/null instead [io]")
    sys.stdin = sys.stdin or open(os.devnull)  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")  # type: ignore[union-attr]
    try:
        code = main(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        code = _CLOSED_PIPE
    except KeyboardInterrupt:
        code = _INTERRUPTED
    except OSError as problem:
        print_errors([error("io", f"{problem.filename or 'cannot write the output'}: {problem.strerror}")])
        code = 1
    sys.stderr.flush()
    os._exit(code)  # Freeing every node one by one would add a tenth to a large run.
