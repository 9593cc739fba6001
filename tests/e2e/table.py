"""Plays each row of the move table with nothing to protect X, and compares Flux with custody's plan."""

import dataclasses
import json

from cluster import Failure
from layout import Copy
from rows import BY_NAME
from stage import Stage

CLAIM = "PersistentVolumeClaim"


def set_up(stage, copies, row):
    """An owner must have run before it is suspended, or it would hold nothing."""
    first = row.earlier or {role: dataclasses.replace(owner, suspend=False) for role, owner in row.before.items()}
    stage.deploy([(copy, first) for copy in copies])
    if first != row.before:
        stage.deploy([(copy, row.before) for copy in copies])


def predicted(stage, old, copies):
    """The outcome that custody gives X, or else X's own Kustomization C. If neither moves, X is kept."""
    verdict = json.loads(stage.custody("check", f"{old}..{stage.commit}", "--format", "json", check=False).stdout)
    outcomes = {change["object"]["name"]: change["outcome"] for change in verdict["changes"] if change.get("outcome")}
    return "/".join(sorted({outcomes.get(copy.x) or outcomes.get(copy.names["C"], "kept") for copy in copies}))


def play_batch(options, row, size):
    """Returns the predicted outcome, and how many copies of X were lost."""
    copies = [Copy(number, options.random) for number in range(size)]
    with Stage(options) as stage:
        for remote in {owner.remote for owner in row.after.values()} - {None}:
            stage.lend_kubeconfig(remote, options.second if remote == "second" else options.cluster)
        stage.configure(mode="audit")
        stage.start_daemon()
        set_up(stage, copies, row)
        old, before = stage.commit, stage.cluster.uids(CLAIM, stage.namespace)
        stage.deploy([(copy, row.after) for copy in copies])
        after = stage.cluster.uids(CLAIM, stage.namespace)
        return predicted(stage, old, copies), sum(after.get(copy.x) != before[copy.x] for copy in copies)


def play_row(options, row):
    sizes = [min(options.batch, options.copies - done) for done in range(0, options.copies, options.batch)]
    outcomes, losses = zip(*(play_batch(options, row, size) for size in sizes))
    return "/".join(sorted(set(outcomes))), sum(losses)


def agrees(outcome, lost, plays):
    """A race may go either way. A deletion that Flux once in a while escapes is still a deletion."""
    return {"kept": lost == 0, "race": True, "deleted": lost >= 0.9 * plays}.get(outcome, False)


def play(options):
    faults = []
    print("| Row | Case | custody says | Lost |\n|---|---|---|---|")
    for name in options.rows or BY_NAME:
        if name not in BY_NAME:
            raise Failure(f"there is no row {name}")
        row = BY_NAME[name]
        if any(owner.remote == "second" for owner in row.after.values()) and not options.second:
            print(f"| {name} | {row.case} | | not played: needs --second-kubeconfig |")
            continue
        outcome, lost = play_row(options, row)
        print(f"| {name} | {row.case} | {outcome} | {lost} of {options.copies} |")
        if not agrees(outcome, lost, options.copies):
            faults.append(f"{name}: custody says {outcome}, and Flux lost {lost} of {options.copies}")
    return faults
