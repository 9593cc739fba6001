/* The helmCharts of a kustomization, as kustomize 5.8 passes them to `helm template`. */
#include "base/path.h"
#include "helm/helm.h"
#include "reconcilers/argocd/orders.h"

/* False on failure. A file that is out of sight sets `*unseen`. */
static bool add_file(ArgoSourceRun *run, const KustomizeChart *chart, const Node *name, Node *values,
                     bool *unseen) {
    Rendering *rendering = &run->rendering;
    const char *text = node_str(name, ""), *path = path_join(rendering->arena, chart->dir, text);
    Bytes content;
    if (!*text)
        return true;
    if (strstr(text, "://")) {
        rendering_remark(rendering, REMARK_UNSEEN, node_location(name), UNSEEN_PROGRAM "values",
                         "a chart takes values from a URL, and custody never fetches those");
        return *unseen = true;
    }
    if (path_escapes(path) || !snapshot_read(rendering->files, path, &content))
        return fail_at(rendering->err, node_location(name), "%s does not exist", text);
    if (!path_within(chart->dir, path))
        source_needs_any_file(run, node_location(name));
    const char *origin = snapshot_find(rendering->files, path)->origin;
    vec_push(rendering->arena, &rendering->inclusions, (Inclusion){origin, node_location(name)});
    return helm_values_add(rendering->arena, values, content, origin, rendering->err);
}

static bool add_values(ArgoSourceRun *run, const KustomizeChart *chart, Node *values, bool *unseen) {
    Arena *arena = run->rendering.arena;
    const Node *given = node_get(chart->entry, "valuesInline");
    const char *merge = node_fields(given)->len ? node_str(chart->entry, "valuesMerge") : "";
    if (node_fields(given)->len && str_eq(merge, "merge"))
        helm_values_merge(arena, values, node_clone(arena, given));
    if (!str_eq(merge, "replace") &&
        !add_file(run, chart, node_get(chart->entry, "valuesFile"), values, unseen))
        return false;
    if (node_fields(given)->len && !str_eq(merge, "merge"))
        helm_values_merge(arena, values, node_clone(arena, given));
    vec_each (name, node_items(node_get(chart->entry, "additionalValuesFiles")))
        if (!add_file(run, chart, name, values, unseen))
            return false;
    return true;
}

/* A chart in the chart home is used, even if the entry names a repository. */
static bool find_chart(ArgoSourceRun *run, const KustomizeChart *chart, ChartOrder *order) {
    Arena *arena = run->rendering.arena;
    const char *name = node_str(chart->entry, "name"), *repo = node_str(chart->entry, "repo"),
               *version = node_str(chart->entry, "version");
    if (!*name)
        return fail_at(run->rendering.err, order->at, "the chart has no name");
    const char *home = path_join(arena, chart->dir, str_or(node_str(chart->globals, "chartHome"), "charts"));
    if (*repo && *version)
        home = path_join(arena, home, str_concat(arena, WORDS(name, "-", version)));
    const char *path = path_join(arena, home, name);
    const Entry *local = path_escapes(path) ? NULL : snapshot_find(run->rendering.files, path);
    if (local && local->kind == ENTRY_DIR) {
        order->path = path;
        return true;
    }
    order->url = repo;
    order->name = name;
    order->version = version;
    return *repo || fail_at(run->rendering.err, order->at, "the chart has no repo, and is not at %s", path);
}

bool source_inflate_chart(void *context, const KustomizeChart *chart, Nodes *objects, bool *partial,
                          Error *err) {
    ArgoSourceRun *run = context;
    Arena *arena = run->rendering.arena;
    const Node *entry = chart->entry;
    Node *values = node_new(arena, NODE_MAP, node_location(entry));
    ChartOrder order = {.release = str_or(node_str(entry, "releaseName"),
                                          str_or(node_str(entry, "nameTemplate"), "release-name")),
                        .namespace = str_or(chart->namespace, "default"),
                        .values = values,
                        .skip_crds = !node_true(entry, "includeCRDs"),
                        .skip_hooks = node_true(entry, "skipHooks"),
                        .for_kustomize = true,
                        .at = node_location(entry)};
    if (!find_chart(run, chart, &order) || !add_values(run, chart, values, partial))
        return false;
    if (*partial)
        return true;
    const char *key = order_place(run, &order);
    const Inventory *release = key ? map_get(&run->spec->releases, key) : NULL;
    if (release && release->state == INVENTORY_FAILED)
        error_copy(err, &release->failure);
    if (!key || (release && release->state == INVENTORY_FAILED))
        return false;
    *partial = !release || release->state != INVENTORY_WHOLE;
    for (size_t i = 0; release && i < release->objects.len; i++)
        vec_push(arena, objects, order_object_for_kustomize(arena, release->objects.items[i]));
    return true;
}
