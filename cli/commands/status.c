#include "status/status.h"
#include "cli/lists.h"

enum { USUAL_COMMITS = 5 };

static int run(Invocation *call) {
    int64_t commits = USUAL_COMMITS;
    const char *asked = cli_option(call, "commits");
    if (asked && (!str_to_int(asked, &commits) || commits < 0))
        return cli_refuse(call, "--commits takes a number, not '%s'", asked);
    Workspace *workspace = cli_workspace(call);
    Status status;
    if (!workspace || !cli_current_ledger(call, workspace) ||
        !status_read(call->arena, workspace, (size_t)commits, &status, &call->err))
        return cli_failed(call);
    (str_eq(cli_option(call, "format"), "json") ? status_json : status_text)(&call->out, &status);
    return EXIT_DONE;
}

const Command status_command = {
    .name = "status",
    .summary = "show each mirror's and receiver's state, lag and last error",
    .description =
        "Shows whether the daemon runs, what each mirror lacks and why, and for the last pushes when "
        "they were mirrored, announced to Flux and applied. It reads the ledger and contacts nothing; "
        "`custody doctor` asks the mirrors themselves.",
    .example = "custody status -C /srv/git/fleet.git\n"
               "custody status --format json | jq '.mirrors[] | {name, state, lag_seconds}'",
    .options = (const Option[]){{"format", "text|json", "how to print it"},
                                {"commits", "N", "how many of the last pushes to follow (default 5)"},
                                {0}},
    .run = run,
};
