"""Works out the value that one marked field should hold."""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from krm_setters.diagnostics import error
from krm_setters.engine.filling import Refusal, require_entries_kept, require_plain_fit, text_for
from krm_setters.engine.index import Index, Reach
from krm_setters.kube.admitting import overwritten_ciphers
from krm_setters.kube.fitting import NOUNS, Findings, any_error, fit
from krm_setters.kube.resources import with_host_annotations
from krm_setters.kube.schemas import Schema
from krm_setters.markers.fields import Field
from krm_setters.markers.filters import Unfit
from krm_setters.names import Name
from krm_setters.setters.config import untyped
from krm_setters.setters.fold import Setting
from krm_setters.yaml.loading import as_collection, load, unpacked
from krm_setters.yaml.nodes import Scalar, YamlError
from krm_setters.yaml.scalars import is_ordinary
from krm_setters.yaml.slots import is_block_string, is_null
from krm_setters.yaml.spelling import document
from krm_setters.yaml.values import UNTYPED, Items, Text, Value, is_same

if TYPE_CHECKING:
    from krm_setters.engine.partial_patterns import KnownValues


class Decision(NamedTuple):
    old: Value
    new: Value  # The old value itself, if that stays.
    findings: Findings
    setting: Setting | None = None  # Of a marker that is one setter alone.
    is_for_list: bool = False  # The marker is on an element, and its value is for the list.

    @property
    def is_refused(self) -> bool:
        return any_error(self.findings)

    @property
    def stays(self) -> bool:
        """Whether the field holds its value already."""
        return self.new is self.old and not self.is_refused and not self.is_for_list

    @property
    def changes(self) -> bool:
        return self.new is not self.old and not self.is_refused

    @property
    def replaces_whole(self) -> bool:
        """Whether the whole value is given, and not only an `add` or `remove`."""
        return not self.setting or self.setting.value is not None


def takes_entries(field: Field) -> bool:
    """Whether the field can hold a map. To any other, `db.host` is not an entry of `db` but another setter."""
    node = field.slot.node
    if not field.pattern.sole_name:
        return field.pattern.has_filters
    return type(node) is not Scalar or is_block_string(node) or is_null(node)


