"""Maps that are recorded in parts: by `add`, by dotted names, or by several mutators."""

import pytest

from tests.support import KPTFILE, WIDGET, codes, config, config_map, data

LABELLED = "a: {app: a, team: pay} # kpt-set: ${labels}\nb: {app: b, team: pay} # kpt-set: ${labels}\n"
ADDING = {"app.yaml": LABELLED, "setters.yaml": config("add: {labels: {team: pay}}\n")}
SELECTING = "  - {{exec: krm-setters, configMap: {{db.host: {0}}}, selectors: [{{name: {0}}}]}}\n"


def copies(folder):
    return folder.write({f"{copy}/{name}": text for copy in "xy" for name, text in ADDING.items()})


def test_adopt_does_not_level_fields_that_share_only_an_add(folder):
    folder.write(ADDING | {"app.yaml": LABELLED.replace("pay", "ops", 1)})
    assert set(codes(folder.refuses("adopt", "."))) == {"values-differ"}


@pytest.mark.parametrize("call", ["get x labels", "set y labels --from x"])
def test_fields_that_share_only_an_add_have_no_one_value(folder, call):
    assert codes(copies(folder).refuses(*call.split())) == ["values-differ"]


def test_diff_sees_each_field_that_an_add_reaches(folder):
    assert copies(folder).run("diff", "x", "y").out == ""
    folder.write({"y/app.yaml": LABELLED.replace("app: b", "app: other")})
    assert "app: other" in folder.run("diff", "x", "y", code=1).out
    folder.run("set", "y", "labels.cost=low")
    assert "app: other" in folder.run("diff", "x", "y", code=1).out


@pytest.mark.parametrize(
    "record", [config("data: {db: {host: pg, port: 1}}\n"), config_map("db: '{host: pg, port: 1}'\n")]
)
@pytest.mark.parametrize(
    ("change", "result"), [("db-=port", {}), ("db+={n: 2}", {"port": 1, "n": 2}), ("db.port=3", {"port": 3})]
)
def test_a_map_in_the_text_of_a_config_map_takes_changes(folder, record, change, result):
    text = "apiVersion: v1\nkind: ConfigMap\ndata:\n  db: | # kpt-set: ${db}\n    host: pg\n    port: 1\n"
    folder.write({"a.yaml": text, "setters.yaml": record}).run("apply", ".")
    folder.run("set", ".", change)
    assert data(data(folder["a.yaml"])[0]["data"]["db"]) == [{"host": "pg"} | result]
    folder.run("check", ".")


def test_an_entry_joins_the_add_that_fields_share(folder):
    folder.write(ADDING).run("set", ".", "labels.tier=x", "labels.team=ops")
    assert data(folder["app.yaml"]) == [{name: {"app": name, "team": "ops", "tier": "x"} for name in "ab"}]
    folder.run("check", ".")


@pytest.mark.parametrize("record", [{}, {"setters.yaml": config("data: {}\n")}], ids=["ConfigMap", "ApplySetters"])
def test_a_map_can_be_created_after_one_of_its_entries(folder, record):
    folder.write({"app.yaml": "db: {host: pg, port: 5432}\nurl: pg:5432\n"} | record)
    folder.run("create", ".", "db.port=5432", "--field", "url")
    folder.run("create", ".", "db", "--field", "db")
    folder.run("check", ".")
    assert data(folder.run("get", ".", "db").out) == [{"host": "pg", "port": 5432}]


def test_create_does_not_mark_what_apply_would_then_change(folder):
    folder.write({"app.yaml": "args: [--a, --v]\n", "setters.yaml": config("remove: {args: [--v]}\n")})
    assert codes(folder.refuses("create", ".", "args", "--field", "args")) == ["conflict"]


@pytest.mark.parametrize("record", [{}, {"setters.yaml": config("data: {}\n")}], ids=["ConfigMap", "ApplySetters"])
def test_an_entry_that_is_adopted_from_a_string_keeps_its_type(folder, record):
    text = "db: {host: pg, port: 5432} # kpt-set: ${db}\nurl: pg:5432 # kpt-set: ${db.host}:${db.port}\n"
    folder.write({"app.yaml": text} | record).run("adopt", ".")
    assert folder["app.yaml"] == text
    folder.write({"app.yaml": text.replace("pg:5432", "pg:6000")}).run("adopt", ".")
    assert folder["app.yaml"] == text.replace("5432", "6000")


def test_a_list_that_is_recorded_as_text_is_a_list_in_its_map(folder):
    text = "hosts: [a] # kpt-set: ${ing.hosts}\ncopy: {} # kpt-set: ${ing}\ntext: x # kpt-set: ${ing|json}\n"
    folder.write({"app.yaml": text, "setters.yaml": config_map("ing.hosts: '[a]'\n")}).run("apply", ".")
    folder.run("set", ".", "ing.hosts+=b")
    assert data(folder["app.yaml"]) == [
        {"hosts": ["a", "b"], "copy": {"hosts": ["a", "b"]}, "text": '{"hosts":["a","b"]}'}
    ]


@pytest.fixture
def selecting(folder):
    fields = "db: {{host: {0}}} # kpt-set: ${{db}}\nreplicas: 2\n"
    folder.write({f"{name}.yaml": WIDGET.replace(": w", f": {name}") + fields.format(name) for name in "ab"})
    return folder.write({"Kptfile": KPTFILE + "pipeline:\n  mutators:\n" + "".join(map(SELECTING.format, "ab"))})


def test_a_new_entry_goes_to_each_mutator_that_has_its_map(selecting):
    selecting.run("set", ".", "db.user=u")
    assert [data(selecting[f"{name}.yaml"])[0]["db"] for name in "ab"] == [{"host": n, "user": "u"} for n in "ab"]


def test_a_new_setter_goes_to_the_mutator_that_sees_its_field(selecting):
    assert selecting.run("create", ".", "replicas", "--field", "replicas", "--name", "a").err == ""
    selecting.run("check", ".")


def test_check_finds_an_element_that_a_render_without_the_crd_repeated(folder):
    ports = "{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name], items: {type: object}}"
    version = f"{{name: v1, schema: {{openAPIV3Schema: {{properties: {{ports: {ports}}}}}}}}}"
    crd = "kind: CustomResourceDefinition\n"
    crd += f"spec: {{group: example.com, names: {{kind: Widget}}, versions: [{version}]}}\n"
    folder.write({"crd.yaml": crd, "setters.yaml": config("add: {ports: [{name: a, port: 81}]}\n")})
    folder.write({"a.yaml": WIDGET + "ports: [{name: a, port: 80}, {name: a, port: 81}] # kpt-set: ${ports}\n"})
    assert codes(folder.refuses("check", ".")) == ["duplicate-element"]
