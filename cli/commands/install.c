#include "install/install.h"
#include "cli/cli.h"
#include "install/hook_dir.h"

static bool install(Invocation *call, Workspace *workspace) {
    InstallOptions options = {.import = !cli_flag(call, "no-import"), .host = cli_option(call, "host")};
    return install_repository(workspace, options, &call->out, &call->err);
}

static int run(Invocation *call) {
    /* Roots that the hook does not know would make the imported history differ from the rest. */
    if (cli_flag(call, "root"))
        return cli_refuse(call, "the hook takes its roots from the config; put them under `clusters` there");
    return cli_each_repository(call, workspace_open, install);
}

const Command install_command = {
    .name = "install",
    .summary = "add custody's hooks to a repository, and import its history",
    .description =
        "Run this on the git server. It adds the hooks beside existing ones, turns on push options, and "
        "creates the config and the ledger, which records every push. It then imports the history of the "
        "branches that clusters follow. It ends by showing what it would have refused among the "
        "last 200 commits. It knows plain git, core.hooksPath, Gitea, Forgejo, gitolite and GitLab. Run "
        "it again at any time: it repairs the hooks and resumes the import.",
    .example = "custody install -C /srv/git/fleet.git\n"
               "custody install --all --no-import -C /var/lib/gitea/repositories",
    .options = (const Option[]){{"no-import", NULL, "do not import history"},
                                {"host", HOST_CHOICES,
                                 "the kind of git server, if custody guesses wrongly; it is remembered"},
                                ALL_OPTION,
                                {0}},
    .run = run,
};
