"""What gives a secret away where no Secret is in sight: a name, the key before a value, or a place in a URL.

A run often cannot see the Secret itself: kpt shows a subpackage none of its parent's.
"""

import re
from collections.abc import Iterable, Iterator

from krm_setters.markers.fields import Field
from krm_setters.markers.patterns import Pattern
from krm_setters.names import Name
from krm_setters.secrets.locating import has_secret_word, holds_a_secret, is_secret_word
from krm_setters.yaml.nodes import Scalar
from krm_setters.yaml.slots import Slot, line_end, line_start

SWITCHES = ("true", "false")
_LOOK_BACK = 300  # Characters before a value in which its key is sought.
_KEY = r"""(?<![\w-])([\w-]+)["']? *[:=] *"""
_ANY_KEY = r"""(?<![\w-])([\w-]+)[ \t"':=>]+"""  # In any syntax: `token: `, `--token `, `<token>`, `'token' => '`.
_KEY_BEFORE, _KEYED_PLACEHOLDER = _ANY_KEY + r"\Z", _ANY_KEY + r"\$\{[^{}]*\}"
_NAME = r"""name: *["']?([\w.-]+)["']?"""
_GAP = r"(?:,| *(?:#.{0,1000}+)?\r?\n)\s*"  # Between two entries.
_NAME_BEFORE, _NAME_AFTER = rf"{_NAME}{_GAP}\Z", _GAP + _NAME
_FLAG_BEFORE = rf"""--([\w-]+)["']?{_GAP}(?:- +)?"""
_REFERENCE = r"\bsecret:\s*\{?\s*(?=(?:secretName|name|defaultMode|optional|items):)"  # As in a volume.
_NAMED_VALUES = (rf"{_NAME}{_GAP}value:", rf"value:[^{{}},\n]{{0,1000}}+{_GAP}{_NAME}", r"(?<![\w-])--([\w-]+)[,\s]")
_AFTER_A_VALUE = ("", '"', "'", " ", ",", ";", "&", "<", ")")


def told_by(pattern: Pattern) -> Iterator[Name]:
    """The setters that a pattern alone shows to be secret."""
    before = ""
    for placeholder, literal, after in zip(pattern.placeholders, pattern.literals, pattern.literals[1:], strict=False):
        before += literal
        user = before.rpartition("://")[2] if "://" in before else ""
        is_in_url = user.endswith(":") and "/" not in user and after.startswith("@")
        key = literal and re.search(_KEY_BEFORE, literal[-_LOOK_BACK:])
        follows_secret_key = key and is_secret_word(key[1]) and after[:1] in _AFTER_A_VALUE
        if is_secret_word(placeholder.name[-1]) or is_in_url or follows_secret_key:
            yield placeholder.name


def has_secret_key(text: str, slot: Slot) -> bool:
    """Whether a value is called something like `password`. A switch, as `automountServiceAccountToken` is, is not."""
    return is_secret_word(_key_of(text, slot)) and not (isinstance(slot.node, Scalar) and slot.node.value in SWITCHES)


def _key_of(text: str, slot: Slot) -> str:
    """What a value is called: its key, the `name` beside a `value` as in `env`, or the flag before an argument."""
    step = slot.path[-1]
    if isinstance(step, str) and step != "value":
        return step
    start = (slot.key or slot.node).start_mark.index
    floor = max(start - _LOOK_BACK, 0)
    if isinstance(step, int):
        flag = text.rfind("--", floor, start)
        is_argument = flag >= 0 and isinstance(slot.node, Scalar) and not slot.node.value.startswith("-")
        named = re.compile(_FLAG_BEFORE).fullmatch(text, flag, start) if is_argument else None
    else:
        named = re.compile(_NAME_BEFORE).search(text, floor, start)
        named = named or re.compile(_NAME_AFTER).match(text, slot.node.end_mark.index)
    return named[1] if named else str(step)


def is_telling(text: str) -> bool:
    """Whether the text of a value shows by itself that it holds a secret."""
    return holds_a_secret(text) or _names_a_secret(text, _NAMED_VALUES)


def _names_a_secret(text: str, forms: Iterable[str]) -> bool:
    """Whether the text of a value has a key such as `password`, or such a name in one of the other forms."""
    if not has_secret_word(text):
        return False
    text = re.sub(_REFERENCE, "", re.sub(r"""[\\"']""", "", text.replace("\\n", "\n")))
    # In one plain word, such as the image `external-secret:v1`, a colon follows no key.
    key = _KEY if "\n" in text or "{" in text else rf"{_KEY}(?<!:)"
    return any(is_secret_word(found[1]) for form in (key, *forms) for found in re.finditer(form, text))


def lines_around(text: str, offset: int) -> tuple[str, str, str]:
    """The line at an offset, between the one before it and the one after it."""
    start, end = line_start(text, offset), line_end(text, offset)
    following = text.find("\n", end) + 1 or len(text)
    before = text[line_start(text, max(start - 1, 0)) : start].rstrip()
    return before, text[start:end], text[following : line_end(text, following)]


def is_named_by_neighbour(field: Field) -> bool:
    """Whether a line of a string is the `value` of a `name`, or the argument of a flag, on the line above or below."""
    before, own, after = lines_around(field.source.text, field.slot.node.start_mark.index)
    pairs = ((before, own), (own, after)) if "value" in own else ((before, own),)
    return any(is_telling("\n".join(pair)) and not any(map(is_telling, pair)) for pair in pairs)


def holds_secret_entries(field: Field) -> bool:
    """Whether a marked list or map holds a Secret, or an entry such as `password`."""
    node = field.slot.node
    text = field.source.text[node.start_mark.index : node.end_mark.index]
    return holds_a_secret(text) or _names_a_secret(text, ())


def secret_start_in(comment: str) -> int | None:
    """Where a comment may start to hold a secret: an old one after `password:`, or one in a marker's literal text."""
    keys = re.finditer(rf"""{_KEY}(?=\S)(?!["']?\$\{{)""", comment)
    if key := next((found for found in keys if is_secret_word(found[1])), None):
        return key.end()
    literal = re.sub(_KEYED_PLACEHOLDER, lambda found: "" if is_secret_word(found[1]) else found[0], comment)
    return len(comment) - len(comment.lstrip("# ")) if is_telling(literal) else None
