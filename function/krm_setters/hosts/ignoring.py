"""Turns the text of a .krmignore into a test of paths, by kpt's rules or by git's."""

import re
from collections.abc import Callable
from typing import NamedTuple

# Takes a posix path from the folder of the .krmignore. A folder's path ends with a slash.
Hides = Callable[[str], bool]

# The syntax of Go's filepath.Match. Inside brackets, `-` and `]` stand for themselves only after a backslash.
_MEMBER = r"(?:\\.|[^\\\]-])"
_RANGE = rf"({_MEMBER})(?:-({_MEMBER}))?"
_TOKEN = rf"\[\^?+(?:{_MEMBER}(?:-{_MEMBER})?)+\]|\\.|[^\\\[]"
_NOTHING = "(?!)"


class _Pattern(NamedTuple):
    regex: re.Pattern[str]
    depth: int
    is_anchored: bool
    is_for_folders: bool

    def matches(self, parts: list[str], is_folder: bool) -> bool:
        if len(parts) < self.depth or (self.is_for_folders and not is_folder):
            return False
        if self.is_anchored and len(parts) > self.depth:
            # kpt tries the start of a longer path with its final slash, which a class such as [^a] can match.
            start = "/".join(parts[: self.depth]) + "/"
            return not self.is_for_folders and bool(self.regex.fullmatch(start))
        return bool(self.regex.fullmatch("/".join(parts[-self.depth :])))


def git_rules(text: str) -> Hides:
    """Reads the text as a .gitignore. Raises ValueError for a malformed pattern."""
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(text.removeprefix("\ufeff").splitlines()).match_file


def kpt_rules(text: str) -> Hides:
    """Reads the text as kpt does: a path is hidden if a pattern matches it and no `!` pattern does, in any order."""
    lines = [line.removesuffix("\r").strip(" ") for line in text.split("\n")]
    keeping = [_pattern(line[1:]) for line in lines if line.startswith("!")]
    hiding = [_pattern(_unescape_hash(line)) for line in lines if line and not line.startswith(("#", "!"))]

    def hides(path: str) -> bool:
        parts, is_folder = path.removesuffix("/").split("/"), path.endswith("/")
        is_named = any(pattern.matches(parts, is_folder) for pattern in hiding)
        return is_named and not any(pattern.matches(parts, is_folder) for pattern in keeping)

    return hides


def _unescape_hash(line: str) -> str:
    return line[1:] if line.startswith("\\#") else line


def _pattern(line: str) -> _Pattern:
    glob = line.strip("/")
    # Without a wildcard kpt compares plain text, so a backslash escapes nothing.
    regex = _glob_regex(glob) if any(wildcard in glob for wildcard in "*?[") else re.escape(glob)
    return _Pattern(re.compile(regex), glob.count("/") + 1, line.startswith("/"), line.endswith("/"))


def _glob_regex(glob: str) -> str:
    """Translates a pattern of Go's filepath.Match. A malformed one matches nothing."""
    tokens = re.findall(_TOKEN, glob)
    if "".join(tokens) != glob:
        return _NOTHING
    between_stars = [""]
    for token in tokens:
        if token == "*":
            between_stars.append("")
        else:
            between_stars[-1] += _token_regex(token)
    between_stars[-1] += r"\Z"
    first, *others = between_stars
    # As in Go, a star takes the shortest match and is never tried again, so many stars cannot make this slow.
    return first + "".join(f"(?>[^/]*?{piece})" for piece in others)


def _token_regex(token: str) -> str:
    if token == "?":
        return "[^/]"
    if token.startswith("["):
        return _class_regex(token[1:-1])
    return re.escape(token[-1])


def _class_regex(body: str) -> str:
    ranges = [(low[-1], (high or low)[-1]) for low, high in re.findall(_RANGE, body.removeprefix("^"))]
    # Go takes a backward range as empty, where Python would refuse it.
    members = "".join(f"{re.escape(low)}-{re.escape(high)}" for low, high in ranges if low <= high)
    regex = f"[{members}]" if members else _NOTHING
    return f"(?!{regex})(?s:.)" if body.startswith("^") else regex
