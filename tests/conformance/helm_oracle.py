"""What real helm prints for a chart, kept on disk so that it is asked once, and how custody differs."""
import collections
import difflib
import hashlib
import json
import os
import pathlib
import shutil
import subprocess
import sys
import tempfile
from typing import Iterable, NamedTuple

import yaml

KUBE_VERSION = "1.34.0"
MOST_TURNS = 4
SAME = ("byte for byte", "equal wherever two runs of helm agree", "refused by both")
SNAPSHOTS = pathlib.Path(os.environ.get("CUSTODY_SNAPSHOTS", "."))
ENVIRONMENT = {**os.environ, "HELM_NO_PLUGINS": "1", "KUBECONFIG": os.devnull}
ANSWERS = pathlib.Path(os.environ.get("CUSTODY_HELM_ANSWERS", tempfile.gettempdir() + "/custody-helm-answers"))


class Answer(NamedTuple):
    status: int
    out: str
    err: str


def skip(why: str) -> None:
    print(f"skipped: {why}")
    sys.exit(77)


def need_helm() -> None:
    if not shutil.which("helm"):
        skip("helm is not on PATH")


def run(command: list[str]) -> Answer:
    done = subprocess.run(command, capture_output=True, env=ENVIRONMENT)
    return Answer(done.returncode, done.stdout.decode(errors="surrogateescape"), done.stderr.decode(errors="replace"))


def files_of(path: pathlib.Path) -> list[pathlib.Path]:
    return sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]


def options(values: pathlib.Path | None) -> list[str]:
    return ["--namespace", "demo", "--kube-version", KUBE_VERSION, *(["--values", str(values)] if values else [])]


def helm_command(chart: pathlib.Path, values: pathlib.Path | None) -> list[str]:
    """Helm would fetch what a schema refers to, so a chart with such a reference goes unchecked."""
    schemas = [file.read_text() for file in files_of(chart) if file.name == "values.schema.json"]
    leaves = any('"$ref":"http' in "".join(text.split()) or '"$ref":"file' in "".join(text.split()) for text in schemas)
    return ["helm", "template", "trial", str(chart), "--include-crds", *options(values), *["--skip-schema-validation"] * leaves]


def custody_command(chart: pathlib.Path, values: pathlib.Path | None) -> list[str]:
    return [os.environ["CUSTODY_BIN"] + "/custody", "render", "--chart", str(chart), "--release", "trial", *options(values)]


def helm(chart: pathlib.Path, values: pathlib.Path | None, turn: int = 0) -> Answer:
    """Each `turn` is a run of its own."""
    key = hashlib.sha256(values.read_bytes() if values else b"")
    for file in files_of(chart):
        key.update(str(file.relative_to(chart)).encode() + b"\0" + file.read_bytes())
    kept = ANSWERS / f"{key.hexdigest()}-{turn}.json"
    if not kept.exists():
        ANSWERS.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(run(helm_command(chart, values))))
    return Answer(*json.loads(kept.read_text()))


def settled(first: object, second: object, ours: object) -> bool:
    """Whether `ours` equals two answers of helm's wherever they equal each other."""
    if first == second:
        return first == ours
    if isinstance(first, dict) and isinstance(second, dict) and first.keys() == second.keys():
        return isinstance(ours, dict) and ours.keys() == first.keys() and all(settled(first[key], second[key], ours[key]) for key in first)
    if isinstance(first, list) and isinstance(second, list) and len(first) == len(second):
        return isinstance(ours, list) and len(ours) == len(first) and all(map(settled, first, second, ours))
    return type(first) is type(ours)


def objects(answer: Answer) -> list[object]:
    """By template, kind and name, since a range over `keys` has no fixed order."""
    found = []
    for text in answer.out.split("---\n# Source: ")[1:]:
        source, _, body = text.partition("\n")
        for item in filter(None, yaml.load_all(body, Loader=yaml.CBaseLoader)):
            found.append((source, str(item.get("kind")), str(item.get("metadata", {}).get("name")), item))
    return [[source, item] for source, _, _, item in sorted(found, key=lambda row: row[:3])]


def compare(chart: pathlib.Path, values: pathlib.Path | None) -> str:
    """One of SAME, or else how custody differs."""
    theirs, ours = helm(chart, values), run(custody_command(chart, values))
    if theirs.status or ours.status:
        return SAME[2] if theirs.status == ours.status == 1 else f"helm: {theirs.err[:300]!r}; custody: {ours.err[:300]!r}"
    if theirs.out == ours.out:
        return SAME[0]
    for turn in range(1, MOST_TURNS):
        again = helm(chart, values, turn)
        if again.out == ours.out or (again.out != theirs.out and settled(objects(theirs), objects(again), objects(ours))):
            return SAME[1]
    lines = difflib.unified_diff(theirs.out.splitlines(), ours.out.splitlines(), "helm", "custody", lineterm="", n=1)
    return "\n".join(line[:200] for line in list(lines)[:14]) + ours.err[:300]


def conclude(title: str, cases: Iterable[tuple[str, pathlib.Path, pathlib.Path | None]]) -> None:
    counts = collections.Counter[str]()
    for name, chart, values in cases:
        outcome = compare(chart, values)
        counts[outcome if outcome in SAME else "differ"] += 1
        if outcome not in SAME:
            print(f"differs: {name}\n{outcome}", flush=True)
    print(f"{title}: {counts.total()} cases: " + ", ".join(f"{counts[outcome]} {outcome}" for outcome in (*SAME, "differ")))
    sys.exit(bool(counts["differ"]) or not counts)


def corpus(work: pathlib.Path) -> list[tuple[str, pathlib.Path, pathlib.Path | None]]:
    """Lays the chart corpus out in `work`, unless CUSTODY_CHARTS names where that was done."""
    shared = pathlib.Path(os.environ.get("CUSTODY_SHARED", "."))
    top = pathlib.Path(os.environ.get("CUSTODY_CHARTS", work / "corpus"))
    lay_out = shared / "tools/chart_corpus.py"
    if not top.exists() and (not lay_out.exists() or subprocess.run([lay_out, shared / "corpus/charts", SNAPSHOTS, top]).returncode):
        skip(f"no chart corpus in {shared}, or CUSTODY_SNAPSHOTS lacks its repositories")
    rows = [line.split("\t") for line in (top / "cases.tsv").read_text().splitlines()]
    return [(f"{chart} {values}", top / "charts" / chart, None if values == "-" else top / values) for chart, values in rows]
