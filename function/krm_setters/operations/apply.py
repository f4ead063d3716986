"""apply: one configuration on the resources that it sees."""

from collections.abc import Iterable, Iterator, Sequence

from krm_setters.diagnostics import Diagnostic, Failure, error, has_errors, suggestions, warning
from krm_setters.limits import MAX_COMPUTED_CHARS
from krm_setters.operations.assign import assign
from krm_setters.operations.outcome import Outcome
from krm_setters.operations.partial import KnownValues
from krm_setters.package.lookups import setters_of
from krm_setters.package.package import Package
from krm_setters.package.recorded import Recorded, recorded_in
from krm_setters.values.config import Argument, Config
from krm_setters.values.names import NameSet, join_name, split_name
from krm_setters.values.setters import Setters
from krm_setters.yaml.rendering import inline


def apply(package: Package, config: Config, arguments: Sequence[Argument] = ()) -> Outcome:
    """As a function runs: what a change to recorded values would bring about is left to the next run."""
    outcome = apply_step(package, config, arguments)
    outcome.diagnostics += marker_problems(package, outcome.setters)
    if not config.document and not arguments:
        outcome.diagnostics.append(warning("no-values", "no values were given, so nothing was set"))
    recorded = recorded_in(package)
    for field, _, _ in outcome.changes if recorded.records else ():
        if recorded.name_at(field.source.name, field.resource, field.path) is not None:
            message = "this changes a package's recorded values; render again for its fields to follow"
            outcome.diagnostics.append(warning("render-again", message, field.place, *field.pattern.names))
    return outcome


def apply_step(
    package: Package, config: Config, arguments: Sequence[Argument] = (), earlier: Recorded | None = None
) -> Outcome:
    known = KnownValues(package, earlier)
    try:
        setters = _settled_setters(package, config, arguments, known)
        violations = setters.violations()
    except Failure as failure:
        return Outcome(failure.diagnostics)
    failed = NameSet(split_name(name) for violation in violations for name in violation.setters)
    outcome = assign(package, package.fields, setters, known, failed)
    outcome.diagnostics = [*violations, *outcome.diagnostics, *_unused(package, setters)]
    outcome.setters.append(setters)
    return outcome


def marker_problems(package: Package, all_setters: Sequence[Setters]) -> list[Diagnostic]:
    return [
        problem
        for problem in package.marker_problems
        if not problem.setters or any(setters.gives(name) for setters in all_setters for name in problem.setters)
    ]


def _settled_setters(package: Package, config: Config, arguments: Sequence[Argument], known: KnownValues) -> Setters:
    """A field that `valuesFrom` reads may itself be marked. It gives the value that it will have after this run."""
    setters = setters_of(package, config, arguments)
    read = dict.fromkeys(found.origin.source for found in setters.looked_up if found.origin)
    marked = [field for source in filter(package.covers, read) for field in package.fields_in(source)]
    if not marked:
        return setters
    unsettled: list[str] = []
    # Each round settles at least one more value, unless some depend on themselves.
    for _ in range(len(setters.looked_up) + 1):
        trial = assign(package, marked, setters, known, NameSet())
        before, setters = _spellings(setters), setters_of(package.with_edits(trial.edited), config, arguments)
        after = _spellings(setters)
        unsettled = [name for name in after if after[name] != before.get(name)]
        if not unsettled:
            return setters
        if any(len(after[name]) > max(MAX_COMPUTED_CHARS, len(before.get(name, ""))) for name in unsettled):
            break
    message = f"valuesFrom forms a cycle: {', '.join(unsettled)} is read from a field that depends on it"
    setters.problems.append(error("cycle", message, config.place("valuesFrom"), *unsettled))
    return setters


def _spellings(setters: Setters) -> dict[str, str]:
    return {join_name(found.name): inline(found.value) for found in setters.looked_up}


def _unused(package: Package, setters: Setters) -> Iterator[Diagnostic]:
    if has_errors(package.marker_problems):
        return
    marked = marker_names(package)
    unused = {name: place for name, place in setters.unused(marked) if not (place and package.is_partial)}
    where = " in the resources that its selectors pick" if package.has_selectors else ""
    for (name, place), hint in zip(unused.items(), suggestions(unused, marked), strict=False):
        if name.endswith(("+", "-")):
            hint = "; a function takes += and -= as add and remove in an ApplySetters"
        yield warning("unused-value", f"no marker uses the setter {name!r}{where}{hint}", place, name)


def marker_names(package: Package) -> Iterable[str]:
    return {name for pattern in {field.pattern for field in package.fields} for name in pattern.names}
