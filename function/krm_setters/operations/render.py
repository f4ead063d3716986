"""apply on a directory: every recorded configuration in kpt's order, until parents and subpackages agree."""

from collections.abc import Iterable, Sequence

from krm_setters.diagnostics import Diagnostic, Failure, error, has_errors, warning
from krm_setters.operations.apply import apply_step, marker_problems
from krm_setters.operations.outcome import Assignment, Outcome
from krm_setters.package.package import Package
from krm_setters.package.pipeline import Step, steps, unknown_mutators
from krm_setters.package.recorded import Recorded, recorded_in
from krm_setters.values.config import OPERATIONS, Argument, Config
from krm_setters.values.setters import Setters
from krm_setters.yaml.values import is_same

_SPARE_PASSES = 10  # Beyond one for each level of subpackages.


def render(package: Package, arguments: Sequence[Argument] = (), earlier: Recorded | None = None) -> Outcome:
    try:
        pipeline = steps(package)
    except Failure as failure:
        return Outcome(dict.fromkeys([*failure.diagnostics, *package.marker_problems]))
    total, warnings = Outcome(), list(unknown_mutators(package))
    for _ in range(max((step.folder.count("/") for step in pipeline), default=0) + _SPARE_PASSES):
        outcome = _one_pass(package.with_edits(total.edited), arguments, earlier)
        total.edited = total.edited | outcome.edited
        total.assignments += outcome.assignments
        warnings += [found for found in outcome.diagnostics if found.severity == "warning"]
        stale = _read_sources(outcome.setters) & _changed_sources(outcome.assignments)
        if not stale:
            break
    else:
        outcome.diagnostics.append(error("cycle", f"the values in {', '.join(sorted(stale))} keep changing each other"))
    # An earlier pass may have failed on values that a parent then replaced.
    errors = [found for found in outcome.diagnostics if found.severity == "error"]
    total.setters = outcome.setters
    total.diagnostics = _distinct([*errors, *marker_problems(package, total.setters), *warnings])
    total.assignments = _net(total.assignments)
    changed = _changed_sources(total.assignments)
    total.edited = {name: source for name, source in total.edited.items() if name in changed}
    if not pipeline and not arguments and package.fields and not has_errors(total.diagnostics):
        total.diagnostics.append(warning("no-values", "the package records no values; give some as name=value"))
    return total


def _one_pass(package: Package, arguments: Sequence[Argument], earlier: Recorded | None) -> Outcome:
    total = Outcome()
    pipeline: list[Step | None] = [*steps(package)]
    routed = _route(package, arguments) if arguments else {}
    if None in routed:
        pipeline.append(None)
    for step in pipeline:
        current = package.with_edits(total.edited)
        try:
            config = step.config(current) if step else Config()
        except Failure as failure:
            total.diagnostics += failure.diagnostics
            continue
        if OPERATIONS[config.kind] == "apply":
            own_arguments = routed.get(_identity(step) if step else None, [])
            outcome = apply_step(step.view(current) if step else current, config, own_arguments, earlier)
            total.edited.update(outcome.edited)
            total.assignments += outcome.assignments
            total.diagnostics += outcome.diagnostics
            total.setters += outcome.setters
    return total


def _identity(step: Step) -> tuple[str, int]:
    return step.folder, step.position


def _route(package: Package, arguments: Sequence[Argument]) -> dict[tuple[str, int] | None, list[Argument]]:
    """An argument joins each step that knows its name, and the package's own last step if none of its own does."""
    recorded = recorded_in(package)
    last = _identity(recorded.own[-1].step) if recorded.own else None
    routed: dict[tuple[str, int] | None, list[Argument]] = {}
    for argument in arguments:
        knowing = [record.step for record in recorded.records if record.setters.knows(argument.name)]
        targets: list[tuple[str, int] | None] = list(map(_identity, knowing))
        if not any(step.folder == package.folder for step in knowing):
            targets.append(last)
        for target in targets:
            routed.setdefault(target, []).append(argument)
    return routed


def _read_sources(all_setters: Sequence[Setters]) -> set[str]:
    """Those that the values came from."""
    documents = (setters.config.document for setters in all_setters)
    origins = (found.origin for setters in all_setters for found in setters.looked_up)
    return {holder.source.name for holder in (*documents, *origins) if holder}


def _net(assignments: Iterable[Assignment]) -> list[Assignment]:
    """One for each field: a parent may put back what a subpackage changed."""
    merged: dict[object, Assignment] = {}
    for assignment in assignments:
        first = merged.setdefault(assignment.field.key, assignment)
        if first is not assignment:
            merged[assignment.field.key] = first._replace(
                value=assignment.value, old=assignment.old if first.old is None else first.old
            )
    return [a._replace(old=None) if a.old is not None and is_same(a.old, a.value) else a for a in merged.values()]


def _changed_sources(assignments: Iterable[Assignment]) -> set[str]:
    return {field.source.name for field, _, old in _net(assignments) if old is not None}


def _distinct(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Several steps and passes can find the same thing, in different versions of a file."""
    found: dict[object, Diagnostic] = {}
    for diagnostic in diagnostics:
        place = diagnostic.place
        where = place and (place.source.name, place.resource and place.resource.address, place.path or place.offset)
        found.setdefault((diagnostic.code, diagnostic.text, where), diagnostic)
    return list(found.values())
