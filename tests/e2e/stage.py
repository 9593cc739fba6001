"""A stage: a guarded repository, its mirror and daemon, and a namespace in which Flux follows that mirror."""

import contextlib
import json
import os
import pathlib
import secrets
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import urllib.request

import yaml

import git_http
from cluster import COLLECTIONS, Failure, run, wait_until
from layout import CHART, HOOK, NOTIFIED, Owner, Release, git_repository, kustomization, manifest

RBAC = pathlib.Path(__file__).resolve().parents[2] / "contrib/rbac"
OWNER_KINDS = ("Kustomization", "HelmRelease")


def ready_condition(live):
    """Empty unless it is about the present spec."""
    return next((c for c in live.get("status", {}).get("conditions", [])
                 if c["type"] == "Ready" and c.get("observedGeneration") == live["metadata"]["generation"]), {})


def release_is_at_rest(live, owner, x):
    """New values from a ConfigMap leave the generation alone, so the inventory has to show them."""
    ready, status = ready_condition(live), live.get("status", {})
    if owner.suspend:
        return live["spec"].get("suspend")
    if owner.failing:
        return ready.get("reason") in ("InstallFailed", "UpgradeFailed")
    if owner.broken:  # its remediation has to run out
        return any(c["type"] == "Stalled" for c in status.get("conditions", [])) and ready.get("status") == "False"
    entries = [entry["id"].split("_")[1] for entry in status.get("inventory", {}).get("entries") or []]
    return ready.get("status") == "True" and (x in entries) == (owner.x and HOOK not in (owner.annotations or {}))


def is_at_rest(live, owner, commit):
    status = live.get("status", {})
    ready = next((c for c in status.get("conditions", []) if c["type"] == "Ready"), {})
    if owner.stalled:
        return ready.get("status") == "True"
    if owner.suspend:
        return live["spec"].get("suspend") and ready.get("status") != "Unknown"
    if owner.blocked:
        return ready.get("reason") == "DependencyNotReady"
    return (status.get("lastAttemptedRevision", "").endswith(commit)
            and ready.get("observedGeneration") == live["metadata"]["generation"]
            and ready.get("reason") == ("ReconciliationFailed" if owner.failing or owner.broken
                                        else "ReconciliationSucceeded"))


