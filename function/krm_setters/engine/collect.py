"""Step 2, collect: every source of values, as one ordered stack of changes."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from krm_setters.names import Name
from krm_setters.package.pipeline import Step
from krm_setters.package.snapshot import Snapshot, Stack
from krm_setters.setters.changes import Change
from krm_setters.setters.config import Config
from krm_setters.setters.layer import Layer

Route = Callable[[Snapshot, Stack, Name], list[Layer]]  # The layers that a value from outside joins.


def homes_of(snapshot: Snapshot, stack: Stack, name: Name) -> list[Layer]:
    """The package's own layers that know the name, or else its last one, without selectors if possible."""
    own = stack.layers_of(snapshot.root)
    own = [layer for layer in own if layer.config.document] or own
    seeing_all = [layer for layer in own if not stack.steps[layer].has_selectors]
    return [layer for layer in own if layer.knows(name)] or (seeing_all or own)[-1:]


def wherever_known(snapshot: Snapshot, stack: Stack, name: Name) -> list[Layer]:
    """The name's homes, and the subpackages that know it, which may derive other values from it."""
    knowing = [layer for layer in stack.steps if layer.knows(name)]
    return list(dict.fromkeys([*knowing, *homes_of(snapshot, stack, name)]))


class Given(NamedTuple):
    """What a run is given besides its files."""

    changes: Sequence[Change] = ()
    config: Config | None = None  # It takes the place of the records.
    route: Route = wherever_known


def collect(snapshot: Snapshot, given: Given) -> Stack:
    if given.config:
        step = Step("")
        return Stack({snapshot.layer_of(step, given.config).extended(given.changes): step}, [])
    if not given.changes:
        return snapshot.records
    stack = Stack(dict(snapshot.records.steps), snapshot.records.problems)
    if not stack.layers_of(snapshot.root):
        step = Step(snapshot.root)
        stack.steps[snapshot.layer_of(step, Config())] = step
    joining: dict[Layer, list[Change]] = defaultdict(list)
    for change in given.changes:
        for layer in given.route(snapshot, stack, change.name):
            joining[layer].append(change)
    return stack._replace(steps={layer.extended(joining[layer]): step for layer, step in stack.steps.items()})
