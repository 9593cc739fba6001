/* admission: one of the cluster's own ValidatingAdmissionPolicies would refuse a create, update or delete.
 *
 * A push may change the policies along with the objects, and git does not show which the API server meets
 * first. Creates and updates are judged by the new policies, since owners apply their objects again and
 * again. What only the old ones refuse is a warning, and so is a delete that not both refuse. */
#include "admission/admission.h"
#include "checks/catalogs.h"
#include "checks/wording.h"

/* The policies of one cluster, on both sides of the push. */
typedef struct {
    Admission *before, *after; /* NULL where none is bound */
    Owners owners;             /* after the push */
    Map changed;    /* the names of the policies that it changes, binds or gives other parameters */
    Map namespaces; /* the names of the Namespaces that it updates */
} ClusterAdmission;

typedef struct {
    Inspection *inspection;
    const Fleet *without_tenant; /* once it is needed */
    Map clusters;                /* of ClusterAdmission */
    Map undecided;               /* of Strings of objects, by policy */
} AdmissionCheck;

static const KindSchema *schema_of(void *context, OwnedObject owned) {
    Inspection *inspection = ((AdmissionCheck *)context)->inspection;
    const Plan *plan = inspection->input->plan;
    bool is_new = fleet_cluster(plan->after, owned.owner->cluster->name) == owned.owner->cluster;
    return schema_for(inspection, is_new ? plan->after : plan->before, owned.owner, owned.object);
}

/* Whether a tenant pushes, and the object is as its fleet has it whatever the tenant does. */
static bool is_of_fleet(AdmissionCheck *check, OwnedObject owned) {
    const CheckInput *input = check->inspection->input;
    if (!owned.owner->cluster->fleet)
        return false;
    if (!check->without_tenant)
        check->without_tenant = input->without_tenant(input->workspace);
    const Owner *owner = fleet_owner(check->without_tenant, owned.owner);
    const Object *object = owner ? inventory_find(owner->inventory, owned.object->id) : NULL;
    return object && digest_eq(object->digest, owned.object->digest);
}

/* By a policy of its own, a tenant could ask about any value of the fleet, a Secret's too. */
static bool may_run(void *context, OwnedObject owned) {
    return !owned.owner->cluster->fleet || is_of_fleet(context, owned);
}

/* Manifests that nothing applies may be alternatives to each other, so each owner of those stands alone. */
static Owners owners_beside(Arena *arena, const Fleet *fleet, const Owner *near) {
    Owners owners = {0};
    const Cluster *cluster = fleet_same_cluster(fleet, near->cluster);
    for (size_t i = 0; cluster && i < cluster->owners.len; i++) {
        const Owner *owner = cluster->owners.items[i];
        if (owner_is_applied(near) ? owner_is_applied(owner) && owners_share_target(owner, near)
                                   : str_eq(owner->key, near->key))
            vec_push(arena, &owners, owner);
    }
    return owners;
}

static ClusterAdmission *cluster_of(AdmissionCheck *check, const Owner *owner) {
    Arena *arena = check->inspection->arena;
    const Plan *plan = check->inspection->input->plan;
    const char *key = str_concat(arena, WORDS(owner->cluster->name, "\n", owner->target, "\n",
                                              owner_is_applied(owner) ? "" : owner->key));
    ClusterAdmission *cluster = map_get(&check->clusters, key);
    if (cluster)
        return cluster;
    cluster = MAP_ENSURE(arena, &check->clusters, key, ClusterAdmission);
    AdmissionHost host = {schema_of, validation_flags, may_run, check};
    cluster->owners = owners_beside(arena, plan->after, owner);
    cluster->after = admission_new(arena, cluster->owners, host);
    cluster->before = admission_new(arena, owners_beside(arena, plan->before, owner), host);
    return cluster;
}

static bool has_denial(const Review *review, const Denial *wanted) {
    vec_each_ref (denial, &review->denials)
        if (str_eq(denial->key, wanted->key) && (wanted->only_warns || !denial->only_warns))
            return true;
    return false;
}

static Review review_of(const AdmissionCheck *check, Admission *admission, AdmissionRequest request) {
    return admission_review(check->inspection->arena, admission, &request);
}

static Finding finding_for_denial(Arena *arena, OwnedObject subject, const Denial *denial, const char *fate) {
    Finding finding = finding_for_object(RULE_ADMISSION, SEVERITY_WARNING, subject.owner, subject.object);
    finding.key = denial->key;
    finding.at = denial->at;
    finding.group = str_format(arena, "%s the policy %s: %s", fate, denial->policy, denial->message);
    finding.message = str_format(arena, "%s %s", identity_format(arena, subject.object->id), finding.group);
    finding.fix = str_format(arena, "meet the validation at %s, or change the policy in an earlier push",
                             location_format(arena, denial->expression_at));
    return finding;
}

