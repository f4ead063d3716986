"""A folder of packages: each command acts on every package, with its own records, all or nothing."""

import json

import pytest

from tests.support import WIDGET, Folder, codes, config_map, data, marked, pipeline

PACKAGES = ["envs/dev", "envs/prod", "tools"]


def app(**values):
    return WIDGET + "spec:\n" + "".join(f"  {name}: {value} {marked(name)}\n" for name, value in values.items())


def package(path, **values):
    record = config_map("".join(f"{name}: {value}\n" for name, value in values.items()))
    return {f"{path}/app.yaml": app(**values), f"{path}/setters.yaml": record}


@pytest.fixture
def repository(folder):
    """One package of each sort: a Kptfile with a file of values, one with inline values, and no Kptfile."""
    return folder.write(
        package("envs/dev", org="acme", env="dev", token="dev-secret")
        | {"envs/dev/Kptfile": pipeline("configPath: setters.yaml")}
        | {"envs/prod/Kptfile": pipeline("configMap:", "  org: acme", "  env: prod", "  token: prod-secret")}
        | {"envs/prod/app.yaml": app(org="acme", env="prod", token="prod-secret")}
        | package("tools", org="acme")
    )


def held(folder, name):
    return [data(folder[f"{path}/app.yaml"])[0]["spec"].get(name) for path in PACKAGES]


def edit(folder, name, old, new):
    assert old in folder[name]
    return folder.write({name: folder[name].replace(old, new)})


def test_set_updates_each_package_and_writes_nothing_above(repository):
    expected = {name: text.replace(b"acme", b"umbrella") for name, text in repository.files().items()}
    repository.run("set", ".", "org=umbrella")
    assert repository.files() == expected
    assert repository.run("set", ".", "org=umbrella")[1:] == ("", "")


def test_set_needs_all_where_the_records_differ(repository):
    said = repository.refuses("set", ".", "org=umbrella", "env=test")
    assert all(word in said for word in ("--all", "envs/dev/setters.yaml:", "envs/prod/Kptfile:", '"dev"', '"prod"'))
    repository.run("set", ".", "env=test", "--all")
    assert held(repository, "env") == ["test", "test", None]
    assert "env" not in repository["tools/setters.yaml"]


def test_set_reaches_the_record_of_a_subpackage(repository):
    repository.write(package("envs/dev/db", org="acme") | {"envs/dev/db/Kptfile": pipeline("configPath: setters.yaml")})
    repository.run("set", ".", "org=umbrella")
    assert b"acme" not in b"".join(repository.files().values())


def test_a_file_in_no_package_is_left_and_named(repository):
    said = repository.write({"loose.yaml": app(org="acme")}).run("set", ".", "org=umbrella").err
    assert (codes(said), said.split(":")[0], repository["loose.yaml"]) == (
        ["not-selected"],
        "loose.yaml",
        app(org="acme"),
    )


def test_apply_gives_each_package_its_own_values(repository):
    before = repository.files()
    edit(repository, "envs/dev/app.yaml", "env: dev", "env: prod")
    edit(repository, "envs/prod/app.yaml", "env: prod", "env: dev").run("apply", ".")
    assert repository.files() == before


def test_an_argument_needs_only_one_package_that_uses_it(repository):
    assert repository.run("apply", ".", "env=test").err == ""
    assert held(repository, "env") == ["test", "test", None]


def test_a_shared_file_warns_only_of_what_no_package_uses(repository, tmp_path):
    (tmp_path / "all.env").write_text("ORG=umbrella\nENV=test\nREGION=eu\n")
    said = repository.run("set", ".", "-f", "../all.env", "--all").err
    assert (codes(said), "REGION" in said, "ENV" in said) == (["unused-outside"], True, False)
    assert held(repository, "org") == ["umbrella"] * 3


def test_check_covers_the_repository_or_the_paths_given(repository):
    repository.run("check")
    edit(repository, "tools/app.yaml", "acme", "edited")
    assert "tools/app.yaml:6" in repository.refuses("check")
    assert "tools/app.yaml:6" in repository.refuses("check", "tools", "envs/dev")
    repository.run("check", "envs/dev", "envs/prod")
    assert codes(repository.refuses("check", "envs", "absent")) == ["io"]


