/* Finds a cluster's bindings, and for each request the policies, Namespace and parameters that bear on it.
 * Nothing is compiled or given its defaults until a request needs it. */
#include "admission/admission.h"

#include "admission/defaults.h"
#include "admission/match.h"
#include "admission/policy.h"
#include "base/attempt.h"
#include "model/reconciler.h"
#include "openapi/validate.h"

enum { STEPS_PER_BINDING = 16 };

const char *const operation_names[] = {"CREATE", "UPDATE", "DELETE", NULL};

typedef struct {
    OwnedObject owned;
    const Node *spec;
    const CompiledPolicy *compiled;
} ClusterAdmissionPolicy;

typedef struct {
    OwnedObject owned;
    const Node *spec;
    ClusterAdmissionPolicy *policy;
    bool denies;
} PolicyBinding;

struct Admission {
    Arena *arena;
    Owners owners;
    AdmissionSchemas schemas;
    VEC(PolicyBinding) bindings;
    Map kinds;           /* of Maps of OwnedObjects by NAMESPACE/NAME, by KIND.GROUP */
    PointerMap admitted; /* of AdmittedObject, by Object: Namespaces and parameters */
    Map resources;       /* of plural names, by KIND.GROUP */
};

/* One request on its way through the bindings. */
typedef struct {
    Arena *arena, *scratch;
    Admission *admission;
    const AdmissionRequest *request;
    RequestHead head;
    AdmittedObject *object, *old, *namespace; /* made on demand; the first two stay NULL if there is none */
    Review review;
} Reviewing;

/* The cluster's objects. */

static void index_object(Arena *arena, Map *named, const Owner *owner, const Object *object) {
    if (object->marks & MARK_NOT_APPLIED)
        return;
    const char *key = str_concat(arena, WORDS(object->id.namespace, "/", object->id.name));
    OwnedObjects *copies = MAP_ENSURE(arena, named, key, OwnedObjects);
    vec_push(arena, copies, (OwnedObject){owner, object});
}

static const Map *objects_of_kind(Admission *admission, const char *group, const char *kind) {
    Arena *arena = admission->arena;
    const char *key = str_concat(arena, WORDS(kind, ".", group));
    Map *named = map_get(&admission->kinds, key);
    if (named)
        return named;
    named = MAP_ENSURE(arena, &admission->kinds, key, Map);
    vec_each (owner, &admission->owners) {
        attempt_steps(owner->inventory->objects.len);
        vec_each (object, &owner->inventory->objects)
            if (identity_is(object->id, group, kind))
                index_object(arena, named, owner, object);
    }
    return named;
}

/* NULL unless git tells what the live object is: its owners agree, and keep it as they have it. */
static const OwnedObject *certain_copy(const OwnedObjects *copies) {
    for (size_t i = 0; copies && i < copies->len; i++)
        if (!digest_eq(copies->items[i].object->digest, copies->items[0].object->digest) ||
            (copies->items[i].object->marks & MARK_CREATE_ONLY))
            return NULL;
    return copies ? &copies->items[0] : NULL;
}

static unsigned flags_of(const Admission *admission, OwnedObject owned) {
    return admission->schemas.flags(owned.owner, owned.object);
}

static AdmittedObject *admit(Arena *arena, const Admission *admission, OwnedObject owned, bool is_live) {
    if (!owned.object)
        return NULL;
    AdmittedObject *admitted = NEW(arena, AdmittedObject);
    admitted->view = object_view(flags_of(admission, owned), owned.object->id);
    admitted->manifest = node_clone(arena, object_manifest(owned.object));
    admission_open_unknown(arena, node_get(admitted->manifest, "metadata"), "labels");
    admission_open_unknown(arena, node_get(admitted->manifest, "metadata"), "annotations");
    if (owned.owner->reconciler->label)
        owned.owner->reconciler->label(arena, owned.owner, admitted->manifest);
    if (owned.owner->reconciler->label_request)
        owned.owner->reconciler->label_request(arena, owned.owner, owned.object, admitted->manifest);
    admission_apply_defaults(arena, admission->schemas.schema(admission->schemas.context, owned),
                             owned.object->id, is_live, admitted->manifest);
    return admitted;
}

