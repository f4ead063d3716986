"""Bounds on input, far above real packages. docs/limits.md states them."""

MAX_INPUT_BYTES = 256 * 2**20
MAX_DOCUMENT_NODES = 2_000_000
MAX_DEPTH = 200
MAX_ALIAS_NODES = 100_000
MAX_COMPUTED_CHARS = 2**20
MAX_REREADS = 10
MAX_SPLIT_STEPS = 300_000
