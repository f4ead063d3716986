"""Values from outside the package."""

from krm_setters.diagnostics import Failure, reading
from krm_setters.hosts.directory import cannot
from krm_setters.hosts.reading import OUTSIDE, read_source
from krm_setters.kube.resources import documents_in
from krm_setters.package.pipeline import only_config
from krm_setters.places import Place, Source
from krm_setters.setters.config import OPERATIONS, Config


def read_fn_config(path: str) -> Config:
    source = _read(path)
    with reading(source):
        config = only_config(list(documents_in(source)), path, Place(source, 0))
    if OPERATIONS[config.kind] != "apply":
        raise Failure(config.fault("--fn-config takes a ConfigMap or an ApplySetters", "kind"))
    return config


def _read(path: str) -> Source:
    try:
        with open(path, "rb") as file:
            return read_source(OUTSIDE + path, file)
    except OSError as problem:
        raise Failure(cannot("read", OUTSIDE + path, problem)) from None
