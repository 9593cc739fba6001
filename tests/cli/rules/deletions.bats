#!/usr/bin/env bats
# stateful-delete, mass-delete and orphan. Each printed fix is applied and pushed.

load ../support/helpers
load ../support/rules

setup() {
    settled_fleet
}

@test "removing a claim is refused; once pinned it is only orphaned" {
    claim db data | write apps/data.yaml
    accepted
    git rm -q apps/data.yaml
    refused
    says "error[stateful-delete] PersistentVolumeClaim/db/data would be deleted"
    take_back
    claim db data "$(fix_lines)" | write apps/data.yaml
    accepted
    git rm -q apps/data.yaml
    accepted
    says "warning[orphan] PersistentVolumeClaim/db/data leaves git but stays in the cluster"
}

@test "a deleted Kustomization is one finding that lists what dies with it" {
    add_owner db ./db
    kustomization inner ./inner | write db/inner.yaml
    { claim db data && config_map db settings; } | write inner/all.yaml
    accepted
    git rm -q clusters/home/db.yaml
    refused
    same "$(findings stateful-delete)" 1
    says "Kustomization/flux-system/db would be deleted, and with it PersistentVolumeClaim/db/data"
    take_back
    { claim db data "$(fix_lines)" && config_map db settings; } | write inner/all.yaml
    accepted
    git rm -q clusters/home/db.yaml
    accepted
}

@test "a Namespace takes even pinned objects of other owners" {
    manifest v1 Namespace '' db | write core/namespace.yaml
    claim db data "$PIN" | write apps/data.yaml
    accepted
    git rm -q core/namespace.yaml
    refused
    says "with it: PersistentVolumeClaim/db/data (apps/data.yaml:2)"
}

@test "pruning may not stop in the push that removes state" {
    add_owner db ./db
    claim db data | write db/data.yaml
    config_map db settings | write db/settings.yaml
    accepted
    add_owner db ./db 'prune: false'
    git rm -q db/data.yaml
    refused
    says "PersistentVolumeClaim/db/data may be deleted"
    take_back
    add_owner db ./db "$(fix_lines)"
    accepted
    git rm -q db/data.yaml
    accepted
}

@test "a new path is refused while the old one would still build without the claim" {
    add_owner db ./db
    claim db data | write db/data.yaml
    echo notes >db/README
    accepted
    add_owner db ./database
    mkdir database
    git mv db/data.yaml database/
    refused
    says "PersistentVolumeClaim/db/data may be deleted and made anew"
    git mv db/README database/
    accepted
}

@test "plainly removing a HelmRelease warns, with or without its Kustomization" {
    helm_release web blog | write apps/blog.yaml
    add_owner wiki ./wiki
    helm_release web wiki | write wiki/wiki.yaml
    accepted
    git rm -rq apps/blog.yaml wiki clusters/home/wiki.yaml
    accepted
    says "warning[stateful-delete] HelmRelease/web/blog would be uninstalled"
    says "and with it HelmRelease/web/wiki"
}

@test "a HelmRelease whose values make a claim may not be removed, and dropping them warns" {
    { helm_release web blog && indented 'values: {persistence: {enabled: true, size: 1Gi}}'; } | write apps/blog.yaml
    accepted
    git rm -q apps/blog.yaml
    refused
    says "the claim that values.persistence asks for"
    take_back
    helm_release web blog | write apps/blog.yaml
    accepted
    says "warning[stateful-delete] HelmRelease/web/blog may lose a claim"
}

@test "a renamed HelmRelease is refused until it can take its release along" {
    helm_release web blog | write apps/blog.yaml
    accepted
    sed -i 's/^  name: blog/  name: journal/' apps/blog.yaml
    refused
    says "HelmRelease/web/blog would be deleted, not renamed"
    take_back
    indented 'suspend: true' >>apps/blog.yaml
    fix=$(fix_lines)
    accepted
    { helm_release web blog | sed 's/^  name: blog/  name: journal/' && indented "$fix"; } | write apps/blog.yaml
    accepted
    silent
}