def test_list_has_a_row_for_each_setter_and_value(repository):
    assert [" ".join(line.split()) for line in repository.run("list", ".").out.splitlines()] == [
        "NAME VALUE TYPE COUNT PACKAGES",
        "env dev str 1 envs/dev",
        "env prod str 1 envs/prod",
        "org acme str 3 envs/dev, envs/prod, tools",
        "token (hidden) str 1 envs/dev",
        "token (hidden) str 1 envs/prod",
    ]


def test_get_answers_only_where_the_packages_agree(repository):
    assert repository.run("get", ".", "org").out == "acme\n"
    assert codes(repository.refuses("get", ".", "env")) == ["values-differ"]


def test_build_prints_and_copies_every_package(repository, tmp_path):
    specs = [found["spec"] for found in data(repository.run("build", ".", "org=umbrella").out)]
    assert [(spec["org"], spec.get("env")) for spec in specs] == [("umbrella", env) for env in ("dev", "prod", None)]
    repository.run("build", ".", "org=umbrella", "--to", "../copy")
    repository.run("set", ".", "org=umbrella")
    assert Folder(tmp_path / "copy").files() == repository.files()


def test_rename_and_delete_reach_every_package(repository):
    repository.run("rename", ".", "org", "owner")
    rows = json.loads(repository.run("list", ".", "-o", "json").out)
    assert [row["package"] for row in rows if row["name"] == "owner" and row["recorded"]] == PACKAGES
    repository.run("delete", ".", "owner")
    assert b"owner" not in b"".join(repository.files().values())
    assert held(repository, "org") == ["acme"] * 3


def test_adopt_keeps_an_edit_in_its_own_package(repository):
    edit(repository, "envs/prod/app.yaml", "acme", "umbrella").run("adopt", ".")
    assert [repository.run("get", path, "org").out for path in PACKAGES] == ["acme\n", "umbrella\n", "acme\n"]


def test_diff_compares_two_repositories_package_by_package(repository, tmp_path):
    Folder(tmp_path / "next").write(repository.files()).run("set", "envs/prod", "org=umbrella")
    assert repository.run("diff", ".", "../next", code=1).out == "org (in envs/prod): acme -> umbrella\n"


def test_create_names_the_packages(repository):
    assert ", ".join(PACKAGES) in repository.refuses("create", ".", "name=w")


@pytest.mark.parametrize("words", ["set . ogr=x", "apply . ogr=x", "get . ogr", "delete . ogr", "adopt . ogr"])
def test_a_name_that_no_package_has_is_one_error(repository, words):
    assert repository.refuses(*words.split()).count("did you mean 'org'?") == 1


@pytest.mark.parametrize("words", ["set . org=x", "apply . org=x", "rename . org owner", "delete . org", "adopt ."])
@pytest.mark.parametrize("name", ["tools/app.yaml", "tools/setters.yaml", "envs/prod/Kptfile"])
def test_one_broken_package_stops_all(repository, words, name):
    edit(repository, "envs/dev/app.yaml", "acme", "edited").write({name: repository[name] + "broken: [\n"})
    assert f"{name}:" in repository.refuses(*words.split())


def test_a_value_that_one_package_refuses_reaches_none(repository):
    repository.write({"tools/flag.yaml": f"on: true {marked('org')}\n"})
    assert "tools/flag.yaml:1" in repository.refuses("set", ".", "org=umbrella")


def test_a_name_that_one_package_has_stops_a_rename(repository):
    assert "name-in-use" in codes(repository.refuses("rename", ".", "org", "env"))


@pytest.mark.parametrize(
    ("words", "code"),
    [("set . token=new-secret", 1), ("set . token=new-secret --all --dry-run", 0), ("get . token", 1)],
)
def test_secrets_that_differ_are_not_shown(repository, words, code):
    done = repository.run(*words.split(), code=code)
    assert "envs/prod" in done.out + done.err
    assert "-secret" not in done.out + done.err


def test_what_is_secret_in_one_package_is_not_shown_for_another(repository):
    secret = f"apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\nstringData:\n  dsn: correct-horse {marked('dsn')}\n"
    repository.write(package("one", dsn="correct-horse") | package("two", dsn="correct-horse") | {"one/s.yaml": secret})
    listed = repository.run("list", ".").out
    assert ("dsn" in listed, "correct-horse" in listed) == (True, False)
