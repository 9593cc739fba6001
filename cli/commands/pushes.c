#include "cli/lists.h"

static int list_findings(Invocation *call, const char *push) {
    int64_t number;
    if (!str_to_int(push, &number) || number < 1)
        return cli_refuse(call, "'%s' is no push; write a number from the PUSH column of `custody pushes`",
                          push);
    return cli_print_list(call, LIST_FINDINGS, &(ListFilter){.push = push},
                          str_format(call->arena, "no finding is recorded for push %s", push));
}

static int run(Invocation *call) {
    if (call->args.len)
        return list_findings(call, call->args.items[0]);
    ListFilter filter = {
        .verdicts = *cli_option_all(call, "verdict"),
        .rule = cli_option(call, "rule"),
        .hide_imports = !cli_flag(call, "imported"),
    };
    if (filter.rule && str_index(filter.rule, rule_names) < 0)
        return cli_refuse(call, "--rule: '%s' is no rule; write %s", filter.rule,
                          str_alternatives(call->arena, rule_names));
    if (!cli_list_filter(call, &filter))
        return cli_failed(call);
    return cli_print_list(call, LIST_PUSHES, &filter, "nothing matches");
}

const Command pushes_command = {
    .name = "pushes",
    .summary = "show the verdicts, rejected and overridden ones too",
    .arguments = "[PUSH]",
    .max_args = 1,
    .description =
        "Lists each ref of each push with its verdict, and whether it landed, oldest first. With the "
        "number of a push, lists its findings. Times are UTC.",
    .example = "custody pushes --verdict overridden --since 2026-03\n"
               "custody pushes 42",
    .options =
        (const Option[]){
            {"verdict", "accepted|overridden|rejected", "only these verdicts; repeatable"},
            {"rule", "RULE", "only pushes with a finding of this rule"},
            {"imported", NULL, "also list the commits that `install` imported"},
            LIST_OPTIONS,
            {0},
        },
    .run = run,
};
