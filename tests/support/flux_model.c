#include "tests/support/flux_model.h"

#include "base/buf.h"
#include "base/map.h"

enum { ROOT = MODEL_OWNERS, RUNNERS, OLD = 0, NEW = 1 };
enum { IDLE, APPLYING, PRUNING, FINALIZING };

/* Only small numbers in chars, so that a state can be its own key. */
typedef struct {
    struct {
        char exists, deleting, pinned, label;
    } live[MODEL_ITEMS];
    struct {
        char spec;    /* OLD or NEW, as it is in the cluster */
        char running; /* the spec that the present run has read */
        char phase, inventory, todo;
        char ready;   /* its last run succeeded, with the spec that it has */
        char current; /* it has applied the new revision */
    } owners[RUNNERS];
} State;

typedef struct {
    Arena *arena;
    const ModelCommit *commits[2];
    Map seen;
    VEC(State) frontier;
    bool claim_deleted;
} Search;

static const ModelSpec root_spec = {.dir = 0, .prune = true};

static const ModelSpec *spec_of(const Search *search, int owner, int version) {
    return owner == ROOT ? &root_spec : &search->commits[version]->specs[owner];
}

static bool same_spec(const ModelSpec *a, const ModelSpec *b) {
    return a->dir == b->dir && a->prune == b->prune && a->suspend == b->suspend &&
           a->other_source == b->other_source && a->policy == b->policy && a->waits == b->waits;
}

static char items_in(const ModelCommit *commit, int dir) {
    int items = 0;
    for (int item = 0; item < MODEL_ITEMS; item++)
        items |= commit->files[dir][item].present << item;
    return (char)items;
}

unsigned model_reached(const ModelCommit *commit) {
    unsigned reached = (unsigned char)items_in(commit, 0);
    for (int round = 0; round < MODEL_OWNERS; round++)
        for (int owner = 0; owner < MODEL_OWNERS; owner++)
            if (reached & 1U << owner)
                reached |= items_in(commit, commit->specs[owner].dir);
    return reached & ((1U << MODEL_OWNERS) - 1);
}

static void visit(Search *search, const State *state) {
    char key[sizeof *state + 1] = {0};
    for (size_t i = 0; i < sizeof *state; i++)
        key[i] = (char)('0' + ((const char *)state)[i]);
    if (map_has(&search->seen, key))
        return;
    map_put(search->arena, &search->seen, str_copy(search->arena, key), NULL);
    vec_push(search->arena, &search->frontier, *state);
}

static bool dependencies_met(const Search *search, const State *state, const ModelSpec *spec) {
    for (int other = 0; other < MODEL_OWNERS; other++) {
        if (!(spec->waits & 1U << other))
            continue;
        if (!state->live[other].exists || !state->owners[other].ready)
            return false;
        bool same_source =
            spec_of(search, other, state->owners[other].spec)->other_source == spec->other_source;
        if (same_source && !state->owners[other].current)
            return false;
    }
    return true;
}

static void begin(Search *search, State state, int owner) {
    __typeof__(&state.owners[0]) self = &state.owners[owner];
    const ModelSpec *spec = spec_of(search, owner, self->spec);
    self->running = self->spec;
    if (owner != ROOT && state.live[owner].deleting) {
        bool deletes = !spec->suspend &&
                       (spec->policy == POLICY_DELETE || (spec->policy == POLICY_MIRROR && spec->prune));
        self->phase = FINALIZING;
        self->todo = deletes ? self->inventory : 0;
    } else if (!spec->suspend && dependencies_met(search, &state, spec) &&
               search->commits[NEW]->has_dir[spec->dir]) {
        self->ready = false;
        self->phase = APPLYING;
        self->todo = items_in(search->commits[NEW], spec->dir);
    } else {
        return;
    }
    visit(search, &state);
}

static void apply(Search *search, State state, int owner, int item) {
    const ModelFile *file =
        &search->commits[NEW]->files[spec_of(search, owner, state.owners[owner].running)->dir][item];
    state.owners[owner].todo &= ~(1 << item);
    if (!(file->once && state.live[item].exists)) {
        state.live[item].exists = true;
        state.live[item].pinned = file->pinned;
        state.live[item].label = (char)owner;
        if (item < MODEL_OWNERS) {
            if (!same_spec(spec_of(search, item, state.owners[item].spec), spec_of(search, item, NEW)))
                state.owners[item].ready = false;
            state.owners[item].spec = NEW;
        }
    }
    visit(search, &state);
}

