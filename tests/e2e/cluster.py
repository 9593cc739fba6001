"""The cluster under test, through kubectl, so that what is observed owes nothing to custody's client."""

import json
import subprocess
import time

import yaml

MARK = ("custody-e2e", "disposable")

COLLECTIONS = {
    "Kustomization": "/apis/kustomize.toolkit.fluxcd.io/v1/namespaces/{}/kustomizations",
    "GitRepository": "/apis/source.toolkit.fluxcd.io/v1/namespaces/{}/gitrepositories",
    "ArtifactGenerator": "/apis/source.extensions.fluxcd.io/v1beta1/namespaces/{}/artifactgenerators",
    "Receiver": "/apis/notification.toolkit.fluxcd.io/v1/namespaces/{}/receivers",
    "HelmRelease": "/apis/helm.toolkit.fluxcd.io/v2/namespaces/{}/helmreleases",
    "PersistentVolumeClaim": "/api/v1/namespaces/{}/persistentvolumeclaims",
    "ConfigMap": "/api/v1/namespaces/{}/configmaps",
    "Secret": "/api/v1/namespaces/{}/secrets",
}


class Failure(Exception):
    pass


def run(*command, check=True, **options):
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False, **options)
    if check and result.returncode:
        raise Failure(f"{' '.join(result.args)} failed:\n{result.stdout}{result.stderr}")
    return result


def wait_until(obstacle, patience=600, pause=1.0):
    """Calls `obstacle` until it returns nothing."""
    deadline = time.monotonic() + patience
    while reason := obstacle():
        if time.monotonic() > deadline:
            raise Failure(f"gave up waiting: {reason}")
        time.sleep(pause)


class Cluster:
    def __init__(self, kubeconfig):
        self.kubeconfig = kubeconfig
        system = json.loads(self.kubectl("get", "--raw", "/api/v1/namespaces/kube-system"))
        if system["metadata"].get("labels", {}).get(MARK[0]) != MARK[1]:
            raise Failure("this cluster is not marked disposable. If all that it holds may be lost, run "
                          f"`kubectl label namespace kube-system {'='.join(MARK)}`")

    def kubectl(self, *arguments, **options):
        return run("kubectl", "--kubeconfig", self.kubeconfig, *arguments, **options).stdout

    def apply(self, *manifests):
        self.kubectl("apply", "--server-side", "--validate=false", "-f", "-", input=yaml.safe_dump_all(manifests))

    def objects(self, kind, namespace):
        """By name."""
        listing = json.loads(self.kubectl("get", "--raw", COLLECTIONS[kind].format(namespace)))
        return {item["metadata"]["name"]: item for item in listing["items"]}

    def uids(self, kind, namespace):
        """By name, without the objects that are being deleted."""
        return {name: item["metadata"]["uid"] for name, item in self.objects(kind, namespace).items()
                if "deletionTimestamp" not in item["metadata"]}

    def delete_all(self, kind, namespace):
        self.kubectl("delete", "--raw", COLLECTIONS[kind].format(namespace))

    def portable_kubeconfig(self):
        return yaml.safe_load(self.kubectl("config", "view", "--raw", "--flatten", "--minify"))
