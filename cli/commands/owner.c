#include "cli/lists.h"
#include "cli/range.h"
#include "ledger/clusters.h"
#include "model/cluster_name.h"
#include "status/ownership.h"

/* Gives the changes and the search the names that `fleet` uses, which a read-only ledger may not have yet. */
static bool read_changes(Invocation *call, Workspace *workspace, const Fleet *fleet, OwnerSearch *search,
                         OwnerChanges *changes) {
    Ledger *ledger = cli_current_ledger(call, workspace);
    if (!ledger)
        return false;
    Strings branches = workspace_main_branches(workspace);
    ClusterSteps steps = cluster_steps_of_fleet(call->arena, fleet, branches.items[0]);
    Map names = ledger_names_in(call->arena, ledger, &steps);
    if (search->cluster && !fleet_cluster(fleet, search->cluster))
        search->cluster =
            str_or(cluster_name_translate(call->arena, &names, search->cluster), search->cluster);
    if (!ledger_owner_changes(call->arena, ledger, &search->name, changes, &call->err))
        return false;
    vec_each_ref (change, changes)
        change->cluster =
            str_or(cluster_name_translate(call->arena, &names, change->cluster), change->cluster);
    return true;
}

/* Makes a part of a name the whole one. */
static bool widen_cluster_name(Invocation *call, const Fleet *fleet, const char **name) {
    Strings names = {0};
    const char *found;
    vec_each (cluster, &fleet->clusters)
        vec_each (owner, &cluster->owners)
            strings_add(call->arena, &names, owner->target);
    if (!cluster_name_pick(call->arena, *name, &names, &found, &call->err))
        return false;
    *name = str_or(found, *name);
    return true;
}

static bool search_workspace(Invocation *call, Workspace *workspace, const char *repository, void *context) {
    OwnerSearch *search = context;
    OwnerChanges changes = {0};
    search->cluster = cli_cluster(call);
    const Fleet *fleet = workspace_fleet(workspace, cli_deployed_revision(call, workspace), &call->err);
    if (!fleet || (cli_has_ledger(workspace) && !read_changes(call, workspace, fleet, search, &changes)))
        return false;
    if (search->cluster && !widen_cluster_name(call, fleet, &search->cluster))
        return false;
    ownership_search(search, fleet, &changes, repository);
    return true;
}

static int run(Invocation *call) {
    OwnerSearch search = {.arena = call->arena};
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
    .summary = "show what applies an object, from which file, and since when",
    .arguments = "OBJECT",
    .min_args = 1,
    .max_args = 1,
    .description =
        "OBJECT is KIND[.GROUP]/[NAMESPACE/]NAME. It works in any clone, but only the server knows since "
        "when. Exits with 1 if nothing applies the object, and says when it was last seen.",
    .example = "custody owner HelmRelease/assistant/influxdb",
    .options =
        (const Option[]){
            CLUSTER_OPTION,
            ALL_REPOSITORIES_OPTION,
            FORMAT_OPTION,
            {0},
        },
    .run = run,
};
