/* Pinning: look at every object and try every write as a dry run, record them all, and only then write. So
 * a missing permission changes nothing, and a crash leaves no pin that the ledger lacks. */
#include "checks/stateful.h"
#include "config/mirrors.h"
#include "config/policy.h"
#include "handover/involved.h"
#include "handover/unpin.h"
#include "reconcilers/helm/release.h"

/* An object that the plan wants pinned. */
typedef struct {
    const Object *object;
    bool required; /* the commit must not go out unless it is */
    bool for_helm; /* a release loses or gains it */
    Strings involved;
} WantedPin;

typedef struct {
    Arena *arena;
    Workspace *workspace;
    const MirrorConfig *mirror;
    const char *ref, *commit;
    const Plan *plan;
    Strings *skipped;

    const Cluster *cluster; /* in the fleet before */
    OwnerIndex before, after;
    Map targets;  /* of WantedPin, by object key */
    Map open;     /* of Pin, by uid */
    Map stateful; /* by kind; not NULL if it is */
    Kube *kube;
} Pinning;

static bool contradicts_pin(const Node *manifest, const char *section) {
    const Node *mark = node_get(node_get(node_get(manifest, "metadata"), section), FLUX_PRUNE_KEY);
    return mark && !str_eq(node_text(mark), "disabled");
}

static bool git_contradicts_pin(const Pinning *job, const Object *object, const char *section) {
    OwnedObjects holdings = local_copies(job->arena, &job->after, object->key);
    vec_each (holding, &holdings)
        if (contradicts_pin(object_manifest(holding.object), section))
            return true;
    return contradicts_pin(object_manifest(object), section);
}

/* Flux honours the mark as an annotation or as a label, but overwrites one that git sets otherwise. */
static const char *free_section(const Pinning *job, const Object *object, const Node *live) {
    for (const char *const *section = WORDS("annotations", "labels"); *section; section++)
        if (!contradicts_pin(live, *section) && !git_contradicts_pin(job, object, *section))
            return *section;
    return NULL;
}

static bool contradicts_keep(const Node *manifest) {
    return !str_eq(str_or(manifest_annotation(manifest, HELM_POLICY), "keep"), "keep");
}

static bool can_keep(const Pinning *job, const Object *object, const Node *live) {
    OwnedObjects holdings = local_copies(job->arena, &job->after, object->key);
    vec_each (holding, &holdings)
        if (contradicts_keep(object_manifest(holding.object)))
            return false;
    return !contradicts_keep(live);
}

#define PRUNE_MARK "\"" FLUX_PRUNE_KEY "\": \"disabled\""
#define KEEP_MARK "\"" HELM_POLICY "\": \"keep\""

static const char *marks_of(const Pin *pin) {
    if (str_eq(pin->section, "labels"))
        return pin->keeps ? "\"labels\": {" PRUNE_MARK "}, \"annotations\": {" KEEP_MARK "}"
                          : "\"labels\": {" PRUNE_MARK "}";
    return pin->keeps ? "\"annotations\": {" PRUNE_MARK ", " KEEP_MARK "}"
                      : "\"annotations\": {" PRUNE_MARK "}";
}

static bool write_pin(const Pinning *job, const Pin *pin, bool dry_run, Error *err) {
    const char *fields = str_format(job->arena, "{\"metadata\": {%s}}", marks_of(pin));
    bool gone;
    if (!kube_write(job->kube, (KubeWrite){KUBE_APPLY, pin->id, pin->uid, fields, dry_run}, &gone, err))
        return false;
    return !gone || fail(err, "it was deleted just now");
}

/* Adds the object's pin to `pins`, unless it is absent and so needs none. */
static bool prepare(const Pinning *job, const WantedPin *target, Pins *pins, Error *err) {
    const Object *object = target->object;
    const Node *live;
    if (!kube_get(job->kube, object->id, &live, err))
        return false;
    if (!live)
        return true;
    Pin pin = {.mirror = job->mirror->name,
               .ref = job->ref,
               .cluster = job->cluster->name,
               .id = object->id,
               .uid = node_str(live, "metadata.uid"),
               .section = free_section(job, object, live)};
    if (!pin.section)
        return fail(err, "both its annotations and its labels set " FLUX_PRUNE_KEY " to another value");
    if (target->for_helm && !can_keep(job, object, live))
        return fail(err, "it has another " HELM_POLICY " than keep");
    /* Each write replaces the last, whose mark a release of an earlier move may still need. */
    const Pin *open = map_get(&job->open, pin.uid);
    pin.keeps = target->for_helm || (open && str_eq(manifest_annotation(live, HELM_POLICY), "keep"));
    pin.row = open ? open->row : 0;
    if (!write_pin(job, &pin, true, err))
        return false;
    vec_push(job->arena, pins, pin);
    return true;
}

static void record_involved(const Pinning *job, const Pin *pin) {
    const char *key = identity_key(job->arena, pin->id);
    const WantedPin *target = map_get(&job->targets, key);
    Strings involved = target ? target->involved : (Strings){0};
    involved_add_holders(job->arena, &involved, &job->before, key);
    involved_add_holders(job->arena, &involved, &job->after, key);
    pin_record_owners(job->workspace->ledger, pin, &involved);
}

static bool record(const Pinning *job, Pins *pins, PinStep step, Error *err) {
    Ledger *ledger = job->workspace->ledger;
    ledger_begin(ledger);
    vec_each_ref (pin, pins) {
        if (!pin->row) {
            pin_record(ledger, pin);
            record_involved(job, pin);
        }
        pin_record_step(ledger, pin, step, job->commit, NULL);
    }
    return ledger_commit(ledger, err);
}

