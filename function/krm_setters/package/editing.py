"""Edits a package's own documents, such as a Kptfile, with the comments and layout there intact."""

import posixpath
from collections.abc import Callable, Iterator

from krm_setters.diagnostics import Failure, error, reading
from krm_setters.kube.resources import LOCAL_CONFIG, Document, documents_in
from krm_setters.package.pipeline import KPTFILE, MUTATORS, PROGRAM, SETTERS_FILE
from krm_setters.package.snapshot import Snapshot
from krm_setters.places import Source
from krm_setters.yaml.edits import Edit, layouts_in, splice
from krm_setters.yaml.loading import load_with_comments, require_value
from krm_setters.yaml.nodes import Alias, Collection, Node, Scalar, YamlError, descendants
from krm_setters.yaml.paths import Path
from krm_setters.yaml.slots import skip
from krm_setters.yaml.spelling import document as document_text
from krm_setters.yaml.updating import update
from krm_setters.yaml.values import Entries, Items, Value, entries_at, from_data, items_at, string


def edit_document(document: Document, change: Callable[[Entries], object]) -> Source:
    """The source with a document changed. `change` alters a fresh copy of the document's value in place."""
    text = document.source.text
    with reading(document.source):
        value = entries_at(load_with_comments(text, document.slot))
        change(value)
        edits = update(text, document.slot, value, layouts_in(text))
        _refuse_shared(document.node, edits)
        source = document.source.with_text(splice(text, [*edits, *_without_spare_anchors(text, document.node, edits)]))
        nodes = (new.node for new in documents_in(source) if new.resource.address == document.resource.address)
        if edits:
            require_value(next(nodes, None), value, edits[0][0])
    return source


def _refuse_shared(root: Node, edits: list[Edit]) -> None:
    """Refuses an edit inside an anchored value: another function's configuration may be an alias of ours."""
    for target in {node.target for node in descendants(root) if isinstance(node, Alias)}:
        start, end = target.start_mark.index, target.end_mark.index
        if isinstance(target, Collection) and any(start < edit[0] < end for edit in edits):
            raise YamlError("anchor", f"this would change what the aliases of &{target.anchor} hold too", start)


def _without_spare_anchors(text: str, root: Node, edits: list[Edit]) -> Iterator[Edit]:
    """Removes the anchor of each scalar whose last alias is replaced, since a record refuses an unused one."""

    def is_replaced(node: Node) -> bool:
        return any(start <= node.start_mark.index < end for start, end, _ in edits)

    aliases = [node for node in descendants(root) if isinstance(node, Alias)]
    for target in {alias.target for alias in aliases} - {alias.target for alias in aliases if not is_replaced(alias)}:
        if isinstance(target, Scalar) and not is_replaced(target):
            start = text.index("&", target.start_mark.index)
            yield start, skip(r"[^\s,\]}]+ *", text, start), ""


def map_at(root: Entries, path: Path) -> Entries:
    """Makes the map, and those that hold it, where they are absent or null."""
    holder: Value = root
    for key in path:
        if isinstance(holder, Items):
            holder = holder[int(key)]
        elif isinstance(holder, Entries):
            if not isinstance(holder.get(str(key)), Entries | Items):
                holder[str(key)] = Entries()
            holder = holder[str(key)]
    assert isinstance(holder, Entries)
    return holder


def local_config(api_version: str, kind: str, name: str, **body: object) -> str:
    """A resource that never reaches a cluster."""
    metadata = {"name": name, "annotations": LOCAL_CONFIG}
    return document_text(from_data({"apiVersion": api_version, "kind": kind, "metadata": metadata, **body}))


def add_mutator(kptfile: Entries, image: str | None) -> None:
    mutator = {"image": image} if image else {"exec": PROGRAM}
    mutators = items_at(kptfile, *MUTATORS)
    mutators.append(from_data({**mutator, "configPath": SETTERS_FILE}))
    map_at(kptfile, MUTATORS[:1])[MUTATORS[1]] = mutators


def new_record(snapshot: Snapshot, folder: str, image: str | None) -> list[Source]:
    """The sources that give a package a place for its own values, and a mutator that runs it, if it lacks those."""
    if snapshot.records.problems:
        raise Failure(*snapshot.records.problems)
    kptfile = snapshot.kptfiles.get(folder)
    if kptfile and kptfile.resource.api_version == "kpt.dev/v1alpha1":
        message = "this is a kpt 0.x package; run `krm-setters migrate` first"
        raise Failure(error("old-marker", message, kptfile.place()))
    own = snapshot.records.layers_of(folder)
    if any(layer.config.document for layer in own):
        is_unwired = not snapshot.records.steps[own[-1]].kptfile
        return [edit_document(kptfile, lambda value: add_mutator(value, image))] if kptfile and is_unwired else []
    name = posixpath.join(folder, SETTERS_FILE)
    if name in snapshot.sources:
        message = f"{SETTERS_FILE} exists, but is not the configuration of a setters mutator in the {KPTFILE}"
        raise Failure(error("bad-config", message, kptfile and kptfile.place()))

    def connect(value: Entries) -> None:
        if own:
            map_at(value, (*MUTATORS, snapshot.records.steps[own[-1]].position))["configPath"] = string(SETTERS_FILE)
        else:
            add_mutator(value, image)

    record = Source(name, local_config("v1", "ConfigMap", "setters"))
    return [record, edit_document(kptfile, connect)] if kptfile else [record]
