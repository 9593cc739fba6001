#include "tests/support/argo_sketch.h"

#include <ctype.h>

#include "base/buf.h"
#include "tests/support/sketch.h"
#include "tests/support/unit.h"

static const Config no_config;

static const char *annotations_of(const Strings *options) {
    static const char *const marks[][2] = {
        {"pin", "argocd.argoproj.io/sync-options: 'Prune=false, Delete=false'"},
        {"noprune!", "argocd.argoproj.io/sync-options: Prune=false"},
        {"nodelete!", "argocd.argoproj.io/sync-options: Delete=false"},
        {"replace", "argocd.argoproj.io/sync-options: 'Replace=true,Force=true'"},
        {"hook", "argocd.argoproj.io/hook: PreSync"},
    };
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (strings_contain(options, marks[i][0]))
            return marks[i][1];
    return "";
}

static const char *if_given(const Strings *options, const char *option, const char *then,
                            const char *otherwise) {
    return strings_contain(options, option) ? then : otherwise;
}

static const char *application_spec(const char *path, const Strings *options) {
    return str_format(
        arena,
        "{project: default, source: {repoURL: '%s', path: '%s'}, destination: {name: %s, namespace: %s}, "
        "syncPolicy: {automated: {enabled: %s, prune: %s, allowEmpty: %s}, syncOptions: [%s]}}",
        if_given(options, "foreign", "https://git.example.org/other", ARGO_URL), path,
        if_given(options, "remote", "edge", "in-cluster"), if_given(options, "otherns", "other", "argocd"),
        if_given(options, "manual", "false", "true"), if_given(options, "noprune", "false", "true"),
        if_given(options, "allowempty", "true", "false"),
        if_given(options, "exclusive", "FailOnSharedResource=true",
                 if_given(options, "background", "PrunePropagationPolicy=background",
                          if_given(options, "orphan", "PrunePropagationPolicy=orphan", ""))));
}

static const char *manifest_of(const char *name, const Strings *options) {
    const char *metadata = str_format(arena, "name: '%s', annotations: {%s}", name, annotations_of(options));
    if (*name == 'S' || *name == 'T')
        return str_format(
            arena,
            "{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {%s, finalizers: [%s]}, "
            "spec: {generators: "
            "[{git: {repoURL: '" ARGO_URL "', revision: HEAD, directories: [{path: '%s'}]}}], syncPolicy: "
            "{preserveResourcesOnDeletion: %s, applicationsSync: %s}, template: {metadata: {name: "
            "'{{path.basename}}'}, spec: %s}}}",
            metadata, if_given(options, "finalizer", "resources-finalizer.argocd.argoproj.io", ""),
            options->items[0], if_given(options, "preserve", "true", "false"),
            if_given(options, "nodelete", "create-update", "sync"), application_spec("{{path}}", options));
    if (isupper((unsigned char)*name))
        return str_format(arena,
                          "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {%s, finalizers: "
                          "[%s]}, spec: %s}",
                          metadata,
                          if_given(options, "nofinalizer", "", "resources-finalizer.argocd.argoproj.io"),
                          application_spec(options->items[0], options));
    return str_format(arena, "{apiVersion: %s, metadata: {%s}}",
                      str_eq(name, "crd")      ? "apiextensions.k8s.io/v1, kind: CustomResourceDefinition"
                      : str_starts(name, "cm") ? "v1, kind: ConfigMap"
                                               : "v1, kind: PersistentVolumeClaim",
                      metadata);
}

static const Snapshot *snapshot_of(Store *store, const char *sketch) {
    Draft *draft = draft_new(snapshot_empty(store));
    Strings dirs = str_split(arena, str_concat(arena, WORDS("by-hand: Root(root); ", sketch)), ';');
    vec_each (part, &dirs) {
        const char *dir = str_trim(arena, str_copy_n(arena, part, strcspn(part, ":")));
        Strings words = str_split(arena, strchr(part, ':') + 1, ' ');
        Buf text = buf_new(arena);
        vec_each (word, &words) {
            size_t len = strcspn(word, "(");
            Strings options =
                word[len] ? str_split(arena, str_copy_n(arena, word + len + 1, strlen(word + len) - 2), ',')
                          : (Strings){0};
            if (*word)
                buf_printf(&text, "---\n%s\n", manifest_of(str_copy_n(arena, word, len), &options));
        }
        const char *path = str_concat(arena, WORDS(dir, "/all.yaml"));
        draft_put_text(draft, path, buf_bytes(&text), path);
    }
    return draft_snapshot(draft);
}

static const Plan *plan_of(const Snapshot *before, const Snapshot *after) {
    Renderer *renderer = renderer_new(before->store, &no_config, NULL);
    const Fleet *live = render_fleet(renderer, &(RenderRequest){.tree = before});
    return plan_between(renderer, NULL, live,
                        render_fleet(renderer, &(RenderRequest){.tree = after, .previous = live}));
}

const Plan *argo_sketch_plan(const char *before, const char *after) {
    Store *store = store_new(arena);
    return plan_of(snapshot_of(store, before), snapshot_of(store, after));
}

const Fleet *argo_fleet(const char *const *paths_and_contents) {
    const Snapshot *tree = files(paths_and_contents);
    return render_fleet(renderer_new(tree->store, &no_config, NULL), &(RenderRequest){.tree = tree});
}

const Plan *argo_plan(const char *const *before, const char *const *after) {
    const Snapshot *old = files(before);
    Draft *draft = draft_new(snapshot_empty(old->store));
    for (; *after; after += 2)
        draft_put_text(draft, after[0], bytes_of(after[1]), after[0]);
    return plan_of(old, draft_snapshot(draft));
}
