#include "mirrord/schedule.h"

#include <malloc.h>
#include <sys/wait.h>

/* A process counts as busy while it is young; an older one is taken to be waiting on the network.
 * Few may be busy at once, and precautions and retries get only a part of every limit, so neither
 * a thousand repositories starting nor a thousand hung remotes delay a push. */
#define YOUNG SECONDS(1)
enum { MOST_BUSY = 16, MOST_BUSY_NOT_URGENT = 4 };

/* Comparisons with mirrors that are believed up to date are spaced out, so that their cost does not
 * grow with the number of repositories: this many in each `compare` interval. */
enum { COMPARISONS_PER_INTERVAL = 30 };

/* A slot that has run this often without ever being done rests between runs. */
enum { LONG_STREAK = 30 };
#define REST SECONDS(1)

/* A survey uses no network, and keeps what it has judged if it is stopped. */
#define SURVEY_DEADLINE MINUTES(10)

const Millis duration_bounds[DURATION_BUCKETS] = {100, 500, SECONDS(2), SECONDS(10), MINUTES(1), MINUTES(5)};

/* One pass over all that is served. */
typedef struct {
    Schedule *schedule;
    Millis now, next;
    size_t busy, jobs;
} Round;

typedef struct {
    Served *served;
    JobSlot *slot;
} Assignment;

static bool has_come(Round *round, Millis time) {
    if (time > round->now && time < round->next)
        round->next = time;
    return time <= round->now;
}

static void watch_child(Round *round, Child *child) {
    if (!child->pid)
        return;
    if (has_come(round, child->deadline))
        child_kill(child);
    round->busy += !has_come(round, child->started + YOUNG);
}

/* Polls fall on multiples of the interval, so that all repositories share one wake-up. */
static void watch_repository(Round *round, Served *served) {
    if (!round->schedule->once && has_come(round, served->next_poll)) {
        served_poll(served);
        served->next_poll = (round->now / served->agenda.poll + 1) * served->agenda.poll;
        has_come(round, served->next_poll);
    }
    watch_child(round, &served->survey);
    vec_each_ref (slot, &served->slots) {
        watch_child(round, &slot->child);
        round->jobs += slot->child.pid != 0;
    }
}

static bool spawn(Round *round, Served *served, Child *child, int (*work)(void *, Buf *), void *context) {
    Arena *scratch = arena_new(NULL, "spawning");
    Error err = error_in(scratch);
    Millis allowed = child == &served->survey ? SURVEY_DEADLINE : served->agenda.deadline;
    bool started = child_start(child, allowed, work, context, &err);
    if (started) {
        watch_child(round, child);
    } else {
        log_event(&served->log, LEVEL_ERROR, "failed", "error", error_format(&err), NULL);
        round->busy = MOST_BUSY;
        has_come(round, round->now + REST);
    }
    arena_free(scratch);
    return started;
}

static int survey_in_child(void *context, Buf *answer) {
    const Served *served = context;
    Arena *arena = arena_new(answer->arena, "survey");
    LostJobs lost = {0};
    vec_each_ref (slot, &served->slots)
        if (slot->lost)
            vec_push(arena, &lost, (LostJob){slot->task.job, slot->lost});
    Error err = error_in(arena);
    JobList agenda;
    bool ok = job_list_read(arena, served->git_dir, &lost, &served->log, &agenda, &err);
    if (ok)
        job_list_encode(answer, &agenda);
    else
        log_event(&served->log, LEVEL_ERROR, "cannot serve the repository", "error", error_format(&err),
                  NULL);
    arena_free(arena);
    return ok ? JOB_DONE : JOB_UNRECORDED;
}

static int job_in_child(void *context, Buf *answer) {
    (void)answer;
    const Assignment *work = context;
    /* Packing a long history allocates and frees for each object, and malloc would go to the kernel
     * each time. All goes back when the job ends. */
    mallopt(M_TOP_PAD, 64 << 20);
    return (int)job_run(work->served->git_dir, work->slot->task.job, work->slot->tokens, work->served->log);
}

static bool has_room(const Round *round, bool urgent) {
    return round->busy < (urgent ? MOST_BUSY : MOST_BUSY_NOT_URGENT);
}

static void consider_survey(Round *round, Served *served, bool urgent) {
    if (!served->survey_at || served->survey.pid || served->survey_urgent != urgent ||
        !has_come(round, served->survey_at) || !has_room(round, urgent))
        return;
    served_note_files(served);
    if (!spawn(round, served, &served->survey, survey_in_child, served))
        return;
    served->survey_at = 0;
    served->survey_urgent = false;
    served->surveys_started++;
    vec_each_ref (slot, &served->slots)
        slot->lost = NULL;
}

static bool is_free(const Served *served, const JobSlot *slot) {
    return !slot->child.pid && served->last_survey >= slot->needs_survey && served->survey_failures == 0;
}

static Millis later(Millis a, Millis b) {
    return a > b ? a : b;
}

static Millis ready_at(const Round *round, const JobSlot *slot) {
    bool once = round->schedule->once;
    Millis at = slot->due ? slot->due : NEVER;
    if (!once && slot->task.watchful && slot->task.every) {
        Millis look = slot->last_run + (slot->wait_pause ? slot->wait_pause : slot->task.every);
        at = look < at ? look : at;
    }
    if (slot->wanted && (slot->due || slot->task.every))
        at = 0;
    if (once && (slot->failed || slot->streak >= LONG_STREAK))
        return NEVER;
    at = later(at, slot->not_before);
    if (slot->streak >= LONG_STREAK)
        at = later(at, slot->last_run + REST);
    return once && at > round->now ? NEVER : at;
}

