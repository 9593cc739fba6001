#!/usr/bin/env bats
# unsafe-move, unsettled and duplicate-owner. Each printed fix is applied and pushed.

load ../support/helpers
load ../support/rules

setup() {
    settled_fleet
}

@test "a move to an owner that waits is refused in the design's words, until its fix is live" {
    helm_release assistant influxdb | sed 1d | write core/influxdb.yaml
    accepted
    git mv core/influxdb.yaml infra/
    refused
    says "error[unsafe-move] HelmRelease/assistant/influxdb would be deleted and installed anew"
    says "--> infra/influxdb.yaml:1 (was core/influxdb.yaml), cluster clusters/home"
    says "It moves from flux-system/core to flux-system/infra. infra waits for core, so core prunes it first, and Helm uninstalls the release."
    says "fix: push this annotation on it first, let Flux apply it, then push the move:"
    lacks stateful-delete
    take_back
    helm_release assistant influxdb "$(fix_lines)" | write core/influxdb.yaml
    accepted
    git mv core/influxdb.yaml infra/
    accepted
    silent
}

@test "a move to an owner that is waited for needs no preparation" {
    claim db data | write apps/data.yaml
    accepted
    git mv apps/data.yaml core/
    accepted
    silent
}

@test "a stateless object's unsafe move only warns" {
    accepted
    config_map default extra | write core/extra.yaml
    git mv infra/settings.yaml apps/infra.yaml
    config_map default spare | write infra/spare.yaml
    accepted
    says "warning[unsafe-move] ConfigMap/default/infra would be deleted"
}

@test "a move between a parent and its child is refused both ways" {
    kustomization inner ./inner | write core/inner.yaml
    claim db down | write core/down.yaml
    claim db up | write inner/up.yaml
    accepted
    git mv core/down.yaml inner/
    git mv inner/up.yaml core/
    refused
    says "It moves from flux-system/core to flux-system/inner"
    says "It moves from flux-system/inner to flux-system/core"
}

@test "a renamed Kustomization moves its whole inventory, and its fix makes that safe" {
    add_owner db ./db 'prune: false' 'deletionPolicy: Delete'
    claim db data | write db/data.yaml
    accepted
    git rm -q clusters/home/db.yaml
    add_owner database ./db
    refused
    says "error[unsafe-move] PersistentVolumeClaim/db/data would be deleted"
    lacks stateful-delete
    take_back
    mapfile -t fix < <(fix_lines)
    add_owner db ./db "${fix[@]}"
    accepted
    git rm -q clusters/home/db.yaml
    add_owner database ./db
    accepted
    silent
}

@test "a Kustomization that changes parent takes the severity of what it holds" {
    kustomization db ./db | write core/db.yaml
    claim db data | write db/data.yaml
    accepted
    git mv core/db.yaml apps/
    refused
    says "Kustomization/flux-system/db would be deleted and made anew, and with it PersistentVolumeClaim/db/data"
    take_back
    sed -i "s|^metadata:|&\n  annotations: {$(fix_lines)}|" core/db.yaml
    accepted
    git mv core/db.yaml apps/
    accepted
}

@test "an object that Flux only ever creates must lose that mark to be pinned" {
    claim db data 'kustomize.toolkit.fluxcd.io/ssa: IfNotPresent' | write apps/data.yaml
    accepted
    git mv apps/data.yaml core/
    refused
    says "in place of its ssa or reconcile mark"
    take_back
    claim db data "$(fix_lines)" | write apps/data.yaml
    accepted
    git mv apps/data.yaml core/
    accepted
    silent
}

@test "two hundred moved claims are one paragraph" {
    for n in {1..200}; do claim db "data-$n"; done | write core/claims.yaml
    accepted
    git mv core/claims.yaml infra/
    refused
    same "$(findings unsafe-move)" 1
    says "200 objects moved from flux-system/core to flux-system/infra would be deleted"
}

