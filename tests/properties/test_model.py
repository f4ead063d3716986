"""After any series of commands, the files and the answers of every command are those of a plain model."""

import itertools
import json
import random
import re
from dataclasses import dataclass, field

import pytest
import yaml

from tests.conftest import FUZZ
from tests.support import KPTFILE, cli, codes, config, data

PLACEHOLDER = re.compile(r"\$\{(\w+)\}")
SECRET_WORD = "HUSH"
# Each file, with its kind and the map that holds its fields.
RESOURCES = {
    "widget.yaml": ("Widget", "spec"),
    "gadget.yaml": ("Gadget", "spec"),
    "site.yaml": ("ConfigMap", "data"),
    "secret.yaml": ("Secret", "stringData"),
    "sub/widget.yaml": ("Widget", "spec"),
    "sub/gadget.yaml": ("Gadget", "spec"),
}


def whole(name):
    return f"${{{name}}}"


@dataclass
class Field:
    file: str
    key: str
    pattern: str  # Empty if it has no marker.
    value: object = None

    @property
    def names(self):
        return PLACEHOLDER.findall(self.pattern)

    @property
    def path(self):
        return f"{RESOURCES[self.file][1]}.{self.key}"


@dataclass
class Record:
    file: str
    data: dict
    derived: dict = field(default_factory=dict)
    looked_up: dict = field(default_factory=dict)  # Each name, with the field of site.yaml that it is read from.
    only_kind: str = ""

    @property
    def folder(self):
        return "sub/" * self.file.startswith("sub/")

    @property
    def tables(self):
        return self.data, self.derived, self.looked_up

    def gives(self, name):
        return any(name in table for table in self.tables)

    def reaches(self, file):
        return file.startswith(self.folder) and self.only_kind in ("", RESOURCES[file][0])

    def value_of(self, name):
        if name in self.derived:
            return filled(self.derived[name], self.value_of)
        return self.data[name] if name in self.data else self.looked_up[name].value

    def text(self):
        if not self.derived and not self.looked_up:
            strings = {name: json.dumps(v) if isinstance(v, list) else v for name, v in self.data.items()}
            return config(yaml.safe_dump({"data": strings}), "ConfigMap")
        site = {"kind": "ConfigMap", "name": "site"}
        items = [{"name": n, "resourceRef": dict(site), "fieldPath": f.path} for n, f in self.looked_up.items()]
        sources = {"valuesFrom": [{"downwardAPI": {"items": items}}]} if items else {}
        return config(yaml.safe_dump({"data": self.data, "derived": self.derived} | sources))


def filled(pattern, value_of):
    if sole := PLACEHOLDER.fullmatch(pattern):
        return value_of(sole[1])
    return PLACEHOLDER.sub(lambda match: value_of(match[1]), pattern)