static AdmittedObject *admit_once(Admission *admission, OwnedObject owned) {
    AdmittedObject *admitted = pointer_map_get(&admission->admitted, owned.object);
    if (!admitted) {
        admitted = admit(admission->arena, admission, owned, true);
        pointer_map_put(admission->arena, &admission->admitted, owned.object, admitted);
    }
    return admitted;
}

static CelValue value_of(AdmittedObject *object) {
    return object ? object_view_value(&object->view, object->manifest) : cel_null();
}

/* Bindings. */

static bool has_action(const Node *spec, const char *action) {
    vec_each (item, node_items(node_get(spec, "validationActions")))
        if (str_eq(node_text(item), action))
            return true;
    return false;
}

static void add_binding(Admission *admission, Map *policies, OwnedObject owned) {
    Arena *arena = admission->arena;
    const Node *spec = node_get(object_manifest(owned.object), "spec");
    const char *key = str_concat(arena, WORDS("/", node_str(spec, "policyName")));
    const OwnedObjects *copies = map_get(objects_of_kind(admission, GROUP_ADMISSION, KIND_POLICY), key);
    if (!copies || !(has_action(spec, "Deny") || has_action(spec, "Warn")))
        return;
    ClusterAdmissionPolicy *policy = MAP_ENSURE(arena, policies, key, ClusterAdmissionPolicy);
    policy->owned = copies->items[0];
    policy->spec = node_get(object_manifest(policy->owned.object), "spec");
    vec_push(arena, &admission->bindings, (PolicyBinding){owned, spec, policy, has_action(spec, "Deny")});
}

Admission *admission_new(Arena *arena, Owners owners, AdmissionSchemas schemas) {
    Admission *admission = NEW(arena, Admission);
    *admission = (Admission){.arena = arena, .owners = owners, .schemas = schemas};
    Map policies = {0};
    const Map *bindings = objects_of_kind(admission, GROUP_ADMISSION, KIND_BINDING);
    vec_each (entry, bindings)
        add_binding(admission, &policies, ((const OwnedObjects *)entry.value)->items[0]);
    return admission->bindings.len ? admission : NULL;
}

static Identity parameter_kind(Arena *arena, const ClusterAdmissionPolicy *policy) {
    const Node *kind = node_get(policy->spec, "paramKind");
    return kind ? identity_of(arena, kind) : (Identity){0};
}

void admission_add_readers(Arena *arena, const Admission *admission, const Object *object, Map *names) {
    for (size_t i = 0; admission && i < admission->bindings.len; i++) {
        const PolicyBinding *binding = &admission->bindings.items[i];
        const Object *policy = binding->policy->owned.object;
        const char *parameter = node_str(binding->spec, "paramRef.name");
        if (identity_eq(object->id, policy->id) || identity_eq(object->id, binding->owned.object->id) ||
            (str_eq(node_str(binding->policy->spec, "paramKind.kind"), object->id.kind) &&
             (!*parameter || str_eq(parameter, object->id.name))))
            map_put(arena, names, policy->id.name, NULL);
    }
}

/* Requests. */

/* A wrong guess can only make a rule miss. */
static const char *guess_plural(Arena *arena, const char *kind) {
    const char *name = str_lower(arena, kind);
    size_t len = strlen(name);
    if (str_eq(name, "endpoints"))
        return name;
    if (len > 1 && name[len - 1] == 'y' && !strchr("aeiou", name[len - 2]))
        return str_format(arena, "%.*sies", (int)len - 1, name);
    bool hisses = str_ends(name, "s") || str_ends(name, "x") || str_ends(name, "ch") || str_ends(name, "sh");
    return str_concat(arena, WORDS(name, hisses ? "es" : "s"));
}

