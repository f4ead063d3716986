"""Moves a marker whose value is a list from the list's only element to its key."""

from collections.abc import Iterable
from functools import lru_cache

from krm_setters.diagnostics import Diagnostic, error
from krm_setters.engine.splicing import Edits
from krm_setters.markers.editing import change_marker, put_marker, why_unmarkable
from krm_setters.markers.fields import Field
from krm_setters.markers.patterns import Pattern
from krm_setters.yaml.nodes import Collection, parse
from krm_setters.yaml.slots import Slot, slot_at


def move_to_lists(elements: Iterable[Field], problems: list[Diagnostic]) -> tuple[Edits, list[Field]]:
    """The edits, and the elements whose markers they move."""
    edits, moved = Edits(), []
    roots_of = lru_cache(1)(lambda text: list(parse(text)))
    for field in elements:
        text = field.source.text
        holder = slot_at(text, Slot(roots_of(text)[int(field.owner.address[0])]), field.slot.path[:-1])
        assert holder
        if reason := _why_unmovable(text, holder):
            message = f"a list cannot be set on an element: {reason}. A list's marker belongs on its key"
            problems.append(error("list-on-element", message, field.place, *field.pattern.names))
        else:
            edits[field.source] += [change_marker(field, Pattern(("",))), *put_marker(text, holder, field.pattern)]
            moved.append(field)
    return edits, moved


def _why_unmovable(text: str, holder: Slot) -> str | None:
    assert isinstance(holder.node, Collection)
    if len(holder.node.children) > 1:
        return "it is one of several"
    obstacle = why_unmarkable(text, holder)
    return obstacle and f"the marker cannot move to the list, since {obstacle}"
