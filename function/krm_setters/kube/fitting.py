"""Gives a value the types of the field that it is for."""

from collections.abc import Callable

from krm_setters.diagnostics import Code, Diagnostic, Severity
from krm_setters.kube.identity import repeated_elements
from krm_setters.kube.schemas import Schema
from krm_setters.yaml.loading import as_collection, path_of_slip, read_collection
from krm_setters.yaml.nodes import YamlError
from krm_setters.yaml.paths import Path
from krm_setters.yaml.scalars import BOOLEANS, is_ambiguous, is_ordinary, plain_kind, quoted
from krm_setters.yaml.spelling import display
from krm_setters.yaml.values import UNTYPED, Entries, Items, Text, Value, identity, items_at, string, texts_of, value_at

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
_NUMBERS = ("integer", "number")
_HOW_TO_WRITE = {
    "array": "; write a list as [a, b], or one `- a` to a line",
    "object": "; write a map as {key: value}, or one `key: value` to a line",
}
_DECLARE = "declare the type under `schema` in an ApplySetters"


def any_error(findings: Findings) -> bool:
    return bool(findings) and any(finding.severity == "error" for _, finding in findings)


def shown(value: Value) -> str:
    return quoted(display(value))


def fit(value: Value, schema: Schema, old: Value | None, findings: Findings) -> Value:
    """A typed copy of the value, for a field that holds `old`. That decides where the schema gives no type."""
    return _Fitter(findings).fit(value, schema, old, ())


class _Fitter:
    def __init__(self, findings: Findings) -> None:
        self.findings = findings

    def _report(self, severity: Severity, code: Code, message: str, value: Value, path: Path, sequel: str = "") -> None:
        self.findings.append((path, Diagnostic(severity, code, message, value=shown(value), sequel=sequel)))

    def fit(self, value: Value, schema: Schema, old: Value | None, path: Path) -> Value:
        if value.swallowed:
            self.findings.append((path_of_slip(value, path), Diagnostic("error", "invalid-value", value.swallowed)))
            return value
        wanted = schema.type
        is_text = isinstance(value, Text) and value.style == UNTYPED
        if not wanted and isinstance(old, Items | Entries) and (is_text or not path):
            wanted = old.kind
        if not isinstance(value, Text):
            if wanted in (None, value.kind):
                return self._children(value, schema, old, path)
        elif value.tag or (value.kind == "null" and (not path or wanted != "string" or schema.get("nullable"))):
            return value
        else:
            try:
                held = _held_collection(value, wanted, old)
            except YamlError as problem:
                self._report("error", problem.code, f"{problem.message}, in the value", value, path)
                return value
            if held is not None:
                return self.fit(held, schema, old, path).in_place_of(value)
            fitted = _of_type(value, wanted, old) if wanted else self._like(value, old, path)
            if fitted is not None:
                return fitted.in_place_of(value)
        expected = str(wanted)
        message = f"expected {NOUNS.get(expected, expected)}, got"
        self._report("error", "type-mismatch", message, value, path, _HOW_TO_WRITE.get(expected, ""))
        return value

    def _children(self, value: Items | Entries, schema: Schema, old: Value | None, path: Path) -> Value:
        if isinstance(value, Entries):
            entries = Entries()
            for key, item in value.items():
                # Where Kubernetes wants a map, it would turn the key `on` into "true".
                name = string(key) if schema.type else key
                entries[name] = self.fit(item, schema.at(key), value_at(old, key), (*path, key))
            return entries.in_place_of(value)
        element, model_for = schema.at(0), _element_models(items_at(old))
        items = Items([self.fit(item, element, model_for(item), (*path, index)) for index, item in enumerate(value)])
        for index, first in repeated_elements(items, schema):
            message = f"element {first} stands again in a list that allows no duplicates:"
            self._report("error", "duplicate-element", message, items[index], (*path, index))
        return items.in_place_of(value)

    def _like(self, value: Text, old: Value | None, path: Path) -> Text:
        """A scalar that has no schema, with the type of the value that it replaces."""
        is_text, kind = value.style == UNTYPED, plain_kind(value)
        if not is_text and (value.style or not isinstance(old, Text)):
            return Text(value, value.style)
        was = old.kind if isinstance(old, Text) else "null"
        if was in _NUMBERS and kind in _NUMBERS:
            if (
                not is_ordinary(value)
                and is_ordinary(str(old))
                and (is_text or identity(value) != identity(old or value))
            ):
                ways_out = "; write the number plainly, or put quotes in the field to make it a string"
                message = "the field holds a number, and as one this would not read back as typed:"
                self._report("error", "type-mismatch", message, value, path, ways_out)
            return Text(value)
        if not is_text:
            # In a list or map the YAML says the type, unless that is only an accident of spelling.
            stays_string = was == "string" and (not is_ordinary(value) or is_ambiguous(str(old)))
            return string(value) if stays_string else Text(value)
        if was == "boolean":
            if kind != "boolean":
                self._report("error", "type-mismatch", "expected true or false, got", value, path)
            return Text(str(BOOLEANS.get(value, value)).lower())
        if was in _NUMBERS:
            message = "the field held a number, and now holds the string"
            self._report("warning", "type-changed", message, value, path, f"; to refuse this, {_DECLARE}")
        elif kind in ("integer", "boolean") and not (isinstance(old, Text) and old.style):
            message = f"the field held {'no value' if was == 'null' else 'an unquoted string'}, so it gets the string"
            self._report("warning", "type-guessed", message, value, path, f"; if that was a placeholder, {_DECLARE}")
        elif old is None and value.startswith(("[", "{")):
            way_out = "; to add a list or map, write MAP+={key: value}"
            self._report("warning", "type-guessed", "this entry is new, so it gets the string", value, path, way_out)
        return string(value)


