#!/usr/bin/env bats
# shellcheck disable=SC2016 # Flux's variables are no business of the shell

load ../support/helpers
load ../support/schema

setup() {
    new_server
    layered_fleet
}

@test "misindented containers are one error with file and line, and the fix is accepted" {
    deployment web web | sed '/^    spec:/d; s/^      containers:/    containers:/' | write apps/web.yaml
    refused
    says "(1 error)"
    says "error[schema] Deployment/default/web is invalid: spec.template.containers is an unknown field"
    says "apps/web.yaml:14"
    says "containers belongs under spec.template.spec"
    deployment web web | write apps/web.yaml
    accepted
}

@test "an old fault does not block an edit, and a new one does" {
    deployment web web | sed 's/replicas: 1/replica: 1/' | write apps/web.yaml
    accepted -o custody.allow=schema
    sed -i 's/web:1/web:2/' apps/web.yaml
    accepted
    sed -i 's/name: web,/name: Web,/' apps/web.yaml
    refused
    lacks "spec.replica "
}

@test "objects are judged after substitution, and an unknown variable fits anywhere" {
    deployment web web | sed 's/replicas: 1/replicas: ${COUNT}/' | write extra/web.yaml
    extra_owner
    refused
    says "a postBuild that defines the variable"
    extra_owner 'postBuild: {substitute: {COUNT: many}}'
    refused
    says 'not "many"'
    extra_owner 'postBuild: {substituteFrom: [{kind: Secret, name: only-in-the-cluster}]}'
    accepted
}

@test "a variable that must stay a string is quoted in its value" {
    config_map default port | sed 's/{key: value}/{key: "${PORT}"}/' | write extra/port.yaml
    extra_owner 'postBuild: {substitute: {PORT: "12"}}'
    refused
    says "put them in its value: '\"12\"'"
    extra_owner "postBuild: {substitute: {PORT: '\"12\"'}}"
    accepted
}

@test "a parent's unknown variable may reach an object through its child's spec" {
    config_map default plain | write extra/plain.yaml
    kustomization extra ./extra 'targetNamespace: ${TEAM}' | write teams/extra.yaml
    kustomization teams ./teams 'postBuild: {substituteFrom: [{kind: Secret, name: elsewhere}]}' | write clusters/home/teams.yaml
    accepted
}

@test "an object without a namespace is refused until its Kustomization gives one" {
    config_map "" homeless | write extra/homeless.yaml
    extra_owner
    refused
    says "metadata.namespace is required"
    extra_owner 'targetNamespace: default'
    accepted
}

@test "a kind is counted until the repository or the server has its CRD" {
    widget big | write apps/widget.yaml
    run custody check --all
    says "no known schema for 1 object"
    widget_crd '{type: integer}' | write "$T/schemas/example/widget.yaml"
    echo "schemas: [$T/schemas]" | configure
    refused
    says "spec.size must be an integer"
    widget_crd '{type: string}' | write core/crd.yaml
    accepted
}

@test "a schema file is parsed only for a kind that it mentions" {
    widget_crd '{type: integer}' | write "$T/schemas/widget.yaml"
    echo 'kind: [Gadget' | write "$T/schemas/gadget.yaml"
    echo "schemas: [$T/schemas]" | configure
    widget 1 | write apps/widget.yaml
    accepted
    echo '[broken' >>"$T/schemas/widget.yaml"
    widget 2 | write apps/widget.yaml
    run push
    ((status != 0))
    says "$T/schemas/widget.yaml"
}

@test "a schema directory that cannot be read stops the hook" {
    echo "schemas: [$T/absent]" | configure
    widget 1 | write apps/widget.yaml
    run push
    ((status != 0))
    says "$T/absent"
}

@test "a changed CRD is held against the objects that the push leaves alone" {
    widget_crd '{type: integer}' | write core/crd.yaml
    widget 5 | write apps/widget.yaml
    accepted
    widget_crd '{type: integer, maximum: 3}' | write core/crd.yaml
    accepted
    says "warning[schema] Widget/default/one"
    widget_crd '{type: string}' | write core/crd.yaml
    refused
    says "apps/widget.yaml"
}

@test "a removed API version is an error only where the release is known" {
    helm_release default old | sed 's|/v2$|/v2beta1|' | write apps/old.yaml
    echo 'clusters: [{name: home, path: clusters/home, flux: "2.8"}]' | configure
    refused
    says "move it to apiVersion helm.toolkit.fluxcd.io/v2"
    configure </dev/null
    accepted
    says "warning[schema]"
}

@test "a field from a newer Kubernetes does not reject" {
    deployment web web | sed 's/replicas: 1/quantumTunnel: true/' | write apps/web.yaml
    echo 'clusters: [{name: home, path: clusters/home, kubernetes: "1.34"}]' | configure
    refused
    echo 'clusters: [{name: home, path: clusters/home, kubernetes: "1.99"}]' | configure
    accepted
    says "warning[schema]"
}

@test "a Secret's bad value is neither printed nor stored" {
    { manifest v1 Secret default token && echo 'data: {token: hunter2-in-the-clear}'; } | write apps/token.yaml
    refused
    says "data.token is not base64"
    lacks hunter2
    run -1 grep -r hunter2 "$SERVER/custody"
}

@test "an encrypted Secret is not judged, but needs an owner that decrypts" {
    {
        manifest v1 Secret default token
        echo 'data: {token: "ENC[AES256_GCM,data:AA==,type:str]"}'
        echo 'sops: {mac: "ENC[AES256_GCM,data:AA==,type:str]"}'
    } | write extra/token.yaml
    extra_owner
    run -1 custody check --all
    says "flux-system/extra does not decrypt"
    extra_owner 'decryption: {provider: sops}'
    accepted
    lacks "[schema]"
}