static const char *resource_of(Admission *admission, OwnedObject owned) {
    Arena *arena = admission->arena;
    Identity id = owned.object->id;
    const char *key = str_concat(arena, WORDS(id.kind, ".", id.group));
    const char *plural = map_get(&admission->resources, key);
    if (!plural) {
        plural = strchr(id.group, '.') ? admission->schemas.schema(admission->schemas.context, owned)->plural
                                       : NULL;
        plural = str_or(plural, guess_plural(arena, id.kind));
        map_put(arena, &admission->resources, key, plural);
    }
    return plural;
}

static void admit_objects(Reviewing *reviewing) {
    const AdmissionRequest *request = reviewing->request;
    if (reviewing->object || reviewing->old)
        return;
    reviewing->object =
        admit(reviewing->scratch, reviewing->admission, request->object, request->old.object != NULL);
    reviewing->old = admit(reviewing->scratch, reviewing->admission, request->old, true);
}

static Node *open_map(Arena *arena, Node *parent, const char *key) {
    Node *map = parent ? node_ensure_map(arena, parent, key) : node_new(arena, NODE_MAP, NOWHERE);
    map->marks |= NODE_OPEN;
    return map;
}

/* Of a Namespace that git does not hold, only the name is known. NULL for a cluster-scoped object. */
static AdmittedObject *namespace_of(Reviewing *reviewing) {
    Arena *arena = reviewing->scratch;
    const char *name = reviewing->head.object->id.namespace;
    if (reviewing->namespace || !*name)
        return reviewing->namespace;
    const OwnedObject *held = certain_copy(
        map_get(objects_of_kind(reviewing->admission, "", "Namespace"), str_concat(arena, WORDS("/", name))));
    if (held)
        return reviewing->namespace = admit_once(reviewing->admission, *held);
    AdmittedObject *unseen = reviewing->namespace = NEW(arena, AdmittedObject);
    *unseen = (AdmittedObject){open_map(arena, NULL, NULL), object_view(VALIDATE_VARIABLES, (Identity){0})};
    Node *metadata = open_map(arena, unseen->manifest, "metadata");
    node_set_string(arena, metadata, "name", name);
    node_set_string(arena, open_map(arena, metadata, "labels"), "kubernetes.io/metadata.name", name);
    return unseen;
}

static void set_group_version(Arena *arena, Node *request, const char *key, const RequestHead *head,
                              bool of_kind) {
    Node *map = node_ensure_map(arena, request, key);
    node_set_string(arena, map, "group", head->object->id.group);
    node_set_string(arena, map, "version", head->version);
    node_set_string(arena, map, of_kind ? "kind" : "resource",
                    of_kind ? head->object->id.kind : head->resource);
}

/* The user, the options and dryRun are the reconciler's, and unknown. */
static CelValue request_value(const Reviewing *reviewing) {
    Arena *arena = reviewing->scratch;
    const RequestHead *head = &reviewing->head;
    Identity id = head->object->id;
    AdmittedObject *request = NEW(arena, AdmittedObject);
    *request = (AdmittedObject){open_map(arena, NULL, NULL), object_view(VALIDATE_VARIABLES, (Identity){0})};
    node_set_string(arena, request->manifest, "operation", operation_names[head->operation]);
    node_set_string(arena, request->manifest, "name", id.name);
    if (*id.namespace)
        node_set_string(arena, request->manifest, "namespace", id.namespace);
    set_group_version(arena, request->manifest, "kind", head, true);
    set_group_version(arena, request->manifest, "requestKind", head, true);
    set_group_version(arena, request->manifest, "resource", head, false);
    set_group_version(arena, request->manifest, "requestResource", head, false);
    return value_of(request);
}

/* Matching. */

