"""What kpt would run: the setters mutators of a package's Kptfiles, in kpt's order."""

import posixpath
import re
from collections.abc import Iterator, Set
from contextlib import suppress
from typing import NamedTuple

from krm_setters.diagnostics import Diagnostic, Failure, error, reading, warning
from krm_setters.kube.resources import Document
from krm_setters.package.files import Files, folders_of, is_inside
from krm_setters.places import Place
from krm_setters.setters.changes import Change, Origin, in_order_of_effect, parse_argument
from krm_setters.setters.config import OPERATIONS, Config, read_config
from krm_setters.yaml.values import Entries, entries_at, items_at, string_at, value_at

KPTFILE = "Kptfile"
SETTERS_FILE = "setters.yaml"
PROGRAM = "krm-setters"
MUTATORS = ("pipeline", "mutators")
_APPLIERS = (PROGRAM, "apply-setters")


class MissingConfig(Failure):
    pass


class Step(NamedTuple):
    """One run of a function on a folder. It has no Kptfile if it is only a setters.yaml, or given for this run."""

    folder: str
    config_file: str | None = None
    kptfile: Document | None = None
    position: int = 0
    mutator: Entries = Entries()
    program: str = PROGRAM  # The name of the image or program.
    words: tuple[str, ...] = ()  # Those after the program, in `exec`.

    @property
    def place(self) -> Place | None:
        node = value_at(self.mutator, "configPath") or self.mutator
        return self.kptfile and self.kptfile.place(node.origin, (*MUTATORS, self.position))

    @property
    def applies_setters(self) -> bool:
        return self.program in _APPLIERS and self.words[:1] in ((), ("apply",))

    @property
    def has_selectors(self) -> bool:
        return bool(items_at(self.mutator, "selectors") or items_at(self.mutator, "exclude"))

    def sees(self, document: Document, packages: Set[str]) -> bool:
        """Whether kpt would show the resource to this step. `packages` are the folders that have a Kptfile."""
        from krm_setters.package.selecting import selects

        return is_inside(document.resource.file, self.folder) and selects(self.mutator, document, packages)

    def config(self, files: Files) -> Config:
        file, has_inline = self.config_file, bool(value_at(self.mutator, "configMap"))
        if not file:
            inline = (*MUTATORS, self.position, "configMap")
            return read_config(self.kptfile, inline) if self.kptfile and "configMap" in self.mutator else Config()
        if has_inline:
            raise Failure(error("bad-config", "a mutator takes configMap or configPath, not both", self.place))
        spelt = string_at(self.mutator, "configPath") or SETTERS_FILE
        if spelt.startswith("/") or file.startswith("../") or not is_inside(file, self.folder):
            raise Failure(error("bad-config", f"configPath {spelt} leads out of the package", self.place))
        documents = files.documents_at(file)
        if documents is None:
            message = f"configPath {spelt} is not a file of the package (links are not followed)"
            raise MissingConfig(error("bad-config", message, self.place))
        return only_config(documents, spelt, Place(files.sources[file], 0) if file in files.sources else self.place)

    def arguments(self) -> list[Change]:
        """The values in `exec: krm-setters apply - name=value`."""
        changes = [None if word.startswith("-") else parse_argument(word) for word in self.words[2:]]
        if self.words[1:2] not in ((), ("-",)) or None in changes:
            message = "in a Kptfile, `krm-setters apply -` takes only name=value; give a file as configPath"
            raise Failure(error("bad-config", message, self.place))
        return [c._replace(origin=Origin("argument", self.place)) for c in in_order_of_effect(filter(None, changes))]


def only_config(documents: list[Document], name: str, place: Place | None) -> Config:
    documents = [document for document in documents if not document.is_empty]
    if len(documents) != 1:
        raise Failure(error("bad-config", f"{name} must hold one configuration, and holds {len(documents)}", place))
    return read_config(documents[0])


def find_kptfiles(files: Files) -> dict[str, Document]:
    """The Kptfile of each folder that has one."""
    found = {}
    for source in files.sources.values():
        may_hold_one = source.name.endswith(KPTFILE) if source.shape == "file" else KPTFILE in source.text
        if may_hold_one:
            for document in files.documents(source):
                folder, name = posixpath.split(document.resource.file)
                if document.resource.kind == KPTFILE and name in (KPTFILE, ""):
                    found[folder] = document
    return found


def mutators_of(kptfiles: dict[str, Document]) -> Iterator[Step]:
    for folder, kptfile in kptfiles.items():
        with reading(kptfile.source):
            mutators = items_at(kptfile.value_at(*MUTATORS))
        for position, mutator in enumerate(map(entries_at, mutators)):
            path = string_at(mutator, "configPath")
            file = posixpath.normpath(posixpath.join(folder, path)) if path else None
            program, *words = _command(mutator)
            yield Step(folder, file, kptfile, position, mutator, program, tuple(words))


def _command(mutator: Entries) -> list[str]:
    """The name of the image or program, and its arguments."""
    if image := string_at(mutator, "image"):
        return re.split("[:@]", posixpath.basename(image))[:1]
    line = string_at(mutator, "exec")
    words = line.split()
    if any(quote in line for quote in "'\"\\"):
        import shlex

        with suppress(ValueError):
            words = shlex.split(line)
    if words[1:3] == ["-m", "krm_setters"]:
        return [PROGRAM, *words[3:]]
    return [posixpath.basename(words[0]), *words[1:]] if words else [""]


def unwired_steps(files: Files, packages: Set[str], with_kptfile: Set[str], steps: list[Step]) -> Iterator[Step]:
    """A step for the setters.yaml of each package that has no mutator for its values, and no Kptfile above it."""
    folders, taken = {step.folder for step in steps}, {step.config_file for step in steps}
    for folder in sorted(packages - folders):
        file = posixpath.join(folder, SETTERS_FILE)
        is_below_kptfile = folder and not with_kptfile.isdisjoint(folders_of(folder))
        if not is_below_kptfile and file not in taken and files.documents_at(file) is not None:
            yield Step(folder, file)


def in_kpt_order(steps: list[Step], parents_first: bool) -> list[Step]:
    """Subpackages before their parents, unless the Kptfile asks otherwise. Siblings cannot reach each other."""
    by_name = sorted(steps, key=lambda step: step.folder)
    return sorted(by_name, key=lambda step: len(step.folder and step.folder.split("/")), reverse=not parents_first)


def unknown_mutators(mutators: list[Step]) -> Iterator[Diagnostic]:
    """Warns of mutators that look like setters: people push their own build of the image, and may well rename it."""
    for step in mutators:
        if "setter" in step.program and step.program not in (*_APPLIERS, "create-setters", "list-setters"):
            message = f"the values of this mutator are not read, since it is not named {' or '.join(_APPLIERS)}"
            yield warning("other-function", message, step.place)


def is_configuration_kind(kind: str) -> bool:
    """Whether the kind is for kpt or for setters alone. A ConfigMap may be a record, or meant for the cluster."""
    return kind == KPTFILE or (kind in OPERATIONS and kind != "ConfigMap")
