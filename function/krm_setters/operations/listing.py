"""list and get: each setter, its value, and what its fields hold."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from krm_setters.diagnostics import Diagnostic, Failure, error, has_errors, reading, suggestions
from krm_setters.kube.fitting import Findings, fit, shown
from krm_setters.kube.merging import merge
from krm_setters.kube.resources import without_host_annotations
from krm_setters.kube.schemas import UNKNOWN, Schema
from krm_setters.markers.scanning import Field
from krm_setters.markers.splitting import agrees, held_text
from krm_setters.operations.field_values import FieldValues, given_for
from krm_setters.operations.partial import KnownValues
from krm_setters.package.field_types import FieldTypes
from krm_setters.package.package import Package
from krm_setters.package.recorded import recorded_in
from krm_setters.values.config import untyped
from krm_setters.values.names import NameSet, join_name, prefixes, split_name
from krm_setters.values.setters import Setters
from krm_setters.yaml.loading import load
from krm_setters.yaml.nodes import Scalar
from krm_setters.yaml.rendering import display
from krm_setters.yaml.values import Text, Value, identity, string, value_at

_TYPE_NAMES = {"integer": "int", "number": "float", "boolean": "bool", "array": "array", "object": "object"}


class Use(NamedTuple):
    field: Field
    value: Value | None  # What the setter holds in this field; None if the pattern does not tell.
    agrees: bool
    expected: Value | None  # Subpackages and selectors can give one setter several values.


class Row(NamedTuple):
    name: str
    value: Value | None
    type: str
    description: str
    is_recorded: bool
    uses: list[Use]


def list_setters(package: Package) -> tuple[list[Row], list[Diagnostic]]:
    recorded = recorded_in(package)
    problems = [*recorded.problems, *package.ignored_markers]
    if has_errors(problems):
        raise Failure(*dict.fromkeys(problems))
    fields: dict[str, list[Field]] = {}
    for field in package.fields:
        for name in dict.fromkeys(field.pattern.names):
            fields.setdefault(name, []).append(field)
    knowing: dict[str, list[Setters]] = {}
    for record in reversed(recorded.records):
        problems += [found._replace(severity="warning") for found in record.setters.problems]
        for name in _names_in(record.setters, fields):
            knowing.setdefault(name, []).append(record.setters)
    lister = _Lister(package)
    names = sorted(fields.keys() | knowing.keys())
    return [lister.row(name, fields.get(name, []), knowing.get(name, [])) for name in names], problems


def list_as_results(package: Package) -> list[Diagnostic]:
    """In the words of the catalog's list-setters."""
    rows, results = list_setters(package)
    for row in rows:
        value = "" if row.value is None else display(row.value)
        before, after = f"Name: {row.name}, Value:", f", Type: {row.type}, Count: {len(row.uses)}"
        results.append(Diagnostic("info", "setter", before if value else f"{before} ", None, (row.name,), value, after))
        results += disagreements(row)
    return results


def disagreements(row: Row) -> Iterator[Diagnostic]:
    other = "the recorded value" if row.is_recorded else "the first field"
    for field, value, is_agreed, _ in row.uses:
        if not is_agreed:
            message = f"{row.name} disagrees with {other} here" + (", where it is" if value is not None else "")
            yield Diagnostic(
                "warning", "values-differ", message, field.place, (row.name,), "" if value is None else shown(value)
            )


def get_value(package: Package, name: str) -> Value:
    rows = {row.name: row for row in list_setters(package)[0]}
    row = rows.get(name)
    if (
        row
        and row.is_recorded
        and (other := next((use for use in row.uses if not is_alike(use.expected, row.value)), None))
    ):
        message = f"{name!r} is recorded with another value for this field than for the first"
        raise Failure(error("values-differ", message, other.field.place, name))
    if row and row.value is not None and (row.is_recorded or all(use.agrees for use in row.uses)):
        return row.value
    parts = split_name(name)
    holders = ((rows.get(join_name(holder)), parts[len(holder) :]) for holder in prefixes(parts[:-1]))
    entries = [value_at(holder.value, *keys) for holder, keys in holders if holder and holder.uses]
    for value in (*entries, *(setters.get(name) for _, setters in reversed(recorded_in(package).records))):
        if value is not None:
            return value
    if not row:
        raise Failure(*unknown_setters(package, [name], rows))
    place = next((use.field.place for use in row.uses if not use.agrees), None)
    if row.value is None:
        raise Failure(error("missing-value", f"the setter {name!r} has no value", place, name))
    raise Failure(error("values-differ", f"{name!r} has no recorded value, and its fields disagree", place, name))


