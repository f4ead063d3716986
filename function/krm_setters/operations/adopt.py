"""adopt: the reverse of `apply`. Records the new value that a setter's fields hold, and sets its other fields."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from krm_setters.diagnostics import Diagnostic, error, has_errors
from krm_setters.engine.collect import Given, dependents_of, homes_of
from krm_setters.engine.drift import drifted
from krm_setters.engine.index import Index
from krm_setters.engine.outcome import Outcome
from krm_setters.engine.resolve import resolve
from krm_setters.engine.rows import Row, Rows, Use, likeness, unknown_setters
from krm_setters.engine.survey import Survey
from krm_setters.engine.updating import update_package
from krm_setters.kube.fitting import shown
from krm_setters.names import Name, NameSet, join_name, join_names
from krm_setters.package.pipeline import Step
from krm_setters.package.snapshot import Snapshot
from krm_setters.package.stack import Stack
from krm_setters.setters.changes import Change, Origin
from krm_setters.setters.config import untyped
from krm_setters.setters.layer import Layer
from krm_setters.yaml.loading import unpacked
from krm_setters.yaml.values import Text


def adopt(snapshot: Snapshot, names: Sequence[Name], image: str | None = None) -> Outcome:
    """Adopts the named setters, or all if none is named."""
    survey = Survey(snapshot, Given())
    known = NameSet(name for _, rows in survey.packages for name in rows)
    checks = survey.outcome()
    checks.diagnostics += [problem for index in checks.indexes for problem in index.stack.missing]
    checks.diagnostics += unknown_setters(snapshot, [name for name in names if not known.holds(name)], known.names)
    if has_errors(checks.diagnostics):
        return checks
    packages = [p for p in survey.packages if not snapshot.is_repository or p[0].snapshot.root in snapshot.packages]
    wanted = NameSet(names) if names else known
    return Outcome.joined([checks, *(_adopt_in(index, rows, wanted, image) for index, rows in packages)])


def _adopt_in(index: Index, rows: Rows, wanted: NameSet, image: str | None) -> Outcome:
    snapshot, outcome = index.snapshot, Outcome()
    changes: list[Change] = []
    givers: dict[Origin, Step] = {}
    # Derived values whose inputs have no record yet.
    waiting = {c.name for layer in index.layers for c in layer.changes if c.pattern and index.failed.holds(c.name)}
    for row in (row for row in rows.values() if wanted.touches(row.name) and row.name not in waiting):
        for giver, uses in _edited_uses(row).items():
            if problems := list(_no_single_value(row.name, uses)):
                outcome.diagnostics += problems
                continue
            held = uses[0].held
            assert held is not None
            value = held if isinstance(row.value, Text) else unpacked(held)
            if not uses[0].field.pattern.sole_name:
                value = untyped(value)  # A part of a string says nothing of its type.
            changes.append(Change(row.name, "overwrite", value, Origin("argument", uses[0].field.place)))
            if giver:
                givers[changes[-1].origin] = index.stack.steps[giver]

    def route(snapshot: Snapshot, stack: Stack, change: Change) -> list[Layer]:
        """A value goes to the record that the edited field had its value from."""
        step = givers.get(change.origin)
        own = [la for la in stack.layers_of(step.folder) if stack.steps[la].position == step.position] if step else []
        if step and step.folder != snapshot.root:
            return own
        return dependents_of(snapshot, stack, change.name) + (own or homes_of(snapshot, stack, change.name))

    if changes and not outcome.diagnostics:
        outcome = update_package(snapshot, Given(changes, route=route), rows, image)
    if not has_errors(outcome.diagnostics):
        outcome.diagnostics += _not_adopted(index, outcome, wanted)
    return outcome


def _edited_uses(row: Row) -> dict[Layer | None, list[Use]]:
    """The fields that tell a new value, by the layer that gives them their old one."""
    edited: dict[Layer | None, list[Use]] = defaultdict(list)
    # Recording it for a field that no value reaches must not override another value in a subpackage.
    may_record = not row.origin or len({likeness(use.held) for use in row.uses}) == 1
    for use in row.uses:
        is_computed = use.origin and use.origin.kind in ("derived", "look-up")
        is_new = not use.agrees or (may_record and not use.origin and use.held is not None and use.held.kind != "null")
        if is_new and not is_computed and row.name in use.field.pattern.readable_names:
            edited[use.giver].append(use)
    # A whole value would replace what the other fields have besides their `add`, so they must hold it too.
    for use in row.uses:
        if use.is_merged and use.agrees and use.giver in edited and use.field.pattern.sole_name:
            edited[use.giver].append(use)
    return edited


def _no_single_value(name: Name, uses: list[Use]) -> Iterator[Diagnostic]:
    has_rivals = len({likeness(use.held) for use in uses}) > 1
    for use in uses:
        if use.held is None:
            message = (
                f"the marker's pattern does not tell what {join_name(name)!r} is here; `set` it, or correct the marker"
            )
            yield error("ambiguous-pattern", message, use.field.place, name)
        elif has_rivals:
            message = f"{join_name(name)!r} has several new values, so `set` the right one; here it is"
            yield Diagnostic("error", "values-differ", message, use.field.place, (name,), shown(use.held))


def _not_adopted(index: Index, outcome: Outcome, wanted: NameSet) -> Iterator[Diagnostic]:
    """Refuses to overwrite an edit, or to leave one for `apply` to undo."""
    after = index.snapshot.with_sources(outcome.edited.values())
    edited = drifted(index)
    left = [field for field in drifted(resolve(after, Given())).values() if wanted.touches_any(field.pattern.names)]
    # A digest that was out of date is nobody's edit.
    changed = [a.field for a in outcome.changes if not any("sha256" in p.filters for p in a.field.pattern.placeholders)]
    for field in filter(None, (edited.get(field.id) for field in (*changed, *left))):
        names = join_names(field.pattern.names)
        message = (
            f"this edit of {names} cannot be adopted: the value is derived, looked up, filtered, has defaults or is"
            " changed by another edit, or the pattern has no single reading. `set` the values, or `apply` to undo it"
        )
        yield error("invalid-value", message, field.place, *field.pattern.names)
