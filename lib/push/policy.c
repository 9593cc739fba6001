#include "push/policy.h"

void policy_offer(Arena *arena, Verdict *verdict, const char *text, AllowanceVia via) {
    Error err = error_in(arena);
    Allowance allowance;
    if (!allowance_parse(arena, text, via, &allowance, &err)) {
        strings_add(arena, &verdict->notes, err.message);
        return;
    }
    vec_each_ref (offered, &verdict->allowances)
        if (str_eq(offered->text, allowance.text))
            return;
    vec_push(arena, &verdict->allowances, allowance);
}

/* Errors come first; otherwise the checks' order stays. */
static Findings with_severities(Arena *arena, const Policy *policy, const Findings *found) {
    Findings errors = {0}, warnings = {0};
    vec_each (finding, found) {
        if (policy->rules[finding.rule].set)
            finding.severity = policy->rules[finding.rule].severity;
        if (finding.severity == SEVERITY_ERROR)
            vec_push(arena, &errors, finding);
        else if (finding.severity == SEVERITY_WARNING)
            vec_push(arena, &warnings, finding);
    }
    vec_append(arena, &errors, &warnings);
    return errors;
}

/* Why the allowance cannot be used, or NULL. Who may grant one was checked when it was granted. */
static const char *objection(Arena *arena, const Config *config, const char *who, const Allowance *allowance,
                             const Findings *findings) {
    if (allowance->via != VIA_GRANT && !config_may_allow(config, allowance->rule, who)) {
        const Strings *allowed = &config->policy.allow[allowance->rule].pushers;
        return str_format(arena, "%s may not allow %s; %s can", who, rule_names[allowance->rule],
                          allowed->len ? str_format(arena, "only %s", str_join(arena, allowed, ", "))
                                       : "nobody");
    }
    Strings clusters = allowance_clusters(arena, allowance, findings);
    if (!allowance->cluster && clusters.len > 1)
        return str_format(arena,
                          "the allowance %s matches in several clusters (%s); add @CLUSTER, or @* for all",
                          allowance->text, str_join(arena, &clusters, ", "));
    return NULL;
}

/* False if it matches, but only findings that others have let pass. */
static bool spend(Allowance *allowance, Findings *findings) {
    bool matched = false;
    vec_each_ref (finding, findings) {
        if (!allowance_matches(allowance, finding) || finding->severity != SEVERITY_ERROR)
            continue;
        matched = true;
        if (!finding->allowed_by) {
            finding->allowed_by = allowance->text;
            allowance->uses++;
        }
    }
    return allowance->uses || !matched;
}

void policy_decide(Arena *arena, const Config *config, const char *who, Verdict *verdict) {
    verdict->findings = with_severities(arena, &config->policy, &verdict->findings);
    Allowances offered = verdict->allowances;
    verdict->allowances = (Allowances){0};
    vec_each (allowance, &offered) {
        const char *refusal = objection(arena, config, who, &allowance, &verdict->findings);
        if (refusal)
            strings_add(arena, &verdict->notes, refusal);
        else if (spend(&allowance, &verdict->findings))
            vec_push(arena, &verdict->allowances, allowance);
    }
    if (verdict->enforcement == REF_ENFORCED && config->policy.audit)
        verdict->enforcement = REF_AUDITED;
    verdict->accepted = verdict->enforcement != REF_ENFORCED || !verdict_tally(verdict).errors;
}
