"""Writes values where a package keeps them, with the comments and layout there intact."""

from collections.abc import Callable
from functools import partial

from krm_setters.diagnostics import Failure, error, reading
from krm_setters.kube.resources import LOCAL_CONFIG, Document, documents_in
from krm_setters.package.package import Package
from krm_setters.package.pipeline import KPTFILE, MUTATORS, PROGRAM, SETTERS_FILE, kptfiles
from krm_setters.package.recorded import Record, Recorded, recorded_in
from krm_setters.places import Source
from krm_setters.yaml.edits import Edit, layouts_in, splice
from krm_setters.yaml.loading import load_with_comments
from krm_setters.yaml.nodes import Alias, Collection, Node, YamlError, descendants
from krm_setters.yaml.paths import Path
from krm_setters.yaml.rendering import document as document_text
from krm_setters.yaml.updating import require_value, update
from krm_setters.yaml.values import Entries, Items, Value, entries_at, from_data, items_at, string


def edit_document(document: Document, change: Callable[[Entries], object]) -> Source:
    """`change` alters a fresh copy of the document's value in place."""
    text = document.source.text
    with reading(document.source):
        value = entries_at(load_with_comments(text, document.slot))
        change(value)
        edits = update(text, document.slot, value, layouts_in(text))
        _refuse_shared(document.node, edits)
        source = document.source.with_text(splice(text, edits))
        nodes = (new.node for new in documents_in(source) if new.resource.address == document.resource.address)
        if edits:
            require_value(next(nodes, None), value, edits[0][0])
    return source


def _refuse_shared(root: Node, edits: list[Edit]) -> None:
    """Another function's configuration may be an alias of ours."""
    for target in {node.target for node in descendants(root) if isinstance(node, Alias)}:
        start, end = target.start_mark.index, target.end_mark.index
        if isinstance(target, Collection) and any(start < edit[0] < end for edit in edits):
            raise YamlError("anchor", f"this would change what the aliases of &{target.anchor} hold too", start)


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


def with_a_record(package: Package, image: str | None) -> Package:
    """The package with a place for its own values, if it has none."""
    recorded = recorded_in(package)
    recorded.require()
    kptfile = kptfiles(package).get(package.folder)
    if kptfile and kptfile.resource.api_version == "kpt.dev/v1alpha1":
        raise Failure(
            error("old-marker", "this is a kpt 0.x package; run `krm-setters migrate` first", kptfile.place())
        )
    if any(record.setters.config.document for record in recorded.own):
        return package
    if package.source(SETTERS_FILE):
        message = f"{SETTERS_FILE} exists, but is not the configuration of a setters mutator in the {KPTFILE}"
        raise Failure(error("bad-config", message, kptfile and kptfile.place()))
    package = package.with_new(Source(SETTERS_FILE, local_config("v1", "ConfigMap", "setters")))

    def connect(value: Entries) -> None:
        if recorded.own:
            map_at(value, (*MUTATORS, recorded.own[-1].step.position))["configPath"] = string(SETTERS_FILE)
        else:
            add_mutator(value, image)

    return package.with_edits({KPTFILE: edit_document(kptfile, connect)}) if kptfile else package


def homes_of(name: str, recorded: Recorded) -> list[int]:
    """The package's own records that know the name, or else the last one, without selectors if possible."""
    usable = [index for index, record in enumerate(recorded.own) if record.setters.config.document]
    seeing_all = [index for index in usable if not recorded.own[index].step.has_selectors]
    return [index for index in usable if recorded.own[index].setters.knows(name)] or (seeing_all or usable)[-1:]


def edit_records(package: Package, change: Callable[[int, Record, Entries], object], own_only: bool = True) -> Package:
    """Calls `change` with the position of each record, the record, and its document's value to alter."""
    recorded = recorded_in(package)
    edited: dict[str, Source] = {}
    for index, record in enumerate(recorded.own if own_only else recorded.records):
        if document := record.setters.config.document:
            if document.source.name in edited:
                # Two records share a file, so this one has moved.
                moved = package.with_edits(edited).documents_at(document.resource.file) or []
                document = next(found for found in moved if found.resource.address == document.resource.address)
            edited[document.source.name] = edit_document(document, partial(change, index, record))
    return package.with_edits(edited)
