"""What a run changed, or how two packages differ, as JSON for scripts."""

from collections.abc import Callable

from krm_setters.cli.printing import without_nones
from krm_setters.engine.finish import Result
from krm_setters.hosts.reports import locate, report
from krm_setters.names import join_name
from krm_setters.yaml.values import Value, to_data


def data_of(value: Value | None) -> object:
    return None if value is None else to_data(value)


def differing_setters(result: Result) -> list[dict[str, object]]:
    return [
        {
            "name": join_name(name),
            "package": package or None,
            "old": data_of(old),
            "new": data_of(new),
            "secret": is_secret,
        }
        for name, package, old, new, is_secret in result.differences()
    ]


def problems(result: Result, path_of: Callable[[str], str]) -> list[dict[str, object]]:
    return [without_nones(report(found, path_of)._asdict()) for found in result.diagnostics if found.severity != "info"]


def run_report(result: Result, path_of: Callable[[str], str]) -> dict[str, object]:
    fields = [
        without_nones(locate(place, path_of)._asdict())
        | {"setters": list(map(join_name, names)), "old": data_of(old), "new": data_of(new), "secret": is_secret}
        for place, names, old, new, is_secret in result.field_changes()
    ]
    return {
        "setters": differing_setters(result),
        "fields": fields,
        "files": sorted(map(path_of, result.edited)),
        "diagnostics": problems(result, path_of),
    }
