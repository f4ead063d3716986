"""rename: gives a setter another name, in markers and records. A map takes its entries' names with it."""

from collections.abc import Iterator

from krm_setters.diagnostics import Diagnostic, error
from krm_setters.engine.outcome import Outcome
from krm_setters.engine.rewriting import Rewriter, in_each_package
from krm_setters.markers.patterns import Placeholder, whole
from krm_setters.names import Name, is_within, join_name
from krm_setters.package.snapshot import Snapshot


def rename(snapshot: Snapshot, old: Name, new: Name) -> Outcome:
    return in_each_package(snapshot, old, new, lambda rewriter: _rename(rewriter, old, new))


def _rename(rewriter: Rewriter, old: Name, new: Name) -> Outcome:
    if problems := [*rewriter.refusals(), *_refusals(rewriter, new)]:
        return Outcome(problems, rewriter.index)

    def renamed(placeholder: Placeholder, _: object) -> Placeholder:
        return placeholder._replace(name=new + placeholder.name[len(old) :])

    return rewriter.rewrite(renamed, renamed)


def _refusals(rewriter: Rewriter, new: Name) -> Iterator[Diagnostic]:
    if not whole(new).is_writable:
        yield error("bad-marker", f"{join_name(new)!r} cannot be a setter's name: a marker cannot hold it")
    if rewriter.is_recorded(new) or any(is_within(name, new) for name in rewriter.rows):
        yield error("name-in-use", f"the name {join_name(new)!r} is in use")