static void collect(Search *search, State state, int owner, int item) {
    state.owners[owner].todo &= ~(1 << item);
    if (state.live[item].exists && state.live[item].label == owner && !state.live[item].pinned) {
        if (item == MODEL_CLAIM)
            search->claim_deleted = true;
        else
            state.live[item].deleting = true;
    }
    visit(search, &state);
}

static void end_phase(Search *search, State state, int owner) {
    __typeof__(&state.owners[0]) self = &state.owners[owner];
    const ModelSpec *spec = spec_of(search, owner, self->running);
    if (self->phase == APPLYING) {
        char applied = items_in(search->commits[NEW], spec->dir);
        self->todo = spec->prune ? self->inventory & ~applied : 0;
        self->inventory = applied;
        self->phase = PRUNING;
    } else if (self->phase == PRUNING) {
        self->ready = same_spec(spec, spec_of(search, owner, self->spec));
        self->current = true;
        self->phase = self->running = IDLE;
    } else {
        memset(self, 0, sizeof *self);
        memset(&state.live[owner], 0, sizeof state.live[owner]);
    }
    visit(search, &state);
}

static void take_steps(Search *search, const State *state, int owner) {
    if (owner != ROOT && !state->live[owner].exists)
        return;
    if (state->owners[owner].phase == IDLE)
        begin(search, *state, owner);
    else if (!state->owners[owner].todo)
        end_phase(search, *state, owner);
    for (int item = 0; item < MODEL_ITEMS; item++)
        if (state->owners[owner].todo & 1 << item)
            (state->owners[owner].phase == APPLYING ? apply : collect)(search, *state, owner, item);
}

/* Every owner has applied the old commit, and `last` was the last to apply the claim. */
static void start_at_rest(Search *search, int last) {
    const ModelCommit *commit = search->commits[OLD];
    unsigned running = model_reached(commit) | 1U << ROOT;
    if (!(running & 1U << last) || !commit->files[spec_of(search, last, OLD)->dir][MODEL_CLAIM].present)
        return;
    State state = {0};
    for (int owner = 0; owner < RUNNERS; owner++) {
        if (!(running & 1U << owner))
            continue;
        int dir = spec_of(search, owner, OLD)->dir;
        state.owners[owner].inventory = items_in(commit, dir);
        state.owners[owner].ready = true;
        for (int item = 0; item < MODEL_ITEMS; item++)
            if (commit->files[dir][item].present && (item != MODEL_CLAIM || owner == last)) {
                state.live[item].exists = true;
                state.live[item].pinned = commit->files[dir][item].pinned;
                state.live[item].label = (char)owner;
            }
    }
    visit(search, &state);
}

bool model_can_delete(Arena *parent, const ModelCommit *before, const ModelCommit *after) {
    Search search = {.arena = arena_new(parent, "model"), .commits = {before, after}};
    for (int last = 0; last < RUNNERS; last++)
        start_at_rest(&search, last);
    while (search.frontier.len && !search.claim_deleted) {
        State state = search.frontier.items[--search.frontier.len];
        for (int owner = 0; owner < RUNNERS; owner++)
            take_steps(&search, &state, owner);
    }
    arena_free(search.arena);
    return search.claim_deleted;
}

static void add_dir_name(Buf *out, int dir) {
    if (dir == 0)
        buf_add_str(out, "root");
    else
        buf_printf(out, "d%d", dir);
}

static void add_spec(Buf *out, const ModelSpec *spec) {
    static const char *const policies[] = {"", ",delete", ",orphan"};
    add_dir_name(out, spec->dir);
    buf_printf(out, "%s%s%s%s", spec->prune ? "" : ",noprune", spec->suspend ? ",suspend" : "",
               spec->other_source ? ",other" : "", policies[spec->policy]);
    for (int other = 0; other < MODEL_OWNERS; other++)
        if (spec->waits & 1U << other)
            buf_printf(out, ",waits=%c", 'A' + other);
}

const char *model_sketch(Arena *arena, const ModelCommit *commit) {
    Buf out = buf_new(arena);
    for (int dir = 0; dir < MODEL_DIRS; dir++) {
        if (!commit->has_dir[dir])
            continue;
        buf_add_str(&out, dir ? "; " : "");
        add_dir_name(&out, dir);
        buf_add_char(&out, ':');
        for (int item = 0; item < MODEL_ITEMS; item++) {
            const ModelFile *file = &commit->files[dir][item];
            if (!file->present)
                continue;
            buf_printf(&out, " %c(", item == MODEL_CLAIM ? 'x' : 'A' + item);
            if (item != MODEL_CLAIM)
                add_spec(&out, &commit->specs[item]);
            buf_printf(&out, "%s%s)", file->pinned ? ",pin" : "", file->once ? ",once" : "");
        }
    }
    return out.data;
}
