#include "push/policy.h"

#include "config/policy.h"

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

static Policies policies_for(Arena *arena, const Config *config, const Verdict *verdict,
                             const Finding *finding) {
    return policies_of_finding(arena, config, verdict->plan, verdict->ref, finding);
}

static bool audits_whole_ref(Arena *arena, const Config *config, const Verdict *verdict) {
    Policies policies = policies_of_ref(arena, config, verdict->plan, verdict->ref);
    vec_each (policy, &policies)
        if (!policy->audit)
            return false;
    return true;
}

/* Errors come first, and of those the ones that refuse; otherwise the checks' order stays. */
static Findings with_severities(Arena *arena, const Config *config, const Verdict *verdict,
                                bool all_audited) {
    Findings errors = {0}, audited = {0}, warnings = {0};
    vec_each (finding, &verdict->findings) {
        Policies policies = policies_for(arena, config, verdict, &finding);
        Ruling ruling = policies_rule_on(&policies, &finding);
        finding.severity = ruling.severity;
        finding.audited = ruling.audited && ruling.severity == SEVERITY_ERROR && !all_audited;
        if (finding.severity == SEVERITY_WARNING)
            vec_push(arena, &warnings, finding);
        else if (finding.audited)
            vec_push(arena, &audited, finding);
        else if (finding.severity == SEVERITY_ERROR)
            vec_push(arena, &errors, finding);
    }
    vec_append(arena, &errors, &audited);
    vec_append(arena, &errors, &warnings);
    return errors;
}

/* The policies that have a say on an allowance: those of the errors that it matches, or else the ref's. */
static Policies policies_concerned(Arena *arena, const Config *config, const Verdict *verdict,
                                   const Allowance *allowance) {
    Policies concerned = {0};
    vec_each_ref (finding, &verdict->findings) {
        if (finding->severity != SEVERITY_ERROR || !allowance_matches(allowance, finding))
            continue;
        Policies policies = policies_for(arena, config, verdict, finding);
        vec_append(arena, &concerned, &policies);
    }
    return concerned.len ? concerned : policies_of_ref(arena, config, verdict->plan, verdict->ref);
}

/* Why the allowance cannot be used, or NULL. Who may grant one was checked when it was granted. */
static const char *objection(Arena *arena, const Config *config, const char *who, const Allowance *allowance,
                             const Verdict *verdict) {
    Error err = error_in(arena);
    if (allowance->via != VIA_GRANT && allowance->check &&
        !config_has_rule(arena, config, allowance->check, &err))
        return err.message;
    Policies policies = policies_concerned(arena, config, verdict, allowance);
    vec_each (policy, &policies) {
        const Allowers *allowers = policy_allowers(policy, allowance);
        if (allowance->via != VIA_GRANT && !allowers_include(allowers, who))
            return str_format(arena, "%s may not allow %s; %s can", who, allowance_rule(allowance),
                              allowers->pushers.len
                                  ? str_format(arena, "only %s", str_join(arena, &allowers->pushers, ", "))
                                  : "nobody");
    }
    Strings clusters = allowance_clusters(arena, allowance, &verdict->findings);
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
    bool all_audited = audits_whole_ref(arena, config, verdict);
    verdict->findings = with_severities(arena, config, verdict, all_audited);
    Allowances offered = verdict->allowances;
    verdict->allowances = (Allowances){0};
    vec_each (allowance, &offered) {
        const char *refusal = objection(arena, config, who, &allowance, verdict);
        if (refusal)
            strings_add(arena, &verdict->notes, refusal);
        else if (spend(&allowance, &verdict->findings))
            vec_push(arena, &verdict->allowances, allowance);
    }
    if (verdict->enforcement == REF_ENFORCED && all_audited)
        verdict->enforcement = REF_AUDITED;
    verdict->accepted = verdict->enforcement != REF_ENFORCED || !verdict_tally(verdict).errors;
}
