"""The `add` and `remove` of one configuration and its arguments, in order."""

from collections.abc import Iterable, Iterator

from krm_setters.kube.merging import Verb
from krm_setters.places import Place
from krm_setters.values.names import Name, Tree, prefixes
from krm_setters.yaml.values import Items, Text, Value, value_at


class Merges:
    def __init__(self) -> None:
        self._by_top_name: dict[str, list[tuple[Verb, Tree]]] = {}

    def append(self, verb: Verb, changes: Iterable[tuple[Name, Value, Place | None]]) -> None:
        """The additions of one call nest into one another. Removals cannot: `db: [key]` may stand beside `db.list`."""
        trees: dict[Name, Tree] = {}
        for name, value, place in changes:
            trees.setdefault(name[:1] if verb == "add" else name, Tree()).put(name, value, place)
        for name, tree in trees.items():
            self._by_top_name.setdefault(name[0], []).append((verb, tree))

    def trees(self) -> Iterator[Tree]:
        return (tree for merges in self._by_top_name.values() for _, tree in merges)

    def of(self, name: Name) -> list[tuple[Verb, Value]]:
        changes = ((verb, tree.get(name)) for verb, tree in self._by_top_name.get(name[0], ()))
        return [(verb, change) for verb, change in changes if change is not None]

    def added_entry(self, name: Name) -> Text | None:
        """The scalar that an `add` to a map around the setter gives it."""
        found = None
        for verb, tree in self._by_top_name.get(name[0], ()):
            for holder in prefixes(name[:-1]) if verb == "add" else ():
                entry = value_at(tree.given_map(holder), *name[len(holder) :])
                found = entry if isinstance(entry, Text) else found
        return found

    def drop(self, name: Name) -> None:
        """Those that would undo a value for the name."""
        for verb, tree in self._by_top_name.get(name[0], ()):
            tree.drop(name)
            for holder in prefixes(name[:-1]) if verb == "remove" else ():
                if (keys := tree.find(holder)) and isinstance(keys.given, Items):
                    keys.given = Items(key for key in keys.given if key != name[len(holder)])
