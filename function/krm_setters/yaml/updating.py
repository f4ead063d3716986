"""Brings the text of a list or map in line with a changed copy of its value, touching only the entries that differ.

A map's entries are matched by key, a list's by their origin. Entries may go, change, or be appended.
"""

from collections.abc import Callable

from krm_setters.yaml.comments import paragraph_above
from krm_setters.yaml.edits import Edit, GetLayout, layout_before, layouts_in, lines_at, replace, splice
from krm_setters.yaml.loading import load, require_value
from krm_setters.yaml.nodes import (
    MERGE_KEY,
    Collection,
    Mapping,
    Node,
    Sequence,
    key_text,
    parse,
)
from krm_setters.yaml.slots import (
    Slot,
    child_slot,
    child_slots,
    content_column,
    content_end,
    content_start,
    entry_start,
    head_span,
    is_block,
    is_block_string,
    line_end,
    line_start,
    newline_of,
    skip,
    starts_line,
)
from krm_setters.yaml.spelling import block, indented, inline, inline_entry, spell_key
from krm_setters.yaml.values import Entries, Items, Text, Value, entries_at, is_same, string

_Pairs = list[tuple[Slot, Value | None]]  # Each old entry with its new value, or None if it goes.


def update(text: str, slot: Slot, value: Value, layouts: GetLayout) -> list[Edit]:
    pairs, added = _match(text, slot, value)
    if all(new is None for _, new in pairs):
        return [] if is_same(load(slot.node), value) else replace(text, slot, value, layouts)
    edits = [edit for child, new in pairs if new is not None for edit in update(text, child, new, layouts)]
    edits += [
        (content_start(text, key.origin), key.origin.end_mark.index, spell_key(key, not is_block(slot.node)))
        for key in _renamed_keys(slot.node, value)
        if key.origin
    ]
    if not is_block(slot.node):
        return edits + _flow_edits(text, slot, pairs, added)
    edits += _block_removals(text, slot, pairs, bool(added))
    if added:
        end, column = line_end(text, content_end(text, slot.node)), content_column(text, slot.node)
        end = max([end, *(edit[1] for edit in edits)])
        if end == len(text) and not any(edit[1] == end for edit in edits):
            edits += without_final_break(text, slot)
        lines = block(added, layout_before(text, end, column, added, layouts))
        edits.append((end, end, lines_at(text, end, indented(lines, column), added)))
    return edits


def _last_string(text: str, slot: Slot) -> Slot | None:
    """The block string that a value ends in, if it does."""
    while isinstance(slot.node, Collection) and not slot.node.flow:
        slot = child_slot(text, slot, len(slot.node.children) - 1)
    return slot if is_block_string(slot.node) else None


def without_final_break(text: str, slot: Slot) -> list[Edit]:
    """Keeps a block string at the very end of the text from gaining the line break before the new entries."""
    if not (last := _last_string(text, slot)):
        return []
    start, end = head_span(text, last)
    return [(start, end, text[start:end].replace("+", "").replace("-", "") + "-")]


def update_text(text: str, change: Callable[[Value], Value]) -> str:
    """Changes the one document that a string holds."""
    (root,) = parse(text)
    value = change(load(root))
    new = splice(text, update(text, Slot(root), value, layouts_in(text)))
    require_value(next(parse(new), None), value, 0)
    return new


def _match(text: str, slot: Slot, value: Value) -> tuple[_Pairs, Items | Entries]:
    node = slot.node
    if isinstance(node, Mapping) and isinstance(value, Entries):
        written = _to_write(node, value)
        if written is not None:
            old_keys: dict[str, str] = {key: key_text(key.origin) for key in _renamed_keys(node, value) if key.origin}
            written = Entries({old_keys.get(key, key): item for key, item in written.items()})
            pairs = [(child, written.get(str(child.path[-1]))) for child in child_slots(text, slot)]
            return pairs, Entries({key: item for key, item in written.items() if key not in node.entries()})
    if isinstance(node, Sequence) and isinstance(value, Items):
        kept, children = {item.origin: item for item in value}, child_slots(text, slot)
        own = set(node.children)
        return [(child, kept.get(child.node)) for child in children], Items(v for v in value if v.origin not in own)
    return [], Items()


def rename_key(entries: Entries, old: str, new: str) -> None:
    """Renames a key of a map, so that `update` respells it where it stands."""
    renamed = string(new)
    renamed.origin = next(getattr(key, "origin", None) for key in entries if key == old)
    entries[renamed] = entries.pop(old)


def _renamed_keys(node: Node, value: Value) -> list[Text]:
    if not isinstance(node, Mapping) or not isinstance(value, Entries):
        return []
    own = set(node.children[::2])
    return [key for key in value if isinstance(key, Text) and key.origin in own and key != key_text(key.origin)]


