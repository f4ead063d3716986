"""What an operation gives back."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from krm_setters.diagnostics import Diagnostic, yaml_error
from krm_setters.markers.scanning import Field
from krm_setters.package.package import Package
from krm_setters.places import Source
from krm_setters.values.setters import Setters
from krm_setters.yaml.edits import Edit, layouts_in, replace, splice
from krm_setters.yaml.nodes import YamlError, check_syntax
from krm_setters.yaml.rendering import abridged, inline
from krm_setters.yaml.values import Text, Value, string


class Assignment(NamedTuple):
    """A field that a setter was given for."""

    field: Field
    value: Value
    old: Value | None  # None if the field held the value already.


def change_text(old: Value, new: Value) -> str:
    """Spelt as YAML, so that a change of type shows."""
    old, new = (string(value) if isinstance(value, Text) and value.kind == "string" else value for value in (old, new))
    return f"{abridged(inline(old))} -> {abridged(inline(new))}"


class Outcome:
    """Hosts write `edited` only if there is no error."""

    def __init__(self, diagnostics: Iterable[Diagnostic] = ()) -> None:
        self.edited: dict[str, Source] = {}
        self.assignments: list[Assignment] = []
        self.diagnostics = list(diagnostics)
        self.setters: list[Setters] = []  # Those that were in play, to tell which are secret.
        self.withheld: dict[Source, tuple[int, int]] = {}  # Text in which a secret could stand in any spelling.

    @property
    def changes(self) -> list[Assignment]:
        return [assignment for assignment in self.assignments if assignment.old is not None]

    def record_difference(self, before: Package, after: Package) -> None:
        """Takes as edited each source that is new or has other text."""
        self.edited = {
            new.name: new for new in after.sources if not (old := before.source(new.name)) or old.text != new.text
        }

    def splice(self, edits: Mapping[Source, list[Edit]]) -> None:
        """An edit inside a string becomes an edit of that string."""
        pending = {source: found for source, found in edits.items() if found}
        while pending:
            deepest = max((_depth(source) for source in pending if source.holder), default=0)
            for source in [source for source in pending if not deepest or _depth(source) == deepest]:
                try:
                    text = _spliced(source.text, pending.pop(source))
                except YamlError as problem:
                    self.diagnostics.append(yaml_error(source, problem))
                    continue
                if source.holder:
                    outer, slot = source.holder
                    pending.setdefault(outer, []).extend(
                        replace(outer.text, slot, Text(text, "|"), layouts_in(outer.text))
                    )
                else:
                    self.edited[source.name] = source.with_text(text)


def _spliced(text: str, edits: list[Edit]) -> str:
    """An edit that adds or removes lines is checked, so that an unforeseen layout is refused, not broken."""
    new = splice(text, edits)
    for start, end, replacement in edits:
        if "\n" in replacement or text.find("\n", start, end) >= 0:
            try:
                check_syntax(new)
            except YamlError as problem:
                message = f"the new value does not fit the YAML around it ({problem.message})"
                raise YamlError(problem.code, message, start) from None
            break
    return new


def _depth(source: Source) -> int:
    return _depth(source.holder[0]) + 1 if source.holder else 0
