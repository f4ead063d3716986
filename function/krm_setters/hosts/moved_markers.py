"""Refuses the markers that kpt moved when it read a file, before any function saw them, wherever that shows."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from krm_setters.diagnostics import Diagnostic, error
from krm_setters.engine.outcome import Outcome
from krm_setters.hosts.kpt_habits import has_ids
from krm_setters.kube.resources import ID_ANNOTATIONS, documents_in
from krm_setters.markers.fields import Field
from krm_setters.markers.patterns import names_marked_in
from krm_setters.package.snapshot import Snapshot
from krm_setters.yaml.loading import load, unpacked
from krm_setters.yaml.nodes import YamlError
from krm_setters.yaml.slots import line_end, line_start, slot_at
from krm_setters.yaml.values import Text, Value, entries_at

_ENDS_IN_PROPERTIES = r"[^#]*[:-]( +[&!][^\s#]*)+\s*"


def moved_markers(snapshot: Snapshot, outcome: Outcome) -> Iterator[Diagnostic]:
    yield from _past_an_anchor(outcome)
    yield from _off_a_bare_dash(snapshot, outcome)


def _past_an_anchor(outcome: Outcome) -> Iterator[Diagnostic]:
    """kpt moves the marker of `key: &anchor # marker` to the first entry below, or after a null to the next field."""
    items = lru_cache(1)(lambda source: {item.resource.address: item for item in documents_in(source)})
    suspects = {name for name, source in outcome.edited.items() if "&" in source.text or "!" in source.text}
    if not suspects:
        return
    for field, value, old in outcome.changes:
        if (
            field.source.holder
            or field.source.name not in suspects
            or not re.fullmatch(_ENDS_IN_PROPERTIES, _line_above(field))
        ):
            continue
        item = items(field.source).get(field.resource.address)
        if not item or not has_ids(item) or old is None:
            continue
        paths = (field.path, field.path[:-1], field.path[:-2])
        nodes = (slot.node for path in paths if (slot := slot_at(field.source.text, item.slot, path)))
        line = field.source.position(field.comment)[0] - 2  # Of the line above, counted as libyaml does.
        above = next((node for node in nodes if node.start_mark.line == line and (node.anchor or node.tag)), None)
        if not above or (field.pattern.sole_name and _may_be_meant_for(load(above), value, old)):
            message = "kpt may have moved this marker here from after the anchor or tag above; remove that, use"
            yield error("moved-marker", f"{message} flow style, or put another entry first", field.place)


def _line_above(field: Field) -> str:
    start = line_start(field.source.text, field.comment)
    return field.source.text[line_start(field.source.text, max(start - 1, 0)) : start]


def _may_be_meant_for(holder: Value, value: Value, old: Value) -> bool:
    """Whether the value fits the anchored list or map, and has not just the keys of the field that has its marker."""
    with suppress(YamlError):
        new, was = unpacked(value), unpacked(old)
        if not isinstance(new, Text) and new.kind == holder.kind:
            keys = entries_at(new).keys()
            return keys.isdisjoint(entries_at(was)) or not keys.isdisjoint(entries_at(holder))
    return False


def _off_a_bare_dash(snapshot: Snapshot, outcome: Outcome) -> Iterator[Diagnostic]:
    """kpt moves the marker of `- # marker` to a line of its own above a dash, where it would set nothing."""
    for problem in snapshot.ignored_markers:
        place = problem.place
        if problem.code != "bad-marker" or not place or place.path or place.offset is None:
            continue
        text = place.source.text
        end = line_end(text, place.offset)
        names = names_marked_in(text[place.offset : end])
        is_given = any(index.setting(name, index.layers) for index in outcome.indexes for name in names)
        if is_given and re.compile(r"\s*-\s").match(text, end) and any(key in text for key in ID_ANNOTATIONS):
            yield error("moved-marker", "kpt may have moved this marker off a bare dash; put it after the value", place)
