"""Plays Argo CD's rows of docs/reference/move-table.md against its real controllers.

Each row is a list of sketches, one for each push, in the notation of tests/support/argo_sketch.h. All plays
share one repository, which custody audits, mirrors and announces to Argo CD's webhooks. A play is lost if
the object x or crd has another uid after the last push, or none.
"""

import argparse
import contextlib
import fnmatch
import json
import os
import pathlib
import re
import secrets
import shutil
import tempfile
import time
from dataclasses import dataclass
from typing import Any

import yaml

import git_http
from cluster import Failure, run, wait_until

Manifest = dict[str, Any]
FINALIZER = "resources-finalizer.argocd.argoproj.io"
OPTIONS = "argocd.argoproj.io/sync-options"
MARKS = {"pin": {OPTIONS: "Prune=false,Delete=false"}, "noprune!": {OPTIONS: "Prune=false"},
         "nodelete!": {OPTIONS: "Delete=false"}, "confirm": {OPTIONS: "Prune=confirm"},
         "replace": {OPTIONS: "Replace=true,Force=true"}, "hook": {"argocd.argoproj.io/hook": "PreSync"}}
SYNC_OPTIONS = {"exclusive": "FailOnSharedResource=true", "background": "PrunePropagationPolicy=background",
                "orphan": "PrunePropagationPolicy=orphan"}
QUIET_SECONDS = 30


def move(a: str = "", b: str = "", x: str = "x") -> list[str]:
    return [f"root: A(a{a}) B(b{b}); a: cm {x}; b: cm2", f"root: A(a{a}) B(b{b}); a: cm; b: cm2 {x}"]


def drop_set(parent: str, options: str) -> list[str]:
    return [f"root: P(p,{parent}); p: cm S(d/*{options}); d/a: x", f"root: P(p,{parent}); p: cm; d/a: x"]


# The controller of a deleted set races with the garbage collector, and with a single Application it wins.
TEN_DIRECTORIES = "; ".join(["d/a: x", *(f"d/a{number}: cm{number}" for number in range(9))])
ROWS = {
    "both-exist": move(),
    "b-new": ["root: A(a); a: cm x", "root: A(a) B(b); a: cm; b: x"],
    "b-manual": move(b=",manual"),
    "b-exclusive": move(b=",exclusive"),
    "b-child": ["root: A(a); a: cm x", "root: A(a); a: cm B(b); b: x"],
    "a-not-pruning": move(a=",noprune"),
    "prune-flipped": ["root: A(a) B(b); a: cm x; b: cm2", "root: A(a,noprune) B(b); a: cm; b: cm2 x"],
    "a-left-empty": ["root: A(a) B(b); a: x; b: cm", "root: A(a) B(b); a:; b: cm x"],
    "a-emptied": ["root: A(a); a: x", "root: A(a); a:"],
    "a-allows-empty": ["root: A(a,allowempty); a: x", "root: A(a,allowempty); a:"],
    "a-path-gone": ["root: A(a); a: x", "root: A(a)"],
    "prune-false": move(x="x(noprune!)"),
    "prune-confirm": ["root: A(a); a: cm x(confirm)", "root: A(a); a: cm"],
    "pin-too-late": ["root: A(a) B(b); a: cm x; b: cm2", "root: A(a) B(b); a: cm; b: cm2 x(pin)"],
    "delete-false": ["root: A(a); a: cm x(nodelete!)", "root: A(a); a: cm"],
    "shared": ["root: A(a) B(b); a: cm x; b: cm2", "root: A(a) B(b); a: cm x; b: cm2 x", "root: A(a) B(b); a: cm; b: cm2 x"],
    "crd": ["root: A(a); a: cm crd", "root: A(a); a: cm"],
    "renamed": ["root: A(a); a: x", "root: B(a); a: x"],
    "renamed-no-finalizer": ["root: A(a,nofinalizer); a: x", "root: B(a); a: x"],
    "renamed-delete-false": ["root: A(a); a: x(nodelete!)", "root: B(a); a: x(nodelete!)"],
    "finalizer-too-late": ["root: A(a); a: x", "root: B(a,nofinalizer); a: x"],
    "parent-not-pruning": ["root: P(p,noprune); p: A(a); a: x", "root: P(p,noprune); p: B(a); a: x"],
    "a-deleted": ["root: A(a) B(b); a: x; b: cm", "root: B(b); b: cm x"],
    "cascade-prune-false": ["root: A(a); a: x(noprune!)", "root:"],
    "new-parent": ["root: P(p) Q(q); p: cm A(a); q: cm2; a: x", "root: P(p) Q(q); p: cm; q: cm2 A(a); a: x"],
    "new-namespace": ["root: A(a); a: x", "root: A(a,otherns); a: x"],
    "left-over": ["root: A(a,noprune); a: cm x", "root: A(a,noprune); a: cm", "root: A(a); a: cm"],
    "left-over-cascade": ["root: A(a); a: cm x(noprune!)", "root: A(a); a: cm", "root:"],
    "becomes-hook": ["root: A(a); a: cm x", "root: A(a); a: cm cm2 x(hook)"],
    "replace-force": ["root: A(a); a: x", "root: A(a); a: x(replace)"],
    "generated-renamed": ["root: S(d/*); d/a: x", "root: S(d/*); d/b: x"],
    "generated-preserved": ["root: S(d/*,preserve); d/a: x", "root: S(d/*,preserve); d/b: x"],
    "set-no-delete": ["root: S(d/*,nodelete); d/a: x", "root: S(e/*,nodelete); d/a: x"],
    "glob-mistyped": ["root: S(d/*); d/a: x", "root: S(e/*); d/a: x"],
    "glob-and-directory": ["root: S(d/*); d/a: x", "root: S(e/*); e/a: x"],
    "new-set": ["root: S(d/*) T(e/*); d/a: x", "root: S(d/*) T(e/*); e/a: x"],
    "set-deleted": [f"root: S(d/*,nodelete); {TEN_DIRECTORIES}", f"root:; {TEN_DIRECTORIES}"],
    "set-background": drop_set("background", ",nodelete"),
    "set-background-finalizer": drop_set("background", ",nodelete,finalizer"),
    "set-orphan": drop_set("orphan", ""),
    "set-deleted-preserved": ["root: S(d/*,preserve); d/a: x", "root:; d/a: x"],
}
PUSHES = max(len(sketches) for sketches in ROWS.values())


