#include "report/tree.h"
#include "cli/fleets.h"
#include "report/graph.h"

enum { FORMAT_TEXT, FORMAT_TSV, FORMAT_JSON, FORMAT_DOT, FORMAT_MERMAID };

static void print(Invocation *call, const Fleet *fleet) {
    static void (*const printers[])(Buf *, const Fleet *) = {[FORMAT_TSV] = tree_tsv,
                                                             [FORMAT_JSON] = tree_json,
                                                             [FORMAT_DOT] = graph_dot,
                                                             [FORMAT_MERMAID] = graph_mermaid};
    int format = cli_choice(call, "format");
    if (format == FORMAT_TEXT)
        tree_text(&call->out, fleet, cli_flag(call, "compact"));
    else
        printers[format](&call->out, fleet);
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

static int run(Invocation *call) {
    const Fleet *fleet = cli_fleet(call);
    if (!fleet)
        return cli_failed(call);
    print(call, fleet);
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
                                {0}},
    .run = run,
};
