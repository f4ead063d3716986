"""A real API server on loopback answers `cluster-facts`, and judges what is rendered."""

import base64
import json
import time

import pytest

from tests.support import ROOT, cli, config, data, needs, process

pytestmark = [pytest.mark.cluster, needs("etcd", "kube-apiserver", "kubectl", "openssl")]

DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    note: old # kpt-set: ${word}
spec:
  replicas: REPLICAS # kpt-set: ${count}
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels:
        app: web
        version: old # kpt-set: ${word}
    spec:
      automountServiceAccountToken: "true" # kpt-set: ${flag}
      containers:
      - name: web
        image: web:old # kpt-set: web:${word}
        args: [] # kpt-set: ${args}
        env:
        - name: WORD
          value: old # kpt-set: ${word}
      volumes:
      - name: scripts
        configMap:
          name: scripts
          defaultMode: 420 # kpt-set: ${mode}
"""
CRD = """\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: plans.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Plan, plural: plans}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              labels:
                type: object
                additionalProperties: {type: object, additionalProperties: {type: string}}
              ports:
                type: object
                additionalProperties: {type: array, items: {type: integer}}
"""
ROUTES_CRD = """\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: virtualservices.networking.istio.io
spec:
  group: networking.istio.io
  scope: Namespaced
  names: {kind: VirtualService, plural: virtualservices}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
"""
PLAN = """\
apiVersion: example.com/v1
kind: Plan
metadata:
  name: gold
spec:
  labels: {} # kpt-set: ${labels}
  ports: {} # kpt-set: ${ports}
"""


def kubectl(cluster, *words, stdin=""):
    done = process("kubectl", *words, stdin=stdin, env=cluster)
    assert done.code == 0, done.err
    return done.out


def as_accepted(cluster, text):
    return json.loads(kubectl(cluster, "create", "--dry-run=server", "-o", "json", "-f", "-", stdin=text))


def install(cluster, crd):
    kubectl(cluster, "create", "-f", "-", stdin=crd)
    name, deadline = data(crd)[0]["metadata"]["name"], time.monotonic() + 30
    while process("kubectl", "get", name, env=cluster).code and time.monotonic() < deadline:
        time.sleep(0.3)


def test_cluster_facts_feed_the_downward_api(cluster, folder):
    items = "[{name: version, kubernetesVersion: {}}, {name: apis, kubernetesAPIs: {}}]"
    folder.write({"setters.yaml": config(f"valuesFrom:\n- downwardAPI: {{items: {items}}}\n")})
    folder.write({"app.yaml": "version: old # kpt-set: ${version}\napis: [] # kpt-set: ${apis}\n"})
    assert process("krm-setters", "cluster-facts", folder.path, "--context", "test", env=cluster).code == 0
    folder.run("apply", ".")
    (app,) = data(folder["app.yaml"])
    server = json.loads(kubectl(cluster, "version", "-o", "json"))["serverVersion"]
    assert app["version"].split(".")[:2] == [server["major"], server["minor"]]
    assert app["apis"] == kubectl(cluster, "api-versions").split()


def test_an_unknown_context_is_reported(cluster, folder):
    done = process("krm-setters", "cluster-facts", folder.path, "--context", "absent", env=cluster)
    assert (done.code, list(folder.files())) == (1, [".keep"])
    assert "absent" in done.err


@pytest.mark.parametrize("word", ["true", "1.10", "0755", "no", "1e3", "y", "null", "2031-03-09"])
def test_awkward_values_reach_the_server_as_they_were_given(cluster, folder, word):
    folder.write({"app.yaml": DEPLOYMENT})
    folder.run("apply", ".", f"word={word}", "count=3", "flag=no", "mode=0755", f"args=[--word, {word}]")
    accepted = as_accepted(cluster, folder["app.yaml"])
    pod = accepted["spec"]["template"]
    (container,) = pod["spec"]["containers"]
    assert accepted["metadata"]["annotations"]["note"] == pod["metadata"]["labels"]["version"] == word
    assert (container["args"], container["env"][0]["value"]) == (["--word", word], word)
    assert accepted["spec"]["replicas"] == 3
    assert pod["spec"]["automountServiceAccountToken"] is False
    assert pod["spec"]["volumes"][0]["configMap"]["defaultMode"] == 0o755


def test_the_server_refuses_a_string_that_lost_its_quotes(cluster, folder):
    folder.write({"app.yaml": DEPLOYMENT}).run("apply", ".", "word=1.10", "count=3", "flag=no")
    unquoted = folder["app.yaml"].replace('"1.10"', "1.10")
    assert process("kubectl", "create", "--dry-run=server", "-f", "-", stdin=unquoted, env=cluster).code == 1


def test_nested_maps_take_the_types_of_their_crd(cluster, folder):
    install(cluster, CRD)
    folder.write({"crd.yaml": CRD, "plan.yaml": PLAN})
    folder.run("apply", ".", "labels={on: {a: true, b: 1.10}}", "labels.eu.mode=0755", "ports={web: ['80', 443]}")
    assert as_accepted(cluster, folder["plan.yaml"])["spec"] == {
        "labels": {"on": {"a": "true", "b": "1.10"}, "eu": {"mode": "0755"}},
        "ports": {"web": [80, 443]},
    }


def test_the_server_accepts_a_built_stream(cluster):
    install(cluster, ROUTES_CRD)
    kubectl(cluster, "create", "namespace", "shop-prod")
    stream = cli("build", ROOT / "testdata/demo", "env=prod", "version=1.10", "db-password=pâté: #1").out
    items = json.loads(kubectl(cluster, "apply", "-o", "json", "-f", "-", stdin=stream))["items"]
    stored = {item["kind"]: item for item in items}
    assert [item["metadata"]["namespace"] for item in items] == ["shop-prod"] * 6
    assert stored["Deployment"]["metadata"]["labels"] == {"app.kubernetes.io/version": "1.10"}
    assert "server_name prod.shop.example.com;" in stored["ConfigMap"]["data"]["nginx.conf"]
    assert base64.b64decode(stored["Secret"]["data"]["password"]).decode() == "pâté: #1"
