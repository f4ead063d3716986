"""Finds the values that `create` looks for in a scalar, a line, a list or a map, and gives the pattern for each."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Set
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from krm_setters.engine.filling import spelt
from krm_setters.kube.resources import ANNOTATIONS, without_host_annotations
from krm_setters.markers.fields import Field
from krm_setters.markers.filters import Unfit, from_base64
from krm_setters.markers.finding import Clash, Finder, with_markers
from krm_setters.markers.lines import Lines
from krm_setters.markers.patterns import Pattern, Placeholder, pattern_of, whole
from krm_setters.markers.splitting import agrees
from krm_setters.names import Name
from krm_setters.yaml.loading import load
from krm_setters.yaml.nodes import Collection, Scalar, Sequence
from krm_setters.yaml.slots import Slot
from krm_setters.yaml.values import Entries, Items, Value, identity, scalar_value, string, texts_of


class Wanted(NamedTuple):
    """What to look for. Text such as `[a, b]` may stand in the package as a string or as a list."""

    text: str | None
    collection: Items | Entries | None
    type: str | None


class Match(NamedTuple):
    pattern: Pattern
    values: dict[Name, Value]
    obstacle: str | None = None  # Why the field cannot be marked all the same.


class Matcher:
    """Its methods raise Clash where two setters claim the same text. `field` is the marker that is there already."""

    def __init__(self, wanted: Mapping[Name, Wanted], is_field_named: bool) -> None:
        self._wanted = wanted
        texts = {name: want.text for name, want in wanted.items() if want.text or (want.text == "" and is_field_named)}
        self.occurrences = cache(Finder(texts, short_parts=is_field_named).occurrences)
        self._collections: dict[Hashable, list[Name]] = defaultdict(list)
        for name, want in wanted.items():
            if want.collection is not None:
                self._collections[_likeness(want.collection)].append(name)
        self._sizes = {len(want.collection) for want in wanted.values() if want.collection is not None}

    def encoded(self, node: Scalar) -> Match | None:
        """A match in a Secret's `data`."""
        text = from_base64(node.value)
        match = None if text is None else self._in_text(text, None, may_be_whole=True)
        if match and match.pattern.sole_name:
            return match._replace(pattern=pattern_of([Placeholder(match.pattern.sole_name, ("base64",))]))
        advice = "the value is only a part of the encoded text; derive the whole text, and mark that with |base64"
        return match and match._replace(obstacle=advice)

    def scalar(self, node: Scalar, field: Field | None) -> Match | None:
        match = self._in_text(node.value, field, may_be_whole=True)
        if not match or (value := scalar_value(node)).kind == "null":
            return None
        if match.obstacle or not (name := match.pattern.sole_name):
            return match
        declared = self._wanted[name].type
        is_of_type = declared in (None, value.kind) or (declared, value.kind) == ("number", "integer")
        return Match(match.pattern, {name: value}, None if is_of_type else f"it is not of the type {declared}")

    def line(self, line: str, lines: Lines, field: Field | None) -> Match | None:
        if not (match := self._in_text(line, field, may_be_whole=False)):
            return None
        pattern = lines.in_context(match.pattern)
        return Match(pattern, match.values, match.obstacle or _why_no_line_marker(pattern, line, lines, match.values))

    def _in_text(self, text: str, field: Field | None, may_be_whole: bool) -> Match | None:
        if not (occurrences := self.occurrences(text, may_be_whole)):
            return None
        texts: dict[Name, Value] = {name: string(text[start:end]) for start, end, name in occurrences}
        pattern = self._extended(field.pattern, texts.keys()) if field else with_markers(text, occurrences)
        if texts.keys().isdisjoint(pattern.names):
            return Match(pattern, texts, "that text belongs to another setter")
        return Match(pattern, {name: text for name, text in texts.items() if name in pattern.names})

    def _extended(self, pattern: Pattern, present: Set[Name]) -> Pattern:
        """An existing marker, with those setters that the field holds marked in its literal text."""
        parts: list[Placeholder | Pattern] = []
        for index, literal in enumerate(pattern.literals):
            parts.append(with_markers(literal, [o for o in self.occurrences(literal, False) if o.name in present]))
            parts += pattern.placeholders[index : index + 1]
        return pattern_of(parts)

    def collection(self, slot: Slot, field: Field | None, found: Mapping[Name, Value]) -> Match | None:
        """`found` is what each setter held where it was first marked."""
        node = slot.node
        if not isinstance(node, Collection) or not self._sizes:
            return None
        size = len(node.children) // (1 if isinstance(node, Sequence) else 2)
        if size not in self._sizes and slot.path != ANNOTATIONS:
            return None
        value = without_host_annotations(load(node), slot.path)
        names = self._collections.get(_likeness(value))
        if not names:
            return None
        if len(names) > 1:
            raise Clash(*names[:2])
        name, obstacle = names[0], None
        if identity(found.get(name, value)) != identity(value):
            obstacle = "its elements are in another order, or of other types, than in the first match"
        elif field and field.pattern.sole_name != name:
            obstacle = "it has another marker"
        return Match(whole(name), {name: value}, obstacle)


def _why_no_line_marker(pattern: Pattern, line: str, lines: Lines, values: Mapping[Name, Value]) -> str | None:
    if lines.matching(pattern) != [line]:
        number = lines.by_text[line][0].number
        return f"a marker for line {number} of its text would fit other lines too; for YAML, use `# kpt-set-inside`"
    if lines.is_json and re.search(r'"\$\{[^}]*\}"\s*:', str(pattern)):
        return "it is a key of the JSON"
    with suppress(Unfit):
        if agrees(pattern, line, {p: spelt(p, values[p.name]) for p in pattern.placeholders if p.name in values}):
            return None
    return "the value is not spelt there as the quotes or the JSON around it would need"


def _likeness(value: Value) -> Hashable:
    """Equal for values with the same texts, whatever their types and the order of a list's own elements."""
    if isinstance(value, Items):
        return "array", frozenset(Counter(map(texts_of, value)).items())
    return texts_of(value)
