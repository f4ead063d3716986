import json

from krm_setters.kube.schemas import Schema, builtin_schema
from tests.support import ROOT


def test_every_entry_of_the_table_is_found_by_its_line():
    table = json.loads((ROOT / "function/krm_setters/kube/builtin_types.json").read_text())
    assert all(Schema(name).layers == (schema,) for name, schema in table["types"].items() if schema)
    assert all(builtin_schema(*kind.rsplit("/", 1)) for kind in table["kinds"])
    assert builtin_schema("example.com/v1", "Deployment") is None
