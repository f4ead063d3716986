"""Turns edits into new sources. An edit inside a string becomes an edit of that string."""

from collections import defaultdict

from krm_setters.diagnostics import Diagnostic, yaml_error
from krm_setters.places import Source
from krm_setters.yaml.edits import Edit, layouts_in, replace, splice
from krm_setters.yaml.nodes import YamlError, check_syntax
from krm_setters.yaml.values import Text


class Edits(defaultdict[Source, list[Edit]]):
    def __init__(self) -> None:
        super().__init__(list)

    def spliced(self, problems: list[Diagnostic]) -> dict[str, Source]:
        """The edited sources by name. One that would break is left out, and reported."""
        edited = {}
        for depth in range(max(map(_depth, self), default=0), -1, -1):
            for source in [source for source, edits in self.items() if edits and _depth(source) == depth]:
                try:
                    edits, is_text = self[source], source.shape == "text"
                    text = splice(source.text, edits, is_yaml=False) if is_text else _checked_splice(source.text, edits)
                except YamlError as problem:
                    problems.append(yaml_error(source, problem))
                    continue
                if source.holder:
                    outer, slot = source.holder
                    self[outer] += replace(outer.text, slot, Text(text, "|"), layouts_in(outer.text))
                else:
                    edited[source.name] = source.with_text(text)
        return edited


def _checked_splice(text: str, edits: list[Edit]) -> str:
    """Splices, and parses the result if lines come or go, so that an unforeseen layout is refused and not broken."""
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
