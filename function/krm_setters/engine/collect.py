"""Step 2, collect: every source of values, as one ordered stack of changes for each package."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from krm_setters.diagnostics import Failure, error
from krm_setters.names import Name, NameSet, holders, join_names
from krm_setters.package.links import links_in
from krm_setters.package.pipeline import Step
from krm_setters.package.snapshot import Snapshot
from krm_setters.package.stack import Stack
from krm_setters.setters.changes import Change
from krm_setters.setters.config import Config
from krm_setters.setters.layer import Layer

Route = Callable[[Snapshot, Stack, Change], list[Layer]]  # The layers that a value from outside joins.


def homes_of(snapshot: Snapshot, stack: Stack, name: Name) -> list[Layer]:
    """The package's layers that know the name or its map, or else its last one, without selectors if possible."""
    own = stack.layers_of(snapshot.root)
    own = [layer for layer in own if layer.config.document] or own
    seeing_all = [layer for layer in own if not stack.steps[layer].has_selectors]
    maps = (holder for holder in holders(name) if holder in snapshot.collection_names)
    knowing = ([layer for layer in own if layer.knows(known)] for known in (name, *maps))
    return next(filter(None, knowing), (seeing_all or own)[-1:])


def dependents_of(snapshot: Snapshot, stack: Stack, name: Name) -> list[Layer]:
    """The subpackages' layers that make values from a setter or constrain it. They do that with their own record."""
    below = (layer for layer, step in stack.steps.items() if step.folder != snapshot.root)
    return [la for la in below if la.derives_from(name) or la.schema.of(name).layers or _looks_up(snapshot, la, name)]


def _looks_up(snapshot: Snapshot, layer: Layer, name: Name) -> bool:
    """Whether the layer sets a field with the setter, and then reads that field, as a checksum does."""
    if "valuesFrom" not in layer.config.body or not layer.gives(name):
        return False
    return NameSet([name]).touches_any(link.start for link in links_in(snapshot, [layer]))


def wherever_known(snapshot: Snapshot, stack: Stack, change: Change) -> list[Layer]:
    """The setter's homes, and the subpackages that know it, which may derive other values from it."""
    homes = homes_of(snapshot, stack, change.name)
    if not change.gives_value and not snapshot.renders_parents_first and any(la.knows(change.name) for la in homes):
        # An element is added once, after the parent's own, where `set` would record it.
        return dependents_of(snapshot, stack, change.name) + homes
    return list(dict.fromkeys([*(layer for layer in stack.steps if layer.knows(change.name)), *homes]))


class Given(NamedTuple):
    """What a run is given besides its files."""

    changes: Sequence[Change] = ()
    config: Config | None = None  # It takes the place of the records.
    step: Step = Step("")  # The mutator that `config` belongs to.
    route: Route = wherever_known
    only: NameSet | None = None  # With these, what other setters hold in the same field stays, even if it has drifted.


def collect(snapshot: Snapshot, given: Given) -> Stack:
    if given.config:
        return Stack({snapshot.layer_of(given.step, given.config).extended(given.changes): given.step})
    stack = snapshot.records
    if not given.changes:
        return stack
    if not stack.layers_of(snapshot.root):
        step = Step(snapshot.root)
        own = {snapshot.layer_of(step, Config()): step}
        stack = stack.with_steps(own | stack.steps if snapshot.renders_parents_first else stack.steps | own)
    joining: dict[Layer, list[Change]] = defaultdict(list)
    for change in given.changes:
        for layer in given.route(snapshot, stack, change):
            joining[layer].append(change)
    return stack.with_steps({layer.extended(joining[layer]): step for layer, step in stack.steps.items()})


class Shares(NamedTuple):
    """A run's outside values, dealt out to the packages that have those setters."""

    by_package: list[tuple[Snapshot, Given]]
    left_over: list[Change]


def share_out(snapshot: Snapshot, given: Given) -> Shares:
    """Raises Failure if a variable fits two setters."""
    parts = [snapshot] if given.config else snapshot.parts
    if not given.changes:
        return Shares([(part, given) for part in parts], [])
    layers = {part: list(collect(part, Given(config=given.config)).steps) for part in parts}
    changes = list(_with_setters_for_variables(given.changes, layers))
    by_package: list[tuple[Snapshot, Given]] = []
    taken: set[Name] = set()
    for part in parts:
        marked = NameSet([*part.marked_names, *(name for problem in part.marker_problems for name in problem.setters)])
        own = [c for c in changes if marked.touches(c.name) or any(layer.knows(c.name) for layer in layers[part])]
        by_package.append((part, given._replace(changes=own)))
        taken.update(change.name for change in own)
    return Shares(by_package, [change for change in changes if change.name not in taken])


def _with_setters_for_variables(changes: Sequence[Change], layers: dict[Snapshot, list[Layer]]) -> Iterator[Change]:
    """A variable names the setter that matches it with letter case and `-._` ignored."""
    by_letters: dict[str, set[Name]] = defaultdict(set)
    variables: dict[tuple[str, Name], str] = {}
    if any(change.origin.variable for change in changes):
        for name in _all_names(layers):
            by_letters[_letters(name)].add(name)
    for change in changes:
        names = sorted(by_letters[_letters(change.name)]) if change.origin.variable else []
        if len(names) > 1:
            message = f"the variable {change.origin.variable} fits {join_names(names)}; give the one you mean by name"
            raise Failure(error("name-in-use", message, change.origin.place))
        if names and change.origin.kind == "environment":
            # The variables of one prefix have no order, so neither could win.
            prefix = change.origin.variable.removesuffix(change.name[0])
            if (rival := variables.setdefault((prefix, names[0]), change.origin.variable)) != change.origin.variable:
                message = f"the variables {rival} and {change.origin.variable} both give {join_names(names)}; unset one"
                raise Failure(error("name-in-use", message))
        yield change._replace(name=names[0]) if names else change


def _all_names(layers: dict[Snapshot, list[Layer]]) -> Iterator[Name]:
    for snapshot, own in layers.items():
        yield from snapshot.marked_names
        for layer in own:
            yield from (*layer.inputs, *layer.schema.properties, *layer.schema.required)
            yield from (change.name for change in layer.changes)


def _letters(name: Name) -> str:
    return "".join(name).lower().translate(str.maketrans("", "", "-._"))
