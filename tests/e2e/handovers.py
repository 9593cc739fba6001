"""Hand-overs of a claim and a HelmRelease, with the daemon killed at random."""

import dataclasses
import itertools
import time

from cluster import wait_until
from layout import PINNED, POLICY, PRUNE, Copy, Owner, Release, claim, release_with_claim
from stage import Stage
from table import BY_NAME

CLAIM = "PersistentVolumeClaim"
KINDS = (CLAIM, "HelmRelease")
PER_PUSH = 20
MOVES = ["b-waits", "unrelated", "renamed", "new-child", "child-moves"]
HELM_MOVES = ["rr", "rr-a-first", "rr-b-first", "rr-values-from", "kr", "kr-new", "kr-b-first", "rk", "rk-a-first",
              "rk-b-first"]
KILL_UNTIL = 120  # seconds; after that the daemon is left to finish


def has_release(row):
    return any(isinstance(owner, Release) for owner in [*row.before.values(), *row.after.values()])


class Moves:
    """Copies of several rows on one stage."""

    def __init__(self, stage, rows):
        self.stage, self.rows = stage, rows
        self.copies = [Copy(number, stage.options.random, (claim,) if has_release(row) else (claim, release_with_claim))
                       for number, row in enumerate(rows)]
        self.kills = 0
        if stage.guarded:
            stage.configure(stage.account("observe", "handover"), settle="20s")
            stage.start_daemon()
        stage.deploy(self.side("before"))
        self.first = self.uids()

    def side(self, name):
        return [(copy, getattr(row, name)) for copy, row in zip(self.copies, self.rows)]

    def uids(self):
        claims, releases = (self.stage.cluster.uids(kind, self.stage.namespace) for kind in KINDS)
        return [[claims.get(copy.x), *([releases.get(copy.x), claims.get(f"{copy.x}-in-chart")]
                                       if release_with_claim in copy.makers else [])] for copy in self.copies]

    def lost(self):
        """The rows of the copies in which an object changed its uid."""
        return [row.name for row, old, new in zip(self.rows, self.first, self.uids()) if None in old or old != new]

    def marked(self):
        return [f"{kind}/{name}" for kind in (*KINDS, "Kustomization")
                for name, item in self.stage.cluster.objects(kind, self.stage.namespace).items()
                if {PRUNE, POLICY} & {*item["metadata"].get("annotations", {}), *item["metadata"].get("labels", {})}]

    def harass(self, obstacle):
        """Kills the daemon, a random time after each start, until `obstacle` returns nothing."""
        deadline = time.monotonic() + KILL_UNTIL
        while time.monotonic() < deadline and obstacle():
            self.stage.start_daemon()
            time.sleep(self.stage.options.random.expovariate(1))
            self.stage.kill_daemon()
            self.kills += 1
        self.stage.start_daemon()
        wait_until(obstacle)

    def send(self, fleets):
        """Returns when the commit is on the mirror."""
        self.stage.kill_daemon()
        self.stage.send(fleets)
        if self.stage.guarded:
            self.harass(lambda: self.stage.mirrored() != self.stage.commit and "the commit is not mirrored")

    def finish(self):
        if self.stage.guarded:
            self.harass(self.stage.open_pins)
        self.stage.await_rest()


def measure_side(options, names, guarded):
    rows = list(itertools.islice(itertools.cycle(BY_NAME[name] for name in names), options.handovers))
    lost, left, kills = [], [], 0
    for start in range(0, len(rows), PER_PUSH):
        with Stage(options, guarded) as stage:
            moves = Moves(stage, rows[start:start + PER_PUSH])
            moves.send(moves.side("after"))
            moves.finish()
            lost, left, kills = lost + moves.lost(), left + moves.marked(), kills + moves.kills
    by_row = ", ".join(f"{name} {lost.count(name)}" for name in names)
    print(f"{'with' if guarded else 'without'} custody: {len(lost)} of {len(rows)} moves lost an object ({by_row}); "
          f"{kills} kills, {len(left)} pins left")
    return lost, left


def measure(options, names=MOVES):
    lost, left = measure_side(options, names, guarded=True)
    unguarded, _ = measure_side(options, names, guarded=False)
    faults = [f"a hand-over lost an object: {name}" for name in lost] + [f"a pin is left on {name}" for name in left]
    return faults + ([] if unguarded else ["without custody nothing was lost, so the moves prove nothing"])


def measure_helm(options):
    return measure(options, HELM_MOVES)


def marked_in_git(row):
    """The new owner's copy of X carries the very mark that the daemon pins with."""
    after = {role: dataclasses.replace(owner, annotations=PINNED) for role, owner in row.after.items()}
    return row._replace(name="marked in git", after=after)


def onward(moves):
    """Each X goes on from B to a new owner, M."""
    return [(copy, {**{role: dataclasses.replace(owner, x=False) for role, owner in fleet.items()}, "M": Owner(x=True)})
            for copy, fleet in moves.side("after")]


def revert(moves):
    moves.send(moves.side("before"))


def move_again(moves):
    moves.send(onward(moves))


def interrupt(options):
    """A second commit follows the move at a random moment, while Flux is still at work on it."""
    names = [*MOVES, "to-parent", "a-deleted", "if-not-present", "a-waits-old-spec", "two-sources",
             "rr", "rr-values-from", "kr", "rk"]
    faults = []
    for second in (revert, move_again):
        for delay in (0, 3, 8):
            with Stage(options) as stage:
                moves = Moves(stage, [BY_NAME[name] for name in names])
                moves.send(moves.side("after"))
                time.sleep(options.random.uniform(delay / 2, delay))
                second(moves)
                moves.finish()
                lost, left = moves.lost(), moves.marked()
            print(f"{second.__name__} within {delay}s: {len(lost)} of {len(names)} lost, {moves.kills} kills, "
                  f"{len(left)} pins left")
            faults += [f"{second.__name__}: {name}" for name in lost + left]
    with Stage(options) as stage:
        moves = Moves(stage, [marked_in_git(BY_NAME["b-waits"])])
        moves.send(moves.side("after"))
        moves.finish()
        print(f"marked in git: {len(moves.lost())} of 1 lost, {len(moves.marked())} of {len(KINDS)} marks stay")
        if moves.lost() or len(moves.marked()) != len(KINDS):
            faults.append("a mark that git sets went with the pin")
    return faults
