#!/usr/bin/env python3
"""Run a command while an empty Kubernetes API server listens on 127.0.0.1, named by $KUBECONFIG."""

import contextlib
import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        probes = [stack.enter_context(socket.socket()) for _ in range(count)]
        for probe in probes:
            probe.bind(("127.0.0.1", 0))
        ports = [probe.getsockname()[1] for probe in probes]
    return ports


def main() -> int:
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as stack:
        folder = Path(name)
        client, peer, port = free_ports(3)
        store, peers = f"http://127.0.0.1:{client}", f"http://127.0.0.1:{peer}"
        token = secrets.token_hex()
        (folder / "tokens").write_text(f"{token},tester,1,system:masters\n")
        (folder / "config").write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": {
                "server": f"https://127.0.0.1:{port}", "certificate-authority": "apiserver.crt"}}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}]}))
        subprocess.run(["openssl", "genrsa", "-out", folder / "key", "2048"], check=True,
                       capture_output=True)

        log = stack.enter_context((folder / "log").open("w"))
        servers = []
        for command in (
            ["etcd", "--data-dir=etcd", "--unsafe-no-fsync", f"--listen-client-urls={store}",
             f"--advertise-client-urls={store}", f"--listen-peer-urls={peers}",
             f"--initial-advertise-peer-urls={peers}", f"--initial-cluster=default={peers}"],
            ["kube-apiserver", f"--etcd-servers={store}", f"--secure-port={port}", "--cert-dir=.",
             "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
             "--endpoint-reconciler-type=none", "--token-auth-file=tokens",
             "--service-cluster-ip-range=10.0.0.0/24", "--service-account-issuer=test",
             "--service-account-key-file=key", "--service-account-signing-key-file=key"],
        ):
            servers.append(stack.enter_context(
                subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)))
            stack.callback(servers[-1].kill)

        env = {**os.environ, "KUBECONFIG": str(folder / "config"), "HOME": name,
               "NO_PROXY": "127.0.0.1"}
        deadline = time.monotonic() + 180
        while subprocess.run(["kubectl", "get", "--raw=/readyz"], env=env,
                             capture_output=True).returncode:
            if time.monotonic() > deadline or any(s.poll() is not None for s in servers):
                sys.exit("the API server did not start:\n" + (folder / "log").read_text()[-4000:])
            time.sleep(0.5)
        status = subprocess.run(sys.argv[1:], env=env).returncode
    return status


if __name__ == "__main__":
    sys.exit(main())
