#include "report/diff.h"
#include "base/text.h"
#include "cli/fleets.h"
#include "cli/range.h"
#include "git/tree.h"
#include "model/cluster_name.h"

static void print(Invocation *call, const FleetDiff *diff) {
    if (str_eq(cli_option(call, "format"), "markdown"))
        diff_markdown(&call->out, diff, cli_flag(call, "stat"), LONGEST_MARKDOWN);
    else if (cli_flag(call, "stat"))
        diff_stat(&call->out, diff);
    else
        diff_text(&call->out, diff, text_wants_colour(stdout));
    cli_flush(call);
}

static int run(Invocation *call) {
    Workspace *workspace = cli_workspace(call);
    Range range;
    if (!workspace || !cli_range(call, workspace, &range))
        return cli_failed(call);
    if (!workspace->repo)
        return cli_refuse(call, "%s is no git repository, so there is nothing to compare it with",
                          workspace->dir);
    const char *old = call->args.len ? range.before : repo_ref(call->arena, workspace->repo, "HEAD");
    const Snapshot *old_tree = snapshot_of_commit(workspace->store, workspace->repo, old, &call->err);
    const Snapshot *new_tree = old_tree ? workspace_snapshot(workspace, range.after, &call->err) : NULL;
    if (!new_tree)
        return cli_failed(call);
    const Fleet *before =
        workspace_render(workspace, &(RenderRequest){.tree = old_tree, .roots = workspace->roots});
    const Fleet *after = workspace_render(
        workspace, &(RenderRequest){.tree = new_tree, .roots = workspace->roots, .previous = before});
    if (!cli_roots_exist(call, workspace, before, after))
        return cli_failed(call);
    FleetDiff diff = diff_fleets(call->arena, before, after);
    Coverage coverage = fleet_coverage(after);
    if (cli_flag(call, "cluster")) {
        const char *name = cli_cluster_in(call, workspace, after, before);
        if (!name)
            return cli_failed(call);
        const Cluster *cluster = fleet_cluster(after, name);
        diff_keep_cluster(&diff, name);
        coverage =
            cluster ? fleet_coverage(fleet_with_one_cluster(call->arena, after, cluster)) : (Coverage){0};
    }
    print(call, &diff);
    cli_say(call, "%s; now %s", diff_counts(&diff), coverage_format(call->arena, coverage));
    return coverage.owners_by_state[INVENTORY_FAILED] ? EXIT_REJECTED : EXIT_DONE;
}

const Command diff_command = {
    .name = "diff",
    .summary = "show how the applied objects differ between two commits",
    .arguments = "[OLD..NEW]",
    .max_args = 1,
    .description =
        "Works out the objects that would be applied from each commit, and prints their differences by "
        "owner, with Secret values hidden. OLD...NEW "
        "starts at their merge base. OLD alone is "
        "compared with the work tree, and is HEAD if left out. Exits with 1 if an owner does not build in "
        "NEW.",
    .example = "custody diff origin/main...HEAD\n"
               "custody diff HEAD~5 --cluster prod --stat",
    .options = (const Option[]){{"cluster", "NAME", "only this cluster; a part of its name will do"},
                                {"stat", NULL, "list the objects, and only count their lines"},
                                {"format", "text|markdown",
                                 "how to print it; Markdown is folded, and fits in a comment"},
                                {0}},
    .run = run,
};