/* With a `doubt`, it is a warning. */
static void report(const AdmissionCheck *check, const AdmissionRequest *request, const Denial *denial,
                   const char *doubt) {
    Arena *arena = check->inspection->arena;
    OwnedObject subject = request->object.object ? request->object : request->old;
    const char *fate = denial->only_warns ? "would get a warning from"
                       : request->object.object
                           ? (doubt ? "may be refused by" : "would be refused by")
                           : (doubt ? "may be kept from deletion by" : "would be kept from deletion by");
    Finding finding = finding_for_denial(arena, subject, denial, fate);
    if (denial->only_warns) {
        finding.why = "The policy is bound with Warn, so the API server takes the change all the same.";
    } else if (doubt) {
        finding.why = doubt;
    } else {
        finding.severity = SEVERITY_ERROR;
        finding.why = str_format(arena, "The API server would refuse to %s it",
                                 str_lower(arena, operation_names[request->operation]));
        finding.why = owner_is_controller(subject.owner) ? str_format(arena, "%s, and %s would keep failing.",
                                                                      finding.why, subject.owner->name)
                                                         : str_format(arena, "%s.", finding.why);
    }
    report_finding(check->inspection, finding);
}

/* A denial of the update alone is about the act of changing, which is never old. */
static bool is_old_fault(const AdmissionCheck *check, const ClusterAdmission *cluster, OwnedObject old,
                         const Denial *denial) {
    Map only = {0};
    map_put(check->inspection->arena, &only, denial->policy, NULL);
    Review created =
        review_of(check, cluster->after, (AdmissionRequest){OPERATION_CREATE, old, .only = &only});
    Review kept = review_of(check, cluster->after, (AdmissionRequest){OPERATION_UPDATE, old, old, &only});
    return has_denial(&created, denial) && has_denial(&kept, denial);
}

static void note_undecided(AdmissionCheck *check, const Review *review, const Object *object) {
    Arena *arena = check->inspection->arena;
    vec_each (policy, &review->undecided) {
        Strings *objects = MAP_ENSURE(arena, &check->undecided, policy, Strings);
        vec_push(arena, objects, identity_format(arena, object->id));
    }
}

#define LIVE_POLICY_DOUBT                                                                                    \
    "This push changes that policy too, and the API server may meet the change under the old one."

static void judge_apply(AdmissionCheck *check, AdmissionRequest request) {
    Arena *arena = check->inspection->arena;
    const ClusterAdmission *cluster = cluster_of(check, request.object.owner);
    Review review = review_of(check, cluster->after, request);
    note_undecided(check, &review, request.object.object);
    vec_each_ref (denial, &review.denials) {
        bool is_old = request.old.object && is_old_fault(check, cluster, request.old, denial);
        if (is_old && denial->only_warns)
            continue;
        report(check, &request, denial,
               is_old ? "The object broke this validation before the push too, so that is no new fault."
               : review.mutator ? str_format(arena, "%s may change the object first.",
                                             identity_format(arena, review.mutator->id))
                                : NULL);
    }
    request.only = &cluster->changed;
    Review live = cluster->changed.len ? review_of(check, cluster->before, request) : (Review){0};
    Strings refusing = {0};
    vec_each_ref (denial, &review.denials)
        vec_push(arena, &refusing, denial->policy);
    vec_each_ref (denial, &live.denials)
        if (!denial->only_warns && !strings_contain(&refusing, denial->policy))
            report(check, &request, denial, LIVE_POLICY_DOUBT);
}

static void judge_delete(AdmissionCheck *check, const Change *change) {
    AdmissionRequest request = {OPERATION_DELETE, .old = {change->from, change->before}};
    const ClusterAdmission *cluster = cluster_of(check, change->from);
    Review live = review_of(check, cluster->before, request);
    note_undecided(check, &live, change->before);
    request.only = &cluster->changed;
    Review next = cluster->changed.len ? review_of(check, cluster->after, request) : (Review){0};
    const char *doubt = change->outcome == OUTCOME_RACE ? "Its owner may try to delete it." : NULL;
    vec_each_ref (denial, &live.denials)
        report(check, &request, denial,
               map_has(&cluster->changed, denial->policy) && !has_denial(&next, denial) ? LIVE_POLICY_DOUBT
                                                                                        : doubt);
    vec_each_ref (denial, &next.denials)
        if (!has_denial(&live, denial))
            report(check, &request, denial,
                   "This push brings that policy, which may take effect before the delete.");
}

