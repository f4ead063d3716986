"""Reads a field path as users write it, and finds the fields that it names."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from krm_setters.yaml.nodes import Node, Scalar, Sequence, lookup, resolved, text_at
from krm_setters.yaml.paths import Path

_MOST_MATCHES = 10_000  # Aliases can multiply the matches at every step.


class Match(NamedTuple):
    """The elements of a list whose `key` holds `value`. With no key, those that are `value`."""

    key: str
    value: str


Query = tuple[str | Match, ...]

_STEP = r"""(?sx)
    \.?\[ (?: '(?P<single>(?:[^'\\]|\\.)*)' | "(?P<double>(?:[^"\\]|\\.)*)"
            | (?P<key>[^\]='"]*)=(?P<value>[^\]]*) | (?P<bare>[^\]'"]+) ) \]
  | (?:^|\.) (?P<dotted>(?:[^.\[\]\\]|\\.)+)
"""


def parse_query(text: str) -> Query:
    """Reads the spellings of Kubernetes, kapp-controller, Helm and kustomize. Raises ValueError."""
    steps: list[str | Match] = []
    position = 0
    while position < len(text) or not steps:
        found = re.compile(_STEP).match(text, position)
        if not found:
            raise ValueError(f"cannot read the path {text!r} at character {position + 1}")
        if found["key"] is not None:
            steps.append(Match(found["key"], re.sub(r"""^(['"])(.*)\1$""", r"\2", found["value"])))
        else:
            steps.append(re.sub(r"(?s)\\(.)", r"\1", found[found.lastgroup or 0]))
        position = found.end()
    return tuple(steps)


def select(root: Node, query: Query) -> list[tuple[Path, Node]]:
    found: list[tuple[Path, Node]] = [((), root)]
    for step in query:
        reached = ((child, (*path, name)) for path, node in found for name, child in _children(node, step))
        found = [(path, child) for child, path in reached][:_MOST_MATCHES]
    return found


def _children(node: Node, step: str | Match) -> Iterator[tuple[str | int, Node]]:
    target = resolved(node)
    if not isinstance(target, Sequence):
        if isinstance(step, str) and (child := lookup(target, step)):
            yield step, child
    elif isinstance(step, Match):
        keys = [step.key] if step.key else []
        for index, element in enumerate(target.children):
            if isinstance(lookup(element, *keys), Scalar) and text_at(element, *keys) == step.value:
                yield index, element
    elif step.isdecimal() and len(step) < 10 and int(step) < len(target.children):
        yield int(step), target.children[int(step)]
