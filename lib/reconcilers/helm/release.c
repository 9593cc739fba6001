#include "reconcilers/helm/release.h"

#include "base/path.h"
#include "render/index.h"

enum { RELEASE_NAME_MAX = 53, RELEASE_NAME_KEPT = 40, RELEASE_HASH_DIGITS = 12 };

static const Node *spec_of(const Object *object) {
    return node_get(object_manifest(object), "spec");
}

bool is_helm_release(Identity id) {
    return identity_is(id, GROUP_FLUX_HELM, "HelmRelease");
}

static const char *namespace_in(const Object *release, const char *field) {
    return str_or(node_str(spec_of(release), field), release->id.namespace);
}

static const char *short_name(Arena *arena, const Object *release) {
    const Node *spec = spec_of(release);
    const char *name = node_str(spec, "releaseName"), *target = node_str(spec, "targetNamespace");
    if (!*name)
        name = *target ? str_format(arena, "%s-%s", target, release->id.name) : release->id.name;
    if (strlen(name) <= RELEASE_NAME_MAX)
        return name;
    return str_format(arena, "%.*s-%.*s", RELEASE_NAME_KEPT, name, RELEASE_HASH_DIGITS,
                      sha256_hex(arena, bytes_of(name)));
}

HelmTarget helm_target(Arena *arena, const Object *release) {
    return (HelmTarget){short_name(arena, release), namespace_in(release, "targetNamespace"),
                        namespace_in(release, "storageNamespace")};
}

const char *helm_chart_source_key(Arena *arena, const Object *release) {
    const Node *ref = node_get(spec_of(release), "chartRef");
    if (!str_eq(node_str(ref, "kind"), "OCIRepository"))
        return NULL;
    const char *namespace = str_or(node_str(ref, "namespace"), release->id.namespace);
    return identity_key(arena,
                        (Identity){GROUP_FLUX_SOURCE, "OCIRepository", namespace, node_str(ref, "name")});
}

const char *helm_published_name(const Object *chart_source) {
    return path_base(node_str(spec_of(chart_source), "url"));
}

/* "" where git does not show it: a chart in a GitRepository or a Bucket is named by its path. */
static const char *chart_name(HelmSide side) {
    if (side.chart_source)
        return helm_published_name(side.chart_source);
    const Node *chart = node_at(spec_of(side.release), "chart.spec");
    return str_eq(node_str(chart, "sourceRef.kind"), "HelmRepository") ? path_base(node_str(chart, "chart"))
                                                                       : "";
}

static Location first_present(const Object *object, const char *const *paths) {
    for (; *paths; paths++) {
        const Node *node = node_at(spec_of(object), *paths);
        if (node)
            return node_location(node);
    }
    return object->at;
}

static Reinstall chart_change(HelmSide before, HelmSide after) {
    Reinstall change = {"chart",
                        NULL,
                        chart_name(before),
                        chart_name(after),
                        after.chart_source ? first_present(after.chart_source, WORDS("url"))
                                           : first_present(after.release, WORDS("chart.spec.chart")),
                        before.chart_source || after.chart_source};
    const char *strategy = node_str(spec_of(after.release), "upgrade.chartNameChangeStrategy");
    if (!*change.before || !*change.after || str_eq(strategy, "InPlaceUpdate"))
        change.after = change.before;
    return change;
}

const Reinstall *helm_reinstall(Arena *arena, HelmSide before, HelmSide after) {
    HelmTarget old = helm_target(arena, before.release), new = helm_target(arena, after.release);
    const Reinstall candidates[] = {
        {"storage namespace", "storageNamespace", old.storage_namespace, new.storage_namespace,
         first_present(after.release, WORDS("storageNamespace")), false},
        {"target namespace", "targetNamespace", old.namespace, new.namespace,
         first_present(after.release, WORDS("targetNamespace")), false},
        {"release name", "releaseName", old.name, new.name,
         first_present(after.release, WORDS("releaseName", "targetNamespace")), false},
        chart_change(before, after),
    };
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        if (str_eq(candidates[i].before, candidates[i].after))
            continue;
        Reinstall *found = arena_copy(arena, &candidates[i], sizeof *found);
        found->inferred |= (strstr(found->before, "${") == NULL) != (strstr(found->after, "${") == NULL);
        return found;
    }
    return NULL;
}

/* A suspended HelmRelease is deleted without uninstalling its release. */
static bool is_suspended(const Object *release) {
    return node_true(spec_of(release), "suspend");
}

static RenameHints rename_hints(Arena *arena, const Object *release) {
    HelmTarget target = helm_target(arena, release);
    return (RenameHints){.deploys = str_format(arena, "%s/%s", target.namespace, target.name),
                         .content = node_str(spec_of(release), "chart.spec.chart")};
}

static void read_inputs(Arena *arena, Owner *owner) {
    const Node *spec = spec_of(owner->definition), *chart = node_at(spec, "chart.spec");
    const char *namespace = owner->definition->id.namespace;
    owner->source =
        index_reference(arena, chart ? node_get(chart, "sourceRef") : node_get(spec, "chartRef"), namespace);
    if (chart && !str_starts(owner->source, "HelmRepository/"))
        owner->path = path_confine(arena, node_str(chart, "chart"));
    vec_each (item, node_items(node_get(spec, "valuesFrom")))
        vec_push(
            arena, &owner->inputs,
            identity_key(arena, (Identity){"", node_str(item, "kind"), namespace, node_str(item, "name")}));
}

const Reconciler helm_reconciler = {
    .group = GROUP_FLUX_HELM,
    .kind = "HelmRelease",
    .tool = "Helm",
    .mode = APPLIED_BY_CONTROLLER,
    .unseen = "its chart is not rendered",
    .read_inputs = read_inputs,
    .survives_deletion = is_suspended,
    .find_reinstalls = helm_find_reinstalls,
    .rename_hints = rename_hints,
};
