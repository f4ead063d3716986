"""Reads a file of values: a plain YAML or JSON map, a ConfigMap, or an ApplySetters."""

from collections.abc import Iterator

from krm_setters.diagnostics import Failure, error, reading
from krm_setters.kube.resources import documents_in
from krm_setters.names import NameSet
from krm_setters.places import Place, Source
from krm_setters.setters.changes import Change, Origin, as_arguments
from krm_setters.setters.config import OPERATIONS, Config, read_config, swallowed_texts
from krm_setters.setters.layer import section_changes
from krm_setters.setters.schema import SetterSchema
from krm_setters.yaml.loading import load_with_comments
from krm_setters.yaml.slots import is_empty
from krm_setters.yaml.values import Entries, scalars_of

_NO_VALUE = 'the file of values has nothing after this name; write "" for the empty string, or null'


def changes_in(source: Source) -> Iterator[Change]:
    """The file's entries, as if they were typed as arguments. Raises Failure."""
    config = _config_in(source)
    passwords = NameSet(SetterSchema(config).passwords())
    for section in ("data", "add", "remove"):
        for whole in section_changes(config, section):
            for change in as_arguments(whole) if whole.gives_value else [whole]:
                origin = Origin("file", change.origin.place, is_secret=passwords.touches(change.name))
                yield change._replace(origin=origin)


def _config_in(source: Source) -> Config:
    with reading(source):
        documents = [document for document in documents_in(source) if not document.is_empty]
        if not documents:
            return Config()
        document, resource = documents[0], documents[0].resource
        if len(documents) > 1:
            raise Failure(error("bad-config", "a file of values holds one document", documents[1].place()))
        if OPERATIONS.get(resource.kind) == "apply":
            return read_config(document)
        values = load_with_comments(source.text, document.slot)
    if not isinstance(values, Entries) or (resource.kind and resource.api_version):
        message = "a file of values is a map of `name: value`, a ConfigMap, an ApplySetters, or is named *.env"
        raise Failure(error("bad-config", message, Place(source, document.node.start_mark.index)))
    config = Config("ApplySetters", Entries({"data": values}), document, inline_path=())
    if faults := list(swallowed_texts(config)):
        raise Failure(*faults)
    for _, text in scalars_of(values):
        if text.origin and is_empty(text.origin):
            text.swallowed = _NO_VALUE  # Refused only by a field that it reaches, since the file may serve others.
    return config
