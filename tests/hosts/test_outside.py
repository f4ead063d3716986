"""Values from files and from the environment."""

import json

import pytest

from tests.support import Folder, cli, codes, config, config_map, data, marked, process

APP = f"""\
apiVersion: example.com/v1
kind: Widget
metadata:
  name: w
spec:
  tag: old {marked("image-tag")}
  size: 1 {marked("size")}
  zones: [a] {marked("zones")}
  labels: {marked("labels")}
    team: web
  login: sesame {marked("db.password")}
"""
RECORD = config("""\
    data:
      image-tag: old
      size: 1
      zones: [a]
      labels:
        team: web
      db.password: sesame
    """)
OLD = data(APP)[0]["spec"]
SECRET = "correct-horse"
READERS = [["apply", "app"], ["build", "app"], ["set", "app"], ["check", "app"], ["list", "app"]]


@pytest.fixture
def work(folder):
    return folder.write({"app/app.yaml": APP, "app/setters.yaml": RECORD})


def built(work, *words):
    """The fields that differ in what `build` prints."""
    (widget,) = data(work.run("build", "app", *words).out)
    return {key: value for key, value in widget["spec"].items() if value != OLD[key]}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("v.yaml", "image-tag: 1.10\nsize: 3\nzones: [b, c]\n"),
        ("v.yaml", "# Production\n---\nimage-tag: '1.10' # pinned\nsize: 3\nzones:\n- b\n- c\n...\n"),
        ("v.yaml", "\ufeffimage-tag: 1.10\r\nsize: 3\r\nzones:\r\n  - b\r\n  - c"),
        ("v.yaml", config_map("image-tag: '1.10'\nsize: '3'\nzones: |\n  - b\n  - c\n")),
        ("v.yaml", config("data: {image-tag: 1.10, size: 3}\nadd: {zones: [b, c]}\nremove: {zones: [a]}\n")),
        ("v.json", '{"image-tag":"1.10","size":3,"zones":["b","c"]}'),
        ("v.json", '{\n\t"image-tag": "1.10",\n\t"size": 3,\n\t"zones": [\n\t\t"b",\n\t\t"c"\n\t]\n}\n'),
        ("values", "image-tag: 1.10\nsize: 3\nzones: [b, c]\n"),
        (".env", "IMAGE_TAG=1.10\nSIZE=3\nZONES=[b, c]\n"),
        ("prod.env", "# Production\n\nexport IMAGE_TAG='1.10'\nsize = 3 # pods\nZONES=\"[b, c]\""),
        (".env.prod", "\ufeffIMAGE_TAG=1.10\r\nSIZE=3\r\nZONES=[b, c]\r\n"),
    ],
)
def test_files_as_people_save_them(work, name, text):
    assert built(work.write({name: text}), "-f", name) == {"tag": "1.10", "size": 3, "zones": ["b", "c"]}


@pytest.mark.parametrize(("name", "text"), [("v.yaml", ""), ("v.yaml", "# none\n"), ("v.json", "{}"), (".env", "\n")])
def test_an_empty_file_gives_nothing(work, name, text):
    assert built(work.write({name: text}), "-f", name) == {}


@pytest.mark.parametrize(
    ("spelt", "value"),
    [("${SIZE}-$HOME", "${SIZE}-$HOME"), ("a=b#c", "a=b#c"), ('"one\ntwo"', "one\ntwo"), ("", ""), ("null", "null")],
)
def test_a_dotenv_value_is_text_without_interpolation(work, spelt, value):
    assert built(work.write({".env": f"SIZE=1\nIMAGE_TAG={spelt}\n"}), "-f", ".env") == {"tag": value}


def test_a_json_escape_is_read_as_json_reads_it(work):
    value = "é/😀"
    work.write({"v.json": json.dumps({"image-tag": value}).replace("/", "\\/")})
    assert built(work, "-f", "v.json") == {"tag": value}


def test_later_wins_wherever_the_options_stand(work, monkeypatch):
    work.write({"a.yaml": "image-tag: a\nsize: 2\n", "b.env": "IMAGE_TAG=b\n"})
    monkeypatch.setenv("SHOP_IMAGE_TAG", "variable")
    assert built(work, "-f", "a.yaml", "--values", "b.env") == {"tag": "b", "size": 2}
    assert built(work, "-f", "b.env", "-f", "a.yaml") == {"tag": "a", "size": 2}
    assert built(work, "--env", "SHOP", "-f", "a.yaml") == {"tag": "variable", "size": 2}
    assert built(work, "image-tag=typed", "--env", "SHOP", "-f", "a.yaml") == {"tag": "typed", "size": 2}


