"""The safe sequence for a release: protection, then the move, both pushed before Flux has seen either."""

import dataclasses
from argparse import Namespace

from layout import Copy, Fleet
from rows import Row
from stage import Stage
from table import BY_NAME, CLAIM

NOT_HANDED_OVER = ["rr-gone-keep-a", "rk-gone-keep", "rr-renamed-suspended"]
OTHERS = ["rr-keep-both", "kr-marked", "rk-keep"]


def unprotected(fleet: Fleet) -> Fleet:
    return {role: dataclasses.replace(owner, annotations=None, suspend=False) for role, owner in fleet.items()}


def refusal_faults(stage: Stage, plays: list[tuple[Copy, Row]]) -> list[str]:
    """The move alone, with no protection before it, must be refused for each copy."""
    old = stage.commit
    verdict = stage.verdict_on([(copy, unprotected(row.after)) for copy, row in plays])
    stage.git("reset", "-q", "--hard", old)
    stage.commit = old
    refused = " ".join(finding["message"] + " " for finding in verdict["findings"] if finding["severity"] == "error")
    return [f"{row.name}: the unprotected move is not refused" for copy, row in plays if f"/{copy.x} " not in refused]


def play_sequence(options: Namespace, names: list[str], watched: bool) -> list[str]:
    """With access to the cluster the barrier must open by what it sees, since `settle` outlasts the test."""
    plays = [(Copy(number, options.random), BY_NAME[name]) for number, name in enumerate(names)]
    with Stage(options) as stage:
        stage.configure()
        stage.start_daemon()
        stage.deploy([(copy, unprotected(row.before)) for copy, row in plays])
        first = stage.cluster.uids(CLAIM, stage.namespace)
        stage.kill_daemon()
        stage.configure(stage.account("observe", "handover") if watched else None, settle="2h" if watched else "45s")
        faults = refusal_faults(stage, plays)
        stage.send([(copy, row.before) for copy, row in plays])
        stage.send([(copy, row.after) for copy, row in plays])
        stage.start_daemon()
        stage.await_rest()
        now = stage.cluster.uids(CLAIM, stage.namespace)
    lost = [row.name for copy, row in plays if now.get(copy.x) != first[copy.x]]
    print(f"barrier that opens {'on sight' if watched else 'by time'}: {len(faults)} of {len(plays)} moves not refused "
          f"alone, {len(lost)} lost")
    return faults + [f"a barrier lost an object: {name}" for name in lost]


def play(options: Namespace) -> list[str]:
    return play_sequence(options, NOT_HANDED_OVER, True) + play_sequence(options, NOT_HANDED_OVER + OTHERS, False)
