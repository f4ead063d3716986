"""Every workaround for what kpt does to a function's output.

kpt refills each empty comment slot of an item from the same path in its input, with list elements matched by index.
A block collection or a bare null has its comment on the key; a scalar or a flow collection has it on the value. When a
marker changes sides both get it, and the spare is printed on the next field. A bare `#` fills a slot, and so blocks the
copy. Without its ids an item is not copied into at all, but a detached header comment is lost: that is the last resort.
"""

from collections import defaultdict
from collections.abc import Iterator

from krm_setters.diagnostics import error, warning
from krm_setters.engine.outcome import Outcome
from krm_setters.kube.resources import ANNOTATIONS, ID_ANNOTATIONS, Document, documents_in, without_host_annotations
from krm_setters.markers.fields import Field
from krm_setters.markers.scanning import CANDIDATE
from krm_setters.package.snapshot import Snapshot
from krm_setters.yaml.comments import beside_span, comment_beside, lines_above
from krm_setters.yaml.edits import Edit, layouts_in, splice
from krm_setters.yaml.loading import load
from krm_setters.yaml.nodes import Alias, Collection, Scalar, lookup
from krm_setters.yaml.slots import (
    Slot,
    body_span,
    child_slots,
    entry_start,
    head_span,
    is_block,
    is_block_string,
    is_empty,
    line_end,
    newline_of,
    slot_at,
    starts_line,
)
from krm_setters.yaml.spelling import inline
from krm_setters.yaml.values import Entries, Text, Value, entries_at, is_same


class _NeedsIdsDropped(Exception):
    pass


def protect_comments_from_kpt(snapshot: Snapshot, outcome: Outcome) -> None:
    """Respells the edited items so that they reach the disk as they are meant."""
    reshaped: dict[str, dict[object, list[Field]]] = defaultdict(lambda: defaultdict(list))
    for field, value, old in outcome.changes:
        is_simple = isinstance(old, Text) and isinstance(value, Text) and old.kind != "null"
        if (not is_simple or _ends_in_blank_line(value)) and not field.source.holder:
            reshaped[field.source.name][field.resource.address].append(field)
            if field.path == ANNOTATIONS and not without_host_annotations(value, ANNOTATIONS):
                message = "kpt would delete the empty metadata.annotations, and its marker with it; keep one entry"
                outcome.diagnostics.append(error("annotations-emptied", message, field.place, *field.pattern.names))
    for name, fields_by_item in reshaped.items():
        before, after, edits = snapshot.sources[name], outcome.edited[name], []
        for old_item, new_item in zip(documents_in(before), documents_in(after), strict=True):
            fields = fields_by_item.get(old_item.resource.address)
            if fields and has_ids(old_item):
                try:
                    edits += _Item(old_item, new_item).guard(fields)
                except _NeedsIdsDropped:
                    edits += _without_ids(new_item)
                    message = (
                        "kpt would copy old comments to the wrong fields or fail here, so this resource's ids are"
                        " dropped; kpt may drop a header comment that a blank line follows"
                    )
                    outcome.diagnostics.append(warning("ids-dropped", message, old_item.place()))
        outcome.edited[name] = after.with_text(splice(after.text, edits))


def has_ids(item: Document) -> bool:
    """Whether kpt sent the item, and will copy comments into it."""
    return any(lookup(item.node, *ANNOTATIONS, key) for key in ID_ANNOTATIONS)


def _without_ids(item: Document) -> list[Edit]:
    from krm_setters.yaml.updating import update

    text, slot = item.source.text, slot_at(item.source.text, item.slot, ANNOTATIONS)
    if not slot:
        return []
    kept = Entries({key: value for key, value in entries_at(load(slot.node)).items() if key not in ID_ANNOTATIONS})
    return update(text, slot, kept, layouts_in(text))


