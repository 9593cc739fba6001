#include "model/labels.h"

static bool meets(const Node *requirement, const Node *labels) {
    const Node *label = node_get(labels, node_str(requirement, "key"));
    const char *operation = node_str(requirement, "operator");
    bool listed = false;
    vec_each (value, node_items(node_get(requirement, "values")))
        listed |= label && str_eq(node_str(value, ""), node_str(label, ""));
    return (str_eq(operation, "In") && listed) || (str_eq(operation, "NotIn") && !listed) ||
           (str_eq(operation, "Exists") && label) || (str_eq(operation, "DoesNotExist") && !label);
}

bool labels_match(const Node *selector, const Node *labels) {
    vec_each (wanted, node_fields(node_get(selector, "matchLabels"))) {
        const Node *label = node_get(labels, wanted.key);
        if (!label || !str_eq(node_str(label, ""), node_str(wanted.value, "")))
            return false;
    }
    vec_each (requirement, node_items(node_get(selector, "matchExpressions")))
        if (!meets(requirement, labels))
            return false;
    return true;
}
