"""A mutator's `selectors` and `exclude`, matched as kpt matches them."""

import posixpath
from collections.abc import Container, Iterator

from krm_setters.kube.resources import INDEX_ANNOTATIONS, PATH_ANNOTATIONS, Document, identify, is_named
from krm_setters.package.files import folders_of
from krm_setters.places import Source
from krm_setters.yaml.nodes import Mapping, lookup, parse, text_at, text_node
from krm_setters.yaml.slots import Slot, is_empty
from krm_setters.yaml.values import Entries, Value, entries_at, items_at


def selects(mutator: Entries, document: Document, packages: Container[str]) -> bool:
    """Whether kpt would send a resource to the mutator. `packages` are the folders that have a Kptfile."""
    selectors = [selector for selector in items_at(mutator, "selectors") if isinstance(selector, Entries)]
    excluded = [entry for entry in map(entries_at, items_at(mutator, "exclude")) if any(entry.values())]
    added = _added_annotations(document, packages) if any("annotations" in s for s in selectors + excluded) else {}
    is_selected = not selectors or any(_matches(selector, document, added) for selector in selectors)
    return is_selected and not any(_matches(entry, document, added) for entry in excluded)


def _added_annotations(document: Document, packages: Container[str]) -> dict[str, str]:
    """What kpt adds to a resource before it selects. The path is from the resource's own package."""
    if document.source.shape != "file":
        return {}
    file = document.resource.file
    owner = next((folder for folder in folders_of(file) if folder in packages), "")
    path, index = posixpath.relpath(file, owner or "."), str(document.resource.file_index)
    return dict.fromkeys(PATH_ANNOTATIONS, path) | dict.fromkeys(INDEX_ANNOTATIONS, index)


def _matches(selector: Value, document: Document, added: dict[str, str]) -> bool:
    metadata = lookup(document.node, "metadata")

    def text_of(group: str, key: str) -> str | None:
        if group == "annotations" and key in added:
            return added[key]
        return text_at(metadata, group, key) if lookup(metadata, group, key) else None

    return is_named(document.resource, selector) and all(
        text_of(group, key) == wanted
        for group in ("labels", "annotations")
        for key, wanted in entries_at(selector, group).items()
    )


def whole_documents(source: Source) -> Iterator[Document]:
    """A file's documents as kpt has them: a List is not opened, and empty ones do not count."""
    roots = ((number, root) for number, root in enumerate(parse(source.text)) if not is_empty(root))
    for index, (number, root) in enumerate(roots):
        yield Document(source, identify(source, root, (number,))._replace(file_index=index), Slot(root))


def only_metadata(document: Document) -> Document:
    """A document without the rest of its tree, which takes thirty times the room of its text."""
    if not isinstance(document.node, Mapping) or not (metadata := lookup(document.node, "metadata")):
        return document._replace(slot=Slot(text_node("")))
    return document._replace(slot=Slot(document.node.with_children([text_node("metadata"), metadata])))
