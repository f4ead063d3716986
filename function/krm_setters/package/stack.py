"""A stack: the layers of a package tree, in the order in which they run. Later wins."""

from collections import defaultdict
from collections.abc import Sequence

from krm_setters.diagnostics import Diagnostic
from krm_setters.kube.resources import Document
from krm_setters.markers.fields import Field
from krm_setters.names import Name
from krm_setters.package.pipeline import Step
from krm_setters.setters.config import Config
from krm_setters.setters.layer import Layer


class Stack:
    def __init__(
        self, steps: dict[Layer, Step], broken: Sequence[Diagnostic] = (), missing: Sequence[Diagnostic] = ()
    ) -> None:
        """A step has no layer if its configuration is `broken` or `missing`."""
        self.steps, self.broken, self.missing = steps, broken, missing
        self.problems = [*broken, *missing]
        self._by_folder: dict[str, list[Layer]] = defaultdict(list)
        self._by_source: dict[str, list[Config]] = defaultdict(list)
        for layer, step in steps.items():
            self._by_folder[step.folder].append(layer)
            if layer.config.document:
                self._by_source[layer.config.document.source.name].append(layer.config)

    def with_steps(self, steps: dict[Layer, Step]) -> "Stack":
        return Stack(steps, self.broken, self.missing)

    def layers_of(self, folder: str) -> list[Layer]:
        return self._by_folder.get(folder, [])

    def documents(self) -> list[Document]:
        """The configurations and Kptfiles that the layers come from."""
        found = [(layer.config.document, step.kptfile) for layer, step in self.steps.items()]
        return [document for pair in found for document in pair if document]

    def setter_at(self, field: Field) -> Name | None:
        """The setter that a field records, if it is in a configuration."""
        configs = self._by_source.get(field.source.name, ())
        return next(filter(None, (config.setter_at(field.resource, field.path) for config in configs)), None)
