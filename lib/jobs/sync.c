/* JOB_MIRROR: compare a mirror with the accepted tips, and send what may go.
 *
 * Every decision rests on what the remote says it holds, and every push carries that value as a
 * lease. So a ref is forced or deleted only while it holds what we put there, and a job that was
 * killed is simply run again. */
#include "jobs/inbound.h"
#include "jobs/send_decision.h"
#include "mirror/blocked.h"
#include "mirror/rewrite.h"
#include "mirror/timeline.h"

/* What is left after this many is still due, and gets a job of its own. */
enum { MOST_PASSES = 8 };

typedef struct {
    JobRun *run;
    Ledger *ledger;
    Remote *remote;
    Map remote_ids; /* by ref; NULL where it has none */
    Map refused;    /* the refs that this job gave up on */
    /* The rest starts afresh with each pass. */
    BlockedCommits blocked;
    Steps sending;
    bool again;  /* another pass has more to do */
    bool relist; /* and the remote may have moved */
} Sync;

static bool list_remote(Sync *sync) {
    Refs refs;
    if (!remote_list(sync->remote, &refs, &sync->run->failure))
        return false;
    sync->remote_ids = (Map){0};
    vec_each (ref, &refs)
        map_put(sync->run->arena, &sync->remote_ids, ref.name, ref.id);
    return true;
}

static void record(Sync *sync, Step step) {
    static const Level levels[STEP_REFUSED + 1] = {
        [STEP_HELD] = LEVEL_WARNING, [STEP_DIVERGED] = LEVEL_ERROR, [STEP_REFUSED] = LEVEL_ERROR};
    step_add(sync->ledger, &step);
    log_event(&sync->run->log, levels[step.kind], step_names[step.kind], "ref", step.ref, "commit",
              str_or(step.id, "none"), "reason", step.reason, "fix", step.advice, "until",
              step.until ? time_format(sync->run->arena, step.until) : NULL, NULL);
}

/* A stop that only goes on is not recorded again. */
static void record_stop(Sync *sync, const MirroredRef *ref, Step stop) {
    const Step *last = &ref->last;
    if (last->kind != stop.kind || last->until != stop.until || !str_eq(last->id, stop.id) ||
        !str_eq(last->remote_id, stop.remote_id) || !str_eq(last->reason, stop.reason) ||
        !str_eq(last->place, stop.place))
        record(sync, stop);
}

/* The step of a push of ours that arrived but was never recorded as having done so. */
static const Step *unconfirmed_push(Sync *sync, const MirroredRef *ref, const char *remote_id) {
    Steps steps =
        steps_after(sync->run->arena, sync->ledger, sync->run->mirror->name, ref->tip.ref, ref->shown.row);
    vec_each_ref (step, &steps)
        if (step->kind == STEP_SENDING && str_eq(step->id, remote_id))
            return step;
    return NULL;
}

static const char *way_out(Sync *sync, const Landing *tip, const char *remote_id) {
    Arena *arena = sync->run->arena;
    const char *discard = str_format(arena, "`git push --force-with-lease=%s:%s MIRROR_URL %s:%s`", tip->ref,
                                     remote_id, str_or(tip->id, ""), tip->ref);
    if (!tip->id || ref_is_tag(tip->ref))
        return str_format(arena, "to keep it, push it to the server; to discard it, run %s", discard);
    return str_format(arena,
                      "to keep it, `git pull --no-rebase MIRROR_URL %s` in a clone and push that to the "
                      "server%s; to discard it, run %s",
                      tip->ref, sync->run->mirror->merge_inbound ? "" : ", or set `inbound: merge`", discard);
}

static bool handle_divergence(Sync *sync, const MirroredRef *ref, const char *remote_id) {
    JobRun *run = sync->run;
    Inbound inbound = {0};
    if (run->mirror->merge_inbound && ref->tip.id && !ref_is_tag(ref->tip.ref)) {
        if (!inbound_take(run, sync->remote, ref, &inbound))
            return false;
        if (inbound.retry) {
            sync->again = sync->relist = true;
            return true;
        }
    }
    Step step = step_for(run->arena, run->mirror, &ref->tip, STEP_DIVERGED, remote_id);
    step.reason = str_format(run->arena, "it holds %s, which did not come from this server%s%s",
                             short_id(run->arena, remote_id), inbound.obstacle ? ", and " : "",
                             str_or(inbound.obstacle, ""));
    step.advice = way_out(sync, &ref->tip, remote_id);
    record_stop(sync, ref, step);
    return true;
}

