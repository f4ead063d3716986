"""Our verdict on a value is that of a real API server, but for the rows that say otherwise."""

import json
import time

import pytest

from krm_setters.kube.validation import crd_validator
from tests.support import cli, marked, needs, process

pytestmark = [pytest.mark.cluster, needs("etcd", "kube-apiserver", "kubectl", "openssl")]

STRING, INTEGER, NUMBER = {"type": "string"}, {"type": "integer"}, {"type": "number"}
INT_OR_STRING = {"x-kubernetes-int-or-string": True, "anyOf": [INTEGER, STRING]}
UUID = "f47ac10b-58cc-4372-a567-0e02b2c3d479"


def formatted(name):
    return STRING | {"format": name}


def matching(pattern):
    return STRING | {"pattern": pattern}


def map_of(**properties):
    return {"type": "object", "properties": properties}


def list_of(items):
    return {"type": "array", "items": items}


# Each schema, with values that both accept and values that both refuse.
CRD_AGREED = [
    (matching("^a(?i)bc$"), ["aBC"], ["ABC"]),
    (matching(r"^\pL+$"), ["żółw"], ["a1"]),
    (matching("^[[:alpha:]]+$"), ["abc"], ["é", ":]"]),
    (matching(r"\A[a-z]+\z"), ["abc"], ["abc\n"]),
    (matching(r"^[\w-.]+$"), ["a-b.c"], ["a/b", "é", "a\n"]),
    (matching(r"^\Qa.b\E\d$"), ["a.b1"], ["axb1", "a.b٣"]),
    (matching("b"), ["abc"], [""]),
    (STRING | {"not": {"pattern": "^(?i)kube-"}}, ["app"], ["KUBE-system"]),
    (STRING | {"oneOf": [{"pattern": "^a"}, {"pattern": "z$"}]}, ["ab", "yz"], ["az", "m"]),
    (STRING | {"anyOf": [{"pattern": r"^\pN+$"}, {"format": "uuid"}]}, ["12", UUID], ["x"]),
    (STRING | {"oneOf": [{"format": "ipv4"}, {"format": "ipv6"}]}, ["10.0.0.1", "::1"], ["x"]),
    (STRING | {"oneOf": [{"format": "ssn"}, {"format": "isbn"}]}, ["123-45-6789"], []),
    (STRING | {"not": {"format": "email"}}, ["a b@c d"], []),
    (formatted("bsonobjectid"), ["507f1f77bcf86cd799439011"], ["507f"]),
    (formatted("byte"), ["YQ==", "YR==", "+/+/"], ["", "YQ", "YQ==\n", "-_-_", "Y==="]),
    (formatted("cidr"), ["10.0.0.1/8", "010.0.0.0/08", "fd00::/64"], ["10.0.0.0", "10.0.0.0/33", "1.0.0.0/255.0.0.0"]),
    (formatted("date"), ["2024-02-29", "0000-01-01"], ["2023-02-29", "2024-2-9", "20240229", "2024-13-01"]),
    (formatted("date-time"), ["2024-02-29T10:00:00Z", "2024-02-29t10:00:00,5+25:00"], ["2024-02-29T10:00:00"]),
    (formatted("datetime"), ["2024-02-29T23:59:59.123-01:00"], ["2024-02-29", "2024-02-29T23:59:60Z"]),
    (formatted("duration"), ["1h30m", "0", "-1.5s", "1.s", "3 days", "P1D", "1µs"], ["", "10", "1y", "1 month"]),
    (formatted("email"), ["a@b", "Ann <ann@example.com>"], ["ann", "@b", "a@"]),
    (formatted("hexcolor"), ["#fff", "FF0000"], ["#ffff", "red"]),
    (formatted("hostname"), ["example.com", "a-b", "bücher.de", "a$b"], ["", "a_b", "-a", "a-.com", "a.com."]),
    (formatted("ipv4"), ["10.0.0.1", "010.0.0.1", "::ffff:10.0.0.1"], ["10.0.0", "10.0.0.256", "::1"]),
    (formatted("ipv6"), ["::1", "2001:0DB8::1", "::ffff:10.0.0.1"], ["10.0.0.1", "fe80::1%eth0", "00001::"]),
    (formatted("mac"), ["00:1a:2b:3c:4d:5e", "00-1A-2B-3C-4D-5E-6F-70", "001a.2b3c.4d5e"], ["00:1a:2b:3c:4d"]),
    (formatted("uri"), ["/healthz", "*", "https://example.com/a b", "db:5432"], ["", "example.com", "1a:b", "/a\n"]),
    (formatted("uuid"), [UUID, UUID.upper(), UUID.replace("-", "")], [UUID[1:], f"urn:uuid:{UUID}"]),
    (formatted("uuid3"), [UUID.replace("-4", "-3")], [UUID]),
    (formatted("uuid4"), [UUID], [UUID.replace("-a", "-c")]),
    (formatted("uuid5"), [UUID.replace("-4", "-5")], [UUID]),
    *[(formatted(name), ["(? "], []) for name in ("password", "regex", "time", "uri-reference", "Date", "unheard-of")],
    (STRING | {"minLength": 2, "maxLength": 2}, ["é😀"], ["é", "abc", 12]),
    (STRING | {"enum": ["a", "b", "a"]}, ["a", None], ["c"]),
    (STRING | {"enum": []}, ["a"], []),
    (INTEGER, [1.0, 1e18, 2**63 - 1, -(2**63)], [1.5, 2**63, -(2**63) - 1, 1e30, "1", True]),
    (INTEGER | {"format": "int32"}, [2**31], [2**63]),
    (INTEGER | {"minimum": 1, "maximum": 5, "exclusiveMaximum": True}, [1, 4], [0, 5]),
    (INTEGER | {"exclusiveMinimum": True, "maximum": 5}, [-(2**63)], [6]),
    (INTEGER | {"multipleOf": 5}, [10, 10.0], [11]),
    (NUMBER | {"minimum": 0.5, "maximum": 1.5}, [0, 0.5, 1.5], [1.6, 2]),
    (NUMBER | {"multipleOf": 0.1}, [0.3, 0.30000000001], []),
    (NUMBER | {"enum": [1, 2]}, [1, 1.5], []),
    (INT_OR_STRING | {"pattern": "^[0-9]+%$"}, [1, 1.0, 2**31, "5%"], [0.5, 2**63, "5", True]),
    (list_of(STRING) | {"minItems": 1, "maxItems": 2}, [["a"]], [[], ["a", "b", "c"], [None], [1]]),
    (list_of(STRING | {"default": "a"}), [[None]], []),
    (list_of(INT_OR_STRING | {"nullable": True}), [[None, 1, "a"]], [[0.5]]),
    (list_of(STRING | {"nullable": True, "not": {"pattern": "a"}}), [[None]], [["a"]]),
    (map_of(a=STRING), [{"a": None}], [{"a": 1}, "a"]),
    (map_of(a=STRING) | {"required": ["a", "a"]}, [{"a": ""}], [{}, {"a": None}]),
    (map_of(a=STRING | {"nullable": True}) | {"required": ["a"]}, [{"a": None}], [{}]),
    (map_of(a=STRING | {"default": "x"}) | {"required": ["a"], "minProperties": 1}, [{}, {"a": None}], []),
    (map_of(a=STRING | {"default": "x"}) | {"anyOf": [{"required": ["a"]}]}, [{}], []),
    (
        map_of(a=STRING, b=STRING) | {"oneOf": [{"required": ["a"]}, {"required": ["b"]}]},
        [{"a": "x"}, {"a": "x", "b": None}],
        [{}, {"a": "x", "b": "x"}],
    ),
    (map_of(pattern=matching("^a"), format=STRING), [{"pattern": "a", "format": "b"}], [{"pattern": "b"}]),
    ({"type": "object", "additionalProperties": INTEGER, "maxProperties": 1}, [{"a": 1.0, "b": None}], [{"a": "1"}]),
    ({"type": "object", "additionalProperties": False}, [{}], [{"a": 1}]),
    (map_of(a=INTEGER) | {"x-kubernetes-preserve-unknown-fields": True}, [{"b": [None]}], [{"a": "x"}]),
]
# We accept these, knowing that the server refuses them.
CRD_LENIENT = [
    (formatted("creditcard"), "x"),
    (formatted("isbn"), "x"),
    (formatted("isbn10"), "x"),
    (formatted("isbn13"), "x"),
    (formatted("rgbcolor"), "x"),
    (formatted("ssn"), "x"),
    (formatted("duration"), "99999999999999999999h"),
    (formatted("email"), "a b@c d"),
    (formatted("hostname"), "my-host"),
    (formatted("hostname"), "10.0.0.1"),
    (formatted("uri"), "http://a b/%zz"),
    (STRING | {"not": {"format": "ipv4"}}, "10.0.0.1"),
    (STRING | {"oneOf": [{"format": "ipv4"}, {"format": "ipv6"}]}, "::ffff:10.0.0.1"),
    (STRING | {"nullable": True, "enum": ["a"]}, None),
    (STRING | {"x-kubernetes-validations": [{"rule": "self == 'a'"}]}, "b"),
    (NUMBER | {"minimum": 0.5}, 0.2),
    (NUMBER | {"multipleOf": 0.1}, 0.35),
    (NUMBER | {"enum": [1, 2]}, 3),
    (map_of(a=STRING), {"unknown": "x"}),  # Refused because kubectl asks for strict field validation.
]
# We refuse these values of the wrong type, which slip through the server's checks.
CRD_STRICT = [
    (INTEGER, 1.0000000001),
    (formatted("uuid"), ["a list"]),
    (INT_OR_STRING | {"enum": ["A"]}, ord("A")),
]

