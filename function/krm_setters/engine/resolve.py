"""Step 3, resolve: from the changes to the index."""

from collections.abc import Iterator, Sequence
from functools import partial

from krm_setters.diagnostics import Failure, error
from krm_setters.engine.collect import Given, collect
from krm_setters.engine.index import Index, Selection
from krm_setters.engine.plan import plan
from krm_setters.limits import MAX_REREADS
from krm_setters.markers.fields import Field, FieldId
from krm_setters.names import NameSet
from krm_setters.package.files import is_inside
from krm_setters.package.links import FieldFinder, sources_read_by
from krm_setters.package.pipeline import KPTFILE
from krm_setters.package.snapshot import Snapshot
from krm_setters.package.stack import Stack
from krm_setters.setters.layer import Layer

_NAMING_PATHS = (("metadata", "name"), ("metadata", "namespace"))


def resolve(snapshot: Snapshot, given: Given, fields: Sequence[Field] | None = None) -> Index:
    """The index for a run that sets `fields`, by default all. A value read from one of them is its new value."""
    fields = snapshot.fields if fields is None else fields
    view = snapshot
    wiring: dict[FieldId, Field] = {}
    # A marker can decide what is read at all: a ConfigMap's name, or a whole map of values. Then it is read again.
    for _ in range(MAX_REREADS):
        stack = collect(view, given)
        read = sources_read_by(stack.steps) | {d.source.name for d in stack.documents()}
        finder = FieldFinder(field for field in fields if field.source.name in read)
        index = _index(snapshot, stack, fields, finder, given.only)
        wiring |= {field.id: field for field in _wiring(stack, finder)}
        preview = snapshot.with_sources(plan(index, list(wiring.values())).edited.values()) if wiring else view
        if preview is view or not preview.changed_from(view):
            _validate(index)
            return index
        view = preview
    first = next(iter(wiring.values()))
    raise Failure(error("cycle", "values are read from fields that keep changing them", first.place))


def _index(
    snapshot: Snapshot, stack: Stack, fields: Sequence[Field], finder: FieldFinder, only: NameSet | None
) -> Index:
    before = partial(resolve, snapshot, Given(), ())
    selected: dict[Layer, Selection] = {}
    for position, (layer, step) in enumerate(stack.steps.items()):
        if step.has_selectors:
            # Selectors see names and labels as the steps before them leave those.
            steps = Stack(dict(list(stack.steps.items())[:position]))
            earlier = Index(snapshot, steps, dict(selected), before, only)
            metadata = [f for f in fields if f.path[0] == "metadata" and is_inside(f.resource.file, step.folder)]
            if position and metadata:
                _compute(earlier, finder)
            selected[layer] = _selection(snapshot.with_sources(plan(earlier, metadata).edited.values()), stack, layer)
    index = Index(snapshot, stack, selected, before, only)
    _compute(index, finder)
    return index


def _compute(index: Index, finder: FieldFinder) -> None:
    if finder.at or any(change.pattern for layer in index.layers for change in layer.changes):
        from krm_setters.engine.computing import compute_values

        compute_values(index, finder)


def _validate(index: Index) -> None:
    if any(layer.schema.root for layer in index.layers):
        from krm_setters.engine.violations import violations

        index.problems += violations(index)


def _selection(snapshot: Snapshot, stack: Stack, layer: Layer) -> Selection:
    step, packages, found = stack.steps[layer], snapshot.kptfiles.keys(), Selection()
    for source in snapshot.below(step.folder):
        if source.name not in snapshot.context and snapshot.scan(source).fields:
            found.update((source.name, d.resource.address) for d in snapshot.heads(source) if step.sees(d, packages))
    return found


def _wiring(stack: Stack, finder: FieldFinder) -> Iterator[Field]:
    """The marked fields that bear on the values in some other way than by holding one scalar of them."""
    changes = [change for layer in stack.steps for change in layer.changes] if finder.at else []
    direct = {field.id for field in map(finder.holding, changes) if field}
    configs = {(document.source.name, document.resource.address) for document in stack.documents()}
    read = {FieldId.at(change.origin.read_from)[:2] for change in changes if change.origin.read_from}
    for change in changes:
        yield from (field for field in finder.feeding(change) if field is not finder.holding(change))
    for id_, field in finder.at.items():
        section = "pipeline" if field.resource.kind == KPTFILE else field.path[0]
        is_in_config = id_[:2] in configs and field.path[0] == section != "metadata" and id_ not in direct
        if is_in_config or (id_[:2] in read - configs and field.path in _NAMING_PATHS):
            yield field
