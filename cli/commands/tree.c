#include "report/tree.h"
#include "cli/fleets.h"
#include "kube/live.h"
#include "report/graph.h"

enum { FORMAT_TEXT, FORMAT_TSV, FORMAT_JSON, FORMAT_DOT, FORMAT_MERMAID };

static void print(Invocation *call, const Fleet *fleet, const Sightings *live) {
    int format = cli_choice(call, "format");
    if (format == FORMAT_TEXT)
        tree_text(&call->out, fleet, live, cli_flag(call, "compact"));
    else if (format == FORMAT_TSV || format == FORMAT_JSON)
        (format == FORMAT_TSV ? tree_tsv : tree_json)(&call->out, fleet, live);
    else
        (format == FORMAT_DOT ? graph_dot : graph_mermaid)(&call->out, fleet);
    /* Rows have no room for what is missing from them. */
    if (format == FORMAT_TSV) {
        cli_flush(call);
        vec_each (cluster, &fleet->clusters) {
            vec_each (owner, &cluster->owners)
                cli_say_caveats(call, owner);
        }
        cli_say(call, "%s", coverage_format(call->arena, fleet_coverage(fleet)));
    }
}

static const Sightings *look_at_clusters(Invocation *call, const Fleet *fleet) {
    Strings gaps = {0};
    const Workspace *workspace = cli_workspace(call);
    const Sightings *live =
        workspace ? live_sightings(call->arena, workspace->config, fleet, &gaps, &call->err) : NULL;
    for (size_t i = 0; live && i < gaps.len; i++)
        cli_say(call, "%s", gaps.items[i]);
    return live;
}

static int run(Invocation *call) {
    const Fleet *fleet = cli_fleet(call);
    const Sightings *live = NULL;
    if (!fleet || (cli_flag(call, "live") && !(live = look_at_clusters(call, fleet))))
        return cli_failed(call);
    print(call, fleet, live);
    return fleet_coverage(fleet).owners_by_state[INVENTORY_FAILED] ? EXIT_REJECTED : EXIT_DONE;
}

const Command tree_command = {
    .name = "tree",
    .summary = "show who owns what",
    .description =
        "Renders every cluster and prints each Flux Kustomization with the objects that it applies, and the "
        "evidence for each root. The pictures show owners only, with their dependsOn edges. Exits with 1 if "
        "an owner does not build.",
    .example = "custody tree --compact\n"
               "custody tree --format dot | dot -Tsvg >fleet.svg",
    .options = (const Option[]){{"format", "text|tsv|json|dot|mermaid", "how to print it"},
                                {"cluster", "NAME", "only this cluster"},
                                {"compact", NULL, "in text, only the owners"},
                                {"live", NULL,
                                 "add what only the clusters show: Helm releases, and owners that differ"},
                                {0}},
    .run = run,
};
