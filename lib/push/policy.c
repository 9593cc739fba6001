#include "push/policy.h"

#include "config/policy.h"
#include "ledger/clusters.h"
#include "ledger/grants.h"

bool policy_read(Arena *arena, Verdict *verdict, const char *text, AllowanceVia via, Allowance *allowance) {
    Error err = error_in(arena);
    bool ok = allowance_parse(arena, text, via, allowance, &err);
    if (!ok)
        vec_push(arena, &verdict->notes, err.message);
    return ok;
}

bool policy_offer_grants(Arena *arena, Ledger *ledger, const char *pusher, Verdict *verdict, Error *err) {
    Allowances grants = {0};
    if (verdict->findings.len && !ledger_grants(arena, ledger, pusher, clock_now(), &grants, err))
        return false;
    vec_append(arena, &verdict->allowances, &grants);
    return ledger_translate_allowances(arena, ledger, verdict, err);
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

static const char *not_permitted(Arena *arena, const Allowers *allowers, const Allowance *allowance,
                                 const char *giver, const char *who) {
    const char *others = allowers->pushers.len
                             ? str_format(arena, "only %s", str_join(arena, &allowers->pushers, ", "))
                             : "nobody";
    const char *refusal =
        str_format(arena, "%s may not allow %s; %s can", giver, allowance_rule(allowance), others);
    if (str_eq(giver, who) || !allowance->commit)
        return refusal;
    return str_format(arena, "the trailer of %.10s was first pushed by %s, and %s", allowance->commit, giver,
                      refusal);
}

static const char *reason_wanted(Arena *arena, const Allowance *allowance) {
    static const char *const ways[] = {[VIA_PUSH_OPTION] = "add -o custody.reason=TEXT",
                                       [VIA_TRAILER] = "add the trailer Custody-Reason: TEXT beside it",
                                       [VIA_GRANT] = "grant it again with --reason TEXT"};
    return str_format(arena, "the allowance %s gives no reason, and the policy requires one; %s",
                      allowance->text, ways[allowance->via]);
}

/* Why the allowance cannot be used, or NULL. Who may grant one was checked when it was granted. */
static const char *objection(Arena *arena, const Config *config, const char *who, const Allowance *allowance,
                             const Verdict *verdict) {
    Error err = error_in(arena);
    if (allowance->via != VIA_GRANT && allowance->check &&
        !config_has_rule(arena, config, allowance->check, &err))
        return err.message;
    Strings clusters = allowance_clusters(arena, allowance, &verdict->findings);
    Policies policies = policies_concerned(arena, config, verdict, allowance);
    vec_each (policy, &policies) {
        const Allowers *allowers = policy_allowers(policy, allowance);
        vec_each (giver, &allowance->givers)
            if (allowance->via != VIA_GRANT && !allowers_include(allowers, giver))
                return not_permitted(arena, allowers, allowance, giver, who);
        if (policy->require_reason && !allowance->reason && (allowance->via != VIA_GRANT || clusters.len))
            return reason_wanted(arena, allowance);
    }
    if (!allowance->cluster && clusters.len > 1)
        return str_format(arena,
                          "the allowance %s matches in several clusters (%s); add @CLUSTER, or @* for all",
                          allowance->text, str_join(arena, &clusters, ", "));
    return NULL;
}

size_t policy_spend(Arena *arena, const Allowance *allowance, Findings *findings) {
    size_t uses = 0;
    if (!allowance->cluster && allowance_clusters(arena, allowance, findings).len > 1)
        return 0;
    vec_each_ref (finding, findings)
        if (finding_blocks(finding) && allowance_matches(allowance, finding)) {
            finding->allowed_by = allowance->text;
            uses++;
        }
    return uses;
}

bool policy_may_require_reason(Arena *arena, const Config *config) {
    Policies policies = policies_of_ref(arena, config, NULL, NULL);
    vec_each (policy, &policies)
        if (policy->require_reason)
            return true;
    return false;
}

static bool requires_reason(Arena *arena, const Config *config, const Verdict *verdict) {
    vec_each_ref (finding, &verdict->findings) {
        Policies policies =
            finding_blocks(finding) ? policies_for(arena, config, verdict, finding) : (Policies){0};
        vec_each (policy, &policies)
            if (policy->require_reason)
                return true;
    }
    return false;
}

void policy_decide(Arena *arena, const Config *config, const char *who, Verdict *verdict) {
    bool all_audited = audits_whole_ref(arena, config, verdict);
    verdict->findings = with_severities(arena, config, verdict, all_audited);
    Allowances offered = verdict->allowances;
    verdict->allowances = (Allowances){0};
    Map said = {0}, idle = {0};
    vec_each (allowance, &offered) {
        if (allowance.givers.len == 0)
            vec_push(arena, &allowance.givers, str_or(who, UNKNOWN_PUSHER));
        const char *refusal = objection(arena, config, who, &allowance, verdict);
        if (refusal && map_add(arena, &said, refusal, NULL))
            vec_push(arena, &verdict->notes, refusal);
        if (refusal)
            continue;
        allowance.uses = policy_spend(arena, &allowance, &verdict->findings);
        /* One that matches only what others have let pass is not worth a word. */
        if (allowance.uses || (!allowance_matches_an_error(&allowance, &verdict->findings) &&
                               map_add(arena, &idle, allowance.text, NULL)))
            vec_push(arena, &verdict->allowances, allowance);
    }
    if (verdict->enforcement == REF_ENFORCED && all_audited)
        verdict->enforcement = REF_AUDITED;
    verdict->accepted = verdict->enforcement != REF_ENFORCED || !verdict_tally(verdict).errors;
    verdict->needs_reason = requires_reason(arena, config, verdict);
}
