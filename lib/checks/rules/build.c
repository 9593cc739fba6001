/* yaml, build and limit: a render that fails as it would in Flux. */
#include <ctype.h>

#include "base/buf.h"
#include "checks/remarks.h"
#include "checks/wording.h"

/* Messages may quote line numbers, which an edit elsewhere in the file shifts. */
static const char *failure_key(Arena *arena, const Error *failure) {
    Buf key = buf_new(arena);
    buf_printf(&key, "%s\n", str_or(failure->at.file, ""));
    for (const char *c = failure->message; *c; c++)
        if (!isdigit((unsigned char)*c))
            buf_add_char(&key, *c);
    return key.data;
}

static Finding finding_for_failure(Arena *arena, const Error *failure) {
    Finding finding = {.rule = RULE_BUILD,
                       .severity = SEVERITY_ERROR,
                       .key = failure_key(arena, failure),
                       .at = failure->at,
                       .message = failure->message,
                       .fix = "correct it; `custody check` tries your work tree without a push"};
    if (failure->kind == ERROR_YAML)
        finding.rule = RULE_YAML;
    if (failure->kind == ERROR_LIMIT) {
        finding.rule = RULE_LIMIT;
        finding.fix =
            "make it smaller, or have an admin raise the limit under `limits` in the server's config";
    }
    vec_each (from, &failure->chain)
        vec_push(arena, &finding.details,
                 str_format(arena, "included from %s", location_format(arena, from)));
    return finding;
}

/* A render stops at its first fault, so repairing one can bring an older one to light. */
static bool is_old_fault(Arena *arena, const Map *touched, OwnerPair pair, const Error *failure) {
    const Owner *before = pair.before, *after = pair.after;
    /* A release whose source only now enters git has merely come into sight. */
    if (before && before->chart && before->source_state == SOURCE_UNDEFINED &&
        digest_eq(before->definition->digest, after->definition->digest))
        return true;
    if (!before || before->inventory->state != INVENTORY_FAILED)
        return false;
    if (str_eq(failure_key(arena, &before->inventory->failure), failure_key(arena, failure)))
        return true;
    return !failure->at.file || !map_has(touched, failure->at.file);
}

static void report_failure(Inspection *inspection, const Owner *owner) {
    Arena *arena = inspection->arena;
    Finding finding = finding_for_failure(arena, &owner->inventory->failure);
    finding.cluster = owner->cluster->name;
    finding.owner = owner->name;
    if (!finding.at.file)
        finding.at = owner->definition->at;
    if (owner_is_controller(owner))
        finding.why = str_format(
            arena, "%s could not build %s, and would apply none of its objects until this is repaired.",
            owner->reconciler->tool, owner->name);
    if (is_missing_root(arena, inspection->fleet, owner))
        finding.fix = inspection->input->has_base ? "restore it; to retire the cluster, have the server's "
                                                    "admin take it out of the config's `clusters` first"
                                                  : "name a directory that exists";
    report_finding(inspection, finding);
}

static void report_deadlock(Inspection *inspection, Deadlock deadlock) {
    Arena *arena = inspection->arena;
    const char *source = identity_format(arena, deadlock.source->id);
    Finding finding = finding_for_object(RULE_BUILD, SEVERITY_ERROR, deadlock.owner, deadlock.source);
    finding.message = str_format(arena, "%s would never get its new spec", source);
    finding.why =
        str_format(arena,
                   "It fetches this commit with its old spec, and with that %s does not build: %s. Only "
                   "%s could apply the new spec.",
                   deadlock.owner->name, deadlock.failure->message, deadlock.owner->name);
    finding.fix = str_format(arena, "push the change to %s alone first, let %s apply it, then push the rest",
                             source, deadlock.owner->reconciler->tool);
    report_finding(inspection, finding);
}

/* A config may be ahead of the repository, which no first push is to blame for. */
static bool is_new_fault(Inspection *inspection, const Map *touched, OwnerPair pair) {
    const CheckInput *input = inspection->input;
    const Inventory *inventory = pair.after->inventory;
    return inventory->state == INVENTORY_FAILED &&
           !is_old_fault(inspection->arena, touched, pair, &inventory->failure) &&
           (input->has_base || !input->is_push ||
            !is_missing_root(inspection->arena, inspection->fleet, pair.after));
}

static void note_missing_root(Inspection *inspection, const Cluster *cluster) {
    vec_push(inspection->arena, &inspection->result->notes,
             str_format(inspection->arena, "cluster %s is not checked: its root %s, %s, does not exist",
                        cluster->name, cluster->root, cluster->evidence));
}

/* No owner reads the file of a root that is applied by hand, and one that does not parse shows no root. */
static void check_root_files(Inspection *inspection, const Cluster *cluster, const Map *touched) {
    vec_each (root, &cluster->roots) {
        const char *path = root->definition->at.file;
        const Entry *file =
            path && map_has(touched, path) ? snapshot_find(inspection->fleet->snapshot, path) : NULL;
        Error failure = error_in(inspection->arena);
        if (!file || file->kind != ENTRY_FILE || !is_applied_by_hand(root) || entry_documents(file, &failure))
            continue;
        Finding finding = finding_for_failure(inspection->arena, &failure);
        finding.cluster = cluster->name;
        finding.why = str_format(inspection->arena,
                                 "It defines the root %s, which could not be applied again.", root->name);
        report_finding(inspection, finding);
    }
}

static void judge(Inspection *inspection) {
    Arena *arena = inspection->arena;
    const Plan *plan = inspection->input->plan;
    Map touched = {0}, refused_roots = {0};
    vec_each (file, &plan->files)
        map_put(arena, &touched, file.path, NULL);
    vec_each (pair, &plan->owners) {
        if (!pair.after)
            continue;
        if (is_new_fault(inspection, &touched, pair)) {
            report_failure(inspection, pair.after);
            if (!pair.after->parent)
                map_put(arena, &refused_roots, pair.after->cluster->name, NULL);
        }
    }
    vec_each (deadlock, &plan->deadlocks)
        report_deadlock(inspection, deadlock);
    vec_each (cluster, &plan->before->clusters)
        check_root_files(inspection, cluster, &touched);
    vec_each (cluster, &plan->after->clusters)
        if (is_missing_root(arena, plan->after, cluster->roots.items[0]) &&
            !map_has(&refused_roots, cluster->name))
            note_missing_root(inspection, cluster);
}

static void inspect_owner(Inspection *inspection, const Owner *owner) {
    vec_each_ref (remark, &owner->inventory->remarks) {
        if (remark->kind != REMARK_FAULT)
            continue;
        Finding finding = finding_for_remark(inspection->arena, RULE_BUILD, owner, remark);
        finding.severity = SEVERITY_ERROR;
        finding.why =
            str_format(inspection->arena, "%s would report no error, and go on with what is left of %s.",
                       owner->reconciler->tool, owner->name);
        finding.fix = "correct it; `custody check` tries your work tree without a push";
        report_finding(inspection, finding);
    }
}

static void inspect_fleet(Inspection *inspection) {
    if (!inspection->fleet->layout_failure.message)
        return;
    Finding finding = finding_for_failure(inspection->arena, &inspection->fleet->layout_failure);
    finding.why = "custody reads the repository's layout from this file.";
    report_finding(inspection, finding);
}

const Check build_check = {.judge = judge, .inspect_owner = inspect_owner, .inspect_fleet = inspect_fleet};