static Match match_selectors(Reviewing *reviewing, const Node *resources) {
    const Node *of_object = node_get(resources, "objectSelector"),
               *of_namespace = node_get(resources, "namespaceSelector");
    if (selector_is_empty(of_object) && selector_is_empty(of_namespace))
        return MATCH_YES;
    admit_objects(reviewing);
    Match by_new = reviewing->object ? match_selector(of_object, reviewing->object) : MATCH_NO;
    Match by_old = reviewing->old ? match_selector(of_object, reviewing->old) : MATCH_NO;
    const AdmittedObject *namespace = selector_is_empty(of_namespace) ? NULL : namespace_of(reviewing);
    if (identity_is(reviewing->head.object->id, "", "Namespace"))
    namespace = reviewing->object ? reviewing->object : reviewing->old;
    return match_both(by_new > by_old ? by_new : by_old,
                      namespace ? match_selector(of_namespace, namespace) : MATCH_YES);
}

static bool is_partly_unknown(const Admission *admission, OwnedObject owned, const Node *node) {
    ObjectView view = object_view(flags_of(admission, owned), owned.object->id);
    return object_view_holds_unknown(&view, node);
}

static Match match_binding(Reviewing *reviewing, const PolicyBinding *binding) {
    const Node *constraints = node_get(binding->policy->spec, "matchConstraints");
    const Node *resources = node_get(binding->spec, "matchResources");
    Match match =
        node_get(constraints, "resourceRules") ? match_resources(constraints, &reviewing->head) : MATCH_NO;
    if (match == MATCH_NO)
        return match;
    if (is_partly_unknown(reviewing->admission, binding->policy->owned, constraints) ||
        is_partly_unknown(reviewing->admission, binding->owned, binding->spec))
        return MATCH_MAYBE;
    match = match_both(match, match_resources(resources, &reviewing->head));
    if (match != MATCH_NO)
        match = match_both(match, match_selectors(reviewing, constraints));
    return match == MATCH_NO ? match : match_both(match, match_selectors(reviewing, resources));
}

/* Running. */

static bool run_with(Reviewing *reviewing, const PolicyBinding *binding, CelValue parameter, Match match) {
    const CompiledPolicy *policy = binding->policy->compiled;
    admit_objects(reviewing);
    PolicyInput input = {
        .variables = {[VAR_OBJECT] = value_of(reviewing->object),
                      [VAR_OLD_OBJECT] = value_of(reviewing->old),
                      [VAR_REQUEST] =
                          policy_reads(policy, VAR_REQUEST) ? request_value(reviewing) : cel_unknown(),
                      [VAR_PARAMS] = parameter,
                      [VAR_NAMESPACE] = policy_reads(policy, VAR_NAMESPACE)
                                            ? value_of(namespace_of(reviewing))
                                            : cel_unknown()},
        .view = &(reviewing->object ? reviewing->object : reviewing->old)->view,
        .at = reviewing->head.object->at,
        .only_warns = !binding->denies,
    };
    Review unsure = {0};
    return policy_run(reviewing->arena, policy, &input, match == MATCH_YES ? &reviewing->review : &unsure) &&
           !unsure.denials.len;
}

