"""A file's text without its secrets, for a diff, whose context shows unmarked fields as well."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from krm_setters.diagnostics import HIDDEN
from krm_setters.kube.resources import Document, documents_in
from krm_setters.package.secrets import Secrets, is_secret_at
from krm_setters.places import Source
from krm_setters.yaml.nodes import Collection, Node, Scalar, YamlError, descendants, resolved
from krm_setters.yaml.paths import Path
from krm_setters.yaml.slots import (
    Slot,
    content_end,
    content_start,
    entry_start,
    is_block,
    is_block_string,
    line_end,
    starts_line,
    walk,
)

Span = tuple[int, int]
_SHORT = 4  # A secret shorter than this is hidden only where it stands as a word.


class Masker:
    def __init__(self, before: Secrets, after: Secrets, withheld: dict[Source, Span]) -> None:
        """What is secret on either side of a change is hidden on both. So is `withheld`, if anything is secret."""
        for name in before.names.names | after.names.names:
            before.names.add(name)
            after.names.add(name)
        self._withheld = withheld if before.names.names else {}
        texts = sorted({*_secret_lines(before), *_secret_lines(after)}, key=len, reverse=True)
        sought = (re.escape(t) if len(t) >= _SHORT else rf"(?<![\w-]){re.escape(t)}(?![\w-])" for t in texts)
        self._anywhere = re.compile("|".join(sought) or "(?!)")

    def masked(self, source: Source, secrets: Secrets) -> str:
        """It has the same lines."""
        text, position = source.text, 0
        pieces: list[str] = []
        for start, end in sorted([*_spans(source, secrets), self._withheld.get(source, (0, 0))]):
            if end > position:
                start = max(start, position)
                pieces += text[position:start], re.sub(r"\S[^\r\n]*", HIDDEN, text[start:end])
                position = end
        return self._anywhere.sub(HIDDEN, "".join(pieces) + text[position:])


def _secret_lines(secrets: Secrets) -> Iterable[str]:
    nodes = (field.slot.node for field in secrets.fields if secrets.names.touches_any(field.pattern.names))
    texts = [node.value for root in nodes for node in descendants(root) if isinstance(node, Scalar)]
    texts += secrets.texts
    return filter(None, (line.strip() for text in texts for line in text.splitlines()))


def _spans(source: Source, secrets: Secrets) -> Iterator[Span]:
    for field in secrets.package.scan(source).fields:
        if secrets.names.touches_any(field.pattern.names):
            holder, slot = field.source, field.slot
            while holder.holder:
                holder, slot = holder.holder
            yield from _scalar_spans(source.text, slot.node)
    with suppress(YamlError):
        for document in documents_in(source):
            for slot in walk(source.text, document.slot):
                if slot.path and _is_hidden(document, slot.path, secrets):
                    yield from _comment_spans(source.text, slot)
                    if not isinstance(slot.node, Collection):
                        yield from _scalar_spans(source.text, resolved(slot.node) or slot.node)


def _is_hidden(document: Document, path: Path, secrets: Secrets) -> bool:
    name = secrets.recorded.name_at(document.source.name, document.resource, path) if secrets.names.names else None
    is_record = secrets.names.touches(name) if name else not {"default", "enum", "example"}.isdisjoint(path)
    return (name is not None and is_record) or is_secret_at(document.source, document.resource, path)


def _comment_spans(text: str, slot: Slot) -> Iterator[Span]:
    """A marker repeats the text of its field that no setter gives, and another comment may be an old password."""
    end = slot.node.end_mark.index
    end = end if is_block(slot.node) and starts_line(text, end) else line_end(text, end)
    for found in re.compile(r"(?<!\S)#[^\r\n]*").finditer(text, entry_start(text, slot), end):
        if not re.fullmatch(r"#\s*kpt-set\s*:\s*\$\{[^}]*\}\s*", found[0]):
            yield found.start() + 1, found.end()


def _scalar_spans(text: str, root: Node) -> Iterator[Span]:
    for node in descendants(root):
        if isinstance(node, Scalar):
            # To YAML, an unquoted password that starts with ! or & is a tag or an anchor.
            start = line_end(text, content_start(text, node)) if is_block_string(node) else node.start_mark.index
            yield start, content_end(text, node)
