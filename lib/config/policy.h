/* Which policy holds where.
 *
 * A cluster's own policy binds to the path of its root, which only the server's config can name. A
 * finding names the cluster that an object goes to, and a push can choose that name. So a finding is
 * under the policy of every cluster whose owners send objects there, and the strictest one decides. */
#pragma once

#include "config/config.h"
#include "model/allowance.h"
#include "model/change.h"

typedef VEC(const Policy *) Policies;

/* Returns the cluster's own policy, or else the top level's. `cluster` may be NULL. */
const Policy *config_policy(const Config *config, const Cluster *cluster);
/* Whether no cluster at all is enforced. */
bool config_only_audits(const Config *config);
/* Whether the daemon may hold a commit for the sake of this cluster, or of any if it is NULL. */
bool config_may_hold(const Config *config, const Cluster *cluster);
/* Returns a check of any cluster, or NULL. */
const PolicyCheck *config_check(Arena *arena, const Config *config, const char *name);
/* The names that findings can have: those of the rules, and of all clusters' checks. */
Strings config_rule_names(Arena *arena, const Config *config);
/* Fails, with the nearest name, unless `name` is a rule or a check. */
bool config_has_rule(Arena *arena, const Config *config, const char *name, Error *err);

/* The policies of the clusters that a ref may reach; never none. With no plan, that is all there are. With no
 * ref, it is all that the plan has. */
Policies policies_of_ref(Arena *arena, const Config *config, const Plan *plan, const char *ref);
/* The policies that a finding is under; never none. */
Policies policies_of_finding(Arena *arena, const Config *config, const Plan *plan, const char *ref,
                             const Finding *finding);

/* What policy makes of a finding. */
typedef struct {
    Severity severity;
    bool audited;
} Ruling;

/* Returns the strictest. */
Ruling policies_rule_on(const Policies *policies, const Finding *finding);
bool ruling_is_stricter(Ruling a, Ruling b);

/* Returns NULL if there is none of that name. */
const PolicyCheck *policy_check(const Policy *policy, const char *name);
/* Who may use the allowance. */
const Allowers *policy_allowers(const Policy *policy, const Allowance *allowance);
bool allowers_include(const Allowers *allowers, const char *who);

/* Whether a list of Kind or Kind.group has the identity's kind. */
bool kinds_include(const Strings *kinds, Identity id);
bool protect_pattern_matches(const ProtectPattern *pattern, Identity id);
/* Returns the first pattern of `protect` that matches, or NULL. */
const ProtectPattern *policy_protection(const Policy *policy, Identity id);