class FieldValues:
    def __init__(self, index: Index) -> None:
        self.index, self.types = index, index.snapshot.types
        self._decided: dict[object, Decision | None] = {}

    @cached_property
    def known(self) -> "KnownValues":
        from krm_setters.engine.partial_patterns import KnownValues

        return KnownValues(self.index)

    def decide(self, field: Field) -> Decision | None:
        """None if no value reaches the field."""
        node, reach, schema = field.slot.node, self.index.reaching(field), self.types.of(field)
        if type(node) is not Scalar or field.aliases:
            return self._decide(field, reach, schema)
        # The fields of one setter mostly hold the same text, and then share one answer.
        key = field.pattern, reach, schema, node.value, node.style, node.tag, field.slot.key is None
        if key in self._decided:
            return self._decided[key]
        decision = self._decide(field, reach, schema)
        # What a missing setter holds depends on where the field is.
        if len(field.pattern.names) == 1 or (not self.index.only and self._is_fully_given(field, reach)):
            self._decided[key] = decision
        return decision

    def _is_fully_given(self, field: Field, reach: Reach) -> bool:
        return all(self.index.setting(name, reach, field.pattern.takes_entries) for name in field.pattern.names)

    def _decide(self, field: Field, reach: Reach, schema: Schema) -> Decision | None:
        is_open = takes_entries(field)
        settings = {name: found for name in field.pattern.names if (found := self.index.setting(name, reach, is_open))}
        if not settings:
            return None
        old: Value = Text("")
        findings, name = Findings(), field.pattern.sole_name
        try:
            old = load(field.slot.node)
            setting = settings[name] if name else None
            if name and setting:
                declared = self.index.declared(name, reach)
                if _is_list_on_element(field, setting, declared):
                    return Decision(old, old, findings, setting, is_for_list=True)
                new = self._whole(field, name, setting, schema.over(declared), declared, old, findings)
            elif field.line:
                from krm_setters.markers.lines import is_same_line

                text = self._text(field, settings, old)
                return Decision(old, old if is_same_line(field.pattern, str(old), text) else text, findings)
            else:
                new = _scalar(field, self._text(field, settings, old), schema, old, findings)
            if new is not old and not any_error(findings):
                findings += overwritten_ciphers(new, old) or self.types.violations(field, new, old)
            return Decision(old, new, findings, setting)
        except Unfit as problem:
            return Decision(old, old, [((), error("type-mismatch", str(problem)))])
        except Refusal as refusal:
            return Decision(old, old, [((), refusal.diagnostic)])
        except YamlError as problem:
            return Decision(old, old, [((), error(problem.code, problem.message))])

    def _text(self, field: Field, settings: dict[Name, Setting], old: Value) -> Text:
        """The text of a longer pattern."""
        if not isinstance(old, Text):
            raise Refusal("type-mismatch", f"{NOUNS[old.kind]} takes a marker that is one setter alone")
        reach, given = self.index.reaching(field), (p for p in field.pattern.placeholders if p.name in settings)
        texts = {p: text_for(p, settings[p.name], self.index, reach) for p in given}
        if self.index.only:
            texts = self.known.without_drifted(field, old, texts, self.index.only)
        is_complete = len(texts) == len(set(field.pattern.placeholders))
        new = field.pattern.fill(texts) if is_complete else self.known.complete(field, texts)
        if any(settings[p.name].value is None for p in texts):
            require_entries_kept(old, new)
        if new != old and not field.line:
            require_plain_fit(field.pattern, texts, old, new)
        return Text(new, UNTYPED)

    def _whole(
        self,
        field: Field,
        name: Name,
        setting: Setting,
        schema: Schema,
        declared: Schema,
        old: Value,
        findings: Findings,
    ) -> Value:
        """The value for a marker that is one setter alone. `declared` is the setter's own part of the schema."""
        value = setting.value
        if not isinstance(old, Text) or old.kind == "null":
            new = self._collection(field, name, setting, schema, old, findings)
            new = with_host_annotations(new, old, field.path)
            if is_same(old, new):
                findings[:] = [(path, finding) for path, finding in findings if finding.severity == "error"]
            return old if is_same(old, new) else new
        if isinstance(value, Text) and not setting.edits and declared.type not in ("array", "object"):
            return _scalar(field, value, schema, old, findings)
        if is_block_string(field.slot.node):
            return self._yaml_text(field, name, setting, declared, old, findings)
        message = f"a list or map cannot be set on a field that holds {NOUNS[old.kind]}; write [] or {{}} there first"
        raise Refusal("type-mismatch", f"{message}, or make it text with |join or |json in the marker")

    def _collection(
        self, field: Field, name: Name, setting: Setting, schema: Schema, old: Value, findings: Findings
    ) -> Value:
        new = setting.applied_to(old, schema, findings)
        if not setting.edits or new.kind == "null" or any_error(findings):
            return new
        from krm_setters.kube.merging import keeping

        for layer in self.index.reaching(field):
            findings += layer.schema.violations_of(name, new)
        return new if setting.value is None else keeping(old, new, schema)

    def _yaml_text(
        self, field: Field, name: Name, setting: Setting, schema: Schema, old: Text, findings: Findings
    ) -> Value:
        """A list or map as the text of a block string."""
        held = as_collection(str(old))
        if setting.value is None and held is None:
            raise Refusal("type-mismatch", "add and remove need a string that holds a list or map")
        is_alike = held is not None and (setting.value is None or unpacked(setting.value).kind == held.kind)
        if setting.edits and is_alike:
            from krm_setters.yaml.updating import update_text

            text = update_text(str(old), lambda value: self._collection(field, name, setting, schema, value, findings))
            return old if text == old else Text(text, "|")
        new = self._collection(field, name, setting, schema, held if held and is_alike else Text(""), findings)
        if held is not None and is_same(held, new):
            return old
        return Text(document(new).removesuffix("\n" if old and not old.endswith("\n") else ""), "|")


def _scalar(field: Field, value: Text, schema: Schema, old: Value, findings: Findings) -> Value:
    if schema.type in ("array", "object") and old.kind != "null":
        message = f"the field must be {NOUNS[schema.type]}, but holds {NOUNS[old.kind]}; write [] or {{}} there first"
        raise Refusal("type-mismatch", message)
    model = old
    if field.pattern.has_filters:
        model = Text("", '"')
    elif isinstance(old, Text) and not old.style and "${" in old and old == str(field.pattern):
        # A field that holds its own pattern has no type yet. Packages for the catalog expect a bare 3 or true.
        model = Text(value) if is_ordinary(value) and "." not in value else Text("", '"')
    new = fit(value if value.kind == "null" else untyped(value), schema, model, findings)
    # A boolean that is spelt as given is left so.
    return old if is_same(old, new) or (new.kind == old.kind and old == value) else new


def _is_list_on_element(field: Field, setting: Setting, declared: Schema) -> bool:
    """Whether the field is an element, and the value is a list beyond doubt."""
    node, value = field.slot.node, setting.value
    if field.slot.key or not isinstance(node, Scalar) or is_block_string(node):
        return False
    if setting.edits or declared.type == "array" or isinstance(value, Items):
        return True
    # A string that starts with a dash is not a list where the element holds just that text.
    if not isinstance(value, Text) or declared.type or (node.value == value and node.style):
        return False
    held = as_collection(str(value)) if value.lstrip().startswith(("- ", "-\n", "#")) else None
    return isinstance(held, Items) and not getattr(held.origin, "flow", True)
