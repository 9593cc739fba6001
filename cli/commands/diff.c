#include "report/diff.h"
#include "base/text.h"
#include "cli/cli.h"

static int run(Invocation *call) {
    Workspace *workspace = cli_workspace(call);
    if (!workspace)
        return cli_failed(call);
    const char *range = call->args.len > 0 ? call->args.items[0] : "", *dots = strstr(range, "..");
    const char *old = str_or(dots ? str_copy_n(call->arena, range, dots - range) : range, "HEAD");
    const char *new = dots ? str_or(dots + 2, "HEAD") : cli_option(call, "rev");

    const Fleet *before = workspace_fleet(workspace, old, &call->err);
    const Snapshot *tree = before ? workspace_snapshot(workspace, new, &call->err) : NULL;
    if (!tree)
        return cli_failed(call);
    const Fleet *after = workspace_render(
        workspace, &(RenderRequest){.tree = tree, .roots = workspace->roots, .previous = before});
    const char *counts = diff_text(&call->out, before, after, text_wants_colour(stdout));
    cli_flush(call);
    Coverage coverage = fleet_coverage(after);
    cli_say(call, "%s; now %s", counts, coverage_format(call->arena, coverage));
    return coverage.owners_by_state[INVENTORY_FAILED] ? EXIT_REJECTED : EXIT_DONE;
}

const Command diff_command = {
    .name = "diff",
    .summary = "show how the rendered objects differ between two commits",
    .arguments = "[OLD..NEW]",
    .max_args = 1,
    .description =
        "Renders both commits and prints the differences by owner, with Secret values hidden. OLD alone is "
        "compared with the work tree, and is HEAD if left out. Exits with 1 if an owner does not build in "
        "NEW.",
    .example = "custody diff origin/main..HEAD",
    .options = (const Option[]){{0}},
    .run = run,
};
