import pytest

from tests.support import codes, config, data, pipeline

SETTERS = config("""\
data:
  tag: "1" # why
  db: {host: pg, port: 1}
add:
  list: [a]
derived:
  url: ${db.host}/${tag}
schema:
  required: [tag]
  properties:
    tag: {type: string}
""")
APP = """\
tag: "1" # kpt-set: ${tag} # a note
image: pg:1 # kpt-set: ${db.host}:${tag}
port: 1 # kpt-set: ${db.port}
url: pg/1 # kpt-set: ${url}
items: [a] # kpt-set: ${list}
"""


@pytest.fixture
def package(folder):
    return folder.write({"setters.yaml": SETTERS, "app.yaml": APP})


@pytest.mark.parametrize("name", ["tag", "db", "host", "list", "url"])
def test_rename_changes_the_name_everywhere_and_nothing_else(package, name):
    prefix = "db." * (name == "host")
    package.run("rename", ".", prefix + name, prefix + "new")
    assert package["setters.yaml"] == SETTERS.replace(name, "new")
    assert (data(package["app.yaml"]), package["app.yaml"].replace("new", name)) == (data(APP), APP)
    package.run("check", ".")


def test_rename_moves_an_entry_out_of_its_map(package):
    package.run("rename", ".", "db.host", "host")
    assert data(package["setters.yaml"])[0]["data"] == {"tag": "1", "db": {"port": 1}, "host": "pg"}
    package.run("check", ".")


def test_a_moved_entry_takes_its_comment_along(folder):
    folder.write({"setters.yaml": config("data:\n  db:\n    host: h # why\n    port: 1\n")})
    folder.run("rename", ".", "db.host", "host")
    assert folder["setters.yaml"].endswith("  db:\n    port: 1\n  host: h # why\n")


def test_delete_leaves_the_text_in_longer_patterns(package):
    package.run("delete", ".", "tag")
    assert package["app.yaml"].splitlines()[:2] == ['tag: "1" # a note', "image: pg:1 # kpt-set: ${db.host}:1"]
    assert data(package["setters.yaml"])[0]["derived"] == {"url": "${db.host}/1"}
    assert "tag" not in package["setters.yaml"]
    package.run("check", ".")


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("rename . tag url", "name-in-use"),
        ("rename . tag db", "name-in-use"),
        ("rename . tag a}b", "bad-marker"),
        ("rename app.yaml tag new", "name-in-use"),
        ("delete . tga", "unknown-setter"),
    ],
)
def test_refusals(package, words, code):
    assert codes(package.refuses(*words.split())) == [code]


def test_a_look_up_is_renamed_and_deleted(folder):
    items = "valuesFrom:\n- downwardAPI:\n    items:\n    - {name: a, functionVersion: {}}\n"
    other = "    - {name: z, functionVersion: {}}\n"
    folder.write({"setters.yaml": config(items + other), "app.yaml": "k: x # kpt-set: ${a}\n"})
    folder.run("rename", ".", "a", "b")
    assert folder["setters.yaml"] == config(items.replace("name: a", "name: b") + other)
    folder.run("delete", ".", "z")
    assert folder["setters.yaml"] == config(items.replace("name: a", "name: b"))


def test_two_records_in_one_kptfile(folder):
    kptfile = pipeline("configMap: {a: x}") + "  - exec: krm-setters\n    configMap: {a: y}\n"
    folder.write({"Kptfile": kptfile, "app.yaml": "k: x # kpt-set: ${a}\n"}).run("rename", ".", "a", "longer")
    assert folder["Kptfile"] == kptfile.replace("{a:", "{longer:")


def test_delete_takes_only_the_paragraph_that_touches_the_entry(folder):
    folder.write(
        {"setters.yaml": config("data:\n  a: x\n  # A heading.\n\n  # About\n  # b.\n  b: x\n  # c.\n  c: x\n")}
    )
    folder.run("delete", ".", "b")
    assert folder["setters.yaml"] == config("data:\n  a: x\n  # A heading.\n\n  # c.\n  c: x\n")


@pytest.mark.parametrize("value", ["[a, b]", "{a: 1}", "3", "'1.10'"])
def test_a_derived_copy_outlives_its_source(folder, value):
    setters = config(f"data: {{v: {value}}}\nderived: {{copy: '${{v}}'}}\n")
    folder.write({"setters.yaml": setters, "app.yaml": f"k: {value} # kpt-set: ${{copy}}\n"}).run("delete", ".", "v")
    assert data(folder["setters.yaml"])[0]["data"] == {"copy": data(value)[0]}
    folder.run("check", ".")
