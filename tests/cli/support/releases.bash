# A fleet with the chart `notes` in git, and releases of it. Load it after helpers and rules.
# shellcheck disable=SC2016,SC2034,SC2154 # templates are literal; variables are shared with the tests

KEEP='helm.sh/resource-policy: keep'

# chart_version VERSION [NAME]
chart_version() {
    printf 'apiVersion: v2\nname: %s\nversion: %s\n' "${2:-notes}" "$1" | write charts/notes/Chart.yaml
}

notes_chart() {
    chart_version 1.0.0
    echo '{persistence: {enabled: true, annotations: {}}, tier: web, replicas: 1}' | write charts/notes/values.yaml
    write charts/notes/templates/claim.yaml <<'EOF'
{{- if and .Values.persistence.enabled (not .Values.persistence.existingClaim) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ .Values.fullnameOverride | default .Release.Name }}
  annotations: {{ toJson .Values.persistence.annotations }}
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.persistence.class }}
  storageClassName: {{ . }}
  {{- end }}
  resources: {requests: {storage: 1Gi}}
{{- end }}
EOF
    write charts/notes/templates/web.yaml <<'EOF'
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {tier: {{ .Values.tier }}}
  template:
    metadata:
      labels: {tier: {{ .Values.tier }}}
    spec:
      containers:
      - name: main
        image: notes:1
        args:
        - {{ .Values.token | default "none" | b64enc }}
EOF
}

# release NAME [SPEC_LINE...]: writes apps/NAME.yaml. Its first own line is line 9. CHART replaces chart.spec.
release() {
    local spec='chart: ./charts/notes, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}'
    {
        manifest helm.toolkit.fluxcd.io/v2 HelmRelease app "$1" | tail -n +2
        printf 'spec:\n  interval: 1h\n  chart: {spec: {%s%s}}\n' "${CHART:-$spec}" "${CHART_MORE-}"
        (($# == 1)) || indented "${@:2}"
    } | write "apps/$1.yaml"
}

# remote_release VERSION [SPEC_LINE...]: the release `notes`, of the chart in the repository `charts`.
remote_release() {
    CHART="chart: notes, version: $1, sourceRef: {kind: HelmRepository, name: charts, namespace: flux-system}" \
        release notes "${@:2}"
}

# chart_reference KIND NAME: the release `notes`, whose chartRef names that object of flux-system.
chart_reference() {
    {
        manifest helm.toolkit.fluxcd.io/v2 HelmRelease app notes
        echo "spec: {interval: 1h, chartRef: {kind: $1, name: $2, namespace: flux-system}}"
    } | write apps/notes.yaml
}

# store_chart VERSION [ADD_OPTION...]: adds charts/notes to the server's store under that version.
store_chart() {
    cp -R charts "$T/packing-$1"
    sed -i "s/^version:.*/version: $1/" "$T/packing-$1/notes/Chart.yaml"
    tar -C "$T/packing-$1" -czf "$T/notes-$1.tgz" notes
    (($# > 1)) || set -- "$1" --url https://charts.example.org
    custody charts add "$T/notes-$1.tgz" "${@:2}" -C "$SERVER" 2>/dev/null
}

# values_in KIND TEXT: the object app/values, with TEXT under values.yaml.
values_in() {
    {
        manifest v1 "$1" app values
        [[ $1 == Secret ]] && echo stringData: || echo data:
        printf '  values.yaml: |\n    %s\n' "$2"
    } | write "${3:-apps}/values.yaml"
}

chart_fleet() {
    settled_fleet
    notes_chart
}

rendered() {
    custody render "HelmRelease/app/${1:-notes}"
}

# The kind Note, of the group example.org.
note_crd() {
    manifest apiextensions.k8s.io/v1 CustomResourceDefinition '' notes.example.org
    echo 'spec: {group: example.org, scope: Namespaced, names: {kind: Note, plural: notes}, versions: [{name: v1,'
    echo '  served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}}]}'
}