@test "an edit that uninstalls a release is refused until its fix is in" {
    helm_release web blog | write apps/blog.yaml
    accepted
    indented 'targetNamespace: web' >>apps/blog.yaml
    refused
    says "Its release name changes from blog to web-blog"
    indented "$(fix_lines)" >>apps/blog.yaml
    accepted
    sed -i 's/chart: blog/chart: ghost/' apps/blog.yaml
    refused
    indented "$(fix_lines)" >>apps/blog.yaml
    accepted
    silent
}

@test "resuming an owner deletes what left while it was suspended" {
    add_owner db ./db
    claim db data | write db/data.yaml
    config_map db settings | write db/settings.yaml
    accepted
    add_owner db ./db 'suspend: true'
    accepted
    git rm -q db/data.yaml
    accepted
    silent
    add_owner db ./db
    refused
    says "error[stateful-delete] PersistentVolumeClaim/db/data would be deleted"
    says "have flux-system/db run again with the object in place"
    claim db data "$(fix_lines)" | write db/data.yaml
    accepted
    git rm -q db/data.yaml
    accepted
    says "warning[orphan]"
}

@test "admins change the stateful list, and Crossplane's claims are on it" {
    configure <<<'policy: {settle: 0, stateful: [ConfigMap]}'
    {
        manifest apiextensions.crossplane.io/v1 CompositeResourceDefinition '' xbuckets.example.org
        echo 'spec: {group: example.org, names: {kind: XBucket}, claimNames: {kind: Bucket}}'
    } | write core/buckets.yaml
    { manifest example.org/v1 Bucket web photos && config_map web precious; } | write apps/photos.yaml
    accepted
    git rm -q apps/photos.yaml
    refused
    same "$(findings stateful-delete)" 2
}

@test "a misspelt key that empties an owner is refused" {
    for n in {1..5}; do config_map web "page-$n"; done | write apps/pages.yaml
    echo 'resources: [pages.yaml, settings.yaml]' >apps/kustomization.yaml
    accepted
    sed -i s/resources/resource/ apps/kustomization.yaml
    refused
    says "error[mass-delete] flux-system/apps would prune all its 6 objects"
    says 'unknown key "resource"'
    take_back
    sed -i "/path: .\/apps/,/prune/s/prune: true/$(fix_lines)/" clusters/home/layers.yaml
    accepted
    sed -i s/resources/resource/ apps/kustomization.yaml
    accepted
}

@test "an owner whose objects all give way to as many of another kind is accepted" {
    rm apps/settings.yaml
    for n in {1..5}; do config_map web "page-$n"; done | write apps/pages.yaml
    accepted
    for n in {1..5}; do config_map web "other-$n"; done >apps/pages.yaml
    refused
    says "error[mass-delete]" "builds to other objects"
    take_back
    for n in {1..5}; do manifest v1 ServiceAccount web "page-$n"; done >apps/pages.yaml
    accepted
}

@test "over a hundred objects go in two pushes" {
    for n in {1..100}; do config_map web "page-$n"; done | write apps/pages.yaml
    config_map web last | write apps/last.yaml
    accepted
    git rm -q apps/pages.yaml apps/last.yaml
    refused
    says "this push would prune 101 objects"
    git checkout origin/main -- apps/last.yaml
    accepted
    git rm -q apps/last.yaml
    accepted
}

@test "new hashes on every generated object are no deletion, orphan or new duplicate" {
    generate() {
        echo configMapGenerator:
        for n in {1..6}; do echo "- {name: page-$n, namespace: web, literals: [text=$1]}"; done
    }
    rm -rf apps
    generate old | write apps/kustomization.yaml
    accepted
    generate new | write apps/kustomization.yaml
    accepted
    silent
    add_owner twin ./apps 'prune: false'
    accepted
    says "warning[duplicate-owner]"
    generate newer | write apps/kustomization.yaml
    accepted
    silent
}

@test "an owner that gains a kubeConfig leaves its objects behind" {
    add_owner db ./db
    claim db data | write db/data.yaml
    accepted
    add_owner db ./db 'kubeConfig: {secretRef: {name: edge}}'
    accepted
    says "warning[orphan] PersistentVolumeClaim/db/data"
    says "now applies to another cluster"
}

