"""Turns a v1alpha1 Kptfile into one that kpt v1 accepts, which it does only without unknown fields."""

from collections import Counter
from collections.abc import Iterator

from krm_setters.diagnostics import Diagnostic
from krm_setters.kube.resources import Document
from krm_setters.operations.migrate.definitions import KEPT, not_carried_over
from krm_setters.yaml.comments import all_comments
from krm_setters.yaml.paths import Path, show_path
from krm_setters.yaml.updating import rename_key
from krm_setters.yaml.values import Entries, Items, Text, entries_at, from_data, string, string_at

_INFO_NAMES = {"url": "site", "email": "emails", "shortDescription": "description", "tags": "keywords"}
_V1_FIELDS: dict[Path, tuple[str, ...]] = {
    (): ("apiVersion", "kind", "metadata", "upstream", "packageMetadata", "inventory", "openAPI"),
    ("metadata",): ("name", "namespace", "labels", "annotations"),
    ("packageMetadata",): (*_INFO_NAMES, "license", "man"),
    ("upstream",): ("type", "git"),
    ("upstream", "git"): ("repo", "directory", "ref", "commit"),
    ("inventory",): ("namespace", "name", "inventoryID", "labels", "annotations"),
}


def convert_kptfile(document: Document, kptfile: Entries, name: str, reports: list[Diagnostic]) -> Entries:
    """Alters `kptfile`, the document's value, and gives back the fields that had to go."""
    dropped = Entries()
    for path, known in _V1_FIELDS.items():
        holder = entries_at(kptfile, *path)
        has_no_git = not path and not entries_at(kptfile, "upstream", "git")
        for key in [key for key in holder if key not in known or (key == "upstream" and has_no_git)]:
            value = holder.pop(key)
            if value:
                dropped[".".join(map(str, (*path, key)))] = value
                place = document.place(value.origin, (*path, key))
                reports.append(not_carried_over(f"kpt v1 has no place for it, {KEPT}", place))
    kptfile["apiVersion"] = string("kpt.dev/v1")
    kptfile.pop("openAPI", None)
    if not string_at(kptfile, "metadata", "name"):
        kptfile["metadata"] = Entries({**entries_at(kptfile, "metadata"), "name": string(name)})
    if "packageMetadata" in kptfile:
        info = entries_at(kptfile, "packageMetadata")
        if isinstance(email := info.get("email"), Text):
            info["email"] = Items([email])
        for old in [old for old in _INFO_NAMES if old in info]:
            rename_key(info, old, _INFO_NAMES[old])
        rename_key(kptfile, "packageMetadata", "info")
    if git := entries_at(kptfile, "upstream", "git"):
        if string_at(git, "commit"):
            kptfile["upstreamLock"] = from_data({"type": "git", "git": Entries(git)})
        git.pop("commit", None)
        entries_at(kptfile, "upstream").update(type=string("git"), updateStrategy=string("resource-merge"))
    return dropped


def lost_comments(old_text: str, *new_texts: str) -> Iterator[str]:
    """The comments that went with the fields that were removed, each after the path that it was near."""
    kept = Counter(comment for new in new_texts for _, comment in all_comments(new))
    for path, comment in all_comments(old_text):
        kept[comment] -= 1
        if kept[comment] < 0:
            yield f"{show_path(path)} {comment}".lstrip()
