"""Finds the data of Secrets in a source, wherever they are nested, and tells a secret by its name."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import accumulate

from krm_setters.places import Place, Source
from krm_setters.yaml.nodes import Alias, Mapping, Node, Scalar, YamlError, descendants, parse, resolved, text_at
from krm_setters.yaml.slots import Slot, child_slots, is_empty, line_end

_SECRET_KEYS = ("apikey", "accesskey", "secretkey", "privatekey")
_SECRET_WORDS = ("password", "passwd", "passphrase", "token", "secret", "credentials", *_SECRET_KEYS)
_OPEN_IN_A_SECRET = ("apiVersion", "kind", "metadata", "type", "immutable")
_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"  # A copy of the whole resource.
_NAMES_A_SECRET = r"""kind\W{0,4}: *\W{0,4}Secret(List)?\b"""
_URL_PASSWORD = r"://[^/\s:@]*:(?!\$|\d+/)[^\s@]{1,2000}@"  # Not a placeholder, and not a port before a path.
_CLUE = f"{_NAMES_A_SECRET}|secretGenerator"
_IN_EVERY_CLUE = "ecret"  # One quick search for it rules out both `Secret` and `secretGenerator`.


@lru_cache(maxsize=4096)  # A diff asks about every key.
def is_secret_word(name: str) -> bool:
    """Whether a name ends in a word such as `password`, in any letter case or word style."""
    return _without_style(name).endswith(_SECRET_WORDS)


def has_secret_word(text: str) -> bool:
    return any(map(_without_style(text).__contains__, _SECRET_WORDS))


def _without_style(text: str) -> str:
    return text.lower().replace("-", "").replace("_", "")


def holds_a_secret(text: str) -> bool:
    """Whether the text of a value has a Secret in it, or a URL with a password."""
    if "@" in text and re.search(_URL_PASSWORD, text):
        return True
    return "stringData" in text or ("Secret" in text and bool(re.search(_NAMES_A_SECRET, text)))


def may_have_secrets(source: Source) -> bool:
    """Whether a source is worth parsing for them. Most are not."""
    text = source.text
    return "stringData" in text or bool(source.holder) or (_IN_EVERY_CLUE in text and bool(re.search(_CLUE, text)))


class SecretData:
    """Where the data of Secrets stand. Each source is searched once."""

    def __init__(self) -> None:
        self.slots_in = cache(_data_slots)
        self._spans: dict[Source, tuple[list[int], list[int]]] = {}

    def holds(self, place: Place) -> bool:
        source, offset = place.source, place.offset
        if offset is not None and self.slots_in(source):
            if source not in self._spans:
                spans = sorted(_span(source.text, slot) for slot in self.slots_in(source))
                self._spans[source] = [start for start, _ in spans], list(accumulate((end for _, end in spans), max))
            starts, ends = self._spans[source]
            if (index := bisect_right(starts, offset)) and offset < ends[index - 1]:
                return True
        holder = source.holder
        return bool(holder and self.holds(Place(holder[0], holder[1].node.start_mark.index)))


def _span(text: str, slot: Slot) -> tuple[int, int]:
    """From a value's key to the end of the comment beside it."""
    node = slot.node
    is_on_one_line = isinstance(node, Scalar) and node.end_mark.line == node.start_mark.line and not slot.in_flow
    end = line_end(text, node.end_mark.index) if is_on_one_line else node.end_mark.index
    return (slot.key or node).start_mark.index, end


def _data_slots(source: Source) -> list[Slot]:
    """The values that are the data of a Secret, and the anchored values that their aliases stand for."""
    found: list[Slot] = []
    if may_have_secrets(source):
        # A JSON patch names the fields that it sets, and the kustomization around it names the kind.
        outer = source.holder[0].text if source.holder else ""
        is_patch = "/stringData" in source.text or ("/data" in source.text and holds_a_secret(outer))
        with suppress(YamlError):
            for root in parse(source.text):
                found += _secret_slots(source.text, Slot(root), is_patch)
    aliased = {node.target for slot in found for node in descendants(slot.node) if isinstance(node, Alias)}
    return found + list(map(Slot, aliased))


def _secret_slots(text: str, slot: Slot, is_patch: bool, is_secret: bool = False) -> Iterator[Slot]:
    kind = text_at(slot.node, "kind") if isinstance(slot.node, Mapping) else ""
    for child in child_slots(text, slot):
        key = child.path[-1]
        is_data = (kind == "Secret" or (is_secret and child.key)) and key not in _OPEN_IN_A_SECRET
        is_generated = key == "literals" and "secretGenerator" in child.path
        is_copy = key == _LAST_APPLIED and holds_a_secret(text)
        if is_data or is_generated or is_copy or key == "stringData" or (is_patch and key == "value"):
            yield child
        else:
            # The items of a SecretList need not name their kind.
            in_list = (kind == "SecretList" and key == "items") or (is_secret and not child.key)
            yield from _secret_slots(text, child, is_patch, in_list)


def scalars_in(root: Node) -> Iterator[Scalar]:
    """The scalars of a value, less its keys. A key with no value counts, since `{x}` may lack its quotes."""
    maps = (node.children for node in descendants(root) if isinstance(node, Mapping))
    keys = {key for own in maps for key, value in zip(own[::2], own[1::2], strict=True) if not is_empty(value)}
    targets = (resolved(node) for node in descendants(root) if node not in keys)
    return (node for node in targets if isinstance(node, Scalar))
