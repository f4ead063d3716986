"""get: one value."""

from krm_setters.diagnostics import warning
from krm_setters.engine.collect import Given
from krm_setters.engine.outcome import Outcome
from krm_setters.engine.survey import Survey
from krm_setters.names import Name, join_name
from krm_setters.package.snapshot import Snapshot
from krm_setters.yaml.spelling import document
from krm_setters.yaml.values import Text


def get(snapshot: Snapshot, given: Given, name: Name) -> Outcome:
    survey = Survey(snapshot, given)
    outcome, value = survey.outcome(), survey.value_of(name)
    outcome.output = value.removesuffix("\n") + "\n" if isinstance(value, Text) else document(value)
    if drifted := survey.drifted_field(name):
        message = f"this field holds something other than the recorded {join_name(name)!r}"
        outcome.diagnostics.append(warning("values-differ", message, drifted.place, name))
    return outcome
