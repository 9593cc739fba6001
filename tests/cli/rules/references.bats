#!/usr/bin/env bats
# References that cannot work: values, other namespaces, decryption, and the targets of patches.

load ../support/helpers
load ../support/rules

setup() {
    settled_fleet
}

# takes_values REFERENCE: the HelmRelease apps/web, with that entry of valuesFrom.
takes_values() {
    { helm_release apps web && echo "  valuesFrom: [{$1}]"; } >apps/web.yaml
}

# generates_values [LINE...]: the same with a generated ConfigMap, whose name gets a hash.
generates_values() {
    takes_values 'kind: ConfigMap, name: values'
    printf '%s\n' 'resources: [settings.yaml, web.yaml]' \
        'configMapGenerator: [{name: values, namespace: apps, literals: [values.yaml=]}]' "$@" >apps/kustomization.yaml
}

# flux_instance MULTITENANT
flux_instance() {
    manifest fluxcd.controlplane.io/v1 FluxInstance flux-system flux >core/flux.yaml
    echo "spec: {distribution: {version: 2.x, registry: ghcr.io/fluxcd}, cluster: {multitenant: $1}}" >>core/flux.yaml
}

encrypted_secret() {
    manifest v1 Secret default "$@"
    printf '%s\n' 'data: {token: "ENC[AES256_GCM,data:AA==,type:str]"}' 'sops: {mac: "ENC[AES256_GCM,data:AA==,type:str]"}'
}

@test "values that git holds only under a hashed name are refused, until the reference follows the hash" {
    accepted
    generates_values
    refused
    says "HelmRelease/apps/web takes values from ConfigMap/apps/values, which no inventory holds"
    says "git holds ConfigMap/apps/values-"
    echo 'nameReference: [{kind: ConfigMap, fieldSpecs: [{kind: HelmRelease, path: spec/valuesFrom/name}]}]' >apps/names.yml
    generates_values 'configurations: [names.yml]'
    accepted
    silent
}

@test "values in another namespace warn, unless they are optional, copied, or nowhere in git" {
    config_map default values >apps/values.yaml
    accepted
    takes_values 'kind: ConfigMap, name: values'
    run -0 custody check
    says "warning[dependency]"
    says "git holds ConfigMap/default/values"
    config_map default values 'reflector.v1.k8s.emberstack.com/reflection-allowed: "true"' >apps/values.yaml
    run -0 custody check
    silent
    git checkout -q apps/values.yaml
    for reference in 'name: values, optional: true' 'name: by-hand'; do
        takes_values "kind: ConfigMap, $reference"
        run -0 custody check
        silent
    done
}

@test "variables that a push renames under a Kustomization that requires them are refused" {
    config_map flux-system variables >core/variables.yaml
    add_owner extra ./extra 'postBuild: {substituteFrom: [{kind: ConfigMap, name: variables}]}'
    config_map default extra | write extra/map.yaml
    accepted
    printf '%s\n' 'resources: [settings.yaml, variables.yaml]' 'namePrefix: home-' >core/kustomization.yaml
    refused
    says "takes values from ConfigMap/flux-system/variables, which this push removes"
    says "git holds ConfigMap/flux-system/home-variables"
}

@test "a source in another namespace is refused once git shows the lockdown, whichever comes last" {
    flux_instance false
    helm_release apps web >apps/web.yaml
    accepted
    silent
    flux_instance true
    refused
    says "HelmRelease/apps/web would be denied its chart.spec.sourceRef in the namespace flux-system"
    accepted -o custody.allow=dependency
    echo '  timeout: 1m' >>apps/web.yaml
    accepted
    silent
    helm_release apps other >apps/other.yaml
    refused
    same "$(findings dependency)" 1
    says "runs helm-controller with --no-cross-namespace-refs"
}

@test "a parent's decryption does not pass down, and a Secret that was there before blocks nothing" {
    echo '  decryption: {provider: sops}' >>clusters/home/flux-system/gotk-sync.yaml
    accepted
    encrypted_secret token >apps/token.yaml
    refused
    says "it is encrypted, and flux-system/apps does not decrypt"
    accepted -o custody.allow=schema
    encrypted_secret second >apps/second.yaml
    accepted
    same "$(findings schema)" 1
    says "Secret/default/second may be invalid"
}

@test "a patch that matches nothing warns when it is written, unless it matches in another build" {
    accepted
    write shared/kustomization.yaml <<'EOF'
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
- target: {kind: ConfigMap, name: core}
  patch: '- {op: add, path: /data/more, value: x}'
EOF
    printf '%s\n' 'resources: [settings.yaml]' 'components: [../shared]' >apps/kustomization.yaml
    run -0 custody check
    says "shared/kustomization.yaml:4"
    says "the patch for {kind: ConfigMap, name: core} matches nothing"
    cp apps/kustomization.yaml core/
    accepted
    silent
    rm core/kustomization.yaml
    accepted
    silent
}
