"""Small fleets, described by roles, and the manifests that one copy of such a fleet becomes."""

from __future__ import annotations

import dataclasses
import json
import string
from random import Random
from typing import Any, Callable, Union

Manifest = dict[str, Any]
Files = dict[str, list[Manifest]]  # by path
Marks = Union[dict[str, str], None]

PRUNE = "kustomize.toolkit.fluxcd.io/prune"
PINNED = {PRUNE: "disabled"}
POLICY = "helm.sh/resource-policy"
KEEP = {POLICY: "keep"}
HOOK = "helm.sh/hook"
NOTIFIED = {"custody-e2e": "notified"}  # the label of the sources that the Receiver wakes

# One chart serves every release. It makes the objects that its values list.
CHART = {"chart/Chart.yaml": "apiVersion: v2\nname: objects\nversion: 1.0.0\n",
         "chart/templates/objects.yaml": "{{- range .Values.objects }}\n---\n{{ toYaml . }}\n{{- end }}\n"}


@dataclasses.dataclass(frozen=True)
class Source:
    """How the files of one copy reach its owners. Each owner's directory has the folders `one` and `two`."""

    by: str  # "ignore", "sparse" or "generator" in a source of its own, or "root" for the ignore of the root's
    folders: tuple[str, ...] = ("one", "two")  # those that it lets through
    paused: bool = False  # the generator
    suspend: bool = False  # the GitRepository


@dataclasses.dataclass(frozen=True)
class Owner:
    """A Flux Kustomization. X is the object that moves."""

    x: bool = False
    annotations: Marks = None  # of X
    labels: Marks = None  # of X
    folder: str = "one"  # of X
    parent: str | None = None  # a role; None is the root
    after: str | None = None  # the role that it depends on
    ready_expr: bool = False
    prune: bool = True
    suspend: bool = False
    deletion: str | None = None
    source: str | Source = "fleet"
    remote: str | None = None  # the Secret that spec.kubeConfig names
    directory: str | None = None  # if not its role's
    spec: Manifest | None = None  # further fields
    x_spec: Manifest | None = None  # further fields of X
    defined: bool = True  # False leaves only its files
    broken: bool = False  # it has an object that the API server refuses, though git cannot show that
    failing: bool = False  # it is expected to fail for another reason
    blocked: bool = False  # it is expected to wait for its dependency for ever

    @property
    def stalled(self) -> bool:
        return isinstance(self.source, Source) and (self.source.paused or self.source.suspend)


@dataclasses.dataclass(frozen=True)
class Release(Owner):
    """A HelmRelease. Of the fields above it has no use for those on paths, pruning and sources."""

    release_of: str | None = None  # the role whose name is its releaseName
    values_from: bool = False  # its values are in a ConfigMap


Fleet = dict[str, Owner]  # A key is a role, then anything that makes it unique.


def present(**fields: Any) -> Manifest:
    return {key: value for key, value in fields.items() if value is not None}


def manifest(api_version: str, kind: str, namespace: str | None, name: str, annotations: Marks = None,
             labels: Marks = None, **fields: Any) -> Manifest:
    metadata = present(name=name, namespace=namespace, annotations=annotations and dict(annotations),
                       labels=labels and dict(labels))
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def git_repository(namespace: str, name: str, url: str, **spec: Any) -> Manifest:
    """It is never polled, so only the receiver can bring Flux a commit."""
    return manifest("source.toolkit.fluxcd.io/v1", "GitRepository", namespace, name, labels=NOTIFIED,
                    spec={"interval": "24h", "url": url, "ref": {"branch": "main"}, **present(**spec)})


def kustomization(namespace: str, name: str, path: str, source: str = "fleet", **spec: Any) -> Manifest:
    spec = {"interval": "2m", "path": path, "sourceRef": {"kind": "GitRepository", "name": source}, "prune": True,
            **present(**spec)}
    return manifest("kustomize.toolkit.fluxcd.io/v1", "Kustomization", namespace, name, spec=spec)


def release(namespace: str, name: str, annotations: Marks = None, **spec: Any) -> Manifest:
    """Nothing binds a claim here, so Helm must not wait for one."""
    chart = {"spec": {"chart": "./chart", "sourceRef": {"kind": "GitRepository", "name": "fleet"}}}
    for action in ("install", "upgrade", "rollback", "uninstall"):
        spec[action] = {"disableWait": True, **spec.get(action, {})}
    for action in ("install", "upgrade"):
        spec[action]["disableOpenAPIValidation"] = True  # which would be most of a run's work
    return manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", namespace, name, annotations,
                    spec={"interval": "1h", "chart": chart, **present(**spec)})


def claim(namespace: str | None, name: str, owner: Owner = Owner()) -> Manifest:
    spec = {"accessModes": ["ReadWriteOnce"], "storageClassName": "", "resources": {"requests": {"storage": "1Mi"}}}
    return manifest("v1", "PersistentVolumeClaim", namespace, name, owner.annotations, owner.labels,
                    spec={**spec, **(owner.x_spec or {})})


def release_with_claim(namespace: str, name: str, owner: Owner) -> Manifest:
    return release(namespace, name, owner.annotations, values={"objects": [claim(namespace, f"{name}-in-chart")]})


Maker = Callable[[str, str, Owner], Manifest]


