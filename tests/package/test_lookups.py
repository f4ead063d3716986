"""`valuesFrom`."""

import pytest

from tests.support import KPTFILE, WIDGET, cli, codes, config, data, marked, resource_list

FIELD = f"k: old {marked('v')}\n"
FACTS = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: cluster-facts}\ndata:\n  kubernetesVersion: 1.30.1\n"


def downward(item, rest=""):
    return config(f"valuesFrom: [{{downwardAPI: {{items: [{{name: v, {item}}}]}}}}]\n{rest}")


def test_a_marked_source_gives_its_new_value_in_both_hosts(folder):
    setters = downward("resourceRef: {kind: Widget}, fieldPath: tag", "data: {tag: new}\n")
    source = f"{WIDGET}tag: old {marked('tag')}\n"
    folder.write({"setters.yaml": setters, "w.yaml": source, "a.yaml": FIELD}).run("apply", ".")
    assert folder["a.yaml"] == FIELD.replace("old", "new")
    assert data(cli(stdin=resource_list([source, FIELD], setters)).out)[0]["items"][1] == {"k": "new"}


def test_a_source_that_depends_on_itself_is_a_cycle(folder):
    folder.write({"setters.yaml": downward("resourceRef: {kind: Widget}, fieldPath: k")})
    assert codes(folder.write({"w.yaml": WIDGET + "k: a # kpt-set: x${v}\n"}).refuses("apply", ".")) == ["cycle"]


def test_the_stored_cluster_facts(folder):
    folder.write({"setters.yaml": downward("kubernetesVersion: {}"), "a.yaml": FIELD})
    assert "krm-setters cluster-facts" in folder.refuses("apply", ".")
    assert folder.write({"facts.yaml": FACTS}).run("apply", ".").out == "a.yaml:1: k: old -> 1.30.1\n"


@pytest.mark.parametrize(
    ("item", "words"),
    [
        ("fieldPath: metadata.absent", "matches no fields of Kptfile app"),
        ("fieldPath: 'l[=a]', resourceRef: {name: w}", "matches 2 fields"),
        ("fieldPath: 'a['", "cannot read the path"),
        ("fieldPath: kind, resourceRef: {kind: Widget}", "2 resources"),
        ("fieldPath: kind, functionVersion: {}", "takes one of"),
    ],
)
def test_no_single_answer(folder, item, words):
    widgets = f"{WIDGET}l: [a, a]\n---\n{WIDGET.replace(': w', ': x')}"
    folder.write({"Kptfile": KPTFILE, "setters.yaml": downward(item), "a.yaml": FIELD, "w.yaml": widgets})
    said = folder.refuses("apply", ".")
    assert codes(said) == ["unresolved-source"]
    assert words in said
