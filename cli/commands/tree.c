#include "report/tree.h"
#include "base/period.h"
#include "cli/fleets.h"
#include "cli/lists.h"
#include "kube/live.h"
#include "query/past.h"
#include "report/graph.h"

enum { FORMAT_TEXT, FORMAT_TSV, FORMAT_JSON, FORMAT_DOT, FORMAT_MERMAID };

/* Says on stderr what could not be seen, since TSV rows have no place for it. */
static void say_what_is_missing(Invocation *call, const Fleet *fleet) {
    cli_flush(call);
    size_t unrendered = 0;
    vec_each (cluster, &fleet->clusters)
        vec_each (owner, &cluster->owners) {
            if (owner->chart && owner->inventory->state == INVENTORY_FOREIGN)
                unrendered++;
            else
                cli_say_caveats(call, owner);
        }
    if (unrendered)
        cli_say(call, "%zu chart%s not rendered; `custody charts` and `custody tree` say why", unrendered,
                unrendered == 1 ? " is" : "s are");
    cli_say(call, "%s", coverage_format(call->arena, fleet_coverage(fleet)));
}

static void print(Invocation *call, const Fleet *fleet, const LiveObjects *live) {
    switch (cli_choice(call, "format")) {
    case FORMAT_TSV:
        tree_tsv(&call->out, fleet, live);
        say_what_is_missing(call, fleet);
        break;
    case FORMAT_JSON:
        tree_json(&call->out, fleet, live);
        break;
    case FORMAT_DOT:
        graph_dot(&call->out, fleet);
        break;
    case FORMAT_MERMAID:
        graph_mermaid(&call->out, fleet);
        break;
    default:
        tree_text(&call->out, fleet, live, cli_flag(call, "compact"));
    }
}

static const LiveObjects *look_at_clusters(Invocation *call, const Workspace *workspace, const Fleet *fleet) {
    Strings gaps = {0};
    const LiveObjects *live = live_objects_read(call->arena, workspace->config, fleet, &gaps, &call->err);
    for (size_t i = 0; live && i < gaps.len; i++)
        cli_say(call, "%s", gaps.items[i]);
    return live;
}

static const Fleet *past_fleet(Invocation *call, Workspace *workspace) {
    Period period;
    PastFleet past;
    if (!period_parse(call->arena, cli_option(call, "at"), clock_now(), &period, &call->err)) {
        error_prefix(&call->err, "--at");
        return NULL;
    }
    if ((cli_has_ledger(workspace) && !cli_current_ledger(call, workspace)) ||
        !fleet_at(workspace, period.last, &past, &call->err))
        return NULL;
    cli_say(call, "at %s, %s held %.10s%s%s", time_format(call->arena, period.last), past.branch, past.commit,
            past.push ? str_format(call->arena, ", from push %lld", (long long)past.push)
                      : ", going by the dates of its commits",
            past.is_recorded ? "; git has lost a commit of that time, so this is what the ledger recorded"
                             : "");
    return cli_narrow(call, workspace, past.fleet);
}

static int run(Invocation *call) {
    if (cli_flag(call, "at") && (cli_flag(call, "rev") || cli_flag(call, "live")))
        return cli_refuse(call, "--at does not go with --rev or --live");
    Workspace *workspace = cli_workspace(call);
    if (!workspace)
        return cli_failed(call);
    const Fleet *fleet = cli_flag(call, "at") ? past_fleet(call, workspace) : cli_fleet(call, workspace);
    const LiveObjects *live = NULL;
    if (!fleet || (cli_flag(call, "live") && !(live = look_at_clusters(call, workspace, fleet))))
        return cli_failed(call);
    print(call, fleet, live);
    if (cli_choice(call, "format") == FORMAT_TEXT)
        cli_say_if_empty(call, workspace, fleet_coverage(fleet));
    return fleet_coverage(fleet).owners_by_state[INVENTORY_FAILED] ? EXIT_REJECTED : EXIT_DONE;
}

const Command tree_command = {
    .name = "tree",
    .summary = "show each cluster's owners, and the objects that they apply",
    .description = "Prints each Kustomization, HelmRelease, Application or other owner with the objects that "
                   "it applies, starting at each cluster's root. A line with ! says why custody cannot see "
                   "an owner's objects. The formats dot and mermaid draw only the owners, and which depends "
                   "on which. Exits with 1 if "
                   "an owner does not build.",
    .example = "custody tree --compact\n"
               "custody tree --format dot | dot -Tsvg >fleet.svg",
    .options =
        (const Option[]){
            {"format", "text|tsv|json|dot|mermaid", "how to print it"},
            CLUSTER_OPTION,
            {"at", "TIME", "as it was at the end of this time: 2026-03, yesterday, \"2 weeks ago\""},
            {"compact", NULL, "in text, only the owners"},
            {"live", NULL, "add what only the clusters show: Helm releases, and owners that differ"},
            {0}},
    .run = run,
};
