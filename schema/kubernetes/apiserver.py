"""A throwaway kube-apiserver with its etcd, on loopback. Both programs are found on PATH."""

import contextlib
import http.client
import json
import secrets
import socket
import ssl
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

PROGRAMS = ("etcd", "kube-apiserver", "openssl")
START_SECONDS = 300

# These plugins judge an object by what else the cluster holds, or add to it.
STATEFUL_ADMISSION = "NamespaceLifecycle,ServiceAccount,Priority,RuntimeClass,PersistentVolumeClaimResize"


class ApiServer:
    def __init__(self, port: int, token: str, certificate: Path) -> None:
        context = ssl.create_default_context(cafile=certificate)
        self.connection = http.client.HTTPSConnection("127.0.0.1", port, context=context, timeout=120)
        self.token = token
        self.warnings: list[str] = []  # of the last answer

    def request(self, method: str, path: str, body: object = None) -> tuple[int, Any]:
        """The status and the decoded answer. A PATCH is a server-side apply."""
        headers = {"Authorization": f"Bearer {self.token}", "Accept": "application/json"}
        headers["Content-Type"] = "application/apply-patch+yaml" if method == "PATCH" else "application/json"
        content = None if body is None else json.dumps(body, ensure_ascii=False).encode()
        try:
            self.connection.request(method, path, content, headers)
            response = self.connection.getresponse()
            text = response.read()
            self.warnings = response.headers.get_all("Warning", [])
        except OSError:
            self.connection.close()
            raise
        return response.status, json.loads(text) if text.startswith(b"{") else text

    def get(self, path: str) -> Any:
        status, answer = self.request("GET", path)
        if status != 200:
            raise OSError(f"GET {path}: status {status}")
        return answer


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        ports = [listener.getsockname()[1] for listener in listeners]
    return ports


@contextlib.contextmanager
def process(command: list[str], log: Path) -> Iterator["subprocess.Popen[bytes]"]:
    with log.open("ab") as output, subprocess.Popen(command, stdout=output, stderr=output) as child:
        try:
            yield child
        finally:
            child.kill()


def wait_until_ready(server: ApiServer, child: "subprocess.Popen[bytes]", log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while child.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            server.get("/readyz")
            return
        time.sleep(0.5)
    raise OSError(f"kube-apiserver did not start:\n{log.read_text()[-2000:]}")


@contextlib.contextmanager
def running(disabled_plugins: str = STATEFUL_ADMISSION) -> Iterator[ApiServer]:
    with tempfile.TemporaryDirectory() as temporary:
        home = Path(temporary)
        key, certificate, log = home / "key.pem", home / "certificate.pem", home / "log"
        subprocess.run(
            ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test", "-days", "1",
             "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate],
            check=True, capture_output=True)
        token = secrets.token_hex(16)
        (home / "tokens").write_text(f"{token},admin,admin,system:masters\n")
        client_port, peer_port, port = free_ports(3)
        client, peer = f"http://127.0.0.1:{client_port}", f"http://127.0.0.1:{peer_port}"
        etcd = ["etcd", f"--data-dir={home}/etcd", "--unsafe-no-fsync", f"--listen-client-urls={client}",
                f"--advertise-client-urls={client}", f"--listen-peer-urls={peer}",
                f"--initial-advertise-peer-urls={peer}", f"--initial-cluster=default={peer}"]
        apiserver = ["kube-apiserver", f"--etcd-servers={client}", "--bind-address=127.0.0.1",
                     "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", f"--secure-port={port}",
                     f"--tls-cert-file={certificate}", f"--tls-private-key-file={key}",
                     f"--token-auth-file={home}/tokens", "--service-account-issuer=test",
                     f"--service-account-key-file={key}", f"--service-account-signing-key-file={key}",
                     "--service-cluster-ip-range=10.96.0.0/16", "--allow-privileged",
                     f"--disable-admission-plugins={disabled_plugins}"]
        with process(etcd, log), process(apiserver, log) as child:
            server = ApiServer(port, token, certificate)
            wait_until_ready(server, child, log)
            yield server
