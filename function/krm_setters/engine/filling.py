"""The text that a placeholder stands for: in a marker, in a line, or in a derived value."""

from collections.abc import Mapping

from krm_setters.engine.index import Index, Reach
from krm_setters.kube.fitting import Findings
from krm_setters.markers.filters import FILTERS, Unfit
from krm_setters.markers.patterns import Pattern, Placeholder
from krm_setters.names import join_name
from krm_setters.setters.fold import Setting
from krm_setters.yaml.loading import unpacked
from krm_setters.yaml.nodes import YamlError
from krm_setters.yaml.values import UNTYPED, Text, Value


def text_for(placeholder: Placeholder, setting: Setting, index: Index, reach: Reach) -> str:
    """Raises Unfit."""
    value = setting.value
    if value is not None and value.kind == "null":
        raise Unfit(f'{join_name(placeholder.name)} is null, which cannot be part of a pattern; for no text, write ""')
    if not placeholder.filters and (setting.edits or not isinstance(value, Text)):
        raise Unfit("a list or map cannot be part of a longer pattern, except through |join or |json")
    if value is None:
        raise Unfit(f"a filter needs the whole of {join_name(placeholder.name)}, and it has only `add` and `remove`")
    try:
        if setting.edits:
            findings: Findings = []
            schema = index.declared(placeholder.name, reach)
            if field := index.snapshot.collection_fields.get(placeholder.name):
                schema = index.snapshot.types.of(field).over(schema)  # It says which elements are the same.
            value = setting._replace(value=unpacked(value)).applied_to(Text(""), schema, findings)
            if faults := [finding for _, finding in findings if finding.severity == "error"]:
                raise Unfit(faults[0].message.removesuffix(", got"))
        elif placeholder.filters[:1] == ("sha256",) and placeholder.name in index.snapshot.collection_names:
            value = unpacked(value)  # The digest of a list must not depend on how its text is laid out.
        return spelt(placeholder, value)
    except YamlError as problem:
        raise Unfit(f"{problem.message}, in the value") from None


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