class Model:
    """A package. Each command changes it, and gives the words that should do the same to the files."""

    def __init__(self, chance):
        self.chance, self.numbers = chance, itertools.count(100)
        self.secrets = {"pw", "dsn"}
        site = Field("site.yaml", "region", chance.choice(["", "${a}", "r-${b}"]), self.word())
        self.main = Record("setters.yaml", {name: self.value_for(name) for name in ("a", "b", "c", "pw")})
        self.main.data["zones"] = [self.word()]
        if chance.random() < 0.8:
            self.main.derived = {"url": "${a}/${b}", "link": "to-${url}", "copy": "${c}", "dsn": "pg:${pw}"}
            self.main.derived |= self.some({"places": "${zones}"})
        if self.main.derived and chance.random() < 0.7:
            self.main.looked_up["region"] = site
            self.main.derived |= self.some({"host": "${region}.${c}"})
        sub = Record("sub/setters.yaml", {"b": self.word(), "own": self.word()}, self.some({"inner": "in-${own}"}))
        gadgets = Record("gadgets.yaml", {"c": self.word(), "only": self.word()}, only_kind="Gadget")
        # In the order in which they run.
        self.records = [sub, *chance.choice([[self.main], [self.main, gadgets], [gadgets, self.main]])]
        self.fields = [site, *self.random_fields()]
        self.settle()

    def word(self):
        return f"w{next(self.numbers)}"

    def value_for(self, name):
        return SECRET_WORD * (name in self.secrets) + self.word()

    def some(self, entries):
        return {key: value for key, value in entries.items() if self.chance.random() < 0.6}

    def random_fields(self):
        """Each value has a field that it reaches, since `check` fails on one that is unused."""
        chosen = [("secret.yaml", "${pw}"), ("secret.yaml", "u:${pw}")]
        for record, name in itertools.product(self.records, self.names):
            files = [file for file in RESOURCES if record.reaches(file) and self.suits(file, name)]
            if record.gives(name):
                chosen += [(self.chance.choice(files), whole(name)) for _ in range(self.chance.randint(1, 2))]
        chosen += [(self.chance.choice(["gadget.yaml", "sub/widget.yaml"]), p) for p in ("${a}:${c}", "x-${b}")]
        spare = [Field(file, "spare", "", f"spare{n}") for n, file in enumerate(RESOURCES) if file != "secret.yaml"]
        return [Field(file, f"k{index}", pattern) for index, (file, pattern) in enumerate(chosen)] + spare

    def suits(self, file, name):
        """Any other setter would become secret in the Secret, and a ConfigMap holds no lists."""
        return name in self.secrets if file == "secret.yaml" else file != "site.yaml"

    @property
    def names(self):
        return sorted({name for record in self.records for table in record.tables for name in table})

    def reaching(self, target, name):
        return [r for r in self.records if r.gives(name) and r.reaches(target.file)][-1].value_of(name)

    def settle(self):
        """Gives each field its value. The field that is looked up comes first."""
        for target in self.fields:
            if target.pattern:
                target.value = filled(target.pattern, lambda name, target=target: self.reaching(target, name))

    def secret_texts(self):
        held = (f.value for f in self.fields if f.file == "secret.yaml" or self.secrets.intersection(f.names))
        return set(re.findall(rf"{SECRET_WORD}\w+", " ".join(held)))

    def files(self):
        files = {record.file: record.text() for record in self.records}
        for folder in ("", "sub/"):
            mutators = [
                {"exec": "krm-setters", "configPath": record.file.removeprefix(folder)}
                | ({"selectors": [{"kind": record.only_kind}]} if record.only_kind else {})
                for record in self.records
                if record.folder == folder
            ]
            files[f"{folder}Kptfile"] = KPTFILE + yaml.safe_dump({"pipeline": {"mutators": mutators}})
        for file, (kind, holder) in RESOURCES.items():
            name = file.removesuffix(".yaml").replace("/", "-")
            files[file] = f"apiVersion: v1\nkind: {kind}\nmetadata:\n  name: {name}\n{holder}:\n"
        for target in self.fields:
            marker = f" # kpt-set: {target.pattern}" if target.pattern else ""
            files[target.file] += f"  {target.key}: {json.dumps(target.value)}{marker}\n"
        return files

    def settable(self, type_):
        derived = {name for record in self.records for name in record.derived}
        held = {name: r.value_of(name) for r in self.records for name in self.names if r.gives(name)}
        return [name for name, value in held.items() if isinstance(value, type_) and name not in derived]

    def record(self, name, value):
        giving = [record for record in self.records if record.gives(name)]
        for record in [record for record in giving if not record.folder] or [self.main]:
            record.data[name] = value
        for record in giving:
            if any(whole(name) in text for text in record.derived.values()):
                record.data[name] = value

    def set(self):
        name = self.chance.choice(self.settable(str))
        value = self.value_for(name) if name in self.secrets else self.chance.choice([self.word(), "1.10", "no", "[x]"])
        self.record(name, value)
        return ["set", ".", f"{name}={value}"]

    def add(self):
        if not self.settable(list):
            return self.set()
        name, element = self.chance.choice(self.settable(list)), self.word()
        self.record(name, [*self.main.data[name], element])
        return ["set", ".", f"{name}+={element}"]

    def create(self):
        spare = [target for target in self.fields if not target.pattern and str(target.value).startswith("spare")]
        if not spare:
            return self.set()
        target, name = self.chance.choice(spare), f"n{next(self.numbers)}"
        target.pattern, self.main.data[name] = whole(name), target.value
        return ["create", ".", f"{name}={target.value}"]

    def rename(self):
        old, new = self.chance.choice(self.names), f"n{next(self.numbers)}"
        self.secrets |= {new} if old in self.secrets else set()
        for target in self.fields:
            target.pattern = target.pattern.replace(whole(old), whole(new))
        for record in self.records:
            record.derived = {name: text.replace(whole(old), whole(new)) for name, text in record.derived.items()}
            for table in record.tables:
                if old in table:
                    table[new] = table.pop(old)
        return ["rename", ".", old, new]

    def delete(self):
        """Leaves out a secret that another is derived from, which is refused."""
        inputs = {name for r in self.records for text in r.derived.values() for name in PLACEHOLDER.findall(text)}
        name = self.chance.choice([name for name in self.names if name not in self.secrets & inputs])
        for target in (target for target in self.fields if name in target.names):
            is_last = set(target.names) == {name}
            target.pattern = "" if is_last else target.pattern.replace(whole(name), self.reaching(target, name))
        for record in (record for record in self.records if record.gives(name)):
            value = record.value_of(name)
            for other, text in list(record.derived.items()):
                if set(PLACEHOLDER.findall(text)) == {name}:
                    record.data[other] = record.value_of(other)
                    del record.derived[other]
                elif whole(name) in text:
                    record.derived[other] = text.replace(whole(name), value)
            for table in record.tables:
                table.pop(name, None)
        return ["delete", ".", name]


