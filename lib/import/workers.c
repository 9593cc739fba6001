#include "import/workers.h"

#include "base/workers.h"

/* Each batch starts with a cold render, and the longest one is waited for at the end. */
enum { SHORTEST_BATCH = 100, LONGEST_BATCH = 500, USUAL_BATCHES = 16 };

struct ImportWorkers {
    Arena *arena;
    BranchPast *past;
    size_t first, batch_length;
    Workers *workers;
    size_t next; /* the position of the next commit */
    size_t batches_read;
    Arena *batch;  /* holds the report */
    Packed report; /* the unread part of the newest batch's report */
};

static void plan_batch(void *context, size_t number, Buf *report) {
    const ImportWorkers *ahead = context;
    size_t next = ahead->first + number * ahead->batch_length, end = next + ahead->batch_length;
    Error ignored = error_in(report->arena);
    CommitRange range;
    while (next < end && next < ahead->past->commits->len &&
           range_plan(report->arena, ahead->past, next, end + SHORTEST_BATCH, &range, &ignored)) {
        Buf one = buf_new(report->arena);
        pack_number(&one, range.end);
        pack_number(&one, range.unreadable);
        steps_pack(&one, &range.steps);
        pack_number(report, next);
        pack_bytes(report, buf_bytes(&one));
        next = range.end;
    }
}

ImportWorkers *import_workers_start(Arena *arena, BranchPast *past, size_t first) {
    size_t count = past->commits->len - first, length = count / USUAL_BATCHES;
    length = length < SHORTEST_BATCH ? SHORTEST_BATCH : length > LONGEST_BATCH ? LONGEST_BATCH : length;
    ImportWorkers *ahead = NEW(arena, ImportWorkers);
    *ahead =
        (ImportWorkers){.arena = arena, .past = past, .first = first, .batch_length = length, .next = first};
    /* A tenant gets no workers: it opens its fleets' ledgers, and SQLite forbids that in a fork of a process
     * that has them open. */
    size_t batches = past->memory.workspace->config->read_by.len ? 0 : (count + length - 1) / length;
    ahead->workers = workers_start(arena, batches, plan_batch, ahead);
    return ahead;
}

/* Returns a worker's plan of the range that starts at the next commit; no data if no range of its began
 * there. */
static Packed reported(ImportWorkers *ahead) {
    for (; ahead->first + ahead->batches_read * ahead->batch_length <= ahead->next; ahead->batches_read++) {
        arena_free(ahead->batch);
        ahead->batch = arena_new(ahead->arena, "import");
        ahead->report = workers_next(ahead->batch, ahead->workers);
    }
    for (Packed rest = ahead->report; rest.len > 0; ahead->report = rest) {
        size_t first = unpack_number(&rest);
        Packed range = unpack_bytes(&rest);
        if (first >= ahead->next)
            return first == ahead->next ? range : (Packed){0};
    }
    return (Packed){0};
}

bool import_workers_next(Arena *arena, ImportWorkers *ahead, CommitRange *range, Error *err) {
    Packed in = reported(ahead);
    if (in.data) {
        in.data = arena_copy(arena, in.data, in.len);
        *range = (CommitRange){.end = unpack_number(&in)};
        range->unreadable = unpack_number(&in);
        range->steps = steps_unpack(arena, &in);
    } else if (!range_plan(arena, ahead->past, ahead->next, SIZE_MAX, range, err)) {
        return false;
    }
    ahead->next = range->end;
    return true;
}
