"""What the comparisons on public repositories share."""

import json
import os
import pathlib
import subprocess
import sys

CUSTODY = pathlib.Path(os.environ.get("CUSTODY_BIN", "build/bin")) / "custody"


def skip(reason):
    print(reason)
    sys.exit(77)


def find(name):
    """The clone of OWNER/NAME under CUSTODY_REPOS: OWNER+NAME/repo, OWNER+NAME or OWNER/NAME."""
    if "CUSTODY_REPOS" not in os.environ:
        skip(f"CUSTODY_REPOS names no directory with a clone of {name}")
    base, flat = pathlib.Path(os.environ["CUSTODY_REPOS"]), name.replace("/", "+")
    for path in (base / flat / "repo", base / flat, base / name):
        if (path / "HEAD").exists() or (path / ".git").exists():
            return path
    return skip(f"{base} holds no clone of {name}")


def check(repository, span, roots=()):
    """The verdict of `custody check`, with default policy."""
    command = [CUSTODY, "check", "-C", repository, "--format", "json", span]
    for root in roots:
        command += ["--root", root]
    run = subprocess.run(command, capture_output=True, text=True, env={**os.environ, "CUSTODY_CONFIG": os.devnull})
    if run.returncode not in (0, 1):
        sys.exit(f"{repository} {span}: status {run.returncode}: {run.stderr}")
    return json.loads(run.stdout)
