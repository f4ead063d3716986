"""The unified diff of `--dry-run` and `diff`."""

import re
import sys
from collections.abc import Callable, Iterator
from difflib import Match, SequenceMatcher

from krm_setters.cli.printing import coloured, printable
from krm_setters.engine.finish import Result

_CONTEXT = 3
_WINDOW = 100  # Lines.


def file_diffs(result: Result, path_of: Callable[[str], str]) -> Iterator[tuple[str | None, str | None, list[str]]]:
    """The two paths and the hunks of each file. Lines are compared as they are, and given with their secrets hidden."""
    comparisons = result.comparisons()
    masked = result.masker() if comparisons else str
    for pair in comparisons:
        old, new = (_lines(source.text if source else "") for source in pair)
        old_shown, new_shown = (_lines(masked(source) if source else "") for source in pair)
        old_path, new_path = (path_of(source.name) if source else None for source in pair)
        yield old_path, new_path, list(_hunks(old, new, old_shown, new_shown))


def print_diffs(result: Result, path_of: Callable[[str], str]) -> None:
    for old_path, new_path, lines in file_diffs(result, path_of):
        print(f"--- {printable(old_path or '/dev/null')}\n+++ {printable(new_path or '/dev/null')}")
        for line in lines:
            body = line.rstrip("\r\n")
            ending = line[len(body) :] if line.endswith("\n") else "\n\\ No newline at end of file\n"
            sys.stdout.write(coloured(printable(body), line[0], sys.stdout) + ending)


class _WindowedMatcher(SequenceMatcher):  # type: ignore[type-arg]
    """Compares a window at a time. difflib takes quadratic time over many changes, and ours move no lines."""

    a: list[str]
    b: list[str]

    def get_matching_blocks(self) -> list[Match]:
        blocks, i, j, size = [Match(0, 0, 0)], 0, 0, _WINDOW
        while i < len(self.a) and j < len(self.b):
            *found, _ = SequenceMatcher(None, self.a[i : i + size], self.b[j : j + size]).get_matching_blocks()
            if not found and size > max(len(self.a) - i, len(self.b) - j):
                break
            # Near the window's end, a match may be only the best that is in sight.
            for a, b, length in [block for block in found if max(block[:2]) < size // 2] or found[:1]:
                last = blocks[-1]
                joins = (last.a + last.size, last.b + last.size) == (i + a, j + b)
                blocks.append(blocks.pop()._replace(size=last.size + length) if joins else Match(i + a, j + b, length))
            i, j, size = blocks[-1].a + blocks[-1].size, blocks[-1].b + blocks[-1].size, _WINDOW if found else 2 * size
        return [*blocks, Match(len(self.a), len(self.b), 0)]


def _lines(text: str) -> list[str]:
    return re.findall(r".*\n|.+", text)


def _hunks(old: list[str], new: list[str], old_shown: list[str], new_shown: list[str]) -> Iterator[str]:
    for group in _WindowedMatcher(None, old, new).get_grouped_opcodes(_CONTEXT):
        yield f"@@ -{_range(group[0][1], group[-1][2])} +{_range(group[0][3], group[-1][4])} @@\n"
        for tag, old_start, old_end, new_start, new_end in group:
            yield from ((" " if tag == "equal" else "-") + line for line in old_shown[old_start:old_end])
            yield from ("+" + line for line in new_shown[new_start:new_end] if tag != "equal")


def _range(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"
