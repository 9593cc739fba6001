#!/usr/bin/env bats
# The Flux Operator's ResourceSets as owners.
# shellcheck disable=SC2016 # variables are Flux's and the templates'

load ../support/helpers
load ../support/flux
load ../support/rules

KEEP='fluxcd.controlplane.io/prune: disabled'

setup() {
    settled_fleet
}

# resource_set NAME SPEC_LINE...: with standard input as its resourcesTemplate.
resource_set() {
    manifest fluxcd.controlplane.io/v1 ResourceSet flux-system "$1"
    echo 'spec:'
    indented "${@:2}" 'resourcesTemplate: |'
    sed 's/^/    /'
}

# provider NAME LABEL SPEC
provider() {
    manifest fluxcd.controlplane.io/v1 ResourceSetInputProvider flux-system "$1"
    printf '  labels: {tier: %s}\nspec: %s\n' "$2" "$3"
}

# claims SPEC_LINE...: the set apps/set.yaml, with a claim for each input.
claims() {
    claim db '<< inputs.name >>' "${ANNOTATION-}" | resource_set claims "$@" | write apps/set.yaml
}

made_by() {
    custody tree --format tsv | awk -F '\t' -v owner="ResourceSet/flux-system/$1" '$2 == owner { print $6 }' | xargs
}

@test "resources and steps run over inline and static inputs, flattened or permuted" {
    provider zone.a gold '{type: Static, defaultValues: {name: static, size: 3}}' >core/provider.yaml
    claims 'inputs: [{name: one}, {name: two}, {name: one}]' 'inputsFrom: [{selector: {matchLabels: {tier: gold}}}]'
    same "$(made_by claims)" "one static two"
    {
        manifest fluxcd.controlplane.io/v1 ResourceSet flux-system my-set
        cat <<'EOF'
spec:
  inputStrategy: {name: Permute}
  inputs: [{app: "A & B's App"}, {app: skipped}]
  inputsFrom: [{name: zone.a}]
  steps:
    - name: first
      resources:
        - apiVersion: v1
          kind: ConfigMap
          metadata:
            name: << inputs.my_set.app | slugify >>-<< inputs.id >>
            namespace: << inputs.zone_a.provider.namespace >>
            annotations:
              fluxcd.controlplane.io/reconcile: << if eq inputs.my_set.app "skipped" >>disabled<< else >>enabled<< end >>
          data: {size: "<< inputs.zone_a.size | quote >>"}
EOF
    } >apps/set.yaml
    same "$(made_by my-set)" a-and-bs-app-975111703
    run -0 custody render ResourceSet/flux-system/my-set
    says 'size: "3"'
    accepted
    silent
    lacks "not checked"
}

@test "the Kustomizations that it makes are followed, with the parent's variables" {
    kustomization '<< inputs.team >>' './teams/<< inputs.team >>' |
        resource_set teams 'inputs: [{team: "${TEAM}"}, {team: "${ELSEWHERE}"}]' | write sets/teams.yaml
    add_owner sets ./sets 'postBuild: {substitute: {TEAM: red}, substituteFrom: [{kind: ConfigMap, name: by-hand}]}'
    claim db data | write teams/red/claim.yaml
    config_map db settings | write teams/red/settings.yaml
    accepted
    run -0 custody why teams/red/claim.yaml
    says ResourceSet/flux-system/teams
    rm teams/red/claim.yaml
    refused
    says "flux-system/red prunes it"
}

@test "only the operator's own mark protects what loses its input" {
    ANNOTATION=$PIN claims 'inputs: [{name: one}, {name: two}]'
    accepted
    ANNOTATION=$PIN claims 'inputs: [{name: one}]'
    refused
    says "PersistentVolumeClaim/db/two would be deleted"
    says "apps/set.yaml:11"
    same "$(fix_lines)" "$KEEP"
    ANNOTATION=$KEEP claims 'inputs: [{name: one}, {name: two}]'
    accepted
    rm apps/set.yaml
    accepted
    run -0 custody history -C "$SERVER" --change all PersistentVolumeClaim/db/two
    says ResourceSet/flux-system/claims
}

