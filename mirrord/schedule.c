#include "mirrord/schedule.h"

#include <malloc.h>
#include <sys/wait.h>

/* A process counts as busy for this long; an older one is taken to be waiting on the network. Few may be
 * busy at once, and routine comparisons and retries get only a part of every limit, so neither a thousand
 * repositories starting nor a thousand hung remotes delay a push. */
#define BUSY_TIME SECONDS(1)
enum { MOST_BUSY = 16, MOST_BUSY_NOT_URGENT = 4 };

/* Comparisons with mirrors that are believed up to date are spaced out, so that their cost does not
 * grow with the number of repositories: this many in each `compare` interval. */
enum { COMPARISONS_PER_INTERVAL = 30 };

/* A slot that has run this often without ever being done rests between runs. */
enum { MANY_RUNS = 30 };
#define REST SECONDS(1)

/* A scan uses no network, and keeps what it has judged if it is stopped. */
#define SCAN_DEADLINE MINUTES(10)

const Millis duration_bounds[DURATION_BUCKETS] = {100, 500, SECONDS(2), SECONDS(10), MINUTES(1), MINUTES(5)};

/* One pass over all that is served. */
typedef struct {
    Schedule *schedule;
    Millis now, next;
    size_t busy, jobs;
} SchedulePass;

typedef struct {
    ServedRepo *served;
    JobSlot *slot;
} JobToRun;

static bool is_due(SchedulePass *pass, Millis time) {
    if (time > pass->now && time < pass->next)
        pass->next = time;
    return time <= pass->now;
}

static void watch_child(SchedulePass *pass, Child *child) {
    if (!child->pid)
        return;
    if (is_due(pass, child->deadline))
        child_kill(child);
    pass->busy += !is_due(pass, child->started + BUSY_TIME);
}

/* Polls fall on multiples of the interval, so that all repositories share one wake-up. */
static void watch_repository(SchedulePass *pass, ServedRepo *served) {
    if (!pass->schedule->once && is_due(pass, served->next_poll)) {
        served_poll(served);
        served->next_poll = (pass->now / served->job_list.poll + 1) * served->job_list.poll;
        is_due(pass, served->next_poll);
    }
    watch_child(pass, &served->scan);
    vec_each_ref (slot, &served->slots) {
        watch_child(pass, &slot->child);
        pass->jobs += slot->child.pid != 0;
    }
}

static bool spawn(SchedulePass *pass, ServedRepo *served, Child *child, int (*work)(void *, Buf *),
                  void *context) {
    Arena *scratch = arena_new(NULL, "spawning");
    Error err = error_in(scratch);
    Millis allowed = child == &served->scan ? SCAN_DEADLINE : served->job_list.deadline;
    bool started = child_start(child, allowed, work, context, &err);
    if (started) {
        watch_child(pass, child);
    } else {
        log_event(&served->log, LEVEL_ERROR, "failed", "error", error_format(&err), NULL);
        pass->busy = MOST_BUSY;
        is_due(pass, pass->now + REST);
    }
    arena_free(scratch);
    return started;
}

static int scan_in_child(void *context, Buf *answer) {
    const ServedRepo *served = context;
    Arena *arena = arena_new(answer->arena, "scan");
    LostJobs lost = {0};
    vec_each_ref (slot, &served->slots)
        if (slot->lost)
            vec_push(arena, &lost, (LostJob){slot->task.job, slot->lost});
    Error err = error_in(arena);
    JobList job_list;
    bool ok = job_list_read(arena, served->git_dir, &lost, &served->log, &job_list, &err);
    if (ok)
        job_list_encode(answer, &job_list);
    else
        log_event(&served->log, LEVEL_ERROR, "cannot serve the repository", "error", error_format(&err),
                  NULL);
    arena_free(arena);
    return ok ? JOB_DONE : JOB_UNRECORDED;
}

static int job_in_child(void *context, Buf *answer) {
    (void)answer;
    const JobToRun *work = context;
    /* Packing a long history allocates and frees for each object, and malloc would go to the kernel
     * each time. All goes back when the job ends. */
    mallopt(M_TOP_PAD, 64 << 20);
    const JobSlot *slot = work->slot;
    return (int)job_run(work->served->git_dir, slot->task.job, slot->wanted, slot->tokens, work->served->log);
}

