"""A repository of sources and generators that public ones seldom have, for tests/conformance/argocd."""

import pathlib
from typing import Any

import yaml

URL = "https://git.example.org/acme/fleet.git"
MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {}\n"
FILES = {
    "plain/a.yaml": MAP.format("a") + "data: {k: one, k: two}\n---\n---\n" + MAP.format("a2") + "immutable: yes\n",
    "plain/b.json": '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}}',
    "plain/list.yml": "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: l}}]}",
    "plain/values.yaml": "replicas: 2\n",
    "plain/broken.yaml": "a: [\n",
    "plain/skipped.yaml": "# +argocd:skip-file-rendering\n" + MAP.format("skipped"),
    "plain/sub/c.yaml": MAP.format("c"),
    "plain/.hidden/d.yaml": MAP.format("d"),
    "overridden/.argocd-source.yaml": "directory: {recurse: true}\n",
    "overridden/deep/e.yaml": MAP.format("e"),
    "built/kustomization.yaml": "resources: [web.yaml]\nimages: [{name: busybox, newName: b, newTag: '1'}]\n",
    "built/web.yaml": "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {}, template: "
                      "{spec: {containers: [{name: a, image: 'nginx:1'}, {name: b, image: busybox}]}}}}",
    "part/kustomization.yaml": "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, resources: [f.yaml]}",
    "part/f.yaml": MAP.format("f"),
    "chart/Chart.yaml": "{apiVersion: v2, name: chart, version: 1.0.0}",
    "chart/values.yaml": "{a: default, m: {x: 1, z: 2}, list: [old]}",
    "chart/more.yaml": "{a: more, m: {z: null}, big: 12345678}",
    "chart/templates/all.yaml": MAP.format("{{ .Release.Name }}") + "data:\n  values: {{ toJson .Values | quote }}\n"
                                "  namespace: {{ .Release.Namespace }}\n  big: {{ .Values.big | quote }}\n",
    "inflated/kustomization.yaml": "namespace: own\nnamePrefix: p-\nhelmGlobals: {chartHome: ..}\nhelmCharts:\n"
                                   "- {name: chart, releaseName: one, valuesFile: v.yaml, valuesInline: {a: inline}}\n"
                                   "- {name: chart, releaseName: two, valuesFile: v.yaml, valuesInline: {a: inline}, valuesMerge: merge}\n"
                                   "- {name: chart, namespace: other, valuesInline: {b: c}, additionalValuesFiles: [v.yaml]}\n",
    "inflated/v.yaml": "{a: file, f: g}",
    "envs/dev/config.json": '{"env": {"name": "dev", "size": 1.5, "count": 3, "on": true, "tags": ["p", "q"]}}',
    "envs/Prod_EU/deep/config.json": '[{"env": {"name": "prod", "size": 2, "count": 1000000, "on": false, "tags": []}}]',
}


def parameter(name: str, value: str, **rest: bool) -> dict[str, Any]:
    return {"name": name, "value": value, **rest}


SOURCES: list[dict[str, Any]] = [
    {"path": "plain"},
    {"path": "plain", "directory": {"recurse": True}},
    {"path": "plain", "directory": {"recurse": True, "include": "{*.json,sub/*}"}},
    {"path": "plain", "directory": {"recurse": True, "include": "*.yaml", "exclude": "[!a]*"}},
    {"path": "overridden"},
    {"path": "built", "kustomize": {"namePrefix": "p-", "nameSuffix": "-s", "namespace": "own", "commonLabels": {"a": "b"}}},
    {"path": "built", "kustomize": {"images": ["nginx:2", "busybox=r.example.org:5000/b"], "replicas": [{"name": "web", "count": "3"}]}},
    {"path": "built", "kustomize": {"images": ["nginx=n@sha256:" + "0" * 64, "busybox=*:$ARGOCD_APP_NAME"]}},
    {"path": "built", "kustomize": {"commonLabels": {"a": "$ARGOCD_APP_NAMESPACE"}, "labelWithoutSelector": True,
                                    "labelIncludeTemplates": True, "commonAnnotations": {"c": "$ARGOCD_APP_NAME"}}},
    {"path": "built", "kustomize": {"components": ["../part", "../gone"], "ignoreMissingComponents": True, "patches": [
        {"target": {"kind": "Deployment"}, "patch": "- {op: add, path: /spec/paused, value: true}"}]}},
    {"path": "chart"},
    {"path": "chart", "helm": {"releaseName": "r", "namespace": "told", "valueFiles": ["more.yaml", "/inflated/v.yaml"], "values": "on: yes"}},
    {"path": "chart", "helm": {"values": "a: text", "valuesObject": {"m": {"x": None}}, "parameters": [
        parameter("list[1].k", "a,b"), parameter(r"dotted\.key", "007"), parameter("text", "12", forceString=True),
        parameter("set", "{1,true,x}"), parameter("name", "${ARGOCD_APP_NAME}$$")]}},
    {"path": "chart", "helm": {"parameters": [parameter("big", "12345678")], "fileParameters": [{"name": "f", "path": "more.yaml"}]}},
    {"path": "inflated"},
]


