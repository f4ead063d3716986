import pytest

from tests.support import KPTFILE, WIDGET, cli, codes, config, data, marked, pipeline


@pytest.mark.parametrize(
    ("field", "words", "pattern"),
    [
        ("web-proxy", ["v=web"], "${v}-proxy"),
        ("my-web-app", ["v=web", "w=web-app"], "my-${w}"),
        ("web.${HOME}", ["v=web"], "${v}.$${HOME}"),
        ("$3000", ["v=3000"], "$$${v}"),
        ("3", ["v=3"], "${v}"),
        ("port-80", ["v=80", "--field", "k"], "port-${v}"),
        ("[b, a]", ["v=[a, b]"], "${v}"),
        ("cafe\u0301", ["v=cafe"], None),
        ('"{{ .Values.web }}"', ["v=web"], None),
        ("web\nk: other", ["v=web"], None),
        ("webhook", ["v=web"], None),
        ("1.21.3", ["v=1.21"], None),
        ("port-80", ["v=80"], None),
        ("web", ["v=web", "--kind", "Other"], None),
        ('"3"', ["v=3", "--type", "int"], None),
    ],
)
def test_what_matches(field, words, pattern):
    done = cli("create", "-", *words, stdin=f"{WIDGET}k: {field}\n")
    assert (done.code, done.out) == ((0, f"{WIDGET}k: {field} # kpt-set: {pattern}\n") if pattern else (1, ""))


def test_an_array_of_one_is_marked_on_the_key_and_listed_as_an_array(folder):
    folder.write({"a.yaml": "gateways:\n- edge\nhosts:\n- edge\n"})
    folder.run("create", ".", "v=edge", "--type", "array", "--field", "gateways")
    assert folder["a.yaml"] == f"gateways: {marked('v')}\n- edge\nhosts:\n- edge\n"
    assert folder.run("list", ".").out.splitlines()[1].split() == ["v", "[edge]", "array", "1"]


@pytest.mark.parametrize(
    ("text", "argument"),
    [
        ("k: [a, web]\n", "v=web"),
        (f"k:\n- a {marked('w')}\n", "v=[a]"),
        ('k: web # {"$imagepolicy": "a:b"}\n', "v=web"),
        ("k: web # from-param: ${name}\n", "v=web"),
        ("k: web # x-release-please-version\n", "v=web"),
        ("k: web # yamllint disable-line rule:truthy\n", "v=web"),
    ],
)
def test_a_match_that_cannot_be_marked_is_reported(text, argument):
    done = cli("create", "-", argument, stdin=text)
    assert (done.code, codes(done.err)) == (1, ["not-marked"])


@pytest.mark.parametrize("words", [["v=other"], ["v=nowhere"], ["a=other", "b=other"]])
def test_a_clash_changes_nothing(folder, words):
    folder.write({"a.yaml": "k: web\nj: other\n"}).run("create", ".", "v=web")
    assert "name-in-use" in codes(folder.refuses("create", ".", *words))


def test_a_second_run_changes_and_prints_nothing(folder):
    folder.write({"a.yaml": "k: web\n", "Kptfile": KPTFILE}).run(
        "create", ".", "v=web", "--image", "r.test/krm-setters"
    )
    before = folder.files()
    assert (folder.run("create", ".", "v=web").out, folder.files()) == ("", before)
    assert data(folder["Kptfile"])[0]["pipeline"]["mutators"][0]["image"] == "r.test/krm-setters"


def test_a_parent_records_what_a_subpackage_records_too(folder):
    folder.write({"Kptfile": KPTFILE, "a.yaml": "k: dev\n", "db/Kptfile": KPTFILE, "db/a.yaml": "k: dev\n"})
    for path in ("db", "."):
        folder.run("create", path, "env=dev")
    assert folder.run("check", ".").err == ""


def test_selectors_that_leave_the_field_out_are_reported(folder):
    folder.write({"Kptfile": pipeline("configMap: {}", "selectors: [{name: b}]"), "a.yaml": WIDGET + "k: dev\n"})
    assert codes(folder.run("create", ".", "env=dev").err) == ["not-selected"]


def test_the_type_is_recorded_in_a_schema(folder):
    folder.write({"setters.yaml": config(""), "a.yaml": "k: 3\n"}).run(
        "create", ".", "n", "--field", "k", "--type", "int"
    )
    assert data(folder["setters.yaml"])[0]["schema"] == {"properties": {"n": {"type": "integer"}}}


def test_a_short_number_that_matches_nothing_says_why():
    assert "under four digits" in cli("create", "-", "v=80", stdin="k: port-80\n").err


def test_a_renovate_comment_stays_right_above_its_field():
    done = cli("create", "-", "v=web", stdin="# renovate: depName=a\nk: web # note\n")
    assert done.out == f"# note\n# renovate: depName=a\nk: web {marked('v')}\n"


def test_a_flow_collection_with_one_entry_to_a_line():
    text = '{\n  a: "web",\n  b: [\n    "x",\n  ],\n  c: "web"\n}\n'
    created = cli("create", "-", "v=web", "l=[x]", stdin=text).out
    assert (
        created
        == f'{{\n  a: "web", {marked("v")}\n  b: [\n    "x",\n  ], {marked("l")}\n  c: "web" {marked("v")}\n}}\n'
    )
    assert data(cli("apply", "-", "v=z", "l=[]", stdin=created).out) == [{"a": "z", "b": [], "c": "z"}]
