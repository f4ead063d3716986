"""Writes setters' values into the marked fields of a package."""

from collections import defaultdict
from functools import cache, lru_cache

from krm_setters.diagnostics import Failure, error, has_errors, warning, yaml_error
from krm_setters.markers.patterns import Pattern
from krm_setters.markers.scanning import Field
from krm_setters.markers.writing import change_marker, put_marker, why_unmarkable
from krm_setters.operations.field_values import FieldValues, Given, given_for
from krm_setters.operations.outcome import Assignment, Outcome
from krm_setters.operations.partial import KnownValues
from krm_setters.package.field_types import FieldTypes
from krm_setters.package.package import Package
from krm_setters.places import Source
from krm_setters.values.names import NameSet
from krm_setters.values.setters import Setters
from krm_setters.yaml.edits import Edit, layouts_in, replace
from krm_setters.yaml.loading import load
from krm_setters.yaml.nodes import Collection, Scalar, YamlError, parse
from krm_setters.yaml.slots import Slot, is_block_string, slot_at
from krm_setters.yaml.updating import require_value, update
from krm_setters.yaml.values import Value


def assign(package: Package, fields: list[Field], setters: Setters, known: KnownValues, skip: NameSet) -> Outcome:
    """Leaves out the fields of the setters in `skip`, whose errors are reported already."""
    assigner = _Assigner(package, setters, known, skip)
    outcome, done = assigner.outcome, assigner.done
    # Two kinds of field wait for another round: one whose marker has to move, and a merge around other marked fields.
    while fields:
        waiting = assigner.run(fields)
        if has_errors(outcome.diagnostics):
            break
        current = filter(None, (outcome.edited.get(name) or package.source(name) for name in waiting))
        fields = [field for source in current for field in package.fields_in(source) if field.key not in done]
    outcome.diagnostics += assigner.types.problems
    if assigner.merged_around and not has_errors(outcome.diagnostics):
        merged = (outcome.edited[name] for name in assigner.merged_around if name in outcome.edited)
        again = _Assigner(package, setters, known, skip)  # A second run must find nothing to change.
        again.run([field for source in merged for field in package.fields_in(source)])
        message = "an add or remove on the list or map around this field gives it another value"
        outcome.diagnostics += [
            error("conflict", message, f.place, *f.pattern.names) for f, _, _ in again.outcome.changes
        ]
    return outcome


