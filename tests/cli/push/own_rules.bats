#!/usr/bin/env bats
# Protected objects, a policy for each cluster, and the admin's own checks.

load ../support/helpers
load ../support/rules

# workload NAMESPACE NAME IMAGE
workload() {
    manifest apps/v1 Deployment "$1" "$2"
    cat <<EOF
spec:
  selector: {matchLabels: {app: $2}}
  template:
    metadata: {labels: {app: $2}}
    spec:
      containers:
      - name: main
        image: $3
EOF
}

# The clusters dev and prod, each with a claim of its own, and both reading ./shared.
two_clusters() {
    new_server
    for name in dev prod; do
        bootstrap "clusters/$name"
        { kustomization own "./$name" && kustomization shared ./shared; } | write "clusters/$name/owners.yaml"
        { claim default data && config_map default own; } | write "$name/objects.yaml"
    done
    config_map default shared | write shared/settings.yaml
    accepted
}

NO_LATEST='{name: no-latest, kinds: [Deployment], message: pin the image,
  expression: "object.spec.template.spec.containers.all(c, !c.image.endsWith('"':latest'"'))"}'

@test "a protected object is never a mere warning, however it is lost" {
    settled_fleet
    config_map payments rates >apps/rates.yaml
    printf 'resources: [rates.yaml, settings.yaml]\nconfigMapGenerator: [{name: env, namespace: payments, literals: [A=1]}]\n' \
        >apps/kustomization.yaml
    accepted
    configure <<<'policy: {settle: 0, protect: ["*/payments/*", Secret/nowhere/*], rules: {stateful-delete: warning}}'
    sed -i s/A=1/A=2/ apps/kustomization.yaml
    accepted
    silent
    sed -i 's/rates.yaml, //' apps/kustomization.yaml
    git mv apps/rates.yaml core/
    sed -i '/dependsOn/d' clusters/home/layers.yaml
    refused
    says "error[unsafe-move] ConfigMap/payments/rates"
    take_back
    kustomization core ./core >clusters/home/layers.yaml
    refused
    says "error[stateful-delete] Kustomization/flux-system/apps would be deleted, and with it ConfigMap/payments/"
    says "as */payments/*"
    run -0 custody doctor -C "$SERVER"
    says "the pattern Secret/nowhere/* ($SERVER/custody/config.yaml:1) matches no object"
    lacks "payments"
}

@test "a release of a storage operator holds state, by its chart and not by its name" {
    settled_fleet
    helm_release storage longhorn | sed 's/name: longhorn/name: disks/' >core/disks.yaml
    helm_release storage rook-ceph | sed 's/chart: rook-ceph/chart: dashboard/' >core/dashboard.yaml
    {
        manifest source.toolkit.fluxcd.io/v1 OCIRepository storage source
        echo 'spec: {interval: 1h, url: "oci://registry.example.org/rook-ceph-cluster"}'
        manifest helm.toolkit.fluxcd.io/v2 HelmRelease storage ceph
        echo 'spec: {interval: 1h, chartRef: {kind: OCIRepository, name: source}}'
    } >core/ceph.yaml
    accepted
    rm core/{disks,dashboard,ceph}.yaml
    refused
    says "error[stateful-delete] HelmRelease/storage/disks"
    says "error[stateful-delete] HelmRelease/storage/ceph"
    says "warning[stateful-delete] HelmRelease/storage/rook-ceph"
}

@test "an audited cluster refuses nothing, and hides nothing from an enforced one" {
    two_clusters
    configure <<<'clusters: [{name: dev, path: clusters/dev, policy: {mode: audit}}]'
    echo 'broken: [' >shared/broken.yaml
    refused
    says "error[yaml]"
    take_back
    config_map default own | tee dev/objects.yaml >prod/objects.yaml
    refused
    says "(1 error, 1 error in audit mode)"
    accepted -o custody.allow=stateful-delete:PersistentVolumeClaim/default/data
    says "audited[stateful-delete]"
    says "allowed[stateful-delete]"
}

@test "a cluster's policy binds to its path, which no push can claim or shed" {
    two_clusters
    configure <<EOF
policy: {mode: audit}
clusters: [{name: prod, path: ./clusters/prod/, policy: {mode: enforce, allow: {"*": []}, protect: [ConfigMap/own]}}]
EOF
    claim default data >dev/objects.yaml
    accepted
    silent
    claim default data >prod/objects.yaml
    echo 'clusters: [{name: other, path: clusters/prod}, {name: prod, path: clusters/dev}]' >.custody.yaml
    refused -o custody.allow=stateful-delete
    says "error[stateful-delete] ConfigMap/default/own"
    says "may not allow stateful-delete; nobody can"
    take_back
    echo 'clusters: [{path: clusters/prod, policy: {mode: audit}}]' >.custody.yaml
    refused
    says "only the server's config may set a cluster's policy"
}