def test_layers_merge_maps_and_replace_lists(work):
    work.write({"a.yaml": "labels: {tier: a, zone: a}\nzones: [b]\n", "b.yaml": "labels: {tier: b}\nzones: [c]\n"})
    expected = {"labels": {"team": "web", "tier": "b", "zone": "a"}, "zones": ["c", "d"]}
    assert built(work, "-f", "a.yaml", "-f", "b.yaml", "zones+=d") == expected


def test_a_nested_map_gives_dotted_names(work):
    assert built(work.write({"v.yaml": f"db:\n  password: {SECRET}\n"}), "-f", "v.yaml") == {"login": SECRET}


def test_nothing_is_read_unless_it_is_named(work, monkeypatch):
    work.write({".env": "SIZE=2\n", "app/.env": "SIZE=3\n", "app/values.yaml": "size: 4\n"})
    for variable in ("SIZE", "SHOPSIZE", "SHOPPING_SIZE", "MY_SHOP_SIZE"):
        monkeypatch.setenv(variable, "5")
    assert built(work, "--env", "SHOP") == {}


@pytest.mark.parametrize("variable", ["SHOP_IMAGE_TAG", "SHOP_IMAGETAG", "SHOP_image.tag"])
@pytest.mark.parametrize("prefix", ["SHOP", "SHOP_"])
def test_a_variable_matches_whatever_its_case_and_separators(work, monkeypatch, variable, prefix):
    monkeypatch.setenv(variable, "new")
    assert built(work, "--env", prefix) == {"tag": "new"}


def test_a_variable_that_fits_two_setters_is_refused(work, monkeypatch):
    monkeypatch.setenv("SHOP_IMAGE_TAG", "new")
    said = work.write({"app/b.yaml": f"k: old {marked('image.tag')}\n"}).refuses("set", "app", "--env", "SHOP")
    assert all(word in said for word in ("SHOP_IMAGE_TAG", "image-tag", "image.tag"))


def test_two_variables_for_one_setter_are_refused(work, monkeypatch):
    monkeypatch.setenv("SHOP_IMAGE_TAG", "one")
    monkeypatch.setenv("SHOP_IMAGETAG", "two")
    said = work.refuses("set", "app", "--env", "SHOP")
    assert ("SHOP_IMAGE_TAG" in said, "SHOP_IMAGETAG" in said) == (True, True)


def test_a_variable_that_is_not_utf8_is_refused(work):
    done = process("krm-setters", "apply", "app", "--env", "SHOP", env={"SHOP_SIZE": "\udcff"}, cwd=work.path)
    assert (done.code, codes(done.err), work["app/app.yaml"]) == (1, ["encoding"], APP)


def test_unused_names_get_one_warning_and_no_record(work, monkeypatch):
    monkeypatch.setenv("SHOP_REGION", SECRET)
    words = ["-f", "v.yaml", "--env", "SHOP"]
    said = work.write({"v.yaml": f"size: 2\ncolour: {SECRET}\n"}).run("set", "app", *words).err
    assert codes(said) == ["unused-outside"]
    assert ("colour" in said, "REGION" in said, SECRET in said) == (True, True, False)
    assert work["app/setters.yaml"] == RECORD.replace("size: 1", "size: 2")
    work.run("check", "app", *words)


@pytest.mark.parametrize("command", READERS, ids=" ".join)
def test_each_command_takes_outside_values_as_it_takes_arguments(work, tmp_path, monkeypatch, command):
    monkeypatch.setenv("SHOP_SIZE", "3")
    work.write({"v.yaml": "labels: {tier: gold}\n", "tag.txt": "new"})
    twin = Folder(tmp_path / "twin").write(work.files())
    typed = cli(*command, "labels.tier=gold", "size=3", "image-tag=new", cwd=twin.path)
    assert "gold" in typed.out + typed.err
    assert cli(*command, "-f", "v.yaml", "--env", "SHOP", "--set-file", "image-tag=tag.txt", cwd=work.path) == typed
    assert work.files() == twin.files()


def test_values_from_stdin(work):
    assert cli("get", "app", "size", "-f", "-", stdin='{"size": 7}', cwd=work.path).out == "7\n"
    assert cli("get", "app", "size", "--set-file", "size=-", stdin="8", cwd=work.path).out == "8\n"


@pytest.mark.parametrize("text", ["BEGIN\n  é\nEND\n", "a: b\n", "[a, b]", "one\r\ntwo\r\n", "${size}", "1.10", ""])
def test_set_file_gives_the_text_as_it_is(work, text):
    work.write({"a=b.txt": text}).run("set", "app", "--set-file", "image-tag=a=b.txt")
    assert data(work["app/app.yaml"])[0]["spec"]["tag"] == text
    work.run("check", "app")


def test_set_file_is_refused_for_an_unknown_setter(work):
    assert "image-tag" in work.write({"t": "new"}).refuses("set", "app", "--set-file", "imagetag=t")


