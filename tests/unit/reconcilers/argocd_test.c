/* What Applications and ApplicationSets render, and which of them are roots. */
#include "base/buf.h"
#include "tests/support/argo_sketch.h"
#include "tests/support/unit.h"

#define HEAD(kind, name) "{apiVersion: argoproj.io/v1alpha1, kind: " kind ", metadata: {name: " name "}, "
#define HERE "repoURL: '" ARGO_URL "'"
#define ELSEWHERE "repoURL: 'https://git.example.org/other'"
#define LOCAL "project: default, destination: {server: 'https://kubernetes.default.svc', namespace: ns}"
#define APP_FROM(name, source) HEAD("Application", name) "spec: {" LOCAL ", " source "}}\n"
#define APP(name, path) APP_FROM(name, "source: {" HERE ", path: " path "}")
#define SET(name, rest, template_name, path)                                                                 \
    HEAD("ApplicationSet", name)                                                                             \
    "spec: {" rest ", template: {metadata: {name: '" template_name "'}, spec: {" LOCAL ", source: {" HERE    \
    ", path: '" path "'}}}}}\n"
#define DIRS(glob) "{git: {" HERE ", revision: HEAD, directories: [" glob "]}}"
#define FILES(glob) "{git: {" HERE ", revision: HEAD, files: [{path: '" glob "'}]}}"
#define MAP(name) "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " name "\n"
#define SETTINGS(data) MAP("argocd-cm") "data: {" data "}\n"
#define CLUSTER(name, labels)                                                                                \
    "---\n{apiVersion: v1, kind: Secret, metadata: {name: " name                                             \
    ", labels: {argocd.argoproj.io/secret-type: "                                                            \
    "cluster, " labels "}}, stringData: {name: " name ", server: 'https://" name ".example.org'}}\n"

/* The owner `it`, which the root applies beside `others`, over those files. */
static const Owner *owner_of(const char *definition, const char *others, const char *const *more) {
    Strings all = {0};
    for (const char *const *word =
             WORDS("root.yaml", APP("root", "top"), "top/it.yaml", definition, "top/others.yaml", others);
         *word; word++)
        vec_push(arena, &all, *word);
    do
        vec_push(arena, &all, *more);
    while (*more++);
    vec_each (owner, &argo_fleet(all.items)->clusters.items[0]->owners)
        if (str_eq(owner->definition->id.name, "it"))
            return owner;
    fail_test("no owner is called it");
}

/* The names of its objects, then "?" if it is partial; or else its failure. */
static const char *summary(const Owner *owner) {
    const Inventory *inventory = owner->inventory;
    if (inventory->state == INVENTORY_FAILED)
        return error_format(&inventory->failure);
    Strings names = {0};
    vec_each (object, &inventory->objects)
        vec_push(arena, &names, object->id.name);
    strings_sort(&names);
    if (inventory->state != INVENTORY_WHOLE)
        vec_push(arena, &names, inventory->state == INVENTORY_PARTIAL ? "?" : "foreign");
    return str_join(arena, &names, " ");
}

static void expect(const char *definition, const char *others, const char *const *more, const char *wanted) {
    const char *got = summary(owner_of(definition, others, more));
    if (strchr(wanted, ':') ? !strstr(got, wanted) : !str_eq(got, wanted))
        fail_test("%s gives \"%s\", not \"%s\"", definition, got, wanted);
}

#define SOURCE(path, rest) APP_FROM("it", "source: {" HERE ", path: " path ", " rest "}")

