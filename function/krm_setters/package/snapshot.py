"""Step 1, read: the files of a run with all that follows from them alone."""

import posixpath
from collections import defaultdict
from functools import cached_property

from krm_setters.diagnostics import Diagnostic, Failure, reading
from krm_setters.kube.resources import ANNOTATIONS, Document, documents_in
from krm_setters.package.field_types import FieldTypes
from krm_setters.package.files import Files, folders_of
from krm_setters.package.pipeline import (
    KPTFILE,
    SETTERS_FILE,
    MissingConfig,
    Step,
    find_kptfiles,
    in_kpt_order,
    mutators_of,
    unwired_steps,
)
from krm_setters.package.stack import Stack
from krm_setters.places import Source
from krm_setters.setters.changes import Change
from krm_setters.setters.config import OPERATIONS, Config
from krm_setters.setters.layer import Layer, recorded_changes
from krm_setters.setters.schema import SetterSchema
from krm_setters.yaml.nodes import text_at
from krm_setters.yaml.values import items_at


class Snapshot(Files):
    """Nothing is worked out until it is asked for, and nothing twice."""

    @cached_property
    def root(self) -> str:
        """The top folder. `kpt fn render` names each item's package by its absolute path."""
        if not self.is_resource_list:
            return self.folder
        folders = {kptfile.resource.package for kptfile in self.kptfiles.values()}
        folders.update(field.resource.package for field in self.fields)
        return posixpath.dirname(posixpath.commonprefix([f"{folder}/" for folder in folders if folder]))

    @cached_property
    def packages(self) -> set[str]:
        """The folders that have a Kptfile, or a setters.yaml and no Kptfile above it."""
        if self.is_resource_list:
            return {self.root}
        records = [name.rpartition("/") for name in self.sources if name.endswith((KPTFILE, SETTERS_FILE))]
        with_kptfile = {folder for folder, _, name in records if name == KPTFILE}
        with_values = (folder for folder, _, name in records if name == SETTERS_FILE)
        return with_kptfile | {folder for folder in with_values if with_kptfile.isdisjoint(folders_of(folder))}

    def package_of(self, file: str) -> str:
        return next((folder for folder in folders_of(file) if folder in self.packages), self.root)

    @property
    def is_repository(self) -> bool:
        """Whether the top folder is no package, but holds some."""
        return bool(self.packages) and self.root not in self.packages and not self.is_partial

    @cached_property
    def parts(self) -> list["Snapshot"]:
        """Each top package of a repository, and the files outside them as one more. Otherwise, this one alone."""
        if not self.is_repository:
            return [self]
        groups: dict[str, list[Source]] = defaultdict(list)
        for name, source in self.sources.items():
            around = [folder for folder in folders_of(name) if folder in self.packages]
            groups[around[-1] if around else self.root].append(source)
        return [self.subset(groups[folder], folder) for folder in sorted(groups)]

    @cached_property
    def kptfiles(self) -> dict[str, Document]:
        return find_kptfiles(self)

    @cached_property
    def renders_parents_first(self) -> bool:
        top = self.kptfiles.get(self.root)
        return top is not None and text_at(top.node, *ANNOTATIONS, "kpt.dev/bfs-rendering") == "true"

    @cached_property
    def mutators(self) -> list[Step]:
        return list(mutators_of(self.kptfiles))

    @cached_property
    def steps(self) -> list[Step]:
        """The runs of setters, in order."""
        steps = [step for step in self.mutators if step.applies_setters]
        steps += unwired_steps(self, self.packages, self.kptfiles.keys(), steps)
        return in_kpt_order(steps, self.renders_parents_first)

    @cached_property
    def types(self) -> FieldTypes:
        return FieldTypes(self)

    @cached_property
    def records(self) -> Stack:
        """The values that the packages record."""
        layers: dict[Layer, Step] = {}
        broken: list[Diagnostic] = []
        missing: list[Diagnostic] = []
        try:
            steps = self.steps
        except Failure as failure:
            return Stack({}, failure.diagnostics)
        for step in steps:
            try:
                config = step.config(self)
                if OPERATIONS[config.kind] == "apply":
                    layers[self.layer_of(step, config)] = step
            except Failure as failure:
                (missing if isinstance(failure, MissingConfig) else broken).extend(failure.diagnostics)
        return Stack(layers, broken, missing)

    def heads(self, source: Source) -> list[Document]:
        """A source's resources as selectors see them. Only their names and metadata are kept."""
        if source not in self._heads:
            from krm_setters.package.selecting import only_metadata, whole_documents

            with reading(source):
                documents = whole_documents(source) if source.shape == "file" else documents_in(source)
                self._heads[source] = list(map(only_metadata, documents))
        return self._heads[source]

    def layer_of(self, step: Step, config: Config) -> Layer:
        """Every change that a step makes: defaults, look-ups, its own values, its arguments. Raises Failure."""
        schema = SetterSchema(config)
        looked_up: list[Change] = []
        problems: list[Diagnostic] = []
        if items_at(config.body, "valuesFrom"):
            from krm_setters.package.lookups import look_up

            looked_up, problems = look_up(self, self.kptfiles, step, config)
        layer = Layer(config, schema, [*schema.defaults(), *looked_up, *recorded_changes(config), *step.arguments()])
        layer.problems += problems
        return layer
