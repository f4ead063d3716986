"""Where a package records its values: the setters mutators of its Kptfiles, in kpt's order."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from krm_setters.diagnostics import Diagnostic, Failure, error, reading, warning
from krm_setters.kube.resources import Document, is_named
from krm_setters.package.package import Package, is_inside
from krm_setters.places import Place
from krm_setters.values.config import Config, read_config
from krm_setters.yaml.nodes import lookup, text_at
from krm_setters.yaml.values import Entries, Value, entries_at, items_at, string_at, value_at

KPTFILE = "Kptfile"
SETTERS_FILE = "setters.yaml"
PROGRAM = "krm-setters"
MUTATORS = ("pipeline", "mutators")
_APPLIERS = (PROGRAM, "apply-setters")


class Step(NamedTuple):
    """One run of setters. It has no Kptfile if it is only a setters.yaml."""

    folder: str
    kptfile: Document | None = None
    position: int = 0
    mutator: Entries = Entries()

    @property
    def config_file(self) -> str | None:
        path = string_at(self.mutator, "configPath") if self.kptfile else SETTERS_FILE
        return posixpath.normpath(posixpath.join(self.folder, path)) if path else None

    @property
    def place(self) -> Place | None:
        node = value_at(self.mutator, "configPath") or self.mutator
        return self.kptfile and self.kptfile.place(node.origin, (*MUTATORS, self.position))

    @property
    def has_selectors(self) -> bool:
        return bool(items_at(self.mutator, "selectors") or items_at(self.mutator, "exclude"))

    def view(self, package: Package) -> Package:
        """What kpt would show this step."""
        return package.within(self.folder, self._selects if self.has_selectors else None)

    def _selects(self, document: Document) -> bool:
        selectors, excluded = items_at(self.mutator, "selectors"), items_at(self.mutator, "exclude")
        is_selected = not selectors or any(_matches(selector, document) for selector in selectors)
        return is_selected and not any(selector and _matches(selector, document) for selector in excluded)

    def config(self, package: Package) -> Config:
        file = self.config_file
        if not file:
            inline = (*MUTATORS, self.position, "configMap")
            return read_config(self.kptfile, inline) if self.kptfile and "configMap" in self.mutator else Config()
        if "configMap" in self.mutator:
            raise Failure(error("bad-config", "a mutator takes configMap or configPath, not both", self.place))
        spelt = string_at(self.mutator, "configPath") or SETTERS_FILE
        if spelt.startswith("/") or file.startswith("../") or not is_inside(file, self.folder):
            raise Failure(error("bad-config", f"configPath {spelt} leads out of the package", self.place))
        documents = package.documents_at(file)
        if documents is None:
            message = f"configPath {spelt} is not a file of the package (links are not followed)"
            raise Failure(error("bad-config", message, self.place))
        source = package.source(file)
        return only_config(documents, spelt, Place(source, 0) if source else self.place)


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


def kptfiles(package: Package) -> dict[str, Document]:
    """By folder: subpackages before their parents, and siblings by name."""
    found = {}
    for source in package.sources:
        if posixpath.basename(source.name) == KPTFILE if source.shape == "file" else KPTFILE in source.text:
            for document in package.documents(source, lambda resource: resource.kind == KPTFILE):
                if posixpath.basename(document.resource.file) in (KPTFILE, ""):
                    found[posixpath.dirname(document.resource.file)] = document
    return dict(sorted(found.items(), key=lambda item: [*filter(None, item[0].split("/")), "\U0010ffff"]))


def _mutators(package: Package) -> Iterator[Step]:
    for folder, kptfile in kptfiles(package).items():
        with reading(kptfile.source):
            mutators = items_at(kptfile.value(), *MUTATORS)
        yield from (Step(folder, kptfile, position, entries_at(mutator)) for position, mutator in enumerate(mutators))


def steps(package: Package) -> list[Step]:
    found = [step for step in _mutators(package) if _program(step.mutator) in _APPLIERS]
    fallback = Step(package.folder)
    if not any(step.folder == package.folder for step in found):
        is_taken = any(step.config_file == fallback.config_file for step in found)
        if not is_taken and package.documents_at(fallback.config_file or "") is not None:
            found.append(fallback)
    return found


def unknown_mutators(package: Package) -> Iterator[Diagnostic]:
    """People push their own build of the image, and may well rename it."""
    for step in _mutators(package):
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
