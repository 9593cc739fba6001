/* dependency: a new patch has a target that selects nothing, which kustomize takes for success.
 *
 * A component or a parent often gives one patch to many owners, of which few have its target. So a
 * patch is reported only if it matches in none of the fleet's builds. */
#include "base/attempt.h"
#include "checks/remarks.h"

static const char *patch_key(Arena *arena, const char *place, const Remark *remark) {
    return str_format(arena, "%s\n%s", str_or(place, ""), remark->subject);
}

static bool is_of_patch(const Remark *remark) {
    return remark->kind == REMARK_PATCH_MATCHED || remark->kind == REMARK_PATCH_UNMATCHED;
}

/* Whether the owner had a patch with this target, if perhaps in another file. */
static bool had_patch(const Owner *owner, const Remark *patch) {
    for (size_t i = 0; owner && i < owner->inventory->remarks.len; i++) {
        const Remark *remark = &owner->inventory->remarks.items[i];
        if (is_of_patch(remark) && str_eq(remark->subject, patch->subject))
            return true;
    }
    return false;
}

/* The patches that the live fleet has, and those that match somewhere in the new one; by patch_key. */
static Map old_or_matching(Arena *arena, const Plan *plan) {
    Map keys = {0};
    const Fleet *sides[] = {plan->before, plan->after};
    for (size_t side = 0; side < COUNT_OF(sides); side++)
        vec_each (cluster, &sides[side]->clusters)
            vec_each (owner, &cluster->owners)
                vec_each_ref (remark, &owner->inventory->remarks)
                    if (side == 0 ? is_of_patch(remark) : remark->kind == REMARK_PATCH_MATCHED)
                        map_put(arena, &keys, patch_key(arena, remark->at.file, remark), NULL);
    return keys;
}

static void judge(Inspection *inspection) {
    Arena *arena = inspection->arena;
    const Plan *plan = inspection->input->plan;
    Map written = {0}, excused = {0};
    bool knows_excused = false;
    vec_each (file, &plan->files)
        map_put(arena, &written, file.path, NULL);
    vec_each (pair, &plan->owners) {
        if (!pair.after || pair.after->inventory->state != INVENTORY_WHOLE)
            continue;
        vec_each_ref (remark, &pair.after->inventory->remarks) {
            if (remark->kind != REMARK_PATCH_UNMATCHED || !map_has(&written, str_or(remark->at.file, "")))
                continue;
            attempt_steps(pair.before ? pair.before->inventory->remarks.len : 0);
            if (had_patch(pair.before, remark))
                continue;
            if (!knows_excused)
                excused = old_or_matching(arena, plan);
            knows_excused = true;
            if (map_has(&excused, patch_key(arena, remark->at.file, remark)))
                continue;
            Finding finding = finding_for_remark(arena, RULE_DEPENDENCY, pair.after, remark);
            finding.message = str_format(arena, "the patch for %s matches nothing, and so changes nothing",
                                         remark->subject);
            finding.why = "kustomize reports no error for such a patch. A target has to name an object as it "
                          "is before its own kustomization or owner adds a namespace, prefix or suffix, and "
                          "before any variable is substituted.";
            finding.fix = "correct the target, or take the patch out";
            finding.group = "patch nothing";
            report_finding(inspection, finding);
        }
    }
}

const Check unmatched_patch_check = {.judge = judge};
