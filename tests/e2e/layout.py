"""Small fleets, described by roles, and the manifests that one copy of such a fleet becomes."""

import dataclasses
import string

PRUNE = "kustomize.toolkit.fluxcd.io/prune"
PINNED = {PRUNE: "disabled"}


@dataclasses.dataclass(frozen=True)
class Owner:
    """A Flux Kustomization. X is the object that moves."""

    x: bool = False
    annotations: dict = None  # of X
    parent: str = None  # a role; None is the root
    after: str = None  # the role that it depends on
    ready_expr: bool = False
    prune: bool = True
    suspend: bool = False
    deletion: str = None
    source: str = "fleet"
    remote: str = None  # the Secret that spec.kubeConfig names
    directory: str = None  # if not its role's
    defined: bool = True  # False leaves only its files
    failing: bool = False  # the API server refuses one of its objects
    blocked: bool = False  # it is expected to wait for its dependency for ever


def manifest(api_version, kind, namespace, name, annotations=None, **fields):
    metadata = {"name": name, "namespace": namespace, "annotations": annotations and dict(annotations)}
    return {"apiVersion": api_version, "kind": kind, "metadata": {k: v for k, v in metadata.items() if v}, **fields}


def kustomization(namespace, name, path, source="fleet", **spec):
    spec = {"interval": "2m", "path": path, "sourceRef": {"kind": "GitRepository", "name": source}, "prune": True,
            **{key: value for key, value in spec.items() if value is not None}}
    return manifest("kustomize.toolkit.fluxcd.io/v1", "Kustomization", namespace, name, spec=spec)


def claim(namespace, name, annotations):
    spec = {"accessModes": ["ReadWriteOnce"], "storageClassName": "", "resources": {"requests": {"storage": "1Mi"}}}
    return manifest("v1", "PersistentVolumeClaim", namespace, name, annotations, spec=spec)


def helm_release(namespace, name, annotations):
    chart = {"spec": {"chart": "database", "sourceRef": {"kind": "HelmRepository", "name": "charts"}}}
    return manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", namespace, name, annotations,
                    spec={"interval": "1h", "chart": chart})


class Copy:
    """One independent instance of a fleet. Names decide the order in which owners are created and
    first queued, and sizes how long they take, so both are drawn at random."""

    def __init__(self, number, random, makers=(claim,)):
        self.x = f"x{number}"
        self.makers = makers
        self.names = {role: "".join(random.choices(string.ascii_lowercase, k=6)) + f"-{role.lower()}{number}"
                      for role in "ABCMP"}
        self.padding = {role: random.randint(1, 2) for role in "ABCMP"}

    def path(self, role, owner):
        return f"{self.x}/{owner.directory or role}"

    def definition(self, namespace, role, owner):
        dependency = owner.after and {"name": self.names[owner.after]}
        if owner.ready_expr:
            dependency["readyExpr"] = "dep.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')"
        return kustomization(namespace, self.names[role], self.path(role, owner), owner.source, prune=owner.prune,
                             dependsOn=dependency and [dependency], suspend=owner.suspend or None,
                             deletionPolicy=owner.deletion,
                             kubeConfig=owner.remote and {"secretRef": {"name": owner.remote}})

    def contents(self, namespace, role, owner):
        objects = [manifest("v1", "ConfigMap", namespace, f"{self.names[role]}-{n}") for n in range(self.padding[role])]
        if owner.x:
            objects += [make(namespace, self.x, owner.annotations) for make in self.makers]
        if owner.failing:
            objects.append(manifest("v1", "ConfigMap", "no-such-namespace", self.x))
        return objects

    def files(self, namespace, fleet):
        """Lists of manifests by path. A key of `fleet` is a role, then anything that makes it unique."""
        files = {}
        for key, owner in fleet.items():
            role = key[0]
            files[f"{self.path(role, owner)}/objects.yaml"] = self.contents(namespace, role, owner)
            if owner.defined:
                home = self.path(owner.parent, fleet[owner.parent]) if owner.parent else "cluster"
                files[f"{home}/{self.names[role]}.yaml"] = [self.definition(namespace, role, owner)]
        return files

    def owners(self, fleet):
        return {self.names[key[0]]: owner for key, owner in fleet.items() if owner.defined}
