"""A layer: the changes that one run of setters makes, in order."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from krm_setters.diagnostics import Code, Diagnostic, error
from krm_setters.limits import MAX_DEPTH
from krm_setters.markers.patterns import parse_pattern
from krm_setters.names import Name, NameSet, holders, join_name, prefixes, split_name
from krm_setters.setters.changes import Change, Origin, Verb, at_key, by_entry
from krm_setters.setters.config import SECTIONS, Config
from krm_setters.setters.fold import seen_from
from krm_setters.setters.schema import SetterSchema
from krm_setters.yaml.loading import unpacked
from krm_setters.yaml.nodes import YamlError, too_deep
from krm_setters.yaml.values import Entries, Text


class Layer:
    def __init__(self, config: Config, schema: SetterSchema, changes: Iterable[Change]) -> None:
        self.config, self.schema = config, schema
        self.problems: list[Diagnostic] = []
        self.changes = [checked for change in changes if (checked := self._checked(change))]
        self._at: dict[Name, list[int]] = defaultdict(list)
        self._below: dict[Name, list[int]] = defaultdict(list)
        for position, change in enumerate(self.changes):
            self._at[change.name].append(position)
            for holder in holders(change.name):
                self._below[holder].append(position)
        self.problems += self._derived_twice()

    def extended(self, changes: Sequence[Change]) -> "Layer":
        """This layer with more changes at its end."""
        if not changes:
            return self
        layer = Layer(self.config, self.schema, [*self.changes, *changes])
        layer.problems = list(dict.fromkeys([*self.problems, *layer.problems]))
        return layer

    def positions(self, name: Name) -> list[int]:
        """Of the changes to the setter, to the maps around it and to its entries."""
        around = [position for holder in prefixes(name) for position in self._at.get(holder, ())]
        return sorted([*around, *self._below.get(name, ())])

    def changes_of(self, name: Name) -> list[Change]:
        return [self.changes[position] for position in self.positions(name)]

    def is_overridden(self, position: int) -> bool:
        """Whether a later change gives the same setter a scalar."""
        later = (self.changes[other] for other in self._at[self.changes[position].name] if other > position)
        return any(change.gives_value and isinstance(change.value, Text) for change in later)

    def gives(self, name: Name) -> bool:
        return any(seen_from(name, change) for change in self.changes_of(name))

    def knows(self, name: Name) -> bool:
        """Whether this layer gives the setter, declares it, or derives from it."""
        return name in self.inputs or bool(self.schema.of(name).layers) or self.gives(name)

    @cached_property
    def inputs(self) -> set[Name]:
        """The setters that others are derived from."""
        return {name for change in self.changes if change.pattern for name in change.pattern.names}

    def derives_from(self, name: Name) -> bool:
        """Whether a value is derived from the setter, from a map around it or from one of its entries."""
        return self._input_names.touches(name)

    @cached_property
    def _input_names(self) -> NameSet:
        return NameSet(self.inputs)

    def _checked(self, change: Change) -> Change | None:
        """The change with its pattern parsed, and its text read as the list or map that the schema asks for."""
        if len(change.name) > MAX_DEPTH:
            self.problems.append(error("limit", too_deep(0).message, change.origin.place))
            return None
        try:
            if change.origin.kind == "derived" and isinstance(change.value, Text):
                return change._replace(pattern=parse_pattern(change.value))
            if change.gives_value and self.schema.of(change.name).type in ("array", "object"):
                return change._replace(value=unpacked(change.value))
        except YamlError as problem:
            self.problems.append(setter_error(problem.code, f"{problem.message}, in the value", change))
        except ValueError as problem:
            self.problems.append(setter_error("bad-config", str(problem), change))
            return None
        return change

    def _derived_twice(self) -> Iterator[Diagnostic]:
        for change in self.changes:
            rivals = [self.changes[position] for position in self._at[change.name]] if change.pattern else []
            if any(r.origin.kind == "record" and r.gives_value and not isinstance(r.value, Entries) for r in rivals):
                yield setter_error("bad-config", "it stands in both `data` and `derived`", change)


def setter_error(code: Code, reason: str, change: Change) -> Diagnostic:
    return error(code, f"setter {join_name(change.name)}: {reason}", change.origin.place, change.name)


def recorded_changes(config: Config) -> Iterator[Change]:
    """What a configuration says in so many words, in the order in which it takes effect."""
    for section in SECTIONS:
        for change in section_changes(config, section):
            yield from by_entry(change) if change.gives_value else [change]


def section_changes(config: Config, section: str) -> Iterator[Change]:
    verb: Verb = "add" if section == "add" else "remove" if section == "remove" else "assign"
    for key, value in config.section(section):
        place = config.place(section, key)
        assert place
        place = at_key(place, key)
        origin = Origin("derived", place) if section == "derived" else Origin("record", place, place)
        yield Change(split_name(key), verb, value, origin)
