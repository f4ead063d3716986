"""Bytes to text, the same way for a file and for stdin."""

import re
from typing import IO

from krm_setters.diagnostics import Failure, error
from krm_setters.limits import MAX_INPUT_BYTES
from krm_setters.places import Place, Source

OUTSIDE = "\0"  # Starts the name of a source that is not in the package. No file's name can.
STDIN = OUTSIDE + "<stdin>"
_BLOCK = 2**20


def shown_name(name: str) -> str:
    return name.removeprefix(OUTSIDE)


def read_source(name: str, stream: IO[bytes], allowance: int = MAX_INPUT_BYTES) -> Source:
    data = bytearray()
    while block := stream.read(_BLOCK):
        data += block
        if len(data) > allowance:
            message = f"the input is past the limit of {MAX_INPUT_BYTES // 2**20} MiB"
            raise Failure(error("limit", message, Place(Source(name, ""), 0)))
    # UTF-16 without its mark decodes, with a NUL beside each letter.
    bad = data.find(0)
    try:
        text = data.decode()
    except UnicodeDecodeError as problem:
        bad = problem.start
    if bad >= 0:
        before = data[:bad].decode()
        message = "this is not UTF-8; if it is UTF-16 or a Windows code page, save it as UTF-8"
        raise Failure(error("encoding", message, Place(Source(name, before), len(before))))
    return Source.of_file(name, without_surrogates(text) if name.endswith(".json") else text)


def starts_as_json(text: str) -> bool:
    return bool(re.match(r'\s*\{\s*"', text))


def without_surrogates(text: str) -> str:
    """JSON with each emoji that is escaped as two halves made whole, since YAML does not allow those."""
    import json

    pair = r"(?i)\\\\|(\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})"
    return re.sub(pair, lambda found: json.loads(f'"{found[0]}"') if found[1] else found[0], text)
