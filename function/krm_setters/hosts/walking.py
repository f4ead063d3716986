"""Lists the files below a folder, and tells which of them a .krmignore hides.

In a package with a Kptfile the rules are kpt's: only the .krmignore beside that Kptfile counts.
Elsewhere a .krmignore counts in any folder, with git's patterns. Neither kind reaches into a package below it.
"""

import os
from collections.abc import Callable
from typing import NamedTuple

from krm_setters.hosts.ignoring import Hides, git_rules, kpt_rules
from krm_setters.package.pipeline import KPTFILE

_IGNORE_FILE = ".krmignore"


class Listing(NamedTuple):
    """Posix paths from the root: a folder's files by name, then its folders by name."""

    files: list[str]
    ignored: list[str]
    links: list[str]  # They are not followed.
    problems: list[tuple[str, OSError]]  # Folders that could not be listed. The root is "", others end with a slash.


class BadIgnoreFile(Exception):
    """A .krmignore outside any package has a pattern that git's rules do not allow."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(f"{name}: {reason}")
        self.name = name
        self.reason = reason


class _Scope(NamedTuple):
    """What the folders above have settled for a folder."""

    is_in_package: bool = False
    is_hidden: bool = False
    rules: tuple[tuple[str, Hides], ...] = ()  # Each with the folder of its .krmignore.

    def hides(self, path: str) -> bool:
        return self.is_hidden or any(hides(path.removeprefix(folder)) for folder, hides in self.rules)


def walk(root: str, read: Callable[[str], str]) -> Listing:
    """Lists the regular files below `root`, without following links or entering .git.

    `read` gives the text of a .krmignore from its path. It must keep a byte order mark and line ends as they are,
    since kpt takes the mark as part of the first pattern.
    """
    listing = Listing([], [], [], [])
    pending = [("", _Scope())]
    while pending:
        folder, scope = pending.pop()
        try:
            files, folders, links = _entries(os.path.join(root or ".", folder))
        except OSError as problem:
            # kpt fails even on a hidden folder. Outside a package, hiding a folder is the way to get past it.
            if scope.is_in_package or not scope.is_hidden:
                listing.problems.append((folder, problem))
            continue
        scope = _enter(folder, files, scope, read)
        for name in files:
            path = folder + name
            (listing.ignored if scope.hides(path) else listing.files).append(path)
        listing.links.extend(folder + name for name in links if not scope.hides(folder + name))
        # Hidden folders are entered too, since there may be a package below them.
        for name in reversed(folders):
            path = f"{folder}{name}/"
            pending.append((path, scope._replace(is_hidden=scope.hides(path))))
    return listing


def _entries(path: str) -> tuple[list[str], list[str], list[str]]:
    """Gives the sorted names of a folder's regular files, of its folders and of its links."""
    with os.scandir(path) as scan:
        entries = list(scan)
    files = [entry.name for entry in entries if entry.is_file(follow_symlinks=False)]
    folders = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False) and entry.name != ".git"]
    return sorted(files), sorted(folders), sorted(entry.name for entry in entries if entry.is_symlink())


def _enter(folder: str, files: list[str], scope: _Scope, read: Callable[[str], str]) -> _Scope:
    """Gives the scope inside a folder, which its own Kptfile or .krmignore may change."""
    name = folder + _IGNORE_FILE
    if KPTFILE in files:
        rules = ((folder, kpt_rules(read(name))),) if _IGNORE_FILE in files else ()
        return _Scope(is_in_package=True, rules=rules)
    if scope.is_in_package or scope.is_hidden or _IGNORE_FILE not in files:
        return scope
    text = read(name)
    try:
        return _Scope(rules=(*scope.rules, (folder, git_rules(text))))
    except ValueError as problem:
        raise BadIgnoreFile(name, str(problem)) from None
