import sys

from krm_setters.cli.call import Call
from krm_setters.cli.commands import Command
from krm_setters.setters.config import SCHEMA_FILE


def _run(call: Call) -> int:
    with open(SCHEMA_FILE, encoding="utf-8") as file:
        sys.stdout.write(file.read())
    return 0


COMMAND = Command(
    "print the JSON Schema of the configuration kinds", "schema > setters.schema.json", lambda parser: None, _run
)