@test "a selector that matches nothing deletes everything, if only for a moment" {
    provider data gold '{type: Static, defaultValues: {name: data}}' >apps/provider.yaml
    claims 'inputsFrom: [{selector: {matchLabels: {tier: gold}}}]'
    accepted
    sed -i s/gold/glod/ apps/set.yaml
    refused
    says "PersistentVolumeClaim/db/data would be deleted"
    sed -i s/gold/glod/ apps/provider.yaml
    refused
    says "PersistentVolumeClaim/db/data may be deleted"
    take_back
    rm apps/provider.yaml
    claims 'inputs: [{name: data}]'
    accepted
    silent
}

@test "a provider that asks a forge hides the names that it gives, and no others" {
    provider pulls gold '{type: GitHubPullRequest, url: "https://example.org/a/b", defaultValues: {name: data}}' \
        >core/provider.yaml
    { claim db '<< inputs.name >>' 'sha: << inputs.sha >>' && config_map db 'pr-<< inputs.id >>'; } |
        resource_set previews 'inputsFrom: [{name: pulls}]' >apps/set.yaml
    accepted
    silent
    same "$(made_by previews)" data
    sed -i 's,a/b,a/c,' core/provider.yaml
    accepted
    says "not checked: ResourceSet/flux-system/previews"
    rm apps/set.yaml
    refused
    says "with it: PersistentVolumeClaim/db/data"
}

@test "a move to or from a Kustomization needs the old owner's protection" {
    claims 'inputs: [{name: data}]'
    accepted
    claims 'inputs: [{name: other}]'
    claim db data >core/claim.yaml
    refused
    says "error[unsafe-move] PersistentVolumeClaim/db/data would be deleted"
    same "$(fix_lines)" "$KEEP"
    take_back
    claim db logs >core/claim.yaml
    accepted
    rm core/claim.yaml
    claims 'inputs: [{name: data}, {name: logs}]'
    refused
    says "error[unsafe-move] PersistentVolumeClaim/db/logs"
    same "$(fix_lines)" "$PIN"
}

@test "a bad template or spec is refused at its line, and prunes nothing" {
    claims 'inputs: [{name: data}]'
    accepted
    sed -i 's/inputs.name/inputs.nmae/' apps/set.yaml
    refused
    says "error[build]"
    says "apps/set.yaml:14"
    lacks stateful-delete
    claims 'inputs: [{name: data}]' 'inputFrom: []'
    refused
    says "error[schema]"
    says inputsFrom
}

@test "a Secret's value stays hidden when a template encodes it, wherever postBuild put it" {
    { manifest v1 Secret flux-system vars && echo 'stringData: {PASS: hunter2hunter2}'; } >core/vars.yaml
    provider login gold '{type: Static, defaultValues: {password: "${PASS}"}}' | write sets/provider.yaml
    add_owner sets ./sets 'postBuild: {substituteFrom: [{kind: Secret, name: vars}]}'
    commit
    encoding() {
        { manifest v1 ConfigMap db "$1" && echo "data: {encoded: << $2 | b64enc >>}"; } |
            resource_set "$1" "$3" >"sets/set-$1.yaml"
    }
    encoding provided inputs.password 'inputsFrom: [{name: login}]'
    encoding inline inputs.password 'inputs: [{password: "${PASS}"}]'
    encoding literal '"${PASS}"' 'inputs: []'
    run -0 custody check --format markdown
    same "$(grep -c '^+.*(hidden)$' <<<"$output")" 4
    lacks aHVudGVy
}

@test "an unknown condition is no deletion, also beside a selector that matches nothing" {
    add_owner sets ./sets 'postBuild: {substituteFrom: [{kind: ConfigMap, name: by-hand}]}'
    spec=('inputs: [{wanted: "${WANTED}"}]' 'inputsFrom: [{selector: {matchLabels: {tier: gold}}}]')
    claim db data | resource_set claims "${spec[@]}" | write sets/set.yaml
    accepted
    { echo '<< if eq inputs.wanted "yes" >>' && claim db data && echo '<< end >>'; } |
        resource_set claims "${spec[@]}" >sets/set.yaml
    accepted
    says "not checked: ResourceSet/flux-system/claims"
}
