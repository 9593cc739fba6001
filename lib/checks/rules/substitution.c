/* substitution: a variable that postBuild cannot fill in. */
#include "checks/remarks.h"

static bool is_strict(const Cluster *cluster) {
    return version_at_least(cluster->flux, 2, 9);
}

static Finding undefined_variable(Arena *arena, const Owner *owner, const Remark *remark) {
    Finding finding = finding_for_remark(arena, RULE_SUBSTITUTION, owner, remark);
    if (is_strict(owner->cluster)) {
        finding.severity = SEVERITY_ERROR;
        finding.why =
            str_format(arena, "Flux %d.%d stops at an undefined variable, so %s would apply nothing.",
                       owner->cluster->flux.major, owner->cluster->flux.minor, owner->name);
    } else {
        finding.why = str_format(
            arena, "Up to 2.8 Flux puts an empty string in its place. From 2.9 it fails to build %s.",
            owner->name);
    }
    finding.fix = "define it under postBuild or give it a default; if it is meant for a script, escape it:";
    vec_push(arena, &finding.fix_lines, str_format(arena, "$${%s}", remark->subject));
    finding.group = str_format(arena, "use a variable that %s does not define", owner->name);
    return finding;
}

static Finding unsubstituted(Arena *arena, const Owner *owner, const Remark *remark) {
    Finding finding = finding_for_remark(arena, RULE_SUBSTITUTION, owner, remark);
    finding.why = "With no variables at all Flux skips substitution, so even defaults stay as text.";
    finding.fix =
        str_format(arena, "define at least one variable under postBuild.substitute of %s", owner->name);
    finding.group = str_format(arena, "stay as text, since %s has no variables", owner->name);
    return finding;
}

static void inspect_owner(Inspection *inspection, const Owner *owner) {
    vec_each (remark, &owner->inventory->remarks)
        if (remark.kind == REMARK_UNDEFINED_VARIABLE)
            report_finding(inspection, undefined_variable(inspection->arena, owner, &remark));
        else if (remark.kind == REMARK_UNSUBSTITUTED)
            report_finding(inspection, unsubstituted(inspection->arena, owner, &remark));
}

/* The upgrade to 2.9 makes old faults fatal. Flux would apply the upgrade, so these only warn. */
static void judge(Inspection *inspection) {
    vec_each (pair, &inspection->input->plan->clusters) {
        if (!pair.before || !pair.after || !pair.before->flux.major || is_strict(pair.before) ||
            !is_strict(pair.after))
            continue;
        vec_each (owner, &pair.after->owners)
            vec_each (remark, &owner->inventory->remarks) {
                if (remark.kind != REMARK_UNDEFINED_VARIABLE)
                    continue;
                Finding finding = undefined_variable(inspection->arena, owner, &remark);
                finding.severity = SEVERITY_WARNING;
                report_finding(inspection, finding);
            }
    }
}

const Check substitution_check = {.judge = judge, .inspect_owner = inspect_owner};
