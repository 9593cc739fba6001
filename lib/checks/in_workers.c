#include "checks/in_workers.h"

#include <sys/param.h>

#include "base/attempt.h"
#include "base/workers.h"

enum { CHANGES_PER_TASK = 256, LEAST_TASKS = 4 };

struct SharedInspection {
    Inspection *inspection;
    InspectChange inspect;
    const Check *check;
    Arena *arena; /* of the workers and their results */
    Workers *workers;
    size_t tasks;
};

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

SharedInspection *shared_inspection_start(Inspection *inspection, InspectChange inspect, const Check *check) {
    size_t tasks = howmany(inspection->input->plan->changes.len, CHANGES_PER_TASK);
    Arena *arena = arena_new(inspection->arena, "check");
    SharedInspection *shared = NEW(arena, SharedInspection);
    *shared = (SharedInspection){inspection, inspect, check, arena, .tasks = tasks};
    shared->workers = workers_start(arena, tasks < LEAST_TASKS ? 0 : tasks, find_clean, shared);
    return shared;
}

void shared_inspection_finish(SharedInspection *shared) {
    Inspection *inspection = shared->inspection;
    const Plan *plan = inspection->input->plan;
    for (size_t task = 0; task < shared->tasks; task++) {
        const CleanChanges *clean = (const void *)workers_next(shared->arena, shared->workers).data;
        if (clean) {
            inspection->result->unchecked += clean->unchecked;
            attempt_spend(clean->spent);
        }
        for (size_t i = 0; i < changes_in_task(plan, task); i++)
            if (!clean || !clean->is_clean[i])
                shared->inspect(inspection, &plan->changes.items[task * CHANGES_PER_TASK + i], shared->check);
    }
    arena_free(shared->arena);
}
