/* Which accepted pushes landed.
 *
 * Nothing tells of a push that fails after pre-receive, and post-receive may be late or never
 * run. So the evidence is a value that the ref is known to have had. The pending push that led to
 * it has landed, and so has the one that led to that push's old value, and so on back to the last
 * landing. Pending pushes that a landing leaves behind have lost, and are closed. */
#include "ledger/landing.h"

#include "ledger/connection.h"

typedef struct {
    int64_t push;
    const char *old_id, *new_id, *base, *pusher;
    Moment time;
    bool deploys;
} Pending;

/* What the ledger knows of one ref. */
typedef struct {
    bool has_landing;
    const char *live;
    VEC(Pending) pending; /* newest first */
} RefState;

/* In the order of PushEffect. */
static const char *const effect_names[] = {"", "reshapes", "edits", "stands alone", NULL};

#define LANDING_ROWS                                                                                         \
    "SELECT p.id, l.ref, p.new_id, p.base, p.pusher, l.time, l.boot, l.booted_at, p.origin, p.standing, "    \
    "coalesce(e.effect, ''), e.losses FROM landing l CROSS JOIN push p ON p.id = l.push "                    \
    "LEFT JOIN push_effect e ON e.push = l.push "
#define DEPLOYS "p.standing IN ('enforced', 'audited') "

static Landing read_landing(Arena *arena, Rows *row, ClockRewind *rewind) {
    return (Landing){
        .push = sql_int(row, 0),
        .ref = sql_text(arena, row, 1),
        .id = sql_text(arena, row, 2),
        .base = sql_text(arena, row, 3),
        .pusher = sql_text(arena, row, 4),
        .landed_at = sql_int(row, 5),
        .steady_at = clock_rewind(rewind, sql_moment(row, 5)),
        .origin = (PushOrigin)str_index(sql_text(arena, row, 8), origin_names),
        .enforcement = (Enforcement)str_index(sql_text(arena, row, 9), enforcement_names),
        .effect = (PushEffect)str_index(sql_text(arena, row, 10), effect_names),
        .losses = sql_text(arena, row, 11),
    };
}

/* Reads rows that come newest first: all after `since`, and `more` beyond those. */
static Landings read_back(Arena *arena, Rows *row, Millis since, size_t more) {
    Landings landings = {0};
    ClockRewind rewind = clock_rewind_from(clock_moment());
    while (more > 0 && sql_next(row)) {
        Landing landing = read_landing(arena, row, &rewind);
        vec_push(arena, &landings, landing);
        more -= landing.steady_at <= since;
    }
    sql_close(row);
    return landings;
}

static Landings reversed(Landings landings) {
    for (size_t i = 0, j = landings.len; i + 1 < j--; i++) {
        Landing first = landings.items[i];
        landings.items[i] = landings.items[j];
        landings.items[j] = first;
    }
    return landings;
}

static Landings landings_since(Arena *arena, Ledger *ledger, const char *ref, Millis since) {
    Rows *row = sql_query(ledger, LANDING_ROWS "WHERE l.ref = ? ORDER BY l.id DESC", "s", ref);
    return reversed(read_back(arena, row, since, 1));
}

bool ledger_landings(Arena *arena, Ledger *ledger, const char *ref, Millis since, Landings *landings,
                     Error *err) {
    *landings = landings_since(arena, ledger, ref, since);
    return ledger_ok(ledger, err);
}

bool ledger_tips(Arena *arena, Ledger *ledger, Landings *tips, Error *err) {
    /* Steps from ref to ref through the index, so the length of their histories costs nothing. */
    const char *sql =
        "WITH RECURSIVE refs(name) AS (SELECT min(ref) FROM landing UNION ALL "
        "SELECT (SELECT min(ref) FROM landing WHERE ref > name) FROM refs WHERE name NOT NULL) " LANDING_ROWS
        "WHERE l.id IN (SELECT (SELECT max(id) FROM landing WHERE ref = name) FROM refs) "
        "ORDER BY l.ref";
    *tips = (Landings){0};
    Moment now = clock_moment();
    for (Rows *row = sql_query(ledger, sql, ""); sql_next(row);) {
        ClockRewind rewind = clock_rewind_from(now);
        vec_push(arena, tips, read_landing(arena, row, &rewind));
    }
    return ledger_ok(ledger, err);
}

Landings ledger_landings_after(Arena *arena, Ledger *ledger, const char *ref, int64_t push, int64_t most) {
    const char *sql = LANDING_ROWS "WHERE l.ref = ? AND l.push > ? ORDER BY l.push DESC LIMIT ?";
    return reversed(read_back(arena, sql_query(ledger, sql, "sii", ref, push, most), INT64_MIN, 1));
}

/* The unary plus keeps SQLite to the index on the push, and so to the rows after it. */
Landings ledger_tag_landings_after(Arena *arena, Ledger *ledger, int64_t push) {
    const char *sql =
        LANDING_ROWS "WHERE l.push > ? AND +l.ref GLOB 'refs/tags/*' AND " DEPLOYS "ORDER BY l.push DESC";
    return reversed(read_back(arena, sql_query(ledger, sql, "i", push), INT64_MIN, 1));
}

