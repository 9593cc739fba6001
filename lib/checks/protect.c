#include "checks/protect.h"

#include "config/policy.h"
#include "plan/renames.h"

const ProtectPattern *protection_of(const Config *config, const Owner *owner, Identity id) {
    return policy_protection(config_policy(config, owner->cluster), id);
}

static void mark(Arena *arena, Finding *finding, const ProtectPattern *pattern, Identity id) {
    if (!pattern || finding->is_protected)
        return;
    finding->is_protected = true;
    finding->severity = SEVERITY_ERROR;
    finding->why =
        str_format(arena, "%s%sThe server's policy protects %s, as %s.", str_or(finding->why, ""),
                   finding->why ? " " : "",
                   identity_eq(id, *finding->object) ? "it" : identity_format(arena, id), pattern->text);
}

void mark_protected(Arena *arena, const CheckInput *input, Findings *findings) {
    vec_each_ref (finding, findings) {
        if (!finding->object || (finding->rule != RULE_STATEFUL_DELETE && finding->rule != RULE_UNSAFE_MOVE &&
                                 finding->rule != RULE_UNSETTLED))
            continue;
        const Change *change = plan_find(input->plan, finding->cluster, *finding->object);
        if (change && is_rehash(arena, change))
            continue;
        Policies policies = policies_of_finding(arena, input->config, input->plan, NULL, finding);
        vec_each (policy, &policies)
            mark(arena, finding, policy_protection(policy, *finding->object), *finding->object);
        for (size_t i = 0; change && i < change->also_deleted.len; i++) {
            OwnedObject deleted = change->also_deleted.items[i];
            if (!survives_deletion(deleted.object))
                mark(arena, finding, protection_of(input->config, deleted.owner, deleted.object->id),
                     deleted.object->id);
        }
    }
}
