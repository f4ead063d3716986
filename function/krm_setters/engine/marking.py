"""Decides which fields `create` marks, and with what pattern."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Set
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from krm_setters.diagnostics import Diagnostic, error, warning, yaml_error
from krm_setters.engine.filling import spelt
from krm_setters.engine.outcome import Outcome
from krm_setters.engine.splicing import Edits
from krm_setters.kube.resources import ANNOTATIONS, Document, documents_in, is_host_annotation, without_host_annotations
from krm_setters.markers.editing import change_marker, marker_report, put_line_marker, put_marker, why_unmarkable
from krm_setters.markers.fields import Field, FieldId
from krm_setters.markers.filters import FILTERS, Unfit
from krm_setters.markers.finding import Clash, Finder, is_short, with_markers
from krm_setters.markers.lines import Lines
from krm_setters.markers.patterns import Pattern, Placeholder, pattern_of, whole
from krm_setters.markers.splitting import agrees
from krm_setters.names import Name, join_name, join_names
from krm_setters.package.pipeline import KPTFILE
from krm_setters.package.snapshot import Snapshot
from krm_setters.places import Place, Source
from krm_setters.setters.config import OPERATIONS, Config
from krm_setters.yaml import nodes
from krm_setters.yaml.comments import comment_beside
from krm_setters.yaml.loading import load
from krm_setters.yaml.nodes import Collection, Scalar, Sequence, YamlError, parse, text_node
from krm_setters.yaml.paths import Path, Query, select
from krm_setters.yaml.slots import START, Slot, child_slots, entry_start, line_start
from krm_setters.yaml.values import Entries, Items, Text, Value, identity, scalar_value, string


class Scope(NamedTuple):
    field: Query | None = None
    kind: str | None = None
    name: str | None = None
    config: Config | None = None  # The function's own, which may be among the items.

    @property
    def described(self) -> str:
        return (f" of the kind {self.kind!r}" if self.kind else "") + (f" named {self.name!r}" if self.name else "")


class Wanted(NamedTuple):
    """What to look for. Text such as `[a, b]` may stand in the package as a string or as a list."""

    text: str | None
    collection: Items | Entries | None
    type: str | None


class _Match(NamedTuple):
    pattern: Pattern
    values: dict[Name, Value]
    obstacle: str | None = None  # Why the field cannot be marked all the same.


def documents_to_mark(
    snapshot: Snapshot, scope: Scope, unreadable: list[tuple[Source, YamlError]]
) -> Iterator[Document]:
    configs = {(document.source, document.resource.address) for document in snapshot.records.documents()}
    own = scope.config and scope.config.document
    for source in snapshot.covered:
        try:
            for document in documents_in(source):
                resource = document.resource
                is_config = (source, resource.address) in configs or (own and own.resource[1:4] == resource[1:4])
                is_ours = resource.kind == KPTFILE or (resource.kind in OPERATIONS and resource.kind != "ConfigMap")
                is_chosen = scope.kind in (None, resource.kind) and scope.name in (None, resource.name)
                if is_chosen and not is_config and not is_ours and not resource.file.endswith(".json"):
                    yield document
        except YamlError as problem:
            unreadable.append((source, problem))


class Marking:
    def __init__(self, snapshot: Snapshot, wanted: Mapping[Name, Wanted], scope: Scope) -> None:
        self.snapshot, self.wanted, self.scope = snapshot, wanted, scope
        texts = {name: want.text for name, want in wanted.items() if want.text or (want.text == "" and scope.field)}
        self.occurrences = cache(Finder(texts, short_parts=bool(scope.field)).occurrences)
        self.collections: dict[Hashable, list[Name]] = defaultdict(list)
        for name, want in wanted.items():
            if want.collection is not None:
                self.collections[_likeness(want.collection)].append(name)
        self.sizes = {len(want.collection) for want in wanted.values() if want.collection is not None}
        self.marked = {field.id: field for field in snapshot.fields}
        self.holders = {holder: field for id_, field in self.marked.items() for holder in id_.enclosing()}
        self.encoded = {FILTERS["base64"](Text(text)): name for name, text in texts.items()}
        self.strings = {_start_of(source): source for field in snapshot.fields for source in _strings_around(field)}
        self.line_fields: dict[tuple[Source, int], dict[str, Field]] = defaultdict(dict)
        for field in snapshot.fields:
            if field.line and isinstance(field.slot.node, Scalar):
                self.line_fields[_start_of(field.source)][field.slot.node.value] = field
        self.document_in_string = 0
        self.found: dict[Name, Value] = {}  # What each setter holds where it was first marked.
        self.matched: set[Name] = set()
        self.outcome = Outcome(snapshot.ignored_markers)
        self.edits = Edits()

    def run(self) -> Outcome:
        unreadable: list[tuple[Source, YamlError]] = []
        for document in documents_to_mark(self.snapshot, self.scope, unreadable):
            chosen = {path for path, _ in select(document.node, self.scope.field)} if self.scope.field else None
            if chosen is None or chosen:
                try:
                    self._visit(document, document.slot, chosen, None)
                except YamlError as fault:
                    unreadable.append((document.source, fault))
        for source, problem in unreadable:
            if self.edits.pop(source, None) or any(
                want.text and want.text in source.text for want in self.wanted.values()
            ):
                message = f"this file is left unmarked: {problem.message}"
                self.outcome.diagnostics.append(warning("unreadable", message, yaml_error(source, problem).place))
        self.outcome.diagnostics += [self._no_match(name) for name in self.wanted if name not in self.matched]
        self.outcome.edited = self.edits.spliced(self.outcome.diagnostics)
        return self.outcome

    def _no_match(self, name: Name) -> Diagnostic:
        sought = "no field at that path" if self.scope.field else "no field"
        sought += self.scope.described and f" in a resource{self.scope.described}"
        message = f"{sought} holds the value of {join_name(name)!r}, so that setter was not created"
        if not self.scope.field and is_short(self.wanted[name].text or ""):
            message += "; a boolean or a number under four digits matches inside a longer text only with --field"
        return warning("no-match", message, None, name)

    def _visit(self, document: Document, slot: Slot, chosen: set[Path] | None, barred: str | None) -> None:
        """Marks a value and those in it. `chosen` are the only paths to mark, if any are.

        `barred` says why nothing here can be marked.
        """
        path = slot.path
        is_named = chosen is not None and path in chosen
        if path and path[-1] in ("apiVersion", "kind") and not (is_named and len(path) > 1):
            return
        if path[:-1] == ANNOTATIONS and is_host_annotation(path[-1]):
            return
        field = self.marked.get(self._id(document, slot))
        is_sought = bool(path) and (chosen is None or is_named)
        node = slot.node
        if is_sought and not field and isinstance(node, Scalar) and self._visit_string(document, slot, node, barred):
            return
        match = self._match(document, slot, field) if is_sought else None
        pattern = field and field.pattern
        if match and self._mark(document, slot, field, match, barred):
            pattern = match.pattern
        elif is_named:
            chosen = None  # The value may be in one of the named field's elements.
        barred = barred or (f"it is inside the value of the setter {join_names(pattern.names)!r}" if pattern else None)
        for child in child_slots(document.source.text, slot):
            is_twice = isinstance(slot.node, nodes.Mapping) and slot.node.repeats(str(child.path[-1]))
            self._visit(document, child, chosen, f"the key {child.path[-1]!r} stands twice" if is_twice else barred)

    def _id(self, document: Document, slot: Slot) -> FieldId:
        return FieldId(document.source.name, document.resource.address, slot.path, self.document_in_string)

    def _visit_string(self, document: Document, slot: Slot, node: Scalar, barred: str | None) -> bool:
        """Marks inside a string that holds YAML with markers, or lines of any other text. False if it is one value."""
        source = document.source
        if node.style and re.match(r"#\s*kpt-set-inside", comment_beside(source.text, slot)):
            inner = self.strings.get((source, START(node))) or Source(source.name, node.value, holder=(source, slot))
            outer_number = self.document_in_string
            for number, root in enumerate(parse(inner.text)):
                self.document_in_string = number
                self._visit(document._replace(source=inner), Slot(root, slot.path), None, barred)
            self.document_in_string = outer_number
            return True
        is_whole = any(found[:2] == (0, len(node.value)) for found in self.occurrences(node.value))
        existing = self.line_fields.get((source, START(node)), {})
        if not existing and ("\n" not in node.value or is_whole):
            return False
        if self.occurrences(node.value):
            self._mark_lines(document, slot, Lines(node.value), existing, barred)
        return True

    def _mark_lines(
        self, document: Document, slot: Slot, lines: Lines, existing: dict[str, Field], barred: str | None
    ) -> None:
        text, place = document.source.text, document.place(slot.key or slot.node, slot.path)
        if not re.fullmatch(r"[ -]*", text[line_start(text, entry_start(text, slot)) : entry_start(text, slot)]):
            barred = barred or "its key does not start a line, so no marker can stand above it"
        for line in lines.by_text:
            field = existing.get(line)
            match = self._match_scalar(text_node(line, 0), field, is_line=True)
            if not match:
                continue
            pattern = lines.in_context(match.pattern)
            obstacle = barred or match.obstacle or _why_no_line_marker(pattern, line, lines, match.values)
            if self._accepts(match._replace(pattern=pattern), place, obstacle):
                if not field:
                    self.edits[document.source].append(put_line_marker(text, slot, pattern))
                elif field.pattern.comment != pattern.comment:
                    self.edits[document.source].append(change_marker(field, pattern))

    def _match(self, document: Document, slot: Slot, field: Field | None) -> _Match | None:
        try:
            if isinstance(slot.node, Scalar):
                is_encoded = document.resource.kind == "Secret" and slot.path[:-1] == ("data",) and not field
                if is_encoded and (name := self.encoded.get(slot.node.value)):
                    return _Match(
                        pattern_of([Placeholder(name, ("base64",))]), {name: string(self.wanted[name].text or "")}
                    )
                return self._match_scalar(slot.node, field)
            return self._match_collection(slot, field)
        except Clash as clash:
            message = "the setters {!r} and {!r} claim the same text".format(*map(join_name, clash.args))
            place = document.place(slot.node, slot.path)
            self.outcome.diagnostics.append(error("name-in-use", message, place, *clash.args))
            self.matched.update(clash.args)
            return None

    def _mark(self, document: Document, slot: Slot, field: Field | None, match: _Match, barred: str | None) -> bool:
        pattern, text = match.pattern, document.source.text
        obstacle = barred or match.obstacle
        if not field and (inner := self.holders.get(self._id(document, slot))):
            obstacle = obstacle or f"it would override the marker of {join_names(inner.pattern.names)!r} inside it"
        obstacle = obstacle or (None if field else why_unmarkable(text, slot))
        if not self._accepts(match, document.place(slot.key or slot.node, slot.path), obstacle):
            return False
        if not field:
            self.edits[document.source] += put_marker(text, slot, pattern)
        elif field.pattern.comment != pattern.comment:
            self.edits[document.source].append(change_marker(field, pattern))
        return True

    def _accepts(self, match: _Match, place: Place, obstacle: str | None) -> bool:
        """Reports a match as marked, or as left unmarked with the reason."""
        pattern, values, _ = match
        self.matched.update(values)
        if any(literal.count("{{") > literal.count("}}") for literal in pattern.literals[:-1]):
            obstacle = obstacle or "the text is inside a template's {{ }}"
        if obstacle := obstacle or (None if pattern.is_writable else "a marker cannot hold the rest of its text"):
            message = f"this field matches {join_names(values)}, but is left unmarked: {obstacle}"
            self.outcome.diagnostics.append(warning("not-marked", message, place, *values))
            return False
        for name, value in values.items():
            self.found.setdefault(name, value)
        self.outcome.diagnostics.append(marker_report(pattern, place, pattern.names))
        return True

    def _match_scalar(self, node: Scalar, field: Field | None, is_line: bool = False) -> _Match | None:
        occurrences = self.occurrences(node.value, not is_line)
        if not occurrences or (value := scalar_value(node)).kind == "null":
            return None
        pattern = with_markers(node.value, occurrences)
        texts: dict[Name, Value] = {name: string(node.value[start:end]) for start, end, name in occurrences}
        if field:
            pattern = self._extended(field.pattern, texts.keys())
            if texts.keys().isdisjoint(pattern.names):
                return _Match(pattern, texts, "that text belongs to another setter")
        if is_line or not (name := pattern.sole_name):
            return _Match(pattern, {name: text for name, text in texts.items() if name in pattern.names})
        declared = self.wanted[name].type
        is_of_type = declared in (None, value.kind) or (declared, value.kind) == ("number", "integer")
        return _Match(pattern, {name: value}, None if is_of_type else f"it is not of the type {declared}")

    def _extended(self, pattern: Pattern, present: Set[Name]) -> Pattern:
        """An existing marker, with those setters that the field holds marked in its literal text."""
        parts: list[Placeholder | Pattern] = []
        for index, literal in enumerate(pattern.literals):
            parts.append(with_markers(literal, [o for o in self.occurrences(literal, False) if o.name in present]))
            parts += pattern.placeholders[index : index + 1]
        return pattern_of(parts)

    def _match_collection(self, slot: Slot, field: Field | None) -> _Match | None:
        node = slot.node
        if not isinstance(node, Collection) or not self.sizes:
            return None
        size = len(node.children) // (1 if isinstance(node, Sequence) else 2)
        if size not in self.sizes and slot.path != ANNOTATIONS:
            return None
        value = without_host_annotations(load(node), slot.path)
        names = self.collections.get(_likeness(value))
        if not names:
            return None
        if len(names) > 1:
            raise Clash(*names[:2])
        name, obstacle = names[0], None
        if identity(self.found.get(name, value)) != identity(value):
            obstacle = "its elements are in another order, or of other types, than in the first match"
        elif field and field.pattern.sole_name != name:
            obstacle = "it has another marker"
        return _Match(whole(name), {name: value}, obstacle)


def _why_no_line_marker(pattern: Pattern, line: str, lines: Lines, values: Mapping[Name, Value]) -> str | None:
    if lines.matching(pattern) != [line]:
        return "a marker for its line would fit other lines too"
    with suppress(Unfit):
        if agrees(pattern, line, {p: spelt(p, values[p.name]) for p in pattern.placeholders if p.name in values}):
            return None
    return "the value is not spelt there as the quotes or the JSON around it would need"


def _strings_around(field: Field) -> Iterator[Source]:
    source = field.source
    while source.holder:
        yield source
        source = source.holder[0]


def _start_of(string: Source) -> tuple[Source, int]:
    assert string.holder
    return string.holder[0], START(string.holder[1].node)


def _likeness(value: Value) -> Hashable:
    """Equal for values with the same texts, whatever their types and the order of a list's own elements."""

    def texts(value: Value) -> Hashable:
        if isinstance(value, Text):
            return str(value)
        return (
            tuple(map(texts, value)) if isinstance(value, Items) else frozenset((k, texts(v)) for k, v in value.items())
        )

    return ("array", frozenset(Counter(map(texts, value)).items())) if isinstance(value, Items) else texts(value)
