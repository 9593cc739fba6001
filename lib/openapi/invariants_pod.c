/* The invariants of pods, and of the workloads that make them. */
#include "openapi/invariants.h"
#include "syntax/quantity.h"

enum { DEFAULT_PROGRESS_DEADLINE = 600, LONGEST_JOB_NAME = 63 };

/* Each quantity under `upper` is at least the one of the same name under `lower`. */
static void require_order(SchemaWalk *walk, const SchemaPlace *place, const char *lower, const char *upper) {
    SchemaPlace lows = place_of_key(walk, place, lower), highs = place_of_key(walk, place, upper);
    vec_each_ref (field, node_fields(highs.node)) {
        SchemaPlace high = place_of_field(walk, &highs, field), low = place_of_key(walk, &lows, field->key);
        require_at_least(walk, &high, &low);
    }
}

static bool can_overcommit(const char *resource) {
    return !str_starts(resource, "hugepages-") &&
           (!strchr(resource, '/') || strstr(resource, "kubernetes.io/"));
}

void invariant_resources(SchemaWalk *walk, const SchemaPlace *place) {
    require_order(walk, place, "requests", "limits");
    SchemaPlace requests = place_of_key(walk, place, "requests");
    const Node *limits = node_get(place->node, "limits");
    bool limits_known = !holds_opaque(walk, limits);
    vec_each_ref (field, node_fields(requests.node)) {
        double request, limit;
        if (can_overcommit(field->key) || !quantity_of(field->value, &request) || !limits_known)
            continue;
        const Node *written = node_get(limits, field->key);
        SchemaPlace entry = place_of_field(walk, &requests, field);
        if (!written || (quantity_of(written, &limit) && quantity_compare(request, limit) < 0))
            complain(walk, &entry, "give it the same value under limits", "needs an equal limit");
    }
}

void invariant_limit_range(SchemaWalk *walk, const SchemaPlace *place) {
    static const char *const rising[] = {"min", "defaultRequest", "default", "max"};
    for (size_t low = 0; low < COUNT_OF(rising); low++) {
        for (size_t high = low + 1; high < COUNT_OF(rising); high++)
            require_order(walk, place, rising[low], rising[high]);
    }
}

void invariant_privileges(SchemaWalk *walk, const SchemaPlace *place) {
    SchemaPlace escalation = place_of_key(walk, place, "allowPrivilegeEscalation");
    if (!node_is(escalation.node, NODE_BOOL) || node_true(escalation.node, ""))
        return;
    bool privileged = node_true(place->node, "privileged");
    vec_each (capability, node_items(node_at(place->node, "capabilities.add")))
        privileged |= str_eq(node_text(capability), "CAP_SYS_ADMIN");
    if (privileged)
        complain(walk, &escalation, "remove it, or the privilege",
                 "may not be false in a container that is privileged or has CAP_SYS_ADMIN");
}

/* Adds to the scratch keys the name of each entry. False if git does not know them all. */
static bool add_names(SchemaWalk *walk, const Node *list, const char *path) {
    bool known = node_is_nil(list) || node_is(list, NODE_LIST);
    vec_each (entry, node_items(list)) {
        const Node *name = node_at(entry, path);
        known &= is_string(name) && !is_opaque(walk, name);
        keys_add(walk->scratch, node_str(name, ""));
    }
    return known;
}

/* Complains of each entry of `list` whose name is, or is not, among the scratch keys. */
static void check_names(SchemaWalk *walk, const SchemaPlace *list, bool wanted, const char *complaint,
                        const char *fix) {
    for (size_t i = 0; i < node_items(list->node)->len; i++) {
        SchemaPlace entry = place_of_item(walk, list, i), name = place_of_key(walk, &entry, "name");
        if (is_string(name.node) && !is_unset(walk, &name) && !is_opaque(walk, name.node) &&
            keys_contain(walk->scratch, name.node->text) != wanted)
            complain(walk, &name, fix, "%s: %s", complaint, shown(walk, name.node));
    }
}

static void each_container(SchemaWalk *walk, const SchemaPlace *pod,
                           void (*check)(SchemaWalk *, const SchemaPlace *container)) {
    for (const char *const *key = WORDS("containers", "initContainers"); *key; key++) {
        SchemaPlace containers = place_of_key(walk, pod, *key);
        for (size_t i = 0; i < node_items(containers.node)->len; i++) {
            SchemaPlace container = place_of_item(walk, &containers, i);
            check(walk, &container);
        }
    }
}

