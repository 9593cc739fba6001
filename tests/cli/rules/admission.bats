#!/usr/bin/env bats
# The cluster's own ValidatingAdmissionPolicies, on real pushes.

load ../support/helpers
load ../support/rules
load ../support/admission

setup() {
    settled_fleet
}

@test "a create is refused at the patch's line, with the policy's parameter and computed message" {
    BINDING='validationActions: [Deny], paramRef: {name: core, parameterNotFoundAction: Deny}' \
        policy same CREATE 'variables.key == params.data.key' \
        "  messageExpression: \"'it must be ' + params.data.key\"" \
        'paramKind: {apiVersion: v1, kind: ConfigMap}' 'variables: [{name: key, expression: object.data.key}]' >core/policy.yaml
    accepted
    silent
    config_map default new >apps/new.yaml
    config_map default new | sed s/value/other/ >apps/patch.yaml
    printf 'resources: [new.yaml, settings.yaml]\npatches: [{path: patch.yaml}]\n' >apps/kustomization.yaml
    refused
    says "error[admission] ConfigMap/default/new would be refused by the policy same: it must be value --> apps/patch.yaml:7"
    says "the validation at core/policy.yaml:10"
    accepted -o custody.allow=admission:ConfigMap/default/new
}

@test "updates see the old object, deletes see only that, and Warn only warns" {
    {
        policy frozen UPDATE 'object.data == oldObject.data'
        policy kept DELETE "object == null && oldObject.metadata.name != 'apps'"
        BINDING='validationActions: [Warn]' policy named CREATE "request.name != 'odd'"
    } >core/policy.yaml
    accepted
    sed -i s/value/other/ infra/settings.yaml
    config_map default odd | sed s/value/odd/ >apps/settings.yaml
    refused
    says "error[admission] ConfigMap/default/infra would be refused by the policy frozen"
    says "error[admission] ConfigMap/default/apps would be kept from deletion by the policy kept"
    says "warning[admission] ConfigMap/default/odd would get a warning from the policy named"
}

@test "a new policy names the objects that would fail, and their old fault never blocks" {
    accepted
    policy labelled CREATE,UPDATE "object.metadata.name != 'apps' || 'team' in object.metadata.labels" >core/policy.yaml
    accepted
    says "warning[admission] ConfigMap/default/apps would fail the next update under the policy labelled"
    same "$(findings admission)" 1
    sed -i s/value/other/ apps/settings.yaml
    accepted
    says "no new fault"
    sed -i 's/^  name: apps/&\n  labels: {team: a}/' apps/settings.yaml
    accepted
    silent
    sed -i /team/d apps/settings.yaml
    refused
    rm core/policy.yaml
    accepted
    says "warning[admission] ConfigMap/default/apps may be refused"
}

@test "what git does not show refuses nothing, and is said" {
    accepted
    {
        policy user CREATE "request.userInfo.username == 'ada' || authorizer.path('/').check('get').allowed()"
        BINDING='validationActions: [Deny], matchResources: {namespaceSelector: {matchLabels: {tier: prod}}}' policy tier CREATE false
        BINDING='validationActions: [Deny], paramRef: {name: absent, parameterNotFoundAction: Deny}' \
            policy unseen CREATE false 'paramKind: {apiVersion: v1, kind: Secret}'
        policy typo CREATE 'objcet.data.size() == 0'
    } >core/policy.yaml
    config_map shop new >apps/new.yaml
    accepted
    for name in user tier unseen; do says "the admission policy $name was not decided for ConfigMap/shop/new"; done
    says "ValidatingAdmissionPolicy/typo does not compile: line 1, column 1: undeclared variable 'objcet'"
    { manifest v1 Namespace "" prod && echo '  labels: {tier: prod}' && config_map prod new; } >apps/prod.yaml
    refused
    says "ConfigMap/prod/new would be refused by the policy tier"
}

@test "an error refuses unless it is ignored, a mutating webhook makes it a warning, and a Secret stays hidden" {
    {
        RESOURCE=secrets policy shows CREATE false '  messageExpression: object.data.key'
        RESOURCE=secrets policy fails CREATE 'int(object.data.key) > 0'
        RESOURCE=secrets policy ignored CREATE 'object.absent' 'failurePolicy: Ignore'
    } >core/policy.yaml
    accepted
    { manifest v1 Secret default token && echo 'stringData: {key: hunter2}'; } >apps/secret.yaml
    refused
    says "the policy shows: ask the platform team"
    says "the policy fails: its expression fails with"
    lacks ignored
    lacks aHVudGVyMg
    lacks hunter2
    manifest admissionregistration.k8s.io/v1 MutatingWebhookConfiguration "" filler >core/webhook.yaml
    cat >>core/webhook.yaml <<EOF
webhooks:
- {name: fill.example.org, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {service: {name: a, namespace: b}},
   rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [secrets]}]}
EOF
    accepted
    says "MutatingWebhookConfiguration/filler may change the object first"
}

@test "a chart may hold the policy, and its objects have Helm's labels, unknown values and Secrets" {
    printf 'apiVersion: v2\nname: app\nversion: 1.0.0\n' | write chart/Chart.yaml
    {
        policy by-helm CREATE "object.metadata.labels['app.kubernetes.io/managed-by'] == 'Helm'"
        policy short CREATE 'object.data.key.size() < 6' '  messageExpression: object.data.key'
    } | write chart/templates/policies.yaml
    config_map "" random | sed 's/value/"{{ randAlphaNum 9 }}"/' >chart/templates/random.yaml
    {
        manifest helm.toolkit.fluxcd.io/v2 HelmRelease flux-system app
        echo 'spec: {interval: 1h, valuesFrom: [{kind: Secret, name: values}],'
        echo '  chart: {spec: {chart: ./chart, reconcileStrategy: Revision, sourceRef: {kind: GitRepository, name: flux-system}}}}'
        manifest v1 Secret flux-system values
        echo 'stringData: {values.yaml: "password: hunter2"}'
    } >apps/release.yaml
    rm {core,infra,apps}/settings.yaml
    touch {core,infra}/.keep
    accepted
    lacks "[admission]"
    says "the admission policy short was not decided for ConfigMap/flux-system/random"
    config_map "" login | sed 's/value/"{{ .Values.password }}"/' >chart/templates/login.yaml
    refused
    says "ConfigMap/flux-system/login would be refused by the policy short: ask the platform team"
    lacks hunter2
    lacks by-helm
}
