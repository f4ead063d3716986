"""Renames or deletes a setter in every part of a record."""

from collections.abc import Iterable
from typing import NamedTuple

from krm_setters.names import Name, is_within, join_name, split_name
from krm_setters.package.record_editor import RecordEditor, named_entries
from krm_setters.yaml.updating import rename_key
from krm_setters.yaml.values import Entries, Items, entries_at, items_at, string, string_at


class Renaming(NamedTuple):
    old: Name
    new: Name | None  # None to delete.
    takes_entries: bool  # False for a scalar: `project` may be a setter of its own beside `project.number`.

    def covers(self, name: Name) -> bool:
        return is_within(name, self.old) if self.takes_entries else name == self.old

    def renamed(self, name: Name) -> Name | None:
        return self.new and self.new + name[len(self.old) :]

    def apply_to(self, record: RecordEditor) -> None:
        """Changes the names that a record gives values to, declares and looks up."""
        for section in (record.data, record.derived, record.add, record.remove):
            self._change_keys(section.entries())
        if record.has_merges:
            schema = entries_at(record.document, "schema")
            properties = list(named_entries(entries_at(schema, "properties"), (), _properties))
            self._change_required((), items_at(schema, "required"), schema)
            for name, holder, key in properties:
                self._change_required(name, items_at(holder, key, "required"), schema)
            self._change_keys(properties)
            self._change_sources(items_at(record.document, "valuesFrom"), ())

    def _change_keys(self, entries: Iterable[tuple[Name, Entries, str]]) -> None:
        entries = list(entries)
        for name, holder, key in entries:
            top = entries[0][1]
            # The entries of a map go with their map.
            if not self.covers(name) or (holder is not top and name != self.old):
                continue
            renamed = self.renamed(name)
            if not renamed:
                del holder[key]
            elif holder is top:
                rename_key(holder, key, join_name(renamed))
            elif renamed[:-1] == name[:-1]:
                rename_key(holder, key, renamed[-1])
            else:
                top[join_name(renamed)] = holder.pop(key)

    def _change_required(self, holder: Name, required: Items, schema: Entries) -> None:
        for item in list(required):
            name = (*holder, str(item)) if holder else split_name(str(item))
            if not self.covers(name) or (holder and self.covers(holder)):
                continue
            renamed, index = self.renamed(name), required.index(item)
            if renamed and (not holder or renamed[:-1] == holder):
                required[index] = string(renamed[-1] if holder else join_name(renamed)).in_place_of(item)
                continue
            del required[index]
            if renamed:
                schema["required"] = Items([*items_at(schema, "required"), string(join_name(renamed))])

    def _change_sources(self, sources: Items, holder: Name) -> None:
        for entry in [entry for entry in sources if isinstance(entry, Entries)]:
            name = holder + (split_name(string_at(entry, "name")) if "name" in entry else ())
            renamed = self.renamed(name)
            if not self.covers(name):
                self._change_sources(items_at(entry, "downwardAPI", "items"), name)
            elif not renamed:
                sources[:] = [other for other in sources if other is not entry]
            elif is_within(renamed, holder):
                entry["name"] = string(join_name(renamed[len(holder) :]))


def _properties(schema: Entries) -> Entries:
    return entries_at(schema, "properties")
