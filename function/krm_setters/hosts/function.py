"""The KRM function: one ResourceList in, one out."""

import posixpath
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from krm_setters.diagnostics import Diagnostic, Failure, has_errors
from krm_setters.hosts.envelope import Envelope
from krm_setters.hosts.kpt_habits import moved_markers, outlast_kpt
from krm_setters.hosts.results import spell_results
from krm_setters.kube.fitting import shown
from krm_setters.kube.resources import without_host_annotations
from krm_setters.operations.apply import apply
from krm_setters.operations.outcome import Outcome
from krm_setters.package.package import Package
from krm_setters.package.pipeline import kptfiles
from krm_setters.package.secrets import Secrets
from krm_setters.values.config import OPERATIONS, Argument, Config, read_config

_ORDER = ("error", "warning", "info")


class Response(NamedTuple):
    pieces: Iterator[str]
    errors: list[Diagnostic]


def respond(
    envelope: Envelope, operation: str | None = None, config: Config | None = None, arguments: Sequence[Argument] = ()
) -> Response:
    """`operation` is for a plain ConfigMap, which means apply unless the command line says otherwise."""
    package = envelope.package.rooted_at(_root_folder(envelope.package))
    try:
        document = envelope.config()
        config = config or (read_config(document) if document else Config())
        outcome = _run(
            operation if operation and config.kind == "ConfigMap" else OPERATIONS[config.kind],
            package,
            config,
            arguments,
        )
    except Failure as failure:
        outcome = Outcome(failure.diagnostics)
    outcome.diagnostics += moved_markers(outcome)
    if has_errors(outcome.diagnostics):
        failed = Outcome(found for found in outcome.diagnostics if found.severity != "info")
        failed.setters, outcome = outcome.setters, failed
    else:
        outlast_kpt(package, outcome)
    redact = Secrets(package, outcome.setters).redact
    problems = sorted(map(redact, outcome.diagnostics), key=lambda found: _ORDER.index(found.severity))
    results = spell_results(chain(problems, map(redact, _fields_set(outcome))), package.folder)
    return Response(
        envelope.pieces(outcome.edited, results), [found for found in problems if found.severity == "error"]
    )


def _fields_set(outcome: Outcome) -> Iterator[Diagnostic]:
    texts: dict[int, str] = {}  # Most fields share their value with many others.
    for field, value, _ in outcome.assignments:
        text = texts.get(id(value)) or texts.setdefault(id(value), shown(without_host_annotations(value, field.path)))
        yield Diagnostic("info", "field-set", "set field value to", field.place, field.pattern.names, text)


def _root_folder(package: Package) -> str:
    """`kpt fn render` names each item's package by its absolute path."""
    folders = {kptfile.resource.package for kptfile in kptfiles(package).values()}
    folders.update(field.resource.package for field in package.fields)
    return posixpath.dirname(posixpath.commonprefix([f"{folder}/" for folder in folders if folder]))


def _run(operation: str, package: Package, config: Config, arguments: Sequence[Argument]) -> Outcome:
    # The other operations are imported on demand, since a pipeline pays for start-up at every step.
    match operation:
        case "create":
            from krm_setters.operations.create import create_markers

            return create_markers(
                package, {**dict(config.data()), **{name: value for name, _, value in arguments}}, config
            )
        case "list":
            from krm_setters.operations.listing import list_as_results

            return Outcome(list_as_results(package))
        case "check":
            from krm_setters.operations.check import check

            return check(package, config if config.data() else None)
    return apply(package, config, arguments)