@test "a check refuses at the patch's line, spares an old fault, and is allowed and recorded by its name" {
    settled_fleet
    { workload shop web app:1 && workload shop old app:latest; } >apps/workloads.yaml
    accepted
    configure <<<"policy: {checks: [$NO_LATEST]}"
    sed -i 's/name: old/&\n  labels: {team: a}/' apps/workloads.yaml
    printf 'resources: [workloads.yaml, settings.yaml]\npatches: [{path: patch.yaml}]\n' >apps/kustomization.yaml
    workload shop web app:latest >apps/patch.yaml
    refused -o custody.allow=no-latets
    says "error[no-latest] Deployment/shop/web fails the check no-latest: pin the image --> apps/patch.yaml:14"
    says "did you mean 'no-latest'?"
    says "git push -o custody.allow=no-latest:Deployment/shop/web"
    lacks "shop/old"
    run -0 custody explain -C "$SERVER" no-latest
    says "object.spec.template.spec.containers.all("
    run -0 custody allow -C "$SERVER" no-latest:Deployment/shop/web
    accepted
    run -0 custody pushes -C "$SERVER" --rule no-latest --format json
    same "$(jq length <<<"$output")" 2
    run -1 custody check -C "$SERVER" --all --format sarif
    same "$(jq -r '.runs[0] | .tool.driver.rules as $all | [.results[] | $all[.ruleIndex].id] | join(" ")' <<<"$output")" \
        "no-latest no-latest"
}

@test "a check that fails is a finding without a Secret's value, and one that git cannot decide is a note" {
    settled_fleet
    accepted
    configure <<<'policy: {checks: [{name: number, kinds: [Secret, ConfigMap], expression: "int(object.data.key) > 0"}]}'
    { manifest v1 Secret default token && echo 'data: {key: aHVudGVyMg==}'; } >core/secret.yaml
    refused
    says "error[number] Secret/default/token could not be checked"
    lacks aHVudGVyMg
    take_back
    # shellcheck disable=SC2016 # the variable is Flux's
    config_map default open | sed 's/value/"${COUNT}"/' >clusters/home/open.yaml
    accepted
    says "the check number was not decided for ConfigMap/default/open"
}

@test "each of the six checks in contrib refuses what it is for, and passes the rest" {
    settled_fleet
    add_owner databases ./databases
    { config_map default first && config_map default second; } | write databases/objects.yaml
    helm_release default app | sed 's/^      chart: app/&\n      version: 1.2.3/' >apps/release.yaml
    configure <"$PROJECT/contrib/checks.yaml"
    workload shop good registry.example.org/app:1 >apps/good.yaml
    accepted
    sed -i s/1.2.3/2.0.0/ apps/release.yaml
    accepted
    silent
    sed -i s/2.0.0/4.0.0/ apps/release.yaml
    config_map default first >databases/objects.yaml
    { workload prod-shop bad other.example.org:5000/app && echo '      hostPID: true'; } >apps/bad.yaml
    rules() { custody check --format json "$@" | jq -r '[.findings[] | select(.message | test("fails the check")).rule] | sort | join(" ")'; }
    export CUSTODY_CONFIG=$PROJECT/contrib/checks.yaml
    same "$(rules --pusher eve)" "databases-stay known-registries no-host-access no-latest one-major-version production-pushers"
    same "$(rules --pusher ada)" "databases-stay known-registries no-host-access no-latest one-major-version"
    run -1 custody check
    says "the check production-pushers was not decided for Deployment/prod-shop/bad: it asks who pushes"
}

@test "a policy that is wrong is a config error that says where and why" {
    new_work_tree
    while IFS='|' read -r config cause; do
        printf '\n%s\n' "$config" >"$CUSTODY_CONFIG"
        run -2 custody check
        says "server.yaml:2: $cause"
    done <<'EOF'
policy: {checks: [{name: a, expression: "true && objcet.x"}]}|the check 'a' does not compile: line 1, column 9: undeclared variable 'objcet'; did you mean 'object'?
policy: {checks: [{name: a, expression: "1 + 1"}]}|the check 'a' does not compile: line 1, column 1: the result must be of type bool
policy: {checks: [{name: a}]}|'expression' is missing
policy: {checks: [{name: schema, expression: "true"}]}|'schema' is one of custody's own rules
policy: {checks: [{name: "a:b", expression: "true"}]}|'a:b' cannot name a check
policy: {checks: [{name: a, expression: "true"}, {name: a, expression: "true"}]}|two checks are named 'a'
policy: {checks: [{name: a, expression: "true", changes: [deleted]}]}|each entry of 'changes' must be created, updated, moved or removed
policy: {checks: [{name: a, expression: "true", kinds: [deployment]}]}|'deployment' is no kind
policy: {protect: [rook-ceph]}|'rook-ceph' is no pattern
policy: {protect: [“*/shop/*”]}|“*/shop/*” starts with a character that no kind has; use straight quotes
policy: {audit: true}|unknown key 'audit' in policy; check its indentation, since the keys here are mode, 
policy: {require_reason: always}|'require_reason' must be false or true
clusters: [{name: a, policy: {mode: audit}}]|a cluster with a 'policy' needs a 'path'
clusters: [{path: a, policy: {settle: 1m}}]|'settle' holds for all clusters
EOF
}
