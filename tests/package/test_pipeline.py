"""Where values are recorded, and which files they reach."""

import json

import pytest

from tests.support import KPTFILE, WIDGET, codes, config, config_map, data, marked, pipeline

M = marked("v")
FIELD = f"k: old {M}\n"


def values(folder):
    return {name: data(folder[name])[0]["k"] for name in folder.files() if "k: " in folder[name]}


@pytest.mark.parametrize(
    "mutator", ["image: r.test/fn/apply-setters:v0.2", "image: krm-setters@sha256:0", "exec: ./bin/krm-setters"]
)
def test_the_names_of_a_setters_mutator(folder, mutator):
    folder.write({"Kptfile": pipeline("configMap: {v: new}").replace("exec: krm-setters", mutator), "a.yaml": FIELD})
    assert folder.run("apply", ".").out == "a.yaml:1: k: old -> new\n"


def test_a_renamed_image_is_reported(folder):
    kptfile = pipeline("configMap: {v: new}").replace("exec: krm-setters", "image: r.test/setters:v1")
    assert "other-function" in codes(folder.write({"Kptfile": kptfile, "a.yaml": FIELD}).run("apply", ".").err)


def test_selectors_and_exclude(folder):
    kptfile = pipeline("configMap: {v: new}", "selectors: [{kind: Widget}]", "exclude: [{labels: {skip: 'yes'}}]")
    skipped = WIDGET + "  labels: {skip: 'yes'}\n" + FIELD
    folder.write({"Kptfile": kptfile, "a.yaml": WIDGET + FIELD, "b.yaml": skipped, "c.yaml": FIELD}).run("apply", ".")
    assert values(folder) == {"a.yaml": "new", "b.yaml": "old", "c.yaml": "old"}


def test_a_parent_wins_and_the_second_run_is_silent(folder):
    folder.write({"Kptfile": pipeline("configMap: {v: top}"), "s/Kptfile": pipeline("configMap: {v: sub}")})
    assert folder.write({"s/a.yaml": FIELD}).run("apply", ".").out == "s/a.yaml:1: k: old -> top\n"
    assert folder.run("apply", ".").out == folder.run("check", ".").err == ""


def test_a_subpackage_does_not_reach_its_parent_or_siblings(folder):
    folder.write({"s/Kptfile": pipeline("configMap: {v: sub}"), "s/a.yaml": FIELD, "s2/a.yaml": FIELD, "a.yaml": FIELD})
    folder.run("apply", ".")
    assert values(folder) == {"s/a.yaml": "sub", "s2/a.yaml": "old", "a.yaml": "old"}


def test_a_look_up_prefers_its_own_package(folder):
    site = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: site}\ndata: {v: %s}\n"
    folder.write({"Kptfile": pipeline("configPath: c.yaml"), "s/Kptfile": KPTFILE, "a.yaml": FIELD})
    folder.write({"c.yaml": config("valuesFrom: [{configMapRef: {name: site}}]\n")})
    folder.write({"site.yaml": site % "own", "s/site.yaml": site % "sub"}).run("apply", ".")
    assert values(folder) == {"a.yaml": "own"}


def test_fn_config_takes_the_place_of_the_records(folder):
    folder.write({"setters.yaml": config_map("v: recorded\n"), "../c.yaml": config_map("v: given\n"), "a.yaml": FIELD})
    folder.run("apply", ".", "--fn-config", "../c.yaml")
    assert values(folder) == {"a.yaml": "given"}


def test_a_second_fn_config_is_a_wrong_call(folder):
    folder.write({"../c.yaml": config_map("v: given\n"), "a.yaml": FIELD})
    assert "--fn-config" in folder.refuses("apply", ".", "--fn-config", "../c.yaml", "--fn-config", "../c.yaml", code=2)


def test_a_subpackage_wins_in_a_breadth_first_render(folder):
    top = pipeline("configMap: {v: top}").replace(
        "pipeline", "  annotations: {kpt.dev/bfs-rendering: 'true'}\npipeline"
    )
    folder.write({"Kptfile": top, "s/Kptfile": pipeline("configMap: {v: sub}"), "a.yaml": FIELD, "s/a.yaml": FIELD})
    folder.run("apply", ".")
    assert values(folder) == {"a.yaml": "top", "s/a.yaml": "sub"}
    assert codes(folder.run("set", ".", "v=new").err) == ["overridden"]
    assert values(folder) == {"a.yaml": "new", "s/a.yaml": "sub"}


@pytest.mark.parametrize("program", ["krm-setters", "python3 -m krm_setters"])
def test_the_arguments_of_exec_win_over_the_configuration(folder, program):
    kptfile = pipeline("configMap: {v: recorded}").replace("krm-setters", f"{program} apply - 'v=a b'")
    folder.write({"Kptfile": kptfile, "a.yaml": FIELD}).run("apply", ".")
    assert values(folder) == {"a.yaml": "a b"}


def test_a_config_map_in_json_with_all_of_its_fields(folder):
    setters = data(config_map("v: new\n"))[0] | {"immutable": True, "binaryData": {}}
    folder.write({"Kptfile": pipeline("configPath: c.json"), "c.json": json.dumps(setters), "a.yaml": FIELD})
    assert folder.run("apply", ".") == (0, "a.yaml:1: k: old -> new\n", "")


def test_a_value_that_no_selected_marker_uses_is_not_suggested_for_itself(folder):
    folder.write({"Kptfile": pipeline("configMap: {v: new}", "selectors: [{kind: Gadget}]"), "a.yaml": WIDGET + FIELD})
    said = folder.run("apply", ".").err
    assert (codes(said), "did you mean" in said) == (["unused-value"], False)