class Copy:
    """One independent instance of a fleet. Names decide the order in which owners are created and
    first queued, and sizes how long they take, so both are drawn at random."""

    def __init__(self, number: int, random: Random, makers: tuple[Maker, ...] = (claim,), interval: str = "2m") -> None:
        self.x = f"x{number}"
        self.interval = interval  # of its Kustomizations
        self.makers = makers
        self.names = {role: "".join(random.choices(string.ascii_lowercase, k=6)) + f"-{role.lower()}{number}"
                      for role in "ABCMP"}
        self.padding = {role: random.randint(1, 2) for role in "ABCMP"}

    def path(self, role: str, owner: Owner) -> str:
        return f"{self.x}/{owner.directory or role}"

    def dependencies(self, owner: Owner) -> list[Manifest] | None:
        ready = "dep.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')"
        return [present(name=self.names[owner.after], readyExpr=ready if owner.ready_expr else None)] \
            if owner.after else None

    def source_ref(self, source: str | Source) -> Manifest:
        if isinstance(source, str):
            return {"kind": "GitRepository", "name": source}
        return {"kind": "ExternalArtifact" if source.by == "generator" else "GitRepository",
                "name": "fleet" if source.by == "root" else self.x}

    def definition(self, namespace: str, role: str, owner: Owner) -> list[Manifest]:
        shared = {"dependsOn": self.dependencies(owner), "suspend": owner.suspend or None, **(owner.spec or {})}
        name = self.names[role]
        if not isinstance(owner, Release):
            return [kustomization(namespace, name, self.path(role, owner), sourceRef=self.source_ref(owner.source),
                                  interval=self.interval, prune=owner.prune, deletionPolicy=owner.deletion,
                                  kubeConfig=owner.remote and {"secretRef": {"name": owner.remote}}, **shared)]
        values = {"objects": self.fillers(namespace, role) + self.movers(namespace, owner)}
        shared["releaseName"] = owner.release_of and self.names[owner.release_of]
        if not owner.values_from:
            return [release(namespace, name, values=values, **shared)]
        return [release(namespace, name, valuesFrom=[{"kind": "ConfigMap", "name": name}], **shared),
                manifest("v1", "ConfigMap", namespace, name, labels={"reconcile.fluxcd.io/watch": "Enabled"},
                         data={"values.yaml": json.dumps(values)})]

    def fillers(self, namespace: str, role: str) -> list[Manifest]:
        return [manifest("v1", "ConfigMap", namespace, f"{self.names[role]}-{n}") for n in range(self.padding[role])]

    def movers(self, namespace: str, owner: Owner) -> list[Manifest]:
        objects = [make(namespace, self.x, owner) for make in self.makers if owner.x]
        if owner.broken:
            objects.append(manifest("v1", "ConfigMap", "no-such-namespace", self.x))
        return objects

    def ignored(self, source: Source) -> str:
        return "".join(f"/{self.x}/*/{folder}/\n" for folder in ("one", "two") if folder not in source.folders)

    def sources(self, namespace: str, url: str, source: Source, paths: list[str]) -> list[Manifest]:
        folders = [f"{path}/{folder}" for path in paths for folder in source.folders]
        # A listed path has to exist, so the wider checkout lists whole directories.
        sparse = folders if len(source.folders) == 1 else paths
        git = git_repository(namespace, self.x, url, suspend=source.suspend or None,
                             ignore=self.ignored(source) or None if source.by == "ignore" else None,
                             sparseCheckout=sparse if source.by == "sparse" else None)
        if source.by != "generator":
            return [] if source.by == "root" else [git]
        copies = [{"from": f"@repo/{folder}/**", "to": f"@artifact/{folder}/"} for folder in folders]
        spec = {"sources": [{"alias": "repo", "kind": "GitRepository", "name": self.x}],
                "artifacts": [{"name": self.x, "revision": "@repo", "copy": copies}]}
        # Taking the pause off wakes no generator, so a request comes in its place.
        pause = ({"source.extensions.fluxcd.io/reconcile": "disabled"} if source.paused
                 else {"reconcile.fluxcd.io/requestedAt": "now"})
        return [git, manifest("source.extensions.fluxcd.io/v1beta1", "ArtifactGenerator", namespace, self.x, pause,
                              spec=spec)]

    def root_ignores(self, fleet: Fleet) -> str:
        return "".join(self.ignored(source) for source in {owner.source for owner in fleet.values()}
                       if isinstance(source, Source) and source.by == "root")

    def files(self, namespace: str, url: str, fleet: Fleet) -> Files:
        files: Files = {}
        readers: dict[Source, list[str]] = {}
        for key, owner in fleet.items():
            role, path = key[0], self.path(key[0], owner)
            if not isinstance(owner, Release):
                files[f"{path}/one/objects.yaml"] = self.fillers(namespace, role)
                files.setdefault(f"{path}/{owner.folder}/objects.yaml", []).extend(self.movers(namespace, owner))
            if isinstance(owner.source, Source):
                readers.setdefault(owner.source, []).append(path)
            if owner.defined:
                home = f"{self.path(owner.parent, fleet[owner.parent])}/one" if owner.parent else "cluster"
                files[f"{home}/{self.names[role]}.yaml"] = self.definition(namespace, role, owner)
        for source, paths in readers.items():
            files[f"cluster/{self.x}.yaml"] = self.sources(namespace, url, source, paths)
        return files

    def owners(self, fleet: Fleet) -> Fleet:
        """By their names in the cluster."""
        return {self.names[key[0]]: owner for key, owner in fleet.items() if owner.defined}
