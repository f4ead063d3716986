"""Line markers: a line of any text is a field in every command."""

import json

import pytest

from tests.support import cli, codes, config_map, data, filtered

HEAD = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: proxy\ndata:\n"
APP = (
    HEAD
    + """\
  host: dev.example.com # kpt-set: ${host}
  # The proxy's settings.
  # kpt-set-line: server_name ${host};
  # kpt-set-line: auth ${token};
  nginx.conf: |
    server {
      server_name dev.example.com;
      auth old-secret;
    }
    server_name dev.example.com;
"""
)
RECORD = config_map("host: dev.example.com\ntoken: old-secret\n")


@pytest.fixture
def proxy(folder):
    return folder.write({"app.yaml": APP, "setters.yaml": RECORD})


def block(text, *patterns):
    markers = "".join(f"# kpt-set-line: {pattern}\n" for pattern in patterns)
    return f"{markers}k: |\n" + "".join(f"  {line}\n" for line in text.splitlines())


def refusal(text, *arguments):
    done = cli("apply", "-", *arguments, stdin=text)
    assert (done.code, done.out) == (1, "")
    return done.err


@pytest.mark.parametrize(
    "text",
    [
        "# kpt-set-line: host ${v};\nk: |+\n  a\n  \thost old;  \n\nz: 1\n",
        "# kpt-set-line: host ${v};\r\nk: |-\r\n  a\r\n  host old;\r\n",
        '# kpt-set-line: host ${v};\nk: "a\\r\\nhost old;\\r\\n"\n',
        "# kpt-set-line: host ${v};\nk: host old;\n",
        "k:\n- a\n# kpt-set-line: host ${v};\n- |\n  host old;\n",
        "k: {\n  # kpt-set-line: host ${v};\n  a: 'host old;',\n}\n",
        "# kpt-set-line: ${v} # $${HOME}\nk: |\n  a;\n  old # ${HOME}\n",
    ],
)
def test_only_the_value_changes(text):
    assert filtered(text, "v=new").out == text.replace("old", "new")


@pytest.mark.parametrize(
    "text",
    [
        block("port 80;", "host ${v};"),
        block("my host old;", "host ${v};"),
        block("host a;\nhost b;", "host ${v};"),
        block("host old;", "host ${v};", "${v} old;"),
        "# kpt-set-line: host ${v};\nk: [a]\n",
    ],
)
def test_a_marker_without_a_line_of_its_own_is_an_error(text):
    assert "line-marker" in codes(refusal(text, "v=new"))


@pytest.mark.parametrize(
    ("text", "pattern", "value", "reason"),
    [
        ("host old;", "host ${v};", "a;\nroot /", "line break"),
        ('echo "old"', 'echo "${v}"', 'a"b', "quotes"),
        ('echo "old"', 'echo "${v}"', "a\\", "quotes"),
        ("echo 'old'", "echo '${v}'", "it's", "quotes"),
        ("mysql -p'old'", "mysql -p'${v}'", "it's", "quotes"),
        ('{"port": 80}', '{"port": ${v}}', "http", "JSON"),
        ('{"port": 80}', '{"port": ${v}}', '1, "admin": true', "JSON"),
        ("host: old", "host: ${v}", "true", "kpt-set-inside"),
        ("host: old", "host: ${v}", "a #b", "kpt-set-inside"),
        ("host: old", "host: ${v}", " a", "kpt-set-inside"),
        ("host: old", "host: ${v}", "[a]", "kpt-set-inside"),
    ],
)
def test_a_value_that_would_not_stay_a_value_is_refused(text, pattern, value, reason):
    assert reason in refusal(block(text, pattern), f"v={value}")


def test_list_counts_and_locates_each_line(proxy):
    host, token = json.loads(proxy.run("list", ".", "-o", "json").out)
    assert [(field["line"], field["value"]) for field in host["fields"]] == [
        (n, "dev.example.com") for n in (6, 12, 15)
    ]
    assert (host["count"], token["secret"], token["fields"][0]["value"]) == (3, True, None)


def test_get_reads_a_line():
    assert cli("get", "-", "v", stdin=block('{"a": "x\\"y"}', '{"a": "${v}"}')).out == 'x"y\n'


def test_set_and_its_dry_run(proxy):
    diff = proxy.run("set", ".", "host=prod.example.com", "--dry-run").out
    assert ("+      server_name prod.example.com;\n" in diff, "old-secret" in diff) == (True, False)
    assert proxy["app.yaml"] == APP
    proxy.run("set", ".", "host=prod.example.com")
    assert proxy["app.yaml"] == APP.replace("dev.", "prod.")


