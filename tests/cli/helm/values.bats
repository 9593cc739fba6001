# Where a release's chart and values come from, and what stays unknown or hidden.
# shellcheck disable=SC2016 # templates and variables are literal

load ../support/helpers
load ../support/rules
load ../support/releases
load ../support/clock

setup() { chart_fleet; }

# probe TEMPLATE: makes the chart's ConfigMap `probe` hold what the template gives.
probe() {
    { manifest v1 ConfigMap '' probe && echo "data: {probe: {{ $1 | quote }}}"; } >charts/notes/templates/probe.yaml
}

probed() {
    rendered 2>&1 | sed -n 's/^  probe: //p'
}

@test "tree, render, diff, why and owner show a release's objects" {
    release notes 'commonMetadata: {labels: {team: docs}}' 'postRenderers: [{kustomize: {images: [{name: notes, newTag: "7"}]}}]'
    add_owner notes ./core
    accepted
    run -0 custody tree
    says "HelmRelease/app/notes (./charts/notes of GitRepository/flux-system/flux-system, 2 objects)"
    run -0 rendered
    says "image: notes:7"
    says "helm.toolkit.fluxcd.io/name: notes helm.toolkit.fluxcd.io/namespace: app team: docs"
    run -0 custody render notes
    says "kustomize.toolkit.fluxcd.io/name: notes"
    run -0 custody why charts/notes/templates/claim.yaml
    says "the file defines PersistentVolumeClaim/app/notes"
    run -0 custody owner -C "$SERVER" PersistentVolumeClaim/app/notes
    says "owner: HelmRelease/app/notes"
    release notes 'values: {replicas: 3}'
    run custody diff
    says "+ replicas: 3"
}

@test "values merge from files, valuesFrom, targetPath and the spec, in that order" {
    probe 'list .Values.a .Values.b .Values.c .Values.d.e .Values.f .Values.tier | toJson'
    echo '{a: file, b: file, c: file, persistence: {}}' >charts/extra.yaml
    { manifest v1 ConfigMap app values && echo "data: {values.yaml: '{b: map, c: map}', one: '12', list: '{x,true}'}"; } >core/values.yaml
    CHART_MORE=', valuesFiles: [charts/extra.yaml]' release notes 'values: {c: inline}' 'valuesFrom:' \
        '- {kind: ConfigMap, name: values}' '- {kind: ConfigMap, name: values, valuesKey: one, targetPath: d.e}' \
        '- {kind: ConfigMap, name: values, valuesKey: list, targetPath: f}' \
        '- {kind: ConfigMap, name: values, valuesKey: none, optional: true}'
    same "$(probed)" "'[\"file\",\"map\",\"inline\",12,[\"x\",true],null]'"
    sed -i 's/, optional: true//' apps/notes.yaml
    run -1 rendered
    says "ConfigMap/values has no key none"
}

@test "a ConfigMap that switches persistence off is refused at its line, and so is losing an optional one" {
    sed -i 's/enabled: true/enabled: false/' charts/notes/values.yaml
    values_in ConfigMap 'persistence: {enabled: true}' core
    release notes 'valuesFrom: [{kind: ConfigMap, name: values, optional: true}]'
    accepted
    values_in ConfigMap 'persistence: {enabled: false}' core
    refused
    says "PersistentVolumeClaim/app/notes would be deleted --> core/values.yaml:9"
    rm core/values.yaml
    refused
    says "PersistentVolumeClaim/app/notes would be deleted"
}

@test "a chart in git takes its dependencies from git and from the store, by its lock" {
    probe '.Chart.Version'
    store_chart 1.2.0
    store_chart 1.3.0
    printf 'apiVersion: v2\nname: local\nversion: 0.1.0\n' | write charts/local/Chart.yaml
    config_map '' local | write charts/local/templates/local.yaml
    write charts/top/Chart.yaml <<'EOF'
{apiVersion: v2, name: top, version: 1.0.0, dependencies: [{name: local, version: 0.x, repository: "file://../local"},
  {name: notes, version: 1.x, repository: "https://charts.example.org"}]}
EOF
    echo 'dependencies: [{name: notes, version: 1.2.0, repository: "https://charts.example.org"}]' >charts/top/Chart.lock
    CHART='chart: charts/top, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}' release notes
    accepted
    run -0 custody render HelmRelease/app/notes -C "$SERVER"
    says "probe: 1.2.0"
    says "name: local"
    sed -i s/1.2.0/1.4.0/ charts/top/Chart.lock
    accepted
    says "not checked: HelmRelease/app/notes"
}

