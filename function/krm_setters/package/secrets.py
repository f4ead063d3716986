"""Which setters are secret, and how their values are kept out of diagnostics."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache

from krm_setters.diagnostics import HIDDEN, Diagnostic
from krm_setters.kube.resources import is_secret_data
from krm_setters.kube.schemas import OpenApi
from krm_setters.markers.scanning import Field
from krm_setters.package.package import Package
from krm_setters.package.recorded import recorded_in
from krm_setters.places import Place, Resource, Source
from krm_setters.values.names import Name, NameSet, prefixes, split_name
from krm_setters.values.setters import Setters
from krm_setters.yaml.nodes import Collection
from krm_setters.yaml.paths import Path
from krm_setters.yaml.values import Text

_Link = tuple[Name, Name]  # A setter, and one that it is made from.
# kpt shows a subpackage none of its parent's Secrets, so there only its place in a URL gives a password away.
_URL_PASSWORD = re.compile(r"://[^/@:]*:\$\{([^}]*)\}@")
_SHORTEST_PASSWORD = 6  # A shorter text, such as `prod`, stands in other values by chance.


class Secrets:
    def __init__(self, package: Package, setters: Iterable[Setters] = ()) -> None:
        self.package, self.recorded = package, recorded_in(package)
        self.setters = [*setters, *(record.setters for record in self.recorded.records)]
        self.names = NameSet(self._seeds())
        if self.names.names:
            made_from = list(self._made_from())
            self._spread(made_from)
            self._spread([(part, made) for made, part in (*made_from, *self._enclosures())])

    @cached_property
    def fields(self) -> list[Field]:
        """A file that this run does not cover may be what makes a value secret."""
        return [field for source in self.package.sources for field in self.package.scan(source).fields]

    def redact(self, diagnostic: Diagnostic) -> Diagnostic:
        place = diagnostic.place
        in_secret = place and place.resource and is_secret_data(place.resource, place.path)
        hides = in_secret or (self.names.names and self.hides(diagnostic.setters, diagnostic.value))
        return diagnostic._replace(value=HIDDEN) if hides and diagnostic.value else diagnostic

    def hides(self, names: Iterable[str], text: str) -> bool:
        """Another value may hold a secret's text, as a list of arguments does."""
        return self.names.touches_any(names) or any(secret in text for secret in self._long_texts)

    @cached_property
    def texts(self) -> set[str]:
        leaves = (leaf.given for s in self.setters for name, leaf in s.values.leaves() if self.names.touches(name))
        return {str(value) for value in leaves if isinstance(value, Text)}

    @cached_property
    def _long_texts(self) -> list[str]:
        return [text for text in self.texts if len(text) >= _SHORTEST_PASSWORD]

    def _seeds(self) -> Iterator[Name]:
        for source in self.package.sources:
            fields, problems, _ = self.package.scan(source)
            if problems and any(map(_may_be_in_a_secret, problems)):
                yield ()
            if fields and ("ecret" in source.text or "stringData" in source.text):
                yield from (split_name(name) for field in fields if _is_secret(field) for name in field.pattern.names)
            if fields and "}@" in source.text:
                yield from (split_name(name) for field in fields for name in _URL_PASSWORD.findall(str(field.pattern)))
        for setters in self.setters:
            yield from _passwords(setters.declared.root, ())
            for name, _, _, origin, _ in setters.looked_up:
                if origin and origin.resource and is_secret_data(origin.resource, origin.path):
                    yield name

    def _made_from(self) -> Iterator[_Link]:
        for setters in self.setters:
            for name, (pattern, _) in setters.derived.items():
                yield from ((name, split_name(part)) for part in pattern.names)
            for found in setters.looked_up:
                yield from ((found.name, part) for part in self._names_overlapping(found.origin))
        for field in self.fields:
            if recorded := self.recorded.name_at(field.source.name, field.resource, field.path):
                yield from ((recorded, split_name(part)) for part in field.pattern.names)

    def _enclosures(self) -> Iterator[_Link]:
        """Printing a marked list or map prints the marked fields inside it."""
        holders = {field.key[:3]: field for field in self.fields if isinstance(field.slot.node, Collection)}
        for field in self.fields if holders else ():
            for holder in filter(None, map(holders.get, field.enclosing_keys())):
                yield from ((split_name(holder.pattern.names[0]), split_name(part)) for part in field.pattern.names)

    @cached_property
    def _fields_by_resource(self) -> dict[object, list[Field]]:
        index: dict[object, list[Field]] = defaultdict(list)
        for field in self.fields:
            index[field.source.name, field.resource.address].append(field)
        return index

    def _names_overlapping(self, place: Place | None) -> Iterator[Name]:
        if place and place.resource:
            for field in self._fields_by_resource.get((place.source.name, place.resource.address), ()):
                if field.path[: len(place.path)] == place.path[: len(field.path)]:
                    yield from map(split_name, field.pattern.names)

    def _spread(self, links: Sequence[_Link]) -> None:
        """From the first name of each link to the second."""
        at: dict[Name, list[Name]] = defaultdict(list)
        below: dict[Name, list[Name]] = defaultdict(list)
        for start, end in links:
            at[start].append(end)
            for holder in prefixes(start):
                below[holder].append(end)
        pending = list(self.names.names)
        while pending:
            name = pending.pop()
            self.names.add(name)
            pending += [*below.pop(name, ()), *(end for holder in prefixes(name) for end in at.pop(holder, ()))]


def _may_be_in_a_secret(problem: Diagnostic) -> bool:
    """A file that cannot be read, or a marker that cannot, does not say which setters are secret."""
    place = problem.place
    return problem.severity == "error" or bool(
        place and place.path and place.resource and is_secret_at(place.source, place.resource, place.path)
    )


def _is_secret(field: Field) -> bool:
    source = field.source
    if is_secret_data(field.resource, field.path) or is_secret_at(source, field.owner, field.owner_path):
        return True
    if field.slot.node.anchor:
        return _names_a_secret(source)  # An alias may carry the value into its data.
    return not field.owner.kind and field.owner_path[1:2] == ("value",) and _patches_a_secret(source)


def is_secret_at(source: Source, resource: Resource, path: Path) -> bool:
    """Secrets also stand inside lists and templates, where they are not resources to us."""
    is_wrapped = resource.kind in ("", "Template") and "data" in path
    return is_secret_data(resource, path) or (is_wrapped and _names_a_secret(source))


@lru_cache(maxsize=1)
def _names_a_secret(source: Source) -> bool:
    return bool(re.search(r"""kind["']?: *["']?Secret(List)?\b""", source.text))


@lru_cache(maxsize=1)
def _patches_a_secret(source: Source) -> bool:
    """A JSON patch names the fields that it sets, and the kustomization around it names the kind."""
    return "/stringData" in source.text or bool(
        "/data" in source.text and source.holder and _names_a_secret(source.holder[0])
    )


def _passwords(schema: OpenApi, name: Name) -> Iterator[Name]:
    """Below a list or an open map there are no names, so a password there makes the whole secret."""
    inner = [schema.get("items"), schema.get("additionalProperties")]
    inner += [choice for keyword in ("allOf", "anyOf", "oneOf") for choice in schema.get(keyword, ())]
    if schema.get("format") == "password" or any(
        isinstance(part, dict) and list(_passwords(part, name)) for part in inner
    ):
        yield name
    for key, field in schema.get("properties", {}).items():
        yield from _passwords(field or {}, (*name, key) if name else split_name(key))