# Each field is a resource that has VALUE in it.
SECRET = "apiVersion: v1\nkind: Secret\ndata: {key: VALUE}"
BINARY = "apiVersion: v1\nkind: ConfigMap\nbinaryData: {key: VALUE}"
QUOTA = "apiVersion: v1\nkind: ResourceQuota\nspec: {hard: {cpu: VALUE}}"
LEASE = "apiVersion: coordination.k8s.io/v1\nkind: Lease\nspec: {leaseTransitions: VALUE}"
BUDGET = "apiVersion: policy/v1\nkind: PodDisruptionBudget\nspec: {minAvailable: VALUE}"
GRACE = (
    "apiVersion: v1\nkind: PodTemplate\n"
    "template: {spec: {containers: [{name: a, image: a}], terminationGracePeriodSeconds: VALUE}}"
)
# Each field, with YAML that both accept and YAML that both refuse.
BUILTIN_AGREED = [
    (SECRET, ["YQ==", "YR==", '""', r'"YW\r\nJj\n"', r'"YQ=\n="'], ["YQ", "YQ=", "YQ==YQ==", "a-b_", "YW Jj", "===="]),
    (BINARY, ["+/+/"], ["hello"]),
    (QUOTA, ["512Mi", "0.5", "100m", "1e3", '"1E"', '"+.5k"', '"1."', '" 1 "', "Mi", "1_000", "0x1F"], []),
    (QUOTA, [], ['""', "512MB", "1K", "1ki", "1 Gi", "1e", "1e1.5", "1.2.3", "lots", r'"1Gi\n"']),
    (LEASE, ["2147483647", "0x7FFFFFFF", "017777777777"], ["2147483648", "0x80000000", "020000000000", "-2147483649"]),
    (BUDGET, ["2147483647", "50%"], ["2147483648"]),
    (GRACE, ["2147483648", "9223372036854775807"], ["9223372036854775808"]),
]
# We accept these, knowing that the server refuses them.
BUILTIN_LENIENT = [
    (QUOTA, '"0x1F"'),  # The text of a number, but in quotes.
    (QUOTA, "-1"),  # Readable, and against a rule of this one field.
    (LEASE, "-1"),
]


