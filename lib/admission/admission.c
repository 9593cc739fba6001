/* Finds a cluster's bindings, and for each request the policies, Namespace and parameters that bear on it.
 * Nothing is compiled or given its defaults until a request needs it. */
#include "admission/admission.h"

#include "admission/review.h"
#include "base/attempt.h"

enum { STEPS_PER_BINDING = 16 };

const char *const operation_names[] = {"CREATE", "UPDATE", "DELETE", NULL};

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
    const OwnedObjects *copies = map_get(admission_objects(admission, GROUP_ADMISSION, KIND_POLICY), key);
    if (!copies || !(has_action(spec, "Deny") || has_action(spec, "Warn")))
        return;
    if (!admission->host.may_run(admission->host.context, owned) ||
        !admission->host.may_run(admission->host.context, copies->items[0]))
        return;
    ClusterAdmissionPolicy *policy = MAP_ENSURE(arena, policies, key, ClusterAdmissionPolicy);
    policy->owned = copies->items[0];
    policy->spec = node_get(object_manifest(policy->owned.object), "spec");
    vec_push(arena, &admission->bindings, (PolicyBinding){owned, spec, policy, has_action(spec, "Deny")});
}

Admission *admission_new(Arena *arena, Owners owners, AdmissionHost host) {
    Admission *admission = NEW(arena, Admission);
    *admission = (Admission){.arena = arena, .owners = owners, .host = host};
    Map policies = {0};
    const Map *bindings = admission_objects(admission, GROUP_ADMISSION, KIND_BINDING);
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

/* Matching. */

static bool is_partly_unknown(const Admission *admission, OwnedObject owned, const Node *node) {
    ObjectView view = object_view(admission_flags(admission, owned), owned.object->id);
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
        match = match_both(match, review_match_selectors(reviewing, constraints));
    return match == MATCH_NO ? match : match_both(match, review_match_selectors(reviewing, resources));
}

/* Running. */

static bool run_with(Reviewing *reviewing, const PolicyBinding *binding, CelValue parameter, Match match) {
    const CompiledPolicy *policy = binding->policy->compiled;
    review_admit_objects(reviewing);
    PolicyInput input = {
        .variables = {[VAR_OBJECT] = admitted_value(reviewing->object),
                      [VAR_OLD_OBJECT] = admitted_value(reviewing->old),
                      [VAR_REQUEST] =
                          policy_reads(policy, VAR_REQUEST) ? review_request_value(reviewing) : cel_unknown(),
                      [VAR_PARAMS] = parameter,
                      [VAR_NAMESPACE] = policy_reads(policy, VAR_NAMESPACE)
                                            ? admitted_value(review_namespace(reviewing))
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
    const Map *candidates = admission_objects(admission, kind.group, kind.kind);
    attempt_steps(candidates->len);
    vec_each (entry, candidates) {
        Identity id = ((const OwnedObjects *)entry.value)->items[0].object->id;
        const OwnedObject *copy = certain_copy(entry.value);
        if (!copy || (*id.namespace && !str_eq(id.namespace, namespace)) || (*name && !str_eq(id.name, name)))
            continue;
        AdmittedObject *parameter = admission_admit(admission, *copy);
        Match selected = *name ? MATCH_YES : match_selector(node_get(ref, "selector"), parameter);
        bool is_converted =
            !str_eq(copy->object->api_version, node_str(binding->policy->spec, "paramKind.apiVersion"));
        found |= selected == MATCH_YES;
        if (selected != MATCH_NO)
            decided &= run_with(reviewing, binding, is_converted ? cel_unknown() : admitted_value(parameter),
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
                                          admission_flags(admission, policy->owned), &ignored);
    if (attempt_steps_are_short() || !run_with_parameters(reviewing, binding, match))
        strings_add(reviewing->arena, &reviewing->review.undecided, name);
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
                 admission_resource(admission, subject)},
    };
    attempt_progress(subject.object->at.file);
    vec_each_ref (binding, &admission->bindings)
        run_binding(&reviewing, binding);
    if (reviewing.review.denials.len && request->object.object)
        reviewing.review.mutator = review_find_mutator(&reviewing);
    arena_free(reviewing.scratch);
    return reviewing.review;
}
