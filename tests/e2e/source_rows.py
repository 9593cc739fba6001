"""The rows of the move table in which a source, `force` or `spec.ignore` decides what becomes of X."""

from layout import PINNED, Fleet, Source
from layout import Owner as O
from rows import Row, having, plain

ONE = ("one",)
INVALID = {"tier": "a b"}
FORCE = {"force": True}
IGNORES_MARKS = {"ignore": [{"paths": ["/metadata/annotations"]}]}
IGNORES_LABELS = {"ignore": [{"paths": ["/metadata/labels"]}]}


def widened(name: str, case: str, by: str) -> Row:
    """X goes to a folder that its source lets through only from this commit on."""
    return Row(name, case, {"A": O(x=True, source=Source(by, ONE))}, {"A": O(x=True, folder="two", source=Source(by))})


def marked_while(name: str, case: str, stalled: Source) -> Row:
    running = Source("generator", ONE)

    def fleet(source: Source, **fields: object) -> Fleet:
        return {"A": O(source=source, **fields)}

    return Row(name, case, fleet(stalled, x=True, annotations=PINNED), fleet(running),
               [fleet(running, x=True), fleet(stalled, x=True)])


def updated(name: str, case: str, before: O, after: O) -> Row:
    return Row(name, case, {"A": before}, {"A": after})


SOURCE_ROWS = [
    widened("source-ignore", "X goes to a folder that the source ignores until this commit", "ignore"),
    widened("root-ignore", "the same, in the root's source", "root"),
    widened("source-sparse", "the same, with `sparseCheckout`", "sparse"),
    widened("source-copy", "the same, with a generator's `copy`", "generator"),
    Row("source-first", "the source was widened by an earlier commit", {"A": O(x=True, source=Source("ignore"))},
        {"A": O(x=True, folder="two", source=Source("ignore"))}, [{"A": O(x=True, source=Source("ignore", ONE))}]),
    Row("source-a-waits", "A depends on B, and B's copy is in a folder that their source ignores until this commit",
        {"A": O(x=True, after="B", source=Source("ignore", ONE)), "B": O(source=Source("ignore", ONE))},
        {"A": O(after="B", source=Source("ignore")), "B": O(x=True, folder="two", source=Source("ignore"))}),
    marked_while("generator-paused", "X was marked while its generator was paused, and goes as that resumes",
                 Source("generator", ONE, paused=True)),
    marked_while("generator-starved", "the same, but the generator's source was suspended",
                 Source("generator", ONE, suspend=True)),
    Row("mark-ignored", "X was marked under A's `spec.ignore`, and is removed",
        {"A": O(x=True, annotations=PINNED, spec=IGNORES_MARKS)}, {"A": O(spec=IGNORES_MARKS)},
        [{"A": O(x=True, spec=IGNORES_MARKS)}]),
    Row("mark-ignored-born", "the same, but X was created with the mark",
        {"A": O(x=True, annotations=PINNED, spec=IGNORES_MARKS)}, {"A": O(spec=IGNORES_MARKS)},
        [{"A": O(spec=IGNORES_MARKS)}]),
    plain("labels-ignored", "A depends on B, whose `spec.ignore` covers labels", a=having(after="B"),
          b=having(spec=IGNORES_LABELS)),
    updated("invalid", "X gets an invalid label", O(x=True), O(x=True, labels=INVALID, failing=True)),
    updated("invalid-forced", "the same, under `force`", O(x=True, spec=FORCE),
            O(x=True, labels=INVALID, spec=FORCE, failing=True)),
    updated("invalid-forced-marked", "the same, with `prune: disabled` live", O(x=True, annotations=PINNED, spec=FORCE),
            O(x=True, annotations=PINNED, labels=INVALID, spec=FORCE, failing=True)),
    updated("invalid-force-off", "the same, but `force` is turned off in this commit", O(x=True, spec=FORCE),
            O(x=True, labels=INVALID, failing=True)),
    updated("mistyped-forced", "a field of X gets the wrong type, under `force`", O(x=True, spec=FORCE),
            O(x=True, x_spec={"accessModes": "ReadWriteOnce"}, spec=FORCE, failing=True)),
]
