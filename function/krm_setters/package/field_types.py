"""The schema of each field: built in, or from a CRD in the package."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING

from krm_setters.diagnostics import Diagnostic, Failure, error, reading
from krm_setters.kube.admitting import unreadable_scalars
from krm_setters.kube.fitting import NOUNS, Findings, fit
from krm_setters.kube.identity import repeated_elements
from krm_setters.kube.resources import documents_in
from krm_setters.kube.schemas import OpenApi, Schema, builtin_schema, custom_schema
from krm_setters.markers.fields import Field
from krm_setters.package.files import Files
from krm_setters.places import Resource, Source
from krm_setters.yaml.loading import load
from krm_setters.yaml.nodes import Sequence
from krm_setters.yaml.paths import Path, show_path
from krm_setters.yaml.values import Text, Value, entries_at, is_same, items_at, string_at, to_data

if TYPE_CHECKING:
    from krm_setters.kube.validation import Validator

_CRD = "CustomResourceDefinition"


class FieldTypes:
    def __init__(self, files: Files) -> None:
        self._files = files
        self.problems: list[Diagnostic] = []
        self._schemas: dict[tuple[str, str], Schema] = {}
        self._definitions: dict[tuple[str, str], OpenApi] = {}
        self._read: set[Source] = set()
        self._validators: dict[Schema, Validator] = {}

    def of(self, field: Field) -> Schema:
        """The field's schema. Where that is silent, those of its aliases speak."""
        whole = self._of_kind(field.owner)
        schema = whole.at(*field.owner_path)
        for path in field.aliases:
            schema = schema.over(whole.at(*path))
        return schema

    def violations(self, field: Field, new: Value, old: Value) -> Findings:
        """What Kubernetes would find wrong with a field's new value, there or at an alias."""
        findings = self._violations_at(field.owner, field.owner_path, new, old)
        for path in field.aliases:
            schema, own = self._of_kind(field.owner).at(*path), Findings()
            if schema.type and not is_same(fit(new, schema, new, own), new) and not own:
                noun = NOUNS.get(schema.type, schema.type)
                own.append(((), error("type-mismatch", f"expected {noun}; give it a value of its own")))
            for _, finding in own or self._violations_at(field.owner, path, new, old):
                findings.append(((), finding._replace(message=f"at its alias {show_path(path)}: {finding.message}")))
        return findings

    def duplicates(self, field: Field) -> list[int]:
        """The elements of a custom resource's list that repeat a key of its CRD. The API server refuses those."""
        if not isinstance(field.slot.node, Sequence):
            return []
        schema = self.of(field)
        if field.owner[:2] not in self._definitions:
            return []
        return [index for index, _ in repeated_elements(items_at(load(field.slot.node)), schema)]

    def _violations_at(self, resource: Resource, path: Path, new: Value, old: Value) -> Findings:
        schema = self._of_kind(resource).at(*path)
        if not schema.layers:
            return []
        if resource[:2] not in self._definitions or "metadata" in path:
            return unreadable_scalars(new, old, schema)
        if isinstance(new, Text) and schema.layers[-1].keys() <= {"type", "description", "default"}:
            return []  # Loading the validator would cost more than the whole run.
        from krm_setters.kube.validation import crd_validator

        if schema not in self._validators:
            self._validators[schema] = crd_validator(schema.layers[-1])
        return self._validators[schema].findings(to_data(new))

    def _of_kind(self, resource: Resource) -> Schema:
        kind = resource[:2]
        if kind not in self._schemas:
            self._schemas[kind] = builtin_schema(*kind) or custom_schema(self._definition(resource))
        return self._schemas[kind]

    @cached_property
    def _sources_by_kind(self) -> dict[str, list[Source]]:
        """The sources that may define each kind. CRDs are large, so no others are parsed."""
        index: dict[str, list[Source]] = {}
        for source in self._files.sources.values():
            if _CRD in source.text and "openAPIV3Schema" in source.text:
                for kind in set(re.findall(r"""kind["']?\s*:\s*(?:&\S+\s+)?["']?(\w+)""", source.text)):
                    index.setdefault(kind, []).append(source)
        return index

    def _definition(self, resource: Resource) -> OpenApi:
        for source in self._sources_by_kind.get(resource.kind, ()):
            if source not in self._read:
                self._read.add(source)
                try:
                    self._read_crds(source)
                except Failure as failure:
                    message = f"this file may hold the types of {resource.kind}: {failure.diagnostics[0].message}"
                    self.problems.append(error("unreadable", message, failure.diagnostics[0].place))
        return self._definitions.get(resource[:2], {})

    def _read_crds(self, source: Source) -> None:
        with reading(source):
            for document in documents_in(source):
                if document.resource.kind == _CRD:
                    spec = entries_at(document.value(), "spec")
                    for version in items_at(spec, "versions"):
                        key = (
                            f"{string_at(spec, 'group')}/{string_at(version, 'name')}",
                            string_at(spec, "names", "kind"),
                        )
                        schema = entries_at(version, "schema", "openAPIV3Schema")
                        self._definitions.setdefault(key, to_data(schema))