/* Brings the ledger up to what the remote holds, and tells whether we may replace that. */
static bool account_for(Sync *sync, const MirroredRef *ref, const char *remote_id) {
    bool known = str_eq(ref->shown.id, remote_id);
    if (!remote_id || (known && ref->shown.kind == STEP_MIRRORED))
        return true;
    const Step *ours = unconfirmed_push(sync, ref, remote_id);
    if (ours) {
        Step arrived = *ours;
        arrived.kind = STEP_MIRRORED;
        record(sync, arrived);
        return true;
    }
    if (ref_is_tag(ref->tip.ref) || !history_includes(sync->run->workspace->repo, ref->tip.id, remote_id))
        return false;
    if (!known) {
        Step found = step_for(sync->run->arena, sync->run->mirror, &ref->tip, STEP_FOUND, remote_id);
        found.id = remote_id;
        found.landed_at = 0;
        record(sync, found);
    }
    return true;
}

static bool queue_deploy_ref(Sync *sync, const MirroredRef *ref, const char *remote_id) {
    JobRun *run = sync->run;
    SendDecision decision;
    if (!send_decide(run, &ref->tip, remote_id, &decision))
        return false;
    if (decision.held_id)
        vec_push(run->arena, &sync->blocked.commits,
                 (BlockedCommit){decision.held_id, ref->tip.ref, .rejected = false});
    sync->again |= decision.send && decision.held_id;
    if (decision.send) {
        vec_push(run->arena, &sync->sending,
                 step_for(run->arena, run->mirror, decision.send, STEP_SENDING, remote_id));
    } else {
        decision.hold.remote_id = remote_id;
        record_stop(sync, ref, decision.hold);
    }
    return true;
}

static bool queue_side_ref(Sync *sync, const MirroredRef *ref, Step step) {
    JobRun *run = sync->run;
    if (!blocked_apply(run->arena, run->workspace, &sync->blocked, &ref->tip, &step, &run->err))
        return false;
    if (step.kind == STEP_HELD)
        record_stop(sync, ref, step);
    else
        vec_push(run->arena, &sync->sending, step);
    return true;
}

static bool decide(Sync *sync, const MirroredRef *ref) {
    const char *remote_id = map_get(&sync->remote_ids, ref->tip.ref);
    if (str_eq(remote_id, ref->tip.id) || map_has(&sync->refused, ref->tip.ref))
        return true;
    if (!account_for(sync, ref, remote_id))
        return handle_divergence(sync, ref, remote_id);
    JobRun *run = sync->run;
    Step step = step_for(run->arena, run->mirror, &ref->tip, STEP_SENDING, remote_id);
    if (rewrite_is_held(run->arena, run->workspace, &ref->tip, &step)) {
        record_stop(sync, ref, step);
        return true;
    }
    return landing_deploys(&ref->tip) ? queue_deploy_ref(sync, ref, remote_id)
                                      : queue_side_ref(sync, ref, step);
}

static void record_refusal(Sync *sync, Step step, const MirroredRef *ref, const char *words) {
    JobRun *run = sync->run;
    int64_t refusals = 1;
    Steps earlier = steps_after(run->arena, sync->ledger, step.mirror, step.ref, ref->shown.row);
    vec_each_ref (before, &earlier)
        refusals += before->kind == STEP_REFUSED;
    step = step_for(run->arena, run->mirror, &ref->tip, STEP_REFUSED, step.remote_id);
    step.reason = str_or(words, "it gave no reason");
    step.advice =
        "lift the mirror's rule against it, or leave the ref out with `refs`; then run `custody retry`";
    step.until = clock_now() + backoff(run->workspace->config->daemon, refusals, true);
    record(sync, step);
    map_put(run->arena, &sync->refused, step.ref, step.ref);
}

