"""The setters of one configuration, with every source folded in."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from krm_setters.diagnostics import Code, Diagnostic, error
from krm_setters.kube.merging import Verb
from krm_setters.markers.patterns import Pattern, parse_pattern
from krm_setters.places import Place
from krm_setters.values.config import Argument, Config, untyped
from krm_setters.values.declarations import Declarations
from krm_setters.values.deriving import Cycle, Underivable, derive, in_order
from krm_setters.values.merges import Merges
from krm_setters.values.names import Name, NameSet, Tree, join_name, prefixes, split_name
from krm_setters.yaml.loading import unpacked
from krm_setters.yaml.nodes import YamlError
from krm_setters.yaml.values import Entries, Text, Value, entries_at


class LookedUp(NamedTuple):
    """One value of `valuesFrom`."""

    name: Name
    value: Value
    place: Place | None  # Of the entry that asks for it.
    origin: Place | None = None  # Of the field that it was read from.
    is_optional: bool = False  # A ConfigMap's entries need not all be used.


class Setters:
    def __init__(
        self,
        config: Config,
        arguments: Sequence[Argument] = (),
        looked_up: Sequence[LookedUp] = (),
        problems: Iterable[Diagnostic] = (),
    ) -> None:
        self.config, self.looked_up, self.problems = config, looked_up, list(problems)
        self.declared, self.checks = Declarations(config), Declarations(config, for_checks=True)
        self.values = Tree()
        self.explicit = Tree()  # What someone named, and so expects to be used.
        self.merges = Merges()
        self.derived: dict[Name, tuple[Pattern, Place | None]] = {}
        for found in looked_up:
            self._put(found.name, found.value, found.place, found.is_optional)
        for name, value in config.data():
            self._put(split_name(name), value, config.place("data", name))
        self._read_derived()
        for verb in _VERBS:
            changes = entries_at(config.body, verb).items()
            self.merges.append(verb, ((split_name(name), value, config.place(verb, name)) for name, value in changes))
        for argument in arguments:
            if argument.verb == "replace":
                self._override(split_name(argument.name), argument.value)
            else:
                self.merges.append(argument.verb, [(split_name(argument.name), argument.value, None)])
        self.declared.fill_defaults(self.values)
        if self.derived:
            self._derive()

    def get(self, name: str) -> Value | None:
        return self.values.get(split_name(name))

    def part(self, name: str) -> Value | None:
        """The value as a part of a longer pattern."""
        entry = self.merges.added_entry(split_name(name))
        return self.get(name) if entry is None else entry

    def gives(self, spelt: str) -> bool:
        name = split_name(spelt)
        return bool(self.values.find(name) or self.merges.of(name) or self.merges.added_entry(name) is not None)

    def knows(self, name: str) -> bool:
        """Whether this configuration gives the setter, declares it, or derives from it."""
        return self.gives(name) or bool(self.declared.of(split_name(name)).layers) or name in self._inputs

    @cached_property
    def _inputs(self) -> set[str]:
        return {name for pattern, _ in self.derived.values() for name in pattern.names}

    def violations(self) -> list[Diagnostic]:
        """What is wrong with the values. A setter that could not be worked out is reported once."""
        merged = {name for tree in self.merges.trees() for name, _ in tree.leaves()}
        failed = NameSet(name for problem in self.problems for name in map(split_name, problem.setters))
        violations = self.checks.violations(self.values, merged)
        return self.problems + [found for found in violations if not failed.touches_any(found.setters)]

    def unused(self, marked: Iterable[str]) -> Iterator[tuple[str, Place | None]]:
        used = set(map(split_name, (*marked, *self._inputs)))
        for tree in (self.explicit, *self.merges.trees()):
            yield from (
                (join_name(name), leaf.place) for name, leaf in tree.leaves() if not tree.is_reached(name, used)
            )

    def _put(self, name: Name, value: Value, place: Place | None, is_optional: bool = False) -> None:
        earlier = self.values.find(name)
        # Text for a map is read now, so that it merges and its entries have names.
        if isinstance(value, Text) and (
            self.declared.of(name).type in ("array", "object") or (earlier and isinstance(earlier.given, Entries))
        ):
            try:
                value = unpacked(value)
            except YamlError as problem:
                self._fail(problem.code, f"{problem.message}, in the value", name, place)
        self.values.put(name, value, place)
        if not is_optional:
            self.explicit.put(name, value, place)

    def _override(self, name: Name, value: Text) -> None:
        for holder in prefixes(name[:-1]) if not self.values.find(name) else ():
            # A ConfigMap holds a map as text, and the argument is for one of its entries.
            tree = self.values.find(holder)
            if tree and not tree.is_map and (entries := self.values.given_map(holder)) is not None:
                self._put(holder, entries, tree.place)
        self._put(name, value, None)
        self.derived.pop(name, None)
        self.merges.drop(name)

    def _read_derived(self) -> None:
        texts = Tree()
        for spelt, value in entries_at(self.config.body, "derived").items():
            texts.put(split_name(spelt), untyped(value), self.config.place("derived", spelt))
        in_data = Tree()
        for spelt, value in self.config.data() if texts.children else ():
            in_data.put(split_name(spelt), value)
        for name, leaf in texts.leaves():
            if (given := in_data.find(name)) and not given.is_map:
                self._fail("bad-config", "it stands in both `data` and `derived`", name, leaf.place)
            try:
                self.derived[name] = parse_pattern(str(leaf.given)), leaf.place
            except ValueError as problem:
                self._fail("bad-config", str(problem), name, leaf.place)

    def _derive(self) -> None:
        try:
            order = in_order({name: pattern for name, (pattern, _) in self.derived.items()})
        except Cycle as cycle:
            place = next(self.derived[name][1] for name in cycle.args if name in self.derived)
            message = f"derived values form a cycle: {' -> '.join(map(join_name, cycle.args))}"
            self.problems.append(error("cycle", message, place, *map(join_name, self.derived)))
            return
        failed = {name for problem in self.problems for name in problem.setters}
        for name in order:
            if failed.intersection(self.derived[name][0].names) or not self._derive_one(name, *self.derived[name]):
                failed.add(join_name(name))

    def _derive_one(self, name: Name, pattern: Pattern, place: Place | None) -> bool:
        try:
            self._put(name, derive(pattern, self.part), place)
        except Underivable as problem:
            self._fail(problem.code, problem.reason, name, place)
            return False
        if pattern.sole_name and self.merges.added_entry(source := split_name(pattern.sole_name)) is None:
            for verb, change in self.merges.of(source):
                self.merges.append(verb, [(name, change, place)])
        return True

    def _fail(self, code: Code, reason: str, name: Name, place: Place | None) -> None:
        self.problems.append(error(code, f"setter {join_name(name)}: {reason}", place, join_name(name)))


_VERBS: tuple[Verb, ...] = ("add", "remove")
