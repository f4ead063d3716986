"""Gives a value the types of the field that it is for."""

from collections.abc import Callable

from krm_setters.diagnostics import Code, Diagnostic, Severity
from krm_setters.kube.identity import repeated_elements
from krm_setters.kube.schemas import Schema
from krm_setters.yaml.loading import as_collection, read_collection
from krm_setters.yaml.nodes import YamlError
from krm_setters.yaml.paths import Path
from krm_setters.yaml.scalars import BOOLEANS, is_ambiguous, plain_kind, quoted
from krm_setters.yaml.spelling import display
from krm_setters.yaml.values import UNTYPED, Entries, Items, Text, Value, items_at, string, to_data, value_at

Findings = list[tuple[Path, Diagnostic]]  # Each with its path inside the value, and no place yet.

NOUNS = {
    "string": "a string",
    "integer": "an integer",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a map",
    "int-or-string": "an integer or a string",
    "quantity": "a quantity",
    "null": "null",
}
_HOW_TO_WRITE = {
    "array": "; write a list as [a, b], or one `- a` to a line",
    "object": "; write a map as {key: value}, or one `key: value` to a line",
}
_DECLARE = "declare the type under `schema` in an ApplySetters"


def shown(value: Value) -> str:
    return quoted(display(value))


def fit(value: Value, schema: Schema, old: Value | None, findings: Findings, is_entry: bool = False) -> Value:
    """A typed copy of the value, for a field that holds `old`. `is_entry` says that the field is inside a map."""
    return _fit(value, schema, None if is_entry and old is not None and old.kind == "null" else old, findings, ())


def _fit(value: Value, schema: Schema, old: Value | None, findings: Findings, path: Path) -> Value:
    def report(severity: Severity, code: Code, message: str, sequel: str = "") -> None:
        findings.append((path, Diagnostic(severity, code, message, value=shown(value), sequel=sequel)))

    wanted = schema.type
    if not wanted and old is not None and (not path or (isinstance(value, Text) and value.style == UNTYPED)):
        wanted = None if isinstance(old, Text) else old.kind
    if isinstance(value, Text):
        if value.tag or (value.kind == "null" and _takes_null(schema, path)):
            return value
        try:
            held = _held_collection(value, wanted, old)
        except YamlError as problem:
            report("error", problem.code, f"{problem.message}, in the value")
            return value
        if held is not None:
            return _fit(held, schema, old, findings, path).in_place_of(value)
        was = (old.kind, bool(old.style)) if isinstance(old, Text) else ("null", False)
        fitted = _fit_scalar(str(value), value.style, wanted, *was)
        if fitted is not None:
            if not wanted and (
                doubt := _warn_guessed_type(fitted, *was)
                if value.style == UNTYPED
                else _warn_retyped_entry(fitted, old)
            ):
                report("warning", *doubt)
            return fitted.in_place_of(value)
    elif wanted in (None, value.kind):
        return _fit_children(value, schema, old, findings, path)
    expected = str(wanted)
    report("error", "type-mismatch", f"expected {NOUNS.get(expected, expected)}, got", _HOW_TO_WRITE.get(expected, ""))
    return value


def _takes_null(schema: Schema, path: Path) -> bool:
    return bool(schema.get("nullable") or (path and schema.type != "string"))


def _held_collection(value: Text, wanted: str | None, old: Value | None) -> Items | Entries | None:
    """The list or map in a text, if the schema or the field asks for one. A null field takes either."""
    if wanted in ("array", "object"):
        if not value.strip():
            return Items() if wanted == "array" else Entries()
        return read_collection(str(value))
    is_open = not wanted and value.style == UNTYPED and old is not None and old.kind == "null"
    return as_collection(str(value)) if is_open else None


def _element_models(old: Value | None) -> Callable[[Value], Value | None]:
    """A new element is typed like the first old one of its shape, or else like the first."""
    firsts = {type(item): item for item in reversed(items_at(old))}
    return lambda element: firsts.get(type(element), value_at(old, 0))


def _fit_children(value: Items | Entries, schema: Schema, old: Value | None, findings: Findings, path: Path) -> Value:
    if isinstance(value, Entries):
        entries = Entries()
        for key, item in value.items():
            # Where Kubernetes wants a map, it would turn the key `on` into "true".
            name = string(key) if schema.type else key
            entries[name] = _fit(item, schema.at(key), value_at(old, key), findings, (*path, key))
        return entries.in_place_of(value)
    element, model_for = schema.at(0), _element_models(old)
    items = Items([_fit(item, element, model_for(item), findings, (*path, index)) for index, item in enumerate(value)])
    for index, first in repeated_elements(items, schema):
        message = f"element {first} stands again in a list that allows no duplicates:"
        findings.append(((*path, index), Diagnostic("error", "duplicate-element", message, value=shown(items[index]))))
    return items.in_place_of(value)


def _fit_scalar(text: str, style: str, wanted: str | None, old_kind: str, old_quoted: bool) -> Text | None:
    kind = plain_kind(text)
    as_string = Text(text, style) if style in ("'", '"') else string(text)
    if not wanted:
        if style != UNTYPED:
            return Text(text, style)
        if kind == old_kind == "boolean":
            wanted = "boolean"
        else:
            return Text(text) if {kind, old_kind} <= {"integer", "number"} else as_string
    match wanted:
        case "string":
            return as_string
        case "boolean" if kind == "boolean":
            return Text(str(BOOLEANS[text]).lower())
        case "integer" | "number" if kind in ("integer", wanted):
            return Text(text)
        case "int-or-string":
            return Text(text) if kind == "integer" and text.removeprefix("-").isdigit() else as_string
        case "quantity":
            # Unquoted, 010 would be eight.
            is_decimal = kind == "number" or (text.isdigit() and (text == "0" or text[0] != "0"))
            return Text(text) if is_decimal and (not old_quoted if style == UNTYPED else not style) else as_string
    return None


def _warn_guessed_type(fitted: Text, old_kind: str, old_quoted: bool) -> tuple[Code, str, str] | None:
    """What to warn of when the old value alone decided the type."""
    if fitted.kind != "string" or old_quoted:
        return None
    if old_kind not in ("string", "null"):
        was = "a boolean" if old_kind == "boolean" else "a number"
        return "type-changed", f"the field held {was}, and now holds the string", f"; to refuse this, {_DECLARE}"
    if fitted.style and plain_kind(fitted) in ("integer", "boolean"):
        was = "no value" if old_kind == "null" else "an unquoted string"
        return (
            "type-guessed",
            f"the field held {was}, so it gets the string",
            f"; if that was a placeholder, {_DECLARE}",
        )
    return None


def _warn_retyped_entry(fitted: Text, old: Value | None) -> tuple[Code, str, str] | None:
    """What to warn of when a scalar inside a list or map is written as spelt, and that looks like a mistake."""
    if not isinstance(old, Text) or old.kind != "string" or fitted.kind in ("string", "null"):
        return None
    if not is_ambiguous(old) and str(to_data(fitted)).lower() == fitted.lower():
        return None
    message = f"the field held a string, and now holds {'a boolean' if fitted.kind == 'boolean' else 'a number'}:"
    return "type-changed", message, "; to keep a string, put it in quotes"
