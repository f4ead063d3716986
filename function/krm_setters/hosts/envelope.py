"""The ResourceList around the items: cut apart on the way in, and put together again with results."""

import re
from collections.abc import Iterator, Mapping

from krm_setters.diagnostics import Failure, error, reading
from krm_setters.hosts.reading import starts_as_json, without_surrogates
from krm_setters.kube.resources import Document, identify
from krm_setters.package.snapshot import Snapshot
from krm_setters.places import Place, Source
from krm_setters.yaml import nodes
from krm_setters.yaml.loading import load, repeated_key
from krm_setters.yaml.nodes import Sequence, YamlError, check_syntax, parse, text_at
from krm_setters.yaml.slots import Slot, content_end, is_empty, line_start, newline_of, skip, slot_at
from krm_setters.yaml.values import to_data


class NotResourceList(Failure):
    pass


class Envelope:
    """A ResourceList. `source` is its text. The items stand at `span` in it, or belong there if they were cut out."""

    def __init__(self, source: Source, items: list[Source], span: tuple[int, int] | None) -> None:
        with reading(source):
            roots = [root for root in parse(source.text) if not is_empty(root)]
        root = roots[0] if len(roots) == 1 else None
        if not isinstance(root, nodes.Mapping) or text_at(root, "kind") != "ResourceList":
            message = "the input is not a ResourceList; for plain YAML, use `krm-setters apply - name=value`"
            raise NotResourceList(
                error("not-resource-list", message if roots else "the input is empty", Place(source, 0))
            )
        self.source, self.root = source, root
        for key in root.children[::2]:
            if root.repeats(name := nodes.key_text(key)):
                with reading(source):
                    raise repeated_key(key, name)
        found = root.entries().get("items")
        if found and not isinstance(found, Sequence) and not _holds_nothing(found):
            raise Failure(error("not-resource-list", "`items` is not a list", Place(source, found.start_mark.index)))
        self.span = span or ((found.start_mark.index, found.end_mark.index) if found else (0, 0))
        self.items, self.has_items = items, "items" in root.entries()
        self.snapshot = Snapshot(items, [item.name for item in items if item.shape == "json-item"])
        self.verbatim_items: str | None = None
        if found and not span and not isinstance(found, Sequence):
            self.verbatim_items = " []" if is_empty(found) else "[]"

    def config(self) -> Document | None:
        slot = slot_at(self.source.text, Slot(self.root), ("functionConfig",))
        node = slot and nodes.resolved(slot.node)
        if not slot or not node or _holds_nothing(node):
            return None
        return Document(
            self.source, identify(self.source, node, (0, "functionConfig")), slot._replace(node=node, path=())
        )

    def pieces(self, edited: Mapping[str, Source], results: list[str]) -> Iterator[str]:
        """The output. `results` are the elements of a block list."""
        text, (start, end) = self.source.text, self.span
        items = [edited.get(source.name, source).text for source in self.items]
        if self.verbatim_items is not None:
            items = [self.verbatim_items]
        elif self.items == [self.source]:
            items = [items[0][start : len(items[0]) - (len(text) - end)]]
        position = 0
        for start, end, new in sorted([(*self.span, items), self._results_edit(results)], key=lambda edit: edit[:2]):
            yield text[position:start]
            yield from new
            position = end
        yield text[position:]

    def _results_edit(self, results: list[str]) -> tuple[int, int, list[str]]:
        """Writes the results in place of any earlier ones, so that a second run changes nothing."""
        text, root = self.source.text, self.root
        old = slot_at(text, Slot(root), ("results",))
        if root.flow:
            import json

            new = ("" if self.has_items else '"items": [], ') + '"results": '
            new += json.dumps([to_data(load(next(parse(result))))[0] for result in results])
            end = (old.node if old else root.children[-1]).end_mark.index
            return (old.key.start_mark.index, end, [new]) if old and old.key else (end, end, [", ", new])
        lines = ["results:\n", *results] if results else ["results: []\n"]
        if not self.has_items:
            lines.insert(0, "items: []\n")  # The KRM specification requires them.
        margin, newline = " " * root.children[0].start_mark.column, newline_of(text)
        if margin or newline != "\n":
            lines = [margin + line + newline for line in "".join(lines).split("\n")[:-1]]
        if old and old.key:
            return (
                line_start(text, old.key.start_mark.index),
                text.find("\n", content_end(text, old.node)) + 1 or len(text),
                lines,
            )
        end = root.end_mark.index
        last = self.items[-1].text if self.span == (end, end) and self.items else text[:end]
        return end, end, lines if last.endswith("\n") else [newline, *lines]


