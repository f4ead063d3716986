"""On random trees of packages, `apply` leaves what the real `kpt fn render` leaves."""

import itertools
import json
import random

import pytest
import yaml

from tests.conftest import FUZZ
from tests.support import KPTFILE, WIDGET, Folder, config, data, marked, markers, needs, pipeline

pytestmark = needs("kpt")

SUBPACKAGES = ["a/", "a/b/", "a-b/", "plain/c/", ".hidden/"]
FILES = ["r.yaml", "s.yml", "plain/r.yaml", "plain/deep/s.yml", ".dot.yaml", "upper.YAML", "notes.txt"]
IGNORED = ["r.yaml", "/r.yaml", "*.yml", "plain", "plain/deep/", "a", "**/r.yaml", "!r.yaml", ".*.yaml"]
SELECTORS = [
    {},
    {"kind": "Widget"},
    {"kind": "Gadget", "apiVersion": "example.com/v1"},
    {"namespace": "prod"},
    {"labels": {"tier": "1"}},
    {"annotations": {"config.kubernetes.io/path": "r.yaml"}},
    {"annotations": {"internal.config.kubernetes.io/path": "plain/r.yaml"}},
    {"annotations": {"config.kubernetes.io/index": "1"}},
]
FIELDS = f'spec:\n  x: "0" {marked("x")}\n  why: "0" {marked("y")}\n  size: "0" {marked("size")}\n'
SIZED = {"type": "object", "properties": {"size": {"type": "integer"}}}
VERSION = {"name": "v1", "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": SIZED}}}}
CRD = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "widgets.example.com"},
    "spec": {"group": "example.com", "names": {"kind": "Widget"}, "versions": [VERSION]},
}


class Tree:
    """Random files. Each value is used once, so a field shows which mutator set it."""

    def __init__(self, chance):
        self.chance, self.numbers, self.files = chance, itertools.count(1), {}
        self.has_crds = self.sometimes()
        for folder in ["", *chance.sample(SUBPACKAGES, chance.randint(1, 3))]:
            self.add_package(folder)

    def sometimes(self, odds=0.4):
        return self.chance.random() < odds

    def values(self):
        names = self.chance.sample(["x", "y", "size"], self.chance.randint(1, 3))
        return {name: str(next(self.numbers)) for name in names}

    def resource(self):
        metadata = {"name": f"r{next(self.numbers)}"}
        metadata |= {"namespace": "prod"} if self.sometimes() else {}
        metadata |= {"labels": {"tier": self.chance.choice(["1", "2"])}} if self.sometimes() else {}
        head = {"apiVersion": "example.com/v1", "kind": self.chance.choice(["Widget", "Gadget"]), "metadata": metadata}
        return yaml.safe_dump(head) + FIELDS

    def mutator(self, folder):
        mutator, name = {"exec": "krm-setters"}, f"config{next(self.numbers)}"
        setters = config(yaml.safe_dump({"data": self.values()}), "ConfigMap").replace("setters", name)
        match self.chance.choice(["inline", "yaml", "json", "arguments", "look-up"]):
            case "inline":
                mutator["configMap"] = self.values()
            case "yaml":
                mutator["configPath"], self.files[f"{folder}{name}.yaml"] = f"{name}.yaml", setters
            case "json":
                mutator["configPath"], self.files[f"{folder}{name}.json"] = f"{name}.json", json.dumps(data(setters)[0])
            case "arguments":
                mutator["exec"] += " apply - " + " ".join(f"{key}={value}" for key, value in self.values().items())
                mutator |= {"configMap": self.values()} if self.sometimes() else {}
            case "look-up":
                self.files[f"{folder}{name}.json"] = json.dumps(data(setters)[0])
                body = f"valuesFrom: [{{configMapRef: {{name: {name}}}}}]\n"
                self.files[f"{folder}{name}.yaml"] = config(body).replace("name: setters", f"name: from-{name}")
                return mutator | {"configPath": f"{name}.yaml"}
        if self.has_crds:
            return mutator  # The tests below have the CRDs that a mutator cannot see.
        # One selector at most, since kpt fails on a resource that two of them match.
        mutator |= {"selectors": [self.chance.choice(SELECTORS)]} if self.sometimes() else {}
        return mutator | ({"exclude": self.chance.sample(SELECTORS, 2)} if self.sometimes() else {})

    def add_package(self, folder):
        mutators = [self.mutator(folder) for _ in range(self.chance.randint(0 if folder else 1, 2))]
        self.files[f"{folder}Kptfile"] = KPTFILE + yaml.safe_dump({"pipeline": {"mutators": mutators}})
        for name in self.chance.sample(FILES, 4):
            self.files[folder + name] = "---\n".join(self.resource() for _ in range(self.chance.randint(1, 2)))
        if self.sometimes(0.6):
            self.files[f"{folder}.krmignore"] = "\n".join(self.chance.sample(IGNORED, 2)) + "\n"
        if self.has_crds:
            self.files[f"{folder}crd.json"] = json.dumps(CRD)


def contents(folder):
    """What the files say, since kpt lays them out anew."""
    names = [name for name in folder.files() if not name.endswith(".krmignore")]
    return {name: (data(folder[name]), markers(folder[name])) for name in names}


def assert_the_same(tmp_path, files):
    ours, theirs = (Folder(tmp_path / name).write(files) for name in ("ours", "theirs"))
    theirs.kpt("render", "--allow-exec")
    ours.run("apply", ".")
    assert contents(ours) == contents(theirs)


@pytest.mark.parametrize("seed", range(FUZZ // 25 or 6))
def test_apply_gives_what_kpt_renders(tmp_path, seed):
    assert_the_same(tmp_path, Tree(random.Random(seed)).files)


SIZE = "configMap: {size: '3'}"
OUT_OF_SIGHT = {
    "not selected": {"Kptfile": pipeline(SIZE, "selectors: [{kind: Widget}]")},
    "in the parent": {"Kptfile": KPTFILE, "sub/Kptfile": pipeline(SIZE)},
}


def test_an_ignored_crd_gives_no_types(tmp_path):
    files = {"Kptfile": pipeline(SIZE), ".krmignore": "crd.json\n"}
    assert_the_same(tmp_path, {"crd.json": json.dumps(CRD), "sub/r.yaml": WIDGET + FIELDS} | files)


@pytest.mark.parametrize("way", OUT_OF_SIGHT)
def test_check_finds_the_type_that_a_render_without_the_crd_gets_wrong(folder, way):
    """kpt does not send this CRD to the function. `apply` reads it, and a render then keeps the right type."""
    folder.write({"crd.json": json.dumps(CRD), "sub/r.yaml": WIDGET + FIELDS} | OUT_OF_SIGHT[way])
    folder.kpt("render", "--allow-exec")
    assert '"3" -> 3' in folder.refuses("check", ".")
    folder.run("apply", ".")
    folder.kpt("render", "--allow-exec")
    assert data(folder["sub/r.yaml"])[0]["spec"]["size"] == 3
