/* mass-delete: so much is pruned at once that a slip is the likely cause. */
#include "checks/bootstrap.h"
#include "checks/wording.h"
#include "config/policy.h"
#include "plan/renames.h"

enum { WHOLE_INVENTORY_FROM = 5, PRUNED_AT_MOST = 100, OWNERS_LISTED = 10 };

typedef struct {
    const Owner *owner;
    const char *cluster;
    size_t pruned, moved, by_old_spec;
    bool certain;
} PruneCount;

/* A generator's new hash replaces its old object, which nobody misses. An uninstall counts as one object:
 * the release. */
static bool is_pruned(Arena *arena, const Change *change) {
    return outcome_loses(change->outcome) && change->kind != CHANGE_MOVED && !is_rehash(arena, change) &&
           !(change->from->chart && change->cause);
}

/* An owner that is deleted by itself, and all of whose objects go to others, has only changed its name. */
static bool is_replaced(const Change *change, const PointerMap *losers) {
    const Owner *owner = cluster_find_owner(change->from->cluster, change->before->key);
    return owner && survives_deletion(change->before) &&
           (change->renamed_to || (owner->inventory->objects.len && !pointer_map_get(losers, owner)));
}

/* By the address of the owner. */
static PointerMap counts_by_owner(Inspection *inspection, const Plan *plan) {
    Arena *arena = inspection->arena;
    PointerMap counts = {0}, losers = {0};
    vec_each_ref (change, &plan->changes)
        if (change->kind == CHANGE_REMOVED)
            pointer_map_put(arena, &losers, change->from, change);
    vec_each_ref (change, &plan->changes) {
        if (change->kind != CHANGE_MOVED &&
            (!is_pruned(arena, change) || is_loss_of_flux(inspection, change) ||
             is_replaced(change, &losers)))
            continue;
        PruneCount *count = POINTER_MAP_ENSURE(arena, &counts, change->from, PruneCount);
        count->owner = change->from;
        count->cluster = change->cluster;
        if (change->kind == CHANGE_MOVED) {
            count->moved++;
            continue;
        }
        count->pruned++;
        count->by_old_spec += change->kind == CHANGE_UPDATED;
        count->certain |= change->outcome == OUTCOME_DELETED;
    }
    return counts;
}

/* Whether the owner makes as many objects of other kinds from the same place, which takes an edit of each. */
static bool is_rewritten(Arena *arena, const Owner *before, const Owner *after) {
    if (after->inventory->objects.len < before->inventory->objects.len ||
        !str_eq(before->path, after->path) || !str_eq(before->source, after->source))
        return false;
    Map kinds = {0};
    vec_each (object, &before->inventory->objects)
        map_put(arena, &kinds, object->id.kind, NULL);
    vec_each (object, &after->inventory->objects)
        if (map_has(&kinds, object->id.kind))
            return false;
    return true;
}

/* A failed inventory lists nothing, so its owner is emptied only if nothing is left. */
static bool is_emptied(Arena *arena, const PruneCount *count, const Owner *after) {
    const Inventory *before = count->owner->inventory;
    if (count->pruned < WHOLE_INVENTORY_FROM)
        return false;
    if (after->chart) /* new names are everyday work for a chart */
        return after->inventory->objects.len == 0;
    if (before->state == INVENTORY_FAILED)
        return after->inventory->objects.len == 0;
    return count->pruned + count->moved >= before->objects.len && !is_rewritten(arena, count->owner, after);
}

static void report_emptied(Inspection *inspection, const PruneCount *count, const Owner *after) {
    Arena *arena = inspection->arena;
    Finding finding = finding_for_object(RULE_MASS_DELETE, SEVERITY_ERROR, after, after->definition);
    finding.cluster = count->cluster;
    finding.message = str_format(arena, "%s %s prune all its %zu objects", after->name,
                                 count->certain ? "would" : "may", count->pruned);
    if (!*after->source && !*after->path)
        finding.why = "It stays, but makes none of them any more, as when a selector or a list of inputs "
                      "comes to match nothing.";
    else if (count->by_old_spec)
        finding.why =
            "It can build the new files before it gets its new spec, and its old spec finds none of them.";
    else if (after->inventory->objects.len == 0)
        finding.why =
            str_format(arena, "It stays, but builds to nothing. %s, and %s reports no error.",
                       str_or(after->reconciler->why_empty,
                              "An empty directory or a misspelt key in its kustomization file does that"),
                       after->reconciler->tool);
    else
        finding.why =
            "It stays, but builds to other objects. A change of path, namespace or name prefix does that.";
    const Reconciler *reconciler = after->reconciler;
    finding.fix = "restore what it should build";
    if (reconciler->no_prune) {
        finding.fix = str_format(arena,
                                 "%s; to let go of the objects without deleting them, push this in its spec "
                                 "first and let %s apply it:",
                                 finding.fix, reconciler->tool);
        vec_push(arena, &finding.fix_lines, reconciler->no_prune);
    }
    finding.group = "would prune their whole inventories";
    report_finding(inspection, finding);
}

static bool is_audited(const Inspection *inspection, const PruneCount *count) {
    return config_policy(inspection->input->config, count->owner->cluster)->audit;
}

static void report_total(Inspection *inspection, const PointerMap *counts, size_t total, bool audited) {
    Arena *arena = inspection->arena;
    Finding finding = {.rule = RULE_MASS_DELETE, .severity = SEVERITY_ERROR, .audited = audited};
    bool several_clusters = false;
    vec_each (entry, &counts->entries) {
        const PruneCount *count = entry.value;
        if (count->pruned == 0 || is_audited(inspection, count) != audited)
            continue;
        several_clusters |= finding.cluster && !str_eq(finding.cluster, count->cluster);
        finding.cluster = count->cluster;
        if (finding.details.len < OWNERS_LISTED)
            vec_push(
                arena, &finding.details,
                str_format(arena, "%zu from %s in %s", count->pruned, count->owner->name, count->cluster));
    }
    if (several_clusters)
        finding.cluster = NULL;
    finding.message = str_format(arena, "this push would prune %zu objects", total);
    finding.why = str_format(arena, "Removing more than %d at once is usually a mistake.", PRUNED_AT_MOST);
    finding.fix = str_format(
        arena, "read the list in `custody diff`; if it is right, remove at most %d objects in each push",
        PRUNED_AT_MOST);
    report_finding(inspection, finding);
}

static void judge(Inspection *inspection) {
    const Plan *plan = inspection->input->plan;
    PointerMap counts = counts_by_owner(inspection, plan);
    size_t total[2] = {0}, reported[2] = {0}; /* of the enforced clusters, and of the audited ones */
    vec_each (pair, &plan->owners) {
        const PruneCount *count = pointer_map_get(&counts, pair.before);
        if (!count)
            continue;
        bool audited = is_audited(inspection, count);
        total[audited] += count->pruned;
        if (pair.after && is_emptied(inspection->arena, count, pair.after)) {
            report_emptied(inspection, count, pair.after);
            reported[audited] += count->pruned;
        }
    }
    for (int audited = 0; audited < 2; audited++)
        if (total[audited] > PRUNED_AT_MOST && total[audited] > reported[audited])
            report_total(inspection, &counts, total[audited], audited);
}

const Check mass_delete_check = {.judge = judge};