TEST(a_directory_is_read_as_the_repo_server_reads_it) {
    const char *const *tree =
        WORDS("d/a.yaml", MAP("a"), "d/b.json",
              "{\"apiVersion\":\"v1\",\"kind\":\"ConfigMap\",\"metadata\":{\"name\":\"b\"}}", "d/sub/c.yml",
              MAP("c"), "d/values.yaml", "replicas: 2", "d/broken.yaml", "a: [", "d/notes.txt", MAP("no"),
              "d/skipped.yaml", "# +argocd:skip-file-rendering\n" MAP("no"), "list/l.yaml",
              "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: l}}]}",
              "bad/a.yaml", MAP("a") "data: [", "kindless/a.yaml", MAP("a") "---\nfoo: 1\n", "net/a.yaml",
              MAP("a"), "net/b.jsonnet", "{}", "over/.argocd-source.yaml", "directory: {recurse: true}",
              "over/deep/o.yaml", MAP("o"));
    static const char *const rows[][2] = {
        {SOURCE("d", ""), "a b"},
        {SOURCE("d", "directory: {recurse: true}"), "a b c"},
        {SOURCE("d", "directory: {recurse: true, include: '*.{yml,json}'}"), "b c"},
        {SOURCE("d", "directory: {recurse: true, include: '*.y*ml', exclude: 'sub/*'}"), "a"},
        {SOURCE("d", "directory: {recurse: true, exclude: '[!a]*'}"), "a"},
        {SOURCE("d", "directory: {recurse: false}, kustomize: {}"), "a b"},
        {SOURCE("d", "directory: {recurse: true}, kustomize: {namePrefix: x}"),
         "top/it.yaml:1: a source cannot have both"},
        {SOURCE("d", "plugin: {}"), "foreign"},
        {SOURCE("'${DIR}'", ""), "foreign"},
        {SOURCE("list", ""), "l"},
        {SOURCE("over", ""), "o"},
        {SOURCE("net", ""), "a ?"},
        {SOURCE("bad", ""), "bad/a.yaml:"},
        {SOURCE("kindless", ""), "kindless/a.yaml:6: the object has no apiVersion"},
        {SOURCE("missing", ""), "top/it.yaml:1: the path ./missing is not a directory"},
        {SOURCE("../d", ""), "top/it.yaml:1: the path must be relative"},
        {APP_FROM("it", "source: {" ELSEWHERE ", path: d}"), "foreign"},
        {APP_FROM("it", "sources: [{" HERE ", path: d}, {" HERE ", path: list}, {" HERE ", ref: v}]"),
         "a b l"},
        {APP_FROM("it", "sources: [{" HERE ", path: d}, {" ELSEWHERE ", path: list}]"), "a b ?"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        expect(rows[i][0], "", tree, rows[i][1]);
}

#define WEB                                                                                                  \
    "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: "   \
    "[{name: c, image: 'nginx:1'}]}}}}"

TEST(kustomize_options_edit_the_top_file) {
    const Owner *owner = owner_of(
        SOURCE("k",
               "kustomize: {namePrefix: p-, namespace: own, images: "
               "['nginx=r.example.org:5000/n:$ARGOCD_APP_NAME'], "
               "replicas: [{name: web, count: 3}], commonLabels: {l: v}, labelWithoutSelector: true, "
               "commonAnnotations: {a: b}, components: [gone], ignoreMissingComponents: true, "
               "patches: [{target: {name: web}, patch: '- {op: add, path: /spec/paused, value: true}'}]}"),
        "", WORDS("k/kustomization.yaml", "resources: [web.yaml]", "k/web.yaml", WEB));
    assert_string_equal(summary(owner), "p-web");
    assert_string_equal(
        as_json(object_manifest(owner->inventory->objects.items[0])),
        "{\"apiVersion\":\"apps/"
        "v1\",\"kind\":\"Deployment\",\"metadata\":{\"annotations\":{\"a\":\"b\"},\"labels\":{\"l\":"
        "\"v\"},\"name\":\"p-web\",\"namespace\":\"own\"},\"spec\":{\"paused\":true,\"replicas\":3,"
        "\"template\":{\"metadata\":"
        "{\"annotations\":{\"a\":\"b\"}},\"spec\":{\"containers\":[{\"image\":\"r.example.org:5000/"
        "n:it\",\"name\":\"c\"}]}}}}");
}

TEST(argocd_cm_decides_what_kustomize_may_do) {
    const char *const *tree = WORDS(
        "far/kustomization.yaml", "resources: [../a.yaml]", "a.yaml", MAP("a"), "chart/kustomization.yaml",
        "helmCharts: [{name: c, repo: 'https://charts.example.org', version: 1.0.0}]",
        "sops/kustomization.yaml", "generators: [g.yaml]", "sops/g.yaml",
        "{apiVersion: viaduct.ai/v1, kind: ksops, metadata: {name: g}}");
    expect(APP("it", "far"), "", tree, "a");
    expect(APP("it", "far"), SETTINGS(""), tree, "far/kustomization.yaml:1: a file outside");
    expect(APP("it", "far"), SETTINGS("kustomize.buildOptions: --load-restrictor LoadRestrictionsNone"), tree,
           "a");
    expect(APP("it", "chart"), SETTINGS(""), tree,
           "chart/kustomization.yaml:1: helmCharts needs --enable-helm");
    expect(APP("it", "chart"), SETTINGS("kustomize.buildOptions: --enable-helm"), tree, "?");
    expect(APP("it", "sops"), "", tree, "?");
}

#define CHART_FILES                                                                                          \
    "c/Chart.yaml", "{apiVersion: v2, name: c, version: 1.0.0}", "c/values.yaml", "name: default\nlist: []", \
        "c/more.yaml", "name: more", "env/v.yaml", "name: env", "c/crds/crd.yaml",                           \
        "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: crd}}",      \
        "c/templates/m.yaml",                                                                                \
        MAP("{{ .Release.Name }}-{{ .Values.name }}{{ range .Values.list }}-{{ kindOf . }}{{ end }}"         \
            "{{ if lookup \"v1\" \"Secret\" \"a\" \"b\" }}-found{{ end }}")

TEST(a_chart_gets_its_values_in_argo_cds_order) {
    static const char *const rows[][2] = {
        {SOURCE("c", ""), "crd it-default"},
        {SOURCE("c", "helm: {skipCrds: true, releaseName: r, valueFiles: [/env/v.yaml, more.yaml]}"),
         "r-more"},
        {SOURCE("c", "helm: {valueFiles: [more.yaml], values: 'name: text'}"), "crd it-text"},
        {SOURCE("c", "helm: {values: 'name: text', valuesObject: {name: object}}"), "crd it-object"},
        {SOURCE("c",
                "helm: {valuesObject: {name: o}, parameters: [{name: name, value: $ARGOCD_APP_NAMESPACE}]}"),
         "crd it-ns"},
        {SOURCE("c", "helm: {parameters: [{name: list, value: '{a,true}'}, {name: 'list[2].k', value: v}]}"),
         "crd it-default-string-bool-map"},
        {SOURCE("c", "helm: {parameters: [{name: 'list[x]', value: v}]}"), "top/it.yaml:1: Helm cannot set"},
        {SOURCE("c", "helm: {parameters: [{name: name, value: '12345678'}]}"), "crd it-12345678"},
        {SOURCE("c", "helm: {valueFiles: [gone.yaml]}"), "top/it.yaml:1: there is no file of values"},
        {SOURCE("c", "helm: {valueFiles: [gone.yaml], ignoreMissingValueFiles: true}"), "crd it-default"},
        {SOURCE("c", "helm: {valueFiles: ['https://values.example.org/v.yaml']}"), "foreign"},
        {APP_FROM("it",
                  "sources: [{" HERE ", ref: v}, {" HERE ", path: c, helm: {valueFiles: [$v/env/v.yaml]}}]"),
         "crd it-env"},
        {APP_FROM("it", "sources: [{" ELSEWHERE ", ref: v}, {" HERE
                        ", path: c, helm: {valueFiles: [$v/env/v.yaml]}}]"),
         "foreign"},
        {APP_FROM("it", "source: {repoURL: 'https://charts.example.org', chart: c, targetRevision: 1.0.0}"),
         "foreign"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        expect(rows[i][0], "", WORDS(CHART_FILES), rows[i][1]);
}

TEST(kustomize_edits_the_objects_of_its_charts) {
    const Owner *owner =
        owner_of(APP("it", "k"), "",
                 WORDS(CHART_FILES, "k/v.yaml", "name: file\nlist: [a]", "k/kustomization.yaml",
                       "{namespace: own, nameSuffix: -s, helmGlobals: {chartHome: ..}, helmCharts: [{name: "
                       "c, releaseName: r, "
                       "valuesFile: v.yaml, valuesInline: {name: inline}}]}"));
    assert_string_equal(summary(owner), "r-inline-string-s");
    assert_string_equal(as_json(node_get(object_manifest(owner->inventory->objects.items[0]), "metadata")),
                        "{\"name\":\"r-inline-string-s\",\"namespace\":\"ns\"}");
}

TEST(settings_count_even_if_a_later_owner_renders_them) {
    const char *const *tree =
        WORDS("d/a.yaml", MAP("a"), "z/cm.yaml", SETTINGS("resource.exclusions: '[{kinds: [ConfigMap]}]'"));
    const Owner *owner = owner_of(APP("it", "d"), APP("z", "z"), tree);
    assert_true(owner->inventory->objects.items[0]->marks & MARK_NOT_APPLIED);
}

TEST(a_destination_is_one_cluster_by_name_and_by_server) {
    static const char *const rows[][2] = {
        {"name: in-cluster", "top"},
        {"name: edge", "top+edge"},
        {"server: 'https://edge.example.org'", "top+edge"},
        {"server: 'https://10.0.0.1:6443'", "top+10.0.0.1:6443"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *definition = str_format(
            arena, HEAD("Application", "it") "spec: {destination: {%s}, source: {" HERE ", path: d}}}",
            rows[i][0]);
        assert_string_equal(owner_of(definition, CLUSTER("edge", ""), WORDS("d/a.yaml", MAP("a")))->target,
                            rows[i][1]);
    }
}

#define LIST(elements) "{list: {elements: [" elements "]}}"
#define PLAIN(generator, name) SET("it", "generators: [" generator "]", name, "apps/a")
#define GO(generator, name)                                                                                  \
    SET("it", "goTemplate: true, goTemplateOptions: [missingkey=error], generators: [" generator "]", name,  \
        "apps/a")

TEST(generators_give_applications) {
    const char *const *tree =
        WORDS("apps/a/m.yaml", MAP("a"), "apps/B_b/m.yaml", MAP("b"), "apps/.hidden/m.yaml", "",
              "apps/a/deep/config.json", "{\"env\": {\"name\": \"dev\", \"n\": 2}}", "envs/all.yaml",
              "- {env: {name: x}}\n- {env: {name: z}}");
    static const char *const rows[][2] = {
        {PLAIN(LIST("{k: a}, {k: b, values: {v: c}}"), "{{ k }}"), "a b"},
        {PLAIN(LIST("{k: b, values: {v: c}}"), "{{values.v}}-{{other}}"), "c-{{other}}"},
        {PLAIN(LIST("{k: 1}"), "{{k}}"), "top/it.yaml:1: without goTemplate, k must be a string"},
        {PLAIN(DIRS("{path: 'apps/*'}"), "{{path[0]}}-{{path.basenameNormalized}}"), "apps-a apps-b-b"},
        {PLAIN(DIRS("{path: 'apps/B*', exclude: true}, {path: '*/*'}"), "{{path.basename}}"), "a"},
        {PLAIN(FILES("apps/*.json"), "{{env.name}}-{{env.n}}-{{path.basename}}"), "dev-2-deep"},
        {GO(FILES("envs"), "{{.env.name}}-{{index .path.segments 0}}"), "x-envs z-envs"},
        {GO(DIRS("{path: 'apps/B*'}"), "{{.path.path | slugify}}.{{.path.basename | normalize | upper}}"),
         "apps-b-b.B-B"},
        {GO(LIST("{k: a}"), "{{.other}}"), "top/it.yaml:1: "},
        {GO(LIST("{k: a}"), "{{.k | nothing}}"), "top/it.yaml:1: "},
        {GO(LIST("{k: a}"), "{{if}}"), "top/it.yaml:1: "},
        {GO(LIST("{k: a}"), "{{randAlpha 5}}"), "?"},
        {GO("{list: {elements: [{k: a, e: {t: p}}, {k: b}]}, selector: {matchLabels: {e.t: p}}}", "{{.k}}"),
         "a"},
        {GO("{list: {elements: [{k: a}], template: {metadata: {name: 'own-{{.k}}'}}}}", "{{.k}}"), "own-a"},
        {GO("{matrix: {generators: [" LIST("{d: apps/a}") ", " DIRS("{path: '{{.d}}/*'}") "]}}",
            "{{.path.basename}}"),
         "deep"},
        {GO("{matrix: {generators: [" LIST(
                "{l: [{k: a}, {k: b}]}") ", {list: {elementsYaml: '{{toYaml .l}}'}}]}}",
            "{{.k}}"),
         "a b"},
        {PLAIN("{matrix: {generators: [" LIST("{k: a}") ", " LIST("{k: b}") "]}}", "{{k}}"),
         "top/it.yaml:1: both generators"},
        {PLAIN("{matrix: {generators: [" LIST("{k: a}") "]}}", "{{k}}"),
         "top/it.yaml:1: a matrix needs exactly two"},
        {PLAIN("{merge: {mergeKeys: [k], generators: [" LIST("{k: a, v: x}, {k: b, v: x}") ", " LIST(
                   "{k: b, v: z}, {k: c}") "]}}",
               "{{k}}{{v}}"),
         "ax bz"},
        {PLAIN(LIST("{k: a}") ", {pullRequest: {}}", "{{k}}"), "a ?"},
        {PLAIN("{clusters: {}}", "{{name}}"), "in-cluster ?"},
        {GO("{clusters: {}}", "{{.metadata.labels.env}}"), "?"},
        {PLAIN("{clusters: {selector: {matchLabels: {env: prod}}}}", "{{name}}"), "?"},
        {SET("it",
             "goTemplate: true, templatePatch: 'metadata: {name: \"{{.k}}2\"}', generators: [" LIST(
                 "{k: a}") "]",
             "x", "apps/a"),
         "a2"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        expect(rows[i][0], "", tree, rows[i][1]);
    const char *clusters = CLUSTER("edge", "env: prod") CLUSTER("lab", "env: dev");
    expect(PLAIN("{clusters: {}}", "{{name}}"), clusters, tree, "edge in-cluster lab");
    expect(GO("{clusters: {selector: {matchLabels: {env: prod}}}}", "{{.name}}-{{.metadata.labels.env}}"),
           clusters, tree, "edge-prod");
    expect(PLAIN("{clusters: {selector: {matchLabels: {env: prod}}}}", "{{name}}"), "",
           WORDS("apps/a/m.yaml", MAP("a"), ".custody.yaml",
                 "argocd: {clusters: [{name: c, server: s, labels: {env: prod}}]}"),
           "c");
}

/* "CLUSTER=ROOT,ROOT" for each cluster, with "-" for plain manifests. */
static const char *roots_of(const char *const *tree) {
    Buf text = buf_new(arena);
    vec_each (cluster, &argo_fleet(tree)->clusters) {
        buf_printf(&text, "%s%s=", text.len ? " " : "", cluster->name);
        vec_each (root, &cluster->roots)
            buf_printf(&text, "%s%s", root_index ? "," : "",
                       owner_is_applied(root) ? root->definition->id.name : "-");
    }
    return text.data;
}

#define FLUX_ROOT                                                                                            \
    "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: flux-system, "       \
    "namespace: flux-system}, spec: {path: flux, sourceRef: {kind: GitRepository, name: flux-system}}}"
#define APPS_SET SET("set", "generators: [" DIRS("{path: 'd*'}") "]", "{{path}}", "{{path}}")

TEST(roots_are_found_with_no_config) {
    const struct {
        const char *const *tree;
        const char *roots;
    } rows[] = {
        {WORDS("z.yaml", APP("z", "apps"), "apps/a.yaml", APP("a", "more"), "more/b.yaml", APP("b", "d"),
               "d/m.yaml", MAP("m")),
         "apps=z"},
        {WORDS("apps/self.yaml", APP("self", "apps"), "apps/a.yaml", APP("a", "d"), "d/m.yaml", MAP("m")),
         "apps=self"},
        {WORDS("by-hand/set.yaml", APPS_SET, "d/m.yaml", MAP("m")), "by-hand=set"},
        {WORDS("apps/a.yaml", APP("a", "d"), "apps/b.yaml", APP("b", "e"), "d/m.yaml", MAP("m"), "e/m.yaml",
               MAP("e"), "other/m.yaml", MAP("o")),
         "apps=a,b other=-"},
        /* Switched off, set aside, or for another repository. */
        {WORDS("root.yaml", APP("root", "apps"), "apps/kustomization.yaml", "resources: [a.yaml]",
               "apps/a.yaml", APP("a", "d"), "apps/off.yaml", APPS_SET, "old/b.yaml", APP("b", "d"),
               "d/m.yaml", MAP("m")),
         "apps=root"},
        {WORDS("examples/a.yaml", APP("a", "d"), "d/m.yaml", MAP("m")), "d=- examples=-"},
        {WORDS("a.yaml", APP("a", "d"), "d/m.yaml", MAP("m"), ".custody.yaml", "unapplied: [/a.yaml]"),
         ".=- d=-"},
        {WORDS("apps/a.yaml", APP_FROM("a", "source: {" ELSEWHERE ", path: deploy}")), "apps=-"},
        {WORDS("a.yaml", APP_FROM("a", "source: {" ELSEWHERE ", path: .}")), ".=-"},
        /* One that does not build hides its children, which are no roots. */
        {WORDS("root.yaml", APP("root", "apps"), "apps/kustomization.yaml", "resources: [gone.yaml]",
               "apps/set.yaml", APPS_SET, "d/m.yaml", MAP("m")),
         "apps=root"},
        {WORDS("base/app.yaml", APP("root", "none"), "base/kustomization.yaml", "resources: [app.yaml]",
               "prod/kustomization.yaml",
               "{resources: [../base], patches: [{target: {name: root}, patch: '- {op: replace, path: "
               "/spec/source/path, value: apps}'}]}",
               "apps/a.yaml", APP("a", "d"), "d/m.yaml", MAP("m")),
         "apps=root"},
        /* Beside Flux, and under it. */
        {WORDS("flux/flux-system/gotk-sync.yaml", FLUX_ROOT, "by-hand/set.yaml", APPS_SET, "d/m.yaml",
               MAP("m")),
         "by-hand=set flux=flux-system"},
        {WORDS("flux/flux-system/gotk-sync.yaml", FLUX_ROOT, "flux/set.yaml", APPS_SET, "old/a.yaml",
               APP("a", "d"), "d/m.yaml", MAP("m")),
         "flux=flux-system"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_string_equal(roots_of(rows[i].tree), rows[i].roots);
}

TEST(a_push_hides_nothing_by_moving_or_dropping_a_root) {
    const char *const *before =
        WORDS("root.yaml", APP("root", "apps"), "apps/a.yaml", APP("a", "d"), "d/m.yaml", MAP("m"));
    const char *const *const afters[] = {
        WORDS("apps/a.yaml", APP("a", "d"), "d/m.yaml", MAP("m")),
        WORDS("new/root.yaml", APP("root", "new/apps"), "new/apps/a.yaml", APP("a", "d"), "d/m.yaml",
              MAP("m")),
    };
    for (size_t i = 0; i < COUNT_OF(afters); i++) {
        const Plan *plan = argo_plan(before, afters[i]);
        assert_int_equal(plan->after->clusters.len, 1);
        assert_string_equal(plan->after->clusters.items[0]->id, plan->before->clusters.items[0]->id);
        assert_int_equal(plan->changes.len, 0);
    }
}

RUN_TESTS(UNIT_TEST(a_chart_gets_its_values_in_argo_cds_order),
          UNIT_TEST(kustomize_edits_the_objects_of_its_charts),
          UNIT_TEST(a_directory_is_read_as_the_repo_server_reads_it),
          UNIT_TEST(kustomize_options_edit_the_top_file), UNIT_TEST(argocd_cm_decides_what_kustomize_may_do),
          UNIT_TEST(settings_count_even_if_a_later_owner_renders_them),
          UNIT_TEST(a_destination_is_one_cluster_by_name_and_by_server),
          UNIT_TEST(generators_give_applications), UNIT_TEST(roots_are_found_with_no_config),
          UNIT_TEST(a_push_hides_nothing_by_moving_or_dropping_a_root))