Millis ledger_next_landed_at(Ledger *ledger, const char *ref, int64_t push) {
    return sql_value(ledger, "SELECT time FROM landing WHERE ref = ? AND push > ? ORDER BY push", "si", ref,
                     push);
}

Landings ledger_deployments(Arena *arena, Ledger *ledger, Millis since, size_t more) {
    const char *sql = LANDING_ROWS "WHERE " DEPLOYS "AND p.origin != 'import' ORDER BY l.id DESC";
    return read_back(arena, sql_query(ledger, sql, ""), since, more);
}

Landings ledger_last_deployed(Arena *arena, Ledger *ledger, size_t most,
                              bool (*takes)(const void *context, const char *ref), const void *context) {
    Landings landings = {0};
    ClockRewind rewind = clock_rewind_from(clock_moment());
    Rows *row =
        sql_query(ledger, LANDING_ROWS "WHERE " DEPLOYS "AND p.new_id NOT NULL ORDER BY l.id DESC", "");
    while (landings.len < most && sql_next(row)) {
        Landing landing = read_landing(arena, row, &rewind);
        if (takes(context, landing.ref))
            vec_push(arena, &landings, landing);
    }
    sql_close(row);
    return landings;
}

InboundPush ledger_inbound_before(Arena *arena, Ledger *ledger, const char *mirror, const char *ref,
                                  int64_t before) {
    const char *sql = "SELECT p.id, old_id, new_id FROM landing l JOIN push p ON p.id = l.push "
                      "WHERE l.ref = ? AND l.push < ? AND origin = 'inbound' AND pusher = 'mirror:' || ? "
                      "ORDER BY l.push DESC LIMIT 1";
    InboundPush found = {0};
    for (Rows *row = sql_query(ledger, sql, "sis", ref, before, mirror); sql_next(row);)
        found = (InboundPush){sql_int(row, 0), sql_text(arena, row, 1), sql_text(arena, row, 2)};
    return found;
}

/* Makes a recorded push the last landing on its ref. Needs an open transaction. */
static void landing_add(Ledger *ledger, int64_t push, Moment at) {
    sql_run(ledger,
            "INSERT INTO landing (push, ref, time, boot, booted_at) SELECT id, ref, ?, ?, ? FROM push WHERE "
            "id = ?",
            "iiii", at.time, at.boot, at.booted_at, push);
    record_landed(ledger, push);
    /* Earlier pushes and rivals from the same old value have lost, unless they start from here. */
    sql_run(ledger,
            "DELETE FROM pending WHERE ref = (SELECT ref FROM push WHERE id = ?1) AND (push = ?1 OR EXISTS ("
            "SELECT 1 FROM push other, push landed WHERE other.id = pending.push AND landed.id = ?1 "
            "AND other.old_id IS NOT landed.new_id AND (other.id < ?1 OR other.old_id IS landed.old_id)))",
            "i", push);
}

void landing_expect(Ledger *ledger, int64_t id, const Push *push) {
    const Verdict *verdict = push->verdict;
    if (verdict->effect != EFFECT_UNKNOWN)
        sql_run(ledger, "INSERT INTO push_effect (push, effect, losses) VALUES (?, ?, ?)", "iss", id,
                effect_names[verdict->effect], verdict->losses);
    /* An import is dated by its commit, which is no reading of this machine's clock. */
    Moment at = push->origin == ORIGIN_IMPORT ? (Moment){0} : clock_moment();
    at.time = push->time;
    if (push->origin == ORIGIN_IMPORT || push->origin == ORIGIN_BYPASSED)
        landing_add(ledger, id, at);
    else
        sql_run(ledger, "INSERT INTO pending (ref, push, boot, booted_at) VALUES (?, ?, ?, ?)", "siii",
                push->ref, id, at.boot, at.booted_at);
}

static RefState read_ref_state(Arena *arena, Ledger *ledger, const char *ref) {
    Landings last = landings_since(arena, ledger, ref, INT64_MAX);
    RefState state = {.has_landing = last.len > 0, .live = last.len > 0 ? last.items[0].id : NULL};
    const char *sql = "SELECT p.id, p.old_id, p.new_id, p.base, p.pusher, p.time, w.boot, w.booted_at, "
                      "p.standing IN ('enforced', 'audited') FROM pending w JOIN push p ON p.id = w.push "
                      "WHERE w.ref = ? AND p.old_id IS NOT p.new_id ORDER BY w.push DESC";
    for (Rows *row = sql_query(ledger, sql, "s", ref); sql_next(row);)
        vec_push(arena, &state.pending,
                 (Pending){sql_int(row, 0), sql_text(arena, row, 1), sql_text(arena, row, 2),
                           sql_text(arena, row, 3), sql_text(arena, row, 4), sql_moment(row, 5),
                           sql_int(row, 8) != 0});
    return state;
}