def crd_of(schema):
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    names = {"kind": "Row", "plural": "rows"}
    crd = {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "rows.example.com"},
        "spec": {"group": "example.com", "scope": "Cluster", "names": names, "versions": [version]},
    }
    return json.dumps(crd)


def we_accept_custom(schema, value):
    """Text goes through the command line. Other values go to the validator, since `apply` would convert them first."""
    if schema.get("type") != "string" or not isinstance(value, str):
        return not crd_validator(schema).findings(value)
    resource = f"apiVersion: example.com/v1\nkind: Row\nfield: old {marked('v')}\n"
    return cli("apply", "-", f"v={value}", stdin=f"{crd_of(map_of(field=schema))}\n---\n{resource}").code == 0


def we_accept_builtin(field, spelling):
    text = json.loads(spelling) if spelling.startswith('"') else spelling
    old = '"old"' if spelling.startswith('"') else "old"
    return cli("apply", "-", f"v={text}", stdin=field.replace("VALUE", f"{old} {marked('v')}\n  ")).code == 0


def expectations(agreed, lenient, strict=()):
    """Rows of a subject, a value, whether we accept it, and whether the server does."""
    return [
        *[(subject, value, True, True) for subject, accepted, _ in agreed for value in accepted],
        *[(subject, value, False, False) for subject, _, refused in agreed for value in refused],
        *[(subject, value, True, False) for subject, value in lenient],
        *[(subject, value, False, True) for subject, value in strict],
    ]


