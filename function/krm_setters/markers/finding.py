"""Finds setters' values inside a field's text, for `create`."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from krm_setters.markers.patterns import Pattern, Placeholder, pattern_of
from krm_setters.names import Name
from krm_setters.yaml.scalars import plain_kind

_TOKEN = re.compile(r"\w+|\W")


class Clash(Exception):
    """Its arguments are two setters that claim the same text."""


class Occurrence(NamedTuple):
    start: int
    end: int
    name: Name


class Finder:
    def __init__(self, texts: Mapping[Name, str], short_parts: bool) -> None:
        """`short_parts` lets booleans and small integers match inside a longer text."""
        self._names: dict[str, list[Name]] = defaultdict(list)
        self._lengths: dict[str, set[int]] = defaultdict(set)  # By first token, so that no value is tried in vain.
        for name, text in texts.items():
            self._names[text].append(name)
            if (first := _TOKEN.match(text)) and (short_parts or not is_short(text)):
                self._lengths[first[0]].add(len(text))

    def occurrences(self, text: str, is_whole: bool = True) -> list[Occurrence]:
        """The values in a text, in order; where two overlap, the longer one. Raises Clash."""
        spans = {(0, len(text))} if is_whole and text in self._names else set()
        if not self._lengths.keys().isdisjoint(_TOKEN.findall(text)):
            for token in _TOKEN.finditer(text):
                ends = (token.start() + length for length in self._lengths.get(token[0], ()))
                spans.update((token.start(), end) for end in ends if self._is_part(text, token.start(), end))
        taken: dict[int, Occurrence] = {}
        for start, end in sorted(spans, key=lambda span: (span[0] - span[1], span[0])):
            name, *others = self._names[text[start:end]]
            rivals = [taken[offset] for offset in (start, end - 1) if offset in taken]
            others = [rival.name for rival in rivals if rival.end - rival.start == end - start] if rivals else others
            if others and others[0] != name:
                raise Clash(name, others[0])
            if not rivals:
                taken.update(dict.fromkeys(range(start, max(end, start + 1)), Occurrence(start, end, name)))
        return sorted(set(taken.values()))

    def _is_part(self, text: str, start: int, end: int) -> bool:
        return end <= len(text) and text[start:end] in self._names and _is_edge(text, start) and _is_edge(text, end)


def is_short(text: str) -> bool:
    kind = plain_kind(text)
    return kind == "boolean" or (kind == "integer" and len(text.lstrip("+-")) < 4)


def _is_edge(text: str, offset: int) -> bool:
    """Whether a word or number does not run across the offset. The dots of 1.21.3 are part of the number."""
    before, after = text[max(offset - 2, 0) : offset].rjust(2), text[offset : offset + 2].ljust(2)
    return not re.match(r"(?s).[\w\u0300-\u036f]{2}|\d\.\d|.\d\.\d", before + after)


def with_markers(text: str, occurrences: list[Occurrence]) -> Pattern:
    parts: list[str | Placeholder] = []
    position = 0
    for start, end, name in occurrences:
        parts += text[position:start], Placeholder(name)
        position = end
    return pattern_of([*parts, text[position:]])
