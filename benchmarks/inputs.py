"""Seeded packages with the statistics of published kpt blueprints, and ResourceLists made of their resources.

What is imitated, as measured on 50 real packages:

- A marked resource is about 1 KB and has three or four markers. There are eleven YAML events to a marker.
- Over a third of the bytes are comment, mostly a licence at the top of each file.
- Seven patterns in ten are one setter alone, and one in ten has several. A few fields are numbers or lists.
- There are about 90 setters, 180 distinct patterns and 50 kinds, nearly all of them custom resources.
- The median package has three files, 4 KB and a dozen markers. One package in five is a subpackage.
"""

import itertools
import json
import random
import re
import textwrap
from collections.abc import Iterable, Mapping
from pathlib import Path

Files = dict[str, str]

_LICENCE = """\
# Copyright 2026 The Example Platform Authors
#
# This file is part of the example platform, a set of made-up packages that exist
# only to be timed. You may copy it, change it and pass it on, with or without
# this notice, for any purpose at all.
#
#     https://licences.example.com/platform/version-1
#
# Nothing described here has ever been deployed, and nobody promises that it can
# be. The notice is as long as the ones that real packages put in every file,
# because a program that reads those packages has to get past them as well, once
# for each file, and then has to write them out again unchanged.
"""
_NOUNS = ("network", "cluster", "bucket", "database", "queue", "gateway", "registry", "account", "policy", "folder")
_ROLES = ("Binding", "Instance", "Member", "Rule", "Group")
_TRAITS = ("name", "id", "owner", "location", "tier", "domain", "prefix", "class", "channel", "zone", "label", "plan")
_COMMON = ("namespace", "project", "region")
_NUMBERS = ("max-nodes", "disk-gigabytes", "retention-days")
_LISTS = ("allowed-ranges", "admins")
_RARE = tuple(f"{noun}-{trait}" for trait in _TRAITS for noun in _NOUNS)
# The resources of successive top packages, then those of each one's subpackage, and of the one below that.
_SIZES = ((3,), (1,), (5,), (2,), (9, 4), (3,), (4,), (2,), (16,), (3,), (6,), (1,), (14, 5, 4))


def old_value(setter: str) -> str:
    return "3" if setter in _NUMBERS else "- first\n- second\n" if setter in _LISTS else f"my-{setter}"


def new_value(setter: str) -> str:
    return "12" if setter in _NUMBERS else "- third\n- fourth\n" if setter in _LISTS else f"live-{setter[:8]}"


class _Author:
    """Writes the resources of one package, around a handful of setters."""

    def __init__(self, chance: random.Random) -> None:
        self.chance = chance
        self.own = chance.sample(_RARE, 4)
        self.number, self.list = chance.choice(_NUMBERS), chance.choice(_LISTS)

    def pattern(self) -> str:
        draw, pick = self.chance.random(), self.chance.choice
        if draw < 0.45:
            return f"${{{pick((*_COMMON, *self.own, *self.own))}}}"
        if draw < 0.80:
            return pick((f"${{{self.own[0]}}}-{pick(('reader', 'writer'))}", f"{pick(_NOUNS)}-${{project}}"))
        if draw < 0.97:
            return pick((f"${{{self.own[0]}}}@${{project}}.accounts.example.com", "${project}/${region}"))
        return f"projects/${{project}}/regions/${{region}}/things/${{{self.own[0]}}}"

    def marked(self, pattern: str) -> str:
        value = re.sub(r"\$\{(.*?)\}", lambda found: old_value(found[1]), pattern)
        return f"{json.dumps(value) if self.chance.random() < 0.16 else value} # kpt-set: {pattern}"

    def field(self, key: str) -> str:
        draw = self.chance.random()
        if draw < 0.02:
            return f"{key}: # kpt-set: ${{{self.list}}}\n{old_value(self.list)}"
        if draw < 0.05:
            return f"{key}: {old_value(self.number)} # kpt-set: ${{{self.number}}}\n"
        if draw < 0.07:
            return f"{key}:\n- {self.marked(self.pattern())}\n- everyone\n"
        if draw < 0.25:
            return f"{key}: {self.marked(self.pattern())}\n"
        if draw < 0.45:
            kind = self.chance.choice(_NOUNS).title()
            return f"{key}Ref:\n  kind: {kind}\n  name: {self.marked(self.pattern())}\n"
        if draw < 0.55:
            return f"{key}:\n- action: allow\n  priority: {self.chance.randrange(1000)}\n"
        if draw < 0.58:
            return f"{key}: true # Needed until the next release.\n"
        return f"{key}: Looked after by the {self.chance.choice(_NOUNS)} team, who want to hear of any change first\n"

    def resource(self, number: int) -> str:
        chance = self.chance
        noun = chance.choice(_NOUNS)
        name = f"{noun}-{number}"
        if chance.random() < 0.3:
            name = self.marked(f"${{{self.own[0]}}}-{number}")
        namespace = self.marked("${namespace}") if chance.random() < 0.85 else "platform-system"
        metadata = f"metadata:\n  name: {name}\n  namespace: {namespace}\n  annotations:\n"
        metadata += f"    platform.example.com/origin: catalogue.example.com/{noun}/{self.own[0]}/v0.{number}.0\n"
        if chance.random() < 0.65:
            metadata += f"    platform.example.com/project: {self.marked('${project}')}\n"
        if chance.random() < 0.06:
            data = f"data:\n  setting: {self.marked(self.pattern())}\n"
            return f"apiVersion: v1\nkind: ConfigMap\n{metadata}{data}"
        keys = chance.sample(_RARE, chance.choice((1, 2, 2, 3, 3, 4, 5, 9)))
        spec = textwrap.indent("".join(self.field(key.replace("-", "")) for key in keys), "  ")
        kind = noun.title() + chance.choice(_ROLES)
        return f"apiVersion: {noun}.platform.example.com/v1beta1\nkind: {kind}\n{metadata}spec:\n{spec}"


