#!/usr/bin/env bats
# Argo CD's Applications and ApplicationSets, with real pushes. tests/unit has the tables.
# shellcheck disable=SC2016,SC2154 # $values is Argo CD's, and variables come from the helpers

load ../support/helpers
load ../support/rules
load ../support/servers
load ../support/charts

PRUNES='automated: {prune: true}'

# application NAME SOURCE_FIELDS [SYNC_POLICY]
application() {
    manifest argoproj.io/v1alpha1 Application argocd "$1"
    echo '  finalizers: [resources-finalizer.argocd.argoproj.io]'
    echo 'spec:'
    indented 'project: default' "destination: {name: in-cluster, namespace: $1}" "syncPolicy: {${3-$PRUNES}}" "$2"
}

# from PATH [FIELDS]: a source in this repository.
from() {
    echo "source: {repoURL: '$FLEET_URL', path: $1${2:+, $2}}"
}

# application_set NAME GENERATOR
application_set() {
    manifest argoproj.io/v1alpha1 ApplicationSet argocd "$1"
    echo 'spec:'
    indented 'goTemplate: true' "generators: [$2]" 'template:' '  metadata: {name: "{{.path.basename}}"}' '  spec:' \
        '    project: default' "    $(from '"{{.path.path}}"')" "    syncPolicy: {$PRUNES}" \
        '    destination: {name: in-cluster, namespace: apps}'
}

directories() {
    echo "{git: {repoURL: '$FLEET_URL', revision: HEAD, directories: [{path: '$1'}]}}"
}

setup() {
    new_server
    configure <<<'policy: {settle: 0}'
    application root "$(from argocd)" | write bootstrap/root.yaml
    application_set apps "$(directories 'apps/*')" | write argocd/apps.yaml
    claim '' data | write apps/db/claim.yaml
    config_map '' settings | write apps/db/settings.yaml
}

teardown() {
    stop_servers
}

@test "a renamed directory is refused, and passes once the advice has been followed" {
    accepted
    git mv apps/db apps/postgres
    refused
    says "PersistentVolumeClaim/apps/data would be deleted and made anew" \
        "from Application/argocd/db to Application/argocd/postgres"
    local advice
    advice=$(fix_lines)
    take_back
    claim '' data "$advice" >apps/db/claim.yaml
    accepted
    git mv apps/db apps/postgres
    accepted
    run -0 custody -C "$SERVER" history PersistentVolumeClaim/apps/data
    says Application/argocd/postgres
    run -0 custody why apps/postgres/claim.yaml
    says ApplicationSet/argocd/apps Application/argocd/postgres
    run -0 custody render Application/argocd/postgres
    says "tracking-id: postgres:/PersistentVolumeClaim:apps/data"
}

@test "a mistyped glob, a bad template and a broken root are refused with file and line" {
    accepted
    sed -i 's,apps/\*,app/*,' argocd/apps.yaml
    refused
    says "Application/argocd/db would be deleted, and with it PersistentVolumeClaim/apps/data" preserveResourcesOnDeletion
    take_back
    sed -i 's,apps/\*,apps/[*,' argocd/apps.yaml
    refused
    says "argocd/apps.yaml:9" "no valid glob"
    take_back
    sed -i 's,basename}},basename | nonsense}},' argocd/apps.yaml
    refused
    says "argocd/apps.yaml:11" nonsense
    take_back
    echo '  broken: [' >>bootstrap/root.yaml
    refused
    says "error[yaml]" bootstrap/root.yaml
    take_back
    sed -i 's/prune: true/prune: "yes"/' bootstrap/root.yaml
    refused
    says "error[schema]" bootstrap/root.yaml:11
}

