#include "base/path.h"
#include "cli/lists.h"

static Strings wanted_changes(Invocation *call) {
    Strings changes = *cli_option_all(call, "change");
    if (changes.len == 0)
        vec_push(call->arena, &changes, "moved");
    return strings_contain(&changes, "all") ? (Strings){0} : changes;
}

static int list_upstreams(Invocation *call) {
    if (cli_option(call, "change") || cli_option(call, "cluster") || cli_option(call, "owner"))
        return cli_refuse(call, "--packages does not go with --change, --cluster or --owner");
    ListFilter filter = {
        .package = call->args.len ? path_display(path_clean(call->arena, call->args.items[0])) : NULL};
    if (!cli_list_filter(call, &filter))
        return cli_failed(call);
    return cli_print_list(call, LIST_UPSTREAMS, &filter, "no package with an upstream matches");
}

static int run(Invocation *call) {
    if (cli_flag(call, "packages"))
        return list_upstreams(call);
    ObjectName object;
    ListFilter filter = {
        .object = call->args.len ? &object : NULL,
        .changes = wanted_changes(call),
        .cluster = cli_cluster(call),
        .owner = cli_option(call, "owner"),
    };
    if ((filter.object && !object_name_parse(call->arena, call->args.items[0], &object, &call->err)) ||
        !cli_list_filter(call, &filter))
        return cli_failed(call);
    return cli_print_list(call, LIST_CHANGES, &filter,
                          cli_option(call, "change") ? "nothing matches"
                                                     : "nothing matches; `--change all` widens the search");
}

const Command history_command = {
    .name = "history",
    .summary = "show which objects moved between owners, when, and by whom",
    .arguments = "[OBJECT]",
    .max_args = 1,
    .description =
        "Lists the changes that landed on deploy branches, oldest first: moves, unless --change says "
        "otherwise. OBJECT is KIND[.GROUP]/[NAMESPACE/]NAME, with the kind in any case. Times are UTC.",
    .example = "custody history HelmRelease/assistant/influxdb\n"
               "custody history --change removed --since \"2 weeks ago\" --format csv",
    .options =
        (const Option[]){
            {"change", "moved|created|updated|removed|all", "which changes to list; repeatable"},
            {"cluster", "NAME", "only in this cluster; an earlier name will do"},
            {"owner", "OWNER", "only from or to this owner, as [[KIND/]NAMESPACE/]NAME"},
            {"packages", NULL, "list the upstreams of kpt packages instead; OBJECT is a package's directory"},
            LIST_OPTIONS,
            {0},
        },
    .run = run,
};
