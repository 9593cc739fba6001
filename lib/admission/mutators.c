/* What may change an object before the policies see it. custody runs none of these, so a denial of such an
 * object is in doubt. */
#include "admission/review.h"

static bool mentions(const Node *node, const char *text) {
    vec_each (item, node_items(node))
        if (mentions(item, text))
            return true;
    vec_each (field, node_fields(node))
        if (str_eq(field.key, text) || mentions(field.value, text))
            return true;
    return node_text(node) &&
           (str_eq(node->text, text) ||
            (str_ends(node->text, text) && node->text[strlen(node->text) - strlen(text) - 1] == '/'));
}

static bool webhook_matches(Reviewing *reviewing, const Object *configuration) {
    vec_each (webhook, node_items(node_get(object_manifest(configuration), "webhooks")))
        if (match_rules(node_get(webhook, "rules"), &reviewing->head, false) != MATCH_NO &&
            review_match_selectors(reviewing, webhook) != MATCH_NO)
            return true;
    return false;
}

static bool mutating_policy_matches(Reviewing *reviewing, const Object *policy) {
    const Node *constraints = node_at(object_manifest(policy), "spec.matchConstraints");
    return match_resources(constraints, &reviewing->head) != MATCH_NO &&
           review_match_selectors(reviewing, constraints) != MATCH_NO;
}

static bool names_kind(Reviewing *reviewing, const Object *mutator) {
    return mentions(object_manifest(mutator), reviewing->head.object->id.kind);
}

/* Kyverno extends a rule for Pods to whatever has a pod template. */
static bool kyverno_mutates(Reviewing *reviewing, const Object *policy) {
    vec_each (rule, node_items(node_at(object_manifest(policy), "spec.rules")))
        if (node_get(rule, "mutate") &&
            (mentions(node_get(rule, "match"), reviewing->head.object->id.kind) ||
             mentions(node_get(rule, "match"), "*") ||
             (mentions(node_get(rule, "match"), "Pod") &&
              words_contain(WORDS("apps", "batch"), reviewing->head.object->id.group))))
            return true;
    return false;
}

static bool limits_namespace(Reviewing *reviewing, const Object *range) {
    Identity id = reviewing->head.object->id;
    return identity_is(id, "", "Pod") && str_eq(id.namespace, range->id.namespace);
}

/* Kyverno and Gatekeeper register their webhooks at run time, so git shows only their policies. */
const Object *review_find_mutator(Reviewing *reviewing) {
    static const struct {
        const char *group, *kind;
        bool (*matches)(Reviewing *reviewing, const Object *mutator);
    } kinds[] = {
        {GROUP_ADMISSION, "MutatingWebhookConfiguration", webhook_matches},
        {GROUP_ADMISSION, "MutatingAdmissionPolicy", mutating_policy_matches},
        {"policies.kyverno.io", "MutatingPolicy", mutating_policy_matches},
        {"kyverno.io", "ClusterPolicy", kyverno_mutates},
        {"kyverno.io", "Policy", kyverno_mutates},
        {"mutations.gatekeeper.sh", "Assign", names_kind},
        {"mutations.gatekeeper.sh", "AssignImage", names_kind},
        {"mutations.gatekeeper.sh", "AssignMetadata", names_kind},
        {"mutations.gatekeeper.sh", "ModifySet", names_kind},
        {"", "LimitRange", limits_namespace},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const Map *mutators = admission_objects(reviewing->admission, kinds[i].group, kinds[i].kind);
        vec_each (entry, mutators) {
            const Object *mutator = ((const OwnedObjects *)entry.value)->items[0].object;
            if (kinds[i].matches(reviewing, mutator))
                return mutator;
        }
    }
    return NULL;
}
