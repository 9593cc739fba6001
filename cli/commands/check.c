#include "base/text.h"
#include "cli/fleets.h"
#include "cli/range.h"
#include "push/judge.h"
#include "report/report.h"

enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_SARIF, FORMAT_MARKDOWN };

static int run(Invocation *call) {
    if (cli_flag(call, "all") && call->args.len)
        return cli_refuse(call, "--all looks at one commit; name it with --rev, not with a range");
    Workspace *workspace = cli_workspace(call);
    Range range;
    if (!workspace || !cli_range(call, workspace, &range))
        return cli_failed(call);
    const Verdict *verdict =
        judge_range_as(call->arena, workspace, cli_option(call, "pusher"),
                       cli_flag(call, "all") ? NULL : range.before, range.after, &call->err);
    /* With no base, a missing root is a finding. */
    if (!verdict || (verdict->base && verdict->plan &&
                     !cli_roots_exist(call, workspace, verdict->plan->before, verdict->plan->after)))
        return cli_failed(call);
    switch (cli_choice(call, "format")) {
    case FORMAT_JSON:
        report_json(&call->out, verdict);
        break;
    case FORMAT_SARIF:
        report_sarif(&call->out, verdict);
        break;
    case FORMAT_MARKDOWN:
        report_markdown(&call->out, verdict);
        break;
    default:
        report_text(
            &call->out, verdict,
            (TextStyle){.colour = text_wants_colour(stdout), .with_old_faults = cli_flag(call, "all")});
        if (verdict->plan && verdict->findings.len == 0)
            cli_say_if_empty(call, workspace, verdict->coverage);
    }
    return verdict->accepted ? EXIT_DONE : EXIT_REJECTED;
}

const Command check_command = {
    .name = "check",
    .summary = "say whether your work tree or some commits would do harm",
    .arguments = "[OLD..NEW]",
    .max_args = 1,
    .description = "Makes the checks that the hook makes on a push, as if the clusters ran OLD and you "
                   "pushed NEW. It needs no server and changes nothing. OLD...NEW starts at their merge "
                   "base. With no range, it compares the work tree with the branch's upstream, or with HEAD "
                   "if there is none. With --rev, or in a bare repository, it compares that commit with its "
                   "parent. Exits with 1 if the hook would refuse the push.",
    .example = "custody check\n"
               "custody check origin/main...HEAD --format markdown\n"
               "custody check --all --format json",
    .options =
        (const Option[]){{"all", NULL, "list every fault of one commit or the work tree, old ones too"},
                         {"pusher", "NAME", "judge as if this user pushed, for checks and allowances"},
                         {"format", "text|json|sarif|markdown", "how to print the verdict"},
                         {0}},
    .run = run,
};
