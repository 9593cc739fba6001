#include "checks/blame.h"
#include "checks/check.h"
#include "checks/in_workers.h"
#include "checks/protect.h"
#include "config/policy.h"

#define X(name) extern const Check name##_check;
#include "checks.inc"
#undef X

static const Check *const all_checks[] = {
#define X(name) &name##_check,
#include "checks.inc"
#undef X
};

/* What one call of an inspect_ function looks at. */
typedef struct {
    const Cluster *cluster;
    const Owner *owner;
    const Object *object;
} Subject;

typedef void (*Inspect)(const Check *check, Inspection *inspection, Subject subject);

void report_finding(Inspection *inspection, Finding finding) {
    if (finding.severity != SEVERITY_OFF)
        vec_push(inspection->arena, &inspection->result->findings, finding);
}

static const char *finding_key(Arena *arena, const Finding *finding) {
    return str_format(arena, "%s\n%s\n%s", finding_rule(finding),
                      finding->object ? identity_key(arena, *finding->object) : "", str_or(finding->key, ""));
}

/* The findings on the live counterpart, which leave no trace in the result. */
static Map old_findings(const Check *check, Inspection *inspection, Inspect inspect, Subject before) {
    CheckResult *result = inspection->result, scratch = {0};
    inspection->result = &scratch;
    inspection->fleet = inspection->input->plan->before;
    inspect(check, inspection, before);
    inspection->result = result;
    inspection->fleet = inspection->input->plan->after;

    Map keys = {0};
    vec_each (finding, &scratch.findings)
        map_put(inspection->arena, &keys, finding_key(inspection->arena, &finding), NULL);
    return keys;
}

/* `before` is NULL if the subject is new. */
static void inspect_both(const Check *check, Inspection *inspection, Inspect inspect, const Subject *before,
                         Subject after) {
    Findings *findings = &inspection->result->findings;
    size_t kept = findings->len;
    inspect(check, inspection, after);
    if (!before || findings->len == kept)
        return;
    Map old = old_findings(check, inspection, inspect, *before);
    for (size_t i = kept; i < findings->len; i++)
        if (!map_has(&old, finding_key(inspection->arena, &findings->items[i])))
            findings->items[kept++] = findings->items[i];
    findings->len = kept;
}

static void inspect_object(const Check *check, Inspection *inspection, Subject subject) {
    check->inspect_object(inspection, subject.owner, subject.object);
}

static void inspect_owner(const Check *check, Inspection *inspection, Subject subject) {
    check->inspect_owner(inspection, subject.owner);
}

static void inspect_cluster(const Check *check, Inspection *inspection, Subject subject) {
    check->inspect_cluster(inspection, subject.cluster);
}

static void inspect_fleet(const Check *check, Inspection *inspection, Subject subject) {
    (void)subject;
    check->inspect_fleet(inspection);
}

static void inspect_change(Inspection *inspection, const Change *change, const Check *check) {
    if (change->after)
        inspect_both(check, inspection, inspect_object,
                     change->before ? &(Subject){.owner = change->from, .object = change->before} : NULL,
                     (Subject){.owner = change->to, .object = change->after});
}

static void run_check(const Check *check, Inspection *inspection, SharedInspection *shared) {
    const Plan *plan = inspection->input->plan;
    if (check->judge)
        check->judge(inspection);
    if (shared)
        shared_inspection_finish(shared);
    else if (check->inspect_object)
        vec_each_ref (change, &plan->changes)
            inspect_change(inspection, change, check);
    if (check->inspect_owner)
        vec_each (pair, &plan->owners)
            if (pair.after)
                inspect_both(check, inspection, inspect_owner,
                             pair.before ? &(Subject){.owner = pair.before} : NULL,
                             (Subject){.owner = pair.after});
    if (check->inspect_cluster)
        vec_each (pair, &plan->clusters)
            if (pair.after)
                inspect_both(check, inspection, inspect_cluster,
                             pair.before ? &(Subject){.cluster = pair.before} : NULL,
                             (Subject){.cluster = pair.after});
    if (check->inspect_fleet && inspection->input->plan->files.len)
        inspect_both(check, inspection, inspect_fleet, &(Subject){0}, (Subject){0});
}

static Ruling ruling_on(Arena *arena, const CheckInput *input, const Finding *finding) {
    Policies policies = policies_of_finding(arena, input->config, input->plan, NULL, finding);
    return policies_rule_on(&policies, finding);
}

/* One problem is one finding. A fault in a file is one problem however many clusters read it, and is
 * reported for the one that takes it hardest. */
static Findings without_repeats(Arena *arena, const CheckInput *input, const Findings *findings) {
    Map firsts = {0};
    vec_each (finding, findings) {
        const char *place =
            finding.object || !finding.at.file ? finding.cluster : location_format(arena, finding.at);
        const char *key = str_format(arena, "%s\n%s", finding_key(arena, &finding), str_or(place, ""));
        Finding *first = map_get(&firsts, key);
        if (!first)
            map_put(arena, &firsts, key, arena_copy(arena, &finding, sizeof finding));
        else if (ruling_is_stricter(ruling_on(arena, input, &finding), ruling_on(arena, input, first)))
            *first = finding;
    }
    Findings distinct = {0};
    vec_each (entry, &firsts)
        vec_push(arena, &distinct, *(const Finding *)entry.value);
    return distinct;
}

static const char *object_place(Arena *arena, const Finding *finding) {
    return str_format(arena, "%s\n%s", finding->cluster, identity_key(arena, *finding->object));
}

/* An object that may yet be deleted cannot be said to stay. */
static Findings without_false_orphans(Arena *arena, const Findings *findings) {
    Map exposed = {0};
    vec_each_ref (finding, findings)
        if (finding->rule == RULE_UNSETTLED)
            map_put(arena, &exposed, object_place(arena, finding), NULL);
    Findings kept = {0};
    vec_each_ref (finding, findings)
        if (finding->rule != RULE_ORPHAN || !finding->object ||
            !map_has(&exposed, object_place(arena, finding)))
            vec_push(arena, &kept, *finding);
    return kept;
}

CheckResult checks_run(Arena *arena, const CheckInput *input) {
    CheckResult result = {0};
    Inspection inspections[COUNT_OF(all_checks)];
    SharedInspection *shared[COUNT_OF(all_checks)] = {0};
    for (size_t i = 0; i < COUNT_OF(all_checks); i++) {
        inspections[i] =
            (Inspection){.arena = arena, .input = input, .fleet = input->plan->after, .result = &result};
        if (all_checks[i]->inspects_in_workers)
            shared[i] = shared_inspection_start(&inspections[i], inspect_change, all_checks[i]);
    }
    for (size_t i = 0; i < COUNT_OF(all_checks); i++)
        run_check(all_checks[i], &inspections[i], shared[i]);
    mark_protected(arena, input, &result.findings);
    result.findings = without_repeats(arena, input, &result.findings);
    result.findings = without_false_orphans(arena, &result.findings);
    blame_edits(arena, input->plan, &result.findings);
    return result;
}
