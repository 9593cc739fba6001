#include "model/rule.h"

#include <ctype.h>
#include <string.h>

#define RULES(X)                                                                                             \
    X(RULE_YAML, "yaml", "a file that would be applied is not valid YAML")                                   \
    X(RULE_AMBIGUOUS_YAML, "ambiguous-yaml", "tools disagree on what a file says, or drop part of it")       \
    X(RULE_BUILD, "build", "a kustomization, a chart or a template does not build")                          \
    X(RULE_SUBSTITUTION, "substitution", "a postBuild variable is undefined, or stays as text")              \
    X(RULE_SCHEMA, "schema", "the API server would refuse an object")                                        \
    X(RULE_IMMUTABLE, "immutable", "an update changes an immutable field or shrinks a claim")                \
    X(RULE_UNSAFE_MOVE, "unsafe-move", "an object may be deleted on its way to a new owner")                 \
    X(RULE_STATEFUL_DELETE, "stateful-delete", "an object that holds data would or may be deleted")          \
    X(RULE_MASS_DELETE, "mass-delete", "an owner loses everything, or a push prunes over 100 objects")       \
    X(RULE_UNSETTLED, "unsettled", "a push relies on a protection that may not be applied yet")              \
    X(RULE_DUPLICATE_OWNER, "duplicate-owner", "two owners apply the same object")                           \
    X(RULE_ORPHAN, "orphan", "an object leaves git but stays in the cluster")                                \
    X(RULE_DEPENDENCY, "dependency", "a reference names something that is missing, or forms a cycle")        \
    X(RULE_NEVER_APPLIED, "never-applied", "a file of Kubernetes objects reaches no cluster")                \
    X(RULE_PLAINTEXT_SECRET, "plaintext-secret", "a Secret carries values that are not encrypted")           \
    X(RULE_KPTFILE, "kptfile", "a Kptfile or function config is invalid, or a dependency has drifted")       \
    X(RULE_KPT_UNRENDERED, "kpt-unrendered", "running a package's functions would change it")                \
    X(RULE_LIMIT, "limit", "a push is too large, too deeply nested or too slow to check")                    \
    X(RULE_REF, "ref", "a deploy branch is deleted, or a ref would hide what is pushed")                     \
    X(RULE_UNSEEN, "unseen", "a push affects an owner whose objects custody cannot see")                     \
    X(RULE_ROOT, "root", "custody has probably misread which source is this repository")                     \
    X(RULE_ADMISSION, "admission", "one of the cluster's admission policies would refuse a change")          \
    X(RULE_CHECK, "check", "a change fails one of the checks in the server's config")

#define NAME(rule, name, summary) [rule] = name,
#define SUMMARY(rule, name, summary) [rule] = summary,

const char *const rule_names[] = {RULES(NAME) NULL};
const char *const severity_names[] = {"off", "warning", "error", NULL};

const char *rule_summary(Rule rule) {
    static const char *const summaries[] = {RULES(SUMMARY)};
    return summaries[rule];
}

bool rule_name_is_valid(const char *name) {
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("-_.", *at))
            return false;
    return isalnum((unsigned char)*name);
}
