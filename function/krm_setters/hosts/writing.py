"""Writes a run's files, all or none.

Each new text is first staged beside its file. Once all are, a journal names them, and they are renamed into place.
A run that is killed before the journal has changed nothing; after it, the next run finishes the renaming.
"""

import errno
import json
import os
import stat
from collections.abc import Iterable
from contextlib import suppress

from krm_setters.diagnostics import Failure
from krm_setters.hosts.directory import Directory, cannot
from krm_setters.package.package import Package
from krm_setters.places import Source

JOURNAL = ".krm-setters-journal"
_STAGED = ".krm-setters-new"


def write_all(directory: Directory, sources: Iterable[Source], original: Package) -> None:
    names = _stage_all(directory, sources)
    for count, name in enumerate(names):
        try:
            _put_in_place(directory, name)
        except Failure:
            _discard(directory, names[count:])
            _restore(directory, names[:count], original)
            raise
    _remove(directory.path_of(JOURNAL))


def _stage_all(directory: Directory, sources: Iterable[Source]) -> list[str]:
    staged: list[str] = []
    problems = []
    try:
        for source in sources:
            try:
                _stage(directory, source, staged)
            except OSError as problem:
                problems.append(cannot("write", source.name, problem))
        names = list(staged)
        if len(names) > 1 and not problems:
            try:
                _stage(directory, Source(JOURNAL, json.dumps(names)), staged)
                _put_in_place(directory, JOURNAL)
            except OSError as problem:
                problems.append(cannot("write", JOURNAL, problem))
        if problems:
            raise Failure(*problems)
    except BaseException:
        _discard(directory, staged)
        raise
    return names


def _restore(directory: Directory, names: list[str], original: Package) -> None:
    """For a rename that fails although its file could be staged, as over a file that is a mount point."""
    for name in names:
        if source := original.source(name):
            _stage(directory, source, [])
            _put_in_place(directory, name)
        else:
            _remove(directory.path_of(name))


def finish_interrupted(directory: Directory) -> bool:
    """Whether there was a run to finish. A file that was edited since then keeps that edit."""
    if not directory.is_plain_file(JOURNAL):
        return False
    names = []
    with suppress(OSError, ValueError, TypeError), open(directory.path_of(JOURNAL), encoding="utf-8") as file:
        names = [name for name in json.load(file) if directory.is_plain_file(_staged_name(name))]
    for name in names:
        path, staged = directory.path_of(name), _staged_path(directory, name)
        if os.path.lexists(path) and os.lstat(path).st_mtime_ns > os.stat(staged).st_mtime_ns:
            _remove(staged)
        else:
            _put_in_place(directory, name)
    _remove(directory.path_of(JOURNAL))
    return True


def _staged_name(name: str) -> str:
    folder, base = os.path.split(name)
    return os.path.join(folder, f".{base[-200:]}{_STAGED}")


def _staged_path(directory: Directory, name: str) -> str:
    return directory.path_of(_staged_name(name))


def _stage(directory: Directory, source: Source, staged: list[str]) -> None:
    name = source.name
    path, temporary = directory.path_of(name), _staged_path(directory, name)
    old = os.lstat(path) if os.path.lexists(path) else None
    if old and name not in directory.boms:
        raise OSError(errno.EEXIST, "something that this run did not read has that name")
    # The rename would succeed whatever the file's mode.
    if old and not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, "the file is read-only for this user (in a container, pass --user)")
    _remove(temporary)
    descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if old else 0o666)
    staged.append(name)
    with open(descriptor, "wb") as file:
        file.write((directory.boms.get(name, "") + source.text).encode())
        if old:
            with suppress(PermissionError):
                os.fchown(descriptor, old.st_uid, old.st_gid)
            os.fchmod(descriptor, stat.S_IMODE(old.st_mode))


def _put_in_place(directory: Directory, name: str) -> None:
    try:
        os.replace(_staged_path(directory, name), directory.path_of(name))
    except OSError as problem:
        raise Failure(cannot("replace", name, problem)) from None


def _discard(directory: Directory, staged: list[str]) -> None:
    for path in (directory.path_of(JOURNAL), *(_staged_path(directory, name) for name in staged)):
        with suppress(OSError):
            os.unlink(path)


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
