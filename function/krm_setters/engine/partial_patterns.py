"""Patterns with a value missing: each other setter keeps the text that it has in the field."""

from collections import ChainMap, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from krm_setters.engine.index import Index
from krm_setters.markers.fields import Field
from krm_setters.markers.patterns import Placeholder
from krm_setters.markers.splitting import Allowed, Splitter, TooManySplits, agrees
from krm_setters.names import Name
from krm_setters.yaml.nodes import Scalar
from krm_setters.yaml.slots import is_empty
from krm_setters.yaml.values import Text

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
        return {p: ChainMap(self._in_fields[p.name], self._recorded(field, p.name)) for p in field.pattern.placeholders}

    def complete(self, field: Field, given: Given) -> str | None:
        """The field's new text, or None if there is no single answer."""
        node = field.slot.node
        assert isinstance(node, Scalar)
        if not is_empty(node):
            try:
                found = Splitter(field.pattern, node.value).narrowed(given.get, self._hints(field, given))
            except TooManySplits:
                return None
            if len(found) == 1:
                return found.pop()
            if agrees(field.pattern, node.value, given):
                return node.value
            if found:
                return None
        # The text does not fit the pattern, so it is a placeholder.
        texts = dict(given)
        for placeholder in field.pattern.placeholders:
            if placeholder not in texts:
                if not (recorded := self._recorded(field, placeholder.name)):
                    return None
                texts[placeholder] = next(iter(recorded))
        return field.pattern.fill(texts)

    def _hints(self, field: Field, given: Given) -> Iterator[Allowed]:
        yield {placeholder: texts for placeholder, texts in self.of_field(field).items() if placeholder not in given}
        yield {placeholder: self._in_fields[placeholder.name] for placeholder in given}
        yield {placeholder: self._recorded(field, placeholder.name) for placeholder in given}
