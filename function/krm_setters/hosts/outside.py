"""Values from outside the package: files, the environment, and other packages. Each becomes changes like arguments."""

import io
import os
import sys
from collections.abc import Iterator, Mapping

from krm_setters.diagnostics import Failure, error, reading
from krm_setters.hosts.directory import Directory, cannot
from krm_setters.hosts.locking import turn_on
from krm_setters.hosts.reading import OUTSIDE, STDIN, read_source, starts_as_json, without_surrogates
from krm_setters.kube.resources import documents_in
from krm_setters.package.pipeline import only_config
from krm_setters.package.snapshot import Snapshot
from krm_setters.places import Place, Source
from krm_setters.secrets.locating import is_secret_word
from krm_setters.setters.changes import Change, Origin, argument
from krm_setters.setters.config import OPERATIONS, Config
from krm_setters.setters.values_file import changes_in
from krm_setters.yaml.values import UNTYPED, Text


def read_fn_config(path: str) -> Config:
    source = _read(path)
    with reading(source):
        config = only_config(list(documents_in(source)), path, Place(source, 0))
    if OPERATIONS[config.kind] != "apply":
        raise Failure(config.fault("--fn-config takes a ConfigMap or an ApplySetters", "kind"))
    return config


def read_values_file(path: str) -> list[Change]:
    source, name = _read(path), os.path.basename(path)
    if starts_as_json(source.text):
        source = source.with_text(without_surrogates(source.text))
    is_dotenv = name.endswith(".env") or name.startswith(".env.")
    return list(_dotenv_changes(source) if is_dotenv else changes_in(source))


def _dotenv_changes(source: Source) -> Iterator[Change]:
    from dotenv.parser import parse_stream

    source, offset = source.with_text(source.text.replace("\r\n", "\n")), 0
    for binding in parse_stream(io.StringIO(source.text)):
        spelt = binding.original.string
        place = Place(source, offset + len(spelt) - len(spelt.lstrip()))
        offset += len(spelt)
        if binding.error or (binding.key and binding.value is None):
            raise Failure(error("syntax", "a line of a dotenv file is NAME=value, with its quotes closed", place))
        if binding.key and binding.value is not None:
            yield Change(
                (binding.key,), "assign", Text(binding.value, UNTYPED), Origin("file", place, variable=binding.key)
            )


def read_environment(prefix: str, variables: Mapping[str, str]) -> Iterator[Change]:
    prefix = prefix.removesuffix("_") + "_"
    for variable in sorted(variables):
        if variable.startswith(prefix):
            text = variables[variable]
            if any("\ud800" <= char <= "\udfff" for char in text):
                raise Failure(error("encoding", f"the variable {variable} is not UTF-8"))
            origin = Origin("environment", variable=variable)
            yield Change((variable.removeprefix(prefix),), "assign", Text(text, UNTYPED), origin)


def read_file_value(name: str, path: str) -> Change:
    if is_secret_word(name) and path != "-" and not os.path.exists(path):
        # The secret itself may have been typed there.
        raise Failure(error("io", f"--set-file takes the name of a file, and the one for {name} does not exist"))
    return argument(name, "assign", _read(path).text)


def read_other_package(path: str) -> Snapshot:
    """A package to compare with or take values from. Its files are named by their whole paths."""
    directory = Directory(path)
    folder = OUTSIDE + os.path.normpath(directory.root)

    def moved(source: Source) -> Source:
        return Source(f"{folder}/{source.name}", source.text)

    try:
        with turn_on(directory.root, writes=False):
            read = directory.read()
    except Failure as failure:
        found = [(problem, problem.place) for problem in failure.diagnostics]
        raise Failure(*(d._replace(place=p and p._replace(source=moved(p.source))) for d, p in found)) from None
    context = [f"{folder}/{name}" for name in read.context]
    return Snapshot(map(moved, read.sources.values()), context, read.is_partial, folder)


def _read(path: str) -> Source:
    if path == "-":
        return read_source(STDIN, sys.stdin.buffer)
    try:
        with open(path, "rb") as file:
            return read_source(OUTSIDE + path, file)
    except OSError as problem:
        raise Failure(cannot("read", OUTSIDE + path, problem)) from None