def setters_in(texts: Iterable[str]) -> list[str]:
    return sorted({name for text in texts for name in re.findall(r"\$\{(.*?)\}", text)})


def config_map(values: Mapping[str, str]) -> str:
    data = "".join(f"  {name}: {json.dumps(value)}\n" for name, value in values.items())
    annotations = "  annotations:\n    config.kubernetes.io/local-config: 'true'\n"
    return f"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: setters\n{annotations}data:\n{data}"


def kptfile(program: str | None = "krm-setters") -> str:
    """`program` is the one mutator, if there is any."""
    return (
        "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: package\n"
        "  annotations:\n    config.kubernetes.io/local-config: 'true'\n"
        "    platform.example.com/title: A part of the example platform\n"
        "info:\n  description: |\n    Sets up one part of the platform, with the accounts and rules that it needs.\n"
    ) + (f"pipeline:\n  mutators:\n  - exec: {program}\n    configPath: setters.yaml\n" if program else "")


def package(resources: int, seed: int = 0, program: str = "krm-setters", is_applied: bool = True) -> Files:
    """Unless it `is_applied`, the records of two setters differ from their fields."""
    author, files = _Author(random.Random(seed)), dict[str, str]()
    for number in range(resources):
        if not files or author.chance.random() < 0.5:
            name = f"{author.chance.choice(_NOUNS)}-{number}.yaml"
        files[name] = (f"{files[name]}---\n" if name in files else _LICENCE) + author.resource(number)
    values = {setter: old_value(setter) for setter in setters_in(files.values())}
    if not is_applied:
        values |= {setter: new_value(setter) for setter in list(values)[:2]}
    return files | {"setters.yaml": _LICENCE + config_map(values), "Kptfile": kptfile(program)}


def under(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": text for name, text in files.items()}


def repository(packages: int = 50, program: str = "krm-setters", drift: bool = True) -> Files:
    """With `drift`, one package in ten has something for `apply` to write."""
    places = (
        (f"part-{top}" + "/sub" * depth, resources)
        for top, sizes in enumerate(itertools.cycle(_SIZES))
        for depth, resources in enumerate(sizes)
    )
    files: Files = {}
    for seed, (folder, resources) in zip(range(packages), places, strict=False):
        files |= under(folder, package(resources, seed, program, is_applied=not drift or seed % 10 != 9))
    return files


def without_markers(text: str) -> str:
    return re.sub(r" # kpt-set: .*", "", text)


def resource_list(items: Iterable[str], config: str) -> str:
    body = "".join("- " + textwrap.indent(item, "  ")[2:] for item in items)
    head = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\n"
    return f"{head}items:\n{body}functionConfig:\n{textwrap.indent(config, '  ')}"


def stream(size: int, marked_every: int = 1, repeat: bool = True) -> str:
    """A ResourceList of about `size` bytes, in which every marked field gets a new value.

    Real packages run out long before 10 MB, so a benchmark on them has to `repeat` their resources. Without that, no
    resource comes twice, and each has a setter of its own, so that a cache has little to gain.
    """
    documents = [
        document
        for name, text in repository().items()
        if not name.endswith("setters.yaml")
        for document in text.split("---\n")
        if "kpt-set" in document
    ]
    items: list[str] = []
    for number, item in enumerate(itertools.cycle(documents)):
        if size <= 0:
            break
        if not repeat:
            item = item.replace("my-", f"my{number}-").replace("${project}", f"${{project-{number}}}")
        items.append(without_markers(item) if number % marked_every else item)
        size -= len(items[-1]) + 2 * item.count("\n")
    return resource_list(items, config_map({setter: new_value(setter) for setter in setters_in(items)}))


def widget(spec: str) -> str:
    return f"apiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: w\nspec:\n{spec}"


def write(root: Path, files: Files) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
