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
        "Ends every back-off and every pause that a remote asked for, has each mirror compared with "
        "the server, and has rejected commits that bypassed the hook or were made on a mirror judged "
        "again. It skips no barrier: that takes `custody release`.",
    .example = "custody retry -C /srv/git/fleet.git",
    .options = (const Option[]){{0}},
    .run = run,
};
