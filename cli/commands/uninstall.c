#include "cli/cli.h"
#include "install/install.h"

static bool uninstall(Invocation *call, Workspace *workspace) {
    return uninstall_repository(workspace, &call->out, &call->err);
}

static int run(Invocation *call) {
    return cli_each_repository(call, workspace_open_unconfigured, uninstall);
}

const Command uninstall_command = {
    .name = "uninstall",
    .summary = "remove custody's hooks from a repository, and keep its ledger",
    .description =
        "Removes custody's hooks and puts back the hooks and the push-option setting that were there "
        "before. The config and the ledger stay.",
    .example = "custody uninstall -C /srv/git/fleet.git",
    .options = (const Option[]){ALL_OPTION, {0}},
    .run = run,
};
