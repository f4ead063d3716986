"""The text that a placeholder stands for: in a marker, in a line, or in a derived value."""

from collections.abc import Mapping

from krm_setters.diagnostics import Code, Diagnostic
from krm_setters.engine.index import Index, Reach
from krm_setters.kube.fitting import Findings
from krm_setters.markers.filters import FILTERS, Unfit, from_base64
from krm_setters.markers.patterns import Pattern, Placeholder
from krm_setters.names import Name, join_name
from krm_setters.setters.fold import Setting, as_map, fold
from krm_setters.yaml.loading import unpacked
from krm_setters.yaml.nodes import YamlError
from krm_setters.yaml.values import UNTYPED, Entries, Text, Value, scalars_of, value_at


class Refusal(Exception):
    """A field cannot take its value. The plan gives the diagnostic its place."""

    def __init__(self, code: Code, message: str, value: str = "") -> None:
        self.diagnostic = Diagnostic("error", code, message, value=value)


def text_for(placeholder: Placeholder, setting: Setting, index: Index, reach: Reach) -> str:
    """Raises Unfit."""
    value = setting.value
    if value is not None and value.kind == "null":
        raise Unfit(f'{join_name(placeholder.name)} is null, which cannot be part of a pattern; for no text, write ""')
    if not placeholder.filters and (setting.edits or not isinstance(value, Text)):
        raise Unfit("a list or map cannot be part of a longer pattern, except through |join or |json")
    try:
        if setting.edits or value is None:
            value = _edited(placeholder.name, setting, index, reach)
        elif placeholder.filters[:1] == ("sha256",) and placeholder.name in index.snapshot.collection_names:
            value = unpacked(value)  # The digest of a list must not depend on how its text is laid out.
        return spelt(placeholder, value)
    except YamlError as problem:
        raise Unfit(f"{problem.message}, in the value") from None


def _edited(name: Name, setting: Setting, index: Index, reach: Reach) -> Value:
    """A list or map with its changes made, for a filter. A filtered field is never read, so it adds nothing."""
    schema, field = index.declared(name, reach), index.snapshot.collection_fields.get(name)
    if field:
        schema = index.snapshot.types.of(field).over(schema)  # It says which elements are the same.
    if setting.value is None and (field or not all(edit.gives_value for edit in setting.edits)):
        raise Unfit(f"a filter needs the whole of {join_name(name)}, and only changes to it are given; set it whole")
    changes = (c for layer in reach for c in layer.changes_of(name) if not c.origin.is_outside and not c.pattern)
    recorded = fold(name, changes, takes_entries=True)
    model = unpacked(recorded.value) if recorded and recorded.value is not None else Text("")
    findings: Findings = []
    whole = Entries() if setting.value is None else unpacked(setting.value)
    value = setting._replace(value=whole).applied_to(model, schema, findings)
    if faults := [finding for _, finding in findings if finding.severity == "error"]:
        raise Unfit(faults[0].message.removesuffix(", got"))
    return value


def spelt(placeholder: Placeholder, value: Value) -> str:
    """A value through the placeholder's filters, and as its line needs it. Raises Unfit or YamlError."""
    for name in placeholder.filters:
        value = Text(FILTERS[name](value), UNTYPED)
    if not placeholder.context:
        return str(value)
    from krm_setters.markers.lines import spelt_for

    return spelt_for(placeholder.context, str(value))


def require_plain_fit(pattern: Pattern, texts: Mapping[Placeholder, str], old: str, new: str) -> None:
    """Raises Unfit if values, put into a field as they are, would break its one line or its JSON."""
    for placeholder, after in zip(pattern.placeholders, pattern.literals[1:], strict=True):
        text = texts.get(placeholder, "")
        if after and text.endswith("\n") and text.count("\n") == 1:
            name = join_name(placeholder.name)
            raise Unfit(f"the value of {name} ends in a line break, as files do, and text follows it here; remove it")
    if old.startswith(("{", "[")) and '"' in old and any(pattern.literals):
        from krm_setters.markers.lines import breaks_json

        if breaks_json(pattern, texts, old, new):
            raise Unfit("the text is JSON, and this value would break it; `# kpt-set-line:` above the key escapes it")


def require_entries_kept(old: str, new: str) -> None:
    """Raises Unfit if a map that is made from some entries alone would take the place of one with more."""
    olds, news = (as_map(Text(from_base64(text) or text[text.find("{") :], UNTYPED)) for text in (old, new))
    if olds and any(value_at(news, *path) is None for path, _ in scalars_of(olds)):
        raise Unfit("the field has entries that nothing records, and a filtered field is never read; set the whole map")
