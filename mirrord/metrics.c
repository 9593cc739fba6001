#include "mirrord/metrics.h"

#include "base/text.h"
#include "status/problem.h"

static void add_family(Buf *out, const char *name, const char *type, const char *help) {
    buf_printf(out, "# HELP custody_%s %s\n# TYPE custody_%s %s\n", name, help, name, type);
}

static void add_label(Buf *out, const char *separator, const char *name, const char *value) {
    if (str_empty(value))
        return;
    buf_printf(out, "%s%s=\"", separator, name);
    for (const char *c = text_line(out->arena, value); *c; c++) {
        if (*c == '"' || *c == '\\')
            buf_add_char(out, '\\');
        buf_add_char(out, *c);
    }
    buf_add_char(out, '"');
}

/* `slot` and `state` may be NULL. */
static void add_sample(Buf *out, const char *name, const ServedRepo *served, const JobSlot *slot,
                       const char *state, double value) {
    buf_printf(out, "custody_%s{", name);
    add_label(out, "", "repository", served->git_dir);
    if (slot) {
        add_label(out, ",", "mirror", slot->task.job.mirror);
        add_label(out, ",", "receiver", slot->task.job.receiver);
    }
    add_label(out, ",", "state", state);
    buf_printf(out, "} %.10g\n", value);
}

static double up_to_date(const Task *task) {
    return task->condition == CONDITION_CURRENT;
}

static double lag_seconds(const Task *task) {
    Millis lag = clock_now() - task->behind_since;
    return task->behind_since && lag > 0 ? (double)lag / 1000 : 0;
}

static double failures(const Task *task) {
    return (double)task->failures;
}

static const struct {
    JobKind kind;
    const char *name, *help;
    double (*value)(const Task *);
} task_gauges[] = {
    {JOB_MIRROR, "mirror_up_to_date", "Whether the mirror holds every accepted tip.", up_to_date},
    {JOB_MIRROR, "mirror_lag_seconds", "Age of the oldest push that the mirror lacks.", lag_seconds},
    {JOB_MIRROR, "mirror_failures", "Failed attempts in a row.", failures},
    {JOB_NOTIFY, "receiver_lag_seconds", "Age of the oldest call that the receiver is owed.", lag_seconds},
    {JOB_NOTIFY, "receiver_failures", "Failed calls in a row.", failures},
};

static void add_task_gauges(Buf *out, const Schedule *schedule) {
    for (size_t i = 0; i < COUNT_OF(task_gauges); i++) {
        add_family(out, task_gauges[i].name, "gauge", task_gauges[i].help);
        vec_each (served, &schedule->served)
            vec_each_ref (slot, &served->slots)
                if (slot->task.job.kind == task_gauges[i].kind)
                    add_sample(out, task_gauges[i].name, served, slot, NULL,
                               task_gauges[i].value(&slot->task));
    }
    add_family(out, "mirror_refs", "gauge", "Refs by their state on the mirror.");
    vec_each (served, &schedule->served)
        vec_each_ref (slot, &served->slots)
            for (int state = 0; slot->task.job.kind == JOB_MIRROR && state < CONDITION_FAILING; state++)
                add_sample(out, "mirror_refs", served, slot, condition_names[state],
                           (double)slot->task.refs_by_condition[state]);
}

static void add_repository_gauges(Buf *out, const Schedule *schedule) {
    add_family(out, "repository_up", "gauge", "Whether its config, refs and ledger could be read.");
    vec_each (served, &schedule->served)
        add_sample(out, "repository_up", served, NULL, NULL, served->scan_failures == 0);
    add_family(out, "repository_rejected_tips", "gauge", "Refs that bypassed the hook and stay back.");
    vec_each (served, &schedule->served)
        add_sample(out, "repository_rejected_tips", served, NULL, NULL,
                   (double)served->job_list.rejected_tips);
}

static void add_guard_gauges(Buf *out, const Schedule *schedule) {
    add_family(out, "repository_guard_faults", "gauge",
               "Signs that the hook does not run, or that the ledger was lost.");
    vec_each (served, &schedule->served)
        add_sample(out, "repository_guard_faults", served, NULL, NULL,
                   (double)served->job_list.guard_faults.len);
    add_family(out, "mirrord_unguarded_repositories", "gauge",
               "Listed repositories that were never installed.");
    buf_printf(out, "custody_mirrord_unguarded_repositories %zu\n", schedule->unguarded);
}

static void add_job_counts(Buf *out, const Schedule *schedule) {
    add_family(out, "mirrord_job_failures_total", "counter", "Jobs that failed.");
    for (int kind = 0; job_names[kind]; kind++)
        buf_printf(out, "custody_mirrord_job_failures_total{kind=\"%s\"} %lld\n", job_names[kind],
                   (long long)schedule->counts[kind].failed);
    add_family(out, "mirrord_job_seconds", "histogram", "How long jobs took.");
    for (int kind = 0; job_names[kind]; kind++) {
        const JobCounts *counts = &schedule->counts[kind];
        const char *name = "custody_mirrord_job_seconds", *job = job_names[kind];
        long long all = counts->done + counts->failed;
        for (size_t i = 0; i < DURATION_BUCKETS; i++)
            buf_printf(out, "%s_bucket{kind=\"%s\",le=\"%g\"} %lld\n", name, job,
                       (double)duration_bounds[i] / 1000, (long long)counts->within[i]);
        buf_printf(out, "%s_bucket{kind=\"%s\",le=\"+Inf\"} %lld\n", name, job, all);
        buf_printf(out, "%s_sum{kind=\"%s\"} %.3f\n", name, job, (double)counts->total_time / 1000);
        buf_printf(out, "%s_count{kind=\"%s\"} %lld\n", name, job, all);
    }
}

void metrics_write(Buf *out, const Schedule *schedule) {
    add_family(out, "mirrord_info", "gauge", "The daemon's version.");
    buf_add_str(out, "custody_mirrord_info{version=\"" CUSTODY_VERSION "\"} 1\n");
    add_family(out, "mirrord_processes", "gauge", "Child processes at work.");
    buf_printf(out, "custody_mirrord_processes %zu\n", schedule_running(schedule));
    add_job_counts(out, schedule);
    add_repository_gauges(out, schedule);
    add_guard_gauges(out, schedule);
    add_task_gauges(out, schedule);
}

bool health_write(Buf *out, const Schedule *schedule) {
    Arena *arena = out->arena;
    size_t start = out->len;
    vec_each (served, &schedule->served) {
        const char *name = text_line(arena, served->git_dir);
        if (served->scan_failures > 0)
            buf_printf(out, "%s: cannot be served\n", name);
        if (served->job_list.rejected_tips > 0)
            buf_printf(out, "%s: a tip that bypassed the hook stays back\n", name);
        vec_each (fault, &served->job_list.guard_faults)
            buf_printf(out, "%s: %s\n", name, text_line(arena, fault.message));
        vec_each_ref (slot, &served->slots)
            if (slot->task.condition > CONDITION_HELD)
                buf_printf(out, "%s: %s: %s\n", name, text_line(arena, job_title(arena, slot->task.job)),
                           condition_names[slot->task.condition]);
    }
    bool healthy = out->len == start;
    if (healthy)
        buf_add_str(out, "ok\n");
    return healthy;
}
