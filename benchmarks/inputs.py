"""Realistic inputs of any size. Names and values differ from resource to resource, so that no cache flatters a run."""

import random
import textwrap
from collections.abc import Iterator
from pathlib import Path

_DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {name}
  namespace: team-{team}<namespace>
  labels:
    app.kubernetes.io/name: {name}
    app.kubernetes.io/part-of: shop
{annotations}spec:
  replicas: {count}<replicas>
  selector:
    matchLabels:
      app.kubernetes.io/name: {name}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: {name}
    spec:
      serviceAccountName: {name}
      containers:
      - name: server
        image: registry.example.com/{name}:1.{count}.{team}<image>
        args: [--port=8080, --log-format=json]
        env:
        # The sidecar reads this one too.
        - name: LOG_LEVEL
          value: info<level>
        - name: UPSTREAM
          value: "http://{name}.svc:8080"
        ports:
        - containerPort: 8080
        resources:
          requests:
            cpu: {count}00m
            memory: 256Mi
"""
_SERVICE = """\
apiVersion: v1
kind: Service
metadata:
  name: {name}
  namespace: team-{team}<namespace>
{annotations}spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: {name}
  ports:
  - name: http
    port: 80{count}<port>
    targetPort: 8080
"""
_CONFIG_MAP = """\
apiVersion: v1
kind: ConfigMap
metadata:
  name: {name}
  namespace: team-{team}<namespace>
{annotations}data:
  level: info<level>
  region: eu-west-{count}<region>
  server.conf: |
    listen 8080;
    server_name {name}.example.com;
    location /healthz {{ return 200; }}
"""
_BUCKET = """\
apiVersion: storage.example.com/v1beta1
kind: Bucket
metadata:
  name: proj-{team}-{name}<bucket>
  namespace: team-{team}<namespace>
{annotations}spec:
  location: eu-west-{count}<region>
  versioning:
    enabled: true
  lifecycleRules:
  - action:
      type: Delete
    condition:
      age: {count}0
"""
_ANNOTATIONS = """\
  annotations:
    config.kubernetes.io/index: '0'
    config.kubernetes.io/path: '{name}.yaml'
    internal.config.kubernetes.io/index: '0'
    internal.config.kubernetes.io/package-path: '/src/shop'
    internal.config.kubernetes.io/path: '{name}.yaml'
    internal.config.kubernetes.io/seqindent: 'compact'
    internal.config.kubernetes.io/annotations-migration-resource-id: '{number}'
    internal.config.kubernetes.io/id: '{number}'
    config.k8s.io/id: '{number}'
"""
_PATTERNS = {
    "namespace": "${namespace}",
    "replicas": "${replicas}",
    "image": "registry.example.com/NAME:${tag}",
    "level": "${level}",
    "port": "${port}",
    "region": "${region}",
    "bucket": "${project}-NAME",
}
VALUES = {
    "namespace": "shop-prod",
    "replicas": "12",
    "tag": "2.4.1",
    "level": "warning",
    "port": "8443",
    "region": "us-east-2",
    "project": "acme-prod",
}
KPTFILE = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: shop\n"


def resources(marked_every: int = 1, annotated: bool = False, setters: int = 0) -> Iterator[str]:
    """Without end. A marked one has three markers on average. `setters` spreads `level` over that many names."""
    chance = random.Random(1)
    number = 0
    while True:
        name = f"{chance.choice(('cart', 'search', 'billing', 'catalog'))}-{number}"
        annotations = _ANNOTATIONS.format(name=name, number=number) if annotated else ""
        template = chance.choice((_DEPLOYMENT, _SERVICE, _CONFIG_MAP, _BUCKET))
        text = template.format(
            name=name, team=chance.randrange(500), count=chance.randrange(1, 10), annotations=annotations
        )
        for slot, pattern in _PATTERNS.items():
            pattern = f"${{level-{number % setters}}}" if setters and slot == "level" else pattern.replace("NAME", name)
            is_marked = marked_every and number % marked_every == 0
            text = text.replace(f"<{slot}>", f" # kpt-set: {pattern}" if is_marked else "")
        yield text
        number += 1


def config_map(values: dict[str, str]) -> str:
    data = "".join(f'  {name}: "{value}"\n' for name, value in values.items())
    return f"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: setters\ndata:\n{data}"


def resource_list(items: list[str], config: str) -> str:
    body = "".join("- " + textwrap.indent(item, "  ")[2:] for item in items)
    head = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\n"
    return f"{head}items:\n{body}functionConfig:\n{textwrap.indent(config, '  ')}"


def take(stream: Iterator[str], size: int) -> list[str]:
    """As many as make `size` bytes once they are indented as items."""
    items = []
    while size > 0:
        items.append(item := next(stream))
        size -= len(item) + 2 * item.count("\n")
    return items


def widget(spec: str) -> str:
    return f"apiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: w\nspec:\n{spec}"


def write_tree(root: Path, files: int, marked: bool = True) -> None:
    """A package with one resource to a file, and fifty files to a folder."""
    for number, text in zip(range(files), resources(int(marked)), strict=False):
        path = root / f"group-{number // 50}" / f"resource-{number}.yaml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    mutators = "pipeline:\n  mutators:\n  - exec: krm-setters\n    configPath: setters.yaml\n"
    (root / "Kptfile").write_text(KPTFILE + mutators * marked)
    if marked:
        (root / "setters.yaml").write_text(config_map(VALUES))


def write_old_tree(root: Path, files: int) -> None:
    """The same package as kpt 0.x had it."""
    write_tree(root, files, marked=False)
    for path in root.glob("*/*.yaml"):
        path.write_text(path.read_text().replace(": info\n", ': info # {"$kpt-set":"level"}\n'))
    definition = "    io.k8s.cli.setters.level:\n      x-k8s-cli: {setter: {name: level, value: info}}\n"
    (root / "Kptfile").write_text(KPTFILE.replace("/v1", "/v1alpha1") + f"openAPI:\n  definitions:\n{definition}")
