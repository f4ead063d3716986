"""Patterns with a value missing: each other setter keeps the text that it has in the field."""

from collections import ChainMap, defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import cached_property

from krm_setters.engine.filling import Refusal, spelt
from krm_setters.engine.index import Index
from krm_setters.kube.fitting import shown
from krm_setters.markers.fields import Field
from krm_setters.markers.filters import Unfit
from krm_setters.markers.patterns import Placeholder
from krm_setters.markers.splitting import Allowed, Splitter, TooManySplits, agrees, held_text
from krm_setters.names import Name, NameSet, join_names
from krm_setters.yaml.nodes import Scalar, YamlError
from krm_setters.yaml.slots import is_empty
from krm_setters.yaml.values import UNTYPED, Text

_Texts = dict[str, None]  # A set with an order.
Given = Mapping[Placeholder, str]


class KnownValues:
    """What a package says about its setters' present values. Nothing is read until a pattern needs it."""

    def __init__(self, index: Index) -> None:
        self._index = index

    @cached_property
    def _in_fields(self) -> Mapping[Name, _Texts]:
        """The texts of the fields that are marked with one setter alone."""
        texts: dict[Name, _Texts] = defaultdict(dict)
        for field in self._index.snapshot.fields:
            node, name = field.slot.node, field.pattern.sole_name
            if name and isinstance(node, Scalar) and not is_empty(node):
                texts[name][node.value] = None
        return texts

    def _recorded(self, field: Field, name: Name) -> _Texts:
        """The texts that the packages around a field record, the one that wins first."""
        before = self._index.before
        settings = (before.setting(name, (layer,), takes_entries=False) for layer in reversed(before.reaching(field)))
        return {str(setting.value): None for setting in settings if setting and isinstance(setting.value, Text)}

    def of_field(self, field: Field) -> Allowed:
        """All that is known of each of the field's setters."""
        placeholders = field.pattern.placeholders
        return {p: _as_spelt(p, ChainMap(self._in_fields[p.name], self._recorded(field, p.name))) for p in placeholders}

    def held(self, field: Field, placeholder: Placeholder) -> str | None:
        """The text that stands for a placeholder in a field, if that is certain."""
        node = field.slot.node
        return (
            held_text(field.pattern, node.value, placeholder, self.of_field(field))
            if isinstance(node, Scalar)
            else None
        )

    def without_drifted(self, field: Field, old: str, given: Given, own: NameSet) -> dict[Placeholder, str]:
        """Only the texts of `own`, if the field does not hold those of the other setters. Raises Refusal."""
        pattern, mine = field.pattern, {p: text for p, text in given.items() if own.touches(p.name)}
        others = {p: text for p, text in given.items() if p not in mine}
        if not others or old == str(pattern) or agrees(pattern, old, given) or not agrees(pattern, old, {}):
            return dict(given)
        if not agrees(pattern, old, others):
            return mine
        # In `${sub}${domain}`, an edit fits either setter, and only one of them is to be overwritten.
        earlier = {p: text for p, text in self._first_recorded(field, mine).items() if text}  # "" fits anywhere.
        if earlier and agrees(pattern, old, earlier) and not agrees(pattern, old, earlier | others):
            raise _ambiguous(field, mine, "it is not clear which setter has drifted in", old)
        return dict(given)

    def _first_recorded(self, field: Field, placeholders: Iterable[Placeholder]) -> dict[Placeholder, str]:
        return {p: text for p in placeholders for text in list(_as_spelt(p, self._recorded(field, p.name)))[:1]}

    def complete(self, field: Field, given: Given) -> str:
        """The field's new text. Raises Refusal."""
        node = field.slot.node
        assert isinstance(node, Scalar)
        missing = {p: texts for p, texts in self.of_field(field).items() if p not in given}
        in_fields = {p: _as_spelt(p, self._in_fields[p.name]) for p in given}
        # That a field agrees with the given value under some split says nothing, so only an earlier value counts.
        earlier = {p: set(_as_spelt(p, self._recorded(field, p.name))) - {text} for p, text in given.items()}
        found = set() if is_empty(node) else _outcomes(field, node.value, given, [missing, in_fields, earlier])
        if not found:
            found = self._filled_from_records(field, given)
        if len(found) != 1:
            raise _ambiguous(field, given, "the marker's pattern has no single reading of", node.value)
        (text,) = found
        afterwards = {p: [given[p]] for p in given if in_fields[p]}
        if text != node.value and _outcomes(field, text, given, [missing, afterwards]) != found:
            raise _ambiguous(field, given, "the next run would have no single reading of", text)
        return text

    def _filled_from_records(self, field: Field, given: Given) -> set[str]:
        """The text for a field that does not fit its pattern, and so is a placeholder."""
        texts = self._first_recorded(field, field.pattern.placeholders) | dict(given)
        return {field.pattern.fill(texts)} if texts.keys() >= set(field.pattern.placeholders) else set()


def _as_spelt(placeholder: Placeholder, texts: Collection[str]) -> Collection[str]:
    """A setter's texts as they would stand for a placeholder."""
    if not placeholder.filters and not placeholder.context:
        return texts
    found = []
    for text in texts:
        with suppress(Unfit, YamlError):
            found.append(spelt(placeholder, Text(text, UNTYPED)))
    return found


def _outcomes(field: Field, text: str, given: Given, hints: list[Allowed]) -> set[str]:
    try:
        return Splitter(field.pattern, text).narrowed(given.get, hints)
    except TooManySplits:
        raise _ambiguous(field, given, "the marker's pattern has too many readings of", text) from None


def _ambiguous(field: Field, given: Given, reason: str, text: str) -> Refusal:
    missing = join_names(p.name for p in field.pattern.placeholders if p not in given)
    return Refusal("ambiguous-pattern", f"give a value for {missing}: {reason}", shown(Text(text)))
