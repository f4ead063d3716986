"""Works out the value that one marked field should hold."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from krm_setters.diagnostics import Code, Diagnostic, has_errors
from krm_setters.kube.fitting import NOUNS, Findings, fit, shown
from krm_setters.kube.merging import Verb, keeping, merge
from krm_setters.kube.resources import with_host_annotations
from krm_setters.kube.schemas import UNKNOWN, Schema
from krm_setters.markers.patterns import Pattern
from krm_setters.markers.scanning import Field
from krm_setters.operations.partial import KnownValues
from krm_setters.package.field_types import FieldTypes
from krm_setters.values.names import split_name
from krm_setters.values.setters import Setters
from krm_setters.yaml.loading import as_collection, load
from krm_setters.yaml.nodes import Scalar
from krm_setters.yaml.rendering import document
from krm_setters.yaml.slots import is_block_string
from krm_setters.yaml.updating import update_text
from krm_setters.yaml.values import UNTYPED, Entries, Items, Text, Value, entries_at, is_same, scalar_value

Decision = tuple[Value, Value, Findings]  # The old value, and the new one, which is the old itself if that stays.


class Given(NamedTuple):
    """What the setters hold for one pattern."""

    value: Value | None  # None if only part of the pattern is given, or only `add` and `remove`.
    parts: dict[str, Value]
    merges: Sequence[tuple[Verb, Value]]
    declared: Schema
    entry: Text | None = None  # From an `add` to a map around the setter: a scalar takes it as its value.
    from_arguments: Literal["none", "some", "all"] = "none"  # How many of a map's entries are dotted arguments.

    @property
    def keeps_entries(self) -> bool:
        """Whether the entries that stay keep their bytes and comments."""
        return bool(self.merges) or self.from_arguments != "none"

    @property
    def is_merge(self) -> bool:
        return self.value is None and bool(self.merges)

    @property
    def is_list(self) -> bool:
        """Whether the value is a list beyond doubt, even for a field that is not one."""
        if (self.merges and self.entry is None) or self.declared.type == "array" or isinstance(self.value, Items):
            return True
        value = self.value
        if not isinstance(value, Text) or self.declared.type or not value.lstrip().startswith(("- ", "-\n", "#")):
            return False
        held = as_collection(str(value))
        return isinstance(held, Items) and not getattr(held.origin, "flow", True)


def given_for(pattern: Pattern, setters: Setters) -> Given | None:
    if not any(map(setters.gives, pattern.names)):
        return None
    parts = {name: value for name in pattern.names if (value := setters.part(name)) is not None}
    if pattern.sole_name:
        name = split_name(pattern.sole_name)
        entry, tree = setters.merges.added_entry(name), setters.values.find(name)
        merges = setters.merges.of(name) or ([] if entry is None else [("add", entry)])
        given = Given(setters.values.get(name), parts, merges, setters.declared.of(name), entry)
        if tree and tree.is_map and tree.children and any(leaf.place is None for _, leaf in tree.leaves()):
            return given._replace(from_arguments="some" if tree.given is not None or any(tree.places()) else "all")
        return given
    names = (name for name in map(split_name, pattern.names) if setters.merges.added_entry(name) is None)
    merges = [change for name in names for change in setters.merges.of(name)]
    texts = {name: part for name, part in parts.items() if isinstance(part, Text)}
    is_whole = not merges and texts.keys() == set(pattern.names)
    return Given(Text(pattern.fill(texts), UNTYPED) if is_whole else None, parts, merges, UNKNOWN)


class FieldValues:
    def __init__(self, setters: Setters, types: FieldTypes, known: KnownValues) -> None:
        self.setters, self.types, self.known = setters, types, known
        self._decided: dict[object, Decision] = {}

    def decide(self, field: Field, given: Given) -> Decision:
        node, schema = field.slot.node, self.types.at(field.owner, field.owner_path)
        # The fields of one setter mostly hold the same text, and then share one answer.
        key = None
        if isinstance(node, Scalar) and given.value is not None:
            key = field.pattern, schema, node.value, node.style, node.tag
        if decided := self._decided.get(key):
            return decided
        old, findings = scalar_value(node) if isinstance(node, Scalar) else load(node), Findings()
        decided = old, self._new_value(field, given, schema, old, findings), findings
        if key:
            self._decided[key] = decided
        return decided

    def _new_value(self, field: Field, given: Given, schema: Schema, old: Value, findings: Findings) -> Value:
        if given.entry is not None and isinstance(old, Text):
            given = given._replace(value=given.entry, merges=())
        value = given.value
        if field.pattern.sole_name is None:
            value = self._pattern_text(field, given, old, findings)
            if value is None:
                return old
        if isinstance(old, Text) and old.kind != "null":
            if isinstance(value, Text) and not given.merges and given.declared.type not in ("array", "object"):
                return self._scalar(value, schema.over(given.declared), old, findings)
            if is_block_string(field.slot.node):
                return self._as_yaml_text(field, given, old, findings)
            message = (
                f"a list or map cannot be set on a field that holds {NOUNS[old.kind]}; write [] or {{}} there first"
            )
            return _refuse(old, "type-mismatch", message, findings)
        new = self._merged(field, given._replace(value=value), schema.over(given.declared), old, findings)
        if not isinstance(new, Text) and not has_errors(finding for _, finding in findings):
            findings += self.types.violations(field, new)
        new = with_host_annotations(new, old, field.path)
        if is_same(old, new):
            findings[:] = [(path, finding) for path, finding in findings if finding.severity == "error"]
            return old
        if given.from_arguments == "all" and (dropped := len(entries_at(old).keys() - entries_at(new).keys())):
            message = (
                f"the dotted arguments make up the whole map, so {dropped} of its entries are gone; `set` keeps them"
            )
            findings.append(((), Diagnostic("warning", "entries-dropped", message)))
        return new

    def _pattern_text(self, field: Field, given: Given, old: Value, findings: Findings) -> Value | None:
        if not isinstance(old, Text):
            _refuse(old, "type-mismatch", f"{NOUNS[old.kind]} takes a marker that is one setter alone", findings)
        elif given.value is not None:
            return given.value
        elif given.merges or not all(isinstance(part, Text) for part in given.parts.values()):
            _refuse(old, "type-mismatch", "a list or map cannot be part of a longer pattern", findings)
        elif (text := self.known.complete(field, {name: str(part) for name, part in given.parts.items()})) is not None:
            return Text(text, UNTYPED)
        else:
            missing = ", ".join(name for name in dict.fromkeys(field.pattern.names) if name not in given.parts)
            message = f"give a value for {missing}: the marker's pattern has no single reading of"
            findings.append(((), Diagnostic("error", "ambiguous-pattern", message, value=shown(old))))
        return None

    def _scalar(self, value: Text, schema: Schema, old: Text, findings: Findings) -> Value:
        if schema.type in ("array", "object"):
            message = (
                f"the field must be {NOUNS[schema.type]}, but holds {NOUNS[old.kind]}; write [] or {{}} there first"
            )
            return _refuse(old, "type-mismatch", message, findings)
        # Only the text counts, unless it is a null that the schema allows.
        is_read = value.style == UNTYPED or (value.kind == "null" and schema.get("nullable"))
        new = fit(value if is_read else Text(value, UNTYPED), schema, old, findings)
        # A boolean that is spelt as given is left so.
        return old if new.kind == old.kind and old in (new, value) else new

    def _merged(self, field: Field, given: Given, schema: Schema, old: Value, findings: Findings) -> Value:
        new = old if given.value is None else fit(given.value, schema, old, findings)
        for verb, change in given.merges:
            new = merge(verb, new, change, schema, findings)
        if not given.keeps_entries or has_errors(finding for _, finding in findings) or new.kind == "null":
            return new
        if given.merges:
            findings += self.setters.checks.check(split_name(field.pattern.names[0]), new)
        return new if given.value is None else keeping(old, new, schema)

    def _as_yaml_text(self, field: Field, given: Given, old: Text, findings: Findings) -> Value:
        held = as_collection(str(old))
        if given.value is None:
            if held is None:
                return _refuse(old, "type-mismatch", "add and remove need a string that holds a list or map", findings)
            text = update_text(str(old), lambda value: self._merged(field, given, given.declared, value, findings))
            return old if text == old else Text(text, "|")
        is_like = held is not None and isinstance(given.value, Items | Entries) and held.kind == given.value.kind
        new = self._merged(field, given, given.declared, held if held is not None and is_like else Text(""), findings)
        if held is not None and is_same(held, new):
            return old
        return Text(document(new).removesuffix("\n" if old and not old.endswith("\n") else ""), "|")


def _refuse(old: Value, code: Code, message: str, findings: Findings) -> Value:
    findings.append(((), Diagnostic("error", code, message)))
    return old