static bool is_live(const RefState *state, const char *id) {
    return state->has_landing && str_eq(state->live, id);
}

/* The newest pending push, older than `before` if that is given, that sets the ref to `id`. */
static const Pending *leading_to(const RefState *state, const char *id, const Pending *before) {
    if (is_live(state, id))
        return NULL;
    vec_each_ref (pending, &state->pending)
        if ((!before || pending->push < before->push) && str_eq(pending->new_id, id))
            return pending;
    return NULL;
}

/* Lands `last`, after the unconfirmed pushes that it was made on top of. */
static void land_chain(Ledger *ledger, const RefState *state, const Pending *last, Moment time) {
    const Pending *previous = leading_to(state, last->old_id, last);
    if (previous)
        land_chain(ledger, state, previous, previous->time);
    landing_add(ledger, last->push, time);
}

/* Whether the verdict still speaks for the ref. That of a push which lost a race does not, even if
 * its commit gets there later without the hook. */
static bool follows_live(const RefState *state, const Pending *pending) {
    for (const Pending *previous; (previous = leading_to(state, pending->old_id, pending));)
        pending = previous;
    return !state->has_landing || !pending->deploys || is_live(state, pending->old_id) ||
           is_live(state, pending->base);
}

/* Whether `tip` was built on what the push brought. */
static bool built_on(const Repo *repo, const Pending *pending, const char *tip) {
    return tip && pending->new_id && repo_is_ancestor(repo, pending->new_id, tip) &&
           !(pending->old_id && repo_is_ancestor(repo, pending->new_id, pending->old_id));
}

/* The last pending push that the ref's value shows to have landed, or NULL. */
static const Pending *shown_by_ref(const RefState *state, const Repo *repo, const char *tip) {
    if (is_live(state, tip))
        return NULL;
    const Pending *exact = leading_to(state, tip, NULL);
    if (exact)
        return follows_live(state, exact) ? exact : NULL;
    vec_each_ref (pending, &state->pending)
        if (!str_eq(pending->old_id, tip) && follows_live(state, pending) && built_on(repo, pending, tip))
            return pending;
    return NULL;
}

static bool has_news(Arena *arena, Ledger *ledger, const Repo *repo, const char *ref) {
    RefState state = read_ref_state(arena, ledger, ref);
    return shown_by_ref(&state, repo, repo_ref(arena, repo, ref)) != NULL;
}

/* Under the write lock, so that no landing comes between reading the ledger and the ref. A ref
 * moves moments after its verdict, so that is the time of the landing, however late it is seen. */
static void confirm_ref(Arena *arena, Ledger *ledger, const Repo *repo, const char *ref) {
    RefState state = read_ref_state(arena, ledger, ref);
    const Pending *landed = shown_by_ref(&state, repo, repo_ref(arena, repo, ref));
    if (landed)
        land_chain(ledger, &state, landed, landed->time);
}

bool ledger_confirm(Ledger *ledger, const Repo *repo, Error *err) {
    Arena *arena = arena_new(ledger->arena, "confirm");
    Strings moved = {0};
    for (Rows *row = sql_query(ledger, "SELECT DISTINCT ref FROM pending", ""); sql_next(row);) {
        const char *ref = sql_text(arena, row, 0);
        if (has_news(arena, ledger, repo, ref))
            vec_push(arena, &moved, ref);
    }
    bool ok = ledger_ok(ledger, err);
    if (ok && moved.len > 0) {
        ledger_begin(ledger);
        vec_each (ref, &moved)
            confirm_ref(arena, ledger, repo, ref);
        ok = ledger_commit(ledger, err);
    }
    arena_free(arena);
    return ok;
}

/* Of several pushes of the same commit, the newest by this pusher. Git lets a deletion through
 * whatever old value the client claims. */
static const Pending *reported(const RefState *state, const char *old_id, const char *new_id,
                               const char *pusher) {
    const Pending *found = NULL;
    if (is_live(state, new_id) && !leading_to(state, old_id, NULL))
        return NULL;
    vec_each_ref (pending, &state->pending) {
        if (!str_eq(pending->new_id, new_id) || (new_id && !str_eq(pending->old_id, old_id)))
            continue;
        if (str_eq(pending->pusher, pusher))
            return pending;
        if (!found)
            found = pending;
    }
    return found;
}

bool ledger_mark_landed(Ledger *ledger, const char *ref, const char *old_id, const char *new_id,
                        const char *pusher, Error *err) {
    Arena *arena = arena_new(ledger->arena, "landing");
    ledger_begin_unsynced(ledger);
    RefState state = read_ref_state(arena, ledger, ref);
    const Pending *landed = reported(&state, old_id, new_id, pusher);
    if (landed)
        land_chain(ledger, &state, landed, clock_moment());
    arena_free(arena);
    return ledger_commit(ledger, err);
}
