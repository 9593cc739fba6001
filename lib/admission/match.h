/* Which requests a policy, a binding or a webhook is for. Private to lib/admission. */
#pragma once

#include "admission/admission.h"

/* In an order by which the least of several answers is their conjunction. */
typedef enum { MATCH_NO, MATCH_MAYBE, MATCH_YES } Match;

static inline Match match_both(Match a, Match b) {
    return a < b ? a : b;
}

/* What the rules of a policy look at. */
typedef struct {
    Operation operation;
    const Object *object;
    const char *version, *resource;
} RequestHead;

/* Whether any of a list of rules names the request. `exact`: another version of its kind does not count. */
Match match_rules(const Node *rules, const RequestHead *head, bool exact);
/* The same for the resourceRules and excludeResourceRules of a MatchResources. Without rules, it is for all.
 */
Match match_resources(const Node *resources, const RequestHead *head);

bool selector_is_empty(const Node *selector);
Match match_selector(const Node *selector, const AdmittedObject *object);