class _Assigner:
    def __init__(self, package: Package, setters: Setters, known: KnownValues, skip: NameSet) -> None:
        self.package, self.types = package, FieldTypes(package)
        self.values = FieldValues(setters, self.types, known)
        self.given = cache(lambda pattern: None if skip.touches_any(pattern.names) else given_for(pattern, setters))
        self.layouts = lru_cache(1)(layouts_in)
        self.roots = lru_cache(1)(lambda text: list(parse(text)))
        self.outcome = Outcome()
        self.done: set[object] = set()
        self.moved: dict[object, Value] = {}  # By the key of a list: the element that had its marker.
        self.updated: list[tuple[Field, Value]] = []  # To be read back after this round.
        self.stayed: dict[int, bool] = {}  # By id, for this round: whether a field holds its value already.
        self.merged_around: dict[str, None] = {}  # The sources in which a merge has marked fields inside.

    def run(self, fields: list[Field]) -> list[str]:
        """The names of the sources that need another round."""
        work = [(field, given) for field in fields if (given := self.given(field.pattern))]
        ignored, waiting = _nested(work)
        edits: dict[Source, list[Edit]] = defaultdict(list)
        self.stayed.clear()
        again = {field.source.name: None for field in waiting.values()}
        self.merged_around |= again
        for field, given in work:
            if id(field) in waiting:
                continue
            try:
                if id(field) in ignored:
                    self._warn_if_overridden(field, given, *ignored[id(field)])
                elif isinstance(field.owner_path[-1], int) and _is_list_on_element(field, given):
                    edits[field.source] += self._move_marker(field)
                    again[field.source.name] = None
                else:
                    edits[field.source] += self._set(field, given)
            except YamlError as problem:
                self.outcome.diagnostics.append(yaml_error(field.source, problem))
            except Failure as failure:
                self.outcome.diagnostics += failure.diagnostics
        if again:
            self.done.update(field.key for field, _ in work if id(field) not in waiting)
        self.outcome.splice(edits)
        self._read_back()
        return list(again)

    def _read_back(self) -> None:
        updated, self.updated = self.updated, []
        edited = filter(None, map(self.outcome.edited.get, {field.source.name for field, _ in updated}))
        nodes = {field.key: field.slot.node for source in edited for field in self.package.scan(source).fields}
        for field, value in updated if not has_errors(self.outcome.diagnostics) else ():
            try:
                require_value(nodes.get(field.key), value, field.place.offset)
            except YamlError as problem:
                self.outcome.diagnostics.append(yaml_error(field.source, problem))

    def _set(self, field: Field, given: Given) -> list[Edit]:
        text = field.source.text
        old, new, findings = self.values.decide(field, given)
        for path, finding in findings:
            place = field.place._replace(path=field.path + path)
            self.outcome.diagnostics.append(finding._replace(place=place, setters=field.pattern.names))
        if findings and has_errors(finding for _, finding in findings):
            return []
        was = self.moved.get(field.key) if self.moved else None
        self.outcome.assignments.append(Assignment(field, new, was if was is not None or new is old else old))
        if new is old:
            return []
        if not given.keeps_entries:
            return replace(text, field.slot, new, self.layouts(text))
        self.updated.append((field, new))
        return update(text, field.slot, new, self.layouts(text))

    def _warn_if_overridden(self, field: Field, given: Given, holder: Field, holder_given: Given) -> None:
        """A marker that goes with its element needs no warning."""
        if not self._stays(field, given) and self._stays(holder, holder_given):
            message = f"this marker has no effect: it is inside the value of {holder.pattern.names[0]!r}"
            self.outcome.diagnostics.append(warning("overridden", message, field.place, *field.pattern.names))

    def _stays(self, field: Field, given: Given) -> bool:
        if id(field) not in self.stayed:
            old, new, _ = self.values.decide(field, given)
            self.stayed[id(field)] = new is old
        return self.stayed[id(field)]

    def _move_marker(self, field: Field) -> list[Edit]:
        text = field.source.text
        holder = slot_at(text, Slot(self.roots(text)[int(field.owner.address[0])]), field.slot.path[:-1])
        assert holder and isinstance(holder.node, Collection)
        if len(holder.node.children) > 1:
            reason = "it is one of several"
        else:
            reason = why_unmarkable(text, holder) or ("" if holder.key else "it has no key to carry the marker")
            reason = reason and f"the marker cannot move to the list, since {reason}"
        if reason:
            message = f"a list cannot be set on an element: {reason}. A list's marker belongs on its key"
            raise Failure(error("list-on-element", message, field.place, *field.pattern.names))
        self.moved[field._replace(path=field.path[:-1]).key] = load(field.slot.node)
        return [change_marker(field, Pattern(("",), ())), *put_marker(text, holder, field.pattern)]


def _is_list_on_element(field: Field, given: Given) -> bool:
    node = field.slot.node
    if not field.pattern.sole_name or not isinstance(node, Scalar) or is_block_string(node):
        return False
    # A string that starts with a dash is not a list where the element holds just that text.
    return given.is_list and not (node.value == given.value and node.style and not given.merges)


def _nested(work: list[tuple[Field, Given]]) -> tuple[dict[int, tuple[Field, Given]], dict[int, Field]]:
    """By id: the replaced collection around each field that has one, and the merges that have other fields inside."""
    holders = {field.key[:3]: (field, given) for field, given in work if isinstance(field.slot.node, Collection)}
    ignored, waiting = {}, {}
    resources = {key[:2] for key in holders}
    for field in (field for field, _ in work if resources and (field.source.name, field.resource.address) in resources):
        for holder, given in filter(None, map(holders.get, field.enclosing_keys())):
            if not given.is_merge:
                ignored[id(field)] = holder, given
                break
            waiting[id(holder)] = holder
    return ignored, waiting
