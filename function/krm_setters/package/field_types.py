"""The schema of each field: built in, or from a CRD in the package."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING

from krm_setters.diagnostics import Diagnostic, Failure, error, reading, warning
from krm_setters.kube.fitting import Findings
from krm_setters.kube.resources import documents_in
from krm_setters.kube.schemas import OpenApi, Schema, builtin_schema, custom_schema
from krm_setters.markers.fields import Field
from krm_setters.package.files import Files
from krm_setters.places import Place, Resource, Source
from krm_setters.yaml.values import Value, entries_at, items_at, string_at, to_data

if TYPE_CHECKING:
    from krm_setters.kube.validation import Validator

_CRD = "CustomResourceDefinition"


class FieldTypes:
    def __init__(self, files: Files) -> None:
        self._files = files
        self.problems: list[Diagnostic] = []
        self._schemas: dict[tuple[str, str], Schema] = {}
        self._definitions: dict[tuple[str, str], tuple[OpenApi, Place]] = {}
        self._read: set[Source] = set()
        self._validators: dict[Schema, Validator] = {}

    def of(self, field: Field) -> Schema:
        kind = field.owner[:2]
        if kind not in self._schemas:
            self._schemas[kind] = builtin_schema(*kind) or custom_schema(self._definition(field.owner))
        return self._schemas[kind].at(*field.owner_path)

    def violations(self, field: Field, value: Value) -> Findings:
        """What is wrong with a value by the CRD that describes its field."""
        definition, place = self._definitions.get(field.owner[:2], ({}, None))
        schema = self.of(field)
        if not definition or not schema.layers or "metadata" in field.owner_path:
            return []
        from krm_setters.kube.validation import SchemaError, Validator, json_schema

        try:
            if schema not in self._validators:
                self._validators[schema] = Validator(json_schema(schema.layers[-1]))
        except SchemaError as problem:
            raise Failure(error("bad-schema", f"the schema of {field.owner.kind} is wrong: {problem}", place)) from None
        return self._validators[schema].findings(to_data(value))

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
                    message = f"a CRD here gives no types: {failure.diagnostics[0].message}"
                    self.problems.append(warning("unreadable", message, failure.diagnostics[0].place))
        return self._definitions.get(resource[:2], ({}, None))[0]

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
                        self._definitions.setdefault(key, (to_data(schema), document.place(schema.origin)))
