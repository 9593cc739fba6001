"""A guarded repository in which a test plays git's part, so that the hook alone is measured or hurt."""
import os
import shutil
import subprocess
import tempfile
from collections import namedtuple
from pathlib import Path

BIN = Path(os.environ.get("CUSTODY_BIN", Path(__file__).parents[2] / "build/bin")).resolve()
MAIN = "refs/heads/main"
ABSENT = "0" * 40

Run = namedtuple("Run", "status output seconds megabytes")


def manifest(version, kind, name, rest="", namespace="flux-system"):
    return f"---\napiVersion: {version}\nkind: {kind}\nmetadata:\n  name: {name}\n  namespace: {namespace}\n{rest}\n"


def config_map(name, data="{a: b}"):
    return manifest("v1", "ConfigMap", name, f"data: {data}")


def owner(name, path, more=""):
    return manifest("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name,
                    f"spec:\n  interval: 1m\n  path: {path}\n  prune: true\n"
                    f"  sourceRef: {{kind: GitRepository, name: flux-system}}\n  {more}")


FLEET = {
    "home/flux-system/gotk-sync.yaml": owner("flux-system", "home") + manifest(
        "source.toolkit.fluxcd.io/v1", "GitRepository", "flux-system",
        "spec: {interval: 1m, ref: {branch: main}, url: 'ssh://git@git.example.org/fleet'}"),
    "home/apps.yaml": owner("apps", "apps"),
    "apps/settings.yaml": config_map("settings"),
}


class Guarded:
    """Its main branch holds FLEET and `files`. Use it in a `with`."""

    def __init__(self, files=None):
        self.scratch = tempfile.mkdtemp()
        self.dir = Path(self.scratch, "fleet.git")
        self.env = os.environ | {
            "HOME": self.scratch, "GIT_DIR": str(self.dir), "GIT_CONFIG_NOSYSTEM": "1",
            "CUSTODY_CONFIG": f"{self.scratch}/server.yaml",
            **{f"GIT_{who}_{what}": "ada" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}}
        self.git("init", "-q", "--bare", "--template=", "-b", "main")
        self.live = self.commit(FLEET | (files or {}), None)
        self.move(self.live)
        subprocess.run([BIN / "custody", "install", "-C", self.dir], env=self.env, check=True, capture_output=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        shutil.rmtree(self.scratch)

    def git(self, *arguments, stdin=b""):
        done = subprocess.run(["git", *arguments], input=stdin, env=self.env, check=True, stdout=subprocess.PIPE)
        return done.stdout.decode().strip()

    def commit(self, files, parent):
        """A commit that no ref names. A file is its text, None to remove it, or ("tree", ID)."""
        stream = ["commit refs/scratch\nmark :1\ncommitter ada <ada> 1 +0000\ndata 0\n", f"from {parent}\n" * bool(parent)]
        for path, text in files.items():
            stream.append(f"D {path}\n" if text is None else f"M 040000 {text[1]} {path}\n" if isinstance(text, tuple)
                          else f"M 644 inline {path}\ndata {len(text)}\n{text}\n")
        commit = self.git("-c", "core.compression=1", "fast-import", "--quiet",
                          stdin="".join([*stream, "\nget-mark :1\n"]).encode())
        (self.dir / "refs/scratch").unlink()
        return commit

    def quarantine(self):
        """From now on new objects are kept apart, as git keeps those of a push."""
        incoming = self.dir / "objects/incoming"
        (incoming / "pack").mkdir(parents=True)
        self.env |= {"GIT_OBJECT_DIRECTORY": str(incoming), "GIT_ALTERNATE_OBJECT_DIRECTORIES": str(incoming.parent)}

    def move(self, commit):
        (self.dir / MAIN).write_text(commit + "\n")

    def hook(self, name, updates, **env):
        """Runs a hook on (old, new, ref) triples."""
        with tempfile.TemporaryFile("w+") as lines, tempfile.TemporaryFile() as output:
            lines.writelines(" ".join(update) + "\n" for update in updates)
            lines.seek(0)
            child = subprocess.Popen([BIN / "custody-hook", name], stdin=lines, stdout=output, stderr=output,
                                     env=self.env | env, cwd=self.dir)
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            return Run(child.returncode, " ".join(output.read().decode().split()),
                       usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
