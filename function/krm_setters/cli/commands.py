"""Each command: read, run the operation, write, report."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from typing import TypeVar

from krm_setters.cli.arguments import WHOLE_FOLDER, parse_arguments
from krm_setters.cli.diffs import print_diffs
from krm_setters.cli.printing import Printer
from krm_setters.cli.streams import STDIN, read_stdin, run_function
from krm_setters.cli.table import print_json, print_table
from krm_setters.diagnostics import HIDDEN, Diagnostic, Failure, error, has_errors, reading
from krm_setters.hosts.directory import Directory, cannot, io_error
from krm_setters.hosts.envelope import NotResourceList, open_envelope
from krm_setters.hosts.reading import read_source
from krm_setters.hosts.writing import JOURNAL, finish_interrupted, was_interrupted, write_all
from krm_setters.kube.resources import documents_in
from krm_setters.operations.apply import apply
from krm_setters.operations.check import check
from krm_setters.operations.cluster_facts import store_facts
from krm_setters.operations.create import create
from krm_setters.operations.listing import disagreements, get_value, list_setters
from krm_setters.operations.marking import Scope
from krm_setters.operations.outcome import Outcome, change_text
from krm_setters.operations.rename import delete, rename
from krm_setters.operations.render import render
from krm_setters.operations.set_values import set_values
from krm_setters.package.package import Package
from krm_setters.package.pipeline import KPTFILE, SETTERS_FILE, only_config
from krm_setters.package.secrets import Secrets
from krm_setters.places import Place
from krm_setters.values.config import OPERATIONS, SCHEMA_FILE, Argument, Config
from krm_setters.yaml.rendering import document
from krm_setters.yaml.values import Text

T = TypeVar("T")
_LONG_RUN = 500  # Files.
_OUTSIDE = "\0"  # Starts the name of a source that is not in the package.


def run_command(words: list[str]) -> int:
    try:
        options = parse_arguments(words)
    except SystemExit as stop:
        return int(stop.code or 0)
    if options.command == "schema":
        with open(SCHEMA_FILE, encoding="utf-8") as file:
            sys.stdout.write(file.read())
        return 0
    command = _Command(options)
    try:
        return command.on_stdin() if options.path == "-" else command.on_disk()
    except Failure as failure:
        # These come from before it is known which values are secret.
        command.printer.problems(found._replace(value=found.value and HIDDEN) for found in failure.diagnostics)
        return 1


class _Command:
    def __init__(self, options: Namespace) -> None:
        self.options = options
        self.directory = Directory(options.path, ("Krmfile",) if options.command == "migrate" else ())
        self.printer = Printer(self._path_of, options.output if options.command == "check" else "text")

    def _path_of(self, name: str) -> str:
        return name.removeprefix(_OUTSIDE) if name.startswith((_OUTSIDE, STDIN)) else self.directory.path_of(name)

    def on_stdin(self) -> int:
        options = self.options
        source, bom = read_stdin()
        if "ResourceList" in source.text or not source.text.strip():
            try:
                envelope = open_envelope(source)
                return run_function(envelope, options.command, self._given_config(), self._function_arguments())
            except NotResourceList:
                if not source.text.strip():
                    raise
        package = Package.of([source])
        if not options.writes:
            return self._inspect(package)
        outcome = self._change(package)
        self.printer.problems(map(Secrets(package, outcome.setters).redact, outcome.diagnostics))
        if has_errors(outcome.diagnostics):
            return 1
        sys.stdout.write(bom + outcome.edited.get(STDIN, source).text)
        return 0

    def _function_arguments(self) -> list[Argument]:
        options = self.options
        if options.command == "get" or any(getattr(options, name, None) for name in ("field", "kind", "name", "type")):
            raise Failure(error("bad-config", "on a ResourceList, `get` and the options of `create` are not available"))
        if options.command == "create":
            return [Argument(name, "replace", value) for name, value in options.setters]
        return options.values if options.command == "apply" else []

    def on_disk(self) -> int:
        options, directory = self.options, self.directory
        if options.command in WHOLE_FOLDER and os.path.isfile(options.path):
            raise Failure(io_error(directory.only, "this is not a folder"))
        if options.writes and not options.dry_run and was_interrupted(directory):
            self.printer.problems(finish_interrupted(directory))
        package = directory.read()
        if notices := self._notices(package):
            if options.command == "check":
                raise Failure(*notices)
            self.printer.problems(notice._replace(severity="warning") for notice in notices)
        for source in _with_progress(package.covered, "Reading"):
            package.scan(source)
        if not options.writes:
            return self._inspect(package)
        outcome = self._change(package)
        after = package.with_new(*outcome.edited.values())
        # Only migrate reports values from fields that were not marked before.
        secrets = Secrets(after if options.command == "migrate" else package, outcome.setters)
        self.printer.problems(map(secrets.redact, outcome.diagnostics))
        if has_errors(outcome.diagnostics):
            return 1
        needs_record = SETTERS_FILE in outcome.edited or options.command in ("rename", "delete")
        if needs_record and not package.source(SETTERS_FILE) and not after.source(KPTFILE):
            directory.require_own_package()
        if options.dry_run:
            print_diffs(package, after, outcome, self._path_of)
        else:
            sources = [source for _, source in sorted(outcome.edited.items())]
            write_all(directory, _with_progress(sources, "Writing"), package)
            self.printer.changes(map(secrets.redact, _changes(package, outcome)))
        return 0

    def _notices(self, package: Package) -> list[Diagnostic]:
        """Ways in which the folder may not be the package that the user has in mind."""
        found = [
            io_error(name, "this is a symbolic link, so it is not read") for name in self.directory.linked_records()
        ]
        if was_interrupted(self.directory):
            found.append(io_error(JOURNAL, "a run was interrupted; `krm-setters apply` finishes it"))
        if not package.covered and self.options.command != "cluster-facts":
            found.append(io_error("", "there is no YAML file here"))
        return found

    def _change(self, package: Package) -> Outcome:
        options = self.options
        match options.command:
            case "apply":
                config = self._given_config()
                return apply(package, config, options.values) if config else render(package, options.values)
            case "set":
                return set_values(package, options.values, options.image)
            case "create":
                scope = Scope(options.field, options.kind, options.name)
                return create(package, dict(options.setters), scope, options.type, options.image, options.path != "-")
            case "rename":
                return rename(package, options.name, options.new)
            case "delete":
                return delete(package, options.name)
            case "migrate":
                from krm_setters.operations.migrate.migration import migrate

                return migrate(package, os.path.basename(os.path.abspath(options.path)) or "package", options.image)
        from krm_setters.hosts.kubectl import cluster_apis, cluster_version

        return store_facts(package, cluster_version(options.context), cluster_apis(options.context))

    def _inspect(self, package: Package) -> int:
        options = self.options
        if options.command == "get":
            value = get_value(package, options.name)
            sys.stdout.write(value.removesuffix("\n") + "\n" if isinstance(value, Text) else document(value))
            return 0
        if options.command == "check":
            outcome = check(package, self._given_config())
            self.printer.problems(map(Secrets(package, outcome.setters).redact, outcome.diagnostics))
            return int(has_errors(outcome.diagnostics))
        rows, problems = list_setters(package)
        secrets = Secrets(package)
        if options.output == "json":
            print_json(rows, secrets, self.printer)
        else:
            print_table(rows, secrets)
            problems += [found for row in rows for found in disagreements(row)]
        sys.stdout.flush()
        self.printer.problems(map(secrets.redact, problems))
        return 0

    def _given_config(self) -> Config | None:
        path = self.options.fn_config
        if path is None:
            return None
        try:
            with open(path, "rb") as file:
                source = read_source(_OUTSIDE + path, file)[0]
        except OSError as problem:
            raise Failure(cannot("read", _OUTSIDE + path, problem)) from None
        with reading(source):
            config = only_config(list(documents_in(source)), path, Place(source, 0))
        if OPERATIONS[config.kind] != "apply":
            raise Failure(config.fault("--fn-config takes a ConfigMap or an ApplySetters", "kind"))
        return config


def _changes(package: Package, outcome: Outcome) -> list[Diagnostic]:
    """What was written: each field, each marker, and each file that neither accounts for."""
    found = [found for found in outcome.diagnostics if found.code == "marker-set"]
    for field, value, old in outcome.changes:
        assert old is not None
        found.append(Diagnostic("info", "field-set", "", field.place, field.pattern.names, change_text(old, value)))
    placed = [(d.place.source.name, d.place.source.position(d.place.offset), d) for d in found if d.place]
    changes = [change for name, _, change in sorted(placed, key=lambda entry: entry[:2]) if name in outcome.edited]
    told = {name for name, _, _ in placed}
    for name in sorted(outcome.edited.keys() - told):
        verb = "updated" if package.source(name) else "created"
        changes.append(Diagnostic("info", "field-set", verb, Place(outcome.edited[name], -1)))
    return changes


def _with_progress(items: Sequence[T], label: str) -> Iterable[T]:
    if len(items) < _LONG_RUN or not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, label, console=Console(stderr=True), transient=True)
