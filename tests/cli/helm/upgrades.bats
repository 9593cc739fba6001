# What an upgrade, a reinstall and an uninstall do to a chart's objects.
# shellcheck disable=SC2016 # templates and variables are literal

load ../support/helpers
load ../support/rules
load ../support/releases

setup() { chart_fleet; }

@test "values that drop or rename a claim are refused at their line, and the template is named" {
    sed -i 's/enabled: true/&, class: slow/' charts/notes/values.yaml
    release notes
    accepted
    release notes 'values:' '  replicas: 2' '  persistence: {existingClaim: notes}'
    refused
    says "error[stateful-delete] PersistentVolumeClaim/app/notes would be deleted --> apps/notes.yaml:11"
    says "template: charts/notes/templates/claim.yaml"
    same "$(fix_lines)" "$KEEP"
    release notes 'values:' '  replicas: 2' '  fullnameOverride: diary'
    refused
    says "would be deleted, not renamed --> apps/notes.yaml:11"
    release notes 'values: {persistence: {class: fast}}'
    refused
    says "error[immutable] PersistentVolumeClaim/app/notes"
}

@test "keep protects a claim once it is live, and neither in the same push nor as Flux's annotation" {
    release notes "values: {persistence: {annotations: {$PIN}}}"
    accepted
    release notes "values: {persistence: {enabled: false, annotations: {$KEEP}}}"
    refused
    rm apps/notes.yaml
    refused
    says "HelmRelease/app/notes would be uninstalled, and with it PersistentVolumeClaim/app/notes"
    release notes 'postRenderers: [{kustomize: {patches: [{target: {kind: PersistentVolumeClaim},' \
        "  patch: '{kind: any, metadata: {name: any, annotations: {$KEEP}}}'}]}}]"
    accepted
    silent
    rm apps/notes.yaml
    accepted
    says "warning[orphan] PersistentVolumeClaim/app/notes leaves its release"
}

@test "a protection that is too new to be live holds the drop back, also across an edit of values" {
    configure <<<'policy: {settle: 10m}'
    store_chart 1.0.0
    remote_release 1.0.0
    accepted
    remote_release 1.0.0 "values: {persistence: {annotations: {$KEEP}}}"
    accepted
    remote_release 1.0.0 "values: {replicas: 2, persistence: {annotations: {$KEEP}}}"
    accepted
    remote_release 1.0.0 'values: {persistence: {enabled: false}}'
    refused
    says "error[unsettled] PersistentVolumeClaim/app/notes"
}

@test "a release without state goes in silence, and counts as one object" {
    printf '{{ range until 120 }}\n%s\n{{ end }}\n' "$(config_map '' 'c{{ . }}')" >charts/notes/templates/many.yaml
    release notes 'values: {persistence: {enabled: false}}'
    accepted
    release notes 'values: {persistence: {enabled: false}}' 'releaseName: diary'
    accepted
    says "warning[stateful-delete] HelmRelease/app/notes would be uninstalled and installed anew"
    rm apps/notes.yaml
    accepted
    silent
}

@test "a new version is refused for a renamed claim, a dropped CRD, a selector and claim templates" {
    note_crd >charts/notes/templates/crd.yaml
    {
        manifest apps/v1 StatefulSet '' db
        echo 'spec: {serviceName: db, selector: {matchLabels: {a: b}}, volumeClaimTemplates: [{metadata: {name: data},'
        echo '  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}],'
        echo '  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: db, image: db}]}}}'
    } >charts/notes/templates/db.yaml
    store_chart 1.0.0
    remote_release 1.0.0
    accepted
    sed -i 's/default .Release.Name }}/&-data/' charts/notes/templates/claim.yaml
    sed -i 's/{tier: /{role: /' charts/notes/templates/web.yaml
    sed -i 's/name: data/name: disk/' charts/notes/templates/db.yaml
    mkdir charts/notes/crds
    mv charts/notes/{templates,crds}/crd.yaml
    store_chart 2.0.0
    take_back
    remote_release 2.0.0
    refused
    says "PersistentVolumeClaim/app/notes would be deleted, not renamed --> apps/notes.yaml:8"
    says "template: chart:notes/templates/claim.yaml"
    says "CustomResourceDefinition/notes.example.org would be deleted"
    says "Deployment/app/notes would fail to update: spec.selector"
    says "StatefulSet/app/db would fail to update: spec.volumeClaimTemplates"
}

