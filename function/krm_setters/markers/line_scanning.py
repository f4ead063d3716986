"""Turns the `# kpt-set-line:` markers of one string into fields."""

from collections.abc import Iterator, Sequence

from krm_setters.diagnostics import Diagnostic, error
from krm_setters.markers.fields import Field
from krm_setters.markers.lines import Lines
from krm_setters.markers.patterns import Pattern
from krm_setters.places import Place, Source
from krm_setters.yaml.nodes import Scalar, text_node
from krm_setters.yaml.slots import Slot


def line_fields(string: Field, markers: Sequence[tuple[int, Pattern]]) -> Iterator[Field | Diagnostic]:
    """A field for each line that a marker matches, or an error for the marker. Each marker is given with its offset."""
    node = string.slot.node
    assert isinstance(node, Scalar)
    source = Source(string.source.name, node.value, "text", holder=(string.source, string.slot))
    lines, claimed = Lines(node.value), set[str]()
    for offset, pattern in markers:
        texts = {text: text for text in lines.matching(pattern)} or lines.left_empty(pattern)
        if len(texts) == 1 and claimed.isdisjoint(texts):
            claimed.update(texts)
            ((spelt, text),) = texts.items()
            own = string._replace(source=source, pattern=lines.in_context(pattern), comment=offset, aliases=())
            for line in lines.by_text[spelt]:
                yield own._replace(slot=Slot(text_node(text, line.start, line.start + len(spelt))), line=line.number)
            continue
        if not texts:
            reason = "no line of the string fits this marker; correct it, or delete it"
        elif len(texts) > 1:
            reason = "this marker fits lines that differ; add text to it until it fits only the right ones"
        else:
            reason = "another marker claims the line that this one fits; join the two"
        yield error("line-marker", reason, Place(string.source, offset, string.resource, string.path))
