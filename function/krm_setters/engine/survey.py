"""The setters of every package of a run: for `list`, `get`, `diff` and `set --from`."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from krm_setters.diagnostics import Diagnostic, Failure, error, has_errors
from krm_setters.engine.collect import Given, share_out
from krm_setters.engine.finish import Operation
from krm_setters.engine.index import Index
from krm_setters.engine.outcome import Outcome
from krm_setters.engine.resolve import resolve
from krm_setters.engine.rows import Row, Rows, Use, likeness, unknown_setters
from krm_setters.engine.unused import unused_values
from krm_setters.markers.fields import Field
from krm_setters.names import Name, NameSet, join_name
from krm_setters.package.files import folders_of
from krm_setters.package.snapshot import Snapshot
from krm_setters.yaml.values import Value, value_at


class Difference(NamedTuple):
    """A setter that has two values: in two packages, or before and after a run."""

    name: Name
    package: str  # Empty if it differs alike wherever it is.
    old: Value | None
    new: Value | None
    is_secret: bool = False


class Survey:
    def __init__(self, snapshot: Snapshot, given: Given) -> None:
        """Raises Failure if a package cannot be read."""
        shares = share_out(snapshot, given)
        self.snapshot = snapshot
        indexes = [resolve(part, own) for part, own in shares.by_package]
        self.packages: list[tuple[Index, Rows]] = [(index, Rows(index)) for index in indexes]
        self._unused = unused_values(indexes, shares.left_over, in_records=False) if given.changes else []

    def outcome(self) -> Outcome:
        outcome = Outcome(self._unused)
        outcome.indexes = [index for index, _ in self.packages]
        return outcome

    def rows(self) -> list[Row]:
        """One for each setter, value and top package."""
        found = [split for index, rows in self.packages for row in rows.values() for split in by_value(row, index)]
        return sorted(found, key=lambda row: join_name(row.name))

    def value_of(self, name: Name) -> Value:
        """A setter's one value: what reaches its fields, or else what they hold. Raises Failure."""
        found = [pair for index, rows in self.packages for pair in _values_of(name, index, rows)]
        if not found:
            raise Failure(*unknown_setters(self.snapshot, [name], {name for _, rows in self.packages for name in rows}))
        values = [value for value, _ in found if value is not None]
        if not values:
            raise Failure(
                found[0][1]._replace(code="missing-value", message=f"the setter {join_name(name)!r} has no value")
            )
        for value, problem in found:
            if value is not None and likeness(value) != likeness(values[0]):
                raise Failure(problem)
        return values[0]

    def drifted_field(self, name: Name) -> Field | None:
        """The first field that does not hold a setter's recorded value."""
        found = filter(None, (rows.get(name) or rows.whole_map_around(name) for _, rows in self.packages))
        recorded = (use for row in found for use in row.uses if use.origin and not use.origin.is_outside)
        return next((use.field for use in recorded if not use.agrees), None)


def _values_of(name: Name, index: Index, rows: Rows) -> Iterator[tuple[Value | None, Diagnostic]]:
    """Each value that a package has for the setter, with the error to give if it is not the only one."""
    if problems := [*index.stack.problems, *(p for p in index.problems if NameSet(p.setters).touches(name))]:
        raise Failure(*problems)
    row, text = rows.get(name) or rows.whole_map_around(name), join_name(name)
    differs = error("values-differ", f"{text!r} has another value here than where it was first found", None, name)
    if not row:
        if setting := index.setting(name, index.layers):
            yield setting.value, differs._replace(place=setting.origin.place)
        return
    keys = name[len(row.name) :]
    if not row.uses:
        yield value_at(row.value, *keys), differs._replace(place=row.origin and row.origin.place)
    for use in row.uses:
        value = use.expected if row.origin or use.agrees else use.held
        if not row.origin and not use.agrees and value is None:
            raise Failure(differs._replace(place=use.field.place))
        yield value_at(value, *keys), differs._replace(place=use.field.place)