static bool start_job(Round *round, Served *served, JobSlot *slot, bool urgent) {
    size_t most = (size_t)round->schedule->config->jobs;
    if (!has_room(round, urgent) || round->jobs >= (urgent ? most : (most + 1) / 2) ||
        !spawn(round, served, &slot->child, job_in_child, &(Assignment){served, slot}))
        return false;
    round->jobs++;
    slot->wanted = false;
    slot->urgent = urgent;
    slot->streak++;
    return true;
}

static void consider_jobs(Round *round, Served *served, bool urgent) {
    vec_each_ref (slot, &served->slots) {
        bool delivers = slot->due && slot->due <= round->now && slot->task.failures == 0;
        if (delivers == urgent && is_free(served, slot) && has_come(round, ready_at(round, slot)))
            start_job(round, served, slot, urgent);
    }
}

static Millis comparison_due(const Served *served, const JobSlot *slot) {
    if (!slot->task.every || slot->task.watchful || slot->wanted || !is_free(served, slot))
        return NEVER;
    return slot->last_run ? slot->last_run + slot->task.every : 0;
}

/* A token bucket that holds one interval's worth, so a small server never waits. */
static bool start_comparison(Round *round) {
    Schedule *schedule = round->schedule;
    Assignment oldest = {0};
    Millis due = NEVER;
    vec_each (served, &schedule->served)
        vec_each_ref (slot, &served->slots)
            if (comparison_due(served, slot) < due) {
                oldest = (Assignment){served, slot};
                due = comparison_due(served, slot);
            }
    if (!oldest.slot || !has_come(round, later(due, schedule->next_comparison)) ||
        !start_job(round, oldest.served, oldest.slot, false))
        return false;
    Millis interval = oldest.slot->task.every;
    Millis spent = schedule->next_comparison ? schedule->next_comparison : INT64_MIN;
    schedule->next_comparison = later(spent, round->now - interval) + interval / COMPARISONS_PER_INTERVAL;
    return true;
}

Millis schedule_advance(Schedule *schedule) {
    Round round = {.schedule = schedule, .next = NEVER, .now = clock_monotonic()};
    vec_each (served, &schedule->served)
        watch_repository(&round, served);
    round.now = clock_monotonic();
    for (int urgent = true; urgent >= false; urgent--) {
        vec_each (served, &schedule->served) {
            consider_jobs(&round, served, urgent);
            consider_survey(&round, served, urgent);
        }
    }
    while (!schedule->once && start_comparison(&round))
        continue;
    return round.next;
}

static int exit_status(int status) {
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static void survey_ended(Schedule *schedule, Served *served, int status) {
    Arena *scratch = arena_new(NULL, "survey's answer");
    if (exit_status(status) != JOB_DONE && exit_status(status) != JOB_UNRECORDED)
        log_event(&served->log, LEVEL_ERROR, "cannot serve the repository", "error",
                  child_fate(scratch, &served->survey, status), NULL);
    Bytes answer = child_finish(scratch, &served->survey);
    Millis poll = served->agenda.poll;
    if (exit_status(status) == JOB_DONE && served_adopt(served, answer)) {
        served->last_survey = served->surveys_started;
        served->survey_failures = 0;
        if (served->agenda.poll != poll)
            served->next_poll = 0;
    } else {
        served->survey_failures++;
        if (!schedule->once && !served->survey_at)
            served->survey_at = clock_monotonic() + backoff(schedule->config, served->survey_failures, false);
    }
    arena_free(scratch);
}

static void count(JobCounts *counts, bool failed, Millis duration) {
    *(failed ? &counts->failed : &counts->done) += 1;
    counts->total_time += duration;
    for (size_t i = 0; i < DURATION_BUCKETS; i++)
        counts->within[i] += duration <= duration_bounds[i];
}

static void note_result(Served *served, JobSlot *slot, int status) {
    int result = exit_status(status);
    slot->failed = result != JOB_DONE && result != JOB_WAITING;
    if (result == JOB_UNRECORDED)
        slot->streak = LONG_STREAK;
    else if (slot->failed && result != JOB_FAILED)
        slot->lost = child_fate(served->agenda_arena, &slot->child, status);
    Millis pause = slot->wait_pause ? slot->wait_pause * 3 / 2 : REST;
    slot->wait_pause = result != JOB_WAITING ? 0 : pause < served->agenda.poll ? pause : served->agenda.poll;

    Job job = slot->task.job;
    JobSlot *follower =
        job.kind == JOB_MIRROR ? served_lane(served, (Job){JOB_FOLLOW, job.mirror, ""}) : NULL;
    if (follower && !slot->failed && slot->due) {
        follower->wanted = true;
        follower->wait_pause = 0;
    }
}

static void job_ended(Schedule *schedule, Served *served, JobSlot *slot, int status) {
    slot->last_run = clock_monotonic();
    note_result(served, slot, status);
    count(&schedule->counts[slot->task.job.kind], slot->failed, slot->last_run - slot->child.started);
    child_finish(served->agenda_arena, &slot->child);
    slot->needs_survey = served->surveys_started + 1;
    served_want_survey(served, slot->urgent || !slot->failed);
}

static void child_ended(Schedule *schedule, pid_t pid, int status) {
    vec_each (served, &schedule->served) {
        if (served->survey.pid == pid)
            survey_ended(schedule, served, status);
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
    size_t running = 0;
    vec_each (served, &schedule->served) {
        running += served->survey.pid != 0;
        vec_each_ref (slot, &served->slots)
            running += slot->child.pid != 0;
    }
    return running;
}
