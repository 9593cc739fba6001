# Hand-overs and barriers for objects that move to or from a HelmRelease, against a mock cluster.
load ../support/helpers
load ../support/servers
load ../support/cluster

KEEP='helm.sh/resource-policy: keep'

setup() {
    new_cluster
    printf 'apiVersion: v2\nname: db\nversion: 1.0.0\n' | write chart/Chart.yaml
    {
        echo '{{ if .Values.claim }}'
        claim default data '{{ .Values.mark }}'
        echo '{{ end }}'
    } | write chart/templates/claim.yaml
}

teardown() {
    stop_servers
}

# release NAME CLAIM [MARK [SPEC_LINE]]
release() {
    {
        manifest helm.toolkit.fluxcd.io/v2 HelmRelease default "$1"
        printf 'spec:\n  interval: 1h\n  values: {claim: %s, mark: "%s"}\n  %s\n' "$2" "${3:-note: none}" "${4-}"
        echo '  chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}}'
    } >"apps/$1.yaml"
}

round() {
    custody retry -C "$SERVER" >/dev/null 2>&1 || true
    run custody-mirrord --once "$SERVER"
}

# stays_pinned REASON
stays_pinned() {
    round
    pinned
    run custody status -C "$SERVER"
    says "$1"
}

kustomizations_apply() {
    for owner in flux-system core infra apps; do
        live_owner "$owner" "$(git rev-parse HEAD)"
    done
}

labelled_by() {
    edit_live "$DATA" ".metadata.labels += {\"helm.toolkit.fluxcd.io/name\": \"$1\", \"helm.toolkit.fluxcd.io/namespace\": \"default\"}"
}

# The claim is in the release old, and the release new has none.
in_a_release() {
    git rm -q core/data.yaml
    release old true
    release new false
    accepted
    round
    kustomizations_apply
    live_release old "$DATA_ENTRY"
    live_release new
    labelled_by old
    round
    unpinned
}

@test "a claim that moves between releases has Helm's mark until both have been upgraded" {
    in_a_release
    release old false
    release new true
    accepted
    says "will be handed over from HelmRelease/default/old to HelmRelease/default/new"
    round
    grep -q 'helm.sh/resource-policy": "keep' "$CLUSTER/$DATA.applied"
    kustomizations_apply
    stays_pinned "HelmRelease/default/new has not taken it yet"
    live_release new "$DATA_ENTRY"
    labelled_by new
    stays_pinned "HelmRelease/default/old has not let go"
    edit_live helmreleases/default/old 'del(.status.inventory)'
    stays_pinned "does not list its objects"
    live_release old
    echo 'get helmreleases' >"$CLUSTER/denied"
    round
    pinned
    : >"$CLUSTER/denied"
    round
    unpinned
}

@test "where no pin would hold, the move is refused with the safe sequence" {
    in_a_release
    release new true
    rm apps/old.yaml
    refused
    says "error[unsafe-move] PersistentVolumeClaim/default/data"
    says "have the chart put this annotation on it first"
    release old false '' 'upgrade: {force: true}'
    refused
    release old false '' 'releaseName: other'
    refused
    release old false
    release new true '' 'upgrade: {disableTakeOwnership: true}'
    refused
    lacks "handed over"
    release new true "$KEEP" 'upgrade: {force: true}'
    refused
    says "It gets the annotation that protects it only from"
}

@test "a first install that is undone on failure needs keep in its chart, whatever the live object has" {
    claim default data "$PIN" >core/data.yaml
    accepted
    git rm -q core/data.yaml
    release new true '' 'install: {remediation: {retries: 3}}'
    refused
    says "its remediation undoes it and deletes what it took over"
    release new true 'helm.sh/hook: pre-install'
    refused
    says "as it does with every hook"
    release new true "$KEEP" 'install: {remediation: {retries: 3}}'
    accepted
    lacks "[unsafe-move]"
}

@test "a release that is renamed while suspended still loses what its successor drops" {
    in_a_release
    release old true '' 'suspend: true'
    accepted
    rm apps/old.yaml
    release renamed false '' 'releaseName: old'
    refused
    says "error[stateful-delete] PersistentVolumeClaim/default/data would be deleted"
    release renamed true '' 'releaseName: old'
    accepted
}

@test "a barrier opens early only once Helm itself has written keep" {
    in_a_release
    configure_cluster 1h
    release old true "$KEEP"
    accepted
    round
    kustomizations_apply
    protected=$(git rev-parse HEAD)
    rm apps/old.yaml
    release new true
    accepted
    edit_live "$DATA" '.metadata.annotations = {"helm.sh/resource-policy": "keep"}'
    round
    same "$(git -C "$MIRROR" rev-parse main)" "$protected"
    edit_live "$DATA" '.metadata.managedFields = [{manager: "helm-controller",
        fieldsV1: {"f:metadata": {"f:annotations": {"f:helm.sh/resource-policy": {}}}}}]'
    round
    same "$(git -C "$MIRROR" rev-parse main)" "$(git rev-parse HEAD)"
}
