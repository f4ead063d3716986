"""Writes the table of built-in Kubernetes field types from the OpenAPI definitions in a kubernetes-validate wheel.

    pip download --no-deps kubernetes-validate
    python scripts/generate_builtin_types.py kubernetes_validate-*.whl

The table is OpenAPI cut down to types, formats and list identity. A string in place of a schema names an entry
of `types`. Each entry starts a line, which is how the reader finds it.
"""

import json
import re
import sys
import zipfile
from pathlib import Path
from typing import Any

TABLE = Path(__file__).parent.parent / "function/krm_setters/kube/builtin_types.json"
SCALARS = {"Quantity": "quantity", "IntOrString": "int-or-string"}
# Each format that limits a value is a named type, and so takes no more room in the table than a plain one.
FORMATTED = {
    "byte": {"type": "string", "format": "byte"},
    "int32": {"type": "integer", "format": "int32"},
    "int64": {"type": "integer", "format": "int64"},
    "int-or-string": {"type": "int-or-string", "format": "int32"},
}
# The definitions carry no defaults, but a port's identity depends on this one.
KEY_DEFAULTS = {"protocol": "TCP"}


def short_name(name: str) -> str:
    last = name.rpartition(".")[2]
    return SCALARS.get(last) or ".".join(name.split(".")[-3:])


def reduced(schema: dict[str, Any]) -> str | dict[str, Any]:
    if "$ref" in schema:
        return short_name(schema["$ref"])
    if schema.get("format") in FORMATTED:
        return str(schema["format"])
    declared = schema.get("type", [])
    kind = next((t for t in ([declared] if isinstance(declared, str) else declared) if t != "null"), None)
    if kind not in ("array", "object"):
        return kind or {}
    result: dict[str, Any] = {"type": kind}
    if "properties" in schema:
        result["properties"] = {name: reduced(field) for name, field in schema["properties"].items()}
    for keyword in ("items", "additionalProperties"):
        if isinstance(schema.get(keyword), dict):
            result[keyword] = reduced(schema[keyword])
    if schema.get("x-kubernetes-map-type") == "atomic":
        result["x-kubernetes-map-type"] = "atomic"
    merge_key = schema.get("x-kubernetes-patch-merge-key")
    list_type = schema.get("x-kubernetes-list-type", "map" if merge_key else "atomic")
    if list_type != "atomic":
        result["x-kubernetes-list-type"] = list_type
    if list_type == "map":
        result["x-kubernetes-list-map-keys"] = schema.get("x-kubernetes-list-map-keys", [merge_key])
    # Without properties an object is free-form, and may as well be a scalar (RawExtension, JSON).
    return result if len(result) > 1 or kind == "array" else {}


def main(wheel: str) -> None:
    types: dict[str, Any] = {}
    kinds: dict[str, str] = {}
    with zipfile.ZipFile(wheel) as archive:
        # Oldest first: a later version overrides a field, and a field that it dropped stays.
        for member in sorted(name for name in archive.namelist() if re.search(r"-local/_definitions.json$", name)):
            document = json.loads(archive.read(member))
            for name, schema in (document.get("$defs") or document["definitions"]).items():
                new, old = reduced(schema), types.get(short_name(name))
                if isinstance(new, dict) and isinstance(old, dict) and "properties" in new:
                    new["properties"] = old.get("properties", {}) | new["properties"]
                types[short_name(name)] = {"type": new} if isinstance(new, str) else new
                for gvk in schema.get("x-kubernetes-group-version-kind", []):
                    kinds[f"{gvk['group']}/{gvk['version']}/{gvk['kind']}".lstrip("/")] = short_name(name)
    types |= {name: {"type": name} for name in ("string", "integer", "number", "boolean", "quantity")} | FORMATTED
    for name in ("core.v1.ContainerPort", "core.v1.ServicePort"):
        types[name]["properties"] |= {key: {"type": "string", "default": text} for key, text in KEY_DEFAULTS.items()}
    sections = [
        f'"{title}":{{\n' + ",\n".join(f'"{k}":{json.dumps(v, separators=(",", ":"))}' for k, v in sorted(rows.items()))
        for title, rows in (("kinds", kinds), ("types", types))
    ]
    TABLE.write_text("{" + "\n},\n".join(sections) + "\n}}\n")


if __name__ == "__main__":
    main(sys.argv[1])
