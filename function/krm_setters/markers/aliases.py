"""Where else a value stands, through aliases and merges."""

from collections import defaultdict

from krm_setters.yaml.nodes import MERGE_KEY, Alias, Node
from krm_setters.yaml.paths import Path
from krm_setters.yaml.slots import Slot, walk

_MOST_PATHS = 1000  # Aliases of aliases can double the paths at every step.


class Aliases:
    """The aliases of one document."""

    def __init__(self, text: str, root: Node) -> None:
        anchored: dict[Node, Path] = {}
        self._paths: dict[Path, list[Path]] = defaultdict(list)  # From each anchor's path to those of its aliases.
        for slot in walk(text, Slot(root)):
            if slot.node.anchor:
                anchored[slot.node] = slot.path
            elif isinstance(slot.node, Alias) and slot.node.target in anchored:
                self._paths[anchored[slot.node.target]].append(_without_merge_key(slot.path))

    def of(self, path: Path) -> tuple[Path, ...]:
        """The other paths that hold the value at this one."""
        found = [path]
        for known in found:
            for length in range(1, len(known) + 1):
                found += [alias + known[length:] for alias in self._paths.get(known[:length], ())]
            if len(found) > _MOST_PATHS:
                break
        return tuple(found[1:])


def _without_merge_key(path: Path) -> Path:
    """The entries that `<<: *a` or `<<: [*a, *b]` brings in belong to the map around it."""
    return path[: path.index(MERGE_KEY)] if MERGE_KEY in path[-2:] else path
