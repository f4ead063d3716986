"""Which setters and texts are secret."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from krm_setters.diagnostics import HIDDEN, Diagnostic
from krm_setters.markers.fields import Field
from krm_setters.markers.filters import from_base64
from krm_setters.markers.patterns import Pattern
from krm_setters.markers.scanning import Scan
from krm_setters.names import Name, NameSet
from krm_setters.package.links import Link, links_in, spread
from krm_setters.package.snapshot import Snapshot
from krm_setters.places import Place, Source
from krm_setters.secrets.clues import (
    SWITCHES,
    has_secret_key,
    holds_secret_entries,
    is_named_by_neighbour,
    is_telling,
    lines_around,
    secret_start_in,
    told_by,
)
from krm_setters.secrets.locating import SecretData, is_secret_word, may_have_secrets, scalars_in
from krm_setters.setters.fold import readable
from krm_setters.setters.layer import Layer
from krm_setters.yaml.loading import load
from krm_setters.yaml.nodes import Scalar, YamlError
from krm_setters.yaml.spelling import display
from krm_setters.yaml.values import Entries, Value, scalars_of

_SHORTEST_PASSWORD = 6  # A shorter text, such as `prod`, stands in other values by chance.
_LONGEST_SHOWN = 1000
_QUOTING = str.maketrans("", "", "\\'\"")  # A secret is sought without these, so that no spelling disguises it.


class Secrets:
    def __init__(self, snapshots: Iterable[Snapshot], layers: Iterable[Layer], hides_all: bool = False) -> None:
        """`layers` are those of the run. The snapshots' own records count too."""
        self.snapshots = list(dict.fromkeys(part for snapshot in snapshots for part in snapshot.parts))
        self._own_layers, self._is_cut_short = list(layers), hides_all
        self.data = SecretData()

    def including(self, snapshots: Iterable[Snapshot]) -> "Secrets":
        return Secrets([*self.snapshots, *snapshots], self._own_layers, self._is_cut_short)

    def redact(self, diagnostic: Diagnostic) -> Diagnostic:
        """The diagnostic as it may be printed."""
        value, place = diagnostic.value, diagnostic.place
        if value and (self.hides(diagnostic.setters, value) or (place and self.data.holds(place))):
            return diagnostic._replace(value=HIDDEN)
        return diagnostic._replace(value=abridged(value)) if len(value) > _LONGEST_SHOWN else diagnostic

    def hides(self, names: Iterable[Name], text: str) -> bool:
        """Whether a value is secret, by its setters or by a secret's text in it, as in a list of arguments."""
        return self.hides_all or self.names.touches_any(names) or is_telling(text) or self._holds_text(text)

    def in_comment(self, comment: str) -> str:
        """A comment without the words that hold a secret, or that follow a key such as `password:`."""
        comment = re.sub(r"\S+", lambda word: HIDDEN if self._holds_text(word[0]) else word[0], comment)
        if (start := secret_start_in(comment)) is not None:
            comment = comment[:start] + HIDDEN
        return HIDDEN if comment and self._holds_text(comment) else comment

    @cached_property
    def hides_all(self) -> bool:
        """Whether a file, a record or the marker of a secret cannot be read, and so does not say what is secret."""
        problems = (problem for found in self.scans.values() for problem in found.diagnostics)
        if self._is_cut_short or any(snapshot.records.broken for snapshot in self.snapshots):
            return True
        if any(problem.code == "bad-config" for layer in self.layers for problem in layer.problems):
            return True
        return any(problem.severity == "error" or self._is_beside_a_secret(problem.place) for problem in problems)

    def _is_beside_a_secret(self, place: Place | None) -> bool:
        if not place or not place.path or place.offset is None:
            return False
        return self.data.holds(place) or is_telling("\n".join(lines_around(place.source.text, place.offset)))

    @cached_property
    def layers(self) -> list[Layer]:
        recorded = [layer for snapshot in self.snapshots for layer in snapshot.records.steps]
        return list(dict.fromkeys([*self._own_layers, *recorded]))

    @cached_property
    def scans(self) -> dict[Source, Scan]:
        """Of every marked source. One that the run does not cover may be what makes a value secret."""
        return {source: found for snapshot in self.snapshots for source, found in snapshot.scans.items()}

    @cached_property
    def fields(self) -> list[Field]:
        return [field for found in self.scans.values() for field in found.fields]

    @cached_property
    def _by_pattern(self) -> dict[Pattern, list[Field]]:
        """Patterns are few, and most questions are about those alone."""
        groups = defaultdict(list)
        for field in self.fields:
            groups[field.pattern].append(field)
        return groups

    @cached_property
    def _suspects(self) -> set[Source]:
        return {
            source for snapshot in self.snapshots for source in snapshot.sources.values() if may_have_secrets(source)
        }

    @cached_property
    def _collections(self) -> list[Field]:
        return [field for field in self.fields if type(field.slot.node) is not Scalar]

    @cached_property
    def names(self) -> NameSet:
        """The setters whose values are not printed: the secret ones, and the lists and maps that hold a secret."""
        seeds = [*self._own.names, *self._holders()]
        return spread(seeds, [*self._links, *self._enclosures()]) if seeds else NameSet()

    @cached_property
    def _own(self) -> NameSet:
        """Those that are secret in themselves, and those that went into them."""
        seeds = set(self._seeds())
        return spread(seeds, (Link(end, start) for start, end in self._links)) if seeds else NameSet()

    @cached_property
    def _links(self) -> list[Link]:
        return list(links_in(self.snapshots[0], self.layers))

    @cached_property
    def texts(self) -> set[str]:
        """Each line of each secret value, whether it is recorded, stands in a field, or is the data of a Secret."""
        nodes = [slot.node for source in self._suspects for slot in self.data.slots_in(source)]
        patterns = [pattern for pattern in self._by_pattern if self.names.touches_any(pattern.names)]
        made_from_one = spread(self._own.names, self._links) if patterns else NameSet()
        texts: list[str] = []
        for field in (field for pattern in patterns for field in self._by_pattern[pattern]):
            if any(map(made_from_one.covers, field.pattern.names)):
                nodes.append(field.slot.node)
            elif field.pattern.sole_name:
                with suppress(YamlError):
                    texts += _secret_parts(field.pattern.sole_name, load(field.slot.node), made_from_one)
        # A whole ConfigMap that is read for its checksum holds the secret, but the rest of it is not one.
        for change in (change for layer in self.layers for change in layer.changes if not change.pattern):
            if self.names.touches(change.name):
                texts += _secret_parts(change.name, change.value, self._own)
        texts += [scalar.value for node in nodes for scalar in scalars_in(node)]
        texts += filter(None, map(from_base64, texts[:]))
        # A field that holds its own pattern holds no value.
        return {line.strip() for text in texts for line in text.splitlines()} - {"", *SWITCHES, *map(str, patterns)}

    @cached_property
    def _holds_text(self) -> Callable[[str], bool]:
        sought = [text.translate(_QUOTING) for text in self.texts]
        sought = [text for text in sought if len(text) >= _SHORTEST_PASSWORD]
        if not sought:
            return lambda text: False
        from ahocorasick_rs import AhoCorasick

        matcher = AhoCorasick(sought)
        return lambda text: bool(matcher.find_matches_as_indexes(text.translate(_QUOTING)))

    def _seeds(self) -> Iterator[Name]:
        for pattern, fields in self._by_pattern.items():
            yield from told_by(pattern)
            if pattern.sole_name and any(has_secret_key(field.source.text, field.slot) for field in fields):
                yield pattern.sole_name
            if pattern.is_line and any(map(is_named_by_neighbour, fields)):
                yield from pattern.names
        for field in [field for field in self.fields if field.source in self._suspects or field.source.holder]:
            if self.data.holds(_value_place(field)):
                yield from field.pattern.names
        for layer in self.layers:
            yield from layer.schema.passwords()
            for change in layer.changes:
                origin, is_frame = change.origin, isinstance(change.value, Entries) and not change.value
                is_read_from_one = origin.read_from and self.data.holds(origin.read_from)
                if origin.is_secret or is_read_from_one or (is_secret_word(change.name[-1]) and not is_frame):
                    yield change.name
                if change.pattern:
                    yield from told_by(change.pattern)

    def _holders(self) -> Iterator[Name]:
        """The lists and maps with a secret among their entries, in a field or as they are given."""
        yield from (name for field in self._collections if holds_secret_entries(field) for name in field.pattern.names)
        names = {field.pattern.sole_name for field in self._collections}
        changes = (change for layer in self.layers for change in layer.changes if change.name in names)
        yield from (change.name for change in changes if is_telling(display(change.value)))

    def _enclosures(self) -> Iterator[Link]:
        """Links from the setters inside a marked list or map to its own, since printing that prints them."""
        holders = {field.id: field for field in self._collections}
        sources = {id_.source for id_ in holders}
        for field in (field for field in self.fields if field.source.name in sources):
            for holder in filter(None, map(holders.get, field.id.enclosing())):
                yield from (Link(name, outer) for name in field.pattern.names for outer in holder.pattern.names)


def _secret_parts(name: Name, value: Value, secret: NameSet) -> Iterator[str]:
    """All texts of a secret setter's value. Of any other, only the secret entries: a map's `host` is not one."""
    for path, text in scalars_of(value if secret.covers(name) else readable(value)):
        keys = tuple(step for step in path if isinstance(step, str))
        if secret.covers(name + keys) or any(map(is_secret_word, keys)):
            yield str(text)


def abridged(text: str) -> str:
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}... ({len(text):,} characters)"


def _value_place(field: Field) -> Place:
    return Place(field.source, field.slot.node.start_mark.index)
