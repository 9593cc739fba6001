#include "checks/in_workers.h"

#include <sys/param.h>

#include "base/attempt.h"
#include "base/workers.h"

enum { CHANGES_PER_TASK = 256, LEAST_TASKS = 4 };

typedef struct {
    Inspection *inspection;
    InspectChange inspect;
    const Check *check;
} SharedInspection;

/* A task's result. The counts are those of its clean changes. */
typedef struct {
    bool is_clean[CHANGES_PER_TASK];
    size_t unchecked;
    Spent spent;
} CleanChanges;

static size_t changes_in_task(const Plan *plan, size_t task) {
    return MIN(CHANGES_PER_TASK, plan->changes.len - task * CHANGES_PER_TASK);
}

static void find_clean(void *context, size_t task, Buf *out) {
    const SharedInspection *shared = context;
    const Plan *plan = shared->inspection->input->plan;
    CleanChanges clean = {0};
    Spent start = attempt_spent_since((Spent){0});
    for (size_t i = 0; i < changes_in_task(plan, task); i++) {
        CheckResult result = {0};
        Spent so_far = attempt_spent_since(start);
        shared->inspection->result = &result;
        shared->inspect(shared->inspection, &plan->changes.items[task * CHANGES_PER_TASK + i], shared->check);
        clean.is_clean[i] = !result.findings.len && !result.notes.len;
        if (clean.is_clean[i])
            clean.unchecked += result.unchecked;
        else
            start = attempt_spent_since(so_far); /* the parent will count this one itself */
    }
    clean.spent = attempt_spent_since(start);
    buf_add(out, &clean, sizeof clean);
}

void inspect_with_workers(Inspection *inspection, InspectChange inspect, const Check *check) {
    const Plan *plan = inspection->input->plan;
    size_t tasks = howmany(plan->changes.len, CHANGES_PER_TASK);
    Arena *scratch = arena_new(inspection->arena, "check");
    SharedInspection shared = {inspection, inspect, check};
    Workers *workers = workers_start(scratch, tasks < LEAST_TASKS ? 0 : tasks, find_clean, &shared);
    for (size_t task = 0; task < tasks; task++) {
        const CleanChanges *clean = (const void *)workers_next(scratch, workers).data;
        if (clean) {
            inspection->result->unchecked += clean->unchecked;
            attempt_spend(clean->spent);
        }
        for (size_t i = 0; i < changes_in_task(plan, task); i++)
            if (!clean || !clean->is_clean[i])
                inspect(inspection, &plan->changes.items[task * CHANGES_PER_TASK + i], check);
    }
    arena_free(scratch);
}
