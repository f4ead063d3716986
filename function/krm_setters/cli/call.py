"""One call of a command: where its files and values come from, and how its result is shown."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from functools import cached_property, partial

from krm_setters.cli.printing import Printer, print_as_json
from krm_setters.cli.streams import read_stdin, run_function
from krm_setters.diagnostics import Diagnostic, Failure, warning
from krm_setters.engine.collect import Given
from krm_setters.engine.finish import Operation, Result, run
from krm_setters.engine.outcome import Outcome
from krm_setters.hosts.directory import Directory
from krm_setters.hosts.envelope import Envelope, NotResourceList, open_envelope
from krm_setters.hosts.folder import run_on_folder
from krm_setters.hosts.reading import STDIN
from krm_setters.package.snapshot import Snapshot
from krm_setters.places import Source
from krm_setters.setters.changes import Change, in_order_of_effect, parse_argument

_LONG_RUN = 500  # Files.


class WrongCall(Exception):
    """The arguments do not go together."""


class Call:
    def __init__(self, options: Namespace) -> None:
        self.options = options
        self._doubts: list[Diagnostic] = []  # About the values. They join the result of the next operation.
        self.move_to(options.path)

    def move_to(self, path: str) -> None:
        self.options.path, self.directory = path, Directory(path)
        self.printer = Printer(self.directory.path_of)

    @property
    def has_outside_values(self) -> bool:
        return bool(self.options.files or self.options.env or self.options.set_file)

    @cached_property
    def given(self) -> Given:
        """Later wins: the files in order, the environment, the arguments."""
        options = self.options
        arguments = list(map(parse_argument, options.values))
        if None in arguments:
            # The word may be a secret that lost its name, so it is not repeated.
            raise WrongCall("write each value as name=value, name+=value or name-=value; a file of values needs -f")
        if len(options.fn_config) > 1:
            raise WrongCall("--fn-config can be given only once")
        changes = self._outside_values() if self.has_outside_values else []
        changes += in_order_of_effect(filter(None, arguments))
        if not options.fn_config:
            return Given(changes)
        from krm_setters.hosts.outside import read_fn_config

        return Given(changes, read_fn_config(options.fn_config[0]))

    def _outside_values(self) -> list[Change]:
        from krm_setters.hosts.outside import read_file_value, read_values_file

        options = self.options
        pairs = [word.partition("=")[::2] for word in options.set_file]
        if not all(map(all, pairs)):
            raise WrongCall("--set-file takes NAME=FILE")
        if [options.path, *options.files, *(path for _, path in pairs)].count("-") > 1:
            raise WrongCall("stdin can be read only once")
        changes = [change for path in options.files for change in read_values_file(path)]
        changes += [change for prefix in options.env for change in self._variables(prefix)]
        return changes + [read_file_value(name, path) for name, path in pairs]

    def _variables(self, prefix: str) -> list[Change]:
        from krm_setters.hosts.outside import read_environment

        changes = list(read_environment(prefix, os.environ))
        if not changes and (prefix in os.environ or "=" in prefix or "." in prefix):
            raise WrongCall("--env takes a prefix, such as CI for the variable CI_TAG; for a file, use -f")
        # Only warnings: an Argo CD plugin names its prefix even with no parameters, and empty may be meant.
        doubts = [f"the variable {change.origin.variable} is empty" for change in changes if not change.value]
        doubts += [] if changes else [f"no variable starts with {prefix.removesuffix('_')}_"]
        self._doubts += [warning("no-values", doubt) for doubt in doubts]
        return changes

    @cached_property
    def _stdin(self) -> Source:
        return read_stdin()

    @cached_property
    def envelope(self) -> Envelope | None:
        """The ResourceList on stdin, if that is what the call is for."""
        if self.options.path != "-":
            return None
        is_empty = not self._stdin.text.strip()
        try:
            return open_envelope(self._stdin) if is_empty or "ResourceList" in self._stdin.text else None
        except NotResourceList:
            if is_empty:
                raise
            return None

    def run_as_function(self, given: Given | None = None) -> int:
        assert self.envelope
        given = given or self.given
        self.printer.problems(self._doubts)
        return run_function(self.envelope, given, self.options.command)

    def inspect(self, operation: Operation, is_strict: bool = False) -> Result:
        """Runs an operation, and writes nothing."""
        return self._run(operation, writes=False, is_strict=is_strict)

    def change(self, operation: Operation) -> int:
        """Runs an operation, writes its result and says what changed."""
        if self.options.output == "json":
            return self._change_with_report(operation)
        result = self._run(operation, writes=not self.options.dry_run)
        self.printer.problems(result.diagnostics)
        if result.has_errors:
            return 1
        if self.options.path == "-":
            sys.stdout.write(result.text_of(STDIN))
        elif self.options.dry_run:
            from krm_setters.cli.diffs import print_diffs

            print_diffs(result, self.directory.path_of)
        else:
            self.printer.changes(result.changes())
        return 0

    def _change_with_report(self, operation: Operation) -> int:
        from krm_setters.cli.json_reports import run_report
        from krm_setters.engine.survey import with_differences

        if self.options.path == "-":
            raise WrongCall("--output json needs a folder or a file")
        result = self._run(with_differences(operation), writes=not self.options.dry_run)
        print_as_json(run_report(result, self.directory.path_of))
        return int(result.has_errors)

    def report_early_failure(self, failure: Failure) -> int:
        """A script that asked for a report gets one, even if the run did not start."""
        from krm_setters.cli.json_reports import run_report

        print_as_json(run_report(Result.of_failure(failure), self.directory.path_of))
        return 1

    def conclude(self, result: Result) -> int:
        """Prints what an operation has to say after its output, and gives the exit code."""
        sys.stdout.write(result.output)
        sys.stdout.flush()
        self.printer.problems(result.diagnostics)
        return int(result.has_errors)

    def _with_doubts(self, operation: Operation, snapshot: Snapshot) -> Outcome:
        outcome = operation(snapshot)
        outcome.diagnostics += self._doubts
        self._doubts = []
        return outcome

    def _run(self, operation: Operation, writes: bool, is_strict: bool = False) -> Result:
        operation = partial(self._with_doubts, operation)
        if self.options.path == "-" and not self.envelope:
            return run(operation, Snapshot([self._stdin]))
        if self.options.path == "-":
            raise WrongCall("on a ResourceList, `get`, `build` and the options of `create` are not available")
        try:
            return run_on_folder(self.directory, operation, writes, is_strict, _with_progress)
        except Failure as failure:
            return Result.of_failure(failure)


def _with_progress(sources: Sequence[Source], label: str) -> Iterable[Source]:
    if len(sources) < _LONG_RUN or not sys.stderr.isatty():
        return sources
    from rich.console import Console
    from rich.progress import track

    return track(sources, label, console=Console(stderr=True), transient=True)