@test "under strategy: uninstall a refused update is a deletion, but only with retries" {
    release notes 'upgrade: {remediation: {strategy: uninstall}}'
    accepted
    release notes 'upgrade: {remediation: {strategy: uninstall}}' 'values: {tier: api}'
    refused
    says "error[immutable]"
    release notes 'upgrade: {remediation: {strategy: uninstall, retries: 1}}' 'values: {tier: api}'
    refused -o custody.allow=immutable
    says "error[stateful-delete] PersistentVolumeClaim/app/notes would be deleted: a failed upgrade uninstalls"
}

@test "a chart's new name uninstalls, unless the release upgrades in place" {
    release notes
    accepted
    chart_version 2.0.0 diary
    refused
    says "would be uninstalled and installed anew --> charts/notes/Chart.yaml:2"
    says "with it: PersistentVolumeClaim/app/notes"
    same "$(findings stateful-delete)" 1
    release notes 'upgrade: {chartNameChangeStrategy: InPlaceUpdate}'
    accepted
    silent
}

@test "a chart that is gone, fails, or refuses its values does not build" {
    echo '{"properties": {"replicas": {"type": "integer"}}}' >charts/notes/values.schema.json
    release notes
    accepted
    release notes 'values:' '  tier: web' '  replicas: many'
    refused
    says "error[build] the values of notes do not fit its schema"
    says "--> apps/notes.yaml:11"
    take_back
    echo '{{ fail "no" }}' >>charts/notes/templates/web.yaml
    refused
    says "--> charts/notes/templates/web.yaml:18"
    take_back
    git mv charts/notes charts/diary
    refused
    says "there is no chart at charts/notes --> apps/notes.yaml:8"
}

@test "an edit with no new version warns, and is refused if it only seems to protect a claim" {
    release notes
    CHART_MORE=', reconcileStrategy: Revision' release diary
    accepted
    sed -i s/notes:1/notes:2/ charts/notes/templates/web.yaml
    accepted
    says "warning[never-applied] the chart notes is edited, but its version stays 1.0.0"
    sed -i "s|annotations: {}|annotations: {$KEEP}|" charts/notes/values.yaml
    refused
    says "PersistentVolumeClaim/app/notes would seem to be protected"
    chart_version 1.0.1
    accepted
    silent
    rm apps/notes.yaml
    accepted
    sed -i s/notes:2/notes:3/ charts/notes/templates/web.yaml
    accepted
    silent
}

@test "an old spec may meet the new chart, and drop the claim on the way" {
    release notes 'values: {persistence: {enabled: true}}'
    accepted
    sed -i '1s/persistence.enabled/disk/' charts/notes/templates/claim.yaml
    chart_version 2.0.0
    release notes 'values: {disk: true}'
    refused
    says "PersistentVolumeClaim/app/notes may be deleted and made anew"
}

@test "two releases may share crds/ and hooks, which may change and go, but no claim" {
    note_crd | write charts/notes/crds/crd.yaml
    {
        manifest batch/v1 Job '' migrate 'helm.sh/hook: pre-upgrade'
        echo 'spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: "a:{{ .Values.replicas }}"}]}}}'
        manifest v1 Secret '' '{{ .Release.Name }}'
        echo 'stringData: {user: admin}'
    } >charts/notes/templates/more.yaml
    release notes
    release diary
    accepted
    silent
    release notes 'values: {replicas: 2}'
    accepted
    silent
    release diary 'values: {fullnameOverride: notes}'
    refused -o custody.allow=stateful-delete
    says "error[duplicate-owner] PersistentVolumeClaim/app/notes would belong to both"
    take_back
    rm -r charts/notes/crds charts/notes/templates/more.yaml
    chart_version 2.0.0
    accepted
    silent
}

@test "a chart's CRD is a schema, and an object beside the release that defines it warns" {
    note_crd | write charts/notes/crds/crd.yaml
    accepted
    release notes
    { manifest example.org/v1 Note app first && echo 'size: 1'; } >apps/note.yaml
    accepted
    says "warning[dependency] Note/app/first is applied together with HelmRelease/app/notes"
    sed -i 's/size: 1/size: large/' apps/note.yaml
    refused
    says "error[schema] Note/app/first is invalid: size must be an integer"
}