class _Item:
    def __init__(self, old: Document, new: Document) -> None:
        self.old, self.new = old, new
        self.old_text, self.new_text = old.source.text, new.source.text

    def guard(self, fields: list[Field]) -> list[Edit]:
        paths = {field.path for field in fields}
        edits: list[Edit] = []
        for path in paths:
            if not any(path[:length] in paths for length in range(len(path))):
                old, new = slot_at(self.old_text, self.old.slot, path), slot_at(self.new_text, self.new.slot, path)
                if old and new:
                    edits += self._guard(old, new)
        return edits

    def _guard(self, old: Slot, new: Slot, is_other: bool = False) -> Iterator[Edit]:
        """`is_other` says that the slots are in list elements that share nothing but their index."""
        if isinstance(old.node, Alias) or isinstance(new.node, Alias):
            if type(old.node) is not type(new.node):
                raise _NeedsIdsDropped
            return
        if type(old.node) is not type(new.node) and not (_is_null(old) or _is_null(new)):
            raise _NeedsIdsDropped  # kpt fails with "wrong node kind".
        if is_other and _has_comment_above(self.old_text, old) and not _has_comment_above(self.new_text, new):
            start = entry_start(self.new_text, new)
            if starts_line(self.new_text, start):
                yield start, start, "#" + newline_of(self.new_text) + " " * new.indent
        old_comment, new_comment = comment_beside(self.old_text, old), comment_beside(self.new_text, new)
        if old_comment and old.key and _is_on_key(old) != _is_on_key(new):
            if not new_comment:
                raise _NeedsIdsDropped
            yield from self._keep_side(old, new, new_comment)
            return
        if is_block_string(new.node) and _ends_in_blank_line(value := load(new.node)):
            start, end = head_span(self.new_text, new)
            yield from ((start, end, inline(value)), (*body_span(self.new_text, new, end), ""))
            return
        if old_comment and not new_comment and self._would_mislead(old, new, old_comment, is_other):
            span = beside_span(self.new_text, new)
            if not span:
                raise _NeedsIdsDropped
            yield *span, " #"
        if isinstance(old.node, Collection):
            new_children = {child.path[-1]: child for child in child_slots(self.new_text, new)}
            for child in child_slots(self.old_text, old):
                if twin := new_children.get(child.path[-1]):
                    differs = not child.key and not is_same(load(child.node), load(twin.node))
                    yield from self._guard(child, twin, is_other or differs)

    def _would_mislead(self, old: Slot, new: Slot, comment: str, is_other: bool) -> bool:
        is_equal = isinstance(old.node, Scalar) and is_same(load(old.node), load(new.node))
        if not old.key and isinstance(old.node, Scalar) and isinstance(new.node, Scalar):
            # kpt copies to a list's scalar only if its text is the same.
            return old.node.value == new.node.value and bool(CANDIDATE.match(comment))
        return bool(CANDIDATE.match(comment)) or is_other or not is_equal

    def _keep_side(self, old: Slot, new: Slot, comment: str) -> Iterator[Edit]:
        text, value = self.new_text, load(new.node)
        start, head_end = head_span(text, new)
        end = body_span(text, new, head_end)[1]
        next_line = newline_of(text) + " " * (new.indent + 2)
        if not _is_on_key(old):
            yield start, end, f" {inline(value)} {comment}"
        elif new.node.anchor or new.node.tag:
            raise _NeedsIdsDropped
        elif isinstance(value, Text):
            yield start, end, f"{comment}{next_line}{inline(value)}"
        elif "&" in text[end : self.new.node.end_mark.index]:
            raise _NeedsIdsDropped  # The spare `#` would break an anchored block that it landed on.
        else:
            yield start, end, f"#{next_line}{inline(value)} {comment}"


def _has_comment_above(text: str, slot: Slot) -> bool:
    return any(text[line : line_end(text, line)].strip() for line in lines_above(text, slot, 0))


def _ends_in_blank_line(value: Value) -> bool:
    """As a block, such a string gains a line whenever kpt prints it above a comment."""
    return isinstance(value, Text) and value.endswith("\n\n")


def _is_null(slot: Slot) -> bool:
    return isinstance(slot.node, Scalar) and load(slot.node).kind == "null"


def _is_on_key(slot: Slot) -> bool:
    return is_block(slot.node) or is_empty(slot.node)
