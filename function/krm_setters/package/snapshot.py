"""Step 1, read: the files of a run with all that follows from them alone."""

import posixpath
from functools import cached_property
from typing import NamedTuple

from krm_setters.diagnostics import Diagnostic, Failure
from krm_setters.kube.resources import ANNOTATIONS, Document
from krm_setters.markers.fields import Field
from krm_setters.names import Name
from krm_setters.package.field_types import FieldTypes
from krm_setters.package.files import Files
from krm_setters.package.pipeline import Step, find_kptfiles, mutators_of, setters_steps
from krm_setters.setters.changes import Change
from krm_setters.setters.config import OPERATIONS, Config
from krm_setters.setters.layer import Layer, recorded_changes
from krm_setters.setters.schema import SetterSchema
from krm_setters.yaml.nodes import text_at
from krm_setters.yaml.values import items_at


class Stack(NamedTuple):
    """Layers in the order in which they run, each with its step. Later wins."""

    steps: dict[Layer, Step]
    problems: list[Diagnostic]  # Why a step has no layer.

    def layers_of(self, folder: str) -> list[Layer]:
        return [layer for layer, step in self.steps.items() if step.folder == folder]

    def documents(self) -> list[Document]:
        """The configurations and Kptfiles that the layers come from."""
        found = [(layer.config.document, step.kptfile) for layer, step in self.steps.items()]
        return [document for pair in found for document in pair if document]

    def setter_at(self, field: Field) -> Name | None:
        """The setter that a field records, if it is in a configuration."""
        configs = (layer.config for layer in self.steps)
        own = (config for config in configs if config.document and config.document.source.name == field.source.name)
        return next(filter(None, (config.setter_at(field.resource, field.path) for config in own)), None)


class Snapshot(Files):
    """Nothing is worked out until it is asked for, and nothing twice."""

    @cached_property
    def kptfiles(self) -> dict[str, Document]:
        return find_kptfiles(self)

    @cached_property
    def is_resource_list(self) -> bool:
        return not any(source.shape == "file" for source in self.sources.values())

    @cached_property
    def renders_parents_first(self) -> bool:
        top = self.kptfiles.get(self.root)
        return bool(top) and text_at(top and top.node, *ANNOTATIONS, "kpt.dev/bfs-rendering") == "true"

    @cached_property
    def root(self) -> str:
        """The folder of the top package. `kpt fn render` names each item's package by its absolute path."""
        if not self.is_resource_list:
            return ""
        folders = {kptfile.resource.package for kptfile in self.kptfiles.values()}
        folders.update(field.resource.package for field in self.fields)
        return posixpath.dirname(posixpath.commonprefix([f"{folder}/" for folder in folders if folder]))

    @cached_property
    def mutators(self) -> list[Step]:
        return list(mutators_of(self.kptfiles))

    @cached_property
    def steps(self) -> list[Step]:
        return setters_steps(self, self.mutators, self.root)

    @cached_property
    def types(self) -> FieldTypes:
        return FieldTypes(self)

    @cached_property
    def records(self) -> Stack:
        """The values that the packages record."""
        stack = Stack({}, [])
        try:
            steps = self.steps
        except Failure as failure:
            return Stack({}, list(failure.diagnostics))
        for step in steps:
            try:
                config = step.config(self)
                if OPERATIONS[config.kind] == "apply":
                    stack.steps[self.layer_of(step, config)] = step
            except Failure as failure:
                stack.problems.extend(failure.diagnostics)
        return stack

    def layer_of(self, step: Step, config: Config) -> Layer:
        """Every change that a configuration makes: its defaults, its look-ups, then its own values. Raises Failure."""
        schema = SetterSchema(config)
        looked_up: list[Change] = []
        problems: list[Diagnostic] = []
        if items_at(config.body, "valuesFrom"):
            from krm_setters.package.lookups import look_up

            looked_up, problems = look_up(self, self.kptfiles, step, config)
        layer = Layer(config, schema, [*schema.defaults(), *looked_up, *recorded_changes(config)])
        layer.problems += problems
        return layer
