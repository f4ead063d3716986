"""Starts a real API server on loopback."""

import json
import secrets
import socket
import subprocess
import time
from contextlib import ExitStack

import pytest

from tests.support import process


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """The environment in which kubectl reaches the server, by the context `test`."""
    home, token = tmp_path_factory.mktemp("cluster"), secrets.token_hex()
    client, peer, api = free_ports(3)
    assert process("openssl", "genrsa", "-out", home / "key.pem", "2048").code == 0
    (home / "tokens").write_text(f"{token},admin,1,system:masters\n")
    server = {"server": f"https://127.0.0.1:{api}", "certificate-authority": str(home / "apiserver.crt")}
    kubeconfig = {
        "clusters": [{"name": "test", "cluster": server}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    (home / "kubeconfig").write_text(json.dumps(kubeconfig))
    store = f"http://127.0.0.1:{client}"
    commands = [
        f"etcd --listen-client-urls={store} --advertise-client-urls={store} --listen-peer-urls=http://127.0.0.1:{peer}",
        f"kube-apiserver --etcd-servers={store} --bind-address=127.0.0.1 --advertise-address=127.0.0.1"
        f" --secure-port={api} --cert-dir=. --token-auth-file=tokens --endpoint-reconciler-type=none"
        " --service-account-key-file=key.pem --service-account-signing-key-file=key.pem --service-account-issuer=test"
        " --service-cluster-ip-range=10.0.0.0/24",
    ]
    env = {"KUBECONFIG": str(home / "kubeconfig"), "KUBECACHEDIR": str(home / "cache")}
    with ExitStack() as stack, open(home / "log", "wb") as log:
        for command in commands:
            running = stack.enter_context(subprocess.Popen(command.split(), cwd=home, stdout=log, stderr=log))
            stack.callback(running.kill)
        deadline = time.monotonic() + 90
        while process("kubectl", "get", "namespace", "default", env=env).code:
            assert time.monotonic() < deadline, (home / "log").read_text()
            time.sleep(0.3)
        yield env
