#include "model/verdict.h"

const char *const enforcement_names[] = {"enforced", "audited", "advised", "ignored", NULL};

const Changes *verdict_changes(const Verdict *verdict) {
    static const Changes none;
    return verdict->plan ? &verdict->plan->changes : &none;
}

Tally verdict_tally(const Verdict *verdict) {
    Tally tally = {0};
    vec_each_ref (finding, &verdict->findings) {
        if (finding->allowed_by)
            tally.allowed++;
        else if (finding->audited)
            tally.audited++;
        else if (finding->severity == SEVERITY_ERROR)
            tally.errors++;
        else
            tally.warnings++;
    }
    vec_each_ref (change, verdict_changes(verdict))
        tally.changes[change->kind]++;
    return tally;
}

bool verdict_has_finding_like(const Verdict *verdict, const Finding *finding) {
    vec_each_ref (other, &verdict->findings)
        if (other->rule == finding->rule && str_eq(other->cluster, finding->cluster) &&
            (other->object && finding->object
                 ? identity_eq(*other->object, *finding->object)
                 : other->object == finding->object && str_eq(other->at.file, finding->at.file)))
            return true;
    return false;
}

const Allowance *verdict_allowance_of(const Verdict *verdict, const Finding *finding) {
    vec_each_ref (allowance, &verdict->allowances)
        if (finding->allowed_by && allowance->text == finding->allowed_by)
            return allowance;
    return NULL;
}
