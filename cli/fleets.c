#include "cli/fleets.h"

#include "report/tree.h"

static const Fleet *narrow(Invocation *call, const Fleet *fleet, const char *name) {
    Fleet *narrowed = arena_copy(call->arena, fleet, sizeof *fleet);
    memset(&narrowed->clusters, 0, sizeof narrowed->clusters);
    Strings names = {0};
    vec_each (cluster, &fleet->clusters) {
        vec_push(call->arena, &names, cluster->name);
        if (str_eq(cluster->name, name) || str_eq(cluster->root, name))
            vec_push(call->arena, &narrowed->clusters, cluster);
    }
    if (narrowed->clusters.len > 0)
        return narrowed;
    error_set(&call->err, ERROR_INVALID, NOWHERE, "there is no cluster %s; found: %s", name,
              str_or(str_join(call->arena, &names, ", "), "none"));
    return NULL;
}

const Fleet *cli_fleet(Invocation *call) {
    Workspace *workspace = cli_workspace(call);
    const Fleet *fleet = workspace ? workspace_fleet(workspace, cli_option(call, "rev"), &call->err) : NULL;
    if (fleet && fleet->layout_failure.message)
        cli_say(call, "not in use: %s", error_format(&fleet->layout_failure));
    const char *name = cli_option(call, "cluster");
    return fleet && name ? narrow(call, fleet, name) : fleet;
}

void cli_say_caveats(Invocation *call, const Owner *owner) {
    Strings caveats = inventory_caveats(call->arena, owner->inventory);
    vec_each (caveat, &caveats)
        cli_say(call, "%s in %s is %s: %s", owner->name, owner->cluster->name,
                inventory_state_name(owner->inventory->state), caveat);
}
