"""Works out derived values, and values that follow a marked field, in the order of one graph."""

from collections.abc import Iterator
from typing import NamedTuple

from krm_setters.diagnostics import Code, error
from krm_setters.engine.field_values import FieldValues
from krm_setters.engine.filling import text_for
from krm_setters.engine.index import Index, Reach
from krm_setters.limits import MAX_COMPUTED_CHARS
from krm_setters.markers.fields import Field
from krm_setters.markers.filters import Unfit
from krm_setters.markers.patterns import Pattern
from krm_setters.names import Name, NameSet, join_name, join_names
from krm_setters.package.links import FieldFinder
from krm_setters.setters.changes import Change
from krm_setters.setters.config import untyped
from krm_setters.setters.layer import Layer, setter_error
from krm_setters.yaml.values import UNTYPED, Text


class _Node(NamedTuple):
    layer: Layer
    position: int

    @property
    def change(self) -> Change:
        return self.layer.changes[self.position]


class _Uncomputable(Exception):
    def __init__(self, code: Code, reason: str) -> None:
        self.code, self.reason = code, reason


def compute_values(index: Index, finder: FieldFinder) -> None:
    nodes = [_Node(layer, position) for layer in index.layers for position in range(len(layer.changes))]
    fields = {node: field for node in nodes if (field := finder.holding(node.change))}
    computed = [node for node in nodes if (node.change.pattern or node in fields) and not _is_overridden(node)]
    if not computed:
        return
    values, failed = FieldValues(index), NameSet(name for problem in index.problems for name in problem.setters)
    for node in _in_order(index, computed, fields):
        change = node.change
        try:
            if node in fields:
                index.compute(*node, [_following(change, fields[node], values)])
            elif change.pattern and failed.touches_any(change.pattern.names):
                # Its input's error is reported, and its own fields need not add to that.
                failed.add(change.name)
            elif change.pattern:
                index.compute(*node, _derived(index, node.layer, change, change.pattern))
        except _Uncomputable as problem:
            failed.add(change.name)
            index.problems.append(setter_error(problem.code, problem.reason, change))


def _is_overridden(node: _Node) -> bool:
    return node.layer.is_overridden(node.position)


def _in_order(index: Index, nodes: list[_Node], fields: dict[_Node, Field]) -> list[_Node]:
    """Each value after those that it is made from. None of them, if there is a cycle."""
    from graphlib import CycleError, TopologicalSorter

    needs: dict[_Node, list[_Node]] = {node: [] for node in nodes}
    for node in nodes:
        field = fields.get(node)
        pattern, reach = (field.pattern, index.reaching(field)) if field else (node.change.pattern, (node.layer,))
        assert pattern
        inputs = (other for name in pattern.names for other in _giving(name, reach, pattern.takes_entries))
        # A field that is marked with the very setter that is read from it is no cycle: it stays as it is.
        needs[node] = [o for o in inputs if o in needs and not (o == node and field and pattern.sole_name)]
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as cycle:
        changes = [node.change for node in reversed(cycle.args[1])]
        message = f"values form a cycle: {' -> '.join(join_name(change.name) for change in changes)}"
        index.problems.append(error("cycle", message, changes[0].origin.place, *(node.change.name for node in nodes)))
        return []


def _giving(name: Name, reach: Reach, takes_entries: bool) -> Iterator[_Node]:
    """The changes that a setter's value is made of, in the layer that wins."""
    for layer in reversed(reach):
        nodes = [_Node(layer, position) for position in layer.positions(name)]
        for node in nodes:
            pattern, depth = node.change.pattern, len(node.change.name) - len(name)
            # `project` and `project.number` may be two scalars, one derived from the other.
            if depth == 0 or (takes_entries if depth > 0 else not pattern or pattern.sole_name):
                yield node
        if any(node.change.gives_value and node.change.name == name for node in nodes):
            return


def _following(change: Change, field: Field, values: FieldValues) -> Change:
    """The change with the value that its field will have. The plan reports it if that has none."""
    decision = values.decide(field)
    if not decision or not decision.changes:
        return change
    is_text = isinstance(change.value, Text) and change.value.style == UNTYPED
    return change._replace(value=untyped(decision.new) if is_text else decision.new)


def _derived(index: Index, layer: Layer, change: Change, pattern: Pattern) -> list[Change]:
    settings = {name: index.setting(name, (layer,), pattern.takes_entries) for name in pattern.names}
    if lacking := [name for name, setting in settings.items() if not setting]:
        raise _Uncomputable("missing-value", f"it is derived from {join_names(lacking)}, which has no value")
    plain = change._replace(pattern=None)
    if pattern.sole_name and (setting := settings[pattern.sole_name]):
        edits = [edit._replace(name=change.name + edit.name) for edit in setting.edits]
        return edits if setting.value is None else [plain._replace(value=setting.value), *edits]
    try:
        texts = {p: text_for(p, s, index, (layer,)) for p in pattern.placeholders if (s := settings[p.name])}
    except Unfit as problem:
        raise _Uncomputable("type-mismatch", str(problem)) from None
    if sum(len(texts[placeholder]) for placeholder in pattern.placeholders) > MAX_COMPUTED_CHARS:
        raise _Uncomputable("limit", f"its value is past the limit of {MAX_COMPUTED_CHARS:,} characters")
    text = pattern.fill(texts)
    return [plain._replace(value=Text(text, UNTYPED))]
