#include "builder/parts.h"
#include "builder/run.h"
#include "snapshot/readset.h"
#include "tests/support/overlay.h"

#define IN(namespace, name) OBJECT("v1", "ConfigMap", "name: " name ", namespace: " namespace, "")
#define USES(name, config) DEPLOYMENT(name, "volumes: [{name: v, configMap: {name: " config "}}]")
#define ACCOUNT(metadata) OBJECT("v1", "ServiceAccount", metadata, "")
#define BINDING(namespace)                                                                                   \
    OBJECT("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "name: all",                                \
           "subjects: [{kind: ServiceAccount, name: robot, namespace: " namespace "}]")
#define THING(more) OBJECT("example.org/v1", "Thing", "name: it", more)
#define APP(more) "resources: [one.yaml, two.yaml]\n" more
#define GENERATES(name) "configMapGenerator: [{name: " name ", literals: [a=b]}]"
#define VAR "vars: [{name: WHO, objref: {apiVersion: v1, kind: ConfigMap, name: a2}}]"

enum { VERSIONS = 10 };

/* Each file's versions. The first ones leave the parts apart, and most others make one bear on another. */
static const struct {
    const char *path, *texts[VERSIONS];
} repository[] = {
    {"top/kustomization.yaml",
     {"resources: [group, c, loose.yaml]", "resources: [c, loose.yaml, group]",
      "\nresources:\n- group\n- c\n- loose.yaml", "resources: [group, c, group/a]",
      "resources: [group, c]\nnamespace: top", "resources: [group, c, ../shared]", "bases: [group, c]"}},
    {"top/loose.yaml",
     {CONFIG_MAP("loose", ""), CONFIG_MAP("'${name}'", ""), CONFIG_MAP("'${absent}'", ""),
      IN("default", "a2"), USES("loose", "settings"), CONFIG_MAP("loose", "data: {a: 1, a: 2}"),
      "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: c2}}]}",
      OBJECT("v1", "ConfigMap", "name: a2, annotations: {config.kubernetes.io/local-config: 'true'}", "")}},
    {"top/group/kustomization.yaml",
     {"resources: [a, b]", "resources: [b, a]", "resources: [a, b]\nnamePrefix: g-", "resources: [a, b, ..]",
      "resources: [a, b, absent]", "resources: [a, b, 'https://example.org/x.yaml']",
      "kind: Component\nresources: [a, b]", "resources: [a, b, ../../shared]"}},
    {"top/group/a/kustomization.yaml",
     {APP(""), APP(GENERATES("settings")), APP("namePrefix: p-"), APP("namespace: one"), APP(VAR),
      APP("configurations: [names.yaml]\nnameSuffix: -s"), APP("commonLabels: {a: b}"),
      "resources: [one.yaml, two.yaml, ../../../shared]", APP("namespace: two\nnamePrefix: q-")}},
    {"top/group/a/names.yaml",
     {"nameReference: [{kind: ConfigMap, fieldSpecs: [{kind: Thing, path: spec/config}]}]"}},
    {"top/group/a/one.yaml",
     {USES("a1", "a2"), USES("a1", "settings"), USES("a1", "c2"), ACCOUNT("name: robot"),
      ACCOUNT("name: robot, namespace: old"), CONFIG_MAP("a1", "data: {v: '${absent}'}"), "["}},
    {"top/group/a/two.yaml", {CONFIG_MAP("a2", ""), CONFIG_MAP("a2", "data: {v: '${name}'}")}},
    {"top/group/b/kustomization.yaml",
     {APP(""), APP(GENERATES("settings")), APP("namespace: one"), APP("nameSuffix: -t"),
      APP("namespace: old"), APP("patchesStrategicMerge: [two.yaml]")}},
    {"top/group/b/one.yaml",
     {USES("b1", "b2"), USES("b1", "settings"), USES("b1", "a2"), BINDING("default"), BINDING("one"),
      BINDING("old"), DEPLOYMENT("b1", "containers: [{name: c, args: [$(WHO)]}]"),
      THING("spec: {config: a2}"), THING("spec: {config: c2}")}},
    {"top/group/b/two.yaml",
     {CONFIG_MAP("b2", "") THING("spec: {config: a2}"), CONFIG_MAP("a2", ""), IN("one", "b2"),
      IN("old", "b2")}},
    {"top/c/kustomization.yaml",
     {APP(""), APP("namePrefix: c-"), APP("namePrefix: c-\nnamespace: one"),
      APP("nameSuffix: -c\nnamespace: one"), APP(GENERATES("settings")), APP("namespace: one"),
      "resources: [one.yaml, two.yaml, ../../shared]"}},
    {"top/c/one.yaml",
     {ACCOUNT("name: robot") BINDING("one"), USES("c1", "c2"), USES("c1", "a2"), BINDING("one"),
      ACCOUNT("name: robot"), THING("spec: {config: a2}"),
      OBJECT("kustomize.config.k8s.io/v1beta1", "Kustomization", "name: stray", ""), IN("one", "c1")}},
    {"top/c/two.yaml",
     {CONFIG_MAP("c2", ""), CONFIG_MAP("b2", ""), CONFIG_MAP("c2", "data: {v: '${none}'}")}},
    {"shared/kustomization.yaml", {"resources: [one.yaml]", "resources: [one.yaml]\nnamePrefix: s-"}},
    {"shared/one.yaml", {CONFIG_MAP("shared", ""), CONFIG_MAP("settings", "")}},
};

/* A file keeps its version more often than not, and returns to its first as often as it takes another. */
static const Snapshot *edit_at_random(size_t *versions, uint64_t *seed) {
    Draft *draft = draft_new(files(WORDS("README.md", "")));
    for (size_t i = 0; i < COUNT_OF(repository); i++) {
        if (random_below(seed, 4) == 0)
            versions[i] = random_below(seed, 3) ? random_below(seed, VERSIONS) : 0;
        const char *text = str_or(repository[i].texts[versions[i]], repository[i].texts[0]);
        draft_put_text(draft, repository[i].path, bytes_of(text), repository[i].path);
    }
    return draft_snapshot(draft);
}

static const char *describe(const Inventory *inventory) {
    Buf out = buf_new(arena);
    buf_printf(&out, "state %d, %s\n", inventory->state, digest_hex(arena, inventory->digest));
    vec_each (object, &inventory->objects)
        buf_printf(&out, "%s at %s, marks %u: %s\n", object->key, location_format(arena, object->at),
                   object->marks, as_json(object_manifest(object)));
    vec_each (remark, &inventory->remarks)
        buf_printf(&out, "%s: %s\n", location_format(arena, remark.at), remark.message);
    vec_each (step, &inventory->inclusions)
        buf_printf(&out, "%s from %s\n", step.path, location_format(arena, step.from));
    Strings reads = {0};
    vec_each (read, &inventory->reads->all)
        vec_push(arena, &reads, str_concat(arena, WORDS(read.path, " ", digest_hex(arena, read.content))));
    strings_sort(&reads);
    buf_add_str(&out, str_join(arena, &reads, "\n"));
    return out.data;
}

static const Variables *some_variables(void) {
    Variables *variables = NEW(arena, Variables);
    variables->active = true;
    map_put(arena, &variables->values, "name", "c2");
    return variables;
}

TEST(a_build_in_parts_is_the_whole_build) {
    static const Config config;
    size_t joined = 0, declined = 0;
    for (uint64_t round = 1; round <= 120; round++) {
        uint64_t seed = round;
        Renderer *renderer = renderer_new(store_new(arena), &config, NULL);
        BuildSpec build = {.path = "top",
                           .spec = yaml(round % 3 ? "{}" : "commonMetadata: {labels: {team: a}}"),
                           .variables = round % 2 ? some_variables() : NULL};
        size_t versions[COUNT_OF(repository)] = {0};
        for (int step = 0; step < 10; step++) {
            const Snapshot *tree = edit_at_random(versions, &seed);
            const Inventory *in_parts = build_in_parts(renderer, &build, (Digest){{0}}, tree);
            if (in_parts)
                assert_string_equal(describe(in_parts), describe(build_run(arena, &build, tree, NULL)));
            ++*(in_parts ? &joined : &declined);
        }
    }
    assert_in_range(joined, 200, 1000);
    assert_in_range(declined, 200, 1000);
}

RUN_TESTS(UNIT_TEST(a_build_in_parts_is_the_whole_build))
