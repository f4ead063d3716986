"""`derived`: values that are patterns over other setters."""

from collections.abc import Callable, Mapping

from krm_setters.diagnostics import Code
from krm_setters.limits import MAX_COMPUTED_CHARS
from krm_setters.markers.patterns import Pattern
from krm_setters.values.names import Name, prefixes, split_name
from krm_setters.yaml.values import UNTYPED, Text, Value


class Cycle(Exception):
    """Its arguments are the names that form it."""


class Underivable(Exception):
    def __init__(self, code: Code, reason: str) -> None:
        self.code, self.reason = code, reason


def in_order(patterns: Mapping[Name, Pattern]) -> list[Name]:
    """Each name after those that it is made from. Raises Cycle."""
    from graphlib import CycleError, TopologicalSorter

    # A map is ready once its derived entries are.
    needs: dict[Name, list[Name]] = {}
    for name in patterns:
        for holder in prefixes(name[:-1]):
            needs.setdefault(holder, []).append(name)
    needs |= {name: list(map(split_name, pattern.names)) for name, pattern in patterns.items()}
    try:
        return [name for name in TopologicalSorter(needs).static_order() if name in patterns]
    except CycleError as cycle:
        raise Cycle(*reversed(cycle.args[1])) from None


def derive(pattern: Pattern, value_of: Callable[[str], Value | None]) -> Value:
    """Raises Underivable."""
    values = {name: value_of(name) for name in pattern.names}
    if pattern.sole_name and (value := values[pattern.sole_name]) is not None:
        return value
    if lacking := [name for name, value in values.items() if value is None]:
        raise Underivable("missing-value", f"it is derived from {', '.join(lacking)}, which has no value")
    texts = {name: str(value) for name, value in values.items() if isinstance(value, Text)}
    if len(texts) < len(values):
        raise Underivable("type-mismatch", "a list or map cannot be part of a longer pattern")
    if sum(len(texts[name]) for name in pattern.names) > MAX_COMPUTED_CHARS:
        raise Underivable("limit", f"its value is past the limit of {MAX_COMPUTED_CHARS:,} characters")
    return Text(pattern.fill(texts), UNTYPED)