static bool has_room(const SchedulePass *pass, bool urgent) {
    return pass->busy < (urgent ? MOST_BUSY : MOST_BUSY_NOT_URGENT);
}

static void consider_scan(SchedulePass *pass, ServedRepo *served, bool urgent) {
    if (!served->scan_at || served->scan.pid || served->scan_urgent != urgent ||
        !is_due(pass, served->scan_at) || !has_room(pass, urgent))
        return;
    if (served_is_stale(served)) {
        pass->schedule->list_is_stale = true;
        return;
    }
    served_note_files(served);
    if (!spawn(pass, served, &served->scan, scan_in_child, served))
        return;
    served->scan_at = 0;
    served->scan_urgent = false;
    served->scans_started++;
    vec_each_ref (slot, &served->slots)
        slot->lost = NULL;
}

static bool is_free(const ServedRepo *served, const JobSlot *slot) {
    return !slot->child.pid && served->last_scan >= slot->needs_scan && served->scan_failures == 0;
}

static Millis later(Millis a, Millis b) {
    return a > b ? a : b;
}

static Millis ready_at(const SchedulePass *pass, const JobSlot *slot) {
    bool once = pass->schedule->once;
    Millis at = slot->due ? slot->due : NEVER;
    if (!once && slot->task.watchful && slot->task.every) {
        Millis look = slot->last_run + (slot->wait_pause ? slot->wait_pause : slot->task.every);
        at = look < at ? look : at;
    }
    if (slot->wanted && (slot->due || slot->task.every))
        at = 0;
    if (once && (slot->failed || slot->runs_in_a_row >= MANY_RUNS))
        return NEVER;
    at = later(at, slot->not_before);
    if (slot->runs_in_a_row >= MANY_RUNS)
        at = later(at, slot->last_run + REST);
    return once && at > pass->now ? NEVER : at;
}

static bool start_job(SchedulePass *pass, ServedRepo *served, JobSlot *slot, bool urgent) {
    size_t most = (size_t)pass->schedule->config->jobs;
    if (!has_room(pass, urgent) || pass->jobs >= (urgent ? most : (most + 1) / 2) ||
        !spawn(pass, served, &slot->child, job_in_child, &(JobToRun){served, slot}))
        return false;
    pass->jobs++;
    slot->wanted = false;
    slot->urgent = urgent;
    slot->runs_in_a_row++;
    return true;
}

static void consider_jobs(SchedulePass *pass, ServedRepo *served, bool urgent) {
    vec_each_ref (slot, &served->slots) {
        bool delivers = slot->due && slot->due <= pass->now && slot->task.failures == 0;
        if (delivers == urgent && is_free(served, slot) && is_due(pass, ready_at(pass, slot)))
            start_job(pass, served, slot, urgent);
    }
}

static Millis comparison_due(const ServedRepo *served, const JobSlot *slot) {
    if (!slot->task.every || slot->task.watchful || slot->wanted || !is_free(served, slot))
        return NEVER;
    return slot->last_run ? slot->last_run + slot->task.every : 0;
}

/* A token bucket that holds one interval's worth, so a small server never waits. */
static bool start_comparison(SchedulePass *pass) {
    Schedule *schedule = pass->schedule;
    JobToRun oldest = {0};
    Millis due = NEVER;
    vec_each (served, &schedule->served)
        vec_each_ref (slot, &served->slots)
            if (comparison_due(served, slot) < due) {
                oldest = (JobToRun){served, slot};
                due = comparison_due(served, slot);
            }
    if (!oldest.slot || !is_due(pass, later(due, schedule->next_comparison)) ||
        !start_job(pass, oldest.served, oldest.slot, false))
        return false;
    Millis interval = oldest.slot->task.every;
    Millis spent = schedule->next_comparison ? schedule->next_comparison : INT64_MIN;
    schedule->next_comparison = later(spent, pass->now - interval) + interval / COMPARISONS_PER_INTERVAL;
    return true;
}