@dataclass
class Site:
    """Where the plays run: `name` is the objects' namespace, and starts the name of each Application."""

    name: str
    url: str
    argocd: str

    def spec(self, path: str, options: list[str]) -> Manifest:
        automated = {"enabled": "manual" not in options, "prune": "noprune" not in options,
                     "allowEmpty": "allowempty" in options}
        namespace = self.name + ("-other" if "otherns" in options else "")
        return {"project": "default", "source": {"repoURL": self.url, "targetRevision": "main", "path": path},
                "destination": {"name": "in-cluster", "namespace": namespace},
                "syncPolicy": {"automated": automated,
                               "syncOptions": [SYNC_OPTIONS[each] for each in options if each in SYNC_OPTIONS]}}

    def owner(self, kind: str, name: str, spec: Manifest, finalizers: list[str]) -> Manifest:
        return {"apiVersion": "argoproj.io/v1alpha1", "kind": kind, "spec": spec,
                "metadata": {"name": f"{self.name}-{name}", "namespace": self.argocd, "finalizers": finalizers}}

    def manifest(self, play: str, word: str) -> Manifest:
        name, *options = re.findall(r"[^(),]+", word)
        if name in ("S", "T"):
            git = {"repoURL": self.url, "revision": "main", "directories": [{"path": f"{play}/{options[0]}"}]}
            policy = {"preserveResourcesOnDeletion": "preserve" in options,
                      "applicationsSync": "create-update" if "nodelete" in options else "sync"}
            template = {"metadata": {"name": f"{self.name}-{play}-{{{{path.basename}}}}"}, "spec": self.spec("{{path}}", [])}
            return self.owner("ApplicationSet", f"{play}-{name.lower()}",
                              {"generators": [{"git": git}], "syncPolicy": policy, "template": template},
                              [FINALIZER] if "finalizer" in options else [])
        if name.isupper():
            return self.owner("Application", f"{play}-{name.lower()}", self.spec(f"{play}/{options[0]}", options),
                              [] if "nofinalizer" in options else [FINALIZER])
        metadata = {"name": f"{play}-{name}", "annotations": MARKS[options[0]] if options else {}}
        if name == "crd":
            version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}
            return {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
                    "metadata": {"name": f"{play}-x.{self.name}.example.org"},
                    "spec": {"group": f"{self.name}.example.org", "scope": "Namespaced", "versions": [version],
                             "names": {"plural": f"{play}-x", "kind": play.upper()}}}
        if name == "x":
            return {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata,
                    "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}}
        return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}

    def root(self) -> Manifest:
        return self.owner("Application", "root", self.spec("root", []), [])

    def write(self, work: pathlib.Path, sketches: dict[str, str]) -> None:
        """Replaces the work tree with the sketches, by play."""
        for old in work.glob("[!.]*"):
            shutil.rmtree(old)
        files = {"by-hand/root.yaml": [self.root()], "root/anchor.yaml": [self.manifest("root", "cm")]}
        for play, sketch in sketches.items():
            for directory, _, words in (part.strip().partition(":") for part in sketch.split(";")):
                path = f"root/{play}.yaml" if directory == "root" else f"{play}/{directory}/all.yaml"
                files[path] = [self.manifest(play, word) for word in words.split()]
        for path, manifests in files.items():
            (work / path).parent.mkdir(parents=True, exist_ok=True)
            (work / path).write_text(yaml.safe_dump_all(manifests))