static bool skip(const Pinning *job, const Error *err) {
    vec_push(err->arena, job->skipped,
             str_format(err->arena, "cluster %s: %s", job->cluster->name, error_format(err)));
    return true;
}

/* Whether work goes on in spite of `err`, which is about this object. */
static bool may_skip(const Pinning *job, Identity id, Error *err) {
    const WantedPin *target = map_get(&job->targets, identity_key(job->arena, id));
    error_prefix(err, "%s", identity_format(job->arena, id));
    return !target->required && skip(job, err);
}

static bool any_required(const Pinning *job) {
    vec_each (entry, &job->targets)
        if (((const WantedPin *)entry.value)->required)
            return true;
    return false;
}

static bool reach_cluster(Pinning *job, Error *err) {
    const LiveCluster *seen = live_cluster_read(job->arena, job->workspace, job->cluster->name,
                                                job->plan->after, job->ref, job->commit, err);
    if (!seen)
        return false;
    job->kube = seen->kube;
    return (seen->cluster && live_confirm_cluster(&seen->live, seen->cluster, err)) ||
           live_confirm_cluster(&seen->live, job->cluster, err);
}

static bool pin_targets(Pinning *job, Error *err) {
    Pins checked = {0}, placed = {0};
    if (!reach_cluster(job, err))
        return !any_required(job) && skip(job, err);
    vec_each (entry, &job->targets) {
        const WantedPin *target = entry.value;
        if (!prepare(job, target, &checked, err) && !may_skip(job, target->object->id, err))
            return false;
    }
    if (!record(job, &checked, PIN_PINNING, err))
        return false;
    vec_each (pin, &checked) {
        if (write_pin(job, &pin, false, err))
            vec_push(job->arena, &placed, pin);
        else if (!may_skip(job, pin.id, err))
            return false;
    }
    return record(job, &placed, PIN_PINNED, err);
}

static bool is_required(Pinning *job, Identity id) {
    const Policy *policy = config_policy(job->workspace->config, job->cluster);
    const char *kind = str_format(job->arena, "%s/%s", id.group, id.kind);
    if (!map_has(&job->stateful, kind)) {
        bool stateful =
            is_stateful(policy, job->plan->before, id) || is_stateful(policy, job->plan->after, id);
        map_put(job->arena, &job->stateful, kind, stateful ? kind : NULL);
    }
    return map_get(&job->stateful, kind) || pin_is_required(policy, id);
}

static void add_target(Pinning *job, const Change *change, const Object *object) {
    WantedPin *target = map_get(&job->targets, object->key);
    if (!target) {
        target = NEW(job->arena, WantedPin);
        target->object = object;
        target->required = is_required(job, object->id);
        map_put(job->arena, &job->targets, object->key, target);
    }
    target->required |= change->also_deleted.len > 0;
    target->required &= !config_policy(job->workspace->config, job->cluster)->audit;
    if (!identity_eq(change->id, object->id))
        return;
    involved_add_change(job->arena, &target->involved, change);
    target->for_helm |= is_release_name(change->from->name) || is_release_name(change->to->name);
}

static bool read_open_pins(Pinning *job, Error *err) {
    Pins pins;
    if (!handover_open_pins(job->arena, job->workspace->ledger, job->mirror->name, &pins, err))
        return false;
    vec_each_ref (pin, &pins)
        if (str_eq(pin->cluster, job->cluster->name))
            map_put(job->arena, &job->open, pin->uid, pin);
    return true;
}

/* Even a safe move of an object that is still pinned brings in an owner to wait for. */
static bool update_open_pins(const Pinning *job, Error *err) {
    ledger_begin(job->workspace->ledger);
    vec_each (entry, &job->open)
        record_involved(job, entry.value);
    return ledger_commit(job->workspace->ledger, err);
}

static bool pin_in_cluster(Pinning job, Error *err) {
    vec_each_ref (change, &job.plan->changes)
        if (str_eq(change->cluster, job.cluster->name))
            vec_each (object, &change->pins)
                add_target(&job, change, object);
    if ((job.targets.len && !pins_lock(job.arena, job.workspace, err)) || !read_open_pins(&job, err))
        return false;
    if (!job.targets.len && !job.open.len)
        return true;
    job.before = owner_index_of(job.arena, job.cluster, NULL);
    job.after = owner_index_of(job.arena, fleet_cluster(job.plan->after, job.cluster->name), NULL);
    return update_open_pins(&job, err) && (!job.targets.len || pin_targets(&job, err));
}

bool handover_pin(Workspace *workspace, const MirrorConfig *mirror, Ref ref, const Plan *plan,
                  Strings *skipped, Error *err) {
    vec_each (cluster, &plan->before->clusters) {
        if (!config_kubeconfig(workspace->config, cluster->name) || !cluster->source_url ||
            !mirror_is_known_by(workspace->arena, mirror, cluster->source_url))
            continue;
        Arena *arena = arena_new(workspace->arena, "pinning");
        Pinning job = {.arena = arena,
                       .workspace = workspace,
                       .mirror = mirror,
                       .ref = ref.name,
                       .plan = plan,
                       .skipped = skipped,
                       .cluster = cluster};
        job.commit = repo_resolve(arena, workspace->repo, ref.id, err);
        bool pinned = job.commit && pin_in_cluster(job, err);
        arena_free(arena);
        if (!pinned) {
            error_prefix(err, "cluster %s", cluster->name);
            return false;
        }
    }
    return true;
}
