"""Stands in for a Flux generic-hmac Receiver on loopback.

usage: receiver.py TOKEN_FILE PORT_FILE
"""

import hashlib
import hmac
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path


class Receiver(BaseHTTPRequestHandler):
    token = b""

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", "0")))
        expected = "sha256=" + hmac.new(self.token, body, hashlib.sha256).hexdigest()
        valid = hmac.compare_digest(expected, self.headers.get("X-Signature", ""))
        print("signature", "valid" if valid else "WRONG", body.decode(), flush=True)
        self.send_response(200 if valid else 400)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


def main(token_file: str, port_file: str) -> None:
    Receiver.token = Path(token_file).read_bytes()
    server = HTTPServer(("127.0.0.1", 0), Receiver)
    Path(port_file).write_text(str(server.server_port))
    server.serve_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])