def git(work: pathlib.Path, *arguments: Any) -> str:
    return str(run("git", "-c", "user.name=e2e", "-c", "user.email=e2e@example.org", "-C", work, *arguments).stdout).strip()


def commit(work: pathlib.Path) -> str:
    git(work, "add", "-A")
    git(work, "commit", "-q", "--allow-empty", "-m", "play")
    return git(work, "rev-parse", "HEAD")


def predict(site: Site, sketches: list[str], work: pathlib.Path) -> str:
    """The outcome that custody gives x, or else the owner that takes x with it."""
    git(work.parent, "init", "-q", "-b", "main", work)
    for sketch in sketches:
        site.write(work, {"p": sketch})
        commit(work)
    verdict = json.loads(run("custody", "check", "-C", work, "--format", "json", "HEAD~..HEAD", check=False).stdout)
    outcomes = {change["object"]["name"]: change["outcome"] for change in verdict["changes"] if change.get("outcome")}
    own = [outcome for name, outcome in outcomes.items() if name.startswith("p-x")]
    refused = any(finding["rule"] in ("stateful-delete", "unsafe-move") for finding in verdict["findings"])
    return str((own or list(outcomes.values()) * refused or ["kept"])[0])


class Stage(contextlib.ExitStack):
    """An audited repository, its mirror, and a root Application that follows the mirror."""

    def __init__(self, options: argparse.Namespace) -> None:
        super().__init__()
        self.options, self.cluster = options, options.cluster
        self.dir = pathlib.Path(self.enter_context(tempfile.TemporaryDirectory(prefix="custody-e2e-")))
        self.work, self.server, mirror = self.dir / "work", self.dir / "fleet.git", self.dir / "mirror.git"
        for repository, bare in ((self.work, []), (self.server, ["--bare"]), (mirror, ["--bare"])):
            git(self.dir, "init", "-q", "-b", "main", *bare, repository)
        forge = git_http.serve(mirror, options.listen)
        self.callback(forge.server_close)
        self.callback(forge.shutdown)
        self.site = Site(f"e2e-{secrets.token_hex(3)}", f"http://{options.listen}:{forge.server_port}/fleet", options.argocd)
        run("custody", "install", "-C", self.server)
        notify = [{"url": url, "type": "argocd", "repo_url": self.site.url, "timeout": "2m",
                   **({"secret_file": options.argocd_secret} if options.argocd_secret else {})}
                  for url in options.argocd_webhooks]
        (self.server / "custody/config.yaml").write_text(yaml.safe_dump(
            {"policy": {"mode": "audit"}, "mirrors": [{"name": "forge", "url": f"file://{mirror}", "notify": notify}]}))
        self.callback(self.clean_up)
        self.cluster.apply(*({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}} for name in self.namespaces()))

    def namespaces(self) -> list[str]:
        return [self.site.name, f"{self.site.name}-other"]

    def listed(self, path: str) -> list[Manifest]:
        return list(json.loads(self.cluster.kubectl("get", "--raw", path))["items"])

    def owners(self, plural: str) -> list[Manifest]:
        return [item for item in self.listed(f"/apis/argoproj.io/v1alpha1/namespaces/{self.site.argocd}/{plural}")
                if item["metadata"]["name"].startswith(self.site.name)]

    def definitions(self) -> dict[str, Manifest]:
        return {item["metadata"]["name"]: item for item in self.listed("/apis/apiextensions.k8s.io/v1/customresourcedefinitions")
                if item["spec"]["group"].startswith(self.site.name)}

    def uids(self) -> dict[str, str]:
        return {**self.cluster.uids("PersistentVolumeClaim", self.site.name),
                **{name.split(".")[0]: item["metadata"]["uid"] for name, item in self.definitions().items()}}

    def push(self, sketches: dict[str, str], first: bool) -> None:
        self.site.write(self.work, sketches)
        tip = commit(self.work)
        git(self.work, "push", "-q", self.server, "main")
        run("custody-mirrord", "--once", self.server)
        if first:
            self.cluster.apply(self.site.root())
        self.come_to_rest(tip)

    def refresh(self) -> None:
        """As the next poll would. A new sync policy alone starts no sync."""
        names = [each["metadata"]["name"] for each in self.owners("applications")]
        self.cluster.kubectl("annotate", "-n", self.site.argocd, "--overwrite", "applications", *names,
                             "argocd.argoproj.io/refresh=normal")
        self.come_to_rest(git(self.work, "rev-parse", "HEAD"))

    def come_to_rest(self, tip: str) -> None:
        """Until every Application has seen the commit, and no sync has begun or ended for a while."""
        last: Any = None
        since = time.monotonic()

        def obstacle() -> str:
            nonlocal last, since
            applications = self.owners("applications")
            state = ([(each["metadata"]["uid"], each.get("status", {}).get("operationState", {}).get("finishedAt"))
                      for each in applications], self.uids())
            if state != last:
                last, since = state, time.monotonic()
            for each in applications:
                status = each.get("status", {})
                fails = any(condition["type"] == "ComparisonError" for condition in status.get("conditions", []))
                # Nobody confirms a prune, and nothing binds the claim that is a hook.
                waits = re.search("confirm|completion of hook|Retrying", status.get("operationState", {}).get("message", ""))
                if "deletionTimestamp" in each["metadata"] or ("operation" in each and not waits) or (
                        status.get("sync", {}).get("revision") != tip and not fails):
                    since = time.monotonic()
                    return f"{each['metadata']['name']} is busy"
            return "" if time.monotonic() - since > QUIET_SECONDS else "Argo CD is still at work"

        wait_until(obstacle, self.options.patience, pause=5)

    def clean_up(self) -> None:
        """Parents go first, or they would bring their children back."""
        where = ("-n", self.site.argocd, "--ignore-not-found", "--wait=false")
        self.cluster.kubectl("delete", *where, "application", f"{self.site.name}-root")
        for plural in ("applicationsets", "applications"):
            if names := [each["metadata"]["name"] for each in self.owners(plural)]:
                self.cluster.kubectl("delete", *where, plural, *names)
        self.cluster.kubectl("delete", "--wait=false", *(f"namespace/{name}" for name in self.namespaces()),
                             *(f"customresourcedefinition/{name}" for name in self.definitions()))


