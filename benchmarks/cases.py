"""A job for each command, at any size."""

import base64
from collections.abc import Callable
from typing import NamedTuple

from benchmarks.inputs import Files, config_map, kptfile, package, repository, under, without_markers


class Case(NamedTuple):
    command: str
    unit: str
    usual: int
    files: Callable[[int], Files]
    """Makes the working directory, with so many of the `unit`."""
    status: int = 0


def _replaced(files: Files, old: str, new: str) -> Files:
    """In the resources, and not in the record."""
    return {name: text if name == "setters.yaml" else text.replace(old, new) for name, text in files.items()}


def _recorded(values: dict[str, str], resources: list[str]) -> Files:
    return {"Kptfile": kptfile(), "setters.yaml": config_map(values), "resources.yaml": "---\n".join(resources)}


def _core(kind: str, number: int, body: str) -> str:
    return f"apiVersion: v1\nkind: {kind}\nmetadata:\n  name: item-{number}\n{body}"


def _applied_repository(packages: int) -> Files:
    return repository(packages, drift=False)


def _one_package(resources: int) -> Files:
    return under("pkg", package(resources))


def _two_environments(resources: int) -> Files:
    """They differ in one setter, and in some fields that no setter explains."""
    stage = package(resources)
    prod = {name: text.replace("my-project", "live").replace("allow\n", "deny\n") for name, text in stage.items()}
    return under("stage", stage) | under("prod", prod)


def _edited_by_hand(resources: int) -> Files:
    return under("pkg", _replaced(package(resources), "my-namespace", "edited"))


def _unmarked(resources: int) -> Files:
    files = {name: without_markers(text) for name, text in package(resources).items() if name != "setters.yaml"}
    return under("pkg", files | {"Kptfile": kptfile(None)})


def _from_old_kpt(resources: int) -> Files:
    files = _replaced(_unmarked(resources), ": my-namespace\n", ': my-namespace # {"$kpt-set":"namespace"}\n')
    setter = "    io.k8s.cli.setters.namespace:\n      x-k8s-cli: {setter: {name: namespace, value: my-namespace}}\n"
    return files | {"pkg/Kptfile": kptfile(None).replace("/v1", "/v1alpha1") + f"openAPI:\n  definitions:\n{setter}"}


def _many_values(count: int) -> Files:
    resources = [_core("ConfigMap", n, f"data:\n  option: old-{n} # kpt-set: ${{option-{n}}}\n") for n in range(count)]
    files = _recorded({f"option-{n}": f"old-{n}" for n in range(count)}, resources)
    return under("pkg", files) | {"values.yaml": "".join(f"option-{n}: new-{n}\n" for n in range(count))}


def _proxies(count: int, markers: str) -> list[str]:
    lines = "".join(f"    location /page-{n} {{ return 200; }}\n" for n in range(20))
    text = f"  proxy.conf: |\n    server_name shop.example.com;\n{lines}    proxy_pass http://backend:8080;\n"
    return [_core("ConfigMap", n, f"data:\n{markers}{text}") for n in range(count)]


def _marked_lines(count: int) -> Files:
    markers = "  # kpt-set-line: server_name ${host};\n  # kpt-set-line: proxy_pass http://${service}:${port};\n"
    values = {"host": "shop.example.com", "service": "backend", "port": "8080"}
    return under("pkg", _recorded(values, _proxies(count, markers)))


def _unmarked_lines(count: int) -> Files:
    return {"pkg/Kptfile": kptfile(None), "pkg/resources.yaml": "---\n".join(_proxies(count, ""))}


def _filters(count: int) -> Files:
    patterns = ("motto|base64", "zones|join", "limits|json", "limits|sha256", "limits|json|base64")
    data = "".join(f"  key-{n}: old # kpt-set: ${{{pattern}}}\n" for n, pattern in enumerate(patterns))
    files = _recorded({}, [_core("ConfigMap", n, f"data:\n{data}") for n in range(count)])
    files["setters.yaml"] = files["setters.yaml"].replace("ConfigMap", "ApplySetters")
    files["setters.yaml"] += "  motto: ship it\n  zones: [east, west]\n  limits: {cpu: 2, memory: 1Gi}\n"
    return under("pkg", files)


def _secrets(count: int) -> Files:
    values = {f"login-{n}": f"open-sesame-{n}" for n in range(count)}
    secrets = []
    for n, (name, value) in enumerate(values.items()):
        encoded = base64.b64encode(value.encode()).decode()
        secrets.append(_core("Secret", n, f"data:\n  key: {encoded} # kpt-set: ${{{name}|base64}}\n"))
    return under("pkg", _recorded(values, secrets))


CASES = (
    Case("apply . project=live", "packages", 50, _applied_repository),
    Case("set . project=live", "packages", 50, _applied_repository),
    Case("list .", "packages", 50, _applied_repository),
    Case("check .", "packages", 50, _applied_repository),
    Case("build pkg project=live", "resources", 200, _one_package),
    Case("build pkg project=live --to copy", "resources", 200, _one_package),
    Case("diff stage prod", "resources", 200, _two_environments, status=1),
    Case("adopt pkg", "resources", 200, _edited_by_hand),
    Case("get pkg project", "resources", 200, _one_package),
    Case("rename pkg project tenant", "resources", 200, _one_package),
    Case("delete pkg project", "resources", 200, _one_package),
    Case("create pkg namespace=my-namespace project=my-project", "resources", 200, _unmarked),
    Case("migrate pkg", "resources", 200, _from_old_kpt),
    Case("apply pkg -f values.yaml", "values", 200, _many_values),
    Case("set pkg -f values.yaml", "values", 200, _many_values),
    Case("apply pkg host=www.example.org port=9090", "strings with two line markers", 100, _marked_lines),
    Case("create pkg host=shop.example.com", "strings of 22 lines", 100, _unmarked_lines),
    Case("apply pkg", "resources with five filters", 100, _filters),
    Case("list pkg", "Secrets", 100, _secrets),
)
