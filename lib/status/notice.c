#include "status/notice.h"

#include "base/attempt.h"
#include "ledger/rejections.h"
#include "mirror/bypassed.h"
#include "mirror/decide.h"
#include "mirror/wake.h"
#include "status/problem.h"

/* For each mirror. A pusher needs the gist; `custody status` has all. */
enum { PROBLEMS_TOLD = 4 };

typedef struct {
    Arena *arena;
    Workspace *workspace;
    Strings lines;
    Error *err;
} Notices;

static void tell(Notices *notices, const char *summary, const char *reason, const char *advice) {
    Arena *arena = notices->arena;
    vec_push(arena, &notices->lines, summary);
    if (reason)
        vec_push(arena, &notices->lines, str_format(arena, "  %s", reason));
    if (advice)
        vec_push(arena, &notices->lines, str_format(arena, "  fix: %s", advice));
}

static void tell_problems(Notices *notices, const MirrorState *state) {
    MirrorProblems problems = mirror_problems(notices->arena, notices->workspace->ledger, state);
    for (size_t i = 0; i < problems.len && i < PROBLEMS_TOLD; i++)
        tell(notices, problems.items[i].summary, problems.items[i].reason, problems.items[i].advice);
    if (problems.len > PROBLEMS_TOLD)
        tell(notices,
             str_format(notices->arena, "`custody status` lists %zu more for mirror %s",
                        problems.len - PROBLEMS_TOLD, state->config->name),
             NULL, NULL);
}

/* Whether a barrier stands depends on what the mirror turns out to hold. */
static void tell_likely_hold(Notices *notices, const MirrorState *state, MirroredRef *ref) {
    Arena *arena = notices->arena;
    BarrierInput input = {
        .workspace = notices->workspace, .state = state, .refs = {ref, 1, 1}, .presume = true};
    Barrier barrier;
    if (barrier_find(arena, &input, &barrier, notices->err) && barrier.held)
        tell(notices,
             str_format(arena, "%s will be held back from mirror %s, if that already has the branch",
                        landing_title(arena, &ref->tip), state->config->name),
             barrier.reason, barrier.advice);
}

static void gather(void *context) {
    Notices *notices = context;
    Arena *arena = notices->arena;
    Workspace *workspace = notices->workspace;
    MirrorStates states;
    BypassedRefs bypassed = {0};
    if (!workspace_ledger(workspace, LEDGER_READ, notices->err) ||
        !mirror_states(arena, workspace, &states, notices->err) ||
        (rejection_exists(workspace->ledger, ORIGIN_BYPASSED) &&
         !bypassed_find(arena, workspace, &bypassed, notices->err)))
        return;
    vec_each_ref (ref, &bypassed)
        if (ref->rejection)
            tell(notices, bypassed_problem(arena, ref), NULL, BYPASSED_ADVICE);
    vec_each_ref (state, &states) {
        mirror_forecast(arena, workspace, state, notices->err);
        tell_problems(notices, state);
        vec_each_ref (ref, &state->refs)
            if (branch_is_unseen(ref) && landing_deploys(&ref->tip))
                tell_likely_hold(notices, state, ref);
    }
}

Strings mirror_notices(Arena *arena, Workspace *workspace) {
    Error err = error_in(arena);
    Notices notices = {.arena = arena, .workspace = workspace, .err = &err};
    if (workspace->config->mirrors.len == 0)
        return notices.lines;
    if (!mirror_daemon_running(workspace))
        tell(&notices, "custody-mirrord is not running: nothing reaches the mirrors until it does", NULL,
             NULL);
    attempt(gather, &notices, &err);
    if (err.message)
        tell(&notices, "cannot tell whether anything is held back from the mirrors", error_format(&err),
             NULL);
    return notices.lines;
}
