# The Kubernetes client, through `custody tree --live` and `custody doctor`.
load ../support/helpers
load ../support/servers
load ../support/cluster

setup() {
    new_cluster
}

teardown() {
    stop_servers
}

tree_live() {
    run custody tree -C "$SERVER" --live "$@"
}

connects() {
    tree_live
    ((status == 0)) || flunk "it did not connect"
}

fails_with() {
    tree_live
    same "$status" 2
    says "$1"
    lacks madeUp
}

# plugin SCRIPT
plugin() {
    printf '#!/bin/sh\n%s\n' "$1" | write "$T/bin/plugin"
    chmod +x "$T/bin/plugin"
    write_kubeconfig 'exec: {apiVersion: client.authentication.k8s.io/v1, command: bin/plugin, args: [made],
        env: [{name: REST, value: UpToken}]}'
}

# helm_record VERSION STATUS: stores standard input as the manifest of the release default/db.
helm_record() {
    local record
    record=$(jq -Rs '{namespace: "default", manifest: .}' | gzip | base64 -w0 | base64 -w0)
    live "secrets/default/db-v$1" none '' "\"data\": {\"release\": \"$record\"}"
    edit_live "secrets/default/db-v$1" ".metadata.labels = {owner: \"helm\", name: \"db\", version: \"$1\", status: \"$2\"}"
}

@test "it takes token files, client certificates, inline data, another server name and impersonation" {
    write_kubeconfig 'tokenFile: cluster/token' "certificate-authority-data: $(base64 -w0 "$CA_FILE")"
    connects
    write_kubeconfig "client-certificate: certificate.pem, client-key-data: $(base64 -w0 "$CA_FILE.key")"
    connects
    write_kubeconfig 'token: madeUpToken, as: ada' 'certificate-authority: certificate.pem, tls-server-name: git.example.org'
    connects
    (($(count_calls api '.impersonated == "ada"') > 0))
}

# shellcheck disable=SC2016 # the plugin's own variables
@test "a plugin that asks for the cluster's details gets them" {
    plugin 'echo "$KUBERNETES_EXEC_INFO" >"$0.ran"; echo "{\"status\": {\"token\": \"madeUpToken\"}}"'
    write_kubeconfig 'exec: {command: bin/plugin, provideClusterInfo: true}' 'certificate-authority: certificate.pem,
        tls-server-name: git.example.org, extensions: [{name: client.authentication.k8s.io/exec, extension: {a: [1]}}]'
    connects
    same "$(jq -c '.spec.cluster | [.["tls-server-name"], .config]' "$T/bin/plugin.ran")" '["git.example.org",{"a":[1]}]'
}

# shellcheck disable=SC2016 # the plugin's own variables
@test "a plugin gets its arguments, its variables and the request, and is run again for an expired token" {
    plugin 'token=$1$REST; test -e "$0.ran" || token=expired; echo "$KUBERNETES_EXEC_INFO" >>"$0.ran"
        echo "{\"status\": {\"token\": \"$token\"}}"'
    connects
    same "$(jq -r .kind "$T/bin/plugin.ran" | xargs)" "ExecCredential ExecCredential"
}

@test "each way of not getting in has its own message, without the credential" {
    write_kubeconfig 'token: madeUpExpiredToken'
    fails_with "they are wrong or have expired"
    write_kubeconfig 'token: madeUpToken' ''
    fails_with certificate
    plugin 'echo madeUpToken; echo "the SSO session has expired" >&2; exit 1'
    fails_with "the SSO session has expired"
    plugin 'echo madeUpToken'
    fails_with "printed no ExecCredential"
    write_kubeconfig 'token: madeUpToken'
    echo 'list kustomizations' >"$CLUSTER/denied"
    fails_with 'cannot list resource "kustomizations"'
    fault api 502
    fails_with "the cluster answered 502"
    fault api 200
    fails_with "does not answer as Kubernetes does"
    fault api down
    fails_with 127.0.0.1
}

@test "tree --live shows a differing owner, from the last page of a list" {
    for name in a b c-1 c-2 core; do
        live "configmaps/default/$name" apps
    done
    tree_live
    says "ConfigMap/default/core (live owner: flux-system/apps)"
    lacks "data (live owner"
}

@test "tree --live shows what the deployed Helm release holds, and none of its values" {
    helm_release default db | write core/db.yaml
    accepted
    live helmreleases/default/db core
    {
        claim '' volume
        manifest v1 Namespace '' extra
        manifest v1 Secret other password
        echo 'stringData: {password: madeUpPassword}'
    } | helm_record 9 deployed
    config_map '' unfinished | helm_record 10 failed
    tree_live --format tsv
    same "$(grep HelmRelease/default/db <<<"$output" | cut -f4- | tr '\t\n' '/ ')" \
        "Namespace//extra PersistentVolumeClaim/default/volume Secret/other/password "
    tree_live --format json
    lacks madeUp
}

@test "tree --live says what it could not see, and shows the rest" {
    helm_release default db | write core/db.yaml
    accepted
    live helmreleases/default/db infra
    echo 'list secrets' >"$CLUSTER/denied"
    connects
    says "cannot see the release of HelmRelease/default/db"
    says "(live owner: flux-system/infra)"
    : >"$CLUSTER/denied"
    echo 'password: [madeUpPassword' | helm_record 1 deployed
    connects
    says "Secret db-v1 holds no readable Helm release"
    lacks madeUp
}

@test "doctor tries the kubeconfig and each permission that a stateful move needs" {
    run custody doctor -C "$SERVER"
    says "may pin every stateful kind"
    printf 'patch %s\n' persistentvolumeclaims configmaps >"$CLUSTER/denied"
    run custody doctor -C "$SERVER"
    says "may not pin persistentvolumeclaims in"
    write_kubeconfig 'token: madeUpExpiredToken'
    run custody doctor -C "$SERVER"
    says "have expired"
    ((status != 0))
}
