"""Which files a GitRepository hands over, and when it fails: custody's render beside source-controller."""

from argparse import Namespace

import yaml

from cluster import wait_until
from layout import Manifest, git_repository, kustomization, manifest
from stage import Stage, ready_condition

FOLDERS = ("apps", "apps-old", "hidden", "other")


def cases(commit: str) -> dict[str, Manifest]:
    return {
        "whole": {},
        "sparse-prefix": {"sparseCheckout": ["files/apps"]},
        "sparse-dot": {"sparseCheckout": ["./files/apps"]},
        "sparse-slash": {"sparseCheckout": ["files/apps/"]},
        "sparse-rooted": {"sparseCheckout": ["/files/apps"]},
        "sparse-file": {"sparseCheckout": ["files/other/object.yaml"]},
        "sparse-no-ignore-file": {"sparseCheckout": ["files"]},
        "sparse-missing": {"sparseCheckout": ["files/apps", "files/gone"]},
        "name-full": {"ref": {"name": "refs/heads/main"}},
        "name-short": {"ref": {"name": "main"}},
        "name-tag": {"ref": {"name": "refs/tags/annotated"}},
        "name-peeled": {"ref": {"name": "refs/tags/annotated^{}"}},
        "name-peeled-light": {"ref": {"name": "refs/tags/light^{}"}},
        "commit-full": {"ref": {"commit": commit}},
        "commit-upper": {"ref": {"commit": commit.upper()}},
        "commit-short": {"ref": {"commit": commit[:8]}},
    }


def commit_cases(stage: Stage, specs: dict[str, Manifest]) -> None:
    """Each case has an owner that applies all the files, under its own name."""
    files = {f"files/{folder}/object.yaml": [manifest("v1", "ConfigMap", stage.namespace, folder)] for folder in FOLDERS}
    files["cluster/sync.yaml"] = stage.sync_manifests()
    for name, spec in specs.items():
        files[f"cluster/{name}.yaml"] = [git_repository(stage.namespace, name, stage.url, **spec),
                                         kustomization(stage.namespace, name, "files", name, namePrefix=f"{name}.")]
    stage.commit_files({".sourceignore": "/files/hidden\n",
                        **{path: yaml.safe_dump_all(objects) for path, objects in files.items()}})


def live_result(stage: Stage, name: str) -> str:
    """Empty while Flux is at work."""
    def ready(kind: str) -> object:
        live = stage.cluster.objects(kind, stage.namespace).get(name)
        return live and ready_condition(live).get("status")

    if ready("GitRepository") == "False":
        return "fails"
    if ready("Kustomization") != "True":
        return ""
    return " ".join(sorted(found.split(".")[1] for found in stage.cluster.objects("ConfigMap", stage.namespace)
                           if found.startswith(f"{name}."))) or "nothing"


def rendered_result(stage: Stage, name: str) -> str:
    result = stage.custody("render", f"{stage.namespace}/{name}", check=False)
    if result.returncode:
        return "fails"
    return " ".join(sorted(found["metadata"]["name"].split(".")[1] for found in yaml.safe_load_all(result.stdout)
                           if found)) or "nothing"


def play(options: Namespace) -> list[str]:
    faults = []
    with Stage(options) as stage:
        stage.configure(mode="audit")
        stage.start_daemon()
        commit_cases(stage, {})
        stage.git("tag", "light")
        stage.git("tag", "-a", "-m", "A release", "annotated")
        stage.push("--tags")
        wait_until(lambda: len(stage.git("-C", stage.mirror, "tag").stdout.split()) < 2 and "the tags are not mirrored")
        specs = cases(stage.commit)
        commit_cases(stage, specs)
        stage.push()
        print("| Source | custody says | Flux |\n|---|---|---|")
        for name in specs:
            wait_until(lambda: not live_result(stage, name) and f"{name} is not applied", options.patience)
            said, seen = rendered_result(stage, name), live_result(stage, name)
            print(f"| {name} | {said} | {seen} |")
            if said != seen:
                faults.append(f"{name}: custody says {said}, and Flux {seen}")
    return faults