def play(options: argparse.Namespace) -> list[str]:
    if not options.argocd or not options.argocd_webhooks:
        raise Failure("give --argocd NAMESPACE, and --argocd-webhooks with the server's and the set controller's URL")
    os.environ["CUSTODY_CONFIG"] = os.devnull
    rows = {name: [sketches[0]] * (PUSHES - len(sketches)) + sketches for name, sketches in ROWS.items()
            if any(fnmatch.fnmatch(name, glob) for glob in options.rows or ["*"])}
    plays = {f"p{number}": name for number, name in enumerate(list(rows) * options.copies)}
    faults = []
    with Stage(options) as stage:
        predictions = {name: predict(stage.site, ROWS[name], stage.dir / name) for name in rows}
        for push in range(PUSHES):
            before = stage.uids()
            stage.push({play: rows[name][push] for play, name in plays.items()}, first=push == 0)
        stage.refresh()
        after = stage.uids()
    for name, predicted in predictions.items():
        objects = [f"{play}-x" for play, row in plays.items() if row == name]
        lost = sum(after.get(x) != before.get(x) for x in objects)
        print(f"{name:24} {predicted:9} lost {lost} of {len(objects)}")
        if not all(x in before for x in objects):
            faults.append(f"{name}: an object did not exist before the last push")
        elif lost and predicted in ("kept", "orphaned"):
            faults.append(f"{name}: predicted {predicted}, but lost {lost} of {len(objects)}")
        elif not lost and predicted == "deleted":
            faults.append(f"{name}: predicted deleted, but never lost")
    return faults