@test "what was never pruned is deleted once pruning is turned on, or by a cascade" {
    application old "$(from old)" 'automated: {}' | write argocd/old.yaml
    claim '' forgotten | write old/claim.yaml
    config_map '' settings | write old/settings.yaml
    claim '' spared 'argocd.argoproj.io/sync-options: Prune=false' >apps/db/claim.yaml
    accepted
    git rm -q old/claim.yaml apps/db/claim.yaml
    accepted
    says "PersistentVolumeClaim/old/forgotten leaves git but stays in the cluster, not pruned"
    config_map '' other >old/settings.yaml
    accepted
    application old "$(from old)" >argocd/old.yaml
    refused
    says "PersistentVolumeClaim/old/forgotten may be deleted" "in an earlier push"
    take_back
    git rm -qr apps/db
    refused
    says "PersistentVolumeClaim/apps/spared may be deleted"
}

@test "what git does not show is named when a push feeds it, and only then" {
    application plugged "$(from plugged 'plugin: {name: vault}')" | write argocd/plugged.yaml
    application_set fleet "{matrix: {generators: [{clusters: {selector: {matchLabels: {a: b}}}}, $(directories 'edge/*')]}}" |
        write argocd/fleet.yaml
    claim '' data | write plugged/claim.yaml
    claim '' data | write edge/cache/claim.yaml
    config_map '' settings | write edge/cache/settings.yaml
    accepted
    config_map '' other >apps/db/settings.yaml
    accepted
    lacks "not checked"
    claim '' other >plugged/claim.yaml
    git rm -q edge/cache/claim.yaml
    accepted
    says "not checked" Application/argocd/plugged ApplicationSet/argocd/fleet
    run custody doctor -C "$SERVER"
    says "a config management plugin renders it"
    lacks "is not guarded"
    configure <<<'{policy: {settle: 0}, argocd: {clusters: [{name: e, server: "https://e.example.org", labels: {a: b}}]}}'
    git rm -qr edge/cache
    accepted
    lacks "not checked"
}

@test "a remote chart is fetched, with its values from this repository" {
    start_charts
    publish web 1.0.0
    publish web 2.0.0 renamed
    configure <<<"{policy: {settle: 0}, charts: {allow: ['$REPOSITORY']}}"
    application web "sources: [{repoURL: '$FLEET_URL', ref: values}, {repoURL: '$REPOSITORY', chart: web,
    targetRevision: 1.0.0, helm: {valueFiles: [\$values/values/web.yaml]}}]" | write argocd/web.yaml
    echo 'suffix: mine' | write values/web.yaml
    printf 'helmCharts: [{name: web, repo: "%s", version: 1.0.0, releaseName: k}]\nnamePrefix: k-\n' "$REPOSITORY" |
        write apps/charted/kustomization.yaml
    accepted
    lacks "not checked"
    run -0 custody -C "$SERVER" tree
    says ConfigMap/web/web-mine PersistentVolumeClaim/apps/k-data
    sed -i s/1.0.0/2.0.0/ argocd/web.yaml apps/charted/kustomization.yaml
    refused
    says "PersistentVolumeClaim/web/data would be deleted" argocd/web.yaml:13 \
        "PersistentVolumeClaim/apps/k-data would be deleted" apps/charted/kustomization.yaml:1
}

@test "an Application whose chart is out of sight is judged by its values and the chart's name" {
    remote() {
        application "$1" "source: {repoURL: 'https://charts.example.org', chart: $2, targetRevision: 1.0.0,
    helm: {valuesObject: {${3-}}}}" | write "argocd/$2.yaml"
    }
    remote reloader reloader
    remote notes notes 'persistence: {enabled: true}'
    remote ceph rook-ceph-cluster
    remote operator cloudnative-pg
    accepted
    remote restarter reloader
    rm argocd/cloudnative-pg.yaml
    accepted
    says "warning[stateful-delete] Application/argocd/reloader would be deleted, not renamed" "not checked"
    remote memos notes 'persistence: {enabled: true}'
    rm argocd/rook-ceph-cluster.yaml
    refused
    says "error[stateful-delete] Application/argocd/notes" "the claim that values.persistence asks for" \
        "error[stateful-delete] Application/argocd/ceph" "runs storage or databases"
    take_back
    sed -i /finalizers/d argocd/notes.yaml
    accepted
    rm argocd/notes.yaml
    accepted
}