def _to_write(node: Mapping, value: Entries) -> Entries | None:
    """The entries that the map must spell out, given what `<<` brings in. None if it brings in too much."""
    if MERGE_KEY not in node.entries():
        return value
    inherited = {key: item for source in node.merged()[::-1] for key, item in entries_at(load(source)).items()}
    if any(key not in value for key in inherited):
        return None
    own = {
        key: item
        for key, item in value.items()
        if key in node.entries() or key not in inherited or not is_same(inherited[key], item)
    }
    return Entries({MERGE_KEY: load(node.entries()[MERGE_KEY]), **own})


def _block_removals(text: str, slot: Slot, pairs: _Pairs, has_more: bool) -> list[Edit]:
    """Removes entries from a block, each with the comment right above it and any that is indented under it."""
    edits: list[Edit] = []
    first_kept = next(index for index, (_, new) in enumerate(pairs) if new is not None)
    floor = (slot.key or slot.node).start_mark.index
    if first_kept and not starts_line(text, start := entry_start(text, pairs[0][0])):
        # The next entry, or the comment above it, moves up beside the dash.
        end = line_end(text, content_end(text, pairs[first_kept - 1][0].node))
        edits.append((start, skip(r"\s*", text, end), ""))
        pairs = pairs[first_kept:]
    kept = None
    for child, new in pairs:
        end = line_end(text, content_end(text, child.node))
        if new is not None:
            kept = child
        else:
            end = skip(rf"(?:(?:\r?\n *(?=\r?\n))*\r?\n {{{child.indent + 1},}}#[^\r\n]*)*", text, end)
            if kept and (above := _last_string(text, kept)):
                end = _extend_over_blank_lines(text, above, end)
            start = [*paragraph_above(text, child, floor), line_start(text, entry_start(text, child))][0]
            edits.append(_whole_lines(text, start, end, edits[-1][1] if edits else 0))
            if end == len(text) and kept and _last_string(text, kept) and not has_more:
                edits.append((end, end, newline_of(text)))  # That line break is part of the string.
        floor = end
    return edits


def _extend_over_blank_lines(text: str, string: Slot, end: int) -> int:
    """The end of an entry that goes, with the blank lines that would otherwise join the block string above it."""
    keeps_blanks = "+" in text[slice(*head_span(text, string))]
    return skip(r"(?:\r?\n[ \t]*(?=\r?\n))*" if keeps_blanks else r"(?:(?:\r?\n)+[ \t]+(?=\r?\n))*", text, end)


def _whole_lines(text: str, start: int, end: int, taken: int) -> Edit:
    """Removes lines with the line break before them, which leaves the end of the text as it was."""
    if start > taken:
        return start - (2 if text.startswith("\r\n", start - 2) else 1), end, ""
    return start, text.find("\n", end) + 1, ""


def _flow_edits(text: str, slot: Slot, pairs: _Pairs, added: Items | Entries) -> list[Edit]:
    """Removes and adds entries in flow style. Each owns the gap after it, which holds its comma and any comment."""
    starts = [entry_start(text, child) for child, _ in pairs] + [slot.node.end_mark.index - 1]
    ends = [child.node.end_mark.index for child, _ in pairs]
    last = max(index for index, (_, new) in enumerate(pairs) if new is not None)
    edits = [(starts[index], starts[index + 1], "") for index in range(last) if pairs[index][1] is None]
    if last == len(pairs) - 1 and not added:
        return edits
    own_gap, closing_gap = text[ends[last] : starts[last + 1]], text[ends[-1] : starts[-1]]
    first = pairs[0][0]
    on_own_lines = "\n" in text[content_start(text, slot.node) : starts[0]] or "#" in own_gap
    space = newline_of(text) + " " * (first.key or first.node).start_mark.column if on_own_lines else " "
    new = (
        [inline_entry(*entry) for entry in added.items()]
        if isinstance(added, Entries)
        else [inline(v, True) for v in added]
    )
    if "#" in closing_gap:
        closing_gap = newline_of(text) + closing_gap.rpartition("\n")[2]
    if "#" in own_gap:
        kept_gap = own_gap.rstrip() if own_gap.lstrip().startswith(",") else "," + own_gap.rstrip()
        closing_gap = closing_gap if "\n" in closing_gap else space
        tail = kept_gap + ",".join(space + entry for entry in new) + (closing_gap if new else closing_gap.lstrip(" ,"))
    else:
        tail = "".join(f",{space}{entry}" for entry in new) + closing_gap
    return [*edits, (ends[last], starts[-1], tail)]
