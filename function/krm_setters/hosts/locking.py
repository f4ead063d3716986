"""Makes commands on one package take turns, and leaves no file in it."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress


@contextmanager
def turn_on(folder: str, writes: bool) -> Iterator[None]:
    """Waits until no other command writes to the folder, or to one above it. A writer waits for readers too."""
    with ExitStack() as held:
        if sys.platform == "win32":
            _lock_everything(held)
        else:
            _lock_folders(held, os.path.realpath(folder), writes)
        yield


def _lock_everything(held: ExitStack) -> None:
    """Windows cannot lock a folder, so there all of a user's commands take turns."""
    import tempfile

    from filelock import FileLock

    held.enter_context(FileLock(os.path.join(tempfile.gettempdir(), "krm-setters.lock")))


def _lock_folders(held: ExitStack, folder: str, writes: bool) -> None:
    """Shares the folders above, so that a parent package waits for a subpackage, and siblings for nobody."""
    import fcntl

    if (parent := os.path.dirname(folder)) != folder:
        _lock_folders(held, parent, writes=False)
    # Some network file systems cannot lock a folder. There, a file that changed since it was read is still refused.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        held.callback(os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_EX if writes else fcntl.LOCK_SH)
