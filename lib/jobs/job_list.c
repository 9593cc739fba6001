#include "jobs/job_list.h"

#include "base/attempt.h"
#include "base/pack.h"
#include "jobs/alert.h"
#include "jobs/late.h"
#include "jobs/statuses.h"
#include "ledger/late_verdicts.h"
#include "ledger/releases.h"
#include "mirror/bypassed.h"
#include "timeline/keep.h"

/* A cluster is asked this often whether a hold may end while that is new, and then at each poll. */
#define ASK_CLUSTER_EVERY SECONDS(5)
#define HOLD_IS_NEW MINUTES(2)

typedef struct {
    Arena *arena;
    const char *dir;
    const LostJobs *lost;
    const Log *log;
    Workspace *workspace;
    JobList *list;
    Error *err;
    bool done;
} RepoScan;

static Millis sooner(Millis a, Millis b) {
    return !a || (b && b < a) ? b : a;
}

/* Something new to deliver cuts a back-off to its first step, as the other side may be back. */
static void add_task(RepoScan *scan, Task task, Millis news) {
    JobFailure failure = job_failure_of(scan->arena, scan->workspace->ledger, task.job);
    if (failure.message && (task.due || task.every)) {
        Millis retry_at = failure.retry_at ? failure.retry_at : failure.time;
        if (news > failure.time)
            retry_at = sooner(retry_at, failure.time + scan->workspace->config->daemon->first_retry);
        task.due = task.every || retry_at > task.due ? retry_at : task.due;
        task.not_before = failure.not_before;
        task.every = 0;
        task.failures = failure.failures;
        task.condition = CONDITION_FAILING;
    }
    vec_push(scan->arena, &scan->list->tasks, task);
}

static Millis ref_due(const MirroredRef *ref) {
    if (ref->condition == CONDITION_CURRENT)
        return 0;
    return ref->condition != CONDITION_PENDING && str_eq(ref->last.id, ref->tip.id) ? ref->last.until
                                                                                    : AT_ONCE;
}

static void add_mirror_task(RepoScan *scan, const MirrorState *state) {
    const Config *config = scan->workspace->config;
    Task task = {.job = {JOB_MIRROR, state->config->name, ""},
                 .condition = state->condition,
                 .behind_since = state->behind_since};
    Millis news = 0;
    Millis held_at = 0;
    vec_each_ref (ref, &state->refs) {
        task.due = sooner(task.due, ref_due(ref));
        task.refs_by_condition[ref->condition]++;
        if (ref->condition == CONDITION_HELD && landing_deploys(&ref->tip) && ref->last.time > held_at)
            held_at = ref->last.time;
        news = ref->tip.steady_at > news ? ref->tip.steady_at : news;
    }
    bool asks_cluster = held_at && config_has_kubeconfig(config);
    task.watchful =
        asks_cluster || state->config->merge_inbound || task.refs_by_condition[CONDITION_DIVERGED] > 0;
    task.every = task.watchful ? config->daemon->poll : config->daemon->compare;
    if (asks_cluster && llabs(clock_now() - held_at) < HOLD_IS_NEW)
        task.every = sooner(task.every, ASK_CLUSTER_EVERY);
    add_task(scan, task, news);
}

static void add_receiver_task(RepoScan *scan, const MirrorState *state, const ReceiverState *receiver) {
    const MirrorSteps *owed = &receiver->owed;
    Millis oldest = owed->len > 0 ? owed->items[0].time : 0;
    add_task(scan,
             (Task){.job = {JOB_NOTIFY, state->config->name, receiver->config->name},
                    .due = owed->len > 0 ? AT_ONCE : 0,
                    .condition = receiver->condition,
                    .behind_since = oldest},
             owed->len > 0 ? owed->items[owed->len - 1].time : 0);
}

static bool add_tasks(RepoScan *scan) {
    const Workspace *workspace = scan->workspace;
    const DaemonConfig *daemon = workspace->config->daemon;
    MirrorStates states;
    ForgeWork forge;
    if (!mirror_states(scan->arena, workspace, &states, scan->err) ||
        !forge_work(scan->arena, workspace, &forge, scan->err))
        return false;
    vec_each_ref (state, &states) {
        add_mirror_task(scan, state);
        vec_each_ref (receiver, &state->receivers)
            add_receiver_task(scan, state, receiver);
        if (config_has_kubeconfig(workspace->config))
            add_task(
                scan,
                (Task){.job = {JOB_FOLLOW, state->config->name, ""}, .every = daemon->poll, .watchful = true},
                0);
    }
    if (late_verdicts_due(scan->arena, workspace))
        add_task(scan, (Task){.job = {JOB_CHARTS, "", ""}, .due = AT_ONCE}, 0);
    if (daemon->alerts)
        add_task(scan, (Task){.job = {JOB_ALERT, "", ""}, .due = alerts_due(scan->arena, workspace, &states)},
                 0);
    if (daemon->gitea)
        add_task(scan, (Task){.job = {JOB_STATUS, "", ""}, .due = forge.is_owed ? AT_ONCE : 0},
                 forge.is_new ? INT64_MAX : 0);
    return true;
}

/* Returns whether the ref stays back. One that cannot be judged does, and stops no other. */
static bool judge_bypassed_ref(RepoScan *scan, BypassedRef *ref) {
    Error err = error_in(scan->arena);
    if ((int64_t)arena_bytes_in_use() > limits.memory / 2)
        workspace_forget(scan->workspace);
    if (!bypassed_judge(scan->arena, scan->workspace, ref, &err)) {
        log_event(scan->log, LEVEL_ERROR, "cannot judge a tip that bypassed the hook", "ref", ref->ref,
                  "commit", ref->id, "error", error_format(&err), NULL);
        return true;
    }
    if (ref->rejection)
        log_event(scan->log, LEVEL_ERROR, "rejected a tip that bypassed the hook", "ref", ref->ref, "commit",
                  ref->id, "reason", ref->reason, "fix", BYPASSED_ADVICE, NULL);
    return ref->rejection != 0;
}

