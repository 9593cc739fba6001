/* Pinning: look at every object and rehearse every write, record them all, and only then write. So
 * a missing permission changes nothing, and a crash leaves no pin that the ledger lacks. */
#include "config/mirrors.h"
#include "handover/parties.h"
#include "handover/pins.h"
#include "handover/survey.h"

typedef struct {
    Arena *arena;
    Workspace *workspace;
    const MirrorConfig *mirror;
    const char *ref, *commit;
    const Plan *plan;
    const Cluster *cluster; /* in the fleet before */
    Claims before, after;
    Map open; /* of Pin, by uid */
    Kube *kube;
} Pinning;

static const Node *mark_in(const Node *manifest, const char *section) {
    return node_get(node_get(node_get(manifest, "metadata"), section), FLUX_PRUNE_KEY);
}

static bool contradicts_pin(const Node *manifest, const char *section) {
    const Node *mark = mark_in(manifest, section);
    return mark && !str_eq(node_text(mark), "disabled");
}

static bool claims_contradict_pin(const Claims *claims, const Object *object, const char *section) {
    vec_each (owner, claims_on(claims, object->key)) {
        if (contradicts_pin(object_manifest(inventory_find(owner->inventory, object->id)), section))
            return true;
    }
    return false;
}

/* Flux honours the mark as an annotation or as a label, but overwrites one that git sets otherwise. */
static const char *free_section(const Pinning *job, const Object *object, const Node *live) {
    for (const char *const *section = WORDS("annotations", "labels"); *section; section++) {
        if (!contradicts_pin(live, *section) && !claims_contradict_pin(&job->before, object, *section) &&
            !claims_contradict_pin(&job->after, object, *section))
            return *section;
    }
    return NULL;
}

static bool write_pin(const Pinning *job, const Pin *pin, bool dry_run, Error *err) {
    const char *fields = str_format(
        job->arena, "{\"metadata\": {\"%s\": {\"" FLUX_PRUNE_KEY "\": \"disabled\"}}}", pin->section);
    bool gone;
    if (!kube_write(job->kube, (KubeWrite){KUBE_APPLY, pin->id, pin->uid, fields, dry_run}, &gone, err))
        return false;
    return !gone || fail(err, "it was deleted just now");
}

static bool blame(const Pinning *job, Identity id, Error *err) {
    error_prefix(err, "%s", identity_format(job->arena, id));
    return false;
}

/* Adds the object's pin to `pins`, unless it is absent and so needs none. */
static bool prepare(const Pinning *job, const Object *object, Pins *pins, Error *err) {
    if (object->marks & MARK_NAME_UNKNOWN)
        return fail(err, "git does not show its real name");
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
    const Pin *open = map_get(&job->open, pin.uid);
    pin.row = open ? open->row : 0;
    vec_push(job->arena, pins, pin);
    return write_pin(job, &pin, true, err);
}

static void record_parties(const Pinning *job, const Pin *pin) {
    const char *key = identity_key(job->arena, pin->id);
    Strings parties = {0};
    parties_add_claimants(job->arena, &parties, &job->before, key);
    parties_add_claimants(job->arena, &parties, &job->after, key);
    pin_record_parties(job->workspace->ledger, pin, &parties);
}

static bool record(const Pinning *job, Pins *pins, PinStep step, Error *err) {
    Ledger *ledger = job->workspace->ledger;
    sql_begin(ledger);
    vec_each_ref (pin, pins) {
        if (!pin->row) {
            pin_record(ledger, pin);
            record_parties(job, pin);
        }
        pin_record_step(ledger, pin, step, job->commit, NULL);
    }
    return sql_commit(ledger, err);
}

static bool reach_cluster(Pinning *job, Error *err) {
    const Survey *survey = survey_take(job->arena, job->workspace, job->cluster->name, job->plan->after,
                                       job->ref, job->commit, err);
    if (!survey)
        return false;
    job->kube = survey->kube;
    return (survey->cluster && live_confirm_cluster(&survey->live, survey->cluster, err)) ||
           live_confirm_cluster(&survey->live, job->cluster, err);
}

static bool pin_objects(Pinning *job, const Map *objects, Error *err) {
    Pins pins = {0};
    if (!reach_cluster(job, err))
        return false;
    vec_each (entry, objects) {
        const Object *object = entry.value;
        if (!prepare(job, object, &pins, err))
            return blame(job, object->id, err);
    }
    if (!record(job, &pins, PIN_PINNING, err))
        return false;
    vec_each_ref (pin, &pins) {
        if (!write_pin(job, pin, false, err))
            return blame(job, pin->id, err);
    }
    return record(job, &pins, PIN_PINNED, err);
}

/* Of Object, by key. */
static Map objects_to_pin(const Pinning *job) {
    Map objects = {0};
    vec_each_ref (change, &job->plan->changes) {
        if (!str_eq(change->cluster, job->cluster->name))
            continue;
        vec_each (object, &change->pins)
            map_add(job->arena, &objects, object->key, object);
    }
    return objects;
}

static bool pin_in_cluster(Pinning job, const Pins *open, Error *err) {
    Ledger *ledger = job.workspace->ledger;
    vec_each_ref (pin, open) {
        if (str_eq(pin->cluster, job.cluster->name))
            map_put(job.arena, &job.open, pin->uid, pin);
    }
    Map objects = objects_to_pin(&job);
    if (!objects.len && !job.open.len)
        return true;
    job.before = holders_index(job.arena, job.cluster);
    job.after = holders_index(job.arena, fleet_cluster(job.plan->after, job.cluster->name));

    /* Even a safe move of an object that is still pinned brings in an owner to wait for. */
    sql_begin(ledger);
    vec_each (entry, &job.open)
        record_parties(&job, entry.value);
    return sql_commit(ledger, err) && (!objects.len || pin_objects(&job, &objects, err));
}

static bool pin_in_clusters(Pinning job, Error *err) {
    const Config *config = job.workspace->config;
    Pins open;
    if (!handover_open_pins(job.arena, job.workspace->ledger, job.mirror->name, &open, err))
        return false;
    vec_each (cluster, &job.plan->before->clusters) {
        if (!survey_kubeconfig(config, cluster->name) || config_mirror_of(config, cluster) != job.mirror)
            continue;
        job.cluster = cluster;
        if (!pin_in_cluster(job, &open, err)) {
            error_prefix(err, "cannot pin in cluster %s", cluster->name);
            return false;
        }
    }
    return true;
}

bool handover_pin(Workspace *workspace, const MirrorConfig *mirror, const char *ref, const char *commit,
                  const Plan *plan, Error *err) {
    if (!survey_possible(workspace->config))
        return true;
    Arena *arena = arena_new(workspace->arena, "pinning");
    Pinning job = {.arena = arena, .workspace = workspace, .mirror = mirror, .ref = ref, .plan = plan};
    job.commit = repo_resolve(arena, workspace->repo, commit, err);
    bool pinned = job.commit && pin_in_clusters(job, err);
    arena_free(arena);
    return pinned;
}