def git(**fields: Any) -> dict[str, Any]:
    return {"git": {"repoURL": URL, "revision": "HEAD", **fields}}


def elements(*rows: dict[str, Any]) -> dict[str, Any]:
    return {"list": {"elements": list(rows)}}


# Each has its generator, a name, a text for an annotation, and further fields of the spec.
SETS: list[tuple[dict[str, Any], str, str, dict[str, Any]]] = [
    (git(directories=[{"path": "envs/*"}, {"path": "plain/*"}, {"path": "*/dev", "exclude": True}], values={"v": "{{path[0]}}"}),
     "{{path.basenameNormalized}}", "{{ path }} {{values.v}} {{unknown}}", {}),
    (git(files=[{"path": "envs/*.json"}], pathParamPrefix="p"), "{{env.name}}",
     "{{env.size}} {{env.count}} {{env.on}} {{env.tags.1}} {{p.path[1]}} {{p.path.filenameNormalized}}", {}),
    (git(files=[{"path": "envs/**/config.json"}]), "{{.env.name}}",
     "{{.env.count}} {{.path.segments}} {{.missing}} {{toYaml .env}} {{slugify 7 .path.path}} {{slugify 7 false .path.path}}",
     {"goTemplate": True, "syncPolicy": {"preserveResourcesOnDeletion": True}}),
    ({"matrix": {"generators": [elements({"d": "envs", "m": {"a": "1", "b": ""}}), elements({"k": "{{.d}}", "m": {"b": "2", "c": "3"}})]}},
     "{{.k}}", "{{toJson .m}}", {"goTemplate": True}),
    ({"merge": {"mergeKeys": ["k"], "generators": [elements({"k": "a", "v": "1", "w": True}, {"k": "b", "v": "1"}),
                                                  elements({"k": "a", "v": "", "w": False}, {"k": "c"})]}},
     "{{.k}}", "{{.v}} {{.w}}", {"goTemplate": True}),
    ({**elements({"k": "a", "size": 1}, {"k": "b", "size": 2}), "selector": {"matchExpressions": [{"key": "size", "operator": "NotIn", "values": ["1"]}]}},
     "{{.k}}", "", {"goTemplate": True, "templatePatch": "metadata: {finalizers: [x], labels: {l: '{{.size}}'}}\n"
                    "spec: {project: other, syncPolicy: {automated: {prune: true}}}"}),
]


def write(top: pathlib.Path) -> None:
    def spec(source: dict[str, Any]) -> dict[str, Any]:
        return {"project": "default", "source": {"repoURL": URL, **source}, "destination": {"name": "in-cluster", "namespace": "ns"}}

    def owner(kind: str, name: str, fields: dict[str, Any]) -> dict[str, Any]:
        return {"apiVersion": "argoproj.io/v1alpha1", "kind": kind, "metadata": {"name": name, "namespace": "argocd"}, "spec": fields}

    owners = [owner("Application", f"source-{number}", spec(source)) for number, source in enumerate(SOURCES)]
    for number, (generator, name, text, rest) in enumerate(SETS):
        template = {"metadata": {"name": f"set-{number}-{name}", "annotations": {"text": text}}, "spec": spec({"path": "part/none"})}
        owners.append(owner("ApplicationSet", f"set-{number}", {"generators": [generator], "template": template, **rest}))
    files = {**FILES, "root.yaml": yaml.safe_dump(owner("Application", "root", spec({"path": "owners"}))),
             "owners/all.yaml": yaml.safe_dump_all(owners), "part/none/empty.yaml": ""}
    for path, content in files.items():
        (top / path).parent.mkdir(parents=True, exist_ok=True)
        (top / path).write_text(content)
