"""Tells whether Kubernetes can read a scalar's text. Every changed scalar comes here, so imports stay cheap."""

import re
from collections.abc import Callable

from krm_setters.kube.schemas import Schema
from krm_setters.yaml.scalars import plain_data, plain_kind

_BASE64 = r"[a-z0-9+/]*={0,2}"
# Go reads a missing number as zero, so `Mi` is a quantity too.
_QUANTITY = r"[-+]?[0-9]*(\.[0-9]*)?([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?"
# Go takes symbols for letters, and nearly everything outside ASCII is one or the other.
_HOST_LETTER = r"[a-z0-9$+<=>^`|~\x80-\U0010ffff]"
_HOST_LABEL = rf"{_HOST_LETTER}({_HOST_LETTER}|-){{0,62}}"
_TIME = r"([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](.[0-9]+)?(z|[-+][0-9]{2}:[0-9]{2})"
_TIME_UNIT = r"(ns|us|µs|ms|s|m|h|hr|d|w|wk)(?![a-zµ])|nano|micro|milli|sec|min|hour|day|week"


def why_unreadable(text: str, schema: Schema) -> str | None:
    """Why Kubernetes cannot decode the text into a field of a built-in kind, if so. The reason never holds the text."""
    if schema.type == "quantity":
        return None if _is_quantity(text) else "it is not a quantity, such as 512Mi or 0.5"
    if schema.type == "string" and schema.get("format") == "byte":
        return None if _is_base64(text.replace("\r", "").replace("\n", "")) else "it is not base64"
    if schema.type in ("integer", "int-or-string") and isinstance(number := plain_data(text), int):
        bits = 32 if schema.get("format") == "int32" else 64
        if not -(2 ** (bits - 1)) <= number < 2 ** (bits - 1):
            return f"it is out of the range of a {bits}-bit integer"
    return None


def has_format(text: str, name: str) -> bool:
    """Whether a string passes as a CRD's `format`. Each check allows at least what the API server allows."""
    check = _CHECKS.get(name.replace("-", ""))  # To the server, `date-time` is `datetime`.
    return check is None or check(text)


def _matches(pattern: str, text: str) -> bool:
    return bool(re.fullmatch(pattern, text, re.IGNORECASE | re.ASCII | re.DOTALL))


def _is_quantity(text: str) -> bool:
    if plain_kind(text) in ("integer", "number"):
        return True  # An unquoted number arrives in decimal, however it was spelt.
    if re.search(r"[\t\r\n]", text):
        return False  # The server trims spaces, but leaves JSON's escapes as they are.
    return bool(text.strip() and re.fullmatch(_QUANTITY, text.strip()))


def _is_base64(text: str) -> bool:
    return len(text) % 4 == 0 and _matches(_BASE64, text)


def _is_date(text: str) -> bool:
    import calendar

    if not _matches("[0-9]{4}-[0-9]{2}-[0-9]{2}", text):
        return False
    year, month, day = map(int, text.split("-"))
    return 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]


def _is_date_time(text: str) -> bool:
    date, *rest = text.lower().split("t")
    return bool(rest) and _is_date(date) and _matches(_TIME, rest[0])


def _is_duration(text: str) -> bool:
    # The server is content with one number and its unit, anywhere in the text.
    return text in ("0", "+0", "-0") or bool(re.search(rf"[0-9]\.?\s*({_TIME_UNIT})", text, re.IGNORECASE))


def _is_hostname(text: str) -> bool:
    labels = text.split(".")
    return len(text) <= 255 and all(_matches(_HOST_LABEL, label) for label in labels) and "-." not in text


def _is_address(text: str) -> bool:
    import ipaddress

    try:
        ipaddress.ip_address(text)
    except ValueError:
        return False
    return "%" not in text  # Python allows a zone.


def _is_cidr(text: str) -> bool:
    address, _, bits = _without_leading_zeros(text).partition("/")
    return _is_address(address) and _matches("[0-9]{1,3}", bits) and int(bits) <= (128 if ":" in address else 32)


def _without_leading_zeros(address: str) -> str:
    return re.sub(r"\b0+(?=[0-9a-fA-F])", "", address)


def _is_mac(text: str) -> bool:
    is_grouped = _matches(r"[0-9a-f]{2}([-:])([0-9a-f]{2}\1)+[0-9a-f]{2}|([0-9a-f]{4}\.)+[0-9a-f]{4}", text)
    return is_grouped and len(re.sub("[-:.]", "", text)) in (12, 16, 40)


def _is_uuid(text: str, version: str = "[0-9a-f]", variant: str = "[0-9a-f]") -> bool:
    groups = ["[0-9a-f]{8}", "[0-9a-f]{4}", version + "[0-9a-f]{3}", variant + "[0-9a-f]{3}", "[0-9a-f]{12}"]
    return _matches("-?".join(groups), text)


_CHECKS: dict[str, Callable[[str], bool]] = {
    "bsonobjectid": lambda text: _matches("[0-9a-f]{24}", text),
    "byte": lambda text: bool(text) and _is_base64(text),
    "cidr": _is_cidr,
    "date": _is_date,
    "datetime": _is_date_time,
    "duration": _is_duration,
    "email": lambda text: "@" in text[1:-1],
    "hexcolor": lambda text: _matches("#?([0-9a-f]{3}){1,2}", text),
    "hostname": _is_hostname,
    "ipv4": lambda text: "." in text and _is_address(_without_leading_zeros(text)),
    "ipv6": lambda text: ":" in text and _is_address(text),
    "mac": _is_mac,
    "uri": lambda text: _matches(r"\*|(/|[a-z][a-z0-9+.-]*:)[^\x00-\x1f\x7f]*", text),
    "uuid": _is_uuid,
    "uuid3": lambda text: _is_uuid(text, version="3"),
    "uuid4": lambda text: _is_uuid(text, version="4", variant="[89ab]"),
    "uuid5": lambda text: _is_uuid(text, version="5", variant="[89ab]"),
}
