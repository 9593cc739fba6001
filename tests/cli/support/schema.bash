# What the tests of the schema and immutable rules share.

# deployment NAME APP_LABEL [ANNOTATION]
deployment() {
    manifest apps/v1 Deployment default "$1" "${3-}"
    cat <<EOF
spec:
  replicas: 1
  selector:
    matchLabels: {app: $2}
  template:
    metadata:
      labels: {app: $2}
    spec:
      containers:
      - {name: web, image: example.org/web:1}
EOF
}

# widget_crd SIZE_SCHEMA: the kind Widget, whose spec has the one field size.
widget_crd() {
    manifest apiextensions.k8s.io/v1 CustomResourceDefinition "" widgets.example.org
    cat <<EOF
spec:
  group: example.org
  scope: Namespaced
  names: {plural: widgets, kind: Widget}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, properties: {size: $1}}
EOF
}

# widget SIZE
widget() {
    manifest example.org/v1 Widget default one
    echo "spec: {size: $1}"
}

# extra_owner [SPEC_LINE...]: adds the Kustomization extra, which applies extra/.
extra_owner() {
    kustomization extra ./extra "$@" | write clusters/home/extra.yaml
}
