"""delete: removes a setter from markers and records. Its text stays in longer patterns, and no field changes."""

from collections.abc import Iterator
from contextlib import suppress

from krm_setters.diagnostics import Diagnostic, error
from krm_setters.engine.filling import text_for
from krm_setters.engine.outcome import Outcome
from krm_setters.engine.partial_patterns import KnownValues
from krm_setters.engine.rewriting import Rewriter, in_each_package
from krm_setters.markers.fields import Field
from krm_setters.markers.filters import Unfit
from krm_setters.markers.patterns import Placeholder
from krm_setters.names import Name, join_name
from krm_setters.package.record_editor import RecordEditor
from krm_setters.package.snapshot import Snapshot
from krm_setters.secrets.detecting import Secrets
from krm_setters.setters.layer import Layer
from krm_setters.yaml.values import Text


def delete(snapshot: Snapshot, name: Name) -> Outcome:
    return in_each_package(snapshot, name, None, _delete)


def _delete(rewriter: Rewriter) -> Outcome:
    index, known = rewriter.index, KnownValues(rewriter.index)
    if problems := [*rewriter.refusals(), *_exposures(rewriter)]:
        return Outcome(problems, index)

    def in_field(placeholder: Placeholder, field: Field) -> str | None:
        return "" if all(map(rewriter.renaming.covers, field.pattern.names)) else known.held(field, placeholder)

    def in_record(placeholder: Placeholder, layer: Layer) -> str | None:
        setting = index.setting(placeholder.name, (layer,), takes_entries=bool(placeholder.filters))
        with suppress(Unfit):
            return setting and text_for(placeholder, setting, index, (layer,))
        return None

    def keep_copies(record: RecordEditor) -> None:
        """A value that is made only from the setter becomes a value of its own, with its type."""
        for change in record.layer.changes:
            inputs, goes = change.pattern.names if change.pattern else (), rewriter.renaming.covers
            if inputs and all(map(goes, inputs)) and not goes(change.name):
                row, setting = rewriter.rows.get(change.name), index.setting(change.name, (record.layer,))
                if setting:
                    value = row.value if row and setting.edits else setting.value
                    record.derived.drop(change.name)
                    record.data.put(change.name, Text("") if value is None else value)

    return rewriter.rewrite(in_field, in_record, keep_copies)


def _exposures(rewriter: Rewriter) -> Iterator[Diagnostic]:
    """Refuses to leave a secret's text in a pattern, where it is no longer known to be one, except in a Secret."""
    index, renaming = rewriter.index, rewriter.renaming
    secrets = Secrets([index.snapshot], ())
    if not secrets.names.touches(renaming.old):
        return
    patterns = [(c.pattern, c.origin.place) for layer in index.layers for c in layer.changes if c.pattern]
    for field in index.snapshot.fields:
        if not secrets.data.holds(field.place) and not all(map(renaming.covers, field.pattern.names)):
            patterns.append((field.pattern, field.place))
    for pattern, place in patterns:
        if any(map(renaming.covers, pattern.names)):
            text = join_name(renaming.old)
            message = f"the secret value of {text!r} would stay in this pattern; delete its other setters first"
            yield error("name-in-use", message, place, renaming.old)