Millis schedule_advance(Schedule *schedule) {
    SchedulePass pass = {.schedule = schedule, .next = NEVER, .now = clock_monotonic()};
    vec_each (served, &schedule->served)
        watch_repository(&pass, served);
    watch_child(&pass, &schedule->installer);
    pass.now = clock_monotonic();
    for (int urgent = true; urgent >= false; urgent--) {
        vec_each (served, &schedule->served) {
            consider_jobs(&pass, served, urgent);
            consider_scan(&pass, served, urgent);
        }
    }
    while (!schedule->once && start_comparison(&pass))
        continue;
    return pass.next;
}

static int exit_status(int status) {
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static void scan_ended(Schedule *schedule, ServedRepo *served, int status) {
    Arena *scratch = arena_new(NULL, "scan's answer");
    if (exit_status(status) != JOB_DONE && exit_status(status) != JOB_UNRECORDED)
        log_event(&served->log, LEVEL_ERROR, "cannot serve the repository", "error",
                  child_failure(scratch, &served->scan, status), NULL);
    Bytes answer = child_finish(scratch, &served->scan);
    Millis poll = served->job_list.poll;
    if (exit_status(status) == JOB_DONE && served_set_job_list(served, answer)) {
        served->last_scan = served->scans_started;
        served->scan_failures = 0;
        if (served->job_list.poll != poll)
            served->next_poll = 0;
    } else {
        served->scan_failures++;
        if (!schedule->once && !served->scan_at)
            served->scan_at = clock_monotonic() + backoff(schedule->config, served->scan_failures, false);
    }
    arena_free(scratch);
}

static void count(JobCounts *counts, bool failed, Millis duration) {
    *(failed ? &counts->failed : &counts->done) += 1;
    counts->total_time += duration;
    for (size_t i = 0; i < DURATION_BUCKETS; i++)
        counts->within[i] += duration <= duration_bounds[i];
}

static void note_result(ServedRepo *served, JobSlot *slot, int status) {
    int result = exit_status(status);
    slot->failed = result != JOB_DONE && result != JOB_WAITING;
    if (result == JOB_UNRECORDED)
        slot->runs_in_a_row = MANY_RUNS;
    else if (slot->failed && result != JOB_FAILED)
        slot->lost = child_failure(served->job_list_arena, &slot->child, status);
    Millis pause = slot->wait_pause ? slot->wait_pause * 3 / 2 : REST;
    slot->wait_pause = result != JOB_WAITING           ? 0
                       : pause < served->job_list.poll ? pause
                                                       : served->job_list.poll;

    Job job = slot->task.job;
    JobSlot *follower =
        job.kind == JOB_MIRROR ? served_slot(served, (Job){JOB_FOLLOW, job.mirror, ""}) : NULL;
    if (follower && !slot->failed && slot->due) {
        follower->wanted = true;
        follower->wait_pause = 0;
    }
}

static void job_ended(Schedule *schedule, ServedRepo *served, JobSlot *slot, int status) {
    slot->last_run = clock_monotonic();
    note_result(served, slot, status);
    count(&schedule->counts[slot->task.job.kind], slot->failed, slot->last_run - slot->child.started);
    child_finish(served->job_list_arena, &slot->child);
    slot->needs_scan = served->scans_started + 1;
    served_want_scan(served, slot->urgent || !slot->failed);
}

static void installer_ended(Schedule *schedule) {
    Arena *scratch = arena_new(NULL, "installer's answer");
    child_finish(scratch, &schedule->installer);
    arena_free(scratch);
    schedule->list_is_stale = true;
}

static void child_ended(Schedule *schedule, pid_t pid, int status) {
    if (schedule->installer.pid == pid)
        installer_ended(schedule);
    vec_each (served, &schedule->served) {
        if (served->scan.pid == pid)
            scan_ended(schedule, served, status);
        vec_each_ref (slot, &served->slots)
            if (slot->child.pid == pid)
                job_ended(schedule, served, slot, status);
    }
}

void schedule_reap(Schedule *schedule) {
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
        child_ended(schedule, pid, status);
}

size_t schedule_running(const Schedule *schedule) {
    size_t running = schedule->installer.pid != 0;
    vec_each (served, &schedule->served) {
        running += served->scan.pid != 0;
        vec_each_ref (slot, &served->slots)
            running += slot->child.pid != 0;
    }
    return running;
}
