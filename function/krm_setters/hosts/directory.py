"""Reads a package from disk: the files that kpt would. No link is followed."""

import os
import posixpath
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from krm_setters.diagnostics import Diagnostic, Failure, error
from krm_setters.hosts.reading import OUTSIDE, read_source, shown_name
from krm_setters.hosts.walking import BadIgnoreFile, Listing, walk
from krm_setters.limits import MAX_INPUT_BYTES
from krm_setters.package.files import folders_of
from krm_setters.package.pipeline import KPTFILE, SETTERS_FILE
from krm_setters.package.snapshot import Snapshot
from krm_setters.places import Source, file_place

_YAML = (".yaml", ".yml")
_RECORDS = (KPTFILE, SETTERS_FILE)


def io_error(name: str, message: str) -> Diagnostic:
    return error("io", message, file_place(name))


def cannot(action: str, name: str, problem: OSError) -> Diagnostic:
    return io_error(name, f"cannot {action} it: {problem.strerror}")


def stamp(path: str) -> str:
    """What the file system knows a file by. It changes with the content, and no copy has the same."""
    try:
        status = os.lstat(path)
    except FileNotFoundError:
        return "absent"
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


class Directory:
    """A folder, or one file: then the package that its folder holds is read too, but not covered."""

    def __init__(self, path: str) -> None:
        self.root, self.only = (path, "") if os.path.isdir(path) else os.path.split(path)
        self.file_names = {KPTFILE}  # The files that are read besides YAML.
        self.reads_all_json = False  # Otherwise only where kpt would.
        self.left_out: set[str] = set()  # Real paths.
        self.stamps: dict[str, str] = {}  # Of the files that were read.
        self._allowance = MAX_INPUT_BYTES

    def path_of(self, name: str) -> str:
        return shown_name(name) if name.startswith(OUTSIDE) else os.path.normpath(os.path.join(self.root, name))

    @cached_property
    def _listing(self) -> Listing:
        if self.only and not any(map(self._is_plain_file, _RECORDS)):
            return Listing([], [], [], [])
        try:
            return walk(self.root, lambda name: self._read(name).file_text)
        except BadIgnoreFile as problem:
            raise Failure(error("syntax", problem.reason, file_place(problem.name))) from None

    def forget_listing(self) -> None:
        del self._listing

    @property
    def all_files(self) -> list[str]:
        return [*self._listing.files, *self._listing.ignored]

    def may_write(self, name: str) -> bool:
        """Whether a run on this folder could have been the one to change a file of this name."""
        return name.lower().endswith((*_YAML, ".json")) or posixpath.basename(name) in self.file_names

    def read(self) -> Snapshot:
        """Raises Failure."""
        if self.only and os.path.islink(self.path_of(self.only)):
            raise Failure(io_error(self.only, "it is a symbolic link, and those are not followed"))
        yaml, json = self._resource_files()
        problems = [cannot("read", folder, problem) for folder, problem in self._listing.problems if not self.only]
        covered = self._read_all([self.only] if self.only else yaml, problems)
        # Values count even where .krmignore, or the choice of one file, leaves their files out.
        hidden = [name for name in self._listing.ignored if posixpath.basename(name) == KPTFILE or name == SETTERS_FILE]
        context = self._read_all([*hidden, *filter(self._is_plain_file, _RECORDS)], problems)
        # The other files hold CRDs, and say which values are secret. What is wrong with them is not this run's.
        context += self._read_all([*yaml, *json], [])
        snapshot = Snapshot([*covered, *context], [source.name for source in context], is_partial=bool(self.only))
        with suppress(Failure):  # The operation reports a broken Kptfile.
            unread = [step.config_file for step in snapshot.steps if step.config_file not in snapshot.sources]
            if configs := self._read_all(filter(self._is_plain_file, filter(None, unread)), problems):
                snapshot = snapshot.with_sources(configs, as_context=True)
        if problems:
            raise Failure(*problems)
        return snapshot

    def _resource_files(self) -> tuple[list[str], list[str]]:
        """The YAML and the JSON files. Only kpt reads JSON, and only names in lower case."""
        with_kptfile = {posixpath.dirname(name) for name in self.all_files if posixpath.basename(name) == KPTFILE}
        yaml, json = [], []
        for name in self._listing.files:
            if self.left_out and os.path.join(self._real_root, name) in self.left_out:
                continue
            if (
                name.endswith(_YAML)
                or posixpath.basename(name) in self.file_names
                or (name.lower().endswith(_YAML) and with_kptfile.isdisjoint(folders_of(name)))
            ):
                yaml.append(name)
            elif name.endswith(".json") and (self.reads_all_json or not with_kptfile.isdisjoint(folders_of(name))):
                json.append(name)
        return yaml, json

    def require_no_linked_resources(self) -> None:
        """Raises Failure for links that kubectl and kpt would read."""
        links = [name for name in self._listing.links if name.endswith((*_YAML, ".json"))]
        links = [name for name in links if os.path.realpath(self.path_of(name)) not in self.left_out]
        message = (
            "a symbolic link is not followed, so the stream would lack it; copy the file, or list it in .krmignore"
        )
        if links:
            raise Failure(*(io_error(name, message) for name in links))

    def linked_records(self) -> list[str]:
        return [name for name in _RECORDS if os.path.islink(self.path_of(name))]

    def packages_above(self) -> Iterator[str]:
        """The folders that hold this one and are packages, from the nearest up to the root of the git repository."""
        folder = os.path.abspath(self.root)
        while not os.path.lexists(os.path.join(folder, ".git")) and folder != (folder := os.path.dirname(folder)):
            if any(os.path.isfile(os.path.join(folder, name)) for name in _RECORDS):
                yield os.path.relpath(folder)

    def read_records(self) -> Snapshot:
        """Only the Kptfile and its configurations."""
        snapshot = Snapshot(self._read_all(filter(self._is_plain_file, _RECORDS), []))
        with suppress(Failure):
            files = filter(None, (step.config_file for step in snapshot.steps))
            return snapshot.with_sources(self._read_all(filter(self._is_plain_file, files), []))
        return snapshot

    def _is_plain_file(self, name: str) -> bool:
        expected = os.path.join(self._real_root, name)
        is_below = not name.startswith(("/", "../")) and "\0" not in name
        return is_below and os.path.isfile(expected) and os.path.realpath(expected) == os.path.normpath(expected)

    @cached_property
    def _real_root(self) -> str:
        return os.path.realpath(self.root or ".")

    def _read_all(self, names: Iterable[str], problems: list[Diagnostic]) -> list[Source]:
        """The files that have not been read yet."""
        sources = []
        for name in (name for name in names if name not in self.stamps):
            try:
                sources.append(self._read(name))
            except Failure as failure:
                if failure.diagnostics[0].code == "limit":
                    raise
                problems += failure.diagnostics
        return sources

    def _read(self, name: str) -> Source:
        path = self.path_of(name)
        try:
            self.stamps[name] = stamp(path)
            with open(path, "rb", buffering=0) as file:
                source = read_source(name, file, self._allowance)
        except OSError as problem:
            raise Failure(cannot("read", name, problem)) from None
        self._allowance -= len(source.text)
        return source
