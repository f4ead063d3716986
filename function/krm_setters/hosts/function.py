"""The KRM function: one ResourceList in, one out."""

from collections.abc import Iterator

from krm_setters.diagnostics import Diagnostic, has_errors
from krm_setters.engine.collect import Given
from krm_setters.engine.finish import run
from krm_setters.engine.outcome import Outcome
from krm_setters.hosts.envelope import Envelope
from krm_setters.hosts.kpt_habits import protect_comments_from_kpt
from krm_setters.hosts.moved_markers import moved_markers
from krm_setters.hosts.results import spell_results
from krm_setters.names import split_name
from krm_setters.operations.apply import apply
from krm_setters.package.snapshot import Snapshot
from krm_setters.setters.config import OPERATIONS, Config, read_config


def respond(envelope: Envelope, given: Given, command: str = "apply") -> tuple[Iterator[str], list[Diagnostic]]:
    """The pieces of the output, and the errors. `command` is for a ConfigMap; other kinds say what to do."""

    def operation(snapshot: Snapshot) -> Outcome:
        document = envelope.config()
        config = given.config or (read_config(document) if document else Config())
        name = command if config.kind == "ConfigMap" else OPERATIONS[config.kind]
        outcome = _operate(name, snapshot, given._replace(config=config), config)
        outcome.diagnostics += moved_markers(snapshot, outcome)
        if not has_errors(outcome.diagnostics):
            protect_comments_from_kpt(snapshot, outcome)
        return outcome

    result = run(operation, envelope.snapshot)
    results = spell_results(result, envelope.snapshot.root)
    errors = [found for found in result.diagnostics if found.severity == "error"]
    return envelope.pieces(result.edited, results), errors


def _operate(name: str, snapshot: Snapshot, given: Given, config: Config) -> Outcome:
    # The other operations are imported on demand, since a pipeline pays for start-up at every step.
    match name:
        case "create":
            from krm_setters.engine.marking import Scope
            from krm_setters.operations.create import create_markers

            values = {split_name(key): value for key, value in config.section("data")}
            values |= {change.name: change.value for change in given.changes}
            return create_markers(snapshot, values, Scope(config=config))
        case "list":
            from krm_setters.operations.list_setters import list_as_results

            return list_as_results(snapshot, Given(given.changes))
        case "check":
            from krm_setters.operations.check import check

            return check(snapshot, given if config.section("data") else given._replace(config=None))
    return apply(snapshot, given)
