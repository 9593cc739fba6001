#include "cli/cli.h"
#include "ledger/job_results.h"
#include "mirror/wake.h"

static int run(Invocation *call) {
    Workspace *workspace = cli_guarded(call, LEDGER_WRITE);
    if (!workspace)
        return cli_failed(call);
    retry_ask(workspace->ledger, cli_user(call));
    if (!ledger_ok(workspace->ledger, &call->err))
        return cli_failed(call);
    mirror_wake(workspace);
    buf_add_str(&call->out, mirror_daemon_running(workspace)
                                ? "custody-mirrord is trying again; `custody status` shows how it goes\n"
                                : "all failed work is due now, but custody-mirrord is not running: start it, "
                                  "or run it with --once\n");
    return EXIT_DONE;
}

const Command retry_command = {
    .name = "retry",
    .summary = "try failed mirror work again now",
    .description =
        "Makes the daemon retry failed work at once, even if a remote asked for a pause, and compare each "
        "mirror with the server. The daemon also judges again the rejected commits that bypassed the hook or "
        "were made on a mirror. To send a held commit, use `custody release`.",
    .example = "custody retry -C /srv/git/fleet.git",
    .options = (const Option[]){{0}},
    .run = run,
};
