#include "status/notice.h"

#include "base/attempt.h"
#include "mirror/barrier.h"
#include "mirror/bypassed.h"
#include "mirror/forecast.h"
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
    Problems problems = mirror_problems(notices->arena, notices->workspace->ledger, state);
    for (size_t i = 0; i < problems.len && i < PROBLEMS_TOLD; i++)
        tell(notices, problems.items[i].summary, problems.items[i].reason, problems.items[i].advice);
    if (problems.len > PROBLEMS_TOLD)
        tell(notices,
             str_format(notices->arena, "`custody status` lists %zu more for mirror %s",
                        problems.len - PROBLEMS_TOLD, state->config->name),
             NULL, NULL);
}

/* Whether a barrier stands depends on what the mirror turns out to hold. */
static void tell_likely_hold(Notices *notices, const MirrorConfig *mirror, const Landing *tip) {
    Arena *arena = notices->arena;
    BarrierInput input = {.workspace = notices->workspace, .mirror = mirror, .tip = tip, .presume = true};
    Barrier barrier;
    if (!barrier_find(arena, &input, &barrier, notices->err) || !barrier.held)
        return;
    Step hold = barrier_step(arena, &input, &barrier);
    tell(notices,
         str_format(arena, "%s will be held back from mirror %s, if that already has the branch",
                    landing_title(arena, tip), mirror->name),
         hold.reason, hold.advice);
}

static void gather(void *context) {
    Notices *notices = context;
    Arena *arena = notices->arena;
    Workspace *workspace = notices->workspace;
    MirrorStates states;
    BypassedRefs strays = {0};
    if (!workspace_ledger(workspace, LEDGER_READ, notices->err) ||
        !mirror_states(arena, workspace, &states, notices->err) ||
        (bypassed_ever_rejected(workspace->ledger) &&
         !bypassed_find(arena, workspace, &strays, notices->err)))
        return;
    vec_each_ref (stray, &strays)
        if (stray->rejected_at)
            tell(notices, bypassed_problem(arena, stray), NULL, BYPASSED_ADVICE);
    vec_each_ref (state, &states) {
        forecast_holds(arena, workspace, state, notices->err);
        tell_problems(notices, state);
        vec_each_ref (ref, &state->refs)
            if (branch_is_unseen(ref) && landing_deploys(&ref->tip))
                tell_likely_hold(notices, state->config, &ref->tip);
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
