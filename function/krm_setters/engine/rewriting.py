"""Rewrites every pattern and record that names a setter, for `rename` and `delete`."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from krm_setters.diagnostics import Diagnostic, Failure, error, has_errors
from krm_setters.engine.collect import Given
from krm_setters.engine.drift import new_drift
from krm_setters.engine.outcome import Outcome
from krm_setters.engine.resolve import resolve
from krm_setters.engine.rows import Rows, unknown_setters
from krm_setters.engine.splicing import Edits
from krm_setters.markers.editing import change_marker, marker_report
from krm_setters.markers.fields import Field
from krm_setters.markers.patterns import Pattern, Placeholder
from krm_setters.names import Name, join_name
from krm_setters.package.record_editor import RecordEditor, edit_records
from krm_setters.package.renaming import Renaming
from krm_setters.package.snapshot import Snapshot
from krm_setters.places import Place
from krm_setters.setters.layer import Layer
from krm_setters.yaml.values import string

_Holder = TypeVar("_Holder", Field, Layer)
# What takes a placeholder's place in a field's marker, or in a layer's derived value. None if that cannot be told.
Replacement = Callable[[Placeholder, _Holder], str | Placeholder | None]


def in_each_package(
    snapshot: Snapshot, old: Name, new: Name | None, change: Callable[["Rewriter"], Outcome]
) -> Outcome:
    """Makes a change in each package that has the setter."""
    rewriters = [Rewriter(part, old, new) for part in snapshot.parts]
    if not any(rewriter.has_setter for rewriter in rewriters):
        return Outcome(unknown_setters(snapshot, [old], [name for rewriter in rewriters for name in rewriter.rows]))
    return Outcome.joined(change(rewriter) for rewriter in rewriters if rewriter.has_setter)


class Rewriter:
    def __init__(self, snapshot: Snapshot, old: Name, new: Name | None) -> None:
        self.snapshot, self.index = snapshot, resolve(snapshot, Given())
        self.rows = Rows(self.index)
        row = self.rows.get(old)
        self.renaming = Renaming(old, new, takes_entries=not row or row.is_map)

    def is_recorded(self, name: Name) -> bool:
        return any(layer.knows(name) for layer in self.index.layers)

    @property
    def has_setter(self) -> bool:
        old = self.renaming.old
        return bool(
            self.rows.whole_map_around(old) or any(map(self.renaming.covers, self.rows)) or self.is_recorded(old)
        )

    def refusals(self) -> Iterator[Diagnostic]:
        old, new, _ = self.renaming
        yield from self.index.stack.missing
        if self.snapshot.is_partial and self.is_recorded(old):
            message = f"other files may use the recorded {join_name(old)!r}; give the folder as the path"
            yield error("name-in-use", message)
        for row in filter(None, map(self.rows.whole_map_around, filter(None, (old, new)))):
            message = f"this would change the map {join_name(row.name)!r}, which is set whole here"
            yield error("name-in-use", message, row.uses[0].field.place)

    def rewrite(
        self,
        in_field: Replacement[Field],
        in_record: Replacement[Layer],
        prepare: Callable[[RecordEditor], object] | None = None,
    ) -> Outcome:
        outcome, edits = Outcome(self.snapshot.ignored_markers, self.index), Edits()
        for field in self.snapshot.fields:
            if any(map(self.renaming.covers, field.pattern.names)):
                pattern = self._rewritten(field.pattern, in_field, field, field.place)
                # Several lines may share a marker.
                if (edit := change_marker(field, pattern)) not in edits[field.marker_source][-1:]:
                    edits[field.marker_source].append(edit)
                outcome.diagnostics.append(marker_report(pattern, field.place, field.pattern.names))

        def change_record(record: RecordEditor) -> None:
            if prepare:
                prepare(record)
            for change in record.layer.changes:
                is_affected = change.pattern and any(map(self.renaming.covers, change.pattern.names))
                if change.pattern and is_affected and record.derived.get(change.name) is not None:
                    pattern = self._rewritten(change.pattern, in_record, record.layer, change.origin.place)
                    record.derived.put(change.name, string(str(pattern)))
            self.renaming.apply_to(record)

        marked = self.snapshot.with_sources(edits.spliced(outcome.diagnostics).values())
        if not has_errors(outcome.diagnostics):
            after = edit_records(marked, self.index.layers, change_record)
            outcome.diagnostics += self._read_back(after)
            outcome.edited = after.changed_from(self.snapshot)
        return outcome

    def _rewritten(
        self, old: Pattern, replacement: Replacement[_Holder], holder: _Holder, place: Place | None
    ) -> Pattern:
        parts = {p: replacement(p, holder) if self.renaming.covers(p.name) else p for p in old.placeholders}
        new = old.substituted(lambda placeholder: parts[placeholder] or "")
        name = join_name(self.renaming.old)
        if None in parts.values():
            message = f"cannot tell what text to leave for {name!r} here; apply values first"
            raise Failure(error("ambiguous-pattern", message, place, self.renaming.old))
        if new.placeholders and isinstance(holder, Field) and not new.is_writable:
            message = f"a marker cannot hold the text that would stand for {name!r} here; change the marker by hand"
            raise Failure(error("ambiguous-pattern", message, place, self.renaming.old))
        return new

    def _read_back(self, after: Snapshot) -> Iterator[Diagnostic]:
        """Refuses the change if the old name still has a value, or if `apply` would now set a field otherwise."""
        index, (old, _, takes_entries) = resolve(after, Given()), self.renaming
        setting = index.setting(old, index.layers, takes_entries)
        if setting and not (self.renaming.new and self.renaming.covers(self.renaming.new)):
            message = f"{join_name(old)!r} is part of a value that is given whole; change it there"
            yield error("name-in-use", message, setting.origin.place)
        yield from new_drift(self.index, index)
