"""rename and delete: they change markers and records, never a field's value."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress

from krm_setters.diagnostics import Diagnostic, error, has_errors
from krm_setters.kube.resources import is_secret_data
from krm_setters.markers.patterns import Pattern, parse_pattern, substituted, whole
from krm_setters.markers.scanning import Field
from krm_setters.markers.splitting import held_text
from krm_setters.markers.writing import change_marker
from krm_setters.operations.listing import list_setters, unknown_setters
from krm_setters.operations.outcome import Outcome
from krm_setters.operations.partial import KnownValues
from krm_setters.operations.recorder import whole_setter
from krm_setters.package.package import Package
from krm_setters.package.recorded import NAMED_SECTIONS, Record, recorded_in
from krm_setters.package.recording import edit_records
from krm_setters.package.secrets import Secrets
from krm_setters.package.sections import entries_by_name
from krm_setters.places import Source
from krm_setters.values.names import Name, NameSet, join_name, split_name
from krm_setters.yaml.edits import Edit
from krm_setters.yaml.nodes import Scalar
from krm_setters.yaml.updating import rename_key
from krm_setters.yaml.values import Entries, Items, Text, entries_at, items_at, string, string_at


def rename(package: Package, old: str, new: str) -> Outcome:
    return _Change(package, old, new).run()


def delete(package: Package, name: str) -> Outcome:
    return _Change(package, name, None).run()


class _Change:
    """Renames a setter, or deletes it if there is no new name. A map takes its entries' names with it."""

    def __init__(self, package: Package, old: str, new: str | None) -> None:
        self.package, self.spelt, self.new_spelt = package, old, new
        self.old, self.new = split_name(old), None if new is None else split_name(new)
        self.rows = {row.name: row for row in list_setters(package)[0]}
        self.records = recorded_in(package).records
        # `project` may be a setter of its own beside `project.number`.
        self.is_map = old not in self.rows or self.rows[old].type == "object"
        self.known = KnownValues(package)

    def run(self) -> Outcome:
        outcome = Outcome(self._refusals())
        if outcome.diagnostics:
            return outcome
        outcome.diagnostics += self.package.ignored_markers
        edits: dict[Source, list[Edit]] = defaultdict(list)
        for field in self.package.fields:
            if any(self._covered(field.pattern)):
                outcome.diagnostics.append(self._change_marker(field, edits))
        outcome.splice(edits)
        if not has_errors(outcome.diagnostics):
            changed = edit_records(self.package.with_edits(outcome.edited), self._change_record, own_only=False)
            for _, setters in recorded_in(changed).records:
                if (tree := setters.values.find(self.old)) and (self.is_map or not tree.is_map):
                    message = f"{self.spelt!r} is part of a value that is given whole; change it there"
                    outcome.diagnostics.append(error("name-in-use", message, tree.place))
            outcome.record_difference(self.package, changed)
        return outcome

    def _refusals(self) -> Iterator[Diagnostic]:
        names = list(map(split_name, self.rows))
        is_entry = whole_setter(self.old, self.rows) != self.old
        if (
            not is_entry
            and not any(map(self._covers, names))
            and not any(setters.knows(self.spelt) for _, setters in self.records)
        ):
            yield from unknown_setters(self.package, [self.spelt], self.rows)
        elif self.package.is_partial and any(setters.knows(self.spelt) for _, setters in self.records):
            yield error("name-in-use", f"other files may use the recorded {self.spelt!r}; give the folder as the path")
        if self.new_spelt is not None and self.new is not None:
            if not whole(self.new_spelt).is_writable:
                yield error("bad-marker", f"{self.new_spelt!r} cannot be a setter's name: a marker cannot hold it")
            taken = NameSet([self.new])
            is_recorded = any(setters.knows(self.new_spelt) for _, setters in self.records)
            if is_recorded or any(name[: len(self.new)] == self.new for name in names if taken.touches(name)):
                yield error("name-in-use", f"the name {self.new_spelt!r} is in use")
        if self.new is None and Secrets(self.package).names.touches(self.old):
            yield from self._exposures()
        for row in self.rows.values():
            holder = split_name(row.name)
            if (
                row.type == "object"
                and row.uses
                and any(n and n != holder == n[: len(holder)] for n in (self.old, self.new))
            ):
                message = f"this would change the map {row.name!r}, which is set whole here"
                yield error("name-in-use", message, row.uses[0].field.place)

    def _exposures(self) -> Iterator[Diagnostic]:
        """Text that is left in a pattern is no longer known to be secret, except in a Secret."""
        patterns = [found for _, setters in self.records for found in setters.derived.values()]
        for field in self.package.fields:
            if not is_secret_data(field.resource, field.path) and not all(self._covered(field.pattern)):
                patterns.append((field.pattern, field.place))
        for pattern, place in patterns:
            if any(self._covered(pattern)):
                message = (
                    f"the secret value of {self.spelt!r} would stay in this pattern; delete its other setters first"
                )
                yield error("name-in-use", message, place, self.spelt)

    def _covered(self, pattern: Pattern) -> Iterator[bool]:
        return (self._covers(split_name(name)) for name in pattern.names)

    def _covers(self, name: Name) -> bool:
        return name == self.old or (self.is_map and name[: len(self.old)] == self.old)

    def _renamed(self, name: Name) -> Name | None:
        return None if self.new is None else self.new + name[len(self.old) :]

    def _changed(self, pattern: Pattern, text_of: Callable[[str], str | None]) -> Pattern | None:
        replacements: dict[str, str | Pattern] = {}
        for name in pattern.names:
            if self._covers(split_name(name)):
                renamed = self._renamed(split_name(name))
                if (replacement := whole(join_name(renamed)) if renamed else text_of(name)) is None:
                    return None
                replacements[name] = replacement
        return substituted(pattern, replacements)

    def _change_marker(self, field: Field, edits: dict[Source, list[Edit]]) -> Diagnostic:
        node = field.slot.node
        keeps_others = not all(self._covered(field.pattern))

        def text_of(name: str) -> str | None:
            if not keeps_others:
                return ""
            return (
                held_text(field.pattern, node.value, name, self.known.of_field(field))
                if isinstance(node, Scalar)
                else None
            )

        pattern = self._changed(field.pattern, text_of)
        if pattern is None or (pattern.names and not pattern.is_writable):
            message = f"cannot tell what text to leave for {self.spelt!r} in the marker; apply values first"
            return error("ambiguous-pattern", message, field.place, self.spelt)
        edits[field.source].append(change_marker(field, pattern))
        message, comment = ("marked", pattern.comment) if pattern.names else ("marker removed", "")
        return Diagnostic("info", "marker-set", message, field.place, field.pattern.names, comment)

    def _change_record(self, _: int, record: Record, document: Entries) -> None:
        config = record.setters.config
        for section in NAMED_SECTIONS[: 1 if config.kind == "ConfigMap" else None]:
            top = entries_at(document, *config.path_to(section))
            self._change_keys(top, entries_by_name(top))
        for _name, holder, key in entries_by_name(entries_at(document, "derived")):
            with suppress(ValueError):
                if isinstance(text := holder[key], Text):
                    pattern = self._changed(parse_pattern(text), lambda name: string_at(record.setters.get(name)))
                    holder[key] = text if str(pattern) == text else string(str(pattern))
        schema = entries_at(document, "schema")
        self._change_keys(entries_at(schema, "properties"), _properties(schema, ()))
        for prefix, required in _required_lists(schema, ()):
            self._change_required(prefix, required, schema)
        self._change_sources(items_at(document, "valuesFrom"), ())

    def _change_keys(self, top: Entries, entries: Iterator[tuple[Name, Entries, str]]) -> None:
        done: list[Name] = []
        for name, holder, key in list(entries):
            if not self._covers(name) or (holder is not top and any(name[: len(d)] == d for d in done)):
                continue
            done.append(name)
            renamed = self._renamed(name)
            if renamed and (holder is top or renamed[:-1] == name[:-1]):
                rename_key(holder, key, join_name(renamed) if holder is top else renamed[-1])
            elif renamed:
                top[join_name(renamed)] = holder.pop(key)
            else:
                del holder[key]

    def _change_required(self, prefix: Name, required: Items, schema: Entries) -> None:
        for item in list(required):
            name = (*prefix, str(item)) if prefix else split_name(str(item))
            if self._covers(name) and not (prefix and self._covers(prefix)):
                renamed = self._renamed(name)
                index = required.index(item)
                if renamed and (not prefix or renamed[:-1] == prefix):
                    required[index] = string(renamed[-1] if prefix else join_name(renamed)).in_place_of(item)
                else:
                    del required[index]
                    if renamed:
                        schema["required"] = Items([*items_at(schema, "required"), string(join_name(renamed))])

    def _change_sources(self, entries: Items, prefix: Name) -> None:
        for entry in [entry for entry in entries if isinstance(entry, Entries)]:
            name = prefix + (split_name(string_at(entry, "name")) if "name" in entry else ())
            renamed = self._renamed(name)
            if not self._covers(name):
                self._change_sources(items_at(entry, "downwardAPI", "items"), name)
            elif renamed is None:
                entries[:] = [other for other in entries if other is not entry]
            elif renamed[: len(prefix)] == prefix:
                entry["name"] = string(join_name(renamed[len(prefix) :]))


def _properties(schema: Entries, prefix: Name) -> Iterator[tuple[Name, Entries, str]]:
    properties = entries_at(schema, "properties")
    for key in properties:
        name = (*prefix, key) if prefix else split_name(key)
        yield name, properties, key
        yield from _properties(entries_at(properties, key), name)


def _required_lists(schema: Entries, prefix: Name) -> list[tuple[Name, Items]]:
    nested = [(name, items_at(holder, key, "required")) for name, holder, key in _properties(schema, prefix)]
    return [(prefix, items_at(schema, "required")), *nested]
