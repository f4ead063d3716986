"""Splits a field's text by its pattern, to learn what each setter holds there."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress

from krm_setters.limits import MAX_SPLIT_STEPS
from krm_setters.markers.patterns import Pattern, Placeholder

Allowed = Mapping[Placeholder, Collection[str]]  # The only texts that these setters may hold.
Emit = Callable[[Placeholder, str], str]  # What a setter's text in one split adds to that split's outcome.
_State = tuple[int, tuple[tuple[Placeholder, str], ...]]  # An offset, and the texts of repeated setters so far.


class TooManySplits(Exception):
    pass


class Splitter:
    def __init__(self, pattern: Pattern, text: str) -> None:
        self.pattern, self.text = pattern, text
        self._ports = {found.start() + 1: found.end() for found in re.finditer(r":\d+/", text)}
        # The colon of a digest is the pattern's only if the pattern has the `@` as well.
        digests = () if "@" in "".join(pattern.literals) else re.finditer(r"@[a-z]+\d+:", text)
        self._digests = {found.end() for found in digests}
        self._repeated = frozenset(name for name, count in Counter(pattern.placeholders).items() if count > 1)
        self._steps = 0

    def outcomes(self, emit: Emit, allowed: Allowed, consistent: bool = True) -> set[str]:
        """Outcomes of the splits: not all of them, but enough to tell none, one and many apart.

        With `consistent`, a setter that stands twice holds the same text both times.
        """
        literals, names = self.pattern.literals, self.pattern.placeholders
        states: dict[_State, set[str]] = {(len(literals[0]), ()): {literals[0]}}
        if not self.text.startswith(literals[0]):
            return set()
        for index, name in enumerate(names):
            reached: dict[_State, set[str]] = {}
            for (start, bound), prefixes in states.items():
                for piece in self._pieces(index, start, name in allowed):
                    if piece not in allowed.get(name, (piece,)) or dict(bound).get(name, piece) != piece:
                        continue
                    binds = consistent and name in self._repeated and name not in dict(bound)
                    end = start + len(piece) + len(literals[index + 1])
                    found = reached.setdefault((end, (*bound, (name, piece)) if binds else bound), set())
                    for prefix in prefixes:
                        if len(found) < 2:
                            found.add(prefix + emit(name, piece) + literals[index + 1])
            states = reached
        return set().union(*states.values())

    def _pieces(self, index: int, start: int, is_known: bool) -> Iterator[str]:
        """The texts that the setter at `index` could hold, if it starts at `start`."""
        text, before, after = self.text, self.pattern.literals[index], self.pattern.literals[index + 1]
        # The colon of `host:5000/` is the pattern's only if the pattern has the slash as well.
        limit = self._ports.get(start, len(text) + 1) if before.endswith(":") and not is_known else len(text) + 1
        if start in self._digests and before.endswith(":") and not is_known:
            return
        is_last = index == len(self.pattern.placeholders) - 1
        end = text.find(after, max(start, len(text) - len(after)) if is_last else start)
        while 0 <= end < limit:
            self._steps += 1 + (end - start) // 1000
            if self._steps > MAX_SPLIT_STEPS:
                raise TooManySplits
            yield text[start:end]
            end = text.find(after, end + 1)

    def fits(self, allowed: Allowed, consistent: bool = True) -> bool:
        return bool(self.outcomes(lambda name, piece: "", allowed, consistent))

    def narrowed(self, emit: Emit, hints: Iterable[Allowed]) -> set[str]:
        """The outcomes, narrowed by one set of known values after another until one is left."""
        found = self.outcomes(emit, {}, consistent=False)
        consistent = len(found) > 1 and bool(self._repeated) and self.fits({})
        if consistent:
            found = self.outcomes(emit, {})
        allowed: dict[Placeholder, Collection[str]] = {}
        if len(found) < 2:
            return found
        for hint in hints:
            # A known value that fits no split is stale.
            fresh = {
                name: texts
                for name, texts in hint.items()
                if texts and name not in allowed and self.fits(allowed | {name: texts}, consistent)
            }
            if fresh:
                allowed |= fresh
                narrower = self.outcomes(emit, allowed, consistent)
                if len(narrower) < 2:
                    return narrower or found
        return found


def held_text(pattern: Pattern, text: str, name: Placeholder, known: Allowed) -> str | None:
    """What one setter holds in a field, if that is certain."""

    def emit(setter: Placeholder, piece: str) -> str:
        return f"\0{piece}\0" if setter == name else ""

    others = {other: known[other] for other in pattern.placeholders if other != name and other in known}
    with suppress(TooManySplits):
        found = Splitter(pattern, text).narrowed(emit, [others, {name: known.get(name, ())}])
        pieces = {piece for outcome in found for piece in outcome.split("\0")[1::2]}
        if len(pieces) == 1:
            return pieces.pop()
    return None


def agrees(pattern: Pattern, text: str, texts: Mapping[Placeholder, str]) -> bool:
    """Whether the field can be read as holding these values already."""
    with suppress(TooManySplits):
        return Splitter(pattern, text).fits({name: (value,) for name, value in texts.items()}, consistent=False)
    return False
