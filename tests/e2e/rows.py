"""The move table: each way in which X can go from A to B in one commit. P is a parent of both."""

import collections
import functools

from layout import PINNED
from layout import Owner as O

# `earlier` are the fleets that Flux runs before `before`.
Row = collections.namedtuple("Row", "name case before after earlier", defaults=[()])

C = functools.partial(O, parent="P")
Files = functools.partial(O, defined=False)
IF_NOT_PRESENT = {"kustomize.toolkit.fluxcd.io/ssa": "IfNotPresent"}
HANDS_OFF = {"kustomize.toolkit.fluxcd.io/reconcile": "disabled"}


def plain(name, case, a=O, b=O, **others):
    """X's file moves, and no spec changes."""
    return Row(name, case, {"A": a(x=True), "B": b(), **others}, {"A": a(), "B": b(x=True), **others})


def under_parent(name, case, before, after):
    return Row(name, case, {"P": O(), **before}, {"P": O(), **after})


def having(**fields):
    return functools.partial(O, **fields)


KUSTOMIZATION_ROWS = [
    plain("b-waits", "B depends on A", b=having(after="A")),
    under_parent("b-waits-spec", "B depends on A, and X leaves only by a change of A's spec",
                 {"A": C(x=True), "B": C(after="A")},
                 {"A": C(directory="new"), "A-old": Files(x=True), "B": C(x=True, after="A")}),
    plain("a-waits", "A depends on B", a=having(after="B")),
    plain("a-waits-chain", "A depends on B through a third", a=having(after="M"), M=O(after="B")),
    plain("a-waits-expr", "A depends on B with a `readyExpr`", a=having(after="B", ready_expr=True)),
    under_parent("a-waits-spec", "A depends on B, and B gains X only by a change of its spec",
                 {"A": C(x=True, after="B"), "B": C()},
                 {"A": C(after="B"), "B": C(x=True, directory="new"), "B-old": Files()}),
    under_parent("a-waits-old-spec", "A depends on B, and X leaves only by a change of A's spec",
                 {"A": C(x=True, after="B"), "B": C()},
                 {"A": C(after="B", directory="new"), "A-old": Files(x=True), "B": C(x=True)}),
    under_parent("a-waits-new", "A comes to depend on B in this commit",
                 {"A": C(x=True), "B": C()}, {"A": C(after="B"), "B": C(x=True)}),
    plain("unrelated", "A and B are unrelated"),
    plain("if-not-present", "A depends on B, and X has `ssa: IfNotPresent`",
          a=having(after="B", annotations=IF_NOT_PRESENT), b=having(annotations=IF_NOT_PRESENT)),
    Row("new-child", "A is the parent of B, which is new", {"A": O(x=True)}, {"A": O(), "B": O(x=True, parent="A")}),
    plain("old-child", "A is the parent of B, which exists", b=having(parent="A")),
    plain("to-parent", "B is the parent of A", a=having(parent="B")),
    Row("to-parent-spec", "B is the parent of A, and X leaves by a change of A's spec",
        {"A": O(x=True, parent="B"), "B": O()},
        {"A": O(parent="B", directory="new"), "A-old": Files(x=True), "B": O(x=True)}),
    Row("parent-drops", "B is the parent of A, and drops A and its directory",
        {"A": O(x=True, parent="B"), "B": O()}, {"B": O(x=True)}),
    Row("parent-drops-files", "B is the parent of A and drops it, but A's directory stays without X",
        {"A": O(x=True, parent="B"), "B": O()}, {"A": Files(), "B": O(x=True)}),
    Row("parent-drops-only", "B is the parent of A and drops it, but A's directory stays with X",
        {"A": O(x=True, parent="B"), "B": O()}, {"A": Files(x=True), "B": O(x=True)}),
    under_parent("renamed", "A is renamed to B", {"A": C(x=True)}, {"B": C(x=True, directory="A")}),
    under_parent("a-deleted", "A is deleted, and B exists", {"A": C(x=True), "B": C()}, {"B": C(x=True)}),
    under_parent("orphan-policy", "A is deleted, with `deletionPolicy: Orphan` live",
                 {"A": C(x=True, deletion="Orphan"), "B": C()}, {"B": C(x=True)}),
    under_parent("orphan-policy-files", "the same, but A's directory stays without X",
                 {"A": C(x=True, deletion="Orphan"), "B": C()}, {"A": Files(), "B": C(x=True)}),
    under_parent("renamed-no-prune", "A is renamed, with `prune: false` live",
                 {"A": C(x=True, prune=False)}, {"B": C(x=True, directory="A")}),
    under_parent("renamed-delete-policy", "the same, with `deletionPolicy: Delete`",
                 {"A": C(x=True, prune=False, deletion="Delete")}, {"B": C(x=True, directory="A")}),
    plain("no-prune", "A has `prune: false`, live and staying", a=having(prune=False), b=having(after="A")),
    under_parent("prune-off", "A's `prune` is turned off in this commit",
                 {"A": C(x=True), "B": C()}, {"A": C(prune=False), "B": C(x=True)}),
    under_parent("prune-off-ordered", "the same, and A depends on its parent",
                 {"A": C(x=True, after="P"), "B": C(after="A")},
                 {"A": C(prune=False, after="P"), "B": C(x=True, after="A")}),
    under_parent("prune-on", "A's `prune` is turned on in this commit",
                 {"A": C(x=True, prune=False), "B": C(after="A")}, {"A": C(), "B": C(x=True, after="A")}),
    plain("marked", "B depends on A, and X has `prune: disabled` live", a=having(annotations=PINNED),
          b=having(after="A")),
    plain("marked-late", "B depends on A, and X gains `prune: disabled` in this commit",
          b=having(after="A", annotations=PINNED)),
    plain("hands-off", "B depends on A, and an earlier commit gave X `reconcile: disabled`",
          a=having(annotations=HANDS_OFF), b=having(after="A"))._replace(earlier=[{"A": O(x=True), "B": O(after="A")}]),
    plain("a-suspended", "A is suspended, live and staying", a=having(suspend=True)),
    under_parent("a-suspending", "A is suspended in this commit",
                 {"A": C(x=True), "B": C()}, {"A": C(suspend=True), "B": C(x=True)}),
    under_parent("a-resuming", "A is resumed in this commit",
                 {"A": C(x=True, suspend=True), "B": C()}, {"A": C(), "B": C(x=True)}),
    plain("b-suspended", "B is suspended", b=having(suspend=True)),
    Row("b-failing", "B fails, on a fault that git cannot show",
        {"A": O(x=True), "B": O()}, {"A": O(), "B": O(x=True, broken=True)}),
    Row("b-failing-a-waits", "B fails, and A depends on B",
        {"A": O(x=True, after="B"), "B": O()}, {"A": O(after="B", blocked=True), "B": O(x=True, broken=True)}),
    plain("two-sources", "A depends on B, but they read two sources with one URL", a=having(after="B"),
          b=having(source="twin")),
    plain("remote-a-waits", "both have the same `kubeConfig`, and A depends on B",
          a=having(after="B", remote="same"), b=having(remote="same")),
    plain("remote-b-waits", "both have the same `kubeConfig`, and B depends on A",
          a=having(remote="same"), b=having(after="A", remote="same")),
    plain("two-clusters", "B applies to another cluster, and A depends on B", a=having(after="B"),
          b=having(remote="second")),
    Row("both-claim", "B gains X, and A keeps it too", {"A": O(x=True), "B": O()}, {"A": O(x=True), "B": O(x=True)}),
    Row("claim-dropped", "both had X, and A drops it", {"A": O(x=True), "B": O(x=True)}, {"A": O(), "B": O(x=True)}),
    Row("child-moves", "X's own Kustomization moves from A to B, which depends on A",
        {"A": O(), "B": O(after="A"), "C": O(x=True, parent="A")},
        {"A": O(), "B": O(after="A"), "C": O(x=True, parent="B")}),
]