def _held_collection(value: Text, wanted: str | None, old: Value | None) -> Items | Entries | None:
    """The list or map in a text, if the schema or the field asks for one. A null field takes either."""
    if wanted in ("array", "object"):
        if not value.strip():
            return Items() if wanted == "array" else Entries()
        return read_collection(str(value))
    is_open = not wanted and value.style == UNTYPED and old is not None and old.kind == "null"
    return as_collection(str(value)) if is_open else None


def _element_models(old: Items) -> Callable[[Value], Value | None]:
    """A new element is typed like an old one with its texts, or else like the first of its shape."""
    firsts = {type(item): item for item in reversed(old)}
    # One that is no string wins, so that a list that has both 1 and "1" keeps both.
    by_texts = {texts_of(item): item for item in sorted(old, key=lambda item: item.kind != "string")}
    collections = {identity(item): item for item in old if not isinstance(item, Text)}
    is_mixed = len({item.kind == "string" for item in old if isinstance(item, Text)}) > 1

    def model_for(element: Value) -> Value | None:
        if (twin := by_texts.get(texts_of(element))) is not None:
            return twin if isinstance(twin, Text) else collections.get(identity(element), twin)
        if isinstance(element, Text) and is_mixed and element.style != UNTYPED:
            return None
        return firsts.get(type(element), value_at(old, 0))

    return model_for


def _of_type(value: Text, wanted: str, old: Value | None) -> Text | None:
    """A scalar of the schema's type, or None if its text is not one."""
    kind = plain_kind(value)
    as_string = Text(value, value.style) if value.style in ("'", '"') else string(value)
    match wanted:
        case "string":
            return as_string
        case "boolean" if kind == "boolean":
            return Text(str(BOOLEANS[value]).lower())
        case "integer" | "number" if kind in ("integer", wanted):
            return Text(value)
        case "int-or-string":
            return Text(value) if kind == "integer" and is_ordinary(value) else as_string
        case "quantity":
            is_quoted = isinstance(old, Text) and old.style if value.style == UNTYPED else value.style
            # Unquoted, 010 would be eight.
            is_decimal = is_ordinary(value) if kind == "integer" else kind == "number"
            return Text(value) if is_decimal and not is_quoted else as_string
    return None