@test "an OCIRepository's chart gets Flux's version, and has to match its tag" {
    probe '.Chart.Version'
    store_chart 1.0.0 --url oci://registry.example.org/notes
    store_chart 2.0.0 --url oci://registry.example.org/notes --tag 2.0.1
    {
        manifest source.toolkit.fluxcd.io/v1 OCIRepository app notes
        printf 'spec:\n  interval: 1h\n  url: oci://registry.example.org/notes\n  ref: {tag: 1.0.0}\n'
        manifest helm.toolkit.fluxcd.io/v2 HelmRelease app notes
        echo 'spec: {interval: 1h, chartRef: {kind: OCIRepository, name: notes}}'
    } >apps/notes.yaml
    accepted
    run -0 custody render HelmRelease/app/notes -C "$SERVER"
    says "probe: 1.0.0+000000000000"
    sed -i s/1.0.0/2.0.1/ apps/notes.yaml
    refused
    says "the tag 2.0.1 holds version 2.0.0 of the chart, which Flux refuses --> apps/notes.yaml:10"
}

@test "a chart sees Kubernetes' own APIs and those of CRDs in git, and others are unknown" {
    probe 'list (.Capabilities.APIVersions.Has "apps/v1/Deployment") (.Capabilities.APIVersions.Has "policy/v1beta1")
        (.Capabilities.APIVersions.Has "example.org/v1") (.Capabilities.APIVersions.Has "example.org/v2/Note") | toJson'
    release notes
    same "$(probed)" '${UNKNOWN}'
    note_crd >core/crd.yaml
    same "$(probed)" "'[true,false,true,false]'"
}

@test "what is unknown refuses nothing, and is said to be unchecked" {
    { manifest v1 Secret '' password && echo 'stringData: {a: {{ randAlphaNum 8 }}}'; } >charts/notes/templates/secret.yaml
    add_owner late ./late 'postBuild: {substituteFrom: [{kind: Secret, name: outside}]}'
    mkdir late
    release notes
    mv apps/notes.yaml late
    accepted
    release notes 'values: {replicas: "${COUNT}", token: "a-${B}"}'
    mv apps/notes.yaml late
    accepted
    same "$output" ""
    release notes 'values: {tier: "${TIER}", fullnameOverride: "${NAME}"}'
    mv apps/notes.yaml late
    accepted
    says "PersistentVolumeClaim/app/notes may be deleted: git cannot tell"
    says "not checked: HelmRelease/app/notes"
    release notes 'valuesFrom: [{kind: Secret, name: outside}]'
    mv apps/notes.yaml late
    accepted
    says "not checked: HelmRelease/app/notes"
}

@test "a template that hides other kinds does not hide the loss of a claim" {
    release notes
    accepted
    printf '{{ if lookup "v1" "Secret" "app" "a" }}\n%s\n{{ end }}\n' "$(config_map '' found)" >charts/notes/templates/found.yaml
    rm charts/notes/templates/claim.yaml
    chart_version 2.0.0
    refused
    says "error[stateful-delete] PersistentVolumeClaim/app/notes would be deleted"
}