@pytest.mark.parametrize(
    ("name", "text", "code"),
    [
        ("v.yaml", f"db.password: [{SECRET}\n", "syntax"),
        ("v.yaml", f"db.password: {SECRET}\ndb.password: {SECRET}\n", "duplicate-key"),
        ("v.yaml", f"- {SECRET}\n", "bad-config"),
        ("v.yaml", f"DB_PASSWORD={SECRET}\n", "bad-config"),
        ("v.yaml", f"size: 2\n---\ndb.password: {SECRET}\n", "bad-config"),
        ("v.yaml", f"apiVersion: v1\nkind: Secret\nstringData: {{a: {SECRET}}}\n", "bad-config"),
        ("v.yaml", f"db.password: #{SECRET}\n", "bad-config"),
        ("v.yaml", b"image-tag: caf\xe9\n", "encoding"),
        ("v.yaml", "size: 2\n".encode("utf-16"), "encoding"),
        (".env", f'DB_PASSWORD="{SECRET}\n', "syntax"),
        (".env", f"SIZE=2\n{SECRET}\n", "syntax"),
    ],
)
def test_a_bad_file_is_named_and_never_quoted(work, name, text, code):
    said = work.write({name: text}).refuses("set", "app", "-f", name, "size=3")
    assert said.startswith(f"{name}:")
    assert (codes(said), SECRET in said) == ([code], False)


def test_a_bad_dotenv_line_is_located(work):
    assert (
        work.write({".env": "# a\r\n\r\nSIZE=2\r\n\r\noops\r\n"}).refuses("set", "app", "-f", ".env")[:7] == ".env:5:"
    )


@pytest.mark.parametrize("words", ["-f absent.yaml", "-f app", "--set-file size=absent.txt"])
@pytest.mark.parametrize("command", [*READERS, ["get", "app", "size"]], ids=" ".join)
def test_a_file_that_cannot_be_read(work, command, words):
    assert codes(work.refuses(*command, *words.split())) == ["io"]


@pytest.mark.parametrize("words", ["--set-file size", "--set-file =f", "-f - -f -", "-f - --set-file size=-", "--env"])
def test_a_wrong_call(work, words):
    assert "usage:" in work.refuses("apply", "app", *words.split(), code=2)


@pytest.mark.parametrize("source", ["-f v.yaml", "-f .env", "--env SHOP", "--set-file db.password=secret.txt"])
@pytest.mark.parametrize(
    "command", ["apply", "apply --dry-run", "set", "set --dry-run", "set -o json", "check", "list", "list -o json"]
)
def test_a_secret_from_outside_is_not_shown(work, monkeypatch, command, source):
    monkeypatch.setenv("SHOP_DB_PASSWORD", SECRET)
    work.write({"v.yaml": f"db: {{password: {SECRET}}}", ".env": f"DB_PASSWORD={SECRET}", "secret.txt": SECRET})
    assert work.run("get", "app", "db.password", *source.split()).out == f"{SECRET}\n"
    done = work.run(*command.split(), "app", *source.split(), code=int(command == "check"))
    shown = done.out + done.err
    assert "(hidden)" in shown or '"secret": true' in shown
    assert (SECRET in shown, "sesame" in shown) == (False, False)


@pytest.mark.parametrize("entry", ["image-tag:", "labels:\n  team:", "zones:\n-"])
@pytest.mark.parametrize("command", ["apply", "set"])
def test_a_name_with_nothing_after_it_is_neither_null_nor_empty(folder, command, entry):
    folder.write({"p/app.yaml": APP, "p/setters.yaml": RECORD, "v.yaml": entry + "\n"})
    assert 'write "" for the empty string, or null' in folder.refuses(command, "p", "-f", "v.yaml")


def test_a_name_with_nothing_after_it_may_be_another_packages(folder):
    folder.write({"p/app.yaml": APP, "v.yaml": "other:\nsize: 2\n"})
    assert codes(folder.run("apply", "p", "-f", "v.yaml").err) == ["unused-outside"]


def test_json_on_stdin_may_escape_an_emoji(folder):
    folder.write({"app.yaml": APP})
    assert cli("get", ".", "image-tag", "-f", "-", stdin=json.dumps({"image-tag": "🚀"}), cwd=folder.path).out == "🚀\n"


def test_a_doubt_about_the_environment_is_in_the_report(folder):
    folder.write({"app.yaml": APP, "setters.yaml": RECORD})
    applied = json.loads(folder.run("apply", ".", "--env", "NO_SUCH", "-o", "json").out)["diagnostics"]
    checked = json.loads(folder.run("check", ".", ".", "--env", "NO_SUCH", "-o", "json").out)
    assert [found["message"] for found in applied + checked] == ["no variable starts with NO_SUCH_"] * 2
