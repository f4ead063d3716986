"""Refuses a new value that Kubernetes could not read, or that would destroy an encrypted one."""

from krm_setters.diagnostics import Diagnostic, error
from krm_setters.kube.fitting import Findings, shown
from krm_setters.kube.formats import why_unreadable
from krm_setters.kube.schemas import Schema
from krm_setters.yaml.values import Value, scalars_of


def unreadable_scalars(new: Value, old: Value, schema: Schema) -> Findings:
    """The new scalars that a built-in kind cannot hold. Those that the field has already are not this run's doing."""
    findings: Findings = []
    present = {str(text) for _, text in scalars_of(old)}
    for path, text in scalars_of(new):
        if text.kind != "null" and text not in present and (reason := why_unreadable(text, schema.at(*path))):
            message = f"Kubernetes cannot read this value, since {reason}:"
            hint = "; to encode plain text, write ${name|base64} in the marker" if "base64" in reason else ""
            findings.append((path, Diagnostic("error", "invalid-value", message, value=shown(text), sequel=hint)))
    return findings


def overwritten_ciphers(new: Value, old: Value) -> Findings:
    """The values that SOPS has encrypted, and that the new value lacks."""
    ciphers = [(path, text) for path, text in scalars_of(old) if text.startswith("ENC[")]
    kept = {str(text) for _, text in scalars_of(new)} if ciphers else set()
    message = "this value is encrypted by SOPS, and is never overwritten; change it with `sops`, or remove its marker"
    return [(path, error("invalid-value", message)) for path, text in ciphers if text not in kept]
