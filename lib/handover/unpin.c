#include "handover/unpin.h"

#include <errno.h>
#include <sys/file.h>

#include "builder/builder.h"
#include "handover/involved.h"
#include "reconcilers/helm/release.h"
#include "workspace/state_file.h"

bool pins_lock(Arena *arena, const Workspace *workspace, Error *err) {
    int fd = state_file_open(arena, workspace->state_dir, "pins.lock", err);
    if (fd < 0)
        return false;
    while (flock(fd, LOCK_EX) != 0)
        if (errno != EINTR)
            return fail(err, "cannot lock %s/pins.lock: %s", workspace->state_dir, strerror(errno));
    return true;
}

typedef struct {
    Arena *arena;
    Ledger *ledger;
    Millis settle;
    const LiveCluster *seen;
    OwnerIndex holdings;
} Unpinning;

/* What is known of one pinned object. */
typedef struct {
    const Pin *pin;
    const char *key;
    const Node *live;
    Strings keepers; /* the owners that have it in git */
    bool unapplied;  /* Flux leaves it, and so its labels, untouched */
    bool unproven;   /* no revision shows that Flux is past the commits that it was pinned for */
} PinnedObject;

/* Each of the following returns the sentence that says why the pin must stay, or NULL. */

static const char *unsent_commit(const Unpinning *job, PinnedObject *pinned) {
    const LiveCluster *seen = job->seen;
    const char *tip = repo_ref(job->arena, seen->repo, seen->ref);
    if (!tip)
        return str_format(job->arena, "the deletion of %s is not on the mirror yet", seen->ref);
    Strings commits = pin_commits(job->arena, job->ledger, pinned->pin);
    vec_each (commit, &commits) {
        if (repo_is_ancestor(seen->repo, commit, seen->commit))
            continue;
        if (repo_is_ancestor(seen->repo, commit, tip))
            return str_format(job->arena, "%.12s is not on the mirror yet", commit);
        /* After a force push Flux may show this commit because it has yet to run the dropped one. */
        pinned->unproven = true;
    }
    return NULL;
}

static const char *unfinished_owner(const Unpinning *job, PinnedObject *pinned, const char *name) {
    pinned->unproven |= !is_kustomization_name(name);
    const LiveOwner *live = live_cluster_owner(job->seen, name);
    const Owner *wanted = live_cluster_wanted(job->seen, name);
    const Object *copy = wanted ? inventory_find(wanted->inventory, pinned->pin->id) : NULL;
    bool holds = live && map_has(&live->inventory, pinned->key);
    if (live && live->suspended && live->has_inventory && !holds && !copy)
        return NULL;
    const char *lag = live_cluster_lag(job->seen, name);
    if (lag || !live)
        return lag;
    pinned->unproven |= live_cluster_revision(job->seen, live) == REVISION_OPAQUE;
    if (!live->has_inventory && manifest_annotation(pinned->live, HELM_POLICY))
        return str_format(job->arena, "the status of %s does not list its objects, which needs Flux 2.8",
                          name);

    bool unseen = wanted && wanted->inventory->state != INVENTORY_WHOLE;
    if (!copy && !(holds && unseen))
        return holds ? str_format(job->arena, "%s has not let go of it", name) : NULL;
    vec_push(job->arena, &pinned->keepers, live->name);
    pinned->unapplied |= copy && (copy->marks & MARKS_THAT_SKIP_APPLY);
    return holds || pinned->unapplied ? NULL : str_format(job->arena, "%s has not taken it yet", name);
}

static const char *unfinished_owners(const Unpinning *job, PinnedObject *pinned, const Strings *involved) {
    vec_each (name, involved) {
        const char *reason = unfinished_owner(job, pinned, name);
        if (reason)
            return reason;
    }
    return NULL;
}

