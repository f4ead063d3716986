"""Random documents in every style that people write, with markers, new values, and the data that must come out."""

import json

WORDS = ["a", "web", "x-1", "two words", "é😀", "1.10", "no", "0755", "k: v", "a,b", "# c", "", "it's", "l1\nl2\n"]
WORDS += [
    "l1\nl2",
    " lead\nx\n",
    "\nfirst\n",
    "keep\n\n",
    "tab\there\nand\n",
    "- dash",
    "${HOME}",
    "2031-03-09",
    "http://h:80/p",
]
PLAIN = {"a", "web", "x-1", "two words", "é😀"}


def random_value(chance, depth=2, kind=None, scalars=(str, str, int, bool)):
    kind = kind or chance.choice([*scalars, list, dict] if depth else scalars)
    if kind is list:
        return [random_value(chance, depth - 1, None, scalars) for _ in range(chance.randrange(4))]
    if kind is dict:
        keys = chance.sample("abcde", chance.randrange(4))
        return {key: random_value(chance, depth - 1, None, scalars) for key in keys}
    return chance.choice({str: WORDS, int: [0, 7, 8080], bool: [True, False]}[kind])


def value_for(old, chance, depth=2):
    """A value of the old one's type. Where a string such as "1.10" stood, a number would become a string too."""
    has_lookalikes = any(f'"{word}"' in json.dumps(old) for word in ("1.10", "no", "0755", "", "2031-03-09"))
    scalars = (str,) if has_lookalikes else (str, str, int, bool)
    return random_value(chance, depth, None if old is None else type(old), scalars)


def flow(value):
    if isinstance(value, list):
        return "[" + ", ".join(map(flow, value)) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {flow(item)}" for key, item in value.items()) + "}"
    return value if isinstance(value, str) and value in PLAIN else json.dumps(value, ensure_ascii=False)


class Sample:
    """`text` holds `old` under `spec`. Applying `values` to it must give `expected`."""

    def __init__(self, chance, prefix="s", marked=0.4, tidy=False):
        """A `tidy` sample leaves out what kpt garbles before any function sees it."""
        self.chance, self.prefix, self.marked, self.tidy = chance, prefix, marked, tidy
        self.step, self.dash = chance.choice([(2, 0), (2, 2), (4, 4), (3, 1)])
        self.values, self.kept_comments, self.count = {}, [], 0
        self.old = {key: chance.choice([random_value(chance, 3)] * 5 + [None]) for key in "pqrs"}
        lines, self.expected = self.block(self.old, self.step, False)
        self.text = "spec:\n" + "\n".join(lines) + "\n"

    def note(self, is_replaced):
        self.count += 1
        comment = f"# note {self.prefix}{self.count}."
        self.kept_comments += [] if is_replaced else [comment]
        return comment

    def block(self, value, column, is_replaced):
        lines, expected = [], type(value)()
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if self.chance.random() < 0.15 and lines:
                lines += [""] * self.chance.randrange(2) + [" " * column + self.note(is_replaced)]
            entry, new = self.entry(f"{key}:" if isinstance(value, dict) else "-", item, column, is_replaced)
            lines += entry
            if isinstance(value, dict):
                expected[key] = new
            else:
                expected.append(new)
        return lines, expected

    def entry(self, label, item, column, is_replaced):
        chance, is_element = self.chance, label == "-"
        is_block = isinstance(item, list | dict) and item and chance.random() < 0.7
        comment, new = "", item
        if chance.random() < self.marked and not (is_block and is_element):
            name = f"{self.prefix}{len(self.values)}"
            self.values[name] = new = value_for(item, chance)
            if is_element and new == "- dash":
                self.values[name] = new = "dash"  # It would be a list.
            comment = f"# kpt-set: ${{{name}}}"
        elif chance.random() < 0.15 and not (is_block and is_element):
            comment = self.note(is_replaced)
        is_marked = "kpt-set" in comment
        head, body = flow(item), []
        if is_block:
            inner = 2 if is_element else self.dash if isinstance(item, list) else self.step
            body, expected = self.block(item, column + inner, is_replaced or is_marked)
            head, new = "", new if is_marked else expected
            if is_element:
                return [" " * column + "- " + body[0].lstrip(), *body[1:]], new
        elif item is None:
            head = chance.choice(["", "", "null", "~"])
        elif isinstance(item, str) and item.startswith("l1") and chance.random() < 0.8:
            head, body = "|" if item.endswith("\n") else "|-", [" " * (column + 2) + line for line in item.split()]
        elif isinstance(item, str) and item.isprintable() and chance.random() < 0.2:
            head = "'" + item.replace("'", "''") + "'"
        if not self.tidy and chance.random() < 0.1:
            self.count += 1
            head = f"&a{self.count} {head}".strip()
        gap = " " if self.tidy else chance.choice([" ", " ", "   ", "\t" if head else " "])
        return [" " * column + f"{label} {head}".strip() + (gap + comment if comment else ""), *body], new

    def config_lines(self):
        return "".join(f"  {name}: {flow(value)}\n" for name, value in self.values.items())