@test "what derives from a Secret is in no diff, finding, ledger or cache" {
    sed -i 's/^  name: .*/&\n  annotations: {token: {{ .Values.token }}}/' charts/notes/templates/web.yaml
    values_in Secret '{token: hunter-one, tier: tier-one}'
    release notes 'valuesFrom: [{kind: Secret, name: values}]' 'postRenderers: [{kustomize: {images: [{name: notes, newTag: "7"}]}}]'
    accepted
    values_in Secret '{token: hunter-two, tier: tier-two}'
    local shown
    shown=$(custody diff || true)
    [[ $shown == *"- (hidden, changed)"* ]]
    refused
    says "error[immutable] Deployment/app/notes"
    for text in hunter- tier-one tier-two "$(printf hunter-on | base64)" "$(printf hunter-tw | base64)"; do
        lacks "$text"
        [[ $shown != *"$text"* ]]
        run -1 grep -r "$text" "$SERVER/custody"
    done
}

@test "a chart that is missing on either side is unseen, and coming into sight is no change" {
    remote_release 1.0.0
    accepted
    store_chart 2.0.0
    remote_release 2.0.0
    accepted
    says "not checked: HelmRelease/app/notes"
    silent
    remote_release 3.0.0
    accepted
    says "not checked: HelmRelease/app/notes"
    silent
    store_chart 3.0.0
    config_map app other >apps/other.yaml
    accepted
    same "$output" ""
    run -0 custody history -C "$SERVER" --change all
    lacks PersistentVolumeClaim
    remote_release 3.0.0 'values: {persistence: {enabled: false}}'
    refused
}

@test "without the chart, the guess reads valuesFrom and distrusts a keep that comes with the drop" {
    values_in ConfigMap 'persistence: {enabled: true}'
    remote_release 1.0.0 'valuesFrom: [{kind: ConfigMap, name: values}]'
    accepted
    rm apps/notes.yaml
    refused
    says "the claim that values.persistence asks for"
    take_back
    values_in ConfigMap "persistence: {enabled: false, annotations: {$KEEP}}"
    accepted
    says "warning[stateful-delete] HelmRelease/app/notes may lose a claim"
}

