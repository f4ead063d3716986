"""Goes through a package for `create`, and marks each match that can carry a marker."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from krm_setters.diagnostics import Diagnostic, error, warning, yaml_error
from krm_setters.engine.matching import Match, Matcher, Wanted
from krm_setters.engine.outcome import Outcome
from krm_setters.engine.splicing import Edits
from krm_setters.kube.resources import ANNOTATIONS, Document, documents_in, is_host_annotation
from krm_setters.markers.editing import change_marker, marker_report, put_line_marker, put_marker, why_unmarkable
from krm_setters.markers.fields import Field, FieldId
from krm_setters.markers.finding import Clash, is_short
from krm_setters.markers.lines import Lines
from krm_setters.markers.patterns import Pattern
from krm_setters.names import Name, join_name, join_names
from krm_setters.package.pipeline import is_configuration_kind
from krm_setters.package.snapshot import Snapshot
from krm_setters.places import Place, Source
from krm_setters.setters.config import Config
from krm_setters.yaml import nodes
from krm_setters.yaml.comments import comment_beside
from krm_setters.yaml.edits import Edit
from krm_setters.yaml.nodes import Scalar, YamlError, parse
from krm_setters.yaml.paths import Path
from krm_setters.yaml.queries import Query, select
from krm_setters.yaml.slots import START, Slot, child_slots, entry_start, line_start
from krm_setters.yaml.values import Value


class Scope(NamedTuple):
    field: Query | None = None
    kind: str | None = None
    name: str | None = None
    config: Config | None = None  # The function's own, which may be among the items.

    @property
    def described(self) -> str:
        return (f" of the kind {self.kind!r}" if self.kind else "") + (f" named {self.name!r}" if self.name else "")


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
                is_ours = is_configuration_kind(resource.kind)
                is_chosen = scope.kind in (None, resource.kind) and scope.name in (None, resource.name)
                if is_chosen and not is_config and not is_ours and not resource.file.endswith(".json"):
                    yield document
        except YamlError as problem:
            unreadable.append((source, problem))


class Marking:
    def __init__(self, snapshot: Snapshot, wanted: Mapping[Name, Wanted], scope: Scope) -> None:
        self.snapshot, self.wanted, self.scope = snapshot, wanted, scope
        self.matcher = Matcher(wanted, is_field_named=bool(scope.field))
        self.marked = {_key(field.source, field.slot): field for field in snapshot.fields if not field.line}
        self.holders = {holder: field for field in snapshot.fields for holder in field.id.enclosing()}
        # The strings that have markers in them or on their lines, as the scan read them.
        self.strings = {_key(*s.holder): s for field in snapshot.fields for s in _strings_around(field) if s.holder}
        self.lines = {
            (f.source, f.slot.node.value): f for f in snapshot.fields if f.line and type(f.slot.node) is Scalar
        }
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
        field = self.marked.get(_key(document.source, slot))
        own = None
        if path and (chosen is None or is_named):
            try:
                own = self._mark_value(document, slot, field, barred)
            except Clash as clash:
                message = "the setters {!r} and {!r} claim the same text".format(*map(join_name, clash.args))
                self.outcome.diagnostics.append(error("name-in-use", message, document.place(slot.node, path)))
                self.matched.update(clash.args)
        if is_named and not own:
            chosen = None  # The value may be in one of the named field's elements.
        pattern = own or (field and field.pattern)
        barred = barred or (f"it is inside the value of the setter {join_names(pattern.names)!r}" if pattern else None)
        for child in child_slots(document.source.text, slot):
            is_twice = isinstance(slot.node, nodes.Mapping) and slot.node.repeats(str(child.path[-1]))
            self._visit(document, child, chosen, f"the key {child.path[-1]!r} stands twice" if is_twice else barred)

    def _mark_value(self, document: Document, slot: Slot, field: Field | None, barred: str | None) -> Pattern | None:
        """Marks one value, or what is inside it if it is a string. Gives the pattern that the value itself got."""
        node, text = slot.node, document.source.text
        if not isinstance(node, Scalar):
            match = self.matcher.collection(slot, field, self.found)
        elif node.style and re.match(r"#\s*kpt-set-inside", comment_beside(text, slot)):
            self._mark_inside(document, slot, node, barred)
            return None
        elif not field and self._has_lines(document, slot, node):
            self._mark_lines(document, slot, node, barred)
            return None
        else:
            is_encoded = document.resource.kind == "Secret" and slot.path[:-1] == ("data",) and not field
            match = (is_encoded and self.matcher.encoded(node)) or self.matcher.scalar(node, field)
        if not match:
            return None
        obstacle = barred or match.obstacle or (None if field else self._why_no_new_marker(document, slot))
        if not self._accepts(match, document.place(slot.key or node, slot.path), obstacle):
            return None
        edits = self.edits[document.source]
        edits += _changed_marker(field, match.pattern) if field else put_marker(text, slot, match.pattern)
        return match.pattern

    def _why_no_new_marker(self, document: Document, slot: Slot) -> str | None:
        if inner := self.holders.get(FieldId(document.source.name, document.resource.address, slot.path)):
            return f"it would override the marker of {join_names(inner.pattern.names)!r} inside it"
        return why_unmarkable(document.source.text, slot)

    def _mark_inside(self, document: Document, slot: Slot, node: Scalar, barred: str | None) -> None:
        outer = document.source
        inner = self.strings.get(_key(outer, slot)) or Source(outer.name, node.value, holder=(outer, slot))
        for root in parse(inner.text):
            self._visit(document._replace(source=inner), Slot(root, slot.path), None, barred)

    def _has_lines(self, document: Document, slot: Slot, node: Scalar) -> bool:
        """Whether a string is marked line by line: it is already, or it has several lines and is not one value."""
        if _key(document.source, slot) in self.strings:
            return True
        whole = (0, len(node.value))
        return "\n" in node.value and all(found[:2] != whole for found in self.matcher.occurrences(node.value))

    def _mark_lines(self, document: Document, slot: Slot, node: Scalar, barred: str | None) -> None:
        if not self.matcher.occurrences(node.value):
            return
        text, place = document.source.text, document.place(slot.key or node, slot.path)
        start = entry_start(text, slot)
        if text[line_start(text, start) : start].strip(" -"):
            barred = barred or "its key does not start a line, so no marker can stand above it"
        lines, scanned = Lines(node.value), self.strings.get(_key(document.source, slot))
        for line in lines.by_text:
            field = self.lines.get((scanned, line)) if scanned else None
            match = self.matcher.line(line, lines, field)
            if match and self._accepts(match, place, barred or match.obstacle):
                edits = self.edits[document.source]
                edits += (
                    _changed_marker(field, match.pattern) if field else [put_line_marker(text, slot, match.pattern)]
                )

    def _accepts(self, match: Match, place: Place, obstacle: str | None) -> bool:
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


def _changed_marker(field: Field, pattern: Pattern) -> list[Edit]:
    return [] if field.pattern.comment == pattern.comment else [change_marker(field, pattern)]


def _key(source: Source, slot: Slot) -> tuple[Source, int, type]:
    """The same for one value in every parse of a source. A block starts where its first entry does."""
    return source, START(slot.node), type(slot.node)


def _strings_around(field: Field) -> Iterator[Source]:
    source = field.source
    while source.holder:
        yield source
        source = source.holder[0]
