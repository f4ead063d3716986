"""The resources in a source: its documents, or the items of a list."""

from collections.abc import Iterator
from typing import NamedTuple

from krm_setters.places import Place, Resource, Source
from krm_setters.yaml.loading import load
from krm_setters.yaml.nodes import Mapping, Node, Sequence, lookup, parse, text_at, texts_in
from krm_setters.yaml.paths import Path
from krm_setters.yaml.slots import Slot, child_slots, is_empty
from krm_setters.yaml.values import Entries, Value, entries_at, string_at

_INTERNAL = "internal.config.kubernetes.io/"
PATH_ANNOTATIONS = ("config.kubernetes.io/path", f"{_INTERNAL}path")
INDEX_ANNOTATIONS = ("config.kubernetes.io/index", f"{_INTERNAL}index")
_WHEREABOUTS = (*PATH_ANNOTATIONS, *INDEX_ANNOTATIONS, f"{_INTERNAL}package-path")
ID_ANNOTATIONS = ("config.k8s.io/id", f"{_INTERNAL}id")
ANNOTATIONS = ("metadata", "annotations")
LOCAL_CONFIG = {"config.kubernetes.io/local-config": "true"}


class Document(NamedTuple):
    source: Source
    resource: Resource
    slot: Slot

    @property
    def node(self) -> Node:
        return self.slot.node

    @property
    def is_empty(self) -> bool:
        return is_empty(self.node)

    def value(self) -> Value:
        return load(self.node)

    def value_at(self, *keys: str) -> Value | None:
        node = lookup(self.node, *keys)
        return load(node) if node else None

    def place(self, node: Node | None = None, path: Path = ()) -> Place:
        return Place(self.source, (node or self.node).start_mark.index, self.resource, path)


def is_named(resource: Resource, reference: Value) -> bool:
    """Whether the resource has each of the names that the reference gives."""
    names = zip(("apiVersion", "kind", "name", "namespace"), resource, strict=False)
    return all(string_at(reference, key) in ("", actual) for key, actual in names)


def is_host_annotation(key: object) -> bool:
    """Whether kpt or kustomize keeps its books in this annotation."""
    return key in (*PATH_ANNOTATIONS, *INDEX_ANNOTATIONS, *ID_ANNOTATIONS) or str(key).startswith(
        (_INTERNAL, "internal.config.k8s.io/")
    )


def without_host_annotations(value: Value, path: Path) -> Value:
    """The value of the field at `path`, as it stands on disk."""
    if path == ANNOTATIONS and isinstance(value, Entries):
        return Entries({key: item for key, item in value.items() if not is_host_annotation(key)})
    if path == ANNOTATIONS[:1] and isinstance(value, Entries) and ANNOTATIONS[1] in value:
        value = Entries({**value, ANNOTATIONS[1]: without_host_annotations(value[ANNOTATIONS[1]], ANNOTATIONS)})
        if not value[ANNOTATIONS[1]]:
            del value[ANNOTATIONS[1]]
    return value


def with_host_annotations(new: Value, old: Value | None, path: Path) -> Value:
    """The new value of the field at `path`, with the host's annotations from the old one."""
    if not isinstance(new, Entries) or path != ANNOTATIONS[: len(path)]:
        return new
    kept = {key: item for key, item in entries_at(old, *ANNOTATIONS[len(path) :]).items() if is_host_annotation(key)}
    if path == ANNOTATIONS or not kept:
        return Entries({**new, **kept}).in_place_of(new)
    return Entries({**new, ANNOTATIONS[1]: Entries({**entries_at(new, ANNOTATIONS[1]), **kept})}).in_place_of(new)


def documents_in(source: Source) -> Iterator[Document]:
    for number, root in enumerate(parse(source.text)):
        pending = [Slot(root)]
        while pending:
            slot = pending.pop()
            if slot.path or source.shape != "item":
                if not _is_list(slot.node):
                    resource = identify(source, slot.node, (number, *slot.path))
                    yield Document(source, resource, slot._replace(path=()))
                    continue
                slot = next(child for child in child_slots(source.text, slot) if child.path[-1] == "items")
            pending += child_slots(source.text, slot)[::-1]


def enclosing_resource(source: Source, root: Node, path: Path) -> tuple[Node, int]:
    """The resource that a path from the root leads into, and how many of its steps lead there."""
    node, depth = root, 0
    if source.shape == "item" and path and type(root) is Sequence:
        node, depth = root.children[0], 1
    while len(path) > depth + 1 and path[depth] == "items" and _is_list(node):
        items = lookup(node, "items")
        assert isinstance(items, Sequence)
        node, depth = items.children[int(path[depth + 1])], depth + 2
    return node, depth


def _is_list(node: Node) -> bool:
    """A custom kind may end in List too, but then it has a name."""
    if not isinstance(node, Mapping) or not isinstance(node.entries().get("items"), Sequence):
        return False
    kind = text_at(node, "kind")
    return kind in ("List", "ResourceList") or (kind.endswith("List") and not text_at(node, "metadata", "name"))


def identify(source: Source, node: Node, address: Path) -> Resource:
    metadata = lookup(node, "metadata")
    file, index, package = source.name, int(address[0]), ""
    if source.shape != "file":
        old_file, file, old_digits, digits, package = texts_in(lookup(metadata, "annotations"), _WHEREABOUTS)
        file, digits = file or old_file, digits or old_digits
        index = int(digits) if digits.isdecimal() and len(digits) < 10 else 0
        file = f"{package}/{file}" if package else file
    api_version, kind = texts_in(node, ("apiVersion", "kind"))
    name, namespace = texts_in(metadata, ("name", "namespace"))
    return Resource(api_version, kind, name, namespace, file, index, package, address)
