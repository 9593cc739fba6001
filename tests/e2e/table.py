"""Plays each row of the move table with custody only watching, and compares Flux with custody's verdict."""

import dataclasses
import fnmatch
from argparse import Namespace
from typing import Any

from cluster import Failure
from helm_rows import HELM_ROWS
from layout import Copy, Fleet
from rows import KUSTOMIZATION_ROWS, Row
from source_rows import SOURCE_ROWS
from stage import Stage

CLAIM = "PersistentVolumeClaim"
BY_NAME = {row.name: row for row in KUSTOMIZATION_ROWS + SOURCE_ROWS + HELM_ROWS}

Play = tuple[Copy, Row]


def history(row: Row) -> list[Fleet]:
    """An owner must have run before it is suspended, or it would hold nothing."""
    running = {role: dataclasses.replace(owner, suspend=False) for role, owner in row.before.items()}
    return [*(row.earlier or ([running] if running != row.before else [])), row.before]


def set_up(stage: Stage, plays: list[Play]) -> None:
    """Rows with a shorter history stay at their first fleet until it is their turn."""
    for left in range(max(len(history(row)) for _, row in plays), 0, -1):
        stage.deploy([(copy, history(row)[-left:][0]) for copy, row in plays])


def predicted(verdict: dict[str, Any], copy: Copy) -> str:
    """The outcome that custody gives X, or else X's own Kustomization C. If neither moves, X is kept. A loss
    that no single plan shows, as under `force`, is a finding."""
    outcomes = {change["object"]["name"]: change["outcome"] for change in verdict["changes"] if change.get("outcome")}
    outcome: str = outcomes.get(copy.x) or outcomes.get(copy.names["C"], "kept")
    for finding in verdict["findings"]:
        if (outcome in ("kept", "orphaned") and finding["rule"] in ("stateful-delete", "unsettled")
                and finding["severity"] == "error" and (finding.get("object") or {}).get("name") == copy.x):
            outcome = "race" if " may " in finding["message"] else "deleted"
    return outcome


def play_batch(options: Namespace, rows: list[Row]) -> list[tuple[str, bool]]:
    """For each play, the predicted outcome and whether X was lost."""
    plays = [(Copy(number, options.random, interval="1h"), row) for number, row in enumerate(rows)]
    with Stage(options) as stage:
        for remote in {owner.remote for row in rows for owner in row.after.values()} - {None}:
            stage.lend_kubeconfig(remote, options.second if remote == "second" else options.cluster)
        stage.configure(mode="audit")
        stage.start_daemon()
        set_up(stage, plays)
        before = stage.cluster.uids(CLAIM, stage.namespace)
        after = [(copy, row.after) for copy, row in plays]
        verdict = stage.verdict_on(after)
        stage.push()
        stage.await_rest()
        now = stage.cluster.uids(CLAIM, stage.namespace)
        return [(predicted(verdict, copy), now.get(copy.x) != before[copy.x]) for copy, _ in plays]


def agrees(outcome: str, lost: int, plays: int) -> bool:
    """A race may go either way. A deletion that Flux once in a while escapes is still a deletion."""
    return {"kept": lost == 0, "orphaned": lost == 0, "race": True, "deleted": lost >= 0.9 * plays}.get(outcome, False)


def chosen_rows(options: Namespace) -> list[Row]:
    names = []
    for pattern in options.rows or ["*"]:
        if not fnmatch.filter(BY_NAME, pattern):
            raise Failure(f"there is no row {pattern}")
        names += fnmatch.filter(BY_NAME, pattern)
    return [BY_NAME[name] for name in dict.fromkeys(names)]


def play(options: Namespace) -> list[str]:
    faults, queue = [], []
    print("| Row | Case | custody says | Lost |\n|---|---|---|---|")
    for row in chosen_rows(options):
        if any(owner.remote == "second" for owner in row.after.values()) and not options.second:
            print(f"| {row.name} | {row.case} | | not played: needs --second-kubeconfig |")
        else:
            queue += [row] * options.copies
    results: dict[str, list[tuple[str, bool]]] = {}
    for start in range(0, len(queue), options.batch):
        rows = queue[start:start + options.batch]
        for row, result in zip(rows, play_batch(options, rows)):
            plays = results.setdefault(row.name, [])
            plays.append(result)
            if len(plays) < options.copies:
                continue
            outcome, lost = "/".join(sorted({said for said, _ in plays})), sum(lost for _, lost in plays)
            print(f"| {row.name} | {row.case} | {outcome} | {lost} of {options.copies} |")
            if not agrees(outcome, lost, options.copies):
                faults.append(f"{row.name}: custody says {outcome}, and Flux lost {lost} of {options.copies}")
    return faults