class Stage(contextlib.ExitStack):
    """`guarded=False` leaves custody out: pushes go straight to the mirror."""

    def __init__(self, options, guarded=True):
        super().__init__()
        self.options, self.cluster, self.guarded = options, options.cluster, guarded
        self.namespace = f"custody-e2e-{secrets.token_hex(4)}"
        self.dir = pathlib.Path(self.enter_context(tempfile.TemporaryDirectory(prefix="custody-e2e-")))
        self.work, self.server, self.mirror = self.dir / "work", self.dir / "fleet.git", self.dir / "mirror.git"
        self.environment = {**os.environ, "HOME": str(self.dir), "CUSTODY_CONFIG": str(self.dir / "none.yaml"),
                            "GIT_CONFIG_NOSYSTEM": "1", "NO_COLOR": "1"}
        self.daemon = None
        self.owners, self.x_of = {}, {}  # by the owner's name
        self.commit = None

    def __enter__(self):
        try:
            self.make_repositories()
            self.make_namespace()
            self.configure()
        except BaseException:
            self.close()
            raise
        return self

    def git(self, *arguments, **options):
        return run("git", "-c", "user.name=e2e", "-c", "user.email=e2e@example.org", "-C", self.work, *arguments,
                   env=self.environment, **options)

    def custody(self, command, *arguments, **options):
        return run("custody", command, "-C", self.server, *arguments, env=self.environment, **options)

    def make_repositories(self):
        self.work.mkdir()
        self.git("init", "-q", "-b", "main")
        for bare in (self.server, self.mirror):
            self.git("init", "-q", "--bare", "-b", "main", bare)
        self.custody("install")
        forge = git_http.serve(self.mirror, self.options.listen)
        self.callback(forge.server_close)
        self.callback(forge.shutdown)
        self.url = f"http://{self.options.listen}:{forge.server_port}/fleet"

    def make_namespace(self):
        token = secrets.token_hex(16)
        resources = [{"kind": "GitRepository", "name": "*", "matchLabels": NOTIFIED}]
        self.cluster.apply(
            manifest("v1", "Namespace", None, self.namespace),
            manifest("v1", "Secret", self.namespace, "token", stringData={"token": token}),
            manifest("notification.toolkit.fluxcd.io/v1", "Receiver", self.namespace, "custody",
                     spec={"type": "generic", "secretRef": {"name": "token"}, "resources": resources}),
            *self.sync_manifests())
        self.callback(self.remove_namespace, self.cluster)
        wait_until(lambda: not self.webhook_path() and "the Receiver is not ready", 60)
        self.webhook = self.options.receiver.rstrip("/") + self.webhook_path()

    def webhook_path(self):
        return self.cluster.objects("Receiver", self.namespace)["custody"].get("status", {}).get("webhookPath")

    def remove_namespace(self, cluster):
        def remaining():
            cluster.delete_all(kind, self.namespace)
            return list(cluster.objects(kind, self.namespace))

        if cluster is self.cluster:
            for kind in OWNER_KINDS:
                wait_until(remaining)
            for kind in COLLECTIONS:
                cluster.delete_all(kind, self.namespace)
        cluster.kubectl("delete", "--raw", f"/api/v1/namespaces/{self.namespace}")

    def lend_kubeconfig(self, name, cluster):
        """Makes the Secret by which spec.kubeConfig reaches `cluster`."""
        if cluster is not self.cluster:
            cluster.apply(manifest("v1", "Namespace", None, self.namespace))
            self.callback(self.remove_namespace, cluster)
        value = yaml.safe_dump(cluster.portable_kubeconfig())
        self.cluster.apply(manifest("v1", "Secret", self.namespace, name, stringData={"value": value}))

    def account(self, *features):
        """The kubeconfig of a new service account that has only these roles of contrib/rbac."""
        name = f"{self.namespace}-{secrets.token_hex(2)}"
        manifests = [manifest("v1", "ServiceAccount", self.namespace, name)]
        for feature in features:
            role, binding = yaml.safe_load_all((RBAC / f"{feature}.yaml").read_text())
            role["metadata"]["name"] = binding["metadata"]["name"] = binding["roleRef"]["name"] = f"{name}-{feature}"
            binding["subjects"][0].update(name=name, namespace=self.namespace)
            manifests += [role, binding]
            self.callback(self.cluster.kubectl, "delete", "clusterrole,clusterrolebinding", f"{name}-{feature}")
        self.cluster.apply(*manifests)
        kubeconfig = self.cluster.portable_kubeconfig()
        token = self.cluster.kubectl("create", "token", "-n", self.namespace, name).strip()
        kubeconfig["users"][0]["user"] = {"token": token}
        (self.dir / name).write_text(yaml.safe_dump(kubeconfig))
        return self.dir / name

    def configure(self, kubeconfig=None, **policy):
        cluster = {"name": "e2e", "path": "cluster", **({"kubeconfig": str(kubeconfig)} if kubeconfig else {})}
        mirror = {"name": "forge", "url": f"file://{self.mirror}", "known_as": [self.url],
                  "notify": [{"url": self.webhook, "type": "generic"}]}
        config = {"clusters": [cluster], "policy": {"settle": "0", **policy}, "mirrors": [mirror]}
        (self.server / "custody/config.yaml").write_text(yaml.safe_dump(config))

    def start_daemon(self):
        self.kill_daemon()
        with open(self.dir / "daemon.log", "a") as log:
            self.daemon = subprocess.Popen(["custody-mirrord", self.server], env=self.environment, stdout=log,
                                           stderr=log, start_new_session=True)
        self.callback(self.kill_daemon)

    def kill_daemon(self):
        if self.daemon:
            os.killpg(self.daemon.pid, signal.SIGKILL)
            self.daemon.wait()
        self.daemon = None

    def open_pins(self):
        """Why the ledger's oldest pin that has not ended is still there, if there is one."""
        with contextlib.closing(sqlite3.connect(self.server / "custody/ledger.db", timeout=30)) as ledger:
            return ledger.execute("SELECT step, detail, max(id) FROM pin_step GROUP BY pin"
                                  " HAVING step NOT IN ('unpinned', 'gone')").fetchone()

    def sync_manifests(self, ignore=None):
        return [git_repository(self.namespace, "fleet", self.url, ignore=ignore or None),
                git_repository(self.namespace, "twin", self.url), kustomization(self.namespace, "fleet", "cluster")]

    def write(self, fleets):
        """Commits the fleets, each a pair of a Copy and its roles, in place of all that was there."""
        files, self.owners, self.x_of = {}, {"fleet": Owner()}, {}
        for copy, fleet in fleets:
            files.update(copy.files(self.namespace, self.url, fleet))
            self.owners.update(copy.owners(fleet))
            self.x_of.update(dict.fromkeys(copy.owners(fleet), copy.x))
        files["cluster/sync.yaml"] = self.sync_manifests("".join(copy.root_ignores(fleet) for copy, fleet in fleets))
        self.commit_files({**CHART, **{path: yaml.safe_dump_all(objects) for path, objects in files.items() if objects}})

    def commit_files(self, texts):
        for directory in self.work.glob("[!.]*"):
            shutil.rmtree(directory)
        for path, text in texts.items():
            (self.work / path).parent.mkdir(parents=True, exist_ok=True)
            (self.work / path).write_text(text)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Change the fleet")
        self.commit = self.git("rev-parse", "HEAD").stdout.strip()

    def send(self, fleets, *options):
        """Returns what the hook said."""
        self.write(fleets)
        return self.push(*options)

    def verdict_on(self, fleets):
        """Commits the fleets, and returns what the server would make of that commit."""
        old = self.commit
        self.write(fleets)
        self.git("push", "--force", self.server, "main:refs/heads/proposal")
        return json.loads(self.custody("check", f"{old}..{self.commit}", "--format", "json", check=False).stdout)

    def push(self, *options):
        said = self.git("push", *options, self.server if self.guarded else self.mirror, "main").stderr
        if not self.guarded:
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(self.webhook, b"{}").close()
        return said

    def mirrored(self):
        return self.git("-C", self.mirror, "rev-parse", "-q", "--verify", "main", check=False).stdout.strip()

    def unrest(self):
        """What Flux has yet to do with the last commit, if anything."""
        owners = {name: owner for name, owner in self.owners.items() if not isinstance(owner, Release)}
        releases = {name: owner for name, owner in self.owners.items() if isinstance(owner, Release)}
        return (self.unrest_of("Kustomization", owners, lambda live, name: is_at_rest(live, owners[name], self.commit))
                or self.unrest_of("HelmRelease", releases,
                                  lambda live, name: release_is_at_rest(live, releases[name], self.x_of[name])))

    def unrest_of(self, kind, names, at_rest):
        """A HelmRelease that is X itself is no owner of the fleet, and only has to be ready."""
        live = self.cluster.objects(kind, self.namespace)
        movers = set(live) & set(self.x_of.values())
        if set(live) - movers != set(names):
            return f"missing or not yet deleted: {sorted((set(live) - movers) ^ set(names))}"
        return next((f"{name}: {item.get('status')}" for name, item in live.items()
                     if not (ready_condition(item).get("status") == "True" if name in movers else at_rest(item, name))),
                    None)

    def await_rest(self):
        try:
            wait_until(self.unrest, self.options.patience, pause=2)
        except Failure as failure:
            raise Failure(f"{failure}\n{self.custody('status', check=False).stdout}") from None

    def deploy(self, fleets, *options):
        said = self.send(fleets, *options)
        self.await_rest()
        return said
