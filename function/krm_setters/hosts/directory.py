"""Reads a package from disk. Nothing outside its folder is read, and no link is followed."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import suppress

from krm_setters.diagnostics import Diagnostic, Failure, error
from krm_setters.engine.finish import Operation
from krm_setters.engine.outcome import Outcome
from krm_setters.hosts.reading import OUTSIDE, read_source, shown_name
from krm_setters.limits import MAX_INPUT_BYTES
from krm_setters.package.pipeline import KPTFILE, SETTERS_FILE
from krm_setters.package.snapshot import Snapshot
from krm_setters.places import Source, file_place

_IGNORE_FILE = ".krmignore"
_Ignores = Callable[[str], bool]


def io_error(name: str, message: str) -> Diagnostic:
    return error("io", message, file_place(name))


def cannot(action: str, name: str, problem: OSError) -> Diagnostic:
    return io_error(name, f"cannot {action} it: {problem.strerror}")


class Directory:
    """`path` is a folder, or one file: then the package that its folder holds is read too, but not covered."""

    def __init__(self, path: str) -> None:
        self.root, self.only = (path, "") if os.path.isdir(path) else os.path.split(path)
        self.file_names = {KPTFILE}  # The files that are read besides YAML.
        self._problems: list[Diagnostic] = []
        self._tried: set[str] = set()
        self._allowance = MAX_INPUT_BYTES

    def path_of(self, name: str) -> str:
        return shown_name(name) if name.startswith(OUTSIDE) else os.path.normpath(os.path.join(self.root, name))

    def read(self) -> Snapshot:
        if self.only and os.path.islink(self.path_of(self.only)):
            raise Failure(io_error(self.only, "it is a symbolic link, and those are not followed"))
        names = [self.only] if self.only else self._walk()
        sources = {name: source for name in names if (source := self._read(name))}
        # Values count even where .krmignore, or the choice of one file, leaves their files out.
        context = self._read_more(sources, [KPTFILE, SETTERS_FILE])
        with suppress(Failure):  # The operation reports a broken Kptfile.
            files = [step.config_file for step in Snapshot(sources.values()).steps]
            context += self._read_more(sources, list(filter(None, files)))
        if self._problems:
            raise Failure(*self._problems)
        if self.only and (KPTFILE in sources or SETTERS_FILE in sources):
            # The other files hold CRDs, and say which values are secret. What is wrong with them is not this run's.
            context += self._read_more(sources, list(self._walk()))
        return Snapshot(sources.values(), context, is_partial=bool(self.only))

    def linked_records(self) -> list[str]:
        return [name for name in (KPTFILE, SETTERS_FILE) if os.path.islink(self.path_of(name))]

    def in_own_package(self, operation: Operation) -> Operation:
        """The operation, refused for a plain folder of a package, whose records are out of reach from there."""

        def guarded(snapshot: Snapshot) -> Outcome:
            outcome = operation(snapshot)
            if outcome.edited and KPTFILE not in snapshot.sources and SETTERS_FILE not in snapshot.sources:
                self._require_no_package_above()
            return outcome

        return guarded

    def _require_no_package_above(self) -> None:
        folder = os.path.abspath(self.root)
        while not os.path.lexists(os.path.join(folder, ".git")) and folder != (folder := os.path.dirname(folder)):
            if any(os.path.isfile(os.path.join(folder, name)) for name in (KPTFILE, SETTERS_FILE)):
                message = f"values are recorded by the package that this is part of; give {os.path.relpath(folder)}"
                raise Failure(io_error(self.only, f"{message} as the path"))

    def _read_more(self, sources: dict[str, Source], names: list[str]) -> list[str]:
        wanted = [name for name in dict.fromkeys(names) if name not in self._tried and self.is_plain_file(name)]
        sources.update({name: source for name in wanted if (source := self._read(name))})
        return wanted

    def is_plain_file(self, name: str) -> bool:
        expected = os.path.join(os.path.realpath(self.root or "."), name)
        is_below = not name.startswith(("/", "../")) and "\0" not in name
        return is_below and os.path.realpath(expected) == os.path.normpath(expected) and os.path.isfile(expected)

    def _read(self, name: str) -> Source | None:
        self._tried.add(name)
        try:
            with open(self.path_of(name), "rb") as file:
                source = read_source(name, file, self._allowance)
        except OSError as problem:
            self._problems.append(cannot("read", name, problem))
        except Failure as failure:
            if failure.diagnostics[0].code == "limit":
                raise
            self._problems += failure.diagnostics
        else:
            self._allowance -= len(source.text)
            return source
        return None

    def _walk(self) -> Iterator[str]:
        pending: list[tuple[str, list[_Ignores]]] = [("", [])]
        while pending:
            folder, ignores = pending.pop()
            try:
                with os.scandir(self.path_of(folder)) as listing:
                    entries = sorted(listing, key=lambda entry: entry.name)
            except OSError as problem:
                self._problems.append(cannot("read", folder, problem))
                continue
            files = [entry.name for entry in entries if entry.is_file(follow_symlinks=False)]
            # As in kpt, a subpackage answers to its own .krmignore and not to its parent's.
            ignores = [
                *([] if KPTFILE in files else ignores),
                *([self._ignores(folder)] if _IGNORE_FILE in files else []),
            ]
            wanted = [
                folder + name for name in files if name in self.file_names or name.lower().endswith((".yaml", ".yml"))
            ]
            below = [f"{folder}{e.name}/" for e in entries if e.is_dir(follow_symlinks=False) and e.name != ".git"]
            yield from (name for name in wanted if not any(ignore(name) for ignore in ignores))
            pending += [(name, ignores) for name in reversed(below) if not any(ignore(name) for ignore in ignores)]

    def _ignores(self, folder: str) -> _Ignores:
        from pathspec import GitIgnoreSpec

        source = self._read(folder + _IGNORE_FILE)
        try:
            spec = GitIgnoreSpec.from_lines(source.text.splitlines() if source else [])
        except ValueError as problem:
            raise Failure(error("syntax", str(problem), file_place(folder + _IGNORE_FILE))) from None
        return lambda name: spec.match_file(name.removeprefix(folder))
