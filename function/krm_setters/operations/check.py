"""check: fails wherever `apply` would change a field or warn, or a marker has no value."""

from collections.abc import Iterator

from krm_setters.diagnostics import Diagnostic, error
from krm_setters.operations.apply import apply
from krm_setters.operations.outcome import Outcome, change_text
from krm_setters.operations.render import render
from krm_setters.package.package import Package
from krm_setters.package.recorded import recorded_in
from krm_setters.values.config import Config


def check(package: Package, config: Config | None = None) -> Outcome:
    """Against the given configuration, or else the recorded ones."""
    applied = apply(package, config) if config else render(package)
    outcome = Outcome(found._replace(severity="error") for found in applied.diagnostics if found.code != "no-values")
    outcome.setters = applied.setters
    outcome.diagnostics += drift(applied)
    if config or not recorded_in(package).problems:
        for field in package.fields:
            visible = applied.setters if config else recorded_in(package).around(field.resource)
            for name in dict.fromkeys(field.pattern.names):
                if not any(setters.gives(name) for setters in visible):
                    outcome.diagnostics.append(
                        error("missing-value", f"the setter {name!r} has no value", field.place, name)
                    )
    return outcome


def drift(applied: Outcome) -> Iterator[Diagnostic]:
    for field, value, old in applied.changes:
        assert old is not None
        message = "apply would change this field:"
        yield Diagnostic("error", "drift", message, field.place, field.pattern.names, change_text(old, value))
