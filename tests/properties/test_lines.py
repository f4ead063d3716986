"""Whatever the text and the value, a line marker changes that value and nothing around it."""

import json
import re
import tempfile

import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests.support import Folder, cli, codes, data

PIECES = [*" \t\n\r'\"\\#:;,-=[]{}$&*|/a1é😀\x85\u2028\x7f", "${v}", "$${", "true", "null", "1.10", "\\n", "\\u0041"]
values = st.lists(st.sampled_from(PIECES), max_size=5).map("".join) | st.text(st.characters(codec="utf-8"))
json_values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**53), 2**53) | values,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(values, inner, max_size=3),
    max_leaves=5,
)

WORDS = ["shop", "shop", "shop", "host", "workshop", "${HOME}", "${v}", "é", "- ", ": ", " #", *" \t\"'\\=;.${}"]
lines = st.lists(st.sampled_from(WORDS), max_size=5).map("".join)
texts = st.builds(str.join, st.sampled_from(["\n", "\n", "\r\n"]), st.lists(lines, min_size=1, max_size=4))


def document(text, pattern, style="|"):
    return f"# kpt-set-line: {pattern}\n" + yaml.safe_dump({"k": text}, default_style=style, allow_unicode=True)


def applied(source, value):
    """The string with the value set, which a second run leaves alone. None if it is refused."""
    done = cli("apply", "-", f"v={value}", stdin=source)
    if done.code:
        assert (done.code, done.out) == (1, ""), done
        assert set(codes(done.err)) <= {"type-mismatch", "line-marker"}, done
        return None
    assert cli("apply", "-", f"v={value}", stdin=done.out)[:2] == (0, done.out)
    return data(done.out)[0]["k"]


@given(texts, texts, st.sampled_from(["|", "|", ">", '"', "'"]))
def test_create_then_apply_changes_no_byte_of_any_string(first, second, style):
    strings = {"name": "shop", "conf": first, "args": ["-c", second]}
    source = yaml.safe_dump(strings, default_style=style, allow_unicode=True)
    with tempfile.TemporaryDirectory() as path:
        folder = Folder(path).write({"app.yaml": source})
        folder.run("create", ".", "v=shop")
        created = folder["app.yaml"]
        assert data(created) == [strings]
        assert folder.run("apply", ".").out == ""
        assert folder["app.yaml"] == created
        # The markers hold for another value too, and lead back.
        folder.run("set", ".", "v=mall")
        assert data(folder["app.yaml"].replace("mall", "shop")) == [strings]
        folder.run("set", ".", "v=shop")
        assert data(folder["app.yaml"]) == [strings]


@given(values, st.sampled_from(["|", '"']))
def test_a_json_string_parses_to_the_given_value(value, style):
    source = document('{\n  "url": "//old",\n  "z": 1\n}\n', '"url": "//${v}",', style)
    text = applied(source, value)
    assert json.loads(text) == {"url": f"//{value}", "z": 1}
    assert text.count("\n") == 4


@given(json_values)
def test_a_bare_json_value_parses_to_the_given_value(value):
    source = document('{\n  "a": 0,\n  "z": 1\n}\n', '"a": ${v},')
    assert json.loads(applied(source, json.dumps(value))) == {"a": value, "z": 1}


@given(values)
def test_any_other_bare_value_is_refused_in_json(value):
    text = applied(document('{\n  "a": 0,\n  "z": 1\n}\n', '"a": ${v},'), value)
    assert text is None or json.loads(text) == {"a": json.loads(value), "z": 1}


@given(st.lists(json_values, max_size=3))
def test_the_json_filter_parses_to_the_given_value(value):
    # An argument is YAML, which has no escapes in pairs.
    as_yaml = re.sub("[^ -~]", lambda char: f"\\U{ord(char[0]):08x}", json.dumps(value, ensure_ascii=False))
    assert json.loads(applied("k: old # kpt-set: ${v|json}\n", as_yaml)) == value


@given(values, st.sampled_from(["host ${v};", "host=${v}", "${v} host", 'echo "${v}" host', "echo '${v}' host"]))
def test_a_value_never_adds_a_line_or_ends_quotes(value, pattern):
    text = applied(document(f"begin\n  {pattern.replace('${v}', 'old')}\nend\n", pattern), value)
    if text is None:
        assert not value.isalnum()
        return
    line = pattern.replace("${v}", value)
    assert re.split("[\n\r\v\f\x85\u2028\u2029]", text) == ["begin", f"  {line}", "end", ""]
    if pattern.startswith("echo"):
        assert re.fullmatch(r"""echo ("([^"\\]|\\.)*"|'[^']*') host""", line)


# PyYAML, the judge here, has a type of its own for a bare `=`.
@given(values.filter(lambda value: value != "="), st.sampled_from(["a: ${v}", "a: x${v}x", 'a: "${v}"', "a: '${v}'"]))
def test_a_yaml_text_holds_the_given_value_or_is_refused(value, pattern):
    text = applied(document(f"{pattern.replace('${v}', 'old')}\nz: 1\n", pattern), value)
    if text is None:
        assert not re.fullmatch("a+", value)
    else:
        assert data(text) == [{"a": f"x{value}x" if "x" in pattern else value, "z": 1}]
