#include "base/file.h"
#include "cli/lists.h"
#include "cli/range.h"
#include "status/ownership.h"

static bool read_arrivals(Invocation *call, Workspace *workspace, const ObjectName *name,
                          Arrivals *arrivals) {
    if (!workspace->state_dir || !file_exists(workspace_state_file(workspace, "ledger.db")))
        return true;
    Ledger *ledger = cli_current_ledger(call, workspace);
    return ledger && ledger_arrivals(call->arena, ledger, name, arrivals, &call->err);
}

static bool search_workspace(Invocation *call, Workspace *workspace, const char *repository, void *context) {
    OwnerSearch *search = context;
    Arrivals arrivals = {0};
    const Fleet *fleet = workspace_fleet(workspace, cli_deployed_revision(call, workspace), &call->err);
    if (!fleet || !read_arrivals(call, workspace, &search->name, &arrivals))
        return false;
    ownership_search(search, fleet, &arrivals, repository);
    return true;
}

static int run(Invocation *call) {
    OwnerSearch search = {.arena = call->arena, .cluster = cli_cluster(call)};
    if (!object_name_parse(call->arena, call->args.items[0], &search.name, &call->err))
        return cli_failed(call);
    bool whole = cli_each_workspace(call, search_workspace, &search);
    if (whole || search.found.len > 0)
        ownership_print(&call->out, &search, (TableFormat)cli_choice(call, "format"));
    if (!whole)
        return EXIT_CANNOT_RUN;
    if (search.found.len > 0)
        return EXIT_DONE;
    cli_say(call, "no owner renders %s", call->args.items[0]);
    vec_each (hint, &search.hints)
        cli_say(call, "%s", hint);
    return EXIT_REJECTED;
}

const Command owner_command = {
    .name = "owner",
    .summary = "show who owns an object, from which file, and since when",
    .arguments = "OBJECT",
    .min_args = 1,
    .max_args = 1,
    .description =
        "OBJECT is KIND[.GROUP]/[NAMESPACE/]NAME. Works in any clone; since when is known only where "
        "there is a ledger. Exits with 1 if no owner renders the object, and says when it was last seen.",
    .example = "custody owner HelmRelease/assistant/influxdb",
    .options =
        (const Option[]){
            {"cluster", "NAME", "only in this cluster"},
            ALL_REPOSITORIES_OPTION,
            FORMAT_OPTION,
            {0},
        },
    .run = run,
};
