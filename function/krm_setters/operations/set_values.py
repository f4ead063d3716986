"""set: records values in each package that has them, and sets the fields that they reach."""

from collections.abc import Iterator, Sequence
from functools import partial

from krm_setters.diagnostics import Diagnostic, Failure, error, has_errors, warning
from krm_setters.engine.collect import Given, dependents_of, homes_of, share_out
from krm_setters.engine.index import Index
from krm_setters.engine.outcome import Outcome
from krm_setters.engine.resolve import resolve
from krm_setters.engine.rows import Rows, likeness, unknown_setters
from krm_setters.engine.survey import Survey
from krm_setters.engine.unused import unused_shared_values
from krm_setters.engine.updating import update_package
from krm_setters.kube.fitting import shown
from krm_setters.names import Name, NameSet, holders, join_name, join_names
from krm_setters.package.files import folders_of
from krm_setters.package.snapshot import Snapshot
from krm_setters.package.stack import Stack
from krm_setters.setters.changes import Change, Origin
from krm_setters.setters.layer import Layer


def set_values(
    snapshot: Snapshot, changes: Sequence[Change], image: str | None = None, in_all: bool = False
) -> Outcome:
    """`in_all` allows it where the packages of a repository record different values."""
    shares, checks = share_out(snapshot, Given(changes)), Outcome()
    route = partial(_records_for, is_repository=snapshot.is_repository)
    work: list[tuple[Snapshot, Given, Rows]] = []
    taken: set[Name] = set()
    for part, given in shares.by_package:
        if given.changes or not snapshot.is_repository:
            index = resolve(part, Given())
            rows = Rows(index)
            own = [change for change in given.changes if _is_setter(change.name, index, rows)]
            checks.indexes.append(index)
            checks.diagnostics += [*index.stack.missing, *_derived_among(own, index)]
            if snapshot.is_repository and part.root not in snapshot.packages:
                checks.diagnostics += _outside_packages(part, own)
            elif own:
                work.append((part, Given(own, route=route), rows))
                taken.update(change.name for change in own)
    unknown = [c for _, given in shares.by_package for c in given.changes if c.name not in taken] + shares.left_over
    if shared := [change for change in unknown if change.origin.is_shared]:
        checks.diagnostics.append(unused_shared_values(shared, snapshot.marked_names))
    named = dict.fromkeys(change.name for change in unknown if not change.origin.is_shared)
    checks.diagnostics += unknown_setters(snapshot, list(named), snapshot.marked_names)
    if snapshot.is_repository and not in_all:
        checks.diagnostics += [found for name in sorted(taken) for found in _differing_records(name, checks.indexes)]
    if has_errors(checks.diagnostics):
        return checks
    return Outcome.joined([checks, *(update_package(part, given, rows, image) for part, given, rows in work)])


def promote(
    snapshot: Snapshot, other: Snapshot, names: Sequence[Name], image: str | None = None, in_all: bool = False
) -> Outcome:
    """Sets setters to the values that they have in another package."""
    survey, named = Survey(other, Given()), NameSet(names)
    layers = [layer for part in snapshot.parts for layer in part.records.steps]
    # A derived value follows its inputs, where those come along.
    follow = {c.name for la in layers for c in la.changes if c.pattern and all(map(named.touches, c.pattern.names))}
    try:
        changes = [Change(n, "overwrite", survey.value_of(n), Origin("argument")) for n in names if n not in follow]
    except Failure as failure:
        raise Failure(
            *(d._replace(message=f"in the --from package: {d.message}") for d in failure.diagnostics)
        ) from None
    checks = survey.outcome()
    indexes = [resolve(part, Given(), ()) for part in snapshot.parts]
    for name in names:
        checks.diagnostics += [found for index in indexes for found in _looked_up(name, index)]
        if drifted := survey.drifted_field(name):
            message = f"this field does not hold the recorded {join_name(name)!r}; `adopt` or `apply` there first"
            checks.diagnostics.append(error("values-differ", message, drifted.place, name))
    return Outcome.joined([checks, set_values(snapshot, changes, image, in_all)])


