"""diff: the setters in which two packages differ, and what else differs once those are set aside."""

from collections.abc import Iterator

from krm_setters.engine.collect import Given
from krm_setters.engine.outcome import Outcome
from krm_setters.engine.splicing import Edits
from krm_setters.engine.survey import Comparison, Survey
from krm_setters.markers.fields import Field
from krm_setters.names import Name
from krm_setters.package.pipeline import KPTFILE
from krm_setters.package.snapshot import Snapshot
from krm_setters.places import Source
from krm_setters.yaml.edits import Edit
from krm_setters.yaml.scalars import quoted
from krm_setters.yaml.slots import body_span, head_span, is_block, is_block_string, is_compact


def diff(old: Snapshot, new: Snapshot) -> Outcome:
    surveys = Survey(old, Given()), Survey(new, Given())
    outcome = Outcome.joined(survey.outcome() for survey in surveys)
    outcome.diagnostics += [problem for index in outcome.indexes for problem in index.stack.missing]
    comparison = Comparison(*surveys)
    outcome.differences, varied = comparison.differences(), comparison.with_several_values()
    olds, news = (_without_values(survey, varied) for survey in surveys)
    for name in sorted(olds.keys() | news.keys()):
        if name not in olds or name not in news or olds[name].text != news[name].text:
            outcome.compared.append((olds.get(name), news.get(name)))
    return outcome


def _without_values(survey: Survey, varied: set[Name]) -> dict[str, Source]:
    """The files by their path in the package, less the records, with its pattern in each field that setters explain."""
    snapshot, edits = survey.snapshot, Edits()
    uses = ((row.name, use) for _, rows in survey.packages for row in rows.values() for use in row.uses)
    unexplained = {use.field.id for name, use in uses if not use.is_explained or name in varied}
    explained = {field.id: field for field in snapshot.fields if field.id not in unexplained}
    for id_, field in explained.items():
        if not any(holder in explained for holder in id_.enclosing()):
            edits[field.source] += _pattern_in_place(field)
    # A file in which a pattern does not fit is compared as it is.
    sources = snapshot.sources | edits.spliced([])
    records = {document.source.name for index, _ in survey.packages for document in index.stack.documents()}
    names = [source.name for source in snapshot.covered] if snapshot.is_partial else list(sources)
    return {
        "" if snapshot.is_partial else name.removeprefix(snapshot.root).lstrip("/"): sources[name]
        for name in names
        if name not in records and name.rpartition("/")[2] != KPTFILE
    }


def _pattern_in_place(field: Field) -> Iterator[Edit]:
    """Spells a field alike, whatever value and style it had."""
    text, slot = field.source.text, field.slot
    if is_compact(text, slot):
        return
    start, end = head_span(text, slot)
    pattern = str(field.pattern) if field.line else quoted(str(field.pattern))
    yield start, end, (" " if start == end else "") + pattern
    if is_block(slot.node) or is_block_string(slot.node):
        yield *body_span(text, slot, end), ""
