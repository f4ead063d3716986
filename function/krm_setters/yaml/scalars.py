"""What an unquoted scalar means, and how to spell a string so that every reader gets it back."""

import math
import re
from functools import lru_cache
from json.encoder import encode_basestring
from typing import Literal

Kind = Literal["string", "integer", "number", "boolean", "null", "array", "object"]

NULLS = frozenset(("", "~", "null", "Null", "NULL"))
BOOLEANS = {
    spelling: truth
    for truth, words in ((True, ("y", "yes", "true", "on")), (False, ("n", "no", "false", "off")))
    for word in words
    for spelling in (word, word.title(), word.upper())
}
_NUMBER_STARTS = frozenset("+-.0123456789")
_NUMBER = re.compile(
    r"[-+]?(?:(?P<integer>0x[0-9a-f]+|0o?[0-7]+|0b[01]+|0|[1-9][0-9]*)|(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:e[-+]?[0-9]+)?)",
    re.IGNORECASE | re.ASCII,
)
# Strings to Kubernetes, but not to every reader: base 60, timestamps, and numbers with stray underscores.
_NUMBER_LIKE = r"(?i)[-+]?(?:\.inf|\.nan|\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?|(?=.*_)(?:0[xob][\da-f_]*|[_.]*))"
_ORDINARY = r"0|-?(?:[1-9][0-9]*|(?:0|[1-9][0-9]*)\.[0-9]*[1-9])"
_TIMESTAMP = r"\d{4}-\d\d?-\d\d?(?:[Tt \t]+\d\d?:.*)?"
_RESERVED_WORDS = frozenset(word.lower() for word in (*NULLS, *BOOLEANS, "=", "<<"))
_NEEDS_ESCAPE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]"
_LONGEST_NUMBER = 400  # Kubernetes reads whatever overflows a float as a string.


def plain_kind(text: str) -> Kind:
    """The type of an unquoted scalar, as Kubernetes reads it."""
    if text[:1] not in _NUMBER_STARTS:
        return "null" if text in NULLS else "boolean" if text in BOOLEANS else "string"
    digits = text.replace("_", "")
    found = _NUMBER.fullmatch(digits) if len(digits) < _LONGEST_NUMBER else None
    if not found:
        return "string"
    return "integer" if found["integer"] else "number" if math.isfinite(float(digits)) else "string"


def plain_data(text: str) -> str | int | float | bool | None:
    digits = text.replace("_", "")
    match plain_kind(text):
        case "null":
            return None
        case "boolean":
            return BOOLEANS[text]
        case "integer":
            unsigned = digits.lstrip("+-")
            return int(digits, 8 if unsigned.isdigit() and unsigned[0] == "0" else 0)
        case "number":
            return float(digits)
    return text


def is_ordinary(text: str) -> bool:
    """Whether an unquoted number or boolean reads back as it is typed, as 1.9 and true do, and 1.10 and no do not."""
    digits = sum(map(str.isdigit, text))
    # A float holds 15 digits, and an integer 18.
    return text in ("true", "false") or (digits <= (15 if "." in text else 18) and bool(re.fullmatch(_ORDINARY, text)))


def is_ambiguous(text: str) -> bool:
    """Whether a YAML 1.1 or 1.2 reader could take the unquoted text for something other than a string."""
    if text[:1] not in _NUMBER_STARTS:
        return text.lower() in _RESERVED_WORDS
    if _NUMBER.fullmatch(text.replace("_", "")):
        return True
    return bool(re.fullmatch(_TIMESTAMP, text) or re.fullmatch(_NUMBER_LIKE, text))


@lru_cache(maxsize=4096)
def can_be_plain(text: str, in_flow: bool) -> bool:
    """Whether the text reads back whole without quotes."""
    if not text or not text.isprintable() or text[0] in " ,[]{}#&*!|>'\"%@`" or text[-1] in " :":
        return False
    if ": " in text or " #" in text or text in ("-", "?") or text.startswith(("- ", "? ", "---", "...")):
        return False
    return not in_flow or not (text[0] == ":" or any(char in text for char in ",[]{}?"))


def can_be_literal(text: str) -> bool:
    # kpt prints a block that starts with a tab without its indentation indicator, and then nothing can read it.
    return bool(text.strip()) and not text.lstrip("\n").startswith("\t") and not re.search(_NEEDS_ESCAPE, text)


def quoted(text: str, style: str = '"') -> str:
    """The text in the given quotes, or in double quotes if it needs an escape."""
    if text.isprintable():
        return "'" + text.replace("'", "''") + "'" if style == "'" else encode_basestring(text)
    return re.sub(_NEEDS_ESCAPE, lambda char: f"\\u{ord(char[0]):04x}", encode_basestring(text))
