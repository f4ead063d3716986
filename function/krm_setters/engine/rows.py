"""The index by setter: each one's value and origin, and what its fields hold."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from krm_setters.diagnostics import MOST_SUGGESTIONS, Diagnostic, Failure, did_you_mean, error, has_errors, reading
from krm_setters.engine.field_values import FieldValues, takes_entries
from krm_setters.engine.filling import spelt
from krm_setters.engine.index import Index
from krm_setters.kube.fitting import Findings, any_error, fit
from krm_setters.kube.resources import without_host_annotations
from krm_setters.kube.schemas import Schema
from krm_setters.markers.fields import Field
from krm_setters.markers.filters import Unfit
from krm_setters.markers.splitting import agrees
from krm_setters.names import Name, NameSet, holders, join_name
from krm_setters.package.snapshot import Snapshot
from krm_setters.setters.changes import Origin
from krm_setters.setters.config import untyped
from krm_setters.setters.fold import Setting
from krm_setters.setters.layer import Layer
from krm_setters.yaml.comments import paragraph_above
from krm_setters.yaml.loading import load, unpacked
from krm_setters.yaml.nodes import Scalar, YamlError
from krm_setters.yaml.slots import line_end, slot_at
from krm_setters.yaml.spelling import display
from krm_setters.yaml.values import Text, Value, identity, string

_TYPE_NAMES = {"integer": "int", "number": "float", "boolean": "bool", "array": "array", "object": "object"}


class Use(NamedTuple):
    field: Field
    held: Value | None  # What the setter holds in this field. None if the pattern does not tell.
    expected: Value | None  # What reaches it. Subpackages and selectors can give one setter several values.
    agrees: bool
    is_explained: bool  # Whether the whole field is what its setters make of it.
    giver: Layer | None
    origin: Origin | None
    is_merged: bool  # Whether only `add` and `remove` reach it, so that the rest of its value is its own.


class Row(NamedTuple):
    name: Name
    value: Value | None
    type: str
    description: str
    origin: Origin | None  # None if the value is only read from the fields.
    uses: list[Use]
    schema: Schema
    package: str  # The folder of the package that gives the value.
    is_secret: bool = False

    @property
    def is_whole_map(self) -> bool:
        """Whether a field holds this setter as one map, or would as JSON once it has a value."""
        if self.value is None:
            placeholders = (placeholder for use in self.uses for placeholder in use.field.pattern.placeholders)
            if any(p.name == self.name and p.filters[:1] == ("json",) for p in placeholders):
                return True
        return self.type == "object" and bool(self.uses)

    @property
    def is_map(self) -> bool:
        """Whether the dotted names below this setter are its entries."""
        return self.type == "object" or self.is_whole_map

    @property
    def has_one_value(self) -> bool:
        """Whether all its fields hold one value, and that is the value which reaches them."""
        values = {likeness(use.expected) for use in self.uses}
        return self.value is not None and len(values) <= 1 and all(use.agrees for use in self.uses)

    def texts(self) -> str:
        values = {id(value): value for value in (self.value, *(use.held for use in self.uses)) if value is not None}
        return "\n".join(map(display, values.values()))

    def hidden(self, stand_in: int) -> "Row":
        uses = [use._replace(held=None, expected=None) for use in self.uses]
        return self._replace(value=None if self.value is None else Text(str(stand_in)), uses=uses, is_secret=True)


class Rows(dict[Name, Row]):
    """Sorted by name."""

    def __init__(self, index: Index) -> None:
        """Raises Failure if the records or the marked files cannot be read."""
        snapshot = index.snapshot
        if has_errors(problems := [*index.stack.broken, *snapshot.ignored_markers]):
            raise Failure(*problems)
        fields: dict[Name, list[Field]] = defaultdict(list)
        for field in snapshot.fields:
            for name in dict.fromkeys(field.pattern.names):
                fields[name].append(field)
        reader = _Reader(index)
        super().__init__((name, reader.row(name, own)) for name, own in fields.items())
        for name in _recorded_names(index):
            if name not in self and self.whole_map_around(name) is None:
                self[name] = reader.row(name, [])
        for name in sorted(self, key=join_name):
            self[name] = self.pop(name)
        self._holders = {holder for name in self for holder in holders(name)}

    def has_entries(self, name: Name) -> bool:
        """Whether some setters are entries of this one."""
        return name in self._holders

    def whole_map_around(self, name: Name) -> Row | None:
        """The outermost map around a setter that a field holds whole."""
        rows = (self.get(holder) for holder in reversed(list(holders(name))))
        return next((row for row in rows if row and row.is_whole_map), None)


def unknown_setters(snapshot: Snapshot, names: list[Name], known: Iterable[Name]) -> list[Diagnostic]:
    """An error for each name, with the markers that are ignored, since one of them may be the reason."""
    errors, texts = [], list(map(join_name, known))
    # What follows an `=` is a value that was typed by mistake, and may be a secret.
    for number, name in enumerate(re.sub("(?s)=.*", "=...", join_name(name)) for name in names):
        hint = did_you_mean(name, texts) if number < MOST_SUGGESTIONS else ""
        errors.append(
            error("unknown-setter", f"there is no setter {name!r}{hint or '; `krm-setters create` makes one'}")
        )
    return errors and errors + snapshot.ignored_markers


def likeness(value: Value | None) -> Hashable:
    """Equal for values that are the same. Scalars go by their text."""
    return None if value is None else str(value) if isinstance(value, Text) else identity(value)


def _recorded_names(index: Index) -> Iterator[Name]:
    for layer in index.layers:
        given = [change.name for change in layer.changes if not change.is_optional]
        yield from given
        covered = NameSet(given)
        yield from (name for name in (*layer.schema.properties, *layer.schema.required) if not covered.touches(name))


class _Reader:
    def __init__(self, index: Index) -> None:
        self.index, self.values = index, FieldValues(index)

    def row(self, name: Name, fields: list[Field]) -> Row:
        """The row of a setter. It has the value of the first field that one reaches."""
        index = self.index
        held = [self._held(field, name) for field in fields]
        whole = [(field, value) for field, value in zip(fields, held, strict=True) if field.pattern.sole_name]
        candidates = [value for value in (*(value for _, value in whole), *held) if value is not None]
        in_fields = next((value for value in candidates if value.kind != "null"), None)
        model = (in_fields if in_fields is not None else whole[0][1]) if whole else None
        if model is None and name in index.snapshot.collection_names:
            model = Text("")  # Like a null field, a filter takes a list or a map.
        reaches = [index.reaching(field) for field in fields]
        declared = index.declared(name, (*index.layers, *(reaches[0] if fields else ())))
        schema = index.snapshot.types.of(whole[0][0]).over(declared) if whole else declared
        is_open = not fields or any(map(takes_entries, fields))
        givers = {reach: index.giver(name, reach, is_open) for reach in (*reaches, index.layers)}
        settings = {reach: setting for reach in givers if (setting := index.setting(name, reach, is_open))}
        values = {reach: _typed(setting, declared, schema, model) for reach, setting in settings.items()}
        first = next(iter(settings), None)
        value = in_fields if first is None else values[first]
        uses = []
        for field, own, reach in zip(fields, held, reaches, strict=True):
            expected, setting = values.get(reach, None if settings else value), settings.get(reach)
            is_merged = setting is not None and setting.value is None
            if setting and is_merged and field.pattern.sole_name:
                expected = _typed(setting, declared, index.snapshot.types.of(field).over(declared), own)
            agreement = self._agreement(name, field, own, expected)
            uses.append(Use(field, own, expected, *agreement, givers[reach], setting and setting.origin, is_merged))
        kind = _TYPE_NAMES.get(declared.type or (value.kind if value is not None else ""), "str")
        giver = None if first is None else givers[first]
        package = index.stack.steps[giver].folder if giver else index.snapshot.root
        description = declared.get("description") or self._comment_on(name)
        return Row(name, value, kind, description, settings[first].origin if first else None, uses, schema, package)

    def _comment_on(self, name: Name) -> str:
        """The paragraph of comment above the setter's record, less the lines that are for programs."""
        for layer in reversed(self.index.layers):
            document = layer.config.document
            places = [
                c.origin.place
                for c in layer.changes_of(name)
                if c.name == name and c.origin.kind in ("record", "derived")
            ]
            if (
                document
                and places
                and places[0]
                and (slot := slot_at(document.source.text, document.slot, places[0].path))
            ):
                text = document.source.text
                lines = [text[start : line_end(text, start)].strip("# \t") for start in paragraph_above(text, slot, 0)]
                if words := " ".join(
                    line for line in lines if not line.startswith(("kpt-set", "renovate:", "yamllint "))
                ):
                    return words
        return ""

    def _held(self, field: Field, name: Name) -> Value | None:
        """What a field says of a setter. A filtered one is compared with its setter, and never read."""
        if field.pattern.sole_name:
            with reading(field.source):
                return without_host_annotations(load(field.slot.node), field.path)
        placeholder = next((p for p in field.pattern.placeholders if p.name == name and not p.filters), None)
        text = placeholder and self.values.known.held(field, placeholder)
        if placeholder and placeholder.context and text:
            from krm_setters.markers.lines import read_from

            text = read_from(placeholder.context, text)
        return None if text is None else string(text)

    def _agreement(self, name: Name, field: Field, held: Value | None, expected: Value | None) -> tuple[bool, bool]:
        """Whether the field agrees with this setter, and whether it does with all of its setters at once."""
        node, decision = field.slot.node, self.values.decide(field)
        stays = decision is not None and decision.stays
        if stays or expected is None:
            return True, stays
        if field.pattern.sole_name:
            is_agreed = not decision and likeness(held) == likeness(expected)
        else:
            is_agreed = False
            with suppress(Unfit, YamlError):
                texts = {p: spelt(p, expected) for p in field.pattern.placeholders if p.name == name}
                is_agreed = isinstance(node, Scalar) and agrees(field.pattern, node.value, texts)
        return is_agreed, is_agreed and not decision


def _typed(setting: Setting, declared: Schema, schema: Schema, model: Value | None) -> Value | None:
    """A setter's value with the type that it has in its fields, where that keeps its text as it was given."""
    value, findings = setting.value, Findings()
    if isinstance(value, Text) and not setting.edits and (model is None or isinstance(model, Text)):
        typed = fit(value if model is None else untyped(value), declared, model, findings)
    else:
        old = Text("") if model is None else unpacked(model)
        typed = setting.applied_to(old, declared if isinstance(model, Text) else schema, findings)
    is_faithful = not isinstance(typed, Text) or typed == value or typed.kind == "boolean"
    return typed if is_faithful and not any_error(findings) else value
