"""A dotted name nests in the same way for every source."""

import pytest

from krm_setters import __version__
from tests.support import KPTFILE, config, config_map, data, filtered, marked

FIELDS = f"whole: {{}} {marked('a')}\ninner: {{}} {marked('a.b')}\nleaf: {marked('a.b.c')}\n"
SITE = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: site\ndata:\n  b.c: app\n"


def downward(source):
    return config(f"valuesFrom:\n- downwardAPI:\n    items:\n    - name: a.b.c\n      {source}\n")


@pytest.mark.parametrize(
    ("setters", "arguments", "value"),
    [
        (config_map("a.b.c: app\n"), [], "app"),
        (config("data: {a.b.c: app}\n"), [], "app"),
        (config("data: {a: {b: {c: app}}}\n"), [], "app"),
        (config("data: {}\n"), ["a.b.c=app"], "app"),
        (config("data: {x: app}\nderived: {a.b.c: '${x}'}\n"), [], "app"),
        (config("schema: {properties: {a.b.c: {default: app}}}\n"), [], "app"),
        (config("valuesFrom: [{name: a, configMapRef: {name: site}}]\n"), [], "app"),
        (downward("fieldPath: metadata.name"), [], "app"),
        (downward("kubernetesVersion: {version: v1.31.2-gke.1}"), [], "1.31.2"),
        (downward("kubernetesAPIs: {groupVersions: [v1, apps/v1]}"), [], ["v1", "apps/v1"]),
        (downward("functionVersion: {}"), [], __version__),
    ],
)
def test_every_source_nests(folder, setters, arguments, value):
    folder.write({"Kptfile": KPTFILE, "site.yaml": SITE, "setters.yaml": setters, "app.yaml": FIELDS})
    assert folder.run("apply", ".", *arguments).err == ""
    assert data(folder["app.yaml"]) == [{"whole": {"b": {"c": value}}, "inner": {"c": value}, "leaf": value}]


def test_an_exact_name_and_a_longer_one_coexist():
    assert data(filtered(f"- x {marked('p')}\n- x {marked('p.n')}\n", "p=a", "p.n=b").out) == [["a", "b"]]


def test_an_escaped_dot_is_part_of_the_key():
    assert data(filtered(f"k: {{}} {marked('m')}\n", r"m.a\.b=c").out) == [{"k": {"a.b": "c"}}]


@pytest.mark.parametrize("setters", [config_map("m: '{a: b}'\n"), config("data: {m: {a: b}}\n")])
def test_an_argument_joins_a_recorded_map(folder, setters):
    folder.write({"setters.yaml": setters, "app.yaml": f"k: {{}} {marked('m')}\n"})
    assert folder.run("apply", ".", "m.c=d").err == ""
    assert data(folder["app.yaml"]) == [{"k": {"a": "b", "c": "d"}}]


def test_a_dotted_argument_keeps_the_other_entries():
    assert filtered(f"k: {{a: b}} {marked('m')}\n", "m.c=d")[1:] == (f"k: {{a: b, c: d}} {marked('m')}\n", "")


def test_an_argument_for_one_entry_keeps_comments_and_wins_over_a_recorded_removal(folder):
    text = f"k: {marked('m')}\n  a: b # why\n"
    folder.write({"setters.yaml": config("data: {m: {a: b}}\nremove: {m: [c]}\n"), "app.yaml": text})
    folder.run("apply", ".", "m.c=d")
    assert folder["app.yaml"] == text + "  c: d\n"
