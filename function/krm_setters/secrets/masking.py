"""A file's text without its secrets, for a diff, whose context shows unmarked fields as well."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress

from ahocorasick_rs import AhoCorasick, MatchKind

from krm_setters.diagnostics import HIDDEN
from krm_setters.kube.resources import Document, documents_in
from krm_setters.markers.fields import Field
from krm_setters.markers.scanning import UNMARKED
from krm_setters.names import Name, NameSet, split_name
from krm_setters.places import Resource, Source
from krm_setters.secrets.clues import has_secret_key, is_telling, secret_start_in
from krm_setters.secrets.detecting import Secrets
from krm_setters.secrets.locating import is_secret_word, scalars_in
from krm_setters.setters.config import OPERATIONS, Config
from krm_setters.yaml.nodes import Scalar, YamlError
from krm_setters.yaml.paths import Path
from krm_setters.yaml.slots import (
    Slot,
    content_end,
    content_start,
    is_block,
    is_block_string,
    line_end,
    starts_line,
    walk,
)

Span = tuple[int, int]
_SHORT = 4  # A secret shorter than this is hidden only where it stands as a word.
_COMMENT = r"(?<!\S)#[^\r\n]*"
_PLAIN_MARKER = r"#\s*kpt-set\s*:\s*\$\{[^}]*\}\s*"
_EXAMPLES = frozenset(("default", "enum", "example"))


class Masker:
    def __init__(self, secrets: Secrets, withheld: dict[Source, Span], copies: dict[Source, Source]) -> None:
        """`withheld` is hidden too, if anything is secret. `copies` has each file's counterpart in another package."""
        self._secrets, self._copies = secrets, copies
        self._has_secrets = secrets.hides_all or bool(secrets.names.names)
        self._withheld = withheld if self._has_secrets else {}
        self._matcher = AhoCorasick(list(secrets.texts), MatchKind.LeftmostLongest)
        self._configs: dict[Source, list[Config]] = defaultdict(list)
        for layer in secrets.layers:
            if layer.config.document:
                self._configs[layer.config.document.source].append(layer.config)

    def masked(self, source: Source) -> str:
        """The text with secrets hidden. The line count stays, so that the hunks of a diff align."""
        text, position = source.text, 0
        spans = [*self._known_texts(text), *_commented_out(text), self._withheld.get(source, (0, 0))]
        spans += [span for slot in self._slots(source) for span in _value_spans(text, slot)]
        pieces: list[str] = []
        for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
            if end > position:
                pieces += text[position:start], re.sub(r"\S[^\r\n]*", HIDDEN, text[max(start, position) : end])
                position = end
        return "".join(pieces) + text[position:]

    def _known_texts(self, text: str) -> Iterator[Span]:
        for _, start, end in self._matcher.find_matches_as_indexes(text):
            neighbours = text[max(start - 1, 0) : start] + text[end : end + 1]
            if end - start >= _SHORT or not re.search(r"[\w-]", neighbours):
                yield start, end

    def _slots(self, source: Source) -> Iterator[Slot]:
        secrets = self._secrets
        yield from secrets.data.slots_in(source)
        for field in self._secret_fields(source):
            # A line of a literal block stands in the file as it is, and so is among the known texts.
            is_spelt_out = field.line and not field.marker_source.holder and _is_literal(field.source)
            if not is_spelt_out:
                holder, slot = field.source, field.slot
                while holder.holder:
                    holder, slot = holder.holder
                yield slot
        unmarked = self._marked_only_in_copy(source)
        with suppress(YamlError):
            for document in documents_in(source):
                yield from (s for s in walk(source.text, document.slot) if self._is_hidden(document, s, unmarked))

    def _secret_fields(self, source: Source) -> list[Field]:
        fields = self._secrets.scans.get(source, UNMARKED).fields
        return [field for field in fields if self._secrets.hides(field.pattern.names, "")]

    def _marked_only_in_copy(self, source: Source) -> NameSet:
        """The places that the other package marks as secret. One that has lost its marker here still holds a secret."""
        if source not in self._copies:
            return NameSet()
        own, others = (
            Counter((_place_name(field.resource, field.path), str(field.pattern)) for field in self._secret_fields(s))
            for s in (source, self._copies[source])
        )
        return NameSet(place for place, _ in others - own)

    def _is_hidden(self, document: Document, slot: Slot, unmarked: NameSet) -> bool:
        if not isinstance(slot.node, Scalar) or not slot.path:
            return False
        value = slot.node.value
        if has_secret_key(document.source.text, slot) or is_telling(value):
            return True
        # A volume's `secret` only names one.
        if "volumes" not in slot.path and any(map(is_secret_word, map(str, slot.path[:-1]))):
            return True
        if self._has_secrets and self._secrets.names.touches(_as_setter(document.resource, slot.path)):
            return True
        if unmarked.names and unmarked.touches(_place_name(document.resource, slot.path)):
            return True
        for config in self._configs.get(document.source, ()):
            if name := config.setter_at(document.resource, slot.path):
                return self._secrets.hides([name], value)
            if self._has_secrets and slot.path[0] == "schema" and not _EXAMPLES.isdisjoint(slot.path):
                return True
        return False


def _commented_out(text: str) -> Iterator[Span]:
    for comment in re.finditer(_COMMENT, text):
        if (start := secret_start_in(comment[0])) is not None:
            yield comment.start() + start, comment.end()


def _place_name(resource: Resource, path: Path) -> Name:
    """The same for a field in two copies of a package, though names differ there and list elements move."""
    return (resource.kind, *(step for step in path if isinstance(step, str)))


def _as_setter(resource: Resource, path: Path) -> Name:
    """The setter that a field would give, if its file were named with -f."""
    keys = path if not resource.kind else path[1:] if resource.kind in OPERATIONS else ()
    return split_name(".".join(key for key in keys if isinstance(key, str)))


def _value_spans(text: str, slot: Slot) -> Iterator[Span]:
    """A value's scalars and comments: a marker repeats its field's text, and a note may be an old password."""
    for node in scalars_in(slot.node):
        # To YAML, an unquoted password that starts with ! or & is a tag or an anchor.
        start = line_end(text, content_start(text, node)) if is_block_string(node) else node.start_mark.index
        yield start, content_end(text, node)
    end = slot.node.end_mark.index
    end = end if (is_block(slot.node) or is_block_string(slot.node)) and starts_line(text, end) else line_end(text, end)
    for found in re.compile(_COMMENT).finditer(text, (slot.key or slot.node).start_mark.index, end):
        if not re.fullmatch(_PLAIN_MARKER, found[0]):
            yield found.start() + 1, found.end()


def _is_literal(string: Source) -> bool:
    node = string.holder and string.holder[1].node
    return isinstance(node, Scalar) and node.style == "|"
