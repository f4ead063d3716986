"""The schema of each field: built in, or from a CRD in the package."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING

from krm_setters.diagnostics import Diagnostic, Failure, error, reading, warning
from krm_setters.kube.fitting import Findings
from krm_setters.kube.resources import documents_in
from krm_setters.kube.schemas import OpenApi, Schema, builtin_schema, custom_schema
from krm_setters.markers.scanning import Field
from krm_setters.package.package import Package
from krm_setters.places import Place, Resource, Source
from krm_setters.yaml.paths import Path
from krm_setters.yaml.values import Value, entries_at, items_at, string_at, to_data

if TYPE_CHECKING:
    from krm_setters.kube.validation import Validator

_CRD = "CustomResourceDefinition"


class FieldTypes:
    def __init__(self, package: Package) -> None:
        self.package = package
        self.problems: list[Diagnostic] = []
        self._schemas: dict[tuple[str, str], Schema] = {}
        self._definitions: dict[tuple[str, str], tuple[OpenApi, Place]] = {}
        self._read: set[Source] = set()
        self._validators: dict[int, Validator] = {}

    def at(self, resource: Resource, path: Path) -> Schema:
        key = resource.api_version, resource.kind
        if not (schema := self._schemas.get(key)):
            schema = self._schemas[key] = builtin_schema(*key) or custom_schema(self._definition(resource))
        return schema.at(*path)

    def violations(self, field: Field, value: Value) -> Findings:
        """Of a list or map, against the CRD that describes its field."""
        definition, place = self._definitions.get(field.owner[:2], ({}, None))
        layers = Schema(definition).at(*field.owner_path).layers
        if not layers or "metadata" in field.owner_path:
            return []
        from krm_setters.kube.validation import SchemaError, Validator, json_schema

        try:
            if id(layers[0]) not in self._validators:
                self._validators[id(layers[0])] = Validator(json_schema(layers[0]))
        except SchemaError as problem:
            raise Failure(error("bad-schema", f"the schema of {field.owner.kind} is wrong: {problem}", place)) from None
        return self._validators[id(layers[0])].findings(to_data(value))

    @cached_property
    def _sources_by_kind(self) -> dict[str, list[Source]]:
        """CRDs are large, so only those that mention a marked resource's kind are parsed."""
        index: dict[str, list[Source]] = {}
        for source in self.package.sources:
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
                if document.resource.kind == _CRD and self.package.shows(document):
                    spec = entries_at(document.value(), "spec")
                    for version in items_at(spec, "versions"):
                        key = (
                            f"{string_at(spec, 'group')}/{string_at(version, 'name')}",
                            string_at(spec, "names", "kind"),
                        )
                        schema = entries_at(version, "schema", "openAPIV3Schema")
                        self._definitions.setdefault(key, (to_data(schema), document.place(schema.origin)))
