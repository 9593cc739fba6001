"""A repository whose HelmReleases name charts of the corpus, and a guarded server that stores them."""
import os
import pathlib
import resource
import subprocess
import tarfile
from typing import Any

import yaml

URL = "https://charts.example.org"
CUSTODY = os.environ["CUSTODY_BIN"] + "/custody"
yaml.SafeLoader.add_constructor("tag:yaml.org,2002:value", yaml.SafeLoader.construct_yaml_str)  # a bare =


def load(path: pathlib.Path | None) -> Any:
    return (yaml.safe_load(path.read_text()) if path else None) or {}


def flux_object(api: str, kind: str, namespace: str, name: str, **spec: Any) -> dict[str, Any]:
    return {"apiVersion": api, "kind": kind, "metadata": {"name": name, "namespace": namespace}, "spec": {"interval": "1h", **spec}}


def kustomization(name: str, path: str) -> dict[str, Any]:
    source = {"kind": "GitRepository", "name": "flux-system"}
    return flux_object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "flux-system", name, path=path, prune=True, sourceRef=source)


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Fleet:
    """Each release has a Kustomization and a namespace of its own."""

    def __init__(self, top: pathlib.Path) -> None:
        self.top, self.work, self.server = top, top / "work", top / "server.git"
        self.environment = os.environ | {"HOME": str(top), "GIT_CONFIG_NOSYSTEM": "1", "CUSTODY_CONFIG": str(top / "none")}
        self.stored: set[pathlib.Path] = set()
        self.work.mkdir(parents=True)
        (top / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.org\n[gc]\nauto = 0\n")
        self.run("git", "init", "-q", "-b", "main")
        self.run("git", "init", "-q", "--bare", "-b", "main", self.server)
        self.run(CUSTODY, "install", "-C", self.server)
        api = "source.toolkit.fluxcd.io/v1"
        source = flux_object(api, "GitRepository", "flux-system", "flux-system", url="ssh://git@example.org/fleet", ref={"branch": "main"})
        self.write("cluster/flux-system/gotk-sync.yaml", source, kustomization("flux-system", "./cluster"))
        self.write("cluster/charts.yaml", flux_object(api, "HelmRepository", "flux-system", "charts", url=URL))

    def run(self, *command: str | pathlib.Path, check: bool = True) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(command, cwd=self.work, env=self.environment, capture_output=True, text=True)
        if check and done.returncode:
            raise SystemExit(f"{command} failed: {done.stderr}")
        return done

    def write(self, path: str, *objects: dict[str, Any]) -> None:
        (self.work / path).parent.mkdir(parents=True, exist_ok=True)
        (self.work / path).write_text(yaml.safe_dump_all(objects, sort_keys=False))

    def store(self, chart: pathlib.Path) -> None:
        with tarfile.open(self.top / "chart.tgz", "w:gz") as archive:
            archive.add(chart, load(chart / "Chart.yaml")["name"])
        self.run(CUSTODY, "charts", "add", self.top / "chart.tgz", "--url", URL, "-C", self.server)
        self.stored.add(chart)

    def set_release(self, name: str, chart: pathlib.Path, values: dict[str, Any]) -> None:
        if chart not in self.stored:
            self.store(chart)
        label = load(chart / "Chart.yaml")
        source = {"kind": "HelmRepository", "name": "charts", "namespace": "flux-system"}
        template = {"spec": {"chart": label["name"], "version": label["version"], "sourceRef": source}}
        self.write(f"cluster/{name}.yaml", kustomization(name, f"./apps/{name}"))
        self.write(f"apps/{name}/release.yaml", flux_object("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, name, chart=template, values=values))

    def commit(self) -> str:
        self.run("git", "add", "-A")
        self.run("git", "commit", "-qm", "edit")
        return self.run("git", "rev-parse", "HEAD").stdout.strip()

    def push(self, commit: str, *options: str, server: pathlib.Path | None = None, check: bool = True) -> subprocess.CompletedProcess[str]:
        return self.run("git", "push", "-q", *options, server or self.server, f"{commit}:refs/heads/main", check=check)