def by_value(row: Row, index: Index) -> list[Row]:
    """A row for each value that the setter has in a package tree, with the package that gives that value."""
    groups: dict[Hashable, list[Use]] = defaultdict(list)
    for use in row.uses:
        groups[likeness(row.value if use.expected is None else use.expected)].append(use)
    rows = []
    for uses in groups.values():
        folders = {index.stack.steps[use.giver].folder if use.giver else index.snapshot.root for use in uses}
        first = next((use for use in uses if use.giver), None)
        own = row._replace(value=first.expected, origin=first.origin) if first else row
        rows.append(own._replace(uses=uses, package=folders.pop() if len(folders) == 1 else index.snapshot.root))
    return rows or [row]


class _Key(NamedTuple):
    name: Name
    package: str  # From the top folder.


class Comparison:
    """The setters' values on two sides. With `counts_drift`, what a field holds in place of its record counts too."""

    def __init__(self, old: Survey, new: Survey, counts_drift: bool = False) -> None:
        self._olds = _values_by_package(old, new, counts_drift)
        self._news = _values_by_package(new, old, counts_drift)

    def differences(self) -> list[Difference]:
        """The setters whose values differ. One that differs alike in all its packages is given once."""
        by_name: dict[Name, list[Difference]] = defaultdict(list)
        for key in sorted(self._olds.keys() | self._news.keys()):
            left, right = self._olds.get(key, {}), self._news.get(key, {})
            # Selectors can give one setter several values in a package.
            only_left, only_right = (
                [a[k] for k in a if k not in b] or list(a.values()) for a, b in ((left, right), (right, left))
            )
            pair = next(iter(only_left), None), next(iter(only_right), None)
            by_name[key.name].append(Difference(key.name, key.package, *pair))
        found = []
        for own in by_name.values():
            if len({(likeness(d.old), likeness(d.new)) for d in own}) == 1:
                own = [own[0]._replace(package="")]
            found += [difference for difference in own if likeness(difference.old) != likeness(difference.new)]
        return found

    def with_several_values(self) -> set[Name]:
        """The setters to which selectors, or an `add`, give several values in one package. No pair explains those."""
        return {key.name for side in (self._olds, self._news) for key, values in side.items() if len(values) > 1}


def with_differences(operation: Operation) -> Operation:
    """The operation, saying also which setters it gives other values."""

    def reporting(snapshot: Snapshot) -> Outcome:
        outcome = operation(snapshot)
        if outcome.edited and not has_errors(outcome.diagnostics):
            after = snapshot.with_sources(outcome.edited.values())
            comparison = Comparison(Survey(snapshot, Given()), Survey(after, Given()), counts_drift=True)
            outcome.differences = comparison.differences()
        return outcome

    return reporting


def _values_by_package(survey: Survey, other: Survey, counts_drift: bool) -> dict[_Key, dict[Hashable, Value | None]]:
    found: dict[_Key, dict[Hashable, Value | None]] = defaultdict(dict)
    # A subpackage that the other side lacks is compared as a part of the package around it.
    shared = _packages_of(survey) & _packages_of(other)
    for index, rows in survey.packages:
        for row in rows.values():
            values = [(use, use.expected) for use in row.uses]
            values += [(use, use.held) for use in row.uses if counts_drift and not use.agrees and use.held is not None]
            uses = [(index.snapshot.package_of(use.field.resource.file), value) for use, value in values]
            for folder, value in uses or [(row.package, row.value)]:
                own = _from_top(survey, folder)
                package = next((around for around in folders_of(f"{own}/".lstrip("/")) if around in shared), own)
                found[_Key(row.name, package)][likeness(value)] = value
    return found


def _packages_of(survey: Survey) -> set[str]:
    return {_from_top(survey, folder) for folder in survey.snapshot.packages}


def _from_top(survey: Survey, folder: str) -> str:
    return folder.removeprefix(survey.snapshot.root).lstrip("/")
