"""The setters of one configuration, with every source folded in."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from krm_setters.diagnostics import Code, Diagnostic, error
from krm_setters.kube.merging import Verb
from krm_setters.limits import MAX_COMPUTED_CHARS
from krm_setters.markers.patterns import Pattern, parse_pattern
from krm_setters.places import Place
from krm_setters.values.config import Argument, Config, untyped
from krm_setters.values.declarations import Declarations
from krm_setters.values.names import Name, NameSet, Tree, join_name, prefixes, split_name
from krm_setters.yaml.loading import as_collection
from krm_setters.yaml.nodes import YamlError
from krm_setters.yaml.values import UNTYPED, Entries, Text, Value, entries_at, value_at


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
        self.merges: list[tuple[Verb, Tree]] = []
        self.derived: dict[Name, tuple[Pattern, Place | None]] = {}
        for found in looked_up:
            self._put(found.name, found.value, found.place, found.is_optional)
        for name, value in config.data():
            self._put(split_name(name), value, config.place("data", name))
        self._read_derived()
        for verb in _VERBS:
            self._add_merge(verb, entries_at(config.body, verb).items(), from_config=True)
        self._recorded_merges = len(self.merges)
        for argument in arguments:
            if argument.verb == "replace":
                self._override(split_name(argument.name), argument.value)
            else:
                self._add_merge(argument.verb, [(argument.name, argument.value)], from_config=False)
        self.declared.fill_defaults(self.values)
        self._derive()

    def get(self, name: str) -> Value | None:
        return self.values.get(split_name(name))

    def part(self, name: str) -> Value | None:
        """The value as a part of a longer pattern."""
        entry = self.added_entry(name)
        return self.get(name) if entry is None else entry

    def merges_of(self, name: str) -> list[tuple[Verb, Value]]:
        changes = ((verb, tree.get(split_name(name))) for verb, tree in self.merges)
        return [(verb, change) for verb, change in changes if change is not None]

    def added_entry(self, name: str) -> Text | None:
        """The scalar that an `add` to a map around the setter gives it."""
        parts, found = split_name(name), None
        for tree in (tree for verb, tree in self.merges if verb == "add"):
            for holder in prefixes(parts[:-1]):
                entry = value_at(_as_map(tree.find(holder)), *parts[len(holder) :])
                found = entry if isinstance(entry, Text) else found
        return found

    def gives(self, name: str) -> bool:
        return bool(self.values.find(split_name(name)) or self.merges_of(name) or self.added_entry(name) is not None)

    def knows(self, name: str) -> bool:
        """Whether this configuration gives the setter, declares it, or derives from it."""
        if self.gives(name) or self.declared.of(split_name(name)).layers:
            return True
        return any(name in pattern.names for pattern, _ in self.derived.values())

    def violations(self) -> list[Diagnostic]:
        """What is wrong with the values. A setter that could not be worked out is reported once."""
        merged = {name for _, tree in self.merges for name, _ in tree.leaves()}
        failed = NameSet(name for problem in self.problems for name in map(split_name, problem.setters))
        violations = self.checks.violations(self.values, merged)
        return self.problems + [found for found in violations if not failed.touches_any(found.setters)]

    def unused(self, marked: Iterable[str]) -> Iterator[tuple[str, Place | None]]:
        inputs = (name for pattern, _ in self.derived.values() for name in pattern.names)
        used = set(map(split_name, (*marked, *inputs)))
        for tree in (self.explicit, *(tree for _, tree in self.merges)):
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
                held = as_collection(str(value))
                value = value if held is None else held
            except YamlError as problem:
                self._fail(problem.code, f"{problem.message}, in the value", name, place)
        self.values.put(name, value, place)
        if not is_optional:
            self.explicit.put(name, value, place)

    def _override(self, name: Name, value: Text) -> None:
        for holder in prefixes(name[:-1]) if not self.values.find(name) else ():
            # A ConfigMap holds a map as text, and the argument is for one of its entries.
            if (tree := self.values.find(holder)) and not tree.is_map and (entries := _as_map(tree)) is not None:
                self._put(holder, entries, tree.place)
        self._put(name, value, None)
        self.derived.pop(name, None)
        for _, tree in self.merges[: self._recorded_merges]:
            tree.drop(name)

    def _add_merge(self, verb: Verb, entries: Iterable[tuple[str, Value]], from_config: bool) -> None:
        tree = Tree()
        for name, value in entries:
            tree.put(split_name(name), value, self.config.place(verb, name) if from_config else None)
        if tree.children:
            self.merges.append((verb, tree))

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
        inputs = {name: set(map(split_name, pattern.names)) for name, (pattern, _) in self.derived.items()}
        members: dict[Name, set[Name]] = {}
        for name in inputs:
            for length in range(1, len(name)):
                members.setdefault(name[:length], set()).add(name)
        # A map is ready once its derived entries are.
        graph = {name: needs for name, needs in members.items() if name not in inputs} | inputs
        try:
            order = [name for name in TopologicalSorter(graph).static_order() if name in self.derived]
        except CycleError as cycle:
            names = [join_name(name) for name in reversed(cycle.args[1])]
            place = next(self.derived[name][1] for name in cycle.args[1] if name in self.derived)
            message = f"derived values form a cycle: {' -> '.join(names)}"
            self.problems.append(error("cycle", message, place, *map(join_name, self.derived)))
            return
        failed = {name for problem in self.problems for name in problem.setters}
        for name in order:
            if failed.intersection(self.derived[name][0].names) or not self._derive_one(name, *self.derived[name]):
                failed.add(join_name(name))

    def _derive_one(self, name: Name, pattern: Pattern, place: Place | None) -> bool:
        values = {needed: self.part(needed) for needed in pattern.names}
        texts = {needed: str(value) for needed, value in values.items() if isinstance(value, Text)}
        if pattern.sole_name and (value := values[pattern.sole_name]) is not None:
            self._put(name, value, place)
            for verb, change in (
                self.merges_of(pattern.sole_name) if self.added_entry(pattern.sole_name) is None else ()
            ):
                self._add_merge(verb, [(join_name(name), change)], from_config=False)
        elif lacking := [needed for needed, value in values.items() if value is None]:
            return self._fail(
                "missing-value", f"it is derived from {', '.join(lacking)}, which has no value", name, place
            )
        elif len(texts) < len(values):
            return self._fail("type-mismatch", "a list or map cannot be part of a longer pattern", name, place)
        elif sum(len(texts[needed]) for needed in pattern.names) > MAX_COMPUTED_CHARS:
            return self._fail("limit", f"its value is past the limit of {MAX_COMPUTED_CHARS:,} characters", name, place)
        else:
            self._put(name, Text(pattern.fill(texts), UNTYPED), place)
        return True

    def _fail(self, code: Code, reason: str, name: Name, place: Place | None) -> bool:
        self.problems.append(error(code, f"setter {join_name(name)}: {reason}", place, join_name(name)))
        return False


def _as_map(tree: Tree | None) -> Entries | None:
    """The map that was given for a name, as YAML or as text."""
    given = tree and tree.given
    with suppress(YamlError):  # The field that the text is for reports this.
        given = as_collection(str(given)) if isinstance(given, Text) else given
    return given if isinstance(given, Entries) else None


_VERBS: tuple[Verb, ...] = ("add", "remove")
