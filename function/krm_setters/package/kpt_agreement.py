"""What the command line can do with a package, and `kpt fn render` would do otherwise."""

import posixpath
from collections.abc import Iterator

from krm_setters.diagnostics import Diagnostic, error
from krm_setters.kube.resources import ANNOTATIONS
from krm_setters.markers.fields import Field
from krm_setters.package.files import folders_of
from krm_setters.package.pipeline import KPTFILE, PROGRAM, SETTERS_FILE
from krm_setters.package.snapshot import Snapshot
from krm_setters.places import file_place
from krm_setters.yaml.nodes import Collection, Scalar
from krm_setters.yaml.slots import content_start, is_block, is_empty


def disagreements_with_kpt(snapshot: Snapshot) -> Iterator[Diagnostic]:
    yield from _values_out_of_reach(snapshot)
    for field in snapshot.fields:
        is_rendered = not snapshot.kptfiles.keys().isdisjoint(folders_of(field.resource.file))
        if is_rendered and not field.source.holder and (advice := _why_kpt_moves(field)):
            yield error("moved-marker", f"kpt would move or drop this marker; {advice}", field.place)


def _values_out_of_reach(snapshot: Snapshot) -> Iterator[Diagnostic]:
    run = {step.config_file for step in snapshot.mutators}
    for folder in sorted(snapshot.kptfiles):
        file = posixpath.join(folder, SETTERS_FILE)
        if file in snapshot.sources and file not in run:
            mutator = f"{{exec: {PROGRAM}, configPath: {SETTERS_FILE}}}"
            message = f"kpt would not apply this file, since no mutator in the {KPTFILE} runs it; add {mutator}"
            yield error("not-rendered", message, file_place(file))
    for step in snapshot.steps:
        file = step.config_file or ""
        is_hidden = file in snapshot.context and not file.endswith(".json") and not snapshot.is_partial
        if step.kptfile and file in snapshot.sources and (is_hidden or snapshot.package_of(file) != step.folder):
            message = "kpt would not find this configPath, since it is ignored, is no YAML file, or is a subpackage's"
            yield error("not-rendered", message, step.place)


def _why_kpt_moves(field: Field) -> str | None:
    """What to change, if kpt's own reading and printing would not leave the marker on its field."""
    node, text = field.slot.node, field.source.text
    has_properties = bool(node.anchor or node.tag)
    if field.path == ANNOTATIONS and (is_empty(node) or (isinstance(node, Collection) and not node.children)):
        return "give metadata.annotations an entry"
    if is_block(node) or is_empty(node):
        if has_properties:
            return "remove the anchor or tag before it, or use flow style"
        return "put it on a key" if not field.slot.key else "write null there" if field.slot.in_flow else None
    if field.comment < content_start(text, node):
        return None if has_properties and isinstance(node, Scalar) else "put the value on the marker's line"
    if isinstance(node, Collection) and field.comment < node.end_mark.index:
        return "put it after the closing bracket"
    return None
