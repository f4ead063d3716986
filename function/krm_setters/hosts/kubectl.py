"""Asks the user's own kubectl about a cluster."""

import json
import subprocess

from krm_setters.diagnostics import Failure, error

_SECONDS = 60


def cluster_version(context: str | None) -> str:
    answer = _ask(context, "version", "-o", "json")
    try:
        return str(json.loads(answer)["serverVersion"]["gitVersion"])
    except (ValueError, LookupError, TypeError):
        raise Failure(error("kubectl", "`kubectl version` gave no server version")) from None


def cluster_apis(context: str | None) -> list[str]:
    apis = sorted(_ask(context, "api-versions").split())
    if not apis:
        raise Failure(error("kubectl", "`kubectl api-versions` gave no API versions"))
    return apis


def _ask(context: str | None, *words: str) -> str:
    command = ["kubectl", *words, *([f"--context={context}"] if context else [])]
    try:
        done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", timeout=_SECONDS)
    except OSError as problem:
        raise Failure(error("kubectl", f"cannot run kubectl, which must be on PATH: {problem.strerror}")) from None
    except subprocess.TimeoutExpired:
        raise Failure(error("kubectl", f"`kubectl {words[0]}` gave no answer in {_SECONDS} seconds")) from None
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2] or f"exit {done.returncode}"
        raise Failure(error("kubectl", f"`kubectl {words[0]}` failed: {reason}"))
    return done.stdout
