# Remote Helm charts, and a server for them. Load it after servers.
# shellcheck disable=SC2034,SC2154 # variables are shared with bats and with the tests

# start_charts [NAME [CERTIFICATE]]: the server `charts`, which serves $T/published. Sets CHARTS_PORT,
# REPOSITORY (its Helm repository) and REGISTRY (its OCI prefix).
start_charts() {
    mkdir -p "$T/published"
    start_server "${1:-charts}" charts "$T/published" ${2:+"$2"}
    CHARTS_PORT=$PORT REPOSITORY=http${2:+s}://127.0.0.1:$PORT/repo REGISTRY=oci://127.0.0.1:$PORT/acme
}

# publish NAME VERSION [CLAIM [TAG]]: a chart with one claim, which is named `data` unless told.
publish() {
    local dir=$T/packing/$1
    printf 'apiVersion: v2\nname: %s\nversion: %s\n' "$1" "$2" | write "$dir/Chart.yaml"
    { claim '' "${3:-data}" && config_map '' '{{ .Release.Name }}-{{ .Values.suffix | default "a" }}'; } |
        write "$dir/templates/all.yaml"
    mkdir -p "$T/published"
    tar -C "$T/packing" -czf "$T/published/$1-${4:-$2}.tgz" "$1"
}

# digest_of NAME VERSION
digest_of() {
    echo "sha256:$(sha256sum <"$T/published/$1-$2.tgz" | cut -d' ' -f1)"
}

# web_release VERSION [SPEC_LINE...]: prints the release default/web of the chart `web`, and its HelmRepository.
web_release() {
    manifest source.toolkit.fluxcd.io/v1 HelmRepository default web
    echo "spec: {interval: 1h, url: \"$REPOSITORY\"}"
    manifest helm.toolkit.fluxcd.io/v2 HelmRelease default web
    printf 'spec:\n  interval: 1h\n'
    printf '  %s\n' "chart: {spec: {chart: web, version: \"$1\", sourceRef: {kind: HelmRepository, name: web}}}" "${@:2}"
}

# web_release_from_registry TAG: the same, from an OCIRepository.
web_release_from_registry() {
    manifest source.toolkit.fluxcd.io/v1 OCIRepository default web
    echo "spec: {interval: 1h, url: \"$REGISTRY/web\", ref: {tag: \"$1\"}}"
    manifest helm.toolkit.fluxcd.io/v2 HelmRelease default web
    echo 'spec: {interval: 1h, chartRef: {kind: OCIRepository, name: web}}'
}