@test "objects whose directory is moved out of reach have left management" {
    add_owner db ./db 'prune: false'
    config_map db settings | write db/settings.yaml
    echo 'resources: [settings.yaml]' >core/kustomization.yaml
    accepted
    git rm -q clusters/home/db.yaml
    git mv db core/
    accepted
    says "ConfigMap/db/settings leaves git but stays in the cluster"
}

@test "removing a cluster's whole root is one warning" {
    claim db data | write apps/data.yaml
    bootstrap clusters/away
    accepted
    git rm -rq clusters/home
    accepted
    same "$(findings orphan)" 1
    says "cluster clusters/home leaves git"
}

@test "a root whose path is widened is still the same cluster" {
    bootstrap clusters/home clusters/home/flux-system
    accepted
    bootstrap clusters/home
    accepted
    silent
}

@test "a claim that may have gone into a remote base is a warning, not a guess" {
    claim db data | write apps/data.yaml
    claim db logs | write apps/logs.yaml
    echo 'resources: [data.yaml, logs.yaml]' >apps/kustomization.yaml
    accepted
    echo 'resources: [logs.yaml, "https://git.example.org/base?ref=v1"]' >apps/kustomization.yaml
    git rm -q apps/data.yaml
    accepted
    says "PersistentVolumeClaim/db/data may be deleted: git cannot tell"
    sed -i 's/logs.yaml, //' apps/kustomization.yaml
    refused
    says "PersistentVolumeClaim/db/logs would be deleted"
}

@test "the old values of variables meet the new files too" {
    vars() { manifest v1 ConfigMap flux-system vars && echo "data: {NAME: $1}"; }
    vars other | write core/vars.yaml
    add_owner db ./db 'postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}'
    claim db precious | write db/data.yaml
    accepted
    rename_by_variable() {
        vars precious >core/vars.yaml
        claim db "\${NAME}" >db/data.yaml
    }
    rename_by_variable
    refused
    says "PersistentVolumeClaim/db/precious may be deleted and made anew"
    take_back
    indented 'dependsOn: [{name: core}]' >>clusters/home/db.yaml
    accepted
    rename_by_variable
    accepted
}

@test "an OCIRepository that turns to another chart reinstalls the releases that read it" {
    {
        manifest source.toolkit.fluxcd.io/v1 OCIRepository web chart
        echo 'spec: {interval: 1h, url: "oci://registry.example.org/blog"}'
        manifest helm.toolkit.fluxcd.io/v2 HelmRelease web blog
        echo 'spec: {interval: 1h, chartRef: {kind: OCIRepository, name: chart}, values: {persistence: {size: 1Gi}}}'
    } | write apps/blog.yaml
    accepted
    sed -i 's|example.org/|&mirror/|' apps/blog.yaml
    accepted
    silent
    sed -i 's|mirror/blog|ghost|' apps/blog.yaml
    refused
    says "Its chart changes from blog to ghost"
}

@test "a name that a variable may spell the same way is no certain deletion" {
    add_owner db ./db 'postBuild: {substituteFrom: [{kind: Secret, name: injected}]}'
    claim db data-prod | write db/data.yaml
    accepted
    claim db "logs-\${STAGE}" >db/data.yaml
    refused
    claim db "data-\${STAGE}" >db/data.yaml
    accepted
    says "PersistentVolumeClaim/db/data-prod may be deleted: git cannot tell"
}

@test "the children of a failing root are still judged, and its repair can delete them" {
    add_owner db ./db
    claim db data | write apps/data.yaml
    claim db logs | write db/logs.yaml
    accepted
    echo 'a: [' >clusters/home/broken.yaml
    accepted -o custody.allow=yaml
    git rm -q apps/data.yaml
    refused
    says "PersistentVolumeClaim/db/data would be deleted"
    take_back
    git rm -q clusters/home/{broken,db}.yaml
    refused
    says "and with it PersistentVolumeClaim/db/logs"
}
