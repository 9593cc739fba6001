/* JOB_MIRROR: compare a mirror with the accepted tips, and send what may go.
 *
 * Every decision rests on what the remote says it holds, and every push carries that value as a
 * lease. So a ref is forced or deleted only while it holds what we put there, and a job that was
 * killed is simply run again. */
#include "base/text.h"
#include "git/ancestry.h"
#include "handover/handover.h"
#include "jobs/inbound.h"
#include "jobs/send_order.h"
#include "ledger/releases.h"
#include "mirror/bypassed.h"
#include "mirror/decide.h"

/* What is left after this many is still due, and gets a job of its own. */
enum { MOST_PASSES = 8 };
enum { MOST_FORGOTTEN_PUSHES = 1000 };

typedef struct {
    JobRun *run;
    Ledger *ledger;
    Remote *remote;
    Map remote_ids; /* by ref; NULL where it has none */
    Map refused;    /* the refs that this job gave up on */
    /* The rest starts afresh with each pass. */
    bool has_learnt; /* that the mirror holds something other than the ledger said */
    MirrorDecision decision;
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

static void record(Sync *sync, MirrorStep step) {
    static const Level levels[STEP_REFUSED + 1] = {
        [STEP_HELD] = LEVEL_WARNING, [STEP_DIVERGED] = LEVEL_ERROR, [STEP_REFUSED] = LEVEL_ERROR};
    step_add(sync->ledger, &step);
    log_event(&sync->run->log, levels[step.kind], step_names[step.kind], "ref", step.ref, "commit",
              str_or(step.id, "none"), "reason", step.reason, "fix", step.advice, "until",
              step.until ? time_format(sync->run->arena, step.until) : NULL, NULL);
}

/* A stop that only goes on is not recorded again. */
static void record_stop(Sync *sync, const MirroredRef *ref, MirrorStep stop) {
    const MirrorStep *last = &ref->last;
    if (last->kind != stop.kind || last->until != stop.until || !str_eq(last->id, stop.id) ||
        !str_eq(last->remote_id, stop.remote_id) || !str_eq(last->reason, stop.reason) ||
        !str_eq(last->place, stop.place))
        record(sync, stop);
}

/* The step of a push of ours that arrived but was never recorded as having done so. */
static const MirrorStep *unconfirmed_push(Sync *sync, const MirroredRef *ref, const char *remote_id) {
    MirrorSteps steps =
        steps_after(sync->run->arena, sync->ledger, sync->run->mirror->name, ref->tip.ref, ref->shown.row);
    vec_each_ref (step, &steps)
        if (step->kind == STEP_SENDING && str_eq(step->id, remote_id))
            return step;
    return NULL;
}

static const char *way_out(Sync *sync, const Landing *tip, const char *remote_id) {
    Arena *arena = sync->run->arena;
    const char *ref = text_shell_word(arena, tip->ref);
    const char *discard = str_format(arena, "`git push --force-with-lease=%s:%s MIRROR_URL %s:%s`", ref,
                                     remote_id, str_or(tip->id, ""), ref);
    if (!tip->id || ref_is_tag(tip->ref))
        return str_format(arena, "to keep it, push it to the server; to discard it, run %s", discard);
    return str_format(arena,
                      "to keep it, `git pull --no-rebase MIRROR_URL %s` in a clone and push that to the "
                      "server%s; to discard it, run %s",
                      ref, sync->run->mirror->merge_inbound ? "" : ", or set `inbound: merge`", discard);
}

/* The server has the mirror's commit, but the ledger has not accepted it: no advice may discard it. */
static bool handle_unaccepted(Sync *sync, const MirroredRef *ref, const char *remote_id) {
    JobRun *run = sync->run;
    const Repo *repo = run->workspace->repo;
    const char *real = repo_ref(run->arena, repo, ref->tip.ref);
    if (ref_is_tag(ref->tip.ref) ? !str_eq(real, remote_id) : !repo_includes(repo, real, remote_id))
        return false;
    MirrorStep step = step_for(run->arena, run->mirror, &ref->tip, STEP_HELD, remote_id);
    step.reason =
        str_format(run->arena, "the mirror is ahead, at %s, which the server has but has not accepted",
                   short_id(run->arena, remote_id));
    step.advice = "grant an allowance for that commit with `custody allow`, and run `custody retry`";
    record_stop(sync, ref, step);
    return true;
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
    MirrorStep step = step_for(run->arena, run->mirror, &ref->tip, STEP_DIVERGED, remote_id);
    step.reason = str_format(run->arena, "it holds %s, which did not come from this server%s%s",
                             short_id(run->arena, remote_id), inbound.obstacle ? ", and " : "",
                             str_or(inbound.obstacle, ""));
    step.advice = way_out(sync, &ref->tip, remote_id);
    record_stop(sync, ref, step);
    return true;
}

/* A commit that was accepted after the mirror's last known value, and that a force push has dropped since,
 * was sent by a daemon whose record a restore has lost. Returns the step that records it, or STEP_NONE. */
static MirrorStep forgotten_push(Sync *sync, const MirroredRef *ref, const char *remote_id) {
    JobRun *run = sync->run;
    const Repo *repo = run->workspace->repo;
    Landings later =
        ledger_landings_after(run->arena, sync->ledger, ref->tip.ref, ref->shown.push, MOST_FORGOTTEN_PUSHES);
    bool has_history = ref_is_branch(ref->tip.ref) && repo_has_commit(repo, remote_id);
    vec_each (landing, &later) {
        bool is_exact = str_eq(landing.id, remote_id);
        if (!is_exact &&
            !(has_history && landing.origin == ORIGIN_BYPASSED && repo_includes(repo, landing.id, remote_id)))
            continue;
        landing.id = remote_id;
        landing.push = is_exact ? landing.push : 0;
        return step_for(run->arena, run->mirror, &landing, STEP_MIRRORED, remote_id);
    }
    return (MirrorStep){0};
}

/* Brings the ledger up to what the remote holds, and tells whether we may replace that. */
static bool account_for(Sync *sync, const MirroredRef *ref, const char *remote_id) {
    bool known = str_eq(ref->shown.id, remote_id);
    if (!remote_id || (known && ref->shown.kind == STEP_MIRRORED))
        return true;
    const MirrorStep *ours = unconfirmed_push(sync, ref, remote_id);
    if (ours) {
        MirrorStep arrived = *ours;
        arrived.kind = STEP_MIRRORED;
        record(sync, arrived);
        sync->has_learnt = true;
        return true;
    }
    if (ref_is_tag(ref->tip.ref) || !repo_includes(sync->run->workspace->repo, ref->tip.id, remote_id)) {
        MirrorStep forgotten = forgotten_push(sync, ref, remote_id);
        if (forgotten.kind == STEP_NONE)
            return false;
        record(sync, forgotten);
        return sync->has_learnt = true;
    }
    if (!known) {
        MirrorStep found = step_for(sync->run->arena, sync->run->mirror, &ref->tip, STEP_FOUND, remote_id);
        found.id = remote_id;
        found.push = found.landed_at = 0;
        record(sync, found);
        sync->has_learnt = true;
    }
    return true;
}

static bool probe_protection(void *context, const char *ref, const char *shown, const Changes *at_risk) {
    return handover_protection_live(((JobRun *)context)->workspace, ref, shown, at_risk);
}

typedef struct {
    JobRun *run;
    Ref ref; /* as handover_pin takes it */
} PinRequest;

static bool pin_plan(void *context, const Plan *plan, Error *err) {
    const PinRequest *request = context;
    JobRun *run = request->run;
    Strings skipped = {0};
    if (!handover_pin(run->workspace, run->mirror, request->ref, plan, &skipped, err))
        return false;
    vec_each (why, &skipped)
        log_event(&run->log, LEVEL_WARNING, "sending without a pin", "ref", request->ref.name, "commit",
                  request->ref.id, "error", why, NULL);
    return true;
}

/* Pins what the pushes move before Flux can see them. A release, and audit mode, let them go even if that
 * fails. What the probe saw is recorded: once the objects have moved, the cluster could not tell it again. */
static const char *pin_before_sending(void *context, const MirroredRefs *refs, const Barrier *barrier) {
    JobRun *run = context;
    Ledger *ledger = run->workspace->ledger;
    const Landing *send = barrier->newest;
    if (barrier->seen_protected) {
        release_add(ledger, send->ref, send->id, NULL, run->mirror->name);
        log_event(&run->log, LEVEL_INFO, "protection is live", "ref", send->ref, "commit", send->id, NULL);
    }
    PinRequest request = {run, {send->ref, send->id}};
    vec_each_ref (ref, refs)
        if (!send->id && str_eq(ref->tip.ref, send->ref))
            request.ref.id = ref->shown.id;
    Error err = error_in(run->arena);
    if (barrier_each_plan(barrier, pin_plan, &request, &err))
        return NULL;
    if (send->enforcement == REF_ENFORCED && !release_was_given(ledger, send->ref, send->id, send->push))
        return str_format(run->arena, PIN_FAILURE ": %s", error_format(&err));
    log_event(&run->log, LEVEL_WARNING, "sending without pins", "ref", send->ref, "commit", send->id, "error",
              error_format(&err), NULL);
    return NULL;
}

static const char *advice_on_refusal(const RefSend *send) {
    if (send->reason && strstr(send->reason, "LFS"))
        return "custody does not mirror Git LFS objects: send them with `git lfs push --all MIRROR_URL`, or "
               "leave the ref out with `refs`; then run `custody retry`";
    return str_or(send->advice, "lift the mirror's rule against it, or leave the ref out with `refs`; then "
                                "run `custody retry`");
}

static void record_refusal(Sync *sync, MirrorStep step, const MirroredRef *ref, const RefSend *send) {
    JobRun *run = sync->run;
    int64_t refusals = 1;
    MirrorSteps earlier = steps_after(run->arena, sync->ledger, step.mirror, step.ref, ref->shown.row);
    vec_each_ref (before, &earlier)
        refusals += before->kind == STEP_REFUSED;
    step = step_for(run->arena, run->mirror, &ref->tip, STEP_REFUSED, step.remote_id);
    step.reason = str_or(send->reason, "it gave no reason");
    step.advice = advice_on_refusal(send);
    step.until = clock_now() + backoff(run->workspace->config->daemon, refusals, true);
    record(sync, step);
    map_put(run->arena, &sync->refused, step.ref, step.ref);
}

static void record_result(Sync *sync, MirrorStep step, const MirroredRef *ref, const RefSend *send) {
    if (send->result == SENT) {
        step.kind = STEP_MIRRORED;
        record(sync, step);
        map_put(sync->run->arena, &sync->remote_ids, step.ref, step.id);
        /* What was held may have waited for this one. */
        sync->again |= sync->decision.holds.len > 0;
    } else if (send->result == SEND_STALE) {
        sync->again = sync->relist = true;
    } else if (send->result == SEND_REFUSED) {
        record_refusal(sync, step, ref, send);
    }
}

/* Deploy refs are recorded last, and in the order in which they landed: a receiver's call for them then
 * covers all the others. */
static int by_recording_order(const void *a, const void *b) {
    const MirrorStep *left = a, *right = b;
    if (!left->id != !right->id)
        return left->id ? 1 : -1;
    if (left->deploys != right->deploys)
        return left->deploys - right->deploys;
    if (left->push != right->push)
        return left->push > right->push ? 1 : -1;
    return strcmp(left->ref, right->ref);
}

/* `refs` are the mirror's, by name. */
static bool send_decided(Sync *sync, const Map *refs) {
    JobRun *run = sync->run;
    MirrorSteps *steps = &sync->decision.sends;
    vec_sort(steps, by_recording_order);
    ledger_begin(sync->ledger);
    vec_each_ref (step, steps)
        step_add(sync->ledger, step);
    if (!ledger_commit(sync->ledger, &run->err))
        return false;
    RefSends sends = sends_in_order(run->arena, steps, repo_head_branch(run->arena, run->workspace->repo));
    bool pushed = remote_push(sync->remote, &sends, &run->failure);
    Map results = {0};
    vec_each_ref (send, &sends)
        map_put(run->arena, &results, send->ref, send);
    ledger_begin(sync->ledger);
    vec_each (step, steps)
        record_result(sync, step, map_get(refs, step.ref), map_get(&results, step.ref));
    return ledger_commit(sync->ledger, &run->err) && pushed;
}

/* In one transaction: a mirror that is new to us may already hold thousands of tags. */
static bool confirm_arrived(Sync *sync, const MirrorState *state) {
    JobRun *run = sync->run;
    MirrorSteps arrived = {0};
    vec_each_ref (ref, &state->refs) {
        const Landing *tip = &ref->tip;
        if (ref->condition == CONDITION_CURRENT || !str_eq(map_get(&sync->remote_ids, tip->ref), tip->id))
            continue;
        const MirrorStep *ours = unconfirmed_push(sync, ref, tip->id);
        MirrorStep step =
            step_for(run->arena, run->mirror, tip, STEP_MIRRORED, ours ? ours->remote_id : tip->id);
        vec_push(run->arena, &arrived, step);
    }
    if (arrived.len == 0)
        return true;
    sync->has_learnt = true;
    vec_sort(&arrived, by_recording_order);
    ledger_begin(sync->ledger);
    vec_each (step, &arrived)
        record(sync, step);
    return ledger_commit(sync->ledger, &run->err);
}

/* A side branch with a file that is too large must not be uploaded again with each deployment. */
static bool waits_after_refusal(const Sync *sync, const MirroredRef *ref) {
    return ref->condition == CONDITION_REFUSED && !landing_deploys(&ref->tip) && !sync->run->afresh &&
           ref->last.until > clock_now();
}

/* Brings the ledger up to what the mirror holds. `stuck` gets the refs that may not be replaced there. */
static bool read_state(Sync *sync, MirrorState *state, Map *stuck) {
    JobRun *run = sync->run;
    sync->has_learnt = false;
    if (!mirror_state(run->arena, run->workspace, run->mirror, state, &run->err) ||
        !confirm_arrived(sync, state))
        return false;
    *stuck = map_copy(run->arena, &sync->refused);
    vec_each_ref (ref, &state->refs) {
        const char *remote_id = map_get(&sync->remote_ids, ref->tip.ref);
        if (waits_after_refusal(sync, ref))
            map_put(run->arena, stuck, ref->tip.ref, NULL);
        if (str_eq(remote_id, ref->tip.id) || map_has(stuck, ref->tip.ref) ||
            account_for(sync, ref, remote_id))
            continue;
        map_put(run->arena, stuck, ref->tip.ref, NULL);
        if (!handle_unaccepted(sync, ref, remote_id) && !handle_divergence(sync, ref, remote_id))
            return false;
    }
    return !sync->has_learnt || mirror_state(run->arena, run->workspace, run->mirror, state, &run->err);
}

static bool pass(Sync *sync) {
    JobRun *run = sync->run;
    sync->again = sync->relist = false;
    MirrorState state;
    bool can_ask = config_has_kubeconfig(run->workspace->config);
    DecisionInput input = {.workspace = run->workspace,
                           .state = &state,
                           .remote_ids = &sync->remote_ids,
                           .probe = can_ask ? probe_protection : NULL,
                           .clear = can_ask ? pin_before_sending : NULL,
                           .context = run};
    if (!read_state(sync, &state, &input.stuck) ||
        !mirror_decide(run->arena, &input, &sync->decision, &run->err))
        return false;
    sync->again |= sync->decision.has_more;
    Map refs = {0}, sent = {0};
    vec_each_ref (ref, &state.refs)
        map_put(run->arena, &refs, ref->tip.ref, ref);
    vec_each_ref (step, &sync->decision.sends)
        map_put(run->arena, &sent, step->ref, NULL);
    /* The hold of a ref that goes part of the way is the next pass's to record. */
    ledger_begin(sync->ledger);
    vec_each (step, &sync->decision.holds)
        if (!map_has(&sent, step.ref))
            record_stop(sync, map_get(&refs, step.ref), step);
    return ledger_commit(sync->ledger, &run->err) && (sent.len == 0 || send_decided(sync, &refs));
}

/* After the ledger was restored from a backup, the mirror may have commits that the ledger never saw. */
static bool take_mirrored(Sync *sync) {
    JobRun *run = sync->run;
    BypassedRefs bypassed;
    if (!bypassed_find(run->arena, run->workspace, &bypassed, &run->err))
        return false;
    vec_each_ref (ref, &bypassed) {
        const char *remote_id =
            mirror_takes(run->mirror, ref->ref) ? map_get(&sync->remote_ids, ref->ref) : NULL;
        bool taken;
        Error err = error_in(run->arena);
        if (!bypassed_take_mirrored(run->arena, run->workspace, run->mirror, ref, remote_id, &taken, &err))
            log_event(&run->log, LEVEL_ERROR, "cannot judge what the mirror holds", "ref", ref->ref, "commit",
                      remote_id, "error", error_format(&err), NULL);
        else if (taken)
            log_event(&run->log, LEVEL_WARNING, "took as live what the mirror holds", "ref", ref->ref,
                      "commit", remote_id, NULL);
    }
    return true;
}

/* The remote has a view of the repository without the kept commits, so that it can never send one. */
bool job_mirror(JobRun *run) {
    const Repo *repo = repo_open_without_kept(run->arena, run->workspace->dir, &run->err);
    if (!repo)
        return false;
    if (run->afresh)
        token_cache_clear(run->tokens);
    Sync sync = {.run = run,
                 .ledger = run->workspace->ledger,
                 .remote = remote_new(run->arena, repo, run->mirror, run->tokens),
                 .again = true};
    if (!list_remote(&sync) || !take_mirrored(&sync))
        return false;
    for (int passes = 0; sync.again && passes < MOST_PASSES; passes++)
        if ((sync.relist && !list_remote(&sync)) || !pass(&sync))
            return false;
    return true;
}