/* `custody retry` has a rejected one judged again, since a grant or the config may now let it pass. */
static bool judge_bypassed_refs(RepoScan *scan) {
    BypassedRefs bypassed;
    if (!bypassed_find(scan->arena, scan->workspace, &bypassed, scan->err))
        return false;
    int64_t retried = retry_last(scan->workspace->ledger).last_push;
    vec_each_ref (ref, &bypassed)
        scan->list->rejected_tips += ref->rejection > retried || judge_bypassed_ref(scan, ref);
    return true;
}

static const char *stamp_of(Arena *arena, const Workspace *workspace) {
    int64_t releases = release_last(workspace->ledger);
    return str_format(arena, "%s %lld %lld", digest_hex(arena, workspace->config->digest),
                      (long long)releases, (long long)late_verdict_last(workspace->ledger));
}

static void run_scan(void *context) {
    RepoScan *scan = context;
    Workspace *workspace = scan->workspace = workspace_open(scan->arena, scan->dir, scan->err);
    Ledger *ledger = workspace ? workspace_ledger(workspace, LEDGER_WRITE, scan->err) : NULL;
    if (!ledger)
        return;
    vec_each (lost, scan->lost)
        job_record_failure(workspace, lost.job, *scan->log, &(Failure){.message = lost.cause});
    scan->list->poll = workspace->config->daemon->poll;
    scan->list->deadline = workspace->config->daemon->deadline;
    scan->list->last_retry = retry_last(ledger).row;
    scan->list->stamp = stamp_of(scan->arena, workspace);
    scan->done = ledger_confirm(ledger, workspace->repo, scan->err) && judge_bypassed_refs(scan) &&
                 add_tasks(scan) && ledger_ok(ledger, scan->err);
    scan->list->guard_faults = guard_faults(scan->arena, workspace);
    keep_only_unsettled(workspace);
}

bool job_list_read(Arena *arena, const char *dir, const LostJobs *lost, const Log *log, JobList *list,
                   Error *err) {
    *list = (JobList){0};
    RepoScan scan = {.arena = arena, .dir = dir, .lost = lost, .log = log, .list = list, .err = err};
    return attempt(run_scan, &scan, err) && scan.done;
}

static void pack_task(Buf *out, const Task *task) {
    pack_number(out, task->job.kind);
    pack_text(out, task->job.mirror);
    pack_text(out, task->job.receiver);
    pack_number(out, task->due);
    pack_number(out, task->not_before);
    pack_number(out, task->every);
    pack_number(out, task->watchful);
    pack_number(out, task->condition);
    pack_number(out, task->behind_since);
    pack_number(out, task->failures);
    for (size_t i = 0; i < COUNT_OF(task->refs_by_condition); i++)
        pack_number(out, task->refs_by_condition[i]);
}

static void unpack_task(Packed *in, Task *task) {
    task->job.kind = unpack_number(in);
    task->job.mirror = unpack_text(in);
    task->job.receiver = unpack_text(in);
    task->due = (Millis)unpack_number(in);
    task->not_before = (Millis)unpack_number(in);
    task->every = (Millis)unpack_number(in);
    task->watchful = unpack_number(in);
    task->condition = unpack_number(in);
    task->behind_since = (Millis)unpack_number(in);
    task->failures = (int64_t)unpack_number(in);
    for (size_t i = 0; i < COUNT_OF(task->refs_by_condition); i++)
        task->refs_by_condition[i] = (int64_t)unpack_number(in);
}

void job_list_encode(Buf *out, const JobList *list) {
    pack_number(out, list->poll);
    pack_number(out, list->deadline);
    pack_text(out, list->stamp);
    pack_number(out, list->last_retry);
    pack_number(out, list->rejected_tips);
    pack_number(out, list->guard_faults.len);
    vec_each (fault, &list->guard_faults) {
        pack_text(out, fault.message);
        pack_text(out, fault.fix);
        pack_number(out, fault.key);
    }
    pack_number(out, list->tasks.len);
    vec_each_ref (task, &list->tasks)
        pack_task(out, task);
}

typedef struct {
    Arena *arena;
    Packed in;
    JobList *list;
} JobListDecoder;

static void unpack_list(void *context) {
    JobListDecoder *decoder = context;
    JobList *list = decoder->list;
    Packed *in = &decoder->in;
    list->poll = (Millis)unpack_number(in);
    list->deadline = (Millis)unpack_number(in);
    list->stamp = unpack_text(in);
    list->last_retry = (int64_t)unpack_number(in);
    list->rejected_tips = (int64_t)unpack_number(in);
    unpack_vec(decoder->arena, &list->guard_faults, in);
    vec_each_ref (fault, &list->guard_faults) {
        fault->message = unpack_text(in);
        fault->fix = unpack_text(in);
        fault->key = (int64_t)unpack_number(in);
    }
    unpack_vec(decoder->arena, &list->tasks, in);
    vec_each_ref (task, &list->tasks)
        unpack_task(in, task);
}

bool job_list_decode(Arena *arena, Bytes data, JobList *list) {
    JobListDecoder decoder = {arena, {arena_copy(arena, data.data, data.len), data.len}, list};
    Error cut_short = error_in(arena);
    return attempt(unpack_list, &decoder, &cut_short);
}