def _looked_up(name: Name, index: Index) -> Iterator[Diagnostic]:
    setting = index.setting(name, index.layers)
    if setting and setting.origin.kind == "look-up":
        message = f"{join_name(name)} is looked up, and a record would stop it from following its source; leave it out"
        yield error("invalid-value", message, setting.origin.place)


def _is_setter(name: Name, index: Index, rows: Rows) -> bool:
    is_entry = any(rows[holder].is_map for holder in holders(name) if holder in rows)
    return name in rows or is_entry or rows.has_entries(name) or any(layer.knows(name) for layer in index.layers)


def _derived_among(changes: list[Change], index: Index) -> Iterator[Diagnostic]:
    for name in dict.fromkeys(change.name for change in changes):
        for layer in index.stack.layers_of(index.snapshot.root):
            for change in layer.changes_of(name):
                if change.pattern and change.name == name:
                    inputs = join_names(change.pattern.names)
                    advice = f"derived from {inputs}; set that" if inputs else "under `derived`; move it to `data`"
                    message = f"{join_name(name)} is {advice}"
                    yield error("invalid-value", message, change.origin.place)


def _outside_packages(snapshot: Snapshot, changes: list[Change]) -> Iterator[Diagnostic]:
    names = NameSet(change.name for change in changes)
    fields = {field.source.name: field for field in reversed(snapshot.fields_of(names))}
    for field in reversed(fields.values()):
        yield warning("not-selected", "this file is in no package, so nothing records its values", field.place)


def _differing_records(name: Name, indexes: list[Index]) -> Iterator[Diagnostic]:
    """One error for each package, if they record different values: one of them may be production."""
    found = [
        setting
        for index in indexes
        for layer in index.layers
        if (setting := index.setting(name, (layer,))) and not _follows_another(index.snapshot, layer, name)
    ]
    if len({likeness(setting.value) for setting in found}) > 1:
        yield error(
            "values-differ", f"the packages record different values for {join_name(name)!r}; give --all to set each"
        )
        for value, _, origin in found:
            text = "" if value is None else shown(value)
            yield Diagnostic(
                "error", "values-differ", "here it is" if text else "here it is changed", origin.place, (name,), text
            )


def _records_for(snapshot: Snapshot, stack: Stack, change: Change, is_repository: bool) -> list[Layer]:
    """The records that take a value: the package's own, or in a repository those of all that have the setter."""
    name = change.name
    below = [layer for layer, step in stack.steps.items() if step.folder != snapshot.root and layer.knows(name)]
    homes = homes_of(snapshot, stack, name)
    if snapshot.is_partial:
        documents = [document for source in snapshot.covered for document in snapshot.documents(source)]
        steps, packages = stack.steps, snapshot.kptfiles.keys()
        return [layer for layer in homes if any(steps[layer].sees(d, packages) for d in documents)] or homes
    if not below:
        return homes
    fields = snapshot.fields_of(NameSet([name]))
    # A filter needs the whole value, which a parent that only adds to it does not have under kpt.
    needs_whole = not change.gives_value and any(field.pattern.has_filters for field in fields)
    covered = {stack.steps[layer].folder for layer in below} if is_repository or needs_whole else set()
    files = {field.resource.file for field in fields}
    is_own = any(layer.knows(name) for layer in homes) or any(covered.isdisjoint(folders_of(file)) for file in files)
    if not is_own:
        return [layer for layer in below if not _follows_another(snapshot, layer, name)] or below
    also = below if is_repository else dependents_of(snapshot, stack, name)
    return [layer for layer in also if not _follows_another(snapshot, layer, name)] + homes


def _follows_another(snapshot: Snapshot, layer: Layer, name: Name) -> bool:
    """Whether a subpackage's record of the setter is made from other setters: by a marker on it, or by `derived`."""
    document = layer.config.document
    if not document or snapshot.package_of(document.source.name) == snapshot.root:
        return False
    fields = (f for f in snapshot.scan(document.source).fields if layer.config.setter_at(f.resource, f.path) == name)
    return any(field.pattern.sole_name != name for field in fields) or any(c.pattern for c in layer.changes_of(name))