static const char *stale_labels(const Unpinning *job, const PinnedObject *pinned) {
    bool to_release = pinned->keepers.len && is_release_name(pinned->keepers.items[0]);
    const char *labelled = (to_release ? live_object_release : live_object_owner)(job->arena, pinned->live);
    bool unapplied = pinned->unapplied || (flux_marks(pinned->live) & MARKS_THAT_SKIP_APPLY);
    if (!pinned->keepers.len || unapplied || (labelled && strings_contain(&pinned->keepers, labelled)))
        return NULL;
    return str_format(job->arena, "its labels do not name %s yet", pinned->keepers.items[0]);
}

static const char *unsettled(const Unpinning *job, const PinnedObject *pinned) {
    if (!pinned->unproven || !job->settle)
        return NULL;
    Millis since = pin_waiting_since(job->ledger, pinned->pin, job->seen->commit);
    if (since && clock_now() - since >= job->settle)
        return NULL;
    return str_format(job->arena, "Flux's revisions do not show that it is done, so %.12s must settle for %s",
                      job->seen->commit, duration_format(job->arena, job->settle));
}

static bool record(const Unpinning *job, const Pin *pin, PinStep step, const char *detail, Error *err) {
    pin_record_step(job->ledger, pin, step, job->seen->commit, detail);
    return ledger_ok(job->ledger, err);
}

/* Applying no fields drops custody's share in the mark: it stays if git or anyone else set it too. */
static bool unpin(const Unpinning *job, const PinnedObject *pinned, Error *err) {
    const Pin *pin = pinned->pin;
    const char *outcome = pinned->keepers.len ? str_format(job->arena, "%s has it", pinned->keepers.items[0])
                                              : "it left Flux while pinned, and stays in the cluster";
    bool gone;
    return record(job, pin, PIN_UNPINNING, NULL, err) &&
           kube_write(job->seen->kube, (KubeWrite){KUBE_APPLY, pin->id, pin->uid, "{}", false}, &gone, err) &&
           record(job, pin, gone ? PIN_GONE : PIN_UNPINNED, gone ? NULL : outcome, err);
}

static bool advance_pin(const Unpinning *job, const Pin *pin, bool *waiting, Error *err) {
    PinnedObject pinned = {.pin = pin, .key = identity_key(job->arena, pin->id)};
    Strings involved = pin_owners(job->arena, job->ledger, pin);
    involved_add_holders(job->arena, &involved, &job->holdings, pinned.key);
    const char *reason = unsent_commit(job, &pinned);
    if (!ledger_ok(job->ledger, err) || !live_cluster_read_releases(job->seen, &involved, err) ||
        !kube_get(job->seen->kube, pin->id, &pinned.live, err))
        return false;
    if (!str_eq(node_str(pinned.live, "metadata.uid"), pin->uid))
        return record(job, pin, PIN_GONE, NULL, err);
    reason = reason ? reason : unfinished_owners(job, &pinned, &involved);
    reason = reason ? reason : stale_labels(job, &pinned);
    reason = reason ? reason : unsettled(job, &pinned);
    if (!reason)
        return unpin(job, &pinned, err);
    *waiting = true;
    pin_record_waiting(job->ledger, pin, job->seen->commit, reason);
    return ledger_ok(job->ledger, err);
}

/* One object's trouble does not keep the others pinned. */
static bool advance_pins(const Unpinning *job, const Pins *pins, bool *waiting, Error *err) {
    bool all_went_well = true;
    vec_each_ref (pin, pins) {
        if (!advance_pin(job, pin, waiting, err)) {
            error_prefix(err, "cannot unpin %s", identity_format(job->arena, pin->id));
            all_went_well = false;
        }
    }
    return all_went_well;
}

bool unpin_finished(Workspace *workspace, const LiveCluster *seen, const Pins *pins, bool *waiting,
                    Error *err) {
    if (!pins->len)
        return true;
    Arena *arena = arena_new(seen->arena, "unpinning");
    Unpinning job = {arena, workspace->ledger, workspace->config->policy.settle, seen,
                     owner_index_of(arena, seen->cluster, NULL)};
    bool advanced = pins_lock(arena, workspace, err) && advance_pins(&job, pins, waiting, err);
    arena_free(arena);
    return advanced;
}