/* The policy runs once for each parameter. One that git does not hold may be in the cluster, or not. */
static bool run_with_parameters(Reviewing *reviewing, const PolicyBinding *binding, Match match) {
    Admission *admission = reviewing->admission;
    const Node *ref = node_get(binding->spec, "paramRef");
    Identity kind = parameter_kind(reviewing->scratch, binding->policy);
    if (!kind.kind || node_is_nil(ref))
        return run_with(reviewing, binding, cel_null(), match);
    const char *name = node_str(ref, "name"),
               *namespace = str_or(node_str(ref, "namespace"), reviewing->head.object->id.namespace);
    bool found = false, decided = true;
    const Map *candidates = objects_of_kind(admission, kind.group, kind.kind);
    attempt_steps(candidates->len);
    vec_each (entry, candidates) {
        Identity id = ((const OwnedObjects *)entry.value)->items[0].object->id;
        const OwnedObject *copy = certain_copy(entry.value);
        if (!copy || (*id.namespace && !str_eq(id.namespace, namespace)) || (*name && !str_eq(id.name, name)))
            continue;
        AdmittedObject *parameter = admit_once(admission, *copy);
        Match selected = *name ? MATCH_YES : match_selector(node_get(ref, "selector"), parameter);
        bool is_converted =
            !str_eq(copy->object->api_version, node_str(binding->policy->spec, "paramKind.apiVersion"));
        found |= selected == MATCH_YES;
        if (selected != MATCH_NO)
            decided &= run_with(reviewing, binding, is_converted ? cel_unknown() : value_of(parameter),
                                match_both(match, selected));
    }
    if (found)
        return decided;
    return str_eq(node_str(ref, "parameterNotFoundAction"), "Allow") &&
           run_with(reviewing, binding, cel_unknown(), MATCH_MAYBE);
}

static void run_binding(Reviewing *reviewing, const PolicyBinding *binding) {
    Admission *admission = reviewing->admission;
    ClusterAdmissionPolicy *policy = binding->policy;
    const char *name = policy->owned.object->id.name;
    attempt_steps(STEPS_PER_BINDING);
    if (reviewing->request->only && !map_has(reviewing->request->only, name))
        return;
    Match match = match_binding(reviewing, binding);
    if (match == MATCH_NO)
        return;
    Error ignored = error_in(admission->arena);
    if (!policy->compiled)
        policy->compiled = policy_compile(admission->arena, policy->owned.object,
                                          flags_of(admission, policy->owned), &ignored);
    if (attempt_steps_are_short() || !run_with_parameters(reviewing, binding, match))
        strings_add(reviewing->arena, &reviewing->review.undecided, name);
}

/* Mutation. */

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
            match_selectors(reviewing, webhook) != MATCH_NO)
            return true;
    return false;
}

static bool mutating_policy_matches(Reviewing *reviewing, const Object *policy) {
    const Node *constraints = node_at(object_manifest(policy), "spec.matchConstraints");
    return match_resources(constraints, &reviewing->head) != MATCH_NO &&
           match_selectors(reviewing, constraints) != MATCH_NO;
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
static const Object *find_mutator(Reviewing *reviewing) {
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
        const Map *mutators = objects_of_kind(reviewing->admission, kinds[i].group, kinds[i].kind);
        vec_each (entry, mutators) {
            const Object *mutator = ((const OwnedObjects *)entry.value)->items[0].object;
            if (kinds[i].matches(reviewing, mutator))
                return mutator;
        }
    }
    return NULL;
}

Review admission_review(Arena *arena, Admission *admission, const AdmissionRequest *request) {
    OwnedObject subject = request->object.object ? request->object : request->old;
    Identity id = subject.object->id;
    /* Or a policy could keep itself from being repaired. */
    if (!admission || (str_eq(id.group, GROUP_ADMISSION) && strstr(id.kind, "AdmissionPolicy")))
        return (Review){0};
    const char *slash = strchr(subject.object->api_version, '/');
    Reviewing reviewing = {
        .arena = arena,
        .scratch = arena_new(arena, "admission request"),
        .admission = admission,
        .request = request,
        .head = {request->operation, subject.object, slash ? slash + 1 : subject.object->api_version,
                 resource_of(admission, subject)},
    };
    attempt_progress(subject.object->at.file);
    vec_each_ref (binding, &admission->bindings)
        run_binding(&reviewing, binding);
    if (reviewing.review.denials.len && request->object.object)
        reviewing.review.mutator = find_mutator(&reviewing);
    arena_free(reviewing.scratch);
    return reviewing.review;
}