static void check_mounts(SchemaWalk *walk, const SchemaPlace *container) {
    for (const char *const *key = WORDS("volumeMounts", "volumeDevices"); *key; key++) {
        SchemaPlace mounts = place_of_key(walk, container, *key);
        check_names(walk, &mounts, true, "names no volume of the pod",
                    "add the volume under the pod's volumes, or correct the name");
    }
}

static void check_host_ports(SchemaWalk *walk, const SchemaPlace *container) {
    SchemaPlace ports = place_of_key(walk, container, "ports");
    for (size_t i = 0; i < node_items(ports.node)->len; i++) {
        SchemaPlace port = place_of_item(walk, &ports, i), host = place_of_key(walk, &port, "hostPort");
        int64_t outer, inner;
        if (node_int(host.node, &outer) && node_int(node_get(port.node, "containerPort"), &inner) && outer &&
            outer != inner)
            complain(walk, &host, "make the two equal", "must equal containerPort under hostNetwork");
    }
}

/* Only a sidecar may be probed. */
static void check_init_container(SchemaWalk *walk, const SchemaPlace *container) {
    if (node_text(node_get(container->node, "restartPolicy")))
        return;
    vec_each_ref (field, node_fields(container->node)) {
        SchemaPlace hook = place_of_field(walk, container, field);
        if (node_is(hook.node, NODE_MAP) &&
            words_contain(WORDS("lifecycle", "livenessProbe", "readinessProbe", "startupProbe"), field->key))
            complain(walk, &hook, "remove it, or make this a sidecar with restartPolicy: Always",
                     "may not be set in an init container");
    }
}

void invariant_pod(SchemaWalk *walk, const SchemaPlace *place) {
    /* A StatefulSet's claim templates are volumes too. */
    const SchemaPlace *workload = place->parent->parent;
    const Node *claims = workload ? node_get(workload->node, "volumeClaimTemplates") : NULL;
    keys_clear(walk->scratch);
    if (add_names(walk, node_get(place->node, "volumes"), "name") &&
        add_names(walk, claims, "metadata.name")) {
        keys_sort(walk->scratch);
        each_container(walk, place, check_mounts);
    }

    SchemaPlace inits = place_of_key(walk, place, "initContainers");
    keys_clear(walk->scratch);
    add_names(walk, node_get(place->node, "containers"), "name");
    keys_sort(walk->scratch);
    check_names(walk, &inits, false, "is also a container's name", "rename one of the two");
    for (size_t i = 0; i < node_items(inits.node)->len; i++) {
        SchemaPlace container = place_of_item(walk, &inits, i);
        check_init_container(walk, &container);
    }

    if (node_true(place->node, "hostNetwork"))
        each_container(walk, place, check_host_ports);
    if (node_true(place->node, "hostPID") && node_true(place->node, "shareProcessNamespace"))
        complain(walk, place, "remove one of the two", "may not have both hostPID and shareProcessNamespace");
}

static bool satisfies(const Node *labels, const Node *requirement) {
    const char *test = node_str(requirement, "operator");
    const Node *label = node_get(labels, node_str(requirement, "key"));
    bool listed = false;
    vec_each (value, node_items(node_get(requirement, "values")))
        listed |= label && str_eq(node_str(value, ""), node_str(label, ""));
    if (str_eq(test, "In") || str_eq(test, "NotIn"))
        return listed == str_eq(test, "In");
    return label ? !str_eq(test, "DoesNotExist") : !str_eq(test, "Exists");
}

