"""What the benchmarks share: timing commands in turns, and fleets to push."""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import fleets

BIN = Path(os.environ.get("CUSTODY_BIN", Path(__file__).parents[2] / "build/bin")).resolve()
SHARED = Path(os.environ.get("CUSTODY_SHARED", "absent"))
CUSTODY = BIN / "custody"


def run(*command, **options):
    """Returns the seconds that it took, and the peak megabytes of its largest process."""
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+") as errors:
        start = time.monotonic()
        # A child of Python would inherit Python's own peak.
        done = subprocess.run(["time", "-f%M", "-o", peak.name, *command], stdout=subprocess.DEVNULL, stderr=errors, **options)
        seconds = time.monotonic() - start
        if done.returncode:
            errors.seek(0)
            sys.exit(f"{command} failed: {errors.read()}")
        return seconds, int(peak.read()) / 1024


def by_cpu(contestant):
    """The same contestant, measured by the CPU time of all its processes."""
    def measured():
        start = resource.getrusage(resource.RUSAGE_CHILDREN)
        _, peak = contestant()
        end = resource.getrusage(resource.RUSAGE_CHILDREN)
        return end.ru_utime + end.ru_stime - start.ru_utime - start.ru_stime, peak
    return measured


def git(repository, *arguments):
    return run("git", "-C", repository, *arguments)


def in_turns(rounds, **contestants):
    results = {name: [] for name in contestants}
    for _ in range(rounds):
        for name, contestant in contestants.items():
            results[name].append(contestant())
    return {name: (statistics.median(s for s, _ in runs), max(m for _, m in runs)) for name, runs in results.items()}


def report(what, ours, theirs, goal):
    print(f"{what}: {ours[0] / theirs[0]:.2f}x (goal {goal}); {ours[0] * 1000:.0f} ms and {ours[1]:.0f} MB"
          f" against {theirs[0] * 1000:.0f} ms", flush=True)


def report_lead(what, ours, theirs, goal):
    print(f"{what}: {theirs[0] / ours[0]:.2f}x as fast (goal {goal}); {ours[0] * 1000:.0f} ms and {ours[1]:.0f} MB"
          f" against {theirs[0] * 1000:.0f} ms and {theirs[1]:.0f} MB", flush=True)


class Fleet:
    """A work tree, and packed bare copies of it to push to."""

    def __init__(self, path, owners, owner=fleets.OWNER, releases=False):
        self.path, self.owners, self.edits = path, owners, 0
        run("git", "init", "-q", "-b", "main", path)
        fleets.write_fleet(path, owners, owner)
        if releases:
            fleets.write_releases(path, owners)
        self.commit()
        git(path, "repack", "-adq")

    def commit(self):
        git(self.path, "add", "-A")
        git(self.path, "commit", "-qm", "edit")

    def server(self, name):
        server = self.path.with_name(f"{self.path.name}-{name}.git")
        run("git", "clone", "-q", "--bare", "--no-local", self.path, server)
        return server

    def guarded(self):
        server = self.server("guarded")
        run(CUSTODY, "install", "-C", server)
        return server

    def edit_one_file(self):
        self.edits += 1
        fleets.write_deployment(self.path, f"app{self.edits * 7 % self.owners}", "part0", self.edits)

    def edit_base(self):
        self.edits += 1
        fleets.write_base(self.path, self.edits)

    def prepare(self, count, edit):
        """Makes the commits ahead, or the hook's sync would also write out the client's work."""
        commits = []
        for _ in range(count):
            edit()
            self.commit()
            commits.append(subprocess.check_output(["git", "-C", self.path, "rev-parse", "HEAD"], text=True).strip())
        os.sync()
        return commits

    def pusher(self, server, commits):
        """Each call pushes the next commit."""
        left = iter(commits)
        return lambda: git(self.path, "push", "-q", server, f"{next(left)}:refs/heads/main")


def cold(*arguments):
    return run(CUSTODY, *arguments, env=os.environ | {"CUSTODY_CACHE": "off"})


def run_parts(parts):
    """Runs those that the command line names, or all, with a scratch directory as home."""
    with tempfile.TemporaryDirectory() as directory:
        os.environ |= {"HOME": directory, "GIT_CONFIG_NOSYSTEM": "1", "CUSTODY_CONFIG": f"{directory}/none"}
        Path(directory, ".gitconfig").write_text("[user]\nname = Bench\nemail = bench@example.org\n[gc]\nauto = 0\n")
        for part in sys.argv[1:] or parts:
            parts[part](Path(directory))
