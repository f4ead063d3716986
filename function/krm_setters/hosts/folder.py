"""Runs an operation on a folder: reads it, and writes the result."""

from collections.abc import Callable, Iterable, Sequence

from krm_setters.diagnostics import Diagnostic
from krm_setters.engine.finish import Operation, Result, run
from krm_setters.engine.outcome import Outcome
from krm_setters.hosts.directory import Directory, io_error
from krm_setters.hosts.writing import JOURNAL, finish_interrupted, was_interrupted, write_all
from krm_setters.package.snapshot import Snapshot
from krm_setters.places import Source

Progress = Callable[[Sequence[Source], str], Iterable[Source]]


def run_on_folder(
    directory: Directory, operation: Operation, writes: bool, is_strict: bool = False, progress: Progress | None = None
) -> Result:
    """Raises Failure if a file cannot be read or written. `is_strict` makes any doubt about the folder an error."""
    recovered = list(finish_interrupted(directory)) if writes and was_interrupted(directory) else []
    snapshot = directory.read()
    for source in progress(snapshot.covered, "Reading") if progress else ():
        snapshot.scan(source)

    def with_doubts(snapshot: Snapshot) -> Outcome:
        outcome, doubts = operation(snapshot), _doubts(directory, snapshot)
        outcome.diagnostics += recovered + [d if is_strict else d._replace(severity="warning") for d in doubts]
        return outcome

    result = run(with_doubts, snapshot)
    if writes and result.edited:
        sources = [source for _, source in sorted(result.edited.items())]
        write_all(directory, progress(sources, "Writing") if progress else sources, snapshot)
    return result


def _doubts(directory: Directory, snapshot: Snapshot) -> list[Diagnostic]:
    """Ways in which the folder may not be the package that the user has in mind."""
    found = [io_error(name, "this is a symbolic link, so it is not read") for name in directory.linked_records()]
    if was_interrupted(directory):
        found.append(io_error(JOURNAL, "a run was interrupted; `krm-setters apply` finishes it"))
    if not snapshot.covered:
        found.append(io_error("", "there is no YAML file here"))
    return found
