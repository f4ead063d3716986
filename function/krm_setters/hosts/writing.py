"""Writes a run's files, all or none.

Each new text is first staged beside its file. Once all are, a journal names them with the digests of the old files,
and they are renamed into place.
A run that is killed before the journal has changed nothing; after it, the next run finishes the renaming.
"""

import errno
import hashlib
import json
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress

from krm_setters.diagnostics import Diagnostic, Failure, warning
from krm_setters.hosts.directory import Directory, cannot
from krm_setters.package.snapshot import Snapshot
from krm_setters.places import Source, file_place

JOURNAL = ".krm-setters-journal"
_STAGED = ".krm-setters-new"


def write_all(directory: Directory, sources: Iterable[Source], original: Snapshot) -> None:
    names = _stage_all(directory, sources)
    try:
        for name in names:
            _put_in_place(directory, name)
    except (Failure, KeyboardInterrupt):
        done = [name for name in names if not os.path.lexists(_staged_path(directory, name))]
        _discard(directory, names)
        _restore(directory, done, original)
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
                _stage(
                    directory, Source(JOURNAL, json.dumps({name: _digest(directory, name) for name in names})), staged
                )
                _put_in_place(directory, JOURNAL)
            except OSError as problem:
                problems.append(cannot("write", JOURNAL, problem))
        if problems:
            raise Failure(*problems)
    except BaseException:
        _discard(directory, staged)
        raise
    return names


def _restore(directory: Directory, names: list[str], original: Snapshot) -> None:
    """After Ctrl-C, or a rename that fails although its file could be staged, as over a mount point."""
    for name in names:
        if source := original.sources.get(name):
            _stage(directory, source, [])
            _put_in_place(directory, name)
        else:
            _remove(directory.path_of(name))


def was_interrupted(directory: Directory) -> bool:
    return directory.is_plain_file(JOURNAL)


def finish_interrupted(directory: Directory) -> Iterator[Diagnostic]:
    """A file that was edited or deleted since then stays so."""
    digests = {}
    with suppress(OSError, ValueError, TypeError), open(directory.path_of(JOURNAL), encoding="utf-8") as file:
        digests = {n: digest for n, digest in dict(json.load(file)).items() if directory.is_plain_file(_staged_name(n))}
    for name, digest in digests.items():
        place = file_place(name)
        if _digest(directory, name) == digest:
            if digest:
                os.chmod(_staged_path(directory, name), stat.S_IMODE(os.stat(directory.path_of(name)).st_mode))
            _put_in_place(directory, name)
            yield warning("io", "written now, for an interrupted run", place)
        else:
            _remove(_staged_path(directory, name))
            yield warning("io", "left as it is: it has changed since an interrupted run meant to write it", place)
    _remove(directory.path_of(JOURNAL))


def _digest(directory: Directory, name: str) -> str:
    path = directory.path_of(name)
    if os.path.islink(path) or not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _staged_name(name: str) -> str:
    folder, base = os.path.split(name)
    return os.path.join(folder, f".{base[-200:]}{_STAGED}")


def _staged_path(directory: Directory, name: str) -> str:
    return directory.path_of(_staged_name(name))


def _stage(directory: Directory, source: Source, staged: list[str]) -> None:
    name = source.name
    path, temporary = directory.path_of(name), _staged_path(directory, name)
    old = os.lstat(path) if os.path.lexists(path) else None
    if old and not stat.S_ISREG(old.st_mode):
        raise OSError(errno.EEXIST, "a link, or something else that this run did not read, has that name")
    # The rename would succeed whatever the file's mode.
    if old and not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, "the file is read-only for this user (in a container, pass --user)")
    if not os.access(os.path.dirname(path) or ".", os.W_OK):
        raise OSError(errno.EACCES, "its folder is read-only for this user (in a container, pass --user)")
    _remove(temporary)
    descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if old else 0o666)
    staged.append(name)
    with open(descriptor, "wb") as file:
        file.write(source.file_text.encode())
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
