"""The `openAPI.definitions` of one package: its setters, and the substitutions that join them into patterns."""

import re
from functools import partial

from krm_setters.diagnostics import Code, Diagnostic, reading, warning
from krm_setters.kube.resources import Document
from krm_setters.limits import MAX_DEPTH
from krm_setters.markers.patterns import Pattern, pattern_of, whole
from krm_setters.names import split_name
from krm_setters.operations.migrate.old_setters import SETTER, OldSetters
from krm_setters.places import Place
from krm_setters.yaml.loading import load_with_comments
from krm_setters.yaml.paths import Path
from krm_setters.yaml.values import (
    Entries,
    Value,
    entries_at,
    items_at,
    string,
    string_at,
)

KEPT = "so it is kept as a comment in the Kptfile"
_SETTERS = "io.k8s.cli.setters."
_SUBSTITUTIONS = "io.k8s.cli.substitutions."
_DEFINITIONS = ("openAPI", "definitions")
_LONGEST_PATTERN = 1000  # In setters: nested substitutions can double at every level.


class Unconvertible(Exception):
    def __init__(self, code: Code, reason: str) -> None:
        self.code, self.reason = code, reason


class Definitions:
    def __init__(self, reports: list[Diagnostic]) -> None:
        self.setters, self.reports = OldSetters(reports), reports
        self._substitutions: dict[str, tuple[Entries, Place]] = {}
        self._patterns: dict[str, Pattern] = {}
        self._still_needed: set[str] = set()

    def read(self, document: Document) -> None:
        def drop(base: Path, value: Value, path: Path, reason: str) -> None:
            self.reports.append(not_carried_over(reason, document.place(value.origin, base + path)))

        with reading(document.source):
            body = load_with_comments(document.source.text, document.slot)
        for key, value in entries_at(body, "openAPI").items():
            if key != "definitions":
                drop((), value, ("openAPI", key), "it is not a setter")
        for key, value in entries_at(body, *_DEFINITIONS).items():
            path = (*_DEFINITIONS, key)
            place, substitution = document.place(value.origin, path), entries_at(value, SETTER[0], "substitution")
            if self._has(key):
                drop(path, value, (), "the Kptfile defines it too")
            elif key.startswith(_SETTERS) and entries_at(value, *SETTER):
                self.setters.read(key.removeprefix(_SETTERS), entries_at(value), partial(drop, path), place)
            elif key.startswith(_SUBSTITUTIONS) and substitution:
                self._substitutions[key] = substitution, place
                for keyword in sorted(entries_at(value).keys() - {SETTER[0], "type"}):
                    drop(path, entries_at(value)[keyword], (keyword,), "a pattern has no schema of its own")
            else:
                drop(path, value, (), "it is not a setter")

    def _has(self, key: str) -> bool:
        return key in self._substitutions or (
            key.startswith(_SETTERS) and key[len(_SETTERS) :] in self.setters.properties
        )

    def _key(self, reference: str) -> str:
        """Of `#/definitions/…`, or of a short name."""
        if reference.startswith("#/definitions/"):
            return reference.removeprefix("#/definitions/")
        return (_SETTERS if reference in self.setters.properties else _SUBSTITUTIONS) + reference

    def pattern(self, reference: str, depth: int = 0) -> Pattern:
        """Raises Unconvertible."""
        key = self._key(reference)
        if not self._has(key):
            reason = f"{reference} is not among the kpt 0.x definitions that this run found for its package"
            raise Unconvertible("dangling-reference", reason)
        if key.startswith(_SETTERS):
            return whole(split_name(key.removeprefix(_SETTERS)))
        if key not in self._patterns:
            if depth > MAX_DEPTH:
                raise Unconvertible("cycle", f"{reference} refers to itself")
            self._patterns[key] = self._expand(self._substitutions[key][0], depth + 1)
        return self._patterns[key]

    def _expand(self, substitution: Entries, depth: int) -> Pattern:
        references = {string_at(item, "marker"): string_at(item, "ref") for item in items_at(substitution, "values")}
        # All at once and the longest first, since one marker may be part of another.
        markers = "|".join(map(re.escape, sorted(filter(None, references), key=len, reverse=True))) or "(?!)"
        parts = re.split(f"({markers})", string_at(substitution, "pattern"))
        pattern = pattern_of([self.pattern(references[part], depth) if i % 2 else part for i, part in enumerate(parts)])
        if len(pattern.names) > _LONGEST_PATTERN or sum(map(len, pattern.literals)) > _LONGEST_PATTERN**2:
            raise Unconvertible("limit", "its substitutions expand too far")
        return pattern

    def leave(self, reference: str, is_secret: bool) -> None:
        """For a marker that stays as it is: its substitutions are kept, and it can no longer make a setter secret."""
        pending, seen = [self._key(reference)], set()
        while pending:
            if (key := pending.pop()) in self._substitutions and key not in seen:
                seen.add(key)
                pending += (
                    self._key(string_at(item, "ref")) for item in items_at(self._substitutions[key][0], "values")
                )
            elif is_secret and self._has(key):
                entries_at(self.setters.properties, key.removeprefix(_SETTERS))["format"] = string("password")
        self._still_needed |= seen

    def leftovers(self) -> Entries:
        """The substitutions that no new marker stands for."""
        for key, (_, place) in self._substitutions.items():
            if key not in self._patterns and key not in self._still_needed:
                self.reports.append(not_carried_over(f"no marker uses it, {KEPT}", place))
        wanted = (key for key in self._substitutions if key not in self._patterns or key in self._still_needed)
        return Entries({key: self._substitutions[key][0] for key in wanted})


def not_carried_over(reason: str, place: Place) -> Diagnostic:
    return warning("not-carried-over", f"this is not carried over: {reason}", place)
