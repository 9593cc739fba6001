"""What the test servers share. Each is run as `NAME.py STATE ...` and listens on loopback.

It writes its port to STATE.port, logs calls to STATE.log as JSON lines, and acts out the fault
that STATE.fault names for as long as that file exists. It ends with the test that started it.
"""

import json
import os
import signal
import socketserver
import ssl
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler
from pathlib import Path

STATE = sys.argv[1]


def fault():
    try:
        return Path(f"{STATE}.fault").read_text().strip()
    except FileNotFoundError:
        return ""


def log(**fields):
    with open(f"{STATE}.log", "a") as file:
        file.write(json.dumps({"time": time.time(), **fields}) + "\n")


def hang():
    acted = fault()
    log(fault=acted)
    while fault() == acted:
        time.sleep(0.05)


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128
    tls = None

    def finish_request(self, request, address):
        try:
            if not self.tls:
                return super().finish_request(request, address)
            with self.tls.wrap_socket(request, server_side=True) as secured:
                super().finish_request(secured, address)
        except (ConnectionError, ssl.SSLError):
            pass


class WebHandler(BaseHTTPRequestHandler):
    """Handles the faults `down`, `hang` and a status with an optional Retry-After, as in `429 7`."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def read_body(self):
        return self.rfile.read(int(self.headers.get("Content-Length", 0)))

    def reply(self, status, body=b"", headers=(), **logged):
        log(method=self.command, path=self.path, status=status, **logged)
        self.send_response(status)
        for name, value in headers:
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        kind, _, pause = fault().partition(" ")
        if kind.isdigit():
            self.read_body()
            self.reply(int(kind), b"acted out\n", [("Retry-After", pause)] if pause else [])
        elif kind in ("down", "hang"):
            self.close_connection = True
            hang() if kind == "hang" else log(fault=kind)
        else:
            self.answer()

    do_POST = do_GET


def serve(handler, certificate=None, client_certificates=False):
    server = Server(("127.0.0.1", 0), handler)
    if certificate:
        server.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        server.tls.load_cert_chain(certificate, f"{certificate}.key")
    if client_certificates:
        server.tls.load_verify_locations(certificate)
        server.tls.verify_mode = ssl.CERT_OPTIONAL
    os.setpgid(0, 0)
    threading.Thread(target=server.serve_forever, args=(3600,), daemon=True).start()
    Path(f"{STATE}.log").touch()
    signal.signal(signal.SIGTERM, lambda *_: os.killpg(0, signal.SIGKILL))
    Path(f"{STATE}.new").write_text(f"{server.server_address[1]}\n")
    os.rename(f"{STATE}.new", f"{STATE}.port")
    while os.path.exists(f"{STATE}.port") and os.path.exists(f"/proc/{os.environ['TEST_PID']}"):
        time.sleep(0.5)
    os.killpg(0, signal.SIGKILL)
