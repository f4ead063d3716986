"""Secrets that only a key, a flag or a URL gives away, and the harmless values beside them."""

import pytest

from tests.support import cli, config, config_map

SECRET = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n"
POD = "apiVersion: v1\nkind: Pod\nspec:\n  containers:\n  - name: a\n"


@pytest.mark.parametrize(
    ("fields", "record", "argument"),
    [
        ("env:\n- name: DB_PASSWORD\n  value: a # kpt-set: ${x}\n", "", "x=HUSH"),
        ("# kpt-set-line: password = ${x}\nk: |\n  password = a\n", "", "x=HUSH"),
        ("k: --token=a # kpt-set: --token=${x}\n", "", "x=HUSH"),
        ("env:\n- value: a # kpt-set: ${x}\n  name: DB_PASSWORD\n", "", "x=HUSH"),
        ("args:\n- --password\n- a # kpt-set: ${x}\n", "", "x=HUSH"),
        ("k: a # kpt-set: ${x}\n", "", "x=pg://app:HUSH@db"),
        ("k: a # kpt-set: ${x}\n", "", "x=pg://app:a/HUSH@db"),
        ("k: run --password a # kpt-set: run --password ${x}\n", "", "x=HUSH"),
        ("# kpt-set-line: <password>${x}</password>\nk: <password>a</password>\n", "", "x=HUSH"),
        ("# kpt-set-line: 'password' => '${x}',\nk: |\n  'password' => 'a',\n", "", "x=HUSH"),
        ("# kpt-set-line: value: ${x}\nk: |\n  - name: DB_PASSWORD\n    value: a\n", "", "x=HUSH"),
        ("# kpt-set-line: - value: ${x}\nk: |\n  - value: a\n    name: DB_PASSWORD\n", "", "x=HUSH"),
        ("k: a # kpt-set: ${y}\nenv:\n- name: TOKEN\n  value: HUSH # kpt-set: ${x\n", "data: {x: HUSH}\n", "y=b"),
        ("k: a # kpt-set: ${y}\n", "data: {x: HUSH}\nderived: {u: 'pg://app:${x@db'}\n", "y=b"),
        (POD + "    env: [] # kpt-set: ${x}\n", "", "x+={name: DB_PASSWORD, value: [HUSH]}"),
        ("k: a # kpt-set: ${x}\n", "", 'x={"apiKey":"HUSH"}'),
        ("k: {} # kpt-set: ${x}\n", "", "x={host: pg, password: HUSH}"),
        ("k: {} # kpt-set: ${x}\n", "", "x+={password: HUSH}"),
        ("k: [] # kpt-set: ${x}\n", "", "x+={name: DB_PASSWORD, value: HUSH}"),
        ("k: [] # kpt-set: ${x}\n", "", "x=- value: HUSH\n  name: DB_PASSWORD\n"),
        ("k: [] # kpt-set: ${x}\n", "", "x=[--token=HUSH]"),
        ("k: [] # kpt-set: ${x}\n", "", "x=[--api-key, HUSH]"),
        ("password: HUSH # kpt-set: ${x\nk: a # kpt-set: ${y}\n", "data: {x: HUSH}\n", "y=b"),
        (SECRET + "stringData: {} # kpt-set: ${x}\n", "", "x={a: b,HUSH}"),
        ("k: a # kpt-set: ${token}\n", "data: {token: {HUSH}}\n", "token=a"),
        ("k: a # kpt-set: ${x}\n", "schema: {properties: {x: {format: password, enum: [HUSH]}}}\n", "x=b"),
        ("k: a # kpt-set: ${token}\n", "data:\n  # token: HUSH\n  token: a\n", "token=b"),
    ],
)
@pytest.mark.parametrize("command", ["list", "check", "apply"])
def test_a_secret_is_not_printed(folder, command, fields, record, argument):
    folder.write({"a.yaml": fields} | ({"setters.yaml": config(record)} if record else {}))
    done = cli(command, ".", argument, cwd=folder.path)
    assert done.out + done.err
    assert "HUSH" not in done.out + done.err


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("a", "external-secret:v1"),
        ("a", "oci://registry:5000/app@sha256:abc"),
        ("[{secret: {secretName: a}}]", "[{name: tls, secret: {secretName: b}}]"),
        ("[]", "[--token-ttl=1h, --secret-name, db]"),
        ("[]", "[{name: A, value: b}, {name: DB_PASSWORD, valueFrom: {secretKeyRef: {name: db-secret}}}]"),
    ],
)
def test_a_value_that_only_mentions_a_secret_is_shown(folder, field, value):
    folder.write({"a.yaml": f"k: {field} # kpt-set: ${{x}}\n"})
    assert value in folder.run("apply", ".", f"x={value}").out


@pytest.mark.parametrize("values", ["dsn: {}\n", config_map("dsn: {}\n")], ids=["plain", "ConfigMap"])
def test_diff_hides_a_secret_in_a_file_of_values(folder, values):
    for name in "ab":
        secret = SECRET + "stringData:\n  k: unset # kpt-set: ${dsn}\n"
        folder.write({f"{name}/s.yaml": secret, f"{name}/prod.yaml": values.format(f"{name}HUSH")})
    shown = folder.run("diff", "a", "b", code=1).out
    assert ("dsn: (hidden)" in shown, "HUSH" in shown) == (True, False)


@pytest.mark.parametrize(
    "beside",
    [
        "credentials: {aws: HUSH}\n",
        "password: [HUSH]\n",
        "# password: HUSH\n",
        "# kpt-set-line: pg://app:HUSH@${host}\nurl: pg://app:HUSH@db\n",
        "# kpt-set-line: psql --password HUSH ${host}\nrun: psql --password HUSH db\n",
        "stringData: {k: {HUSH}}\n",
    ],
)
def test_the_context_of_a_diff_shows_no_secret(folder, beside):
    shown = folder.write({"a.yaml": "k: a # kpt-set: ${x}\n" + beside}).run("apply", ".", "x=b", "--dry-run").out
    assert ("+k: b" in shown, "(hidden)" in shown, "HUSH" in shown) == (True, True, False)


@pytest.mark.parametrize("record", [None, config_map, config])
def test_only_the_password_of_a_map_is_hidden_elsewhere(folder, record):
    text = "db: {host: postgres, tls: true, password: longHUSH} # kpt-set: ${db}\n"
    text += "image: postgres:16 # kpt-set: ${image}\ncopy: x-longHUSH # kpt-set: ${copy}\n"
    text += "automountServiceAccountToken: true # kpt-set: ${mounts}\n"
    folder.write({"a.yaml": text})
    if record:
        folder.write({"setters.yaml": record("{}" if record is config_map else "data: {}")}).run("adopt", ".")
    listed = {line.split()[0]: line.split()[1] for line in folder.run("list", ".").out.splitlines()[1:]}
    assert listed == {"copy": "(hidden)", "db": "(hidden)", "image": "postgres:16", "mounts": "true"}
    shown = folder.run("apply", ".", "mounts=false", "--dry-run").out
    assert ("image: postgres:16" in shown, "Token: true" in shown, "HUSH" in shown) == (True, True, False)


@pytest.mark.parametrize("call", ["adopt . token=HUSH", "get . token=HUSH", "apply . --set-file token=HUSH"])
def test_a_wrong_call_does_not_repeat_a_secret(folder, call):
    assert "HUSH" not in folder.write({"a.yaml": "k: a # kpt-set: ${token}\n"}).refuses(*call.split())
