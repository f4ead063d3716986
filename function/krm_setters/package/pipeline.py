"""What kpt would run: the setters mutators of a package's Kptfiles, in kpt's order, and what each one sees."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from krm_setters.diagnostics import Diagnostic, Failure, error, reading, warning
from krm_setters.kube.resources import Document, is_named
from krm_setters.package.files import Files, is_inside
from krm_setters.places import Place
from krm_setters.setters.config import Config, read_config
from krm_setters.yaml.nodes import lookup, text_at
from krm_setters.yaml.values import Entries, Value, entries_at, items_at, string_at, value_at

KPTFILE = "Kptfile"
SETTERS_FILE = "setters.yaml"
PROGRAM = "krm-setters"
MUTATORS = ("pipeline", "mutators")
_APPLIERS = (PROGRAM, "apply-setters")


class Step(NamedTuple):
    """One run of setters on a folder. It has no Kptfile if it is only a setters.yaml, or given for this run."""

    folder: str
    config_file: str | None = None
    kptfile: Document | None = None
    position: int = 0
    mutator: Entries = Entries()

    @property
    def place(self) -> Place | None:
        node = value_at(self.mutator, "configPath") or self.mutator
        return self.kptfile and self.kptfile.place(node.origin, (*MUTATORS, self.position))

    @property
    def has_selectors(self) -> bool:
        return bool(items_at(self.mutator, "selectors") or items_at(self.mutator, "exclude"))

    def sees(self, document: Document) -> bool:
        """Whether kpt would show the resource to this step."""
        selectors, excluded = items_at(self.mutator, "selectors"), items_at(self.mutator, "exclude")
        return (
            is_inside(document.resource.file, self.folder)
            and (not selectors or any(_matches(selector, document) for selector in selectors))
            and not any(selector and _matches(selector, document) for selector in excluded)
        )

    def config(self, files: Files) -> Config:
        file = self.config_file
        if not file:
            inline = (*MUTATORS, self.position, "configMap")
            return read_config(self.kptfile, inline) if self.kptfile and "configMap" in self.mutator else Config()
        if "configMap" in self.mutator:
            raise Failure(error("bad-config", "a mutator takes configMap or configPath, not both", self.place))
        spelt = string_at(self.mutator, "configPath") or SETTERS_FILE
        if spelt.startswith("/") or file.startswith("../") or not is_inside(file, self.folder):
            raise Failure(error("bad-config", f"configPath {spelt} leads out of the package", self.place))
        documents = files.documents_at(file)
        if documents is None:
            message = f"configPath {spelt} is not a file of the package (links are not followed)"
            raise Failure(error("bad-config", message, self.place))
        return only_config(documents, spelt, Place(files.sources[file], 0) if file in files.sources else self.place)


def only_config(documents: list[Document], name: str, place: Place | None) -> Config:
    documents = [document for document in documents if not document.is_empty]
    if len(documents) != 1:
        raise Failure(error("bad-config", f"{name} must hold one configuration, and holds {len(documents)}", place))
    return read_config(documents[0])


def _matches(selector: Value, document: Document) -> bool:
    return is_named(document.resource, selector) and all(
        lookup(document.node, "metadata", group, key) and text_at(document.node, "metadata", group, key) == wanted
        for group in ("labels", "annotations")
        for key, wanted in entries_at(selector, group).items()
    )


def find_kptfiles(files: Files) -> dict[str, Document]:
    """The Kptfile of each folder that has one: subpackages before their parents, and siblings by name."""
    found = {}
    for source in files.sources.values():
        may_hold_one = posixpath.basename(source.name) == KPTFILE if source.shape == "file" else KPTFILE in source.text
        if may_hold_one:
            for document in files.documents(source):
                folder, name = posixpath.split(document.resource.file)
                if document.resource.kind == KPTFILE and name in (KPTFILE, ""):
                    found[folder] = document
    by_name = sorted(found, key=lambda folder: folder.split("/"))
    return {folder: found[folder] for folder in sorted(by_name, key=_depth, reverse=True)}


def _depth(folder: str) -> int:
    return len(folder.split("/")) if folder else 0


def mutators_of(kptfiles: dict[str, Document]) -> Iterator[Step]:
    for folder, kptfile in kptfiles.items():
        with reading(kptfile.source):
            mutators = items_at(kptfile.value(), *MUTATORS)
        for position, mutator in enumerate(mutators):
            path = string_at(mutator, "configPath")
            file = posixpath.normpath(posixpath.join(folder, path)) if path else None
            yield Step(folder, file, kptfile, position, entries_at(mutator))


def setters_steps(files: Files, mutators: list[Step], root: str) -> list[Step]:
    """The mutators that apply setters, or else the setters.yaml of the top package."""
    steps = [step for step in mutators if _program(step.mutator) in _APPLIERS]
    file = posixpath.join(root, SETTERS_FILE)
    if all(step.folder != root and step.config_file != file for step in steps) and files.documents_at(file) is not None:
        steps.append(Step(root, file))
    return steps


def unknown_mutators(mutators: list[Step]) -> Iterator[Diagnostic]:
    """Warns of mutators that look like setters: people push their own build of the image, and may well rename it."""
    for step in mutators:
        program = _program(step.mutator)
        if "setter" in program and program not in (*_APPLIERS, "create-setters", "list-setters"):
            message = f"the values of this mutator are not read, since it is not named {' or '.join(_APPLIERS)}"
            yield warning("other-function", message, step.place)


def _program(mutator: Entries) -> str:
    """The name of the image or program. Empty if it is told to do something other than apply."""
    if image := string_at(mutator, "image"):
        return re.split("[:@]", posixpath.basename(image))[0]
    import shlex

    try:
        program, *arguments = shlex.split(string_at(mutator, "exec"))
    except ValueError:
        return ""
    return posixpath.basename(program) if arguments[:1] in ([], ["apply"], ["-"]) else ""
