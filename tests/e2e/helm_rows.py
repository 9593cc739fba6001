"""The rows of the move table in which A, B or both are HelmReleases."""

import dataclasses

from layout import HOOK, KEEP, PINNED, Fleet, Release
from layout import Owner as O
from rows import Row

NO_TAKING = {"install": {"disableTakeOwnership": True}, "upgrade": {"disableTakeOwnership": True}}
REINSTALLS = {"install": {"remediation": {"retries": 1}}}
ROLLS_BACK = {"upgrade": {"remediation": {"retries": 1}}}
WAITS = {"wait": True}


def in_order(first: str, fleet: Fleet) -> Fleet:
    """Makes the other role act only after `first` has. A release gets a parent to wait for, or to wait in."""
    second = "B" if first == "A" else "A"
    ordered = dict(fleet)
    awaited = first
    if isinstance(fleet.get(first), Release):
        ordered.update({"P": O(spec=WAITS), first: dataclasses.replace(fleet[first], parent="P")})
        awaited = "P"
    if isinstance(fleet.get(second, Release()), Release):
        ordered["M"] = O(after=awaited)
    if second in fleet:
        field = {"parent": "M"} if isinstance(fleet[second], Release) else {"after": awaited}
        ordered[second] = dataclasses.replace(fleet[second], **field)
    return ordered


def move(name: str, case: str, a: O, b: O, first: str = "", gone: bool = False, new: bool = False) -> Row:
    """`gone`: A is deleted. `new`: B is created. B fails only once it has X."""
    before = {"A": dataclasses.replace(a, x=True), "B": dataclasses.replace(b, failing=False, broken=False)}
    after = {"A": a, "B": dataclasses.replace(b, x=True)}
    if first:
        before, after = in_order(first, before), in_order(first, after)
    if gone:
        del after["A"]
    if new:
        del before["B"]
    return Row(name, case, before, after)


R, KEEPING, MARKING = Release(), Release(annotations=KEEP), Release(annotations=PINNED)

HELM_ROWS = [
    move("rr", "release to release", R, R),
    move("rr-a-first", "release to release, A first", R, R, "A"),
    move("rr-b-first", "release to release, B first", R, R, "B"),
    move("rr-values-from", "release to release, by `valuesFrom`", Release(values_from=True), Release(values_from=True)),
    move("rr-keep-a", "`keep` live in A alone", KEEPING, R),
    move("rr-keep-a-a-first", "the same, A first", KEEPING, R, "A"),
    move("rr-keep-a-b-first", "the same, B first", KEEPING, R, "B"),
    move("rr-keep-b", "`keep` in B alone", R, KEEPING),
    move("rr-keep-b-b-first", "the same, B first", R, KEEPING, "B"),
    move("rr-keep-both", "`keep` live in A, and in B", KEEPING, KEEPING),
    move("rr-marked", "`prune: disabled` in both", MARKING, MARKING),
    move("rr-gone", "A is uninstalled", R, R, gone=True),
    move("rr-gone-b-first", "the same, B first", R, R, "B", gone=True),
    move("rr-gone-keep-a", "A is uninstalled, with `keep` live", KEEPING, R, gone=True),
    move("rr-gone-keep-a-b-first", "the same, B first", KEEPING, R, "B", gone=True),
    move("rr-gone-keep-b", "A is uninstalled after B has adopted X with `keep`", R, KEEPING, "B", gone=True),
    move("rr-no-taking", "B has `disableTakeOwnership`, A first", R, Release(spec=NO_TAKING), "A"),
    move("rr-no-taking-keep", "the same, with `keep` live", KEEPING, Release(spec=NO_TAKING, failing=True)),
    move("rr-renamed", "the HelmRelease is renamed, with the same `releaseName`", Release(release_of="A"),
         Release(release_of="A"), gone=True, new=True),
    move("rr-renamed-suspended", "the same, with `suspend` live", Release(release_of="A", suspend=True),
         Release(release_of="A"), gone=True, new=True),
    Row("rr-renamed-drops", "the same, but the new HelmRelease does not render X",
        {"A": Release(x=True, release_of="A", suspend=True)}, {"B": Release(release_of="A")}),
    Row("r-dropped", "A drops X", {"A": Release(x=True)}, {"A": R}),
    Row("r-dropped-keep", "A drops X, with `keep` live", {"A": Release(x=True, annotations=KEEP)}, {"A": R}),
    move("kr", "Kustomization to release", O(), R),
    move("kr-new", "the same, and B is new", O(), R, new=True),
    move("kr-a-first", "Kustomization to release, A first", O(), R, "A"),
    move("kr-b-first", "Kustomization to release, B first", O(), R, "B"),
    move("kr-marked", "`prune: disabled` live", O(annotations=PINNED), R),
    move("kr-marked-b-first", "the same, B first", O(annotations=PINNED), R, "B"),
    move("kr-marked-chart", "`prune: disabled` in the chart alone", O(), MARKING),
    move("kr-marked-chart-b-first", "the same, B first", O(), MARKING, "B"),
    move("kr-keep", "`keep` on both sides, B first", O(annotations=KEEP), KEEPING, "B"),
    move("kr-no-taking", "`prune: disabled` live, and B has `disableTakeOwnership`", O(annotations=PINNED),
         Release(spec=NO_TAKING, failing=True), new=True),
    move("kr-install-fails", "`prune: disabled` live, and B's install fails and is retried", O(annotations=PINNED),
         Release(spec=REINSTALLS, broken=True), new=True),
    move("kr-install-fails-keep", "the same, with `keep` in the chart", O(annotations=PINNED),
         Release(spec=REINSTALLS, annotations=KEEP, broken=True), new=True),
    move("kr-upgrade-fails", "`prune: disabled` live, and B's upgrade fails and is rolled back", O(annotations=PINNED),
         Release(spec=ROLLS_BACK, broken=True)),
    move("kr-upgrade-fails-keep", "the same, with `keep` live and in the chart", O(annotations={**PINNED, **KEEP}),
         Release(spec=ROLLS_BACK, annotations=KEEP, broken=True)),
    move("kr-hook", "`prune: disabled` live, and B has X as a hook", O(annotations=PINNED),
         Release(annotations={HOOK: "pre-install"}), new=True),
    move("rk", "release to Kustomization", R, O()),
    move("rk-a-first", "release to Kustomization, A first", R, O(), "A"),
    move("rk-b-first", "release to Kustomization, B first", R, O(), "B"),
    move("rk-keep", "`keep` live in the chart", KEEPING, O()),
    move("rk-keep-b-first", "the same, B first", KEEPING, O(), "B"),
    move("rk-keep-copy", "`keep` in B's copy alone", R, O(annotations=KEEP)),
    move("rk-keep-copy-b-first", "the same, B first", R, O(annotations=KEEP), "B"),
    move("rk-marked", "`prune: disabled` on both sides, B first", MARKING, O(annotations=PINNED), "B"),
    move("rk-gone", "A is uninstalled", R, O(), gone=True),
    move("rk-gone-keep", "the same, with `keep` live", KEEPING, O(), gone=True),
    move("rk-gone-keep-copy", "A is uninstalled after B has applied X with `keep`", R, O(annotations=KEEP), "B",
         gone=True),
]
