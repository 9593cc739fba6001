/* A finding: what will happen, why, where, and how to do it safely. Findings are data, not
 * operational errors. Their texts hold pushed content unescaped, and never a Secret's value. */
#pragma once

#include "model/identity.h"
#include "model/rule.h"

typedef struct {
    Rule rule;
    const char *check; /* the name of the admin's check, for RULE_CHECK */
    Severity severity; /* the rule's default for this case, until policy is applied */
    /* Tells it from others of its rule, cluster and object, whatever its line. A finding that
     * the live side has too is old and is dropped. May be NULL. */
    const char *key;
    const char *cluster;    /* may be NULL */
    const char *owner;      /* may be NULL */
    const Identity *object; /* may be NULL */
    Location at;
    const char *was; /* the file that held it before, if another */

    const char *message; /* one line: what will happen */
    const char *why;     /* full sentences, which the report wraps; may be NULL */
    Strings details;     /* one line each: what dies with it, a chain of includes, a diff */
    const char *fix;     /* one lower-case sentence, which the report wraps */
    Strings fix_lines;   /* what to paste, printed as they are below the fix */

    /* Findings of one rule with the same phrase are summarised together when there are many:
     * "moved from a/b to c/d would be deleted". May be NULL. */
    const char *group;
    const char *allowed_by; /* the allowance that let this error pass, or NULL */
    bool is_protected; /* it loses an object of policy.protect, so no setting makes it less than an error */
    bool audited;      /* its cluster is in audit mode, though its ref is not */
} Finding;

typedef VEC(Finding) Findings;

/* The name of its rule, or of its check. */
static inline const char *finding_rule(const Finding *finding) {
    return finding->check ? finding->check : rule_names[finding->rule];
}

static inline bool finding_blocks(const Finding *finding) {
    return finding->severity == SEVERITY_ERROR && !finding->allowed_by && !finding->audited;
}
