"""kubernetes.py STATE CERTIFICATE DIR: a small Kubernetes API server, with no controllers.

DIR/PLURAL/NAMESPACE/NAME holds each object as JSON ("-" is no namespace), and NAME.applied what
server-side apply has added. DIR/token is the token that it accepts, besides its own certificate.
Each line of DIR/denied is "VERB PLURAL". Lists come in pages of two. Its own faults are
`hang-before-write` and `hang-after-write`.
"""

import json
import sys
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

from common import WebHandler, fault, hang, serve

DIR = Path(sys.argv[3])
PAGE = 2
SERVED = {
    "v1": {"configmaps": "ConfigMap", "persistentvolumeclaims": "PersistentVolumeClaim", "secrets": "Secret",
           "namespaces": "Namespace"},
    "apps/v1": {"deployments": "Deployment"},
    "helm.toolkit.fluxcd.io/v2": {"helmreleases": "HelmRelease"},
    "kustomize.toolkit.fluxcd.io/v1": {"kustomizations": "Kustomization"},
    "source.toolkit.fluxcd.io/v1": {"gitrepositories": "GitRepository", "externalartifacts": "ExternalArtifact"},
    "source.extensions.fluxcd.io/v1beta1": {"artifactgenerators": "ArtifactGenerator"},
}


def refusal(code, reason, message):
    return code, {"kind": "Status", "reason": reason, "message": message}


def merged(base, patch):
    if not isinstance(patch, dict):
        return patch
    result = dict(base) if isinstance(base, dict) else {}
    for key, value in patch.items():
        result[key] = merged(result.get(key), value)
    return {key: value for key, value in result.items() if value is not None}


def conflicts(base, patch):
    if isinstance(base, dict) and isinstance(patch, dict):
        return any(conflicts(base[key], patch[key]) for key in base.keys() & patch.keys())
    return base != patch


def read(file):
    return json.loads(file.read_text()) if file.exists() else {}


def applied(file):
    return file.with_name(f"{file.name}.applied")


def load(file):
    return merged(read(applied(file)), read(file))


def store(file, value):
    file.with_name(".new").write_text(json.dumps(value))
    file.with_name(".new").rename(file)


def is_denied(verb, plural):
    return f"{verb} {plural}" in (DIR / "denied").read_text().splitlines()


def discovery(version):
    if version is None:
        groups = [{"name": name.split("/")[0], "versions": [{"groupVersion": name}],
                   "preferredVersion": {"groupVersion": name}} for name in SERVED if "/" in name]
        return 200, {"groups": groups}
    return 200, {"resources": [{"name": plural + suffix, "kind": kind, "namespaced": kind != "Namespace"}
                               for plural, kind in SERVED[version].items() for suffix in ("/status", "")]}


def selects(selector, item):
    """Knows only the KEY=VALUE terms."""
    terms = [term.split("=") for term in selector.split(",") if "=" in term]
    return all(item["metadata"].get("labels", {}).get(key) == value for key, value in terms)


def page_of(plural, namespace, query):
    files = sorted(file for file in DIR.glob(f"{plural}/{namespace or '*'}/[!.]*") if file.suffix != ".applied")
    items = [item for item in map(load, files) if selects(query.get("labelSelector", ""), item)]
    start = int(query.get("continue", "+/0").removeprefix("+/"))
    more = {"continue": f"+/{start + PAGE}"} if start + PAGE < len(items) else {}
    return 200, {"metadata": more, "items": items[start:start + PAGE]}


def patch(file, body, is_apply, dry_run):
    if body["metadata"].pop("uid") != read(file)["metadata"]["uid"]:
        return refusal(409, "Conflict", "the uid differs")
    if is_apply and conflicts(read(file), body):
        return refusal(409, "Conflict", "Apply failed with 1 conflict")
    if not dry_run:
        if fault() == "hang-before-write":
            hang()
            return refusal(504, "Timeout", "too late")
        store(applied(file), body) if is_apply else store(file, merged(read(file), body))
        if fault() == "hang-after-write":
            hang()
    return 200, load(file)


class Api(WebHandler):
    do_PATCH = WebHandler.do_GET

    def answer(self):
        body = self.read_body()
        status, result = self.route(json.loads(body) if body else None)
        self.reply(status, json.dumps(result).encode(), impersonated=self.headers.get("Impersonate-User"))

    def route(self, body):
        token = (DIR / "token").read_text().strip()
        if self.headers.get("Authorization") != f"Bearer {token}" and not self.connection.getpeercert():
            return refusal(401, "Unauthorized", "Unauthorized")
        url = urlsplit(self.path)
        parts = [unquote(part) for part in url.path.split("/")[1:]]
        if parts[-1] == "selfsubjectaccessreviews":
            asked = body["spec"]["resourceAttributes"]
            return 201, {"status": {"allowed": not is_denied(asked["verb"], asked["resource"])}}
        end = 2 if parts[0] == "api" else 3
        version, rest = "/".join(parts[1:end]) or None, parts[end:]
        if not rest:
            return discovery(version)
        namespace, rest = (rest[1], rest[2:]) if len(rest) > 2 else (None, rest)
        return self.act(namespace, *rest, body=body, query={k: v[0] for k, v in parse_qs(url.query).items()})

    def act(self, namespace, plural, name=None, *, body, query):
        verb = "patch" if body else "get" if name else "list"
        if is_denied(verb, plural):
            return refusal(403, "Forbidden", f'User "custody" cannot {verb} resource "{plural}"')
        if not name:
            return page_of(plural, namespace, query)
        file = DIR / plural / (namespace or "-") / name
        if not file.exists():
            return refusal(404, "NotFound", f'{plural} "{name}" not found')
        if body:
            return patch(file, body, "apply-patch" in self.headers["Content-Type"], "dryRun" in query)
        return 200, load(file)


serve(Api, sys.argv[2], client_certificates=True)