static void record_result(Sync *sync, Step step, const MirroredRef *ref, const RefSend *send) {
    if (send->result == SENT) {
        step.kind = STEP_MIRRORED;
        record(sync, step);
        map_put(sync->run->arena, &sync->remote_ids, step.ref, step.id);
        /* What was held may have waited for this one. */
        sync->again |= sync->blocked.commits.len > 0;
    } else if (send->result == SEND_STALE) {
        sync->again = sync->relist = true;
    } else {
        record_refusal(sync, step, ref, send->reason);
    }
}

/* Deletions first, which may free a name. Deploy refs last, and in the order in which they landed:
 * one call then covers all the others. */
static int by_sending_order(const void *a, const void *b) {
    const Step *left = a, *right = b;
    if (!left->id != !right->id)
        return left->id ? 1 : -1;
    if (left->deploys != right->deploys)
        return left->deploys - right->deploys;
    if (left->landed_at != right->landed_at)
        return left->landed_at > right->landed_at ? 1 : -1;
    return strcmp(left->ref, right->ref);
}

static bool send_queued(Sync *sync, const MirrorState *state) {
    JobRun *run = sync->run;
    RefSends sends = {0};
    vec_sort(&sync->sending, by_sending_order);
    sql_begin(sync->ledger);
    vec_each_ref (step, &sync->sending) {
        step_add(sync->ledger, step);
        vec_push(run->arena, &sends,
                 (RefSend){.ref = step->ref, .expected = step->remote_id, .id = step->id});
    }
    if (!sql_commit(sync->ledger, &run->err) || !remote_push(sync->remote, &sends, &run->failure))
        return false;
    Map refs = {0};
    vec_each_ref (ref, &state->refs)
        map_put(run->arena, &refs, ref->tip.ref, ref);
    sql_begin(sync->ledger);
    for (size_t i = 0; i < sends.len; i++)
        record_result(sync, sync->sending.items[i], map_get(&refs, sends.items[i].ref), &sends.items[i]);
    return sql_commit(sync->ledger, &run->err);
}

/* In one transaction: a mirror that is new to us may already hold thousands of tags. */
static bool confirm_arrived(Sync *sync, const MirrorState *state) {
    JobRun *run = sync->run;
    Steps arrived = {0};
    vec_each_ref (ref, &state->refs)
        if (ref->condition != CONDITION_CURRENT &&
            str_eq(map_get(&sync->remote_ids, ref->tip.ref), ref->tip.id))
            vec_push(run->arena, &arrived,
                     step_for(run->arena, run->mirror, &ref->tip, STEP_MIRRORED, ref->tip.id));
    if (arrived.len == 0)
        return true;
    vec_sort(&arrived, by_sending_order);
    sql_begin(sync->ledger);
    vec_each (step, &arrived)
        record(sync, step);
    return sql_commit(sync->ledger, &run->err);
}

/* Deploy refs are decided first, as what they hold back is kept from the others too. */
static bool pass(Sync *sync) {
    JobRun *run = sync->run;
    sync->blocked = (BlockedCommits){0};
    sync->sending = (Steps){0};
    sync->again = sync->relist = false;
    MirrorState state;
    if (!mirror_state(run->arena, run->workspace, run->mirror, &state, &run->err) ||
        !confirm_arrived(sync, &state))
        return false;
    vec_each_ref (ref, &state.refs)
        if (landing_deploys(&ref->tip) && !decide(sync, ref))
            return false;
    vec_each_ref (ref, &state.refs)
        if (!landing_deploys(&ref->tip) && !decide(sync, ref))
            return false;
    return sql_ok(sync->ledger, &run->err) && (sync->sending.len == 0 || send_queued(sync, &state));
}

bool job_mirror(JobRun *run) {
    Sync sync = {.run = run,
                 .ledger = run->workspace->ledger,
                 .remote = remote_new(run->arena, run->workspace->repo, run->mirror, run->tokens),
                 .again = true,
                 .relist = true};
    for (int passes = 0; sync.again && passes < MOST_PASSES; passes++)
        if ((sync.relist && !list_remote(&sync)) || !pass(&sync))
            return false;
    return true;
}
