"""Beyond the golden case."""

import shutil

import pytest

from tests.support import ROOT, WIDGET, cli, codes, data, marked, needs

OLD = '# {"$kpt-set":"v"}'
SUBSTITUTION = """\
    io.k8s.cli.substitutions.s:
      x-k8s-cli:
        substitution: {name: s, pattern: '%s', values: [{marker: V, ref: '#/definitions/io.k8s.cli.setters.v'}]}
"""


def kptfile(setter="value: a", keywords="", more="", kind="Kptfile"):
    head = f"apiVersion: kpt.dev/v1alpha1\nkind: {kind}\nmetadata:\n  name: p\nopenAPI:\n  definitions:\n"
    return f"{head}    io.k8s.cli.setters.v: {{{keywords}x-k8s-cli: {{setter: {{name: v, {setter}}}}}}}\n{more}"


def migrated(folder, files):
    """The codes that were reported. No value may change, and a second run must change nothing."""
    said, after = folder.write(files).run("migrate", ".").err, folder.files()
    assert all(data(folder[name]) == data(text) for name, text in files.items() if name.endswith(".yaml"))
    assert (folder.run("migrate", ".").out, folder.files()) == ("", after)
    return codes(said)


def recorded(folder, name="setters.yaml"):
    found = data(folder[name])[0]
    return found.get("data", {}).get("v"), found.get("schema", {}).get("properties", {}).get("v")


@needs("kpt")
def test_kpt_renders_the_result_and_changes_only_the_drift(folder):
    shutil.copytree(ROOT / "testdata/golden/migrate/input", folder.path, dirs_exist_ok=True)
    (before,) = data(folder["app.yaml"])
    folder.run("migrate", ".")
    folder.kpt("render", "--allow-exec")
    assert data(folder["app.yaml"]) == [before | {"spec": before["spec"] | {"zone": "east"}}]


@pytest.mark.parametrize(
    ("setter", "keywords", "field", "expected", "reports"),
    [
        ("value: 'true'", "type: bool, ", "true", (True, {"type": "boolean"}), []),
        ("value: '1.10'", "", '"1.10"', ("1.10", None), []),
        ("listValues: []", "default: [z], ", "[a]", (None, {"type": "array"}), ["missing-value", "not-carried-over"]),
        ("value: a, required: true", "", "a", (None, {}), ["missing-value"]),
        ("value: s, enumValues: {s: 1m}", "maxLength: 1, ", "1m", ("1m", {"enum": ["1m"]}), ["not-carried-over"] * 2),
        ("value: b", "pattern: '(?!x)', ", "a", ("b", None), ["not-carried-over", "drift"]),
        ("value: [a]", "", "a", (None, {}), ["not-carried-over", "missing-value"]),
    ],
)
def test_definitions(folder, setter, keywords, field, expected, reports):
    assert migrated(folder, {"Kptfile": kptfile(setter, keywords), "a.yaml": f"k: {field} {OLD}\n"}) == reports
    assert recorded(folder) == expected


def test_the_oldest_markers_keep_their_schema(folder):
    whole = '{"type":"string","maxLength":5,"x-kustomize":{"setBy":"me","setter":{"name":"v","value":"a"}}}'
    parts = '{"x-kustomize":{"partialSetters":[{"name":"v","value":"a"},{"name":"w","value":"b"}]}}'
    assert migrated(folder, {"a.yaml": f"k: a # {whole}\nj: a-b # {parts}\n"}) == ["not-carried-over"]
    assert folder["a.yaml"] == f"k: a {marked('v')}\nj: a-b # kpt-set: ${{v}}-${{w}}\n"
    assert recorded(folder) == ("a", {"type": "string", "maxLength": 5})


def test_subpackages_and_krmfiles_use_their_nearest_definitions(folder):
    files = {"a/Kptfile": kptfile("value: a"), "a/x/r.yaml": f"k: a {OLD}\n"}
    files |= {"b/Krmfile": kptfile("value: b", kind="Krmfile"), "b/r.yaml": f"k: b {OLD}\n"}
    assert migrated(folder, files) == []
    assert [recorded(folder, f"{name}/setters.yaml")[0] for name in "ab"] == ["a", "b"]
    folder.run("check", ".")


def test_no_comment_or_substitution_is_lost(folder):
    old = kptfile(more="    # above\n" + SUBSTITUTION % "V #x").replace("}}}\n", "}}} # beside\n")
    text = f'k: a {OLD}\nj: "a #x" # {{"$kpt-set":"s"}}\n{OLD}\nflux: a # {{"$imagepolicy": "a:b"}}\n'
    assert migrated(folder, {"Kptfile": old.replace("openAPI:", "openAPI: # key"), "a.yaml": text}) == [
        "not-carried-over",
        "not-carried-over",
    ]
    assert folder["a.yaml"] == text.replace(OLD, marked("v"), 1)
    assert [words for words in ("# above", "# beside", "# key", "V #x") if words not in folder["Kptfile"]] == []


@pytest.mark.parametrize("marker", [OLD, OLD + " # note", '# {"$kpt-set":"s"}'])
def test_secrets_stay_hidden_even_if_their_marker_is_left(folder, marker):
    old = kptfile("value: 'HUSH''x'", "example: HUSH2, ", SUBSTITUTION % "HUSH3 #V")
    secret = WIDGET.replace("Widget", "Secret") + f"stringData:\n  k: HUSH4 {marker}\n"
    folder.write({"Kptfile": old, "s.yaml": secret})
    for words in ("migrate . --dry-run", "migrate .", "list ."):
        done = folder.run(*words.split())
        assert "HUSH" not in done.out + done.err


def test_an_existing_setters_file_is_never_overwritten(folder):
    folder.write({"Kptfile": kptfile(), "a.yaml": f"k: a {OLD}\n", "setters.yaml": "mine: true\n"})
    assert codes(folder.refuses("migrate", ".")) == ["name-in-use"]


@pytest.mark.parametrize(
    "words", ["apply . v=b", "list .", "check .", "create . w=a", "set . v=b", "get . v", "delete . v"]
)
def test_other_commands_name_migrate(folder, words):
    folder.write({"Kptfile": kptfile(), "a.yaml": f"k: a {OLD}\n"})
    assert "krm-setters migrate" in cli(*words.split(), cwd=folder.path).err
