"""Spells values as YAML text."""

from typing import NamedTuple

from krm_setters.yaml.nodes import Mapping, Node, descendants
from krm_setters.yaml.scalars import can_be_literal, can_be_plain, is_ambiguous, quoted
from krm_setters.yaml.slots import content_column, is_block
from krm_setters.yaml.values import CORE_TAG, UNTYPED, Entries, Items, Text, Value, string

_LONGEST_SIMPLE_KEY = 1000  # libyaml looks no further than 1024 characters for a key's colon.


class Layout(NamedTuple):
    """How a document indents."""

    step: int = 2  # A map under its key.
    dash: int = 0  # A list under its key.
    literals: bool = True  # Whether multi-line strings may be literal blocks.


def layout_of(text: str, root: Node) -> Layout:
    """The indentation of the first nested map and the first nested list."""
    found: dict[str, int] = {}
    for node in descendants(root):
        if isinstance(node, Mapping):
            for key, child in zip(node.children[::2], node.children[1::2], strict=True):
                if is_block(child):
                    name = "step" if isinstance(child, Mapping) else "dash"
                    found.setdefault(name, content_column(text, child) - key.start_mark.column)
        if len(found) == 2:
            break
    return Layout(max(found.get("step", 2), 1), max(found.get("dash", 0), 0))


def inline(value: Value, in_flow: bool = False) -> str:
    """On one line, with lists and maps in flow style."""
    if isinstance(value, Text):
        return _tagged(value, spell(value, in_flow))
    if isinstance(value, Items):
        return _tagged(value, "[" + ", ".join([inline(item, True) for item in value]) + "]")
    return _tagged(value, "{" + ", ".join([inline_entry(key, item) for key, item in value.items()]) + "}")


def inline_entry(key: str, value: Value) -> str:
    return f"{spell_key(key, True)}: {inline(value, True)}"


def spell(value: Text, in_flow: bool, quotes: str = "") -> str:
    """A scalar on one line. A string takes `quotes` if any are given."""
    if value.kind != "string":
        return str(value) or "null"
    style = quotes or ('"' * is_ambiguous(value) if value.style in (UNTYPED, "|") else value.style)
    return str(value) if not style and can_be_plain(value, in_flow) else quoted(value, style)


def spell_key(key: str, in_flow: bool = False) -> str:
    spelt = spell(key if isinstance(key, Text) else string(key), in_flow)
    return spelt if len(spelt) < _LONGEST_SIMPLE_KEY else f"? {spelt} " if in_flow else f"? {spelt}\n"


def literal(text: str, indent: int, style: str = "|") -> tuple[str, list[str]]:
    """The header and lines of a block string that stands `indent` columns inside its key or dash."""
    chomping = "+" if text.endswith("\n\n") else "" if text.endswith("\n") else "-"
    indicator = str(indent) if text.lstrip("\n").startswith(" ") else ""
    return style + indicator + chomping, indented(text.removesuffix("\n").split("\n"), indent)


def indented(lines: list[str], columns: int) -> list[str]:
    margin = " " * columns
    return [margin + line if line else line for line in lines]


def block(value: Items | Entries, layout: Layout) -> list[str]:
    """The lines of a list or map that is not empty, from column 0."""
    lines: list[str] = []
    for key, item in value.items() if isinstance(value, Entries) else ((None, item) for item in value):
        lines += item.above
        head, body = _head_and_body(item, layout, key is not None)
        label = "-" if key is None else f"{spell_key(key)}:"
        if key is None and not head and not item.beside:
            # A map or list starts beside its dash, so the comments above its first line go above the dash.
            first = next(index for index, line in enumerate(body) if not line.lstrip().startswith("#"))
            lines += [*map(str.lstrip, body[:first]), "-" + body[first][1:], *body[first + 1 :]]
        else:
            lines += " ".join(filter(None, (label, head, item.beside))).split("\n") + body
    return lines


def _head_and_body(value: Value, layout: Layout, under_key: bool) -> tuple[str, list[str]]:
    indent = layout.step if under_key else 2
    if isinstance(value, Text):
        # With `|+`, the blank lines that follow in the document would become part of the string.
        if layout.literals and "\n" in value and can_be_literal(value) and not value.endswith("\n\n") and indent < 10:
            header, lines = literal(value, indent)
            return _tagged(value, header), lines
    elif value:
        indent = layout.dash if under_key and isinstance(value, Items) else indent
        return _tagged(value, "").rstrip(), indented(block(value, layout), indent)
    return inline(value), []


def _tagged(value: Value, spelt: str) -> str:
    if not value.tag:
        return spelt
    tag = value.tag.replace(CORE_TAG, "!!")
    return f"{tag} {spelt}" if tag.startswith("!") else f"!<{tag}> {spelt}"


def document(value: Value, layout: Layout | None = None) -> str:
    if isinstance(value, Text) or not value:
        return inline(value) + "\n"
    return "\n".join(block(value, layout or Layout())) + "\n"


def display(value: Value) -> str:
    """For people: a scalar bare, a list or map on one line."""
    return str(value) if isinstance(value, Text) else inline(value)