def _holds_nothing(node: nodes.Node) -> bool:
    return (
        not node.children
        if isinstance(node, nodes.Mapping)
        else isinstance(node, nodes.Scalar) and load(node).kind == "null"
    )


def open_envelope(source: Source) -> Envelope:
    """Raises Failure if the input cannot be read at all."""
    is_json = starts_as_json(source.text)
    whole = Source(source.name, without_surrogates(source.text) if is_json else source.text, "resource-list")
    return (_cut_json(whole) if is_json else _cut_by_lines(whole)) or Envelope(whole, [whole], None)


def _cut_json(whole: Source) -> Envelope | None:
    """Makes each item of a JSON ResourceList a source of its own. None if the text is not that."""
    import json

    text, decoder = whole.text, json.JSONDecoder()

    def value_end(start: int) -> int:
        return skip(r"\s*", text, decoder.raw_decode(text, start)[1])

    position = text.index("{")
    try:
        while True:
            key = skip(r"\s*", text, position + 1)
            position = skip(r":\s*", text, value_end(key))
            if text.startswith('"items"', key) and text.startswith("[", position):
                break
            position = value_end(position)
        first = position = skip(r"\[\s*", text, position)
        spans = []
        while not text.startswith("]", position):
            spans.append((position, value_end(position)))
            position = skip(r",\s*", text, spans[-1][1])
        json.loads(text[:first] + text[position:])
    except (ValueError, RecursionError):
        return None
    # JSON has no comments, so the items go back as they came.
    items = [Source(f"#{start}", text[start:end], "json-item") for start, end in spans]
    envelope = Envelope(Source(whole.name, text[:first] + text[position:], whole.shape), items, (first, first))
    envelope.verbatim_items = text[first:position]
    return envelope


def _cut_by_lines(whole: Source) -> Envelope | None:
    """Makes each item a source of its own, so that one without markers needs only a syntax check.

    The cut is right if every piece parses alone. None if one does not, or if the items are not a block list.
    """
    text = whole.text
    opening = re.search(r"(?m)^items: *(?:#.*)?\r?\n(?:[ \t]*(?:#.*)?\r?\n)*+(?= *-\s)", text)
    if not opening:
        return None
    first = opening.end()
    starts, end = [first], len(text)
    for line in re.compile(rf"\n(?:{text[first : text.index('-', first)]}-\s|([^\s#]))").finditer(text, first):
        if line[1]:
            end = line.start() + 1
            break
        starts.append(line.start() + 1)
    items = [Source(f"#{at}", text[at:to], "item") for at, to in zip(starts, [*starts[1:], end], strict=True)]
    try:
        check_syntax(text[:first])
        envelope = Envelope(Source(whole.name, text[:first] + text[end:], whole.shape), items, (first, first))
    except (YamlError, Failure):
        return None
    for start, item in zip(starts, items, strict=True):
        if problem := _syntax_problem(envelope.snapshot, item):
            # Past a limit, or in a large input, reading the whole would find nothing better.
            if problem.code == "limit" or len(text) > _LARGEST_READ_WHOLE:
                raise Failure(error(problem.code, problem.message, Place(whole, start + problem.offset)))
            return None
    return envelope


_LARGEST_READ_WHOLE = 20 * 2**20


def _syntax_problem(snapshot: Snapshot, item: Source) -> YamlError | None:
    found = snapshot.scan(item)
    if found.fields or found.failure:
        return found.failure
    try:
        check_syntax(item.text)
    except YamlError as problem:
        return problem
    return None
