"""build: applies without touching the source, and gives a stream to deploy or the files of a new package."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from krm_setters.diagnostics import Diagnostic, Failure, error, has_errors, reading, warning
from krm_setters.engine.collect import Given
from krm_setters.engine.outcome import Outcome
from krm_setters.kube.resources import ANNOTATIONS, LOCAL_CONFIG, Document
from krm_setters.operations.apply import apply
from krm_setters.operations.set_values import set_values
from krm_setters.package.pipeline import SETTERS_FILE, is_configuration_kind
from krm_setters.package.selecting import whole_documents
from krm_setters.package.snapshot import Snapshot
from krm_setters.places import Place, Resource, Source, file_place
from krm_setters.yaml.edits import splice
from krm_setters.yaml.loading import load
from krm_setters.yaml.nodes import Sequence, parse, text_at, texts_in
from krm_setters.yaml.updating import without_final_break
from krm_setters.yaml.values import identity

_KUSTOMIZATIONS = ("kustomization.yaml", "kustomization.yml", "Kustomization")
_FIRST = ("Namespace", "CustomResourceDefinition")  # Other resources cannot be created before these.
_USE_TO = "so a stream would be only half rendered; use --to, and render that copy"


class _Deployable(NamedTuple):
    """It keeps no tree, since those of a whole stream would take many times the room of its text."""

    resource: Resource
    place: Place
    text: str

    def content(self) -> Hashable:
        return identity(load(next(parse(self.text))))


def build_stream(snapshot: Snapshot, given: Given, is_one_file: bool) -> Outcome:
    outcome = apply(snapshot, given)
    if not is_one_file:
        outcome.diagnostics += _other_steps(snapshot)
    if has_errors(outcome.diagnostics):
        return outcome
    after, outcome.edited = snapshot.with_sources(outcome.edited.values()), {}
    if is_one_file:
        outcome.output = after.covered[0].file_text
        return outcome
    configs = {step.config_file for step in snapshot.steps}
    sources = [
        s for name, s in after.sources.items() if name not in configs and posixpath.basename(name) != SETTERS_FILE
    ]
    resources = [resource for source in sources for resource in _deployable(source)]
    outcome.diagnostics += _unfit_to_deploy(resources)
    resources.sort(key=lambda found: found.resource.kind not in _FIRST)
    outcome.output = "---\n".join(found.text for found in resources)
    return outcome


def build_package(snapshot: Snapshot, given: Given, image: str | None) -> Outcome:
    """The files that differ in a copy which has the values recorded and applied."""
    recorded = set_values(snapshot, given.changes, image, in_all=True) if given.changes else Outcome()
    if has_errors(recorded.diagnostics):
        return recorded
    after = snapshot.with_sources(recorded.edited.values())
    recorded.diagnostics = [found for found in recorded.diagnostics if found.code != "drift"]
    return Outcome.joined([recorded, apply(after, Given())])


def _other_steps(snapshot: Snapshot) -> Iterator[Diagnostic]:
    for step in snapshot.mutators:
        if not step.applies_setters:
            yield error("other-function", f"only kpt can run the mutator {step.program}, {_USE_TO}", step.place)
    for name in snapshot.sources:
        if posixpath.basename(name) in _KUSTOMIZATIONS:
            yield error("other-function", f"only kustomize can build this, {_USE_TO}", file_place(name))


def _unfit_to_deploy(resources: list[_Deployable]) -> Iterator[Diagnostic]:
    """A tool that prunes deletes what a stream lacks, and of two resources with one name it keeps the last."""
    if not resources:
        yield error("no-match", "there is no resource to deploy here; to print a file that is not one, name that file")
    first: dict[tuple[str, ...], _Deployable] = {}
    for found in resources:
        resource, place, _ = found
        earlier = first.setdefault((resource.api_version, resource.kind, resource.namespace, resource.name), found)
        if not resource.api_version or not resource.kind:
            yield error("no-match", f"this resource has no `{'kind' if resource.api_version else 'apiVersion'}`", place)
        elif resource.name and earlier is not found and earlier.content() != found.content():
            other = earlier.place.source.name
            message = f"{other} has this resource too, and they differ; to deploy, build one environment"
            yield warning("conflict", message, place)


def _deployable(source: Source) -> Iterator[_Deployable]:
    """Each resource that is meant for a cluster."""
    text = source.text
    if "kind" not in text and "metadata" not in text:
        return
    # At the start of a line these always part documents, so each keeps its comments.
    marks = [found.span() for found in re.finditer(r"(?m)^(?:---|\.\.\.)(?:[ \t]*\r?\n|[ \t]+|\Z)", text)]
    starts, ends = [0, *(end for _, end in marks)], [*(start for start, _ in marks), len(text)]
    with reading(source):
        for document in filter(_is_deployable, whole_documents(source)):
            index = bisect_right(starts, document.node.start_mark.index) - 1
            own = text[starts[index] : ends[index]]
            if not own.endswith("\n"):
                own = splice(text, without_final_break(text, document.slot))[starts[index] :] + "\n"
            yield _Deployable(document.resource, document.place(), own)


def _is_deployable(document: Document) -> bool:
    resource, node = document.resource, document.node
    if isinstance(node, Sequence) and any(all(texts_in(item, ("apiVersion", "kind"))) for item in node.children):
        raise Failure(
            error("no-match", "a bare list of resources cannot be deployed; make it a List", document.place())
        )
    is_local = any(text_at(document.node, *ANNOTATIONS, key) not in ("", "false") for key in LOCAL_CONFIG)
    # One that has a name and only half of its type is a slip, and must not be left out in silence.
    is_resource = sum(map(bool, (resource.api_version, resource.kind, resource.name))) >= 2
    return is_resource and not is_local and not is_configuration_kind(resource.kind)
