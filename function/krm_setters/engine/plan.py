"""Step 4, plan: from the index and some fields to their new text."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from krm_setters.diagnostics import Code, error, has_errors, warning
from krm_setters.engine.field_values import Decision, FieldValues
from krm_setters.engine.index import Index
from krm_setters.engine.outcome import Assignment, Outcome
from krm_setters.engine.splicing import Edits
from krm_setters.markers.fields import Field, FieldId
from krm_setters.names import join_names
from krm_setters.places import Source
from krm_setters.yaml.edits import layouts_in, replace
from krm_setters.yaml.loading import require_value
from krm_setters.yaml.nodes import Scalar, YamlError
from krm_setters.yaml.values import Value

_Work = list[tuple[Field, Decision]]


def plan(index: Index, fields: Sequence[Field]) -> Outcome:
    planner = _Planner(index)
    work = planner.with_markers_on_lists(planner.decided(fields))
    first, *later = planner.stages(work)
    planner.write(first)
    for stage in later:
        planner.write(planner.decided(planner.found_again(field for field, _ in stage)))
    planner.read_back_lines()
    if not has_errors(planner.outcome.diagnostics):
        planner.read_back()
    planner.outcome.diagnostics += index.snapshot.types.problems
    return planner.outcome


class _Planner:
    def __init__(self, index: Index) -> None:
        self.index, self.values, self.outcome = index, FieldValues(index), Outcome(index=index)
        self._layouts = lru_cache(1)(layouts_in)
        self._elements: dict[FieldId, Value] = {}  # For each list, the element that had its marker.
        self._updated: list[tuple[Field, Value]] = []  # Lists and maps of which only some entries were written.
        self._lines: list[Field] = []  # Lines of strings that were written.
        self._inside_edits: list[Field] = []  # Fields inside a list or map that `add` or `remove` changes.

    def decided(self, fields: Iterable[Field]) -> _Work:
        if self.index.problems:
            fields = [field for field in fields if not self.index.failed.touches_any(field.pattern.names)]
        return [(field, decision) for field in fields if (decision := self.values.decide(field))]

    def found_again(self, fields: Iterable[Field]) -> list[Field]:
        """The same fields in the text as it has become. Those that have gone are left out."""
        ids, snapshot = {field.id for field in fields}, self.index.snapshot
        names = dict.fromkeys(sorted(id_.source for id_ in ids))
        sources = (self.outcome.edited.get(name) or snapshot.sources[name] for name in names)
        return [field for field in snapshot.fields_in(sources) if field.id in ids]

    def with_markers_on_lists(self, work: _Work) -> _Work:
        """The work after each marker whose value is a list has moved from the list's only element to its key."""
        elements = {field: decision.old for field, decision in work if decision.is_for_list}
        if not elements:
            return work
        from krm_setters.engine.list_markers import move_to_lists

        edits, moved = move_to_lists(elements, self.outcome.diagnostics)
        lists = {field._replace(path=field.path[:-1]): elements[field] for field in moved}
        self._elements = {field.id: element for field, element in lists.items()}
        self.outcome.edited |= edits.spliced(self.outcome.diagnostics)
        return self.decided(self.found_again([*lists, *(field for field, _ in work if field not in elements)]))

    def stages(self, work: _Work) -> list[_Work]:
        """The work from the inside out, so that `add` and `remove` see what the markers inside their list set."""
        holders = {field.id: (field, decision) for field, decision in work if type(field.slot.node) is not Scalar}
        sources = {id_.source for id_ in holders}
        heights: dict[FieldId, int] = {}
        kept: _Work = []
        for pair in work:
            field, decision = pair
            if field.source.name not in sources:
                kept.append(pair)
                continue
            around = [holders[id_] for id_ in field.id.enclosing() if id_ in holders]
            if replaced := next((holder for holder in around if holder[1].replaces_whole), None):
                self._overridden(field, decision, *replaced)
                continue
            kept.append(pair)
            if around:
                self._inside_edits.append(field)
            for height, (holder, _) in enumerate(reversed(around), 1):
                heights[holder.id] = max(height, heights.get(holder.id, 0))
        if not heights:
            return [kept]
        stages: dict[int, _Work] = defaultdict(list)
        for field, decision in kept:
            stages[heights.get(field.id, 0)].append((field, decision))
        return [stages[height] for height in sorted(stages)]

    def _overridden(self, field: Field, decision: Decision, holder: Field, of_holder: Decision) -> None:
        """Refuses a value for a field inside one that is set whole. Only a recorded one may go with its element."""
        settings = (self.index.setting(name, self.index.reaching(field)) for name in field.pattern.names)
        is_asked_for = any(setting and setting.origin.is_outside for setting in settings)
        if decision.changes and (is_asked_for or not of_holder.changes):
            message = f"this field is inside the value of {join_names(holder.pattern.names)!r}, which gives it another"
            self._refuse("conflict", f"{message}; change it there, or use `add` in an ApplySetters", field)
        elif of_holder.changes:
            message = f"this marker is deleted, since {join_names(holder.pattern.names)!r} replaces the value around it"
            self.outcome.diagnostics.append(warning("overridden", message, field.place, *field.pattern.names))

    def write(self, work: _Work) -> None:
        edits = Edits()
        for field, decision in work:
            old, new, findings, setting, _ = decision
            for path, finding in findings:
                place = field.place._replace(path=field.path + path)
                self.outcome.diagnostics.append(finding._replace(place=place, setters=field.pattern.names))
            if decision.is_refused:
                continue
            element = self._elements.get(field.id) if self._elements else None
            self.outcome.assignments.append(Assignment(field, new, element if element or new is old else old))
            if new is old:
                continue
            text = field.source.text
            try:
                if field.line:
                    self._lines.append(field)
                    node = field.slot.node
                    edits[field.source].append((node.start_mark.index, node.end_mark.index, str(new).rstrip(" \t")))
                elif setting and setting.edits:
                    from krm_setters.yaml.updating import update

                    self._updated.append((field, new))
                    edits[field.source] += update(text, field.slot, new, self._layouts(text))
                else:
                    if field.comment < field.slot.node.end_mark.index and field.slot.in_flow:
                        self._updated.append((field, new))  # Its marker is inside the text that is replaced.
                    edits[field.source] += replace(text, field.slot, new, self._layouts(text))
            except YamlError as problem:
                self._refuse(problem.code, problem.message, field)
        self.outcome.edited |= edits.spliced(self.outcome.diagnostics)

    def read_back(self) -> None:
        """Refuses what would not read back as it was meant, or what a second run would change again."""
        nodes = {field.id: field.slot.node for field in self.found_again(field for field, _ in self._updated)}
        enclosing = {id_ for field, _ in self._updated for id_ in field.id.enclosing()}
        outer = {field.id for field, _ in self._updated} & enclosing
        for field, value in self._updated:
            try:
                # An outer list's value holds the inner one's.
                if outer.isdisjoint(field.id.enclosing()):
                    require_value(nodes.get(field.id), value, 0)
            except YamlError as problem:
                self._refuse(problem.code, problem.message, field)
        for field, decision in self.decided(self.found_again(self._inside_edits)):
            if decision.changes:
                message = "an add or remove on the list or map around this field gives it another value"
                self._refuse("conflict", message, field)

    def read_back_lines(self) -> None:
        """Refuses a line that its marker would not find again, or that breaks the JSON or YAML around it."""
        if not self._lines:
            return
        from krm_setters.markers.lines import why_broken

        found = {field.id: (field, decision) for field, decision in self.decided(self.found_again(self._lines))}
        reasons: dict[Source, str | None] = {}
        for field in self._lines:
            again, decision = found.get(field.id, (None, None))
            if not again or not decision or not decision.stays:
                self._refuse("line-marker", "with this value, the marker would not find just this line again", field)
            elif field.source not in reasons:
                reason = reasons[field.source] = why_broken(field.source.text, again.source.text)
                if reason:
                    self._refuse("type-mismatch", reason, field)

    def _refuse(self, code: Code, message: str, field: Field) -> None:
        self.outcome.diagnostics.append(error(code, message, field.place, *field.pattern.names))
