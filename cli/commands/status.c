#include "status/status.h"
#include "base/text.h"
#include "cli/lists.h"
#include "workspace/state_file.h"

enum { USUAL_COMMITS = 5 };

typedef struct {
    size_t commits;
    json_t *all; /* with --all-repositories and JSON, the list so far */
    size_t shown, behind;
} StatusRun;

static bool show(Invocation *call, Workspace *workspace, const char *name, void *context) {
    StatusRun *run = context;
    Status status;
    if (name && !state_is_installed(workspace->state_dir))
        return true;
    if (!cli_current_ledger(call, workspace) ||
        !status_read(workspace->arena, workspace, run->commits, &status, &call->err))
        return false;
    run->behind += !status_is_current(&status);
    if (run->all) {
        json_array_append_new(run->all, status_json(workspace->arena, &status));
    } else if (cli_choice(call, "format")) {
        json_print(&call->out, status_json(workspace->arena, &status));
    } else {
        if (name)
            buf_printf(&call->out, "%s== %s\n", run->shown++ ? "\n" : "", text_line(call->arena, name));
        status_text(&call->out, &status);
        cli_flush(call);
    }
    return true;
}

static int run(Invocation *call) {
    bool all = cli_flag(call, "all-repositories");
    int64_t commits = USUAL_COMMITS;
    const char *asked = cli_option(call, "commits");
    if (asked && (!str_to_int(asked, &commits) || commits < 0))
        return cli_refuse(call, "--commits takes a number, not '%s'", asked);
    StatusRun run = {.commits = (size_t)commits,
                     .all = all && cli_choice(call, "format") ? json_array() : NULL};
    bool read = cli_each_workspace(call, show, &run);
    if (run.all)
        json_print(&call->out, run.all);
    if (!read)
        return EXIT_CANNOT_RUN;
    return run.behind && cli_flag(call, "check") ? EXIT_REJECTED : EXIT_DONE;
}

const Command status_command = {
    .name = "status",
    .summary = "show whether the mirrors are up to date, and why not",
    .description =
        "Shows whether the daemon runs, what each mirror lacks and why, and for the last pushes when "
        "they were mirrored, announced to Flux or Argo CD, and applied. It reads the ledger and contacts "
        "nothing; "
        "`custody doctor` asks the mirrors themselves.",
    .example = "custody status -C /srv/git/fleet.git\n"
               "custody status --all-repositories --check\n"
               "custody status --format json | jq '.mirrors[] | {name, state, lag_seconds}'",
    .options = (const Option[]){{"format", "text|json", "how to print it"},
                                {"commits", "N", "how many of the last pushes to follow (default 5)"},
                                {"check", NULL, "exit with 1 unless everything is up to date"},
                                ALL_REPOSITORIES_OPTION,
                                {0}},
    .run = run,
};
