#include "base/file.h"
#include "charts/archive.h"
#include "charts/store.h"
#include "cli/fleets.h"

static int add(Invocation *call, const Workspace *workspace) {
    if (call->args.len < 2 || !cli_flag(call, "url"))
        return cli_refuse(call, "charts add needs FILE and --url URL");
    const char *file = call->args.items[1], *store = workspace->charts->store;
    ChartRef from = {
        .url = cli_option(call, "url"), .tag = cli_option(call, "tag"), .digest = cli_option(call, "digest")};
    Bytes archive;
    ChartLabel label;
    ChartAnswer answer;
    if (!store)
        return cli_refuse(call, "there is no place for the store; set charts.store or HOME");
    if (!file_read(call->arena, file, &archive, &call->err) ||
        !chart_archive_label(call->arena, archive, file, &label, &call->err) ||
        !chart_archive_add(store, archive, label, &from, &answer, &call->err))
        return cli_failed(call);
    chart_store_prune(call->arena, store);
    cli_say(call, "stored %s %s as %s", label.name, label.version, answer.digest);
    return EXIT_DONE;
}

static int run(Invocation *call) {
    if (!str_eq(call->args.items[0], "add"))
        return cli_refuse(call, "charts takes add, not '%s'", call->args.items[0]);
    Workspace *workspace = cli_workspace(call);
    return workspace ? add(call, workspace) : cli_failed(call);
}

const Command charts_command = {
    .name = "charts",
    .summary = "store the fleet's Helm charts",
    .arguments = "add FILE --url URL",
    .min_args = 1,
    .max_args = 2,
    .description = "Stores an archive by hand, for a server with no way out.",
    .example = "custody charts add grafana-8.5.1.tgz --url https://grafana.github.io/helm-charts",
    .options = (const Option[]){{"url", "URL", "with add, the URL of the chart's repository"},
                                {"tag", "TAG", "with add, an OCI tag besides the chart's version"},
                                {"digest", "DIGEST", "with add, the digest of its OCI manifest"},
                                {0}},
    .run = run,
};
