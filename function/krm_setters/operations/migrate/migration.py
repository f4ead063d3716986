"""Converts each package of a tree, then reports what applying its values would do."""

import posixpath

from krm_setters.diagnostics import Diagnostic, Failure, error, has_errors, reading
from krm_setters.engine.collect import Given
from krm_setters.engine.outcome import Outcome
from krm_setters.kube.resources import Document
from krm_setters.operations.apply import apply
from krm_setters.operations.migrate.definitions import Definitions
from krm_setters.operations.migrate.kptfile import convert_kptfile, lost_comments
from krm_setters.operations.migrate.old_markers import convert_markers
from krm_setters.package.editing import add_mutator, edit_document, local_config
from krm_setters.package.files import folders_of
from krm_setters.package.pipeline import KPTFILE, SETTERS_FILE
from krm_setters.package.snapshot import Snapshot
from krm_setters.places import Place, Source
from krm_setters.yaml.edits import splice
from krm_setters.yaml.nodes import lookup
from krm_setters.yaml.slots import newline_of
from krm_setters.yaml.spelling import document as document_text
from krm_setters.yaml.values import Entries

KRMFILE = "Krmfile"


def migrate(snapshot: Snapshot, root_name: str, image: str | None) -> Outcome:
    if errors := [problem for problem in snapshot.marker_problems if problem.severity == "error"]:
        return Outcome(errors)
    migration = _Migration(snapshot, root_name, image)
    migration.convert_markers()
    for folder in migration.definitions:
        migration.convert_package(folder)
    outcome = Outcome(migration.reports)
    outcome.withheld = migration.withheld
    migrated = snapshot.with_sources(migration.sources.values())
    outcome.edited = migrated.changed_from(snapshot)
    if outcome.edited and not has_errors(outcome.diagnostics):
        applied = apply(migrated, Given())
        outcome.indexes = applied.indexes
        findings = [*applied.drift(), *(found for found in applied.diagnostics if found.code not in _REPORTED)]
        outcome.diagnostics += [found._replace(severity="warning") for found in findings]
    return outcome


_REPORTED = ("old-marker", "missing-value", "no-values")


class _Migration:
    def __init__(self, snapshot: Snapshot, root_name: str, image: str | None) -> None:
        self.snapshot, self.root_name, self.image = snapshot, root_name, image
        self.sources: dict[str, Source] = {}
        self.reports: list[Diagnostic] = []
        self.definitions: dict[str, Definitions] = {"": Definitions(self.reports)}
        self.withheld: dict[Source, tuple[int, int]] = {}
        for source in sorted(snapshot.covered, key=lambda source: source.name):
            folder, name = posixpath.split(source.name)
            if name in (KPTFILE, KRMFILE):
                definitions = self.definitions.setdefault(folder, Definitions(self.reports))
                if document := self._document(source.name):
                    definitions.read(document)
                    if old := lookup(document.node, "openAPI"):
                        self.withheld[source] = old.start_mark.index, old.end_mark.index

    def _document(self, file: str) -> Document | None:
        source = self.sources.get(file) or self.snapshot.sources.get(file)
        documents = self.snapshot.documents(source) if source else []
        return next((document for document in documents if not document.is_empty), None)

    def convert_markers(self) -> None:
        for source in self.snapshot.covered:
            nearest = next(folder for folder in folders_of(source.name) if folder in self.definitions)
            with reading(source):
                if edits := list(convert_markers(source, self.definitions[nearest])):
                    self.sources[source.name] = source.with_text(splice(source.text, edits))

    def convert_package(self, folder: str) -> None:
        name = posixpath.basename(folder) or self.root_name
        kptfile_name, setters_name = posixpath.join(folder, KPTFILE), posixpath.join(folder, SETTERS_FILE)
        kptfile, krmfile = self._document(kptfile_name), self._document(posixpath.join(folder, KRMFILE))
        setters = self.definitions[folder].setters
        if setters.properties:
            if existing := self.snapshot.sources.get(setters_name):
                message = f"migrate would write {SETTERS_FILE} here; move this file away first"
                self.reports.append(error("name-in-use", message, Place(existing, 0)))
            self.sources[setters_name] = Source(setters_name, setters.config_text())
        if krmfile and lookup(krmfile.node, "openAPI"):
            self.sources[krmfile.source.name] = edit_document(krmfile, lambda value: value.pop("openAPI"))
        dropped = self.definitions[folder].leftovers()
        if not kptfile and (setters.properties or dropped):
            new = Source(kptfile_name, local_config("kpt.dev/v1", KPTFILE, name))
            kptfile = self.snapshot.documents(new)[0]
        if kptfile:
            self.sources[kptfile_name] = self._kptfile(kptfile, name, bool(setters.properties), dropped)
            olds = [document.source for document in (kptfile, krmfile) if document]
            news = [self.sources.get(source.name, source).text for source in olds]
            news += [self.sources[setters_name].text] if setters.properties else []
            notes = [line for source in olds for line in lost_comments(source.text, *news)]
            self._append(kptfile_name, [*(document_text(dropped).splitlines() if dropped else ()), *notes])

    def _kptfile(self, document: Document, name: str, has_setters: bool, dropped: Entries) -> Source:
        def change(kptfile: Entries) -> None:
            if document.resource.api_version == "kpt.dev/v1alpha1":
                dropped.update(convert_kptfile(document, kptfile, name, self.reports))
            elif document.resource.api_version != "kpt.dev/v1":
                raise Failure(error("bad-config", "migrate reads a Kptfile of kpt.dev/v1alpha1", document.place()))
            kptfile.pop("openAPI", None)
            if has_setters:
                add_mutator(kptfile, self.image)

        return edit_document(document, change)

    def _append(self, name: str, lines: list[str]) -> None:
        if lines:
            source = self.sources[name]
            newline = newline_of(source.text)
            start = f"{source.text.rstrip()}{newline}# From kpt 0.x:{newline}"
            self.sources[name] = source.with_text(start + "".join(f"# {line}{newline}" for line in lines))
            self.withheld[self.sources[name]] = len(start), len(self.sources[name].text)
