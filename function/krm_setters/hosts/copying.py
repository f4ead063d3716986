"""Writes a copy of a package, with some files changed, whole or not at all."""

import os
import shutil
import stat
from collections.abc import Mapping

from krm_setters.diagnostics import Failure
from krm_setters.hosts.directory import cannot, io_error
from krm_setters.hosts.reading import OUTSIDE
from krm_setters.places import Source


def require_free(target: str, package: str) -> None:
    """Raises Failure unless the target is new or empty, and outside the package."""
    real_target, real_package = os.path.realpath(target), os.path.realpath(package)
    if os.path.join(real_target, "").startswith(os.path.join(real_package, "")):
        raise Failure(io_error(OUTSIDE + target, "the copy cannot be inside the package"))
    if os.path.lexists(target) and (not os.path.isdir(target) or os.listdir(target)):
        raise Failure(io_error(OUTSIDE + target, "this exists and is not an empty folder; remove it, or name another"))


def write_copy(package: str, target: str, edited: Mapping[str, Source]) -> None:
    """Raises Failure, and then leaves nothing behind."""
    target = os.path.abspath(target)
    first_new = target
    while not os.path.exists(os.path.dirname(first_new)):
        first_new = os.path.dirname(first_new)
    # A new folder appears only once it is whole. One that exists may be a mount point, and is filled in place.
    is_new = not os.path.exists(target)
    staged = f"{target}.krm-setters-{os.getpid()}" if is_new else target
    try:
        _copy_folder(package, staged)
        for name, source in edited.items():
            with open(os.path.join(staged, name), "xb" if os.path.islink(os.path.join(staged, name)) else "wb") as file:
                file.write(source.file_text.encode())
        if is_new:
            os.rename(staged, target)
    except BaseException as problem:
        shutil.rmtree(first_new if first_new != target else staged, ignore_errors=True)
        if not is_new:
            os.makedirs(target, exist_ok=True)
        if isinstance(problem, OSError):
            raise Failure(cannot("copy", OUTSIDE + str(problem.filename or target), problem)) from None
        raise


def _copy_folder(source: str, target: str) -> None:
    """Links stay links, and the copies of read-only files can be edited."""
    os.makedirs(target, exist_ok=True)
    with os.scandir(source) as entries:
        for entry in entries:
            path = os.path.join(target, entry.name)
            if entry.name == ".git":
                continue
            if entry.is_symlink():
                os.symlink(os.readlink(entry.path), path)
            elif entry.is_dir():
                _copy_folder(entry.path, path)
            elif entry.is_file():
                shutil.copyfile(entry.path, path)
                os.chmod(path, stat.S_IMODE(entry.stat().st_mode) | stat.S_IWUSR)
