"""Runs an operation on a folder: takes its turn, reads it, and writes the result."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from krm_setters.diagnostics import Diagnostic, Failure, warning
from krm_setters.engine.finish import Operation, Result, run
from krm_setters.engine.outcome import Outcome
from krm_setters.hosts.directory import Directory, io_error
from krm_setters.hosts.locking import turn_on
from krm_setters.hosts.writing import finish_interrupted, journals_in, write_all
from krm_setters.names import Name, join_name
from krm_setters.package.pipeline import KPTFILE, SETTERS_FILE
from krm_setters.package.snapshot import Snapshot
from krm_setters.places import Source

Progress = Callable[[Sequence[Source], str], Iterable[Source]]


def run_on_folder(
    directory: Directory, operation: Operation, writes: bool, is_strict: bool = False, progress: Progress | None = None
) -> Result:
    """Raises Failure if a file cannot be read or written. `is_strict` makes any doubt about the folder an error."""

    def with_doubts(snapshot: Snapshot) -> Outcome:
        outcome, doubts = operation(snapshot), _doubts(directory, snapshot)
        outcome.diagnostics += recovered + [d if is_strict else d._replace(severity="warning") for d in doubts]
        return outcome

    with turn_on(directory.root, writes):
        recovered = list(finish_interrupted(directory)) if writes else []
        snapshot = directory.read()
        if progress:
            for source in progress(snapshot.covered, "Reading"):
                snapshot.scan(source)
        result = run(with_doubts, snapshot)
        if writes and result.edited:
            sources = [source for _, source in sorted(result.edited.items())]
            write_all(directory, progress(sources, "Writing") if progress else sources, snapshot.sources)
    return result


def _doubts(directory: Directory, snapshot: Snapshot) -> list[Diagnostic]:
    """Ways in which the folder may not be the package that the user has in mind."""
    found = [io_error(name, "this is a symbolic link, so it is not read") for name in directory.linked_records()]
    found += [
        io_error(name, "a run was interrupted; `krm-setters apply` finishes it") for name in journals_in(directory)
    ]
    if not snapshot.covered:
        found.append(io_error("", "there is no YAML file here"))
    return found


def on_records(directory: Directory, operation: Operation, names: Sequence[Name] = ()) -> Operation:
    """An operation that edits records, with what the packages above the folder mean for it. `names` are being set."""

    def guarded(snapshot: Snapshot) -> Outcome:
        outcome = operation(snapshot)
        above = list(directory.packages_above())
        if above and outcome.edited and snapshot.sources.keys().isdisjoint((KPTFILE, SETTERS_FILE)):
            message = f"values are recorded by the package that this is part of; give {above[0]} as the path"
            raise Failure(io_error(directory.only, message))
        outcome.diagnostics += parents_winning(above, snapshot, names)
        return outcome

    return guarded


def parents_winning(above: Iterable[str], snapshot: Snapshot, names: Sequence[Name]) -> Iterator[Diagnostic]:
    if names:
        for folder in above:
            yield from _parent_wins(folder, snapshot, names)


def _parent_wins(folder: str, snapshot: Snapshot, names: Sequence[Name]) -> Iterator[Diagnostic]:
    """Warns of each setter that a parent gives too, by its own name or through a marker on its record."""
    parent = Directory(folder).read_records()
    if parent.renders_parents_first:
        return
    marked = [(snapshot.records.setter_at(field), field.pattern.names) for field in snapshot.fields]
    for name in dict.fromkeys(names):
        inputs = [name, *(part for recorded, parts in marked if recorded == name for part in parts)]
        if any(layer.gives(part) for layer in parent.records.steps for part in inputs):
            message = f"the package {folder} sets {join_name(name)!r} too, and wins when it is applied; set it there"
            yield warning("overridden", message, None, name)