static void check_selector(SchemaWalk *walk, const SchemaPlace *spec) {
    static const char fix[] = "give the template the labels that the selector asks for";
    SchemaPlace selector = place_of_key(walk, spec, "selector");
    const Node *labels = node_at(spec->node, "template.metadata.labels");
    if (!node_is(selector.node, NODE_MAP) || !node_is(node_get(spec->node, "template"), NODE_MAP) ||
        is_opaque(walk, node_at(spec->node, "template.metadata")) || is_opaque(walk, labels))
        return;
    bool labels_known = !holds_opaque(walk, labels);
    SchemaPlace wanted = place_of_key(walk, &selector, "matchLabels");
    vec_each_ref (field, node_fields(wanted.node)) {
        SchemaPlace entry = place_of_field(walk, &wanted, field);
        const Node *label = node_get(labels, field->key);
        if (label ? is_opaque(walk, label) || is_opaque(walk, field->value) ||
                        str_eq(node_str(label, ""), node_str(field->value, ""))
                  : has_opaque_keys(walk, labels) || text_is_opaque(walk, field->key))
            continue;
        complain(walk, &entry, fix, "does not match the template's labels, which %s",
                 label ? str_format(walk->arena, "have %s", shown(walk, label)) : "lack it");
    }
    SchemaPlace requirements = place_of_key(walk, &selector, "matchExpressions");
    for (size_t i = 0; labels_known && i < node_items(requirements.node)->len; i++) {
        SchemaPlace requirement = place_of_item(walk, &requirements, i);
        if (!holds_opaque(walk, requirement.node) && !satisfies(labels, requirement.node))
            complain(walk, &requirement, fix, "does not match the template's labels");
    }
}

void invariant_workload(SchemaWalk *walk, const SchemaPlace *place) {
    SchemaPlace selector = place_of_key(walk, place, "selector");
    SchemaPlace labels = place_of_key(walk, &selector, "matchLabels");
    SchemaPlace requirements = place_of_key(walk, &selector, "matchExpressions");
    if (node_is(selector.node, NODE_MAP) && is_unset(walk, &labels) && is_unset(walk, &requirements))
        complain_missing(walk, &labels);
    check_selector(walk, place);
}

void invariant_job(SchemaWalk *walk, const SchemaPlace *place) {
    SchemaPlace selector = place_of_key(walk, place, "selector");
    if (!node_true(place->node, "manualSelector")) {
        /* The name becomes a label of its pods. */
        SchemaPlace name = place_at(walk, place->parent, "metadata.name");
        if (strlen(node_str(name.node, "")) > LONGEST_JOB_NAME && !is_opaque(walk, name.node))
            complain(walk, &name, "shorten it", "must have at most %d characters", LONGEST_JOB_NAME);
        return;
    }
    if (is_unset(walk, &selector))
        complain_missing(walk, &selector);
    check_selector(walk, place);
}

/* Whether a number or percentage of pods is none. Not if it is unknown. */
static bool is_none(const Node *amount) {
    return words_contain(WORDS("0", "0%"), node_str(amount, ""));
}

void invariant_deployment(SchemaWalk *walk, const SchemaPlace *place) {
    SchemaPlace rolling = place_at(walk, place, "strategy.rollingUpdate");
    if (is_none(node_get(rolling.node, "maxSurge")) && is_none(node_get(rolling.node, "maxUnavailable")))
        complain(walk, &rolling, "raise one of them", "may not have both maxSurge and maxUnavailable 0");

    SchemaPlace deadline = place_of_key(walk, place, "progressDeadlineSeconds");
    int64_t seconds = DEFAULT_PROGRESS_DEADLINE, ready = 0;
    node_int(node_get(place->node, "minReadySeconds"), &ready);
    if ((node_is_nil(deadline.node) || node_int(deadline.node, &seconds)) && seconds <= ready)
        complain(walk, &deadline, "raise it", "must be more than minReadySeconds");
}

void invariant_daemon_set_strategy(SchemaWalk *walk, const SchemaPlace *place) {
    SchemaPlace rolling = place_of_key(walk, place, "rollingUpdate");
    const Node *surge = node_get(rolling.node, "maxSurge");
    if (holds_opaque(walk, place->node) || str_eq(node_str(place->node, "type"), "OnDelete"))
        return;
    if ((node_is_nil(surge) || is_none(surge)) == is_none(node_get(rolling.node, "maxUnavailable")))
        complain(walk, &rolling, "set one of them to 0 and the other above; maxUnavailable defaults to 1",
                 "needs exactly one of maxSurge and maxUnavailable to be 0");
}

void invariant_autoscaler(SchemaWalk *walk, const SchemaPlace *place) {
    SchemaPlace most = place_of_key(walk, place, "maxReplicas"),
                least = place_of_key(walk, place, "minReplicas");
    require_at_least(walk, &most, &least);
}
