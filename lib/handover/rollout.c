#include "handover/rollout.h"

#include "ledger/sql.h"
#include "reconcilers/flux/flux.h"

const char *const rollout_state_names[] = {"pending", "applied", "failed", "unreachable", NULL};

/* An error left from an earlier commit is not this one's. But Flux finds a path missing before it
 * notes which revision it looked in. */
static bool fails_on_commit(const Survey *survey, const LiveOwner *live) {
    return live->failure && (survey_revision(survey, live) == REVISION_CURRENT || !*live->revision ||
                             str_starts(live->failure, "kustomization path not found"));
}

static bool takes_part(const Survey *survey, const Owner *owner, const LiveOwner *live) {
    if (!owner_is_flux(owner) || owner->inventory->state == INVENTORY_FOREIGN || owner->suspended)
        return false;
    return !live || (!live->suspended && survey_revision(survey, live) != REVISION_OPAQUE);
}

bool rollout_assess(const Survey *survey, Rollout *rollout) {
    bool followed = false;
    rollout->state = ROLLOUT_APPLIED;
    vec_each (owner, &survey->cluster->owners) {
        const LiveOwner *live = survey_live(survey, owner->name);
        if (!takes_part(survey, owner, live))
            continue;
        followed |= live != NULL;
        if (live && fails_on_commit(survey, live)) {
            rollout->state = ROLLOUT_FAILED;
            rollout->message = str_format(survey->arena, "%s: %s", live->name, live->failure);
            break;
        }
        if (!live || !live->ready || survey_lag(survey, owner->name))
            rollout->state = ROLLOUT_PENDING;
    }
    return followed;
}

const Rollout *rollout_find(const Rollouts *rollouts, const char *cluster) {
    vec_each_ref (rollout, rollouts) {
        if (str_eq(rollout->cluster, cluster))
            return rollout;
    }
    return NULL;
}

/* A failing owner alternates between its error and a new attempt, and the error often holds a
 * duration. Neither is news. */
static bool is_news(const Rollout *rollout, const Rollout *last) {
    if (!last || !str_eq(last->commit, rollout->commit))
        return true;
    if (last->state == ROLLOUT_FAILED && rollout->state == ROLLOUT_PENDING)
        return false;
    if (last->state != rollout->state)
        return true;
    return rollout->message &&
           strncmp(last->message, rollout->message, strcspn(rollout->message, "0123456789")) != 0;
}

bool rollout_record(Ledger *ledger, const char *mirror, const char *ref, const Rollout *rollout,
                    const Rollout *last, Error *err) {
    if (is_news(rollout, last))
        sql_run(ledger,
                "INSERT INTO rollout (mirror, ref, cluster, commit_id, state, message, time)"
                " VALUES (?, ?, ?, ?, ?, ?, ?)",
                "ssssssi", mirror, ref, rollout->cluster, rollout->commit,
                rollout_state_names[rollout->state], rollout->message, clock_now());
    return sql_ok(ledger, err);
}

bool handover_rollouts(Arena *arena, Ledger *ledger, const char *mirror, const char *ref, const char *commit,
                       Rollouts *rollouts, Error *err) {
    *rollouts = (Rollouts){0};
    for (Rows *row = sql_query(ledger,
                               "SELECT cluster, commit_id, state, message, time, max(id) FROM rollout"
                               " WHERE mirror = ? AND ref = ? AND commit_id = coalesce(?, commit_id)"
                               " GROUP BY cluster ORDER BY cluster",
                               "sss", mirror, ref, commit);
         sql_next(row);) {
        Rollout rollout = {sql_text(arena, row, 0), sql_text(arena, row, 1),
                           (RolloutState)str_index(sql_text(arena, row, 2), rollout_state_names),
                           sql_text(arena, row, 3), sql_int(row, 4)};
        vec_push(arena, rollouts, rollout);
    }
    return sql_ok(ledger, err);
}
