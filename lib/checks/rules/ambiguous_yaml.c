/* ambiguous-yaml: what builds, but not into what it seems to say. */
#include "checks/remarks.h"

static const char *const fixes[] = {
    [REMARK_AMBIGUOUS_YAML] =
        "write it so that all tools agree: quote a string, and put `---` between documents",
    [REMARK_MISSING_MERGE_KEY] = "give the entry the key that its list is merged by",
    [REMARK_DROPPED] = "correct it, or take it out if it is not meant to be applied",
};

static void inspect_owner(Inspection *inspection, const Owner *owner) {
    vec_each (remark, &owner->inventory->remarks) {
        if (remark.kind >= COUNT_OF(fixes) || !fixes[remark.kind])
            continue;
        Finding finding = finding_for_remark(inspection->arena, RULE_AMBIGUOUS_YAML, owner, &remark);
        finding.fix = fixes[remark.kind];
        finding.group = "may not be read as written";
        report_finding(inspection, finding);
    }
}

const Check ambiguous_yaml_check = {.inspect_owner = inspect_owner};