def test_check_finds_an_edited_line_and_adopt_takes_it(proxy):
    proxy.run("check")
    said = proxy.write({"app.yaml": APP.replace("server_name dev", "server_name prod")}).refuses("check")
    assert ("app.yaml:12:" in said, "app.yaml:15:" in said) == (True, True)
    proxy.run("adopt", ".")
    assert (proxy["app.yaml"], proxy["setters.yaml"]) == (APP.replace("dev.", "prod."), RECORD.replace("dev.", "prod."))


@pytest.mark.parametrize("words", ["check", "apply .", "set . host=x", "adopt .", "build .", "diff . ."])
def test_a_line_that_has_gone_is_an_error(proxy, words):
    said = proxy.write({"app.yaml": APP.replace("server_name dev", "name dev")}).refuses(*words.split())
    assert "app.yaml:8:" in said
    assert "line-marker" in codes(said)


def test_rename_and_delete_change_only_the_markers(proxy):
    proxy.run("rename", ".", "host", "domain")
    assert proxy["app.yaml"] == APP.replace("${host}", "${domain}")
    proxy.run("delete", ".", "domain")
    unmarked = APP.replace(" # kpt-set: ${host}", "").replace("  # kpt-set-line: server_name ${host};\n", "")
    assert proxy["app.yaml"] == unmarked


def test_delete_leaves_its_value_in_a_shared_pattern(folder):
    folder.write({"app.yaml": block('{"url": "a\\"b:80"}', '{"url": "${host}:${port}"}')}).run("delete", ".", "host")
    assert folder["app.yaml"] == block('{"url": "a\\"b:80"}', '{"url": "a\\"b:${port}"}')


def test_diff_explains_a_line_by_its_setter(proxy):
    proxy.run("build", ".", "host=prod.example.com", "token=new-secret", "--to", "../prod")
    expected = "host: dev.example.com -> prod.example.com\ntoken: (hidden)\n"
    assert proxy.run("diff", ".", "../prod", code=1).out == expected
    shown = proxy.write({"app.yaml": APP.replace("server {", "http {")}).run("diff", ".", "../prod", code=1).out
    assert ("-    http {\n+    server {\n" in shown, "-secret" in shown) == (True, False)


@pytest.mark.parametrize("words", ["set .", "set . --dry-run", "set . -o json", "check", "list . -o json"])
@pytest.mark.parametrize("value", ["new-secret", "new-secret\nmore"])
def test_a_secret_in_a_line_is_not_shown(proxy, words, value):
    done = cli(*words.split(), f"token={value}", cwd=proxy.path)
    assert "app.yaml" in done.out + done.err
    assert "-secret" not in done.out + done.err


def test_create_writes_line_markers(folder):
    plain = HEAD + "  # The proxy.\n  conf: |\n    server_name dev.example.com;\n    return dev.example.com$${uri};\n"
    diff = folder.write({"app.yaml": plain}).run("create", ".", "host=dev.example.com", "--dry-run").out
    assert ("+  # kpt-set-line: server_name ${host};\n" in diff, folder["app.yaml"]) == (True, plain)
    folder.run("create", ".", "host=dev.example.com")
    assert folder.run("create", ".", "host=dev.example.com").out == ""
    folder.run("set", ".", "host=prod.example.com")
    folder.run("delete", ".", "host")
    assert folder["app.yaml"] == plain.replace("dev.", "prod.")


def test_create_leaves_a_line_that_no_pattern_picks_out(folder):
    folder.write({"app.yaml": HEAD + "  host: dev\n  conf: |\n    allow dev;\n    allow office;\n"})
    assert codes(folder.run("create", ".", "env=dev").err) == ["not-marked"]
    assert "kpt-set-line" not in folder["app.yaml"]


def test_create_marks_inside_a_string_that_asks_for_it(folder):
    text = HEAD + "  values.yaml: | # kpt-set-inside\n    env: dev\n"
    folder.write({"app.yaml": text}).run("create", ".", "env=dev")
    folder.run("set", ".", "env=no")
    assert data(folder["app.yaml"])[0]["data"] == {"values.yaml": 'env: "no" # kpt-set: ${env}\n'}


@pytest.mark.parametrize(("old", "value", "new"), [("proxy = p", "", "proxy ="), ("proxy =", "p", "proxy = p")])
def test_the_last_value_of_a_line_may_be_empty(old, value, new):
    before, after = (block(f"[net]\n{line}\nno_proxy =\n", "proxy = ${v}") for line in (old, new))
    assert filtered(before, f"v={value}").out == after


def test_a_json_line_holds_its_value_however_that_is_escaped(folder):
    text = block('{\n  "msg": "a\\u0026b\\/\\u00e9"\n}\n', '"msg": "${msg}"')
    folder.write({"a.yaml": text}).run("adopt", ".")
    assert (folder.run("get", ".", "msg").out, folder["a.yaml"]) == ("a&b/é\n", text)
    folder.run("check", ".")
