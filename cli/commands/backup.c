#include "base/text.h"
#include "cli/lists.h"

static int run(Invocation *call) {
    const char *path = call->args.items[0];
    Workspace *workspace = cli_workspace(call);
    Ledger *ledger = workspace ? workspace_ledger(workspace, LEDGER_COPY, &call->err) : NULL;
    /* An older format is copied as it is, so that the release which wrote it can still restore it. */
    if (ledger && ledger_stored_version(ledger) == ledger_format_version())
        cli_confirm_landings(call, workspace);
    if (!ledger || !ledger_backup(ledger, path, &call->err))
        return cli_failed(call);
    buf_printf(&call->out, "copied the ledger to %s\n", text_line(call->arena, path));
    return EXIT_DONE;
}

const Command backup_command = {
    .name = "backup",
    .summary = "back up the ledger, which is custody's record of all pushes",
    .arguments = "FILE",
    .min_args = 1,
    .max_args = 1,
    .description =
        "Writes the ledger as of one instant into the new SQLite file FILE, while pushes go on. To "
        "restore it, stop pushes and the daemon, remove ledger.db, ledger.db-wal and ledger.db-shm "
        "from $GIT_DIR/custody, and copy FILE there as ledger.db.",
    .example = "custody backup -C /srv/git/fleet.git /var/backups/fleet-$(date +%F).db",
    .run = run,
};
