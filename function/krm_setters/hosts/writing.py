"""Writes a run's files, all or none.

Each new text is first staged beside its file. Once all are, a journal vouches for them, and they are renamed into
place. A run that is killed before the journal has changed nothing. After it, the next run finishes the renaming.

The journal holds no paths and no text, only the stamps that the file system gave each old file and its staged one.
A clone or an archive cannot bring those along, so no file that comes with a package can direct a write.
"""

import errno
import os
import posixpath
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress

from krm_setters.diagnostics import Diagnostic, Failure, warning
from krm_setters.hosts.directory import Directory, cannot, stamp
from krm_setters.places import Source, file_place

JOURNAL = ".krm-setters-journal"
_STAGED = ".krm-setters-new"
_LONGEST_JOURNAL = 2**26


def write_all(directory: Directory, sources: Iterable[Source], originals: dict[str, Source]) -> None:
    """Raises Failure, after putting back the files that were already replaced."""
    staged: list[str] = []
    replaced: list[str] = []
    try:
        _stage_all(directory, sources, staged)
        if len(staged) > 1:
            _write_journal(directory, staged)
        for name in staged:
            _put_in_place(directory, name)
            replaced.append(name)
    except BaseException:
        for path in (directory.path_of(JOURNAL), *(_staged_path(directory, name) for name in staged)):
            with suppress(OSError):
                os.unlink(path)
        for name in replaced:
            _restore(directory, name, originals.get(name))
        raise
    _remove(directory.path_of(JOURNAL))


def _stage_all(directory: Directory, sources: Iterable[Source], staged: list[str]) -> None:
    problems = []
    for source in sources:
        try:
            _require_replaceable(directory, source.name)
            staged.append(source.name)
            _stage(directory, source)
        except OSError as problem:
            problems.append(cannot("write", source.name, problem))
    if problems:
        raise Failure(*problems)


def _require_replaceable(directory: Directory, name: str) -> None:
    path = directory.path_of(name)
    if name not in directory.stamps and os.path.lexists(path):
        raise OSError(errno.EEXIST, "a link, or something else that this run did not read, has that name")
    if name in directory.stamps and stamp(path) != directory.stamps[name]:
        raise OSError(errno.EBUSY, "another program changed it during this run; run the command again")
    # The rename would succeed whatever the file's mode.
    if name in directory.stamps and not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, "the file is read-only for this user (in a container, pass --user)")
    if not os.access(os.path.dirname(path) or ".", os.W_OK):
        raise OSError(errno.EACCES, "its folder is read-only for this user (in a container, pass --user)")


def _stage(directory: Directory, source: Source) -> None:
    path, staged = directory.path_of(source.name), _staged_path(directory, source.name)
    old = os.stat(path) if source.name in directory.stamps else None
    _create(staged, source.file_text, 0o600 if old else 0o666)
    if old:
        if sys.platform != "win32":
            with suppress(PermissionError):
                os.chown(staged, old.st_uid, old.st_gid)
        os.chmod(staged, stat.S_IMODE(old.st_mode))


def _create(path: str, text: str, mode: int) -> None:
    """Makes a new file, and never writes through a link that has its name."""
    _remove(path)
    with open(path, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as file:
        file.write(text.encode())


def _write_journal(directory: Directory, names: list[str]) -> None:
    try:
        _create(_staged_path(directory, JOURNAL), "".join(f"{_voucher(directory, name)}\n" for name in names), 0o666)
        _put_in_place(directory, JOURNAL)
    except OSError as problem:
        raise Failure(cannot("write", JOURNAL, problem)) from None
    finally:
        _remove(_staged_path(directory, JOURNAL))


def _voucher(directory: Directory, name: str) -> str:
    return f"{stamp(directory.path_of(name))} {stamp(_staged_path(directory, name))}"


def _restore(directory: Directory, name: str, original: Source | None) -> None:
    """Undoes a rename: after Ctrl-C, or after one that fails although its file could be staged, as on a mount point."""
    if original:
        _stage(directory, original)
        _put_in_place(directory, name)
    else:
        _remove(directory.path_of(name))


def journals_in(directory: Directory) -> list[str]:
    return [name for name in directory.all_files if name.endswith(JOURNAL) and posixpath.basename(name) == JOURNAL]


def finish_interrupted(directory: Directory) -> Iterator[Diagnostic]:
    """Installs each staged file that a journal vouches for, and clears the others."""
    journals, leftovers = journals_in(directory), [name for name in directory.all_files if name.endswith(_STAGED)]
    vouched = set()
    for journal in journals:
        with open(directory.path_of(journal), encoding="ascii", errors="replace") as file:
            vouched.update(file.read(_LONGEST_JOURNAL).splitlines())
    for staged in leftovers:
        folder, base = posixpath.split(staged)
        name = posixpath.join(folder, base.removeprefix(".").removesuffix(_STAGED))
        if directory.may_write(name) and _voucher(directory, name) in vouched:
            _put_in_place(directory, name)
            yield warning("io", "written now, for an interrupted run", file_place(name))
        elif base.startswith("."):
            _remove(directory.path_of(staged))
            if journals:
                message = "left as it is: it, or its new text, is not what an interrupted run left"
                yield warning("io", message, file_place(name))
    for journal in journals:
        _remove(directory.path_of(journal))
    if journals or leftovers:
        directory.forget_listing()


def _staged_path(directory: Directory, name: str) -> str:
    folder, base = posixpath.split(name)
    return directory.path_of(posixpath.join(folder, f".{base[-200:]}{_STAGED}"))


def _put_in_place(directory: Directory, name: str) -> None:
    try:
        os.replace(_staged_path(directory, name), directory.path_of(name))
    except OSError as problem:
        raise Failure(cannot("replace", name, problem)) from None


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
