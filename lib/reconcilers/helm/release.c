#include "reconcilers/helm/release.h"

#include "base/path.h"
#include "reconcilers/helm/moves.h"
#include "reconcilers/helm/owner.h"
#include "render/definitions.h"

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
    if (before.chart && after.chart) {
        change.before = before.chart->subject;
        change.after = after.chart->subject;
        change.inferred = false;
        if (str_eq(before.chart->at.file, after.chart->at.file) && !is_in_remote_chart(after.chart->at))
            change.at = after.chart->at;
    }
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

/* A release's values, and the APIs that its chart asks about, may come from any owner. So releases wait
 * until nothing else is ready. */
static bool is_ready(ClusterWalk *walk, const Owner *owner) {
    (void)walk;
    (void)owner;
    return false;
}

static OnArrival on_arrival(const Owner *owner, const Object *copy) {
    const Node *spec = spec_of(owner->definition);
    if (copy->marks & MARK_CREATE_ONLY)
        return ARRIVAL_SKIPS;
    return node_true(spec, "install.disableTakeOwnership") || node_true(spec, "upgrade.disableTakeOwnership")
               ? ARRIVAL_REFUSES
               : ARRIVAL_ADOPTS;
}

/* Helm deletes by name, whoever has taken the object over. */
static bool yields_to(const Owner *owner, const Owner *other) {
    (void)owner;
    (void)other;
    return false;
}

static const char *describe(Arena *arena, const Owner *owner) {
    return str_format(arena, "%s installs the chart %s", owner->name, owner->chart);
}

static const char *explain(Reason reason) {
    switch (reason) {
    case REASON_PRUNED:
        return "The upgrade of {A} deletes it";
    case REASON_PROTECTED:
        return "It has Helm's resource policy, so Helm lets go of it without deleting it";
    case REASON_OWNER_ORPHANS:
        return "{A} is deleted while it is suspended, so its release stays installed";
    case REASON_OLD_SPEC:
        return "{A} can meet the new chart or values before it gets its new spec. With the old one the chart "
               "does not render the object, so that upgrade deletes it";
    case REASON_NOT_YIELDED:
        return "Helm deletes what {A} no longer has, even if {B} has taken it over";
    case REASON_OWNER_DELETED:
        return "{A} is uninstalled, which deletes it";
    case REASON_REFUSED:
        return "{B} does not take over an object that exists, and Helm deletes what {A} no longer has";
    default:
        return NULL;
    }
}

static const char *remedy(const Owner *owner, const Remark *remark) {
    if (release_chart(owner->inventory))
        return "";
    if (!str_starts(remark->message, "the chart "))
        return NULL;
    const RemoteChart *chart = helm_spec(owner)->chart.remote;
    if (chart && chart->answer.state == CHART_ABSENT)
        return "";
    return chart && chart->answer.state != CHART_NOT_ALLOWED
               ? "run `custody charts fetch`"
               : "allow the chart under `charts.allow` in the server's config (see `custody charts`)";
}

static Advice protect(Arena *arena, const Plan *plan, const Change *change, const char *step) {
    const Owner *later = fleet_owner(plan->after, change->from);
    bool to_release =
        later && change->to && change->kind == CHANGE_MOVED && change->to->reconciler == &helm_reconciler;
    Advice advice = {.text =
                         str_format(arena,
                                    "have the chart put this annotation on it first, by its values or a "
                                    "post-renderer, let Flux upgrade the release, then push the %s%s:",
                                    step, to_release ? " with the annotation in the new release too" : "")};
    if (change->reason == REASON_ADOPTION_UNDONE && change->to)
        advice.text = str_format(arena,
                                 "make the move without the remediation of %s; or push this annotation on it "
                                 "first, and have the release render it with the annotation too:",
                                 change->to->name);
    if (change->reason == REASON_MARK_REPLACED)
        advice.text = str_format(
            arena, "have %s render it with this annotation too:", change->to ? change->to->name : "");
    vec_push(arena, &advice.lines, helm_reconciler.protection);
    return advice;
}

static void label(Arena *arena, const Owner *owner, Node *manifest) {
    Node *metadata = node_ensure_map(arena, manifest, "metadata"),
         *labels = node_ensure_map(arena, metadata, "labels");
    node_set_string(arena, labels, GROUP_FLUX_HELM "/name", owner->definition->id.name);
    node_set_string(arena, labels, GROUP_FLUX_HELM "/namespace", owner->definition->id.namespace);
}

static void label_request(Arena *arena, const Owner *owner, const Object *object, Node *manifest) {
    if (object->marks & MARK_UNTRACKED)
        return;
    HelmTarget target = helm_target(arena, owner->definition);
    Node *metadata = node_ensure_map(arena, manifest, "metadata"),
         *annotations = node_ensure_map(arena, metadata, "annotations");
    node_set_string(arena, node_ensure_map(arena, metadata, "labels"), "app.kubernetes.io/managed-by",
                    "Helm");
    node_set_string(arena, annotations, "meta.helm.sh/release-name", target.name);
    node_set_string(arena, annotations, "meta.helm.sh/release-namespace", target.namespace);
}

const Reconciler helm_reconciler = {
    .group = GROUP_FLUX_HELM,
    .kind = "HelmRelease",
    .tool = "Helm",
    .mode = APPLIED_BY_CONTROLLER,
    .hands_over = true,
    .has_guesses = true,

    .lookup_keys = definition_keys,
    .read_spec = helm_read_spec,
    .is_ready = is_ready,
    .render = helm_render_owner,
    .is_outdated = helm_is_outdated,
    .render_again = helm_render_again,
    .unseen = "no Flux Kustomization applies it, so its chart is not rendered",
    .read_inputs = helm_read_spec,

    .on_arrival = on_arrival,
    .yields_to = yields_to,
    .may_undo_adoption = helm_may_undo_adoption,
    .defeats_pin = helm_defeats_pin,
    .survives_deletion = is_suspended,
    .stays_alike = helm_stays_alike,
    .notice_delay = helm_notice_delay,
    .find_reinstalls = helm_find_reinstalls,
    .rename_hints = rename_hints,

    .protection = HELM_POLICY ": keep",
    .list_command = "helm get manifest",
    .describe = describe,
    .explain = explain,
    .remedy = remedy,
    .edits = helm_edits,
    .protect = protect,
    .label = label,
    .label_request = label_request,
};