@test "a set that may delete no Application keeps them only if it is pruned in the background" {
    sed -i 's/^  goTemplate.*/&\n  syncPolicy: {applicationsSync: create-update}/
        s/^  name: apps/&\n  finalizers: [resources-finalizer.argocd.argoproj.io]/' argocd/apps.yaml
    config_map argocd anchor >argocd/anchor.yaml
    accepted
    rm argocd/apps.yaml
    refused
    says "ApplicationSet/argocd/apps would be deleted, and with it PersistentVolumeClaim/apps/data"
    take_back
    application root "$(from argocd)" "$PRUNES, syncOptions: [PrunePropagationPolicy=background]" >bootstrap/root.yaml
    accepted
    rm argocd/apps.yaml
    accepted
    says "Application/argocd/db leaves git but stays in the cluster"
}

@test "an Application in a namespace that its project does not admit is warned of, and may move back" {
    project() {
        manifest argoproj.io/v1alpha1 AppProject argocd team
        echo "spec: {sourceNamespaces: [$1]}"
    }
    in_namespace() {
        application notes "$(from notes)" | sed "s/project: default/project: team/;s/namespace: argocd/namespace: $1/"
    }
    project 'team-*' >argocd/project.yaml
    claim '' data | write notes/claim.yaml
    in_namespace notes >argocd/notes.yaml
    accepted
    says "warning[dependency] Application/notes/notes is in a namespace that its project does not admit"
    in_namespace team-a >argocd/notes.yaml
    accepted
    says "warning[unsafe-move] PersistentVolumeClaim/notes/data"
    lacks "warning[dependency]"
    in_namespace argocd >argocd/notes.yaml
    refused
    says "error[unsafe-move] PersistentVolumeClaim/notes/data"
    take_back
    project '' >argocd/project.yaml
    rm argocd/notes.yaml
    refused
}

@test "the config names a root of Argo CD by its path, and gives it a policy" {
    configure <<<'clusters: [{name: lab, path: argocd, policy: {mode: audit}}]'
    accepted
    git rm -qr apps/db
    config_map '' settings | write apps/web/settings.yaml
    accepted
    says "cluster lab" "Application/argocd/db would be deleted"
    run -0 custody tree --root argocd --compact
    says "Application/argocd/root" "1 cluster,"
}

@test "Applications for another repository leave this one plain manifests" {
    rm -r bootstrap argocd
    git remote add upstream https://git.example.org/acme/tools.git
    application db "$(FLEET_URL=https://git.example.org/acme/elsewhere from apps/db)" |
        write definitions/db.yaml
    commit
    git rm -q apps/db/claim.yaml
    run -0 custody check
    silent
}

@test "a copy of another repository's app of apps is no root where the mirrors name this one" {
    sed -i "s,$FLEET_URL,https://git.example.org/upstream/samples," bootstrap/root.yaml argocd/apps.yaml
    configure <<<"mirrors: [{name: hub, url: '$FLEET_URL'}]"
    accepted
    git rm -q apps/db/claim.yaml
    accepted
    silent
}

@test "a root in an overlay that its own spec broke is judged against what it applied before" {
    echo 'resources: [root.yaml]' >bootstrap/kustomization.yaml
    claim db kept >argocd/claim.yaml
    accepted
    application root "$(from argocd 'helm: {releaseName: root}')" >bootstrap/root.yaml
    accepted -o custody.allow=build
    application root "$(from argocd)" >bootstrap/root.yaml
    rm argocd/claim.yaml
    refused
    says "PersistentVolumeClaim/db/kept would be deleted"
}
