#include "import/workers.h"

#include "base/workers.h"

/* Each leg starts with a cold render, and the longest one is waited for at the end. */
enum { SHORTEST_LEG = 100, LONGEST_LEG = 500, USUAL_LEGS = 16 };

struct ImportWorkers {
    Arena *arena;
    Past *past;
    size_t first, leg_length;
    Workers *workers;
    size_t next;       /* commit */
    size_t legs_heard; /* so far */
    Arena *leg;        /* holds the report */
    Packed report;     /* what is left of the newest leg's */
};

static void scout_leg(void *context, size_t number, Buf *report) {
    const ImportWorkers *scouts = context;
    size_t next = scouts->first + number * scouts->leg_length, end = next + scouts->leg_length;
    Error ignored = error_in(report->arena);
    CommitRange stretch;
    while (next < end && next < scouts->past->commits->len &&
           range_plan(report->arena, scouts->past, next, end + SHORTEST_LEG, &stretch, &ignored)) {
        Buf one = buf_new(report->arena);
        pack_number(&one, stretch.end);
        pack_number(&one, stretch.unreadable);
        steps_pack(&one, &stretch.steps);
        pack_number(report, stretch.first);
        pack_bytes(report, buf_bytes(&one));
        next = stretch.end;
    }
}

ImportWorkers *import_workers_start(Arena *arena, Past *past, size_t first) {
    size_t count = past->commits->len - first, length = count / USUAL_LEGS;
    length = length < SHORTEST_LEG ? SHORTEST_LEG : length > LONGEST_LEG ? LONGEST_LEG : length;
    ImportWorkers *scouts = NEW(arena, ImportWorkers);
    *scouts =
        (ImportWorkers){.arena = arena, .past = past, .first = first, .leg_length = length, .next = first};
    /* A tenant opens its fleets' ledgers, which this process may have open and a fork may then not use. */
    size_t legs = past->memory.workspace->config->read_by.len ? 0 : (count + length - 1) / length;
    scouts->workers = workers_start(arena, legs, scout_leg, scouts);
    return scouts;
}

/* What a scout made of the stretch at the next commit; no data if none began there. */
static Packed reported(ImportWorkers *scouts) {
    for (; scouts->first + scouts->legs_heard * scouts->leg_length <= scouts->next; scouts->legs_heard++) {
        arena_free(scouts->leg);
        scouts->leg = arena_new(scouts->arena, "import");
        scouts->report = workers_next(scouts->leg, scouts->workers);
    }
    for (Packed rest = scouts->report; rest.len > 0; scouts->report = rest) {
        size_t first = unpack_number(&rest);
        Packed stretch = unpack_bytes(&rest);
        if (first >= scouts->next)
            return first == scouts->next ? stretch : (Packed){0};
    }
    return (Packed){0};
}

bool import_workers_next(Arena *arena, ImportWorkers *scouts, CommitRange *stretch, Error *err) {
    Packed in = reported(scouts);
    if (in.data) {
        in.data = arena_copy(arena, in.data, in.len);
        *stretch = (CommitRange){.first = scouts->next, .end = unpack_number(&in)};
        stretch->unreadable = unpack_number(&in);
        stretch->steps = steps_unpack(arena, &in);
    } else if (!range_plan(arena, scouts->past, scouts->next, SIZE_MAX, stretch, err)) {
        return false;
    }
    scouts->next = stretch->end;
    return true;
}
