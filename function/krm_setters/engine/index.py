"""The index: which value reaches a field, and from where. Every command asks here."""

from collections.abc import Callable, Iterator
from functools import cached_property

from krm_setters.diagnostics import Diagnostic
from krm_setters.kube.schemas import UNKNOWN, Schema
from krm_setters.markers.fields import Field
from krm_setters.names import Name, NameSet, holders, is_within
from krm_setters.package.files import folders_of
from krm_setters.package.snapshot import Snapshot
from krm_setters.package.stack import Stack
from krm_setters.setters.changes import Change, Origin
from krm_setters.setters.fold import Setting, fold, readable
from krm_setters.setters.layer import Layer
from krm_setters.setters.schema import with_defaults
from krm_setters.yaml.paths import Path

Reach = tuple[Layer, ...]  # The layers that a field is shown to, in the order in which they run.
Selection = set[tuple[str, Path]]  # Resources, each by its source and its address there.


class Index:
    """`resolve` fills it in. After that it only answers."""

    def __init__(
        self,
        snapshot: Snapshot,
        stack: Stack,
        selected: dict[Layer, Selection],
        before: Callable[[], "Index"],
        only: NameSet | None,
    ) -> None:
        self.snapshot, self.stack, self.only = snapshot, stack, only
        self.layers: Reach = tuple(stack.steps)
        self.problems: list[Diagnostic] = [problem for layer in self.layers for problem in layer.problems]
        self._selected, self._before = selected, before
        self._positions = {layer: position for position, layer in enumerate(self.layers)}
        self._by_file: dict[str, Reach] = {}
        self._computed: dict[tuple[Layer, int], list[Change]] = {}
        self._settings: dict[tuple[Layer, Name, bool], Setting | None] = {}

    @cached_property
    def before(self) -> "Index":
        """What the packages record, as their files stand."""
        return self._before()

    @cached_property
    def failed(self) -> NameSet:
        """The setters whose errors are reported already, so that their fields need not repeat them."""
        return NameSet(name for problem in self.problems for name in problem.setters)

    def reaching(self, field: Field) -> Reach:
        file = field.resource.file
        if file not in self._by_file:
            around = [layer for folder in folders_of(file) for layer in self.stack.layers_of(folder)]
            self._by_file[file] = tuple(sorted(around, key=self._positions.__getitem__))
        if not self._selected:
            return self._by_file[file]
        # kpt selects a List in a file as a whole.
        address = field.resource.address
        resource = field.source.name, address if self.snapshot.is_resource_list else address[:1]
        return tuple(la for la in self._by_file[file] if la not in self._selected or resource in self._selected[la])

    def setting(self, name: Name, reach: Reach, takes_entries: bool = True) -> Setting | None:
        """What the layers make of a setter. As in kpt, one that gives it a value replaces what ran before."""
        found = None
        for layer in reversed(reach):
            if (layer, name, takes_entries) not in self._settings:
                self._settings[layer, name, takes_entries] = self._in_layer(layer, name, takes_entries)
            if own := self._settings[layer, name, takes_entries]:
                found = own._replace(edits=own.edits + found.edits, origin=found.origin) if found else own
                if found.value is not None:
                    break
        return found

    def giver(self, name: Name, reach: Reach, takes_entries: bool) -> Layer | None:
        """The layer that has the last word on a setter."""
        return next((layer for layer in reversed(reach) if self.setting(name, (layer,), takes_entries)), None)

    def declared(self, name: Name, reach: Reach) -> Schema:
        for layer in reversed(reach):
            if (schema := layer.schema.of(name)).layers:
                return schema
        return UNKNOWN

    def compute(self, layer: Layer, position: int, changes: list[Change]) -> None:
        """Puts what a derived value, or one that follows a marked field, has come to in the place of its change."""
        self._computed[layer, position] = changes

    def _in_layer(self, layer: Layer, name: Name, takes_entries: bool) -> Setting | None:
        setting, schema = fold(name, self._changes(layer, name), takes_entries), layer.schema.of(name)
        if not schema.layers:
            return setting
        if setting:
            return setting if setting.value is None else setting._replace(value=with_defaults(setting.value, schema))
        # The entries of a map that is given have defaults too.
        default = with_defaults(None, schema) if any(map(layer.gives, holders(name))) else None
        return None if default is None else Setting(default, (), Origin("default", layer.config.place("schema")))

    def _changes(self, layer: Layer, name: Name) -> Iterator[Change]:
        for position in layer.positions(name):
            change = layer.changes[position]
            if (layer, position) in self._computed:
                computed = self._computed[layer, position]
                yield from (part for part in computed if is_within(name, part.name) or is_within(part.name, name))
            elif change.pattern:
                continue
            elif len(change.name) > len(name) and change.gives_value and change.name in self.snapshot.collection_names:
                yield change._replace(value=readable(change.value))  # Its own field says what this entry's text is.
            else:
                yield change
