/* The one table of rules. docs/rules/ has a page for each. */
#pragma once

#include <stdbool.h>

typedef enum { SEVERITY_OFF, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

typedef enum {
    RULE_YAML,
    RULE_AMBIGUOUS_YAML,
    RULE_BUILD,
    RULE_SUBSTITUTION,
    RULE_SCHEMA,
    RULE_IMMUTABLE,
    RULE_UNSAFE_MOVE,
    RULE_STATEFUL_DELETE,
    RULE_MASS_DELETE,
    RULE_UNSETTLED,
    RULE_DUPLICATE_OWNER,
    RULE_ORPHAN,
    RULE_DEPENDENCY,
    RULE_NEVER_APPLIED,
    RULE_PLAINTEXT_SECRET,
    RULE_KPTFILE,
    RULE_KPT_UNRENDERED,
    RULE_LIMIT,
    RULE_REF,
    RULE_UNSEEN,
    RULE_ROOT,
    RULE_ADMISSION,
    RULE_CHECK, /* stands for all of the admin's own checks, each of which has a name */
    RULE_COUNT,
} Rule;

/* Indexed by Rule and by Severity, and NULL-terminated. */
extern const char *const rule_names[];
extern const char *const severity_names[];

/* No allowance lifts the two rules by which a push is refused unjudged. */
static inline bool rule_may_be_allowed(Rule rule) {
    return rule != RULE_LIMIT && rule != RULE_REF;
}

/* Whether a check could have this name. */
bool rule_name_is_valid(const char *name);

/* One line on when the rule fires. */
const char *rule_summary(Rule rule);
