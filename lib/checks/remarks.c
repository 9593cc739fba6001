#include "checks/remarks.h"

Finding finding_for_remark(Arena *arena, Rule rule, const Owner *owner, const Remark *remark) {
    return (Finding){
        .rule = rule,
        .severity = SEVERITY_WARNING,
        .key = str_format(arena, "%d\n%s\n%s", remark->kind, str_or(remark->at.file, ""),
                          str_or(remark->subject, "")),
        .cluster = owner->cluster->name,
        .owner = owner->name,
        .at = remark->at,
        .message = remark->message,
    };
}