static void judge_change(AdmissionCheck *check, const Change *change) {
    OwnedObject old = {change->from, change->before};
    bool is_lost = outcome_loses(change->outcome);
    if (is_lost)
        judge_delete(check, change);
    if (!change->after || !is_applied(change->after))
        return;
    if (!change->before || !is_applied(change->before) || change->outcome == OUTCOME_DELETED ||
        (change->after->marks & MARK_RECREATED))
        judge_apply(check, (AdmissionRequest){OPERATION_CREATE, .object = {change->to, change->after}});
    else if (!(change->after->marks & MARKS_THAT_SKIP_APPLY))
        judge_apply(check, (AdmissionRequest){OPERATION_UPDATE, {change->to, change->after}, .old = old});
}

/* Reports what only the new policies refuse of an object that the push leaves as it is. */
static void recheck(AdmissionCheck *check, const ClusterAdmission *cluster, OwnedObject owned) {
    Arena *arena = check->inspection->arena;
    bool under_all = map_has(&cluster->namespaces, owned.object->id.namespace);
    if (!(under_all || cluster->changed.len) || (owned.object->marks & MARKS_THAT_SKIP_APPLY) ||
        plan_find(check->inspection->input->plan, owned.owner->target, owned.object->id) ||
        is_of_fleet(check, owned))
        return;
    AdmissionRequest request = {OPERATION_UPDATE, owned, owned, under_all ? NULL : &cluster->changed};
    Review now = review_of(check, cluster->after, request);
    note_undecided(check, &now, owned.object);
    Review then = now.denials.len ? review_of(check, cluster->before, request) : (Review){0};
    vec_each_ref (denial, &now.denials) {
        if (has_denial(&then, denial))
            continue;
        Finding finding =
            finding_for_denial(arena, owned, denial,
                               denial->only_warns ? "would get a warning at the next update from"
                                                  : "would fail the next update under");
        finding.why = str_format(arena,
                                 "This push leaves the object as it is, but puts it under that validation. "
                                 "The next time that %s applies the object, it would meet it.",
                                 owned.owner->reconciler->tool);
        finding.fix = str_format(
            arena, "meet the validation at %s first, or leave the object out of the policy's binding",
            location_format(arena, denial->expression_at));
        report_finding(check->inspection, finding);
    }
}

static void note_changed_input(AdmissionCheck *check, const Change *change) {
    Arena *arena = check->inspection->arena;
    if (change->before && change->after && digest_eq(change->before->digest, change->after->digest))
        return;
    ClusterAdmission *cluster = cluster_of(check, change->to ? change->to : change->from);
    const Object *object = change->after ? change->after : change->before;
    admission_add_readers(arena, cluster->before, object, &cluster->changed);
    admission_add_readers(arena, cluster->after, object, &cluster->changed);
    if (change->to && change->to->cluster->fleet && str_eq(change->id.group, GROUP_ADMISSION) &&
        str_starts(change->id.kind, KIND_POLICY))
        strings_add(arena, &check->inspection->result->notes,
                    "a tenant's own admission policies are not run; the fleet's are");
    if (change->after && identity_is(change->id, "", "Namespace"))
        map_put(arena, &cluster->namespaces, change->id.name, NULL);
}

static void judge(Inspection *inspection) {
    Arena *arena = inspection->arena;
    const Changes *changes = &inspection->input->plan->changes;
    AdmissionCheck check = {.inspection = inspection};
    vec_each_ref (change, changes)
        note_changed_input(&check, change);
    vec_each_ref (change, changes)
        judge_change(&check, change);
    vec_each (entry, &check.clusters) {
        const ClusterAdmission *cluster = entry.value;
        if (cluster->after && (cluster->changed.len || cluster->namespaces.len))
            vec_each (owner, &cluster->owners)
                vec_each (object, &owner->inventory->objects)
                    recheck(&check, cluster, (OwnedObject){owner, object});
    }
    Strings notes = {0};
    vec_each (entry, &check.undecided)
        vec_push(
            arena, &notes,
            str_format(arena,
                       "the admission policy %s was not decided for %s: git does not show all that it reads",
                       entry.key, first_and_more(arena, entry.value)));
    add_notes(inspection, &notes);
}

static void inspect_object(Inspection *inspection, const Owner *owner, const Object *object) {
    Arena *arena = inspection->arena;
    Error err = error_in(arena);
    if (!identity_is(object->id, GROUP_ADMISSION, KIND_POLICY) || !is_applied(object) ||
        admission_policy_compiles(arena, object, validation_flags(owner, object), &err))
        return;
    Finding finding = finding_for_object(RULE_ADMISSION, SEVERITY_WARNING, owner, object);
    finding.key = err.message;
    finding.at = err.at;
    finding.message =
        str_format(arena, "%s does not compile: %s", identity_format(arena, object->id), err.message);
    finding.why = "The API server refuses such a policy, unless a later Kubernetes than custody knows has "
                  "what it uses. "
                  "custody does not run it.";
    finding.fix = "correct the expression";
    report_finding(inspection, finding);
}

const Check admission_check = {.judge = judge, .inspect_object = inspect_object};
