#include "config/policy.h"

#include <fnmatch.h>
#include <strings.h>

#include "base/glob.h"
#include "base/path.h"

/* A discovered root is named by the push, even if it is spelt like a path of the config. */
const Policy *config_policy(const Config *config, const Cluster *cluster) {
    if (!cluster || !config->cluster_policies.len)
        return &config->policy;
    Arena *scratch = arena_new(NULL, "look-up");
    const char *root = cluster->discovered ? NULL : path_confine(scratch, cluster->root);
    const Policy *found = NULL;
    vec_each_ref (entry, &config->cluster_policies)
        if (!found && str_eq(entry->fleet, cluster->fleet) && (!entry->root || str_eq(entry->root, root)))
            found = &entry->policy;
    arena_free(scratch);
    return found ? found : &config->policy;
}

bool config_only_audits(const Config *config) {
    vec_each_ref (entry, &config->cluster_policies)
        if (!entry->policy.audit)
            return false;
    return config->policy.audit;
}

static bool may_hold(const Policy *policy) {
    return !policy->audit &&
           !(policy->rules[RULE_UNSETTLED].set && policy->rules[RULE_UNSETTLED].severity == SEVERITY_OFF);
}

bool config_may_hold(const Config *config, const Cluster *cluster) {
    vec_each_ref (entry, &config->cluster_policies)
        if (!cluster && may_hold(&entry->policy))
            return true;
    return may_hold(config_policy(config, cluster));
}

bool config_may_allow(const Config *config, Rule rule, const char *who) {
    return allowers_include(&config->policy.allow[rule], who);
}

static void add_policy(Arena *arena, Policies *policies, const Policy *policy) {
    vec_each (known, policies)
        if (known == policy)
            return;
    vec_push(arena, policies, policy);
}

static Policies all_policies(Arena *arena, const Config *config) {
    Policies policies = {0};
    vec_push(arena, &policies, &config->policy);
    vec_each_ref (entry, &config->cluster_policies)
        vec_push(arena, &policies, &entry->policy);
    return policies;
}

const PolicyCheck *config_check(Arena *arena, const Config *config, const char *name) {
    Policies policies = all_policies(arena, config);
    vec_each (policy, &policies)
        if (policy_check(policy, name))
            return policy_check(policy, name);
    return NULL;
}

Strings config_rule_names(Arena *arena, const Config *config) {
    Strings names = {0};
    for (Rule rule = 0; rule < RULE_COUNT; rule++)
        if (rule != RULE_CHECK)
            vec_push(arena, &names, rule_names[rule]);
    Policies policies = all_policies(arena, config);
    vec_each (policy, &policies)
        vec_each_ref (check, &policy->checks)
            strings_add(arena, &names, check->name);
    return names;
}

bool config_has_rule(Arena *arena, const Config *config, const char *name, Error *err) {
    Strings names = config_rule_names(arena, config);
    vec_push(arena, &names, NULL);
    return words_contain(names.items, name) ||
           fail_at(err, NOWHERE,
                   "'%s' is no rule; did you mean '%s'? An allowance is RULE[:OBJECT][@CLUSTER], and "
                   "`custody explain` lists the rules",
                   name, str_nearest(name, names.items));
}

static bool is_reached(const Plan *plan, const Cluster *cluster, const char *ref) {
    vec_each (pair, &plan->clusters)
        if (pair.before == cluster || pair.after == cluster)
            return true;
    return !ref || !cluster->source_ref || str_eq(cluster->source_ref, ref);
}

Policies policies_of_ref(Arena *arena, const Config *config, const Plan *plan, const char *ref) {
    Policies policies = {0};
    for (int side = 0; plan && side < 2; side++)
        vec_each (cluster, &(side ? plan->after : plan->before)->clusters)
            if (is_reached(plan, cluster, ref))
                add_policy(arena, &policies, config_policy(config, cluster));
    return policies.len ? policies : all_policies(arena, config);
}

static bool sends_to(const Cluster *cluster, const char *target) {
    if (str_eq(cluster->name, target))
        return true;
    vec_each (owner, &cluster->owners)
        if (str_eq(owner->target, target))
            return true;
    return false;
}

Policies policies_of_finding(Arena *arena, const Config *config, const Plan *plan, const char *ref,
                             const Finding *finding) {
    if (!config->cluster_policies.len)
        return all_policies(arena, config);
    Policies policies = {0};
    for (int side = 0; plan && finding->cluster && side < 2; side++)
        vec_each (cluster, &(side ? plan->after : plan->before)->clusters)
            if (sends_to(cluster, finding->cluster))
                add_policy(arena, &policies, config_policy(config, cluster));
    return policies.len ? policies : policies_of_ref(arena, config, plan, ref);
}

static Severity severity_under(const Policy *policy, const Finding *finding) {
    const PolicyCheck *check = policy_check(policy, finding->check);
    if (check)
        return check->severity;
    if (finding->is_protected)
        return SEVERITY_ERROR;
    return policy->rules[finding->rule].set ? policy->rules[finding->rule].severity : finding->severity;
}

static int strictness(Ruling ruling) {
    return 2 * (int)ruling.severity + !ruling.audited;
}

bool ruling_is_stricter(Ruling a, Ruling b) {
    return strictness(a) > strictness(b);
}

Ruling policies_rule_on(const Policies *policies, const Finding *finding) {
    Ruling strictest = {SEVERITY_OFF, true};
    vec_each (policy, policies) {
        Ruling ruling = {severity_under(policy, finding), policy->audit || finding->audited};
        if (ruling_is_stricter(ruling, strictest))
            strictest = ruling;
    }
    return strictest;
}

const PolicyCheck *policy_check(const Policy *policy, const char *name) {
    vec_each_ref (check, &policy->checks)
        if (str_eq(check->name, name))
            return check;
    return NULL;
}

const Allowers *policy_allowers(const Policy *policy, const Allowance *allowance) {
    const PolicyCheck *check = policy_check(policy, allowance->check);
    return check ? &check->allow : &policy->allow[allowance->rule];
}

bool allowers_include(const Allowers *allowers, const char *who) {
    return !allowers->restricted || strings_contain(&allowers->pushers, who);
}

bool kinds_include(const Strings *kinds, Identity id) {
    size_t len = strlen(id.kind);
    vec_each (entry, kinds)
        if (strncasecmp(entry, id.kind, len) == 0 &&
            (!entry[len] || (entry[len] == '.' && str_eq(entry + len + 1, id.group))))
            return true;
    return false;
}

bool protect_pattern_matches(const ProtectPattern *pattern, Identity id) {
    const ObjectName *globs = &pattern->globs;
    return glob_matches(globs->name, id.name) && fnmatch(globs->kind, id.kind, FNM_CASEFOLD) == 0 &&
           (!globs->group || glob_matches(globs->group, id.group)) &&
           (!globs->namespace || glob_matches(globs->namespace, id.namespace));
}

const ProtectPattern *policy_protection(const Policy *policy, Identity id) {
    vec_each_ref (pattern, &policy->protect)
        if (protect_pattern_matches(pattern, id))
            return pattern;
    return NULL;
}
