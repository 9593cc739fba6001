#!/usr/bin/env bats
# kpt packages with an inventory, as owners; and their upstreams in history.

load ../support/helpers
load ../support/kpt

DETACH='client.lifecycle.config.k8s.io/deletion: detach'

setup() {
    new_server
    echo "policy: {settle: 0}" | configure
}

@test "each kind of inventory makes its package an owner" {
    inventory a
    kptfile b
    manifest kpt.dev/v1alpha1 ResourceGroup default b | write b/resourcegroup.yaml
    printf 'apiVersion: kpt.dev/v1alpha1\nkind: Kptfile\n' | write c/Kptfile
    { manifest v1 ConfigMap default c && echo '  labels: {cli-utils.sigs.k8s.io/inventory-id: id-c}'; } >c/inventory.yaml
    for name in a b c; do config_map default "in-$name" >"$name/map.yaml"; done
    accepted
    lacks warning
    run custody tree
    says "ResourceGroup/default/a (./a, 1 object)"
    says "ResourceGroup/default/b (./b, 1 object)"
    says "ConfigMap/default/c (./c, 1 object)"
}

@test "a claim moves between packages only after it is detached" {
    inventory a
    inventory b
    claim default data >a/claim.yaml
    accepted
    git mv a/claim.yaml b/
    run custody diff
    says "default/a"
    says "default/b"
    refused
    says "error[unsafe-move] PersistentVolumeClaim/default/data would be deleted"
    says "$DETACH"
    git reset -q --hard origin/main
    claim default data "$DETACH" >a/claim.yaml
    accepted
    git mv a/claim.yaml b/
    accepted
    run custody history -C "$SERVER"
    says "moved PersistentVolumeClaim/default/data kpt default/a default/b kept"
}

@test "between kpt and Flux, only the old owner's own mark protects" {
    layered_fleet
    inventory pkg
    claim default theirs "$PIN" >pkg/theirs.yaml
    claim default ours "$DETACH" >apps/ours.yaml
    accepted
    lacks warning
    git mv pkg/theirs.yaml apps/
    git mv apps/ours.yaml pkg/
    refused
    says "PersistentVolumeClaim/default/theirs may be deleted"
    says "PersistentVolumeClaim/default/ours would be deleted"
    git reset -q --hard origin/main
    claim default theirs "$DETACH" >pkg/theirs.yaml
    claim default ours "$PIN" >apps/ours.yaml
    accepted
    git mv pkg/theirs.yaml apps/
    git mv apps/ours.yaml pkg/
    accepted
    lacks warning
}

@test "kpt prunes what leaves a package, but nothing when the package itself leaves" {
    inventory a
    claim default data >a/claim.yaml
    accepted
    rm a/claim.yaml
    refused
    says "error[stateful-delete]"
    rm -r a
    accepted
    says "kpt live destroy"
}

@test "copies of a package for several clusters do not clash" {
    for stage in prod test; do
        inventory "$stage/app"
        claim default data >"$stage/app/claim.yaml"
    done
    accepted
    lacks warning
}

@test "a failing Kustomization beside a package is only a build error" {
    layered_fleet
    inventory pkg
    config_map default mine >pkg/map.yaml
    accepted
    echo '{' >clusters/home/broken.yaml
    refused
    lacks "default/mine"
}

@test "history has each upstream ref and commit, pushed or imported, without credentials" {
    for ref in v1 v2; do
        vendored "$ref"
        run_its_function
        sed -i -e 's|https://|https://bot:hunter22@|' -e '1i # licence\n---' ingress/nginx/Kptfile
        accepted
    done
    git clone -q --bare . "$T/imported.git"
    custody install -C "$T/imported.git"
    for repository in "$SERVER" "$T/imported.git"; do
        run custody history -C "$repository" --packages ingress/nginx --format csv
        says "created,ingress/nginx,https://example.org/nginx,/deploy,,,v1,c0ffeev1"
        says "updated,ingress/nginx,https://example.org/nginx,/deploy,v1,c0ffeev1,v2,c0ffeev2"
        lacks hunter22
    done
}

@test "a mark that has just landed counts only once someone has applied it" {
    inventory a
    claim default data >a/claim.yaml
    accepted
    claim default data "$DETACH" >a/claim.yaml
    accepted
    configure <<<'policy: {settle: 1h}'
    rm a/claim.yaml
    refused
    says "Git does not show whether \`kpt live apply\` has run since"
    says "fix: run \`kpt live apply\` on the commit that has the protection"
    lacks Flux
}

@test "a Namespace that leaves a package is spared while the package has objects in it" {
    inventory a
    manifest v1 Namespace '' db >a/namespace.yaml
    claim db data >a/data.yaml
    accepted
    rm a/namespace.yaml
    run -0 custody check
    says "spares a Namespace in which"
    claim db data "$DETACH" >a/data.yaml
    git checkout -q a/namespace.yaml
    accepted
    rm a/namespace.yaml a/data.yaml
    refused
    says "error[stateful-delete]"
    says "Namespace/db"
}

@test "a package keeps its cluster when another cluster appears, so its claim stays guarded" {
    layered_fleet
    inventory pkg
    claim default data >pkg/claim.yaml
    accepted
    bootstrap clusters/second
    rm pkg/claim.yaml
    refused
    says "PersistentVolumeClaim/default/data would be deleted"
    lacks "stays in the cluster"
    git checkout -q origin/main -- pkg/claim.yaml
    accepted
    lacks warning
    run -0 sqlite3 "$SERVER/custody/ledger.db" "SELECT change FROM changes WHERE name = 'data'"
    same "$output" created
    rm pkg/claim.yaml
    refused
    says "PersistentVolumeClaim/default/data would be deleted"
}

@test "an inventory that is named like a Kustomization shares that one's cluster" {
    layered_fleet
    kptfile pkg 'inventory: {namespace: flux-system, name: core, inventoryID: id-core}'
    claim default data >core/claim.yaml
    accepted
    claim default data >pkg/claim.yaml
    run push
    says duplicate-owner
    says PersistentVolumeClaim/default/data
}
