"""Each feature with only its own roles from contrib/rbac, and with one of them missing."""

from cluster import Failure, wait_until
from layout import Copy, claim, release_with_claim
from stage import Stage
from table import BY_NAME

CLAIM = "PersistentVolumeClaim"
ROW = BY_NAME["b-waits"]


def expect(text, part):
    if part not in " ".join(text.split()):
        raise Failure(f"expected {part!r} in:\n{text}")


def status_lacks(stage, part):
    said = " ".join(stage.custody("status", check=False).stdout.split())
    return part not in said and f"{part!r} in: {said}"


def versions(stage):
    """Changes with any write to a claim or to a Kustomization's spec."""
    return ([item["metadata"]["resourceVersion"] for item in stage.cluster.objects(CLAIM, stage.namespace).values()],
            [item["spec"] for item in stage.cluster.objects("Kustomization", stage.namespace).values()])


def daemon_hand_over(stage, copy):
    stage.configure(stage.account("observe"))
    wait_until(lambda: status_lacks(stage, "e2e +"), 90)
    expect(stage.custody("doctor", check=False).stdout, "may not pin")
    old, untouched = stage.commit, versions(stage)
    expect(stage.send([(copy, ROW.after)]), "will be handed over")
    wait_until(lambda: status_lacks(stage, "is forbidden"), 90)
    if stage.mirrored() != old or versions(stage) != untouched:
        raise Failure("a commit that could not be pinned had an effect")

    stage.configure(stage.account("observe", "handover"))
    expect(stage.custody("doctor", check=False).stdout, "may pin every stateful kind")
    stage.custody("retry", check=False)
    wait_until(stage.unrest)
    wait_until(stage.open_pins)


def command_hand_over(stage, copy):
    def handover(*arguments):
        result = stage.custody("handover", f"{CLAIM}/{stage.namespace}/{copy.x}", *arguments, check=False)
        return result.stdout + result.stderr

    to, untouched = ("--to", copy.names["B"]), versions(stage)
    stage.configure(stage.account("observe", "command"))
    expect(handover(*to, "--timeout", "0"), "is forbidden")
    stage.configure(stage.account("observe", "handover", "command"))
    expect(handover(*to, "--dry-run"), "would suspend")
    if versions(stage) != untouched:
        raise Failure("a refused or dry run changed the cluster")
    expect(handover(*to, "--timeout", "0"), "still suspended")
    expect(handover("--abort"), "resumed")
    if versions(stage)[1] != untouched[1]:
        raise Failure("--abort did not restore the Kustomizations")

    expect(handover(*to, "--timeout", "0"), "still suspended")
    # Without the kubeconfig the daemon pins nothing, so the command alone must save the claim.
    stage.configure()
    stage.send([(copy, ROW.after)], "-o", "custody.allow=unsafe-move")
    wait_until(lambda: stage.mirrored() != stage.commit and "the commit is not mirrored")
    stage.configure(stage.account("observe", "handover", "command"))
    expect(handover(*to, "--timeout", "5m"), "resumed")
    wait_until(stage.unrest)


def live_tree(stage, copy):
    stage.cluster.kubectl("label", "-n", stage.namespace, "pvc", copy.x, "--overwrite",
                          "kustomize.toolkit.fluxcd.io/name=stranger")
    stage.configure(stage.account("observe"))
    expect(stage.custody("tree", "--live").stderr, "is forbidden")
    stage.configure(stage.account("live"))
    tree = stage.custody("tree", "--live").stdout
    expect(tree, f"{CLAIM}/{stage.namespace}/{copy.x}-in-chart")
    expect(tree, f"live owner: {stage.namespace}/stranger")


def play(options):
    for feature, makers in ((daemon_hand_over, (claim,)), (command_hand_over, (claim,)),
                            (live_tree, (claim, release_with_claim))):
        with Stage(options) as stage:
            copy = Copy(0, options.random, makers)
            stage.start_daemon()
            stage.deploy([(copy, ROW.before)])
            uids = stage.cluster.uids(CLAIM, stage.namespace)
            feature(stage, copy)
            if stage.cluster.uids(CLAIM, stage.namespace) != uids:
                raise Failure(f"{feature.__name__} lost the claim")
            print(f"{feature.__name__}: works with its roles, and is refused with fewer")
    return []
