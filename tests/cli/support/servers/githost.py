"""githost.py STATE CERTIFICATE ROOT PASSWORD_FILE: git http-backend behind TLS and Basic authentication.

More faults: `cut` drops the connection in the middle of a pack, `cut-answer` once the push has
taken effect, `hang-push` stalls on the pack, `limit N` takes N packs and then answers 503, and
`page` answers with a login page.
"""

import base64
import os
import subprocess
import sys
from pathlib import Path

from common import WebHandler, fault, hang, log, serve


class GitHost(WebHandler):
    packs_taken = 0

    def refusal(self, user, password):
        """None, or a status and its text. The text repeats the password, as a careless server might."""
        if password != Path(sys.argv[4]).read_text().strip():
            return 401, f"{password} is not the password of {user}"

    def repository_path(self, path):
        return path

    def answer(self):
        kind, _, count = fault().partition(" ")
        if self.command == "POST" and kind in ("cut", "hang-push"):
            self.rfile.read(int(self.headers["Content-Length"]) // 2)
            self.close_connection = True
            return hang() if kind == "hang-push" else log(fault=kind)
        body = self.read_body()
        if kind == "page":
            return self.reply(200, b"<html>Please sign in</html>")
        if b"PACK" in body and kind == "limit":
            GitHost.packs_taken += 1
            if GitHost.packs_taken > int(count):
                return self.reply(503)
        encoded = self.headers.get("Authorization", "").removeprefix("Basic ")
        user, _, password = base64.b64decode(encoded).decode().partition(":")
        if refusal := self.refusal(user, password):
            return self.reply(refusal[0], refusal[1].encode(), [("WWW-Authenticate", 'Basic realm="git"')])
        status, headers, content = self.run_backend(user, body)
        if self.command == "POST" and kind == "cut-answer":
            self.close_connection = True
            return log(fault=kind)
        pack = body.find(b"0000PACK")
        objects = int.from_bytes(body[pack + 12 : pack + 16], "big") if pack >= 0 else None
        self.reply(status, content, headers, user=user, objects=objects)

    def run_backend(self, user, body):
        path, _, query = self.path.partition("?")
        variables = {
            "GIT_PROJECT_ROOT": sys.argv[3],
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": self.repository_path(path),
            "QUERY_STRING": query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "REMOTE_USER": user,
        }
        output = subprocess.run(["git", "http-backend"], input=body, capture_output=True, env=os.environ | variables)
        head, _, content = output.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(headers.pop("Status", "200")[:3]), headers.items(), content


if __name__ == "__main__":
    serve(GitHost, sys.argv[2])
