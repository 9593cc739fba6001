# A mock cluster (servers/kubernetes.py) in which the tests play Flux's part. Load it after servers.
# shellcheck disable=SC2034,SC2154 # variables are shared with bats and with the tests

K=kustomize.toolkit.fluxcd.io
DATA=persistentvolumeclaims/default/data
DATA_ENTRY=default_data__PersistentVolumeClaim

# write_kubeconfig USER [CLUSTER_KEYS]: both in flow style, without braces.
write_kubeconfig() {
    cat >"$T/kubeconfig" <<EOF
current-context: home
contexts: [{name: other, context: {cluster: other}}, {name: home, context: {cluster: home, user: custody}}]
clusters: [{name: home, cluster: {server: "$API_URL", ${2-certificate-authority: certificate.pem}}}]
users: [{name: custody, user: {$1}}]
EOF
}

# configure_cluster SETTLE
configure_cluster() {
    configure <<EOF
clusters: [{name: home, path: clusters/home, kubeconfig: "$T/kubeconfig"}]
policy: {settle: "$1"}
mirrors: [{name: forge, url: "file://$MIRROR", known_as: ["$FLEET_URL"]}]
EOF
}

# The layered fleet, pushed, mirrored and running, with the claim default/data in core.
new_cluster() {
    new_server
    new_mirror forge
    need_certificate
    CLUSTER=$T/cluster
    write "$CLUSTER/token" <<<madeUpToken
    : >"$CLUSTER/denied"
    start_server api kubernetes "$CA_FILE" "$CLUSTER"
    API_URL=https://127.0.0.1:$PORT
    write_kubeconfig 'token: madeUpToken'
    configure_cluster 0
    layered_fleet
    claim default data | write core/data.yaml
    accepted
    FIRST=$(git rev-parse HEAD)
    flux_applies core
    custody-mirrord --once "$SERVER" 2>/dev/null
}

# live PLURAL/NAMESPACE/NAME OWNER [MORE_METADATA [MORE_FIELDS]]: an object as Flux leaves it.
live() {
    local namespace=${1#*/}
    namespace=${namespace%/*}
    [[ -d $CLUSTER/${1%/*} ]] || mkdir -p "$CLUSTER/${1%/*}"
    echo "{\"metadata\": {\"name\": \"${1##*/}\", \"namespace\": \"$namespace\", \"uid\": \"uid-${1##*/}\",
        \"generation\": 1, \"labels\": {\"$K/name\": \"$2\", \"$K/namespace\": \"flux-system\"}${3:+, $3}}${4:+, $4}}" \
        >"$CLUSTER/$1"
}

# live_owner NAME COMMIT [INVENTORY_ENTRY]: a Kustomization that is ready at that commit of $REF, or of main.
live_owner() {
    local path=$1 revision=${REF:-main}@sha1:$2 entry=
    [[ $1 != flux-system ]] || path=clusters/home
    [[ -z ${3-} ]] || entry='{"id": "'$3'"}'
    live "kustomizations/flux-system/$1" flux-system '' '
        "spec": {"path": "./'"$path"'", "sourceRef": {"kind": "GitRepository", "name": "flux-system"}},
        "status": {"lastAttemptedRevision": "'"$revision"'", "lastAppliedRevision": "'"$revision"'",
            "observedGeneration": 1, "conditions": [{"type": "Ready", "status": "True", "observedGeneration": 1}],
            "inventory": {"entries": ['"$entry"']}}'
}

# source_fetches: the source takes HEAD.
source_fetches() {
    live gitrepositories/flux-system/flux-system flux-system '' \
        "\"status\": {\"artifact\": {\"revision\": \"main@sha1:$(git rev-parse HEAD)\"}}"
}

# flux_applies HOLDER: every owner has applied HEAD, and HOLDER has the claim.
flux_applies() {
    local head owner
    head=$(git rev-parse HEAD)
    source_fetches
    for owner in flux-system core infra apps; do
        live_owner "$owner" "$head"
    done
    live_owner "$1" "$head" "$DATA_ENTRY"
    live "$DATA" "$1"
}

# edit_live PLURAL/NAMESPACE/NAME JQ_FILTER
edit_live() {
    jq "$2" "$CLUSTER/$1" >"$CLUSTER/.new"
    mv "$CLUSTER/.new" "$CLUSTER/$1"
}

# owner_fails NAME REASON MESSAGE
owner_fails() {
    edit_live "kustomizations/flux-system/$1" ".status.lastAppliedRevision = \"main@sha1:$FIRST\" |
        .status.conditions[0] += {status: \"False\", reason: \"$2\", message: \"$3\"}"
}

# has_pin PLURAL/NAMESPACE/NAME: whether custody's own field manager holds the mark on it.
has_pin() {
    grep -qs "$K/prune" "$CLUSTER/$1.applied"
}

pinned() {
    has_pin "$DATA" || flunk "not pinned"
}

unpinned() {
    ! has_pin "$DATA" || flunk "still pinned"
}

nothing_written() {
    same "$(count_calls api '.method == "PATCH" and (.path | contains("dryRun") | not)')" 0
}

handover_steps() {
    sqlite3 "$SERVER/custody/ledger.db" "SELECT step FROM handovers WHERE step <> 'waiting'" | xargs
}

# live_release NAME [INVENTORY_ENTRY]: a HelmRelease in default that is ready.
live_release() {
    live "helmreleases/default/$1" apps '' '"spec": {}, "status": {
        "conditions": [{"type": "Ready", "status": "True", "observedGeneration": 1}],
        "inventory": {"entries": ['"${2:+{\"id\": \"$2\"\}}"']}}'
}