@test "an untouched release is not rendered again" {
    store_chart 1.0.0
    remote_release 1.0.0
    accepted
    local archive=("$SERVER"/custody/charts/archives/*)
    chmod u+w "${archive[0]}"
    printf damaged | dd of="${archive[0]}" conv=notrunc status=none
    run -0 custody tree -C "$SERVER"
    says "PersistentVolumeClaim/app/notes"
    CUSTODY_CACHE=off run -0 custody tree -C "$SERVER"
    says "its archive in the store is damaged"
}

@test "a chart that passes a limit fails its own release, and no other push" {
    echo '{{ repeat 2000000000 "a" }}' >charts/notes/templates/large.yaml
    release notes
    commit
    config_map app other >apps/other.yaml
    run -0 custody check
    run -1 custody check --all
    says "error[limit]"
}

@test "a generator's file of values is blamed at its own line, and a keep from it is late" {
    release notes 'valuesFrom: [{kind: ConfigMap, name: values}]'
    write apps/kustomization.yaml <<<'{resources: [notes.yaml], generatorOptions: {disableNameSuffixHash: true},
      configMapGenerator: [{name: values, namespace: app, files: [values.yaml]}]}'
    printf 'replicas: 2\npersistence:\n  enabled: true\n' >apps/values.yaml
    accepted
    sed -i s/true/false/ apps/values.yaml
    refused
    says "--> apps/values.yaml:3"
    take_back
    echo "  annotations: {$KEEP}" >>apps/values.yaml
    accepted
    says "warning[unsettled] PersistentVolumeClaim/app/notes is not protected until HelmRelease/app/notes next runs, within 1h"
}

@test "a keep from values that no controller watches counts once the release's interval has passed" {
    configure <<<'policy: {settle: 5m}'
    release notes 'valuesFrom: [{kind: ConfigMap, name: values}]'
    values_in ConfigMap 'replicas: 2'
    accepted
    values_in ConfigMap "persistence: {annotations: {$KEEP}}"
    accepted
    time_passes 600
    config_map app other >apps/other.yaml
    accepted
    time_passes 600
    rm apps/notes.yaml
    refused
    says "error[unsettled] HelmRelease/app/notes may be deleted" "only at its interval" "wait 4"
    take_back
    release notes 'valuesFrom: [{kind: ConfigMap, name: values}]' 'values: {persistence: {enabled: false}}'
    refused
    time_passes 2760
    accepted
}

@test "such a keep counts sooner if the object is watched, or the release has been upgraded since" {
    configure <<<'policy: {settle: 5m}'
    release notes 'valuesFrom: [{kind: ConfigMap, name: values}]'
    release memos 'valuesFrom: [{kind: Secret, name: values}]'
    values_in ConfigMap 'replicas: 2'
    values_in Secret 'replicas: 2' core
    accepted
    values_in ConfigMap "persistence: {annotations: {$KEEP}}"
    values_in Secret "persistence: {annotations: {$KEEP}}" core
    sed -i 's,^  name: values,&\n  labels: {reconcile.fluxcd.io/watch: Enabled},' core/values.yaml
    accepted
    release notes 'valuesFrom: [{kind: ConfigMap, name: values}]' 'values: {replicas: 3}'
    accepted
    time_passes 400
    rm apps/notes.yaml apps/memos.yaml
    accepted
}

@test "chartRef leads through a HelmChart, in git or in a repository" {
    helm_chart() {
        manifest source.toolkit.fluxcd.io/v1 HelmChart flux-system notes
        echo "spec: {interval: 1h, $1}"
    }
    store_chart 1.0.0
    chart_reference HelmChart notes
    helm_chart 'chart: ./charts/notes, sourceRef: {kind: GitRepository, name: flux-system}' >core/chart.yaml
    accepted
    lacks "not checked"
    sed -i s/notes:1/notes:2/ charts/notes/templates/web.yaml
    accepted
    says "the chart notes is edited, but its version stays 1.0.0"
    rm charts/notes/templates/claim.yaml
    store_chart 2.0.0
    git checkout -q charts
    helm_chart 'chart: notes, version: 1.0.0, sourceRef: {kind: HelmRepository, name: charts}' >core/chart.yaml
    accepted
    lacks "not checked"
    sed -i s/1.0.0/2.0.0/ core/chart.yaml
    refused
    says "PersistentVolumeClaim/app/notes would be deleted --> core/chart.yaml:"
    sed -i s/2.0.0/3.0.0/ core/chart.yaml
    accepted
    says "not checked: HelmRelease/app/notes"
}

@test "chartRef leads through an ExternalArtifact to the files that its generator copies" {
    chart_reference ExternalArtifact notes
    {
        manifest source.extensions.fluxcd.io/v1beta1 ArtifactGenerator flux-system charts
        printf 'spec:\n  sources: [{alias: repo, kind: GitRepository, name: flux-system}]\n'
        echo "  artifacts: [{name: notes, copy: [{from: '@repo/charts/notes/**', to: '@artifact/notes/'}]}]"
    } >core/generator.yaml
    accepted
    lacks "not checked"
    sed -i 's/replicas: 1/replicas: 2/' charts/notes/values.yaml
    accepted
    same "$output" ""
    sed -i 's/enabled: true/enabled: false/' charts/notes/values.yaml
    refused
    says "PersistentVolumeClaim/app/notes would be deleted"
    take_back
    chart_version 1.0.0 memos
    refused
    says "HelmRelease/app/notes would be uninstalled and installed anew"
    take_back
    chart_reference ExternalArtifact other
    accepted
    says "not checked: HelmRelease/app/notes"
}

@test "an import records no creation for a release that comes into sight" {
    remote_release 1.0.0
    commit
    remote_release 2.0.0
    commit
    store_chart 2.0.0
    local store=$SERVER/custody/charts
    SERVER=$T/old.git
    git clone -q --bare . "$SERVER"
    echo "charts: {store: $store}" >"$CUSTODY_CONFIG"
    run -0 custody install -C "$SERVER"
    run -0 custody history -C "$SERVER" --change all
    says HelmRelease/app/notes
    lacks PersistentVolumeClaim
    run -0 custody owner -C "$SERVER" PersistentVolumeClaim/app/notes
}
