"""Serves one repository read-only over git's smart HTTP protocol, as a forge does for Flux."""

import http.server
import subprocess
import threading


class Handler(http.server.BaseHTTPRequestHandler):
    def upload_pack(self, kind, preamble, options, request=b""):
        command = ["git", "upload-pack", "--stateless-rpc", *options, self.server.repository]
        body = preamble + subprocess.run(command, input=request, capture_output=True, check=False).stdout
        self.send_response(200)
        self.send_header("Content-Type", f"application/x-git-upload-pack-{kind}")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        self.upload_pack("advertisement", b"001e# service=git-upload-pack\n0000", ["--advertise-refs"])

    def do_POST(self):
        self.upload_pack("result", b"", [], self.rfile.read(int(self.headers["Content-Length"])))

    def log_message(self, *_):
        pass


def serve(repository, address):
    server = http.server.ThreadingHTTPServer((address, 0), Handler)
    server.repository = repository
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server
