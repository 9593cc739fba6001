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
