"""receiver.py STATE TYPE TOKEN_FILE [MIRROR]: answers as the Flux Receiver flux-system/fleet would.

The path /alerts takes an admin's webhook. With MIRROR, each call logs what main is there just then.
"""

import hashlib
import hmac
import json
import subprocess
import sys
from pathlib import Path

from common import WebHandler, serve

TOKEN = Path(sys.argv[3]).read_text().removesuffix("\n")
HOOK = "/hook/" + hashlib.sha256(f"{TOKEN}fleetflux-system".encode()).hexdigest()


def mirror_tip():
    command = ["git", "-C", sys.argv[4], "rev-parse", "-q", "--verify", "refs/heads/main"]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


class Receiver(WebHandler):
    def answer(self):
        body = self.read_body()
        signature = "sha256=" + hmac.new(TOKEN.encode(), body, "sha256").hexdigest()
        needed = {
            "generic": {},
            "generic-hmac": {"X-Signature": signature},
            "github": {"X-Hub-Signature-256": signature, "X-GitHub-Event": "push", "Content-Type": "application/json"},
            "argocd": {"X-Hub-Signature-256": signature, "X-GitHub-Event": "push"},
            "gitlab": {"X-Gitlab-Token": TOKEN, "X-Gitlab-Event": "Push Hook"},
        }[sys.argv[2]]
        if self.command != "POST" or self.path not in ("/api/webhook" if sys.argv[2] == "argocd" else HOOK, "/alerts"):
            return self.reply(404, f"{self.path} not found".encode())
        status = 200 if all(self.headers.get(name) == value for name, value in needed.items()) else 400
        self.reply(status, sent=json.loads(body), mirror=mirror_tip() if len(sys.argv) > 4 else None)


serve(Receiver)