def run(folder, *words):
    done = folder.run(*words)
    assert SECRET_WORD not in done.out + done.err, words
    return done


def assert_the_fields_agree(folder, model):
    for file, (_, holder) in RESOURCES.items():
        own = [target for target in model.fields if target.file == file]
        assert data(folder[file])[0][holder] == {target.key: target.value for target in own}
        assert re.findall("# kpt-set: (.*)", folder[file]) == [target.pattern for target in own if target.pattern]


def assert_list_agrees(folder, model):
    rows = json.loads(run(folder, "list", ".", "--output", "json").out)
    assert sorted({row["name"] for row in rows}) == model.names
    listed = {(row["name"], f["file"], f["path"]): (f["value"], f["agrees"]) for row in rows for f in row["fields"]}
    assert listed == {
        (name, target.file, target.path): (None if name in model.secrets else model.reaching(target, name), True)
        for target in model.fields
        for name in target.names
    }
    assert run(folder, "list", ".").err == ""


def assert_get_agrees(folder, model, name):
    values = [model.reaching(target, name) for target in model.fields if name in target.names]
    done = cli("get", ".", name, cwd=folder.path)
    if any(value != values[0] for value in values):
        assert (done.code, set(codes(done.err))) == (1, {"values-differ"}), name
    elif values:
        got = data(done.out)[0] if isinstance(values[0], list) else done.out.removesuffix("\n")
        assert (got, done.err) == (values[0], ""), name
    assert SECRET_WORD not in done.err


@pytest.mark.parametrize("seed", range(FUZZ // 10 or 10))
def test_every_command_follows_the_model(folder, seed):
    chance = random.Random(seed)
    model = Model(chance)
    folder.write(model.files())
    for _ in range(7):
        secret_before = model.secret_texts()
        words = chance.choice([model.set, model.set, model.add, model.create, model.rename, model.delete])()
        print(*words)  # Shown if the test fails.
        model.settle()
        # A diff shows unmarked lines too, where a password that has long been replaced is only text.
        diff = folder.run(*words, "--dry-run").out
        assert [text for text in secret_before | model.secret_texts() if text in diff] == []
        run(folder, *words)
        assert_the_fields_agree(folder, model)
        before = folder.files()
        assert run(folder, "apply", ".") == run(folder, "check", ".") == (0, "", "")
        assert folder.files() == before
        assert_list_agrees(folder, model)
        for name in chance.sample(model.names, 3):
            assert_get_agrees(folder, model, name)
