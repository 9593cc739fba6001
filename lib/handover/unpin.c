#include "handover/unpin.h"

#include "builder/builder.h"
#include "handover/parties.h"
#include "handover/pins.h"

typedef struct {
    Arena *arena;
    Ledger *ledger;
    Millis settle;
    const Survey *survey;
    OwnerIndex holdings;
} Unpinning;

/* What is known of one pinned object. */
typedef struct {
    const Pin *pin;
    const char *key;
    const Node *live;
    Strings keepers; /* the owners that rightly have it */
    bool unapplied;  /* Flux leaves it, and so its labels, untouched */
    bool unproven;   /* no revision shows that Flux is past the commits that it was pinned for */
} Case;

/* Each of these gives the sentence that says why the pin must stay, or NULL. */

static const char *unsent_commit(const Unpinning *job, Case *c) {
    const Survey *survey = job->survey;
    const char *tip = repo_ref(job->arena, survey->repo, survey->ref);
    if (!tip)
        return str_format(job->arena, "the deletion of %s is not on the mirror yet", survey->ref);
    Strings commits = pin_commits(job->arena, job->ledger, c->pin);
    vec_each (commit, &commits) {
        if (repo_is_ancestor(survey->repo, commit, survey->commit))
            continue;
        if (repo_is_ancestor(survey->repo, commit, tip))
            return str_format(job->arena, "%.12s is not on the mirror yet", commit);
        /* After a force push Flux may show this commit because it has yet to run the dropped one. */
        c->unproven = true;
    }
    return NULL;
}

static const char *unfinished_party(const Unpinning *job, Case *c, const char *name) {
    const LiveOwner *live = survey_live(job->survey, name);
    const Owner *wanted = survey_wanted(job->survey, name);
    const Object *copy = wanted ? inventory_find(wanted->inventory, c->pin->id) : NULL;
    bool holds = live && map_has(&live->inventory, c->key);
    if (live && live->suspended && !holds && !copy)
        return NULL;
    const char *lag = survey_lag(job->survey, name);
    if (lag || !live)
        return lag;
    c->unproven |= survey_revision(job->survey, live) == REVISION_OPAQUE;

    bool unseen = wanted && wanted->inventory->state != INVENTORY_WHOLE;
    if (!copy && !(holds && unseen))
        return holds ? str_format(job->arena, "%s has not let go of it", name) : NULL;
    vec_push(job->arena, &c->keepers, live->name);
    c->unapplied |= copy && (copy->marks & MARKS_THAT_SKIP_APPLY);
    return holds || c->unapplied ? NULL : str_format(job->arena, "%s has not taken it yet", name);
}

static const char *unfinished_parties(const Unpinning *job, Case *c) {
    Strings parties = pin_parties(job->arena, job->ledger, c->pin);
    parties_add_holders(job->arena, &parties, &job->holdings, c->key);
    vec_each (name, &parties) {
        const char *reason = unfinished_party(job, c, name);
        if (reason)
            return reason;
    }
    return NULL;
}

static const char *stale_labels(const Unpinning *job, const Case *c) {
    const char *labelled = live_object_owner(job->arena, c->live);
    bool unapplied = c->unapplied || (flux_marks(c->live) & MARKS_THAT_SKIP_APPLY);
    if (!c->keepers.len || unapplied || (labelled && strings_contain(&c->keepers, labelled)))
        return NULL;
    return str_format(job->arena, "its labels do not name %s yet", c->keepers.items[0]);
}

static const char *unsettled(const Unpinning *job, const Case *c) {
    if (!c->unproven || !job->settle)
        return NULL;
    Millis since = pin_waiting_since(job->ledger, c->pin, job->survey->commit);
    if (since && clock_now() - since >= job->settle)
        return NULL;
    return str_format(job->arena, "Flux's revisions do not show that it is done, so %.12s must settle for %s",
                      job->survey->commit, duration_format(job->arena, job->settle));
}

static bool record(const Unpinning *job, const Pin *pin, PinStep step, const char *detail, Error *err) {
    pin_record_step(job->ledger, pin, step, job->survey->commit, detail);
    return sql_ok(job->ledger, err);
}

/* Applying no fields drops custody's share in the mark: it stays if git or anyone else set it too. */
static bool unpin(const Unpinning *job, const Case *c, Error *err) {
    const Pin *pin = c->pin;
    const char *outcome = c->keepers.len ? str_format(job->arena, "%s has it", c->keepers.items[0])
                                         : "it left Flux while pinned, and stays in the cluster";
    bool gone;
    return record(job, pin, PIN_UNPINNING, NULL, err) &&
           kube_write(job->survey->kube, (KubeWrite){KUBE_APPLY, pin->id, pin->uid, "{}", false}, &gone,
                      err) &&
           record(job, pin, gone ? PIN_GONE : PIN_UNPINNED, gone ? NULL : outcome, err);
}

static bool advance_pin(const Unpinning *job, const Pin *pin, bool *waiting, Error *err) {
    Case c = {.pin = pin, .key = identity_key(job->arena, pin->id)};
    const char *reason = unsent_commit(job, &c);
    reason = reason ? reason : unfinished_parties(job, &c);
    if (!sql_ok(job->ledger, err) || !kube_get(job->survey->kube, pin->id, &c.live, err))
        return false;
    if (!str_eq(node_str(c.live, "metadata.uid"), pin->uid))
        return record(job, pin, PIN_GONE, NULL, err);
    reason = reason ? reason : stale_labels(job, &c);
    reason = reason ? reason : unsettled(job, &c);
    if (!reason)
        return unpin(job, &c, err);
    *waiting = true;
    pin_record_waiting(job->ledger, pin, job->survey->commit, reason);
    return sql_ok(job->ledger, err);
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

bool unpin_finished(Workspace *workspace, const Survey *survey, const Pins *pins, bool *waiting, Error *err) {
    if (!pins->len)
        return true;
    Arena *arena = arena_new(survey->arena, "unpinning");
    Unpinning job = {arena, workspace->ledger, workspace->config->policy.settle, survey,
                     owner_index_of(arena, survey->cluster, NULL)};
    bool advanced = pins_lock(arena, workspace, err) && advance_pins(&job, pins, waiting, err);
    arena_free(arena);
    return advanced;
}