def unknown_setters(package: Package, names: list[str], known: Iterable[str]) -> list[Diagnostic]:
    """With the markers that are ignored, since one of them may be the reason."""
    errors = [
        error("unknown-setter", f"there is no setter {name!r}{hint or '; `krm-setters create` makes one'}", None, name)
        for name, hint in zip(names, suggestions(names, known), strict=False)
    ]
    return errors and errors + package.ignored_markers


def _names_in(setters: Setters, marked: dict[str, list[Field]]) -> Iterator[str]:
    """Those that a configuration gives or declares, less the entries of a map that is listed whole."""
    names = [name for tree in (setters.explicit, *setters.merges.trees()) for name, _ in tree.leaves()]
    declared = [*setters.declared.properties, *map(split_name, setters.declared.root.get("required", ()))]
    given = NameSet(names)
    for name in dict.fromkeys([*names, *(name for name in declared if not given.touches(name))]):
        holders = [name[:length] for length in range(1, len(name)) if join_name(name[:length]) in marked]
        if join_name(name) in marked or all((tree := setters.values.find(h)) and not tree.is_map for h in holders):
            yield join_name(name)


class _Lister:
    def __init__(self, package: Package) -> None:
        self.types, self.known, self.recorded = FieldTypes(package), KnownValues(package), recorded_in(package)

    def row(self, name: str, fields: list[Field], knowing: list[Setters]) -> Row:
        """The row has the value of the first field."""
        all_setters = [*(self.recorded.reaching(fields[0]) if fields else ()), *knowing]
        declared = next((s for setters in all_setters if (s := setters.declared.of(split_name(name))).layers), UNKNOWN)
        held = [self._held(field, name) for field in fields]
        whole = [(field, value) for field, value in zip(fields, held, strict=True) if field.pattern.sole_name]
        found = next((v for v in (*(value for _, value in whole), *held) if v is not None and v.kind != "null"), None)
        schema = self.types.at(whole[0][0].owner, whole[0][0].owner_path).over(declared) if whole else declared

        @cache
        def giver(*candidates: Setters) -> tuple[Setters | None, Value | None]:
            for setters in (*candidates, *all_setters):
                if (value := _typed(setters.part(name), declared, found if whole else None)) is not None:
                    for verb, change in () if isinstance(value, Text) else setters.merges.of(split_name(name)):
                        value = merge(verb, value, change, schema, [])
                    return setters, value
            return None, found

        uses = []
        for field, own in zip(fields, held, strict=True):
            setters, value = giver(*self.recorded.reaching(field))
            uses.append(Use(field, own, self._agrees(field, name, own, value, setters), value))
        setters, value = giver()
        kind = declared.type or (value.kind if value is not None else "")
        return Row(name, value, _TYPE_NAMES.get(kind, "str"), declared.get("description") or "", bool(setters), uses)

    def _held(self, field: Field, name: str) -> Value | None:
        with reading(field.source):
            value = without_host_annotations(load(field.slot.node), field.path)
        if field.pattern.sole_name:
            return value
        text = held_text(field.pattern, value, name, self.known.of_field(field)) if isinstance(value, Text) else None
        return None if text is None else string(text)

    def _agrees(self, field: Field, name: str, own: Value | None, value: Value | None, setters: Setters | None) -> bool:
        node = field.slot.node
        if value is None or (field.pattern.sole_name and is_alike(own, value)):
            return True
        if not field.pattern.sole_name:
            return (
                isinstance(node, Scalar)
                and isinstance(value, Text)
                and agrees(field.pattern, node.value, {name: value})
            )
        if not setters or not (given := given_for(field.pattern, setters)):
            return False
        with reading(field.source):
            old, new, findings = FieldValues(setters, self.types, self.known).decide(field, given)
        return new is old and not findings


def is_alike(left: Value | None, right: Value | None) -> bool:
    """Scalars go by their text."""
    if left is None or right is None or isinstance(left, Text):
        return left == right
    return left is right or identity(left) == identity(right)


def _typed(value: Value | None, declared: Schema, in_field: Value | None) -> Value | None:
    """The recorded value, with the type that it has in the fields."""
    if value is None:
        return None
    findings: Findings = []
    # With no field to go by, text that looks like a list is shown as the list that it would be.
    typed = fit(value if in_field is None else untyped(value), declared, in_field, findings)
    is_faithful = not isinstance(typed, Text) or typed == value or typed.kind == "boolean"
    return typed if is_faithful and not has_errors(finding for _, finding in findings) else value
