"""charts.py STATE DIR [CERTIFICATE]: serves the archives NAME-VERSION.tgz in DIR in two ways.

/repo is a Helm repository. /v2/acme is an OCI registry with tokens, pages of two tags, and blobs behind a
redirect. If DIR/password exists, both want it of the user `ci`. Each call logs its Authorization header.

Its own faults act on archives: `cut` ends the connection halfway, `half` sends half as if it were whole,
`page` sends a web page, `slow N` takes N seconds, and `redirect URL` sends the client to URL and the
archive's path. `realm URL` names another token server, and `half-index` sends the index without its last lines.
"""

import base64
import hashlib
import json
import sys
import time
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from common import WebHandler, fault, serve

DIR = Path(sys.argv[2])
TOKEN = "madeUpToken"


def digest(data):
    return "sha256:" + hashlib.sha256(data).hexdigest()


def archives():
    """By name, and then by version."""
    found = {}
    for file in sorted(DIR.glob("*.tgz")):
        name, _, version = file.stem.partition("-")
        found.setdefault(name, {})[version] = file.read_bytes()
    return found


def index():
    lines = ["apiVersion: v1", "entries:"]
    for name, versions in archives().items():
        lines.append(f"  {name}:")
        for version, data in versions.items():
            lines.append(f"  - {{version: {version}, digest: {digest(data)[7:]}, urls: [{name}-{version}.tgz]}}")
    return [*lines, 'generated: "2026-01-02T03:04:05Z"']


def manifest(data):
    layers = [
        {"mediaType": "application/vnd.cncf.helm.chart.provenance.v1.prov", "digest": digest(b"")},
        {"mediaType": "application/vnd.cncf.helm.chart.content.v1.tar+gzip", "digest": digest(data)},
    ]
    return json.dumps({"schemaVersion": 2, "layers": layers}).encode()


class Charts(WebHandler):
    def reply(self, status, body=b"", headers=()):
        super().reply(status, body, headers, authorization=self.headers.get("Authorization"))

    def is_logged_in(self):
        password = DIR / "password"
        pair = b"ci:" + password.read_bytes().strip() if password.exists() else None
        return not pair or self.headers.get("Authorization") == "Basic " + base64.b64encode(pair).decode()

    def send_archive(self, data):
        kind, _, url = fault().partition(" ")
        if kind == "slow":
            time.sleep(float(url))
        if kind == "redirect":
            self.reply(302, headers=[("Location", url + self.path)])
        elif kind == "cut":
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(data), data[: len(data) // 2]))
            self.close_connection = True
        else:
            self.reply(200, {"half": data[: len(data) // 2], "page": b"<html>Sign in</html>"}.get(kind, data))

    def answer_as_repository(self, name):
        if not self.is_logged_in():
            self.reply(401)
        elif name == "index.yaml":
            self.reply(200, "\n".join(index()[: -2 if fault() == "half-index" else None]).encode())
        elif (DIR / name).exists():
            self.send_archive((DIR / name).read_bytes())
        else:
            self.reply(404)

    def answer_as_registry(self, name, what, which, query):
        tags = {version.replace("+", "_"): data for version, data in archives().get(name, {}).items()}
        by_digest = {digest(manifest(data)): data for data in tags.values()}
        if self.headers.get("Authorization") != f"Bearer {TOKEN}":
            kind, _, url = fault().partition(" ")
            realm = url if kind == "realm" else f"http{'s' * (len(sys.argv) > 3)}://{self.headers['Host']}"
            self.reply(401, headers=[("WWW-Authenticate", f'Bearer realm="{realm}/token",service="charts"')])
        elif what == "tags" and tags:
            rest = [tag for tag in sorted(tags) if tag > query.get("last", [""])[0]]
            link = [("Link", f'</v2/acme/{name}/tags/list?last={rest[1]}>; rel="next"')] if rest[2:] else []
            self.reply(200, json.dumps({"tags": rest[:2]}).encode(), link)
        elif what == "manifests" and which in tags | by_digest:
            self.reply(200, manifest((tags | by_digest)[which]))
        elif what == "blobs":
            self.reply(307, headers=[("Location", f"/acme/blobs/{which}?signature=madeUpSignature")])
        else:
            self.reply(404, b'{"errors": [{"code": "MANIFEST_UNKNOWN"}]}')

    def answer(self):
        url = urlsplit(self.path)
        match url.path.split("/")[1:]:
            case ["repo", name]:
                self.answer_as_repository(name)
            case ["token"]:
                self.reply(*((200, json.dumps({"token": TOKEN}).encode()) if self.is_logged_in() else (401,)))
            case ["v2", "acme", name, what, which]:
                self.answer_as_registry(name, what, which, parse_qs(url.query))
            case ["acme", "blobs", which]:
                all_data = (data for versions in archives().values() for data in versions.values())
                self.send_archive(next(data for data in all_data if digest(data) == which))
            case _:
                self.reply(404)


serve(Charts, *sys.argv[3:])
