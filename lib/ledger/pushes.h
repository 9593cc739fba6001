/* Recording verdicts, and learning which of them landed. Accepted is not landed: a verdict is
 * pending until the ref has really moved. */
#pragma once

#include "git/repo.h"
#include "ledger/clusters.h"
#include "model/verdict.h"

typedef enum {
    ORIGIN_PUSH,     /* judged by the hook */
    ORIGIN_IMPORT,   /* history from before the install */
    ORIGIN_BYPASSED, /* found on a ref with no verdict, and judged afterwards */
    ORIGIN_INBOUND,  /* made on a mirror and taken in by the daemon */
} PushOrigin;

/* Indexed by PushOrigin, and NULL-terminated. */
extern const char *const origin_names[];

typedef struct {
    const char *ref;
    const char *old_id, *new_id; /* the ref's real values; NULL where it is absent */
    const char *pusher;
    Millis time;
    PushOrigin origin; /* imported and bypassed pushes have landed already, if accepted */
    const Verdict *verdict;
    bool past; /* an imported commit: it shows in history, before every landing, and is never a tip */

    const char *subject, *author; /* of the new commit, or NULL */
    enum { FORCED_UNKNOWN, FORCED_NO, FORCED_YES } forced;
    const ClusterSteps *clusters; /* NULL to take them from the fleets of the verdict's plan */
} Push;

/* Fills in `subject`, `author` and `forced`, as far as the repository shows them. A push is forced if it
 * moves a tag, or takes commits off a branch that it does not delete. */
void push_describe(Arena *arena, const Repo *repo, Push *push);

/* Stores the push with its findings, changes and allowances. Returns its id, or 0 on failure. */
int64_t ledger_record(Ledger *ledger, const Push *push, Error *err);

/* The part of a ref's past that is still to be imported. */
typedef struct {
    const char *after; /* the last commit imported, or NULL */
    const char *until; /* what the ref held when the ledger first saw it; NULL if it was born later */
} PastRange;

bool ledger_past_range(Arena *arena, Ledger *ledger, const char *ref, PastRange *range, Error *err);

/* Whether the ledger has a landing on `ref`, or has rejected `id` for it. */
bool ledger_knows_ref(Ledger *ledger, const char *ref, const char *id);

/* Marks the pending push that moved `ref` from `old_id` to `new_id` as landed. For post-receive,
 * which knows that it did even if the ref has moved on since. */
bool ledger_mark_landed(Ledger *ledger, const char *ref, const char *old_id, const char *new_id,
                        const char *pusher, Error *err);
/* Settles pending pushes by the refs themselves, for when post-receive never ran. Call it before
 * asking what is live, and after reading any refs that are to be compared with the answer. It
 * takes the write lock only if something has landed. */
bool ledger_confirm(Ledger *ledger, const Repo *repo, Error *err);

/* An accepted push that landed. */
typedef struct {
    int64_t push;
    const char *ref;
    const char *id;     /* NULL if it deleted the ref */
    const char *base;   /* the commit that it was judged against, or NULL */
    const char *pusher; /* may be NULL */
    Millis landed_at;   /* as the clock stood then: for showing */
    Millis steady_at;   /* on the present clock (clock_rewind): for counting */
    PushOrigin origin;
    Enforcement enforcement;
    PushEffect effect;
    const char *losses; /* as in its Verdict; NULL if the effect is unknown */
} Landing;

typedef VEC(Landing) Landings;

static inline bool landing_deploys(const Landing *landing) {
    return enforcement_deploys(landing->enforcement);
}

/* The landings on `ref` after `since`, oldest first, preceded by the last one before. So with
 * `since` in the future the only one is the live tip. None if the ledger has never seen one. */
bool ledger_landings(Arena *arena, Ledger *ledger, const char *ref, Millis since, Landings *landings,
                     Error *err);
/* The last landing on every ref, by name. */
bool ledger_tips(Arena *arena, Ledger *ledger, Landings *tips, Error *err);

/* A failure of the functions below sticks to the ledger: test with ledger_ok. */

/* The landings on `ref` of pushes after `push`, oldest first; only the newest `most` of them. */
Landings ledger_landings_after(Arena *arena, Ledger *ledger, const char *ref, int64_t push, int64_t most);
/* The same for all the tags that were pushed for a cluster. */
Landings ledger_tag_landings_after(Arena *arena, Ledger *ledger, int64_t push);
/* When the first push after `push` landed on `ref`; 0 if none has. */
Millis ledger_next_landed_at(Ledger *ledger, const char *ref, int64_t push);

/* The landings on all refs that a cluster follows, newest first, without the install's own: all after
 * `since`, and `more` before them. */
Landings ledger_deployments(Arena *arena, Ledger *ledger, Millis since, size_t more);
/* The newest `most` of those, the install's own included, that `takes` and that delete nothing. */
Landings ledger_last_deployed(Arena *arena, Ledger *ledger, size_t most,
                              bool (*takes)(const void *context, const char *ref), const void *context);

/* A push by which the daemon took in what was made on a mirror. */
typedef struct {
    int64_t push;
    const char *old_id, *new_id;
} InboundPush;

/* The newest from `mirror` on `ref` that is older than the push `before`; its `push` is 0 if there is none.
 */
InboundPush ledger_inbound_before(Arena *arena, Ledger *ledger, const char *mirror, const char *ref,
                                  int64_t before);
