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
from krm_setters.hosts.directory import Directory, io_error
from krm_setters.places import Source

JOURNAL = ".krm-setters-journal"
_STAGED = ".krm-setters-new"


def write_all(directory: Directory, sources: Iterable[Source]) -> None:
    staged: list[str] = []
    problems = []
    try:
        for source in sources:
            try:
                _stage(directory, source.name, directory.boms.get(source.name, "") + source.text, staged)
            except OSError as problem:
                problems.append(io_error(source.name, "write", problem))
        names = list(staged)
        if len(names) > 1 and not problems:
            try:
                _stage(directory, JOURNAL, json.dumps(names), staged)
                os.replace(_staged_path(directory, JOURNAL), directory.path_of(JOURNAL))
            except OSError as problem:
                problems.append(io_error(JOURNAL, "write", problem))
        if problems:
            raise Failure(*problems)
    except BaseException:
        for name in staged:
            with suppress(OSError):
                os.unlink(_staged_path(directory, name))
        raise
    _commit(directory, names)


def finish_interrupted(directory: Directory) -> bool:
    """Whether there was a run to finish. A file that was edited since then keeps that edit."""
    if not directory.is_plain_file(JOURNAL):
        return False
    names = []
    with suppress(OSError, ValueError, TypeError), open(directory.path_of(JOURNAL), encoding="utf-8") as file:
        names = [name for name in json.load(file) if directory.is_plain_file(_staged_name(name))]
    for name in list(names):
        with suppress(FileNotFoundError):
            if os.lstat(directory.path_of(name)).st_mtime_ns > os.stat(_staged_path(directory, name)).st_mtime_ns:
                os.unlink(_staged_path(directory, name))
                names.remove(name)
    _commit(directory, names)
    return True


def _staged_name(name: str) -> str:
    folder, base = os.path.split(name)
    return os.path.join(folder, f".{base[-200:]}{_STAGED}")


def _staged_path(directory: Directory, name: str) -> str:
    return directory.path_of(_staged_name(name))


def _stage(directory: Directory, name: str, text: str, staged: list[str]) -> None:
    path, temporary = directory.path_of(name), _staged_path(directory, name)
    old = os.lstat(path) if os.path.lexists(path) else None
    if old and name not in directory.boms:
        raise OSError(errno.EEXIST, "something that this run did not read has that name")
    # The rename would succeed whatever the file's mode.
    if old and not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, "the file is read-only")
    with suppress(FileNotFoundError):
        os.unlink(temporary)
    descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if old else 0o666)
    staged.append(name)
    with open(descriptor, "wb") as file:
        file.write(text.encode())
        if old:
            with suppress(PermissionError):
                os.fchown(descriptor, old.st_uid, old.st_gid)
            os.fchmod(descriptor, stat.S_IMODE(old.st_mode))


def _commit(directory: Directory, names: list[str]) -> None:
    for name in names:
        try:
            os.replace(_staged_path(directory, name), directory.path_of(name))
        except OSError as problem:
            raise Failure(io_error(name, "replace", problem)) from None
    with suppress(FileNotFoundError):
        os.unlink(directory.path_of(JOURNAL))
