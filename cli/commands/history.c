#include "base/path.h"
#include "cli/lists.h"

static int list_upstreams(Invocation *call) {
    for (const char *const *name = WORDS("change", "cluster", "owner", "namespace", "kind"); *name; name++)
        if (cli_option(call, *name))
            return cli_refuse(call, "--packages does not go with --%s", *name);
    ListFilter filter;
    if (!cli_list_filter(call, NULL, &filter))
        return cli_failed(call);
    filter.package = call->args.len ? path_display(path_clean(call->arena, call->args.items[0])) : NULL;
    return cli_print_list(call, LIST_UPSTREAMS, &filter, "no package with an upstream matches");
}

static const char *why_nothing(Invocation *call, const ListFilter *filter) {
    const char *name = filter->object.name;
    if (filter->changes.len && !cli_option(call, "change"))
        return "no move matches; `--change all` also lists what was created, updated and removed";
    if (filter->push || filter->commits.len)
        return "nothing matches; only a push that landed on a deploy branch has changes, and "
               "`custody pushes` shows which did";
    if (name && !filter->object.kind && !strpbrk(name, "*?["))
        return str_format(call->arena, "nothing matches; '*%s*' finds the names that hold that", name);
    return "nothing matches";
}

static int run(Invocation *call) {
    if (cli_flag(call, "packages"))
        return list_upstreams(call);
    ListFilter filter;
    if (!cli_list_filter(call, call->args.len ? call->args.items[0] : NULL, &filter))
        return cli_failed(call);
    return cli_print_list(call, LIST_CHANGES, &filter, why_nothing(call, &filter));
}

const Command history_command = {
    .name = "history",
    .summary = "show what happened to objects, when, and by whom",
    .arguments = "[OBJECT]",
    .max_args = 1,
    .description = "Lists the changes on the branches that clusters follow, oldest first. OBJECT is NAME or "
                   "KIND[.GROUP]/[NAMESPACE/]NAME, with the kind in any case, and each part may be a glob. "
                   "By default it lists only moves between owners. With a bare name, a glob, --push or "
                   "--commit, it lists all changes. Times are UTC.",
    .example = "custody history influxdb\n"
               "custody history --push 42 --cluster prod\n"
               "custody history --change removed --since \"2 weeks ago\" --format csv",
    .options =
        (const Option[]){
            {"change", CHANGE_CHOICES, "which changes to list; repeatable"},
            CLUSTER_OPTION,
            {"owner", "OWNER", "only from or to this owner, as [[KIND/]NAMESPACE/]NAME"},
            {"namespace", "NAMESPACE", "only objects in this namespace"},
            {"kind", "KIND", "only objects of this kind"},
            {"push", "N", "only what this push changed"},
            {"packages", NULL, "list the upstreams of kpt packages instead; OBJECT is a package's directory"},
            LIST_OPTIONS,
            {0},
        },
    .run = run,
};
