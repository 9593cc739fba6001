#include "admission/match.h"

static Match match_of(bool truth) {
    return truth ? MATCH_YES : MATCH_NO;
}

static Match match_not(Match match) {
    return MATCH_YES - match;
}

static bool lists(const Node *list, const char *text) {
    vec_each (item, node_items(list))
        if (str_eq(node_text(item), text))
            return true;
    return false;
}

static bool lists_or_all(const Node *rule, const char *key, const char *text) {
    const Node *list = node_get(rule, key);
    return lists(list, text) || lists(list, "*");
}

/* An entry is RESOURCE or RESOURCE/SUBRESOURCE, and a star for the latter covers none as well. */
static bool names_resource(const Node *rule, const char *resource) {
    vec_each (item, node_items(node_get(rule, "resources"))) {
        const char *entry = node_str(item, "");
        const char *rest = *entry == '*' ? entry + 1 : str_after(entry, resource);
        if (rest && (!*rest || str_eq(rest, "/*")))
            return true;
    }
    return false;
}

/* The server would convert the object to a version that the rule names, and custody cannot. */
static Match match_rule(const Node *rule, const RequestHead *head, bool exact) {
    Identity id = head->object->id;
    if (!lists_or_all(rule, "apiGroups", id.group) || !names_resource(rule, head->resource) ||
        !lists_or_all(rule, "operations", operation_names[head->operation]) ||
        str_eq(node_str(rule, "scope"), *id.namespace ? "Cluster" : "Namespaced"))
        return MATCH_NO;
    Match match = lists_or_all(rule, "apiVersions", head->version) ? MATCH_YES
                  : exact                                          ? MATCH_NO
                                                                   : MATCH_MAYBE;
    const Node *names = node_get(rule, "resourceNames");
    if (!node_items(names)->len)
        return match;
    return match_both(match, head->object->marks & MARK_NAME_UNKNOWN ? MATCH_MAYBE
                                                                     : match_of(lists(names, id.name)));
}

Match match_rules(const Node *rules, const RequestHead *head, bool exact) {
    Match best = MATCH_NO;
    vec_each (rule, node_items(rules)) {
        Match match = match_rule(rule, head, exact);
        best = match > best ? match : best;
    }
    return best;
}

Match match_resources(const Node *resources, const RequestHead *head) {
    bool exact = str_eq(node_str(resources, "matchPolicy"), "Exact");
    const Node *rules = node_get(resources, "resourceRules");
    return match_both(node_items(rules)->len ? match_rules(rules, head, exact) : MATCH_YES,
                      match_not(match_rules(node_get(resources, "excludeResourceRules"), head, exact)));
}

bool selector_is_empty(const Node *selector) {
    return !node_fields(node_get(selector, "matchLabels"))->len &&
           !node_items(node_get(selector, "matchExpressions"))->len;
}

/* A string, unknown or absent. */
static CelValue label_of(const AdmittedObject *object, const char *key) {
    const Node *labels = node_at(object->manifest, "metadata.labels"), *label = node_get(labels, key);
    ObjectView view = object->view; /* a label is no line to blame */
    if (label)
        return cel_node(&view.cel, label);
    bool open = labels && (!node_is(labels, NODE_MAP) || (labels->marks & (NODE_OPEN | NODE_UNKNOWN)));
    vec_each (field, node_fields(labels))
        open |= view.cel.is_unknown(&view.cel, field.key);
    return open ? cel_unknown() : cel_absent();
}

/* `values` is a list, or one string. */
static Match label_is(CelValue label, const Node *values) {
    if (label.kind != CEL_STRING)
        return label.kind == CEL_ABSENT ? MATCH_NO : MATCH_MAYBE;
    return match_of(str_eq(node_text(values), label.text.data) || lists(values, label.text.data));
}

static Match match_requirement(const Node *requirement, const AdmittedObject *object) {
    CelValue label = label_of(object, node_str(requirement, "key"));
    const char *name = node_str(requirement, "operator");
    Match is_in = label_is(label, node_get(requirement, "values"));
    Match exists =
        label.kind == CEL_UNKNOWN && !label.present ? MATCH_MAYBE : match_of(label.kind != CEL_ABSENT);
    const Match by_operator[] = {MATCH_MAYBE, is_in, match_not(is_in), exists, match_not(exists)};
    return by_operator[1 + str_index(name, WORDS("In", "NotIn", "Exists", "DoesNotExist"))];
}

Match match_selector(const Node *selector, const AdmittedObject *object) {
    Match match = MATCH_YES;
    vec_each (field, node_fields(node_get(selector, "matchLabels")))
        match = match_both(match, label_is(label_of(object, field.key), field.value));
    vec_each (requirement, node_items(node_get(selector, "matchExpressions")))
        match = match_both(match, match_requirement(requirement, object));
    return match;
}
