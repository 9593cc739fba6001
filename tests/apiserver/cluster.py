"""Reading manifests, and applying them to a real API server."""

import json
import re
import time
import urllib.parse

import yaml
from mutate import is_addressable

# Storing these would change how the server treats later requests, or make it call out.
NEVER_STORED = re.compile(r"(admissionregistration|apiregistration|flowcontrol)\.k8s\.io/.*")


class Loader(yaml.CSafeLoader):
    """Leaves dates and `=` as the strings that they are in JSON."""


for tag in ("timestamp", "value"):
    Loader.add_constructor(f"tag:yaml.org,2002:{tag}", Loader.construct_scalar)


def manifests_in(text):
    """The objects of a file, with variables at their defaults and SOPS files left out."""
    text = re.sub(r"\$\{\w+(?::?[-=]([^}]*))?\}", lambda variable: variable[1] or "value", text)
    try:
        documents = json.loads(json.dumps(list(yaml.load_all(text, Loader))))
    except (yaml.YAMLError, TypeError):
        return []
    return [document for document in documents if is_addressable(document) and "sops" not in document]


def is_crd(manifest):
    return manifest["kind"] == "CustomResourceDefinition"


class Cluster:
    def __init__(self, server):
        self.server, self.resources = server, {}

    def resource(self, manifest):
        """The base path and the discovery entry of its kind, which is None if it is not served."""
        version = manifest["apiVersion"]
        base = f"/apis/{version}" if "/" in version else f"/api/{version}"
        if manifest["kind"] not in self.resources.get(version, {}):
            status, answer = self.server.request("GET", urllib.parse.quote(base))
            listed = answer.get("resources", []) if status == 200 else []
            self.resources[version] = {entry["kind"]: entry for entry in listed if "/" not in entry["name"]}
        return base, self.resources[version].get(manifest["kind"])

    def path(self, manifest):
        base, resource = self.resource(manifest)
        namespace, name = (urllib.parse.quote(manifest["metadata"].get(key, ""), safe="") for key in ("namespace", "name"))
        return f"{base}{f'/namespaces/{namespace}' if resource['namespaced'] else ''}/{resource['name']}/{name}"

    def apply(self, manifest, dry_run=True):
        """Why the server refuses it, or None."""
        query = "?fieldManager=custody&force=true" + "&dryRun=All" * dry_run
        status, answer = self.server.request("PATCH", self.path(manifest) + query, manifest)
        return None if status < 300 else answer["message"] if isinstance(answer, dict) else f"status {status}"

    def install(self, crd):
        """Whether the server took it. Its webhook, if any, is left out."""
        crd = {**crd, "spec": {**crd.get("spec", {}), "conversion": {"strategy": "None"}}}
        if crd["apiVersion"] != "apiextensions.k8s.io/v1" or self.apply(crd, dry_run=False):
            return False
        for _ in range(100):
            conditions = self.server.get(self.path(crd)).get("status", {}).get("conditions") or []
            if any(c["type"] == "Established" and c["status"] == "True" for c in conditions):
                return True
            time.sleep(0.1)
        return False

    def store(self, manifest):
        """Whether it was created. A claim is marked as bound, since only then may it grow."""
        if NEVER_STORED.fullmatch(manifest["apiVersion"]) or self.server.request("GET", self.path(manifest))[0] != 404:
            return False
        if is_crd(manifest):
            return "conversion" not in manifest["spec"] and self.install(manifest)
        if self.apply(manifest, dry_run=False):
            return False
        if manifest["kind"] == "PersistentVolumeClaim":
            stored = self.server.get(self.path(manifest))
            stored["status"] = {"phase": "Bound", "capacity": manifest["spec"]["resources"]["requests"]}
            self.server.request("PUT", self.path(manifest) + "/status", stored)
        return True
