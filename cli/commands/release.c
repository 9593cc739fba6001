#include "mirror/release.h"
#include "base/text.h"
#include "cli/lists.h"
#include "ledger/releases.h"
#include "mirror/wake.h"

static void describe(Invocation *call, const Hold *hold) {
    Arena *arena = call->arena;
    const char *verb = cli_flag(call, "dry-run") ? "would release" : "released";
    buf_printf(&call->out, "%s %s for mirror %s\n", verb,
               text_line(arena, landing_title(arena, &hold->landing)), text_line(arena, hold->mirror));
    vec_each (risk, &hold->at_risk)
        buf_printf(&call->out, "  at risk: %s\n", text_line(arena, risk));
}

/* One release serves all mirrors. A mirror that has spent it, and was set back since, needs another. */
static bool is_released(const Workspace *workspace, const Hold *hold) {
    const Landing *landing = &hold->landing;
    return release_was_given(workspace->ledger, landing->ref, landing->id, landing->push) &&
           release_opens_barriers(workspace->ledger, hold->mirror, landing);
}

static int run(Invocation *call) {
    const char *which = call->args.len > 0 ? call->args.items[0] : NULL;
    bool dry_run = cli_flag(call, "dry-run");
    Workspace *workspace = cli_guarded(call, LEDGER_WRITE);
    Holds holds;
    if (!workspace || !ledger_confirm(workspace->ledger, workspace->repo, &call->err) ||
        !holds_find(call->arena, workspace, which, &holds, &call->err))
        return cli_failed(call);
    if (holds.len == 0)
        buf_add_str(&call->out, "no barrier holds anything back\n");
    vec_each_ref (hold, &holds) {
        if (!dry_run && !is_released(workspace, hold) &&
            !mirror_release(workspace, hold->landing.ref, hold->landing.id, cli_user(call), &call->err)) {
            cli_failed(call);
            return call->err.kind == ERROR_INVALID ? EXIT_REJECTED : EXIT_CANNOT_RUN;
        }
        describe(call, hold);
    }
    if (dry_run || holds.len == 0)
        return EXIT_DONE;
    mirror_wake(workspace);
    if (!mirror_daemon_running(workspace))
        cli_say(call, "custody-mirrord is not running: it goes out when that does");
    return EXIT_DONE;
}

const Command release_command = {
    .name = "release",
    .summary = "let a held commit go to the mirrors now",
    .arguments = "[REF|COMMIT]",
    .max_args = 1,
    .description = "The daemon holds a commit back from the mirrors while it relies on a protection that may "
                   "not be applied yet. This sends every held commit, those of one ref, or those up to one "
                   "commit, and names what may be deleted as a result. The release is recorded with your "
                   "name; policy.allow.unsettled says who may make one. A rejected commit is never released. "
                   "From a clone: git push -o custody.release",
    .example = "custody release -C /srv/git/fleet.git --dry-run\n"
               "custody release -C /srv/git/fleet.git main",
    .options =
        (const Option[]){{"dry-run", NULL, "only say what would be released, and what is at risk"}, {0}},
    .run = run,
};