def server_accepts(cluster, resources):
    """Whether the server accepts each resource, which is YAML without `metadata`. One call judges them all."""
    stream = "".join(f"---\n{resource}\nmetadata: {{name: row-{index}}}\n" for index, resource in enumerate(resources))
    done = process("kubectl", "create", "--dry-run=server", "-o", "name", "-f", "-", stdin=stream, env=cluster)
    accepted = {line.partition("/")[2] for line in done.out.splitlines()}
    return [f"row-{index}" in accepted for index in range(len(resources))]


def install_crd(cluster, schema):
    done = process("kubectl", "create", "-f", "-", stdin=crd_of(schema), env=cluster)
    assert done.code == 0, done.err
    deadline = time.monotonic() + 30
    while process("kubectl", "get", "rows", env=cluster).code:
        assert time.monotonic() < deadline
        time.sleep(0.3)


def surprises(rows, we_accept, server_verdicts):
    found = []
    for (subject, value, *expected), server in zip(rows, server_verdicts, strict=True):
        ours = we_accept(subject, value)
        if [ours, server] != expected:
            found.append(f"{value!r} in {subject}: we accept it: {ours}, the server does: {server}")
    return found


def test_values_in_a_custom_resource(cluster):
    rows = expectations(CRD_AGREED, CRD_LENIENT, CRD_STRICT)
    install_crd(cluster, map_of(**{f"field{index}": schema for index, (schema, *_) in enumerate(rows)}))
    resources = [
        f"apiVersion: example.com/v1\nkind: Row\nfield{index}: {json.dumps(value, ensure_ascii=False)}"
        for index, (_, value, *_) in enumerate(rows)
    ]
    assert surprises(rows, we_accept_custom, server_accepts(cluster, resources)) == []


def test_values_in_a_builtin_resource(cluster):
    rows = expectations(BUILTIN_AGREED, BUILTIN_LENIENT)
    resources = [template.replace("VALUE", spelling) for template, spelling, *_ in rows]
    assert surprises(rows, we_accept_builtin, server_accepts(cluster, resources)) == []
