"""set: records values where the package keeps them, then applies."""

from collections import Counter
from collections.abc import Iterator, Sequence

from krm_setters.diagnostics import Diagnostic, error, has_errors, warning
from krm_setters.operations.listing import Row, list_setters, unknown_setters
from krm_setters.operations.outcome import Outcome
from krm_setters.operations.recorder import Recorder, whole_setter
from krm_setters.operations.render import render
from krm_setters.package.field_types import FieldTypes
from krm_setters.package.package import Package
from krm_setters.package.recorded import Record, recorded_in
from krm_setters.package.recording import edit_records, homes_of, with_a_record
from krm_setters.values.config import Argument
from krm_setters.values.names import NameSet, join_name, prefixes, split_name
from krm_setters.yaml.values import Entries, Text


def set_values(package: Package, arguments: Sequence[Argument], image: str | None) -> Outcome:
    rows = {row.name: row for row in list_setters(package)[0]}
    if problems := list(_refusals(package, [argument.name for argument in arguments], rows)):
        return Outcome(problems)
    recorded = _record(with_a_record(package, image), arguments, rows, problems)
    # These are changed and not replaced. A merge that changes nothing keeps the comments of the entries that stay.
    wholes = ((join_name(whole_setter(split_name(name), rows)), name, verb) for name, verb, _ in arguments)
    changed = [rows[w] for w, name, verb in wholes if w in rows and rows[w].uses and (w != name or verb != "replace")]
    merges = [Argument(row.name, "remove", Text("[]")) for row in changed]
    outcome = Outcome() if has_errors(problems) else render(recorded, merges, recorded_in(package))
    outcome.setters += [record.setters for record in recorded_in(recorded).records]
    problems += _set_back(recorded, outcome, NameSet(split_name(argument.name) for argument in arguments))
    problems += _newly_overridden(recorded, [row for row in changed if not row.is_recorded])
    problems += _left_behind(package, {argument.name for argument in arguments})
    if not has_errors([*problems, *outcome.diagnostics]):
        problems += _undone(recorded.with_edits(outcome.edited), arguments)
    if has_errors(outcome.diagnostics):
        outcome.diagnostics = [_on_disk(found, package, recorded) for found in outcome.diagnostics]
    outcome.diagnostics += problems
    outcome.record_difference(package, recorded.with_edits(outcome.edited))
    return outcome


def _refusals(package: Package, names: list[str], rows: dict[str, Row]) -> Iterator[Diagnostic]:
    recorded, unknown = recorded_in(package), []
    for name in dict.fromkeys(names):
        for pattern, place in filter(None, (setters.derived.get(split_name(name)) for _, setters in recorded.own)):
            yield error("invalid-value", f"{name} is derived from {', '.join(pattern.names)}; set that", place)
        holders = (rows.get(join_name(holder)) for holder in prefixes(split_name(name)))
        is_listed = name in rows or any(row and row.type == "object" for row in holders)
        if not is_listed and not any(setters.knows(name) for _, setters in recorded.records):
            unknown.append(name)
    yield from unknown_setters(package, unknown, rows)


def _record(
    package: Package, arguments: Sequence[Argument], rows: dict[str, Row], problems: list[Diagnostic]
) -> Package:
    wholes = (join_name(whole_setter(split_name(argument.name), rows)) for argument in arguments)
    homes, types = [_homes(package, name) for name in wholes], FieldTypes(package)

    def write(index: int, record: Record, document: Entries) -> None:
        recorder = Recorder(record.setters, document, rows, types)
        for argument in (argument for argument, home in zip(arguments, homes, strict=True) if index in home):
            name = argument.name
            for _, found in recorder.record(argument):
                row = rows.get(join_name(whole_setter(split_name(name), rows)))
                use = min(row.uses, key=lambda use: use.agrees, default=None) if row else None
                place = use.field.place if use else None
                problems.append(found._replace(message=f"setter {name}: {found.message}", place=place, setters=(name,)))

    return edit_records(package, write)


def _homes(package: Package, name: str) -> list[int]:
    """For one file, not the records whose selectors leave it out."""
    recorded = recorded_in(package)
    homes = homes_of(name, recorded)
    fields = (field for field in package.fields if name in field.pattern.names) if package.is_partial else ()
    reaching = {setters for field in fields for setters in recorded.reaching(field)}
    return [index for index in homes if recorded.own[index].setters in reaching] or homes


def _left_behind(package: Package, names: set[str]) -> Iterator[Diagnostic]:
    for source in package.sources:
        fields = () if package.covers(source) else package.scan(source).fields
        if field := next((field for field in fields if not names.isdisjoint(field.pattern.names)), None):
            yield warning("render-again", "this file uses the setter too; `apply` the folder to set it", field.place)


def _undone(package: Package, arguments: Sequence[Argument]) -> Iterator[Diagnostic]:
    """A recorded `add` or `remove` under another name, such as the map's, may outvote the change."""
    counts = Counter(split_name(argument.name)[0] for argument in arguments)
    merges = [a for a in arguments if a.verb != "replace" and counts[split_name(a.name)[0]] == 1]
    if merges and any(any(setters.merges.trees()) for _, setters in recorded_in(package).own):
        message = "a recorded add or remove undoes this change; take that out of the configuration"
        yield from (error("conflict", message, field.place) for field, _, _ in render(package, merges).changes)


def _set_back(package: Package, outcome: Outcome, named: NameSet) -> Iterator[Diagnostic]:
    recorded = recorded_in(package)
    own = {document.source.name for _, setters in recorded.own if (document := setters.config.document)}
    for field, _, _ in outcome.changes:
        name = recorded.name_at(field.source.name, field.resource, field.path) if field.source.name in own else None
        if name and named.touches(name):
            message = f"this value is itself marked, and would be set back; set {field.pattern.names[0]} instead"
            yield error("invalid-value", message, field.place)


def _newly_overridden(package: Package, rows: list[Row]) -> Iterator[Diagnostic]:
    """Where `add` and `remove` cannot be recorded, the whole list or map is."""
    whole = [row for row in rows if any(setters.get(row.name) is not None for _, setters in recorded_in(package).own)]
    names = {use.field.key[:3]: row.name for row in whole for use in row.uses}
    for field in package.fields if names else ():
        for name in filter(None, map(names.get, field.enclosing_keys())):
            message = (
                f"this marker has no effect now that {name!r} is recorded whole; `add` in an ApplySetters avoids that"
            )
            yield warning("overridden", message, field.place, *field.pattern.names)


def _on_disk(diagnostic: Diagnostic, before: Package, after: Package) -> Diagnostic:
    """Nothing is written after an error, so a line that only the new record has means nothing to the user."""
    if place := diagnostic.place:
        old, new = before.source(place.source.name), after.source(place.source.name)
        if new is not old and new and (not old or old.text.count("\n") != new.text.count("\n")):
            return diagnostic._replace(place=place._replace(offset=-1))
    return diagnostic