@test "protection that is too new is refused until it has settled" {
    claim db data | write core/data.yaml
    accepted
    configure <<<'policy: {settle: 1h}'
    claim db data "$PIN" | write core/data.yaml
    accepted
    git mv core/data.yaml infra/
    refused
    says "error[unsettled] PersistentVolumeClaim/db/data may be deleted"
    says "fix: wait"
    configure <<<'policy: {settle: 0}'
    accepted
}

@test "a removal relies on new protection too, and only warns if it risks no state" {
    helm_release web blog | write core/blog.yaml
    accepted
    configure <<<'policy: {settle: 1h}'
    helm_release web blog "$PIN" | write core/blog.yaml
    config_map default core "$PIN" | write core/settings.yaml
    accepted
    git rm -q core/settings.yaml
    accepted
    says "warning[unsettled] ConfigMap/default/core"
    git mv core/blog.yaml core/blog.txt
    refused
    says "error[unsettled] HelmRelease/web/blog"
}

@test "a deletion that was allowed a moment ago does not block the next push" {
    configure <<<'policy: {settle: 1h}'
    claim db data | write core/data.yaml
    accepted
    git rm -q core/data.yaml
    accepted -o custody.allow=stateful-delete
    config_map default more | write core/more.yaml
    accepted
    silent
}

mirrored() {
    git init -q --bare "$T/mirror.git"
    echo "mirrors: [{name: github, url: 'file://$T/mirror.git', known_as: ['$FLEET_URL']}]"
}

@test "behind a mirror, new protection holds the commit instead" {
    { mirrored && echo 'policy: {settle: 1h}'; } | configure
    claim db data | write core/data.yaml
    accepted
    claim db data "$PIN" | write core/data.yaml
    accepted
    git mv core/data.yaml infra/
    accepted
    says "held back from mirror github"
}

@test "with a kubeconfig and a mirror a move is handed over, unless no pin can save it" {
    { mirrored && echo "clusters: [{name: home, path: clusters/home, kubeconfig: $T/kubeconfig}]"; } | configure
    claim db data | write core/data.yaml
    manifest v1 Namespace '' db | write core/namespace.yaml
    accepted
    git mv core/data.yaml infra/
    git rm -q core/namespace.yaml
    refused -o custody.allow=stateful-delete
    says "error[unsafe-move]"
    take_back
    git mv core/data.yaml infra/
    accepted
    says "PersistentVolumeClaim/db/data will be handed over from flux-system/core to flux-system/infra"
}

@test "copies that differ are refused, naming both files and the field" {
    accepted
    config_map default core | sed 's/value/other/' | write apps/core.yaml
    refused
    says "error[duplicate-owner] ConfigMap/default/core would belong to both flux-system/apps and flux-system/core"
    says "differ in data.key"
    says "apps/core.yaml:2 has other"
    says "core/settings.yaml:2 has value"
    git rm -q apps/core.yaml
    accepted
}

@test "equal copies warn once, and are refused when they start to differ" {
    accepted
    cp core/settings.yaml apps/core.yaml
    accepted
    says "warning[duplicate-owner]"
    sed -i 's/value/other/' apps/core.yaml
    refused
    sed -i 's/value/other/' core/settings.yaml
    accepted
    silent
}

@test "a Secret's differing value is not shown" {
    { manifest v1 Secret default token && echo 'stringData: {key: hunter2}'; } | write core/token.yaml
    accepted
    sed 's/hunter2/hunter3/' core/token.yaml >apps/token.yaml
    refused
    says "differ in stringData.key"
    lacks hunter
}

@test "one of two claims on a stateful object may be dropped once both are pinned" {
    claim db data | tee core/data.yaml >apps/data.yaml
    refused
    accepted -o custody.allow=duplicate-owner
    git rm -q core/data.yaml
    refused
    says "on both copies first"
    take_back
    claim db data "$(fix_lines)" | tee core/data.yaml >apps/data.yaml
    accepted
    git rm -q core/data.yaml
    accepted
}
