#include "base/text.h"
#include "cli/lists.h"
#include "config/policy.h"

static void add_fact(Invocation *call, const char *label, const char *text) {
    if (text)
        buf_printf(&call->out, "  %-8s %s\n", label, text_line(call->arena, text));
}

static void print_facts(Invocation *call, const Table *table) {
    Arena *arena = call->arena;
#define CELL(name) table_cell(table, table->rows.items[0], name)
    buf_printf(&call->out, "push %s: %s", CELL("push"), CELL("verdict"));
    if (!str_eq(CELL("state"), "refused"))
        buf_printf(&call->out, ", %s", CELL("state"));
    buf_add_str(&call->out, "\n");
    add_fact(call, "time:", CELL("time"));
    add_fact(call, "ref:",
             str_format(arena, "%s (%s%s)", CELL("ref"), CELL("standing"),
                        str_eq(CELL("forced"), "1") ? ", forced" : ""));
    add_fact(call, "commit:",
             CELL("commit") ? str_format(arena, "%.10s %s", CELL("commit"), str_or(CELL("subject"), ""))
                            : "none, as the push deletes the ref");
    add_fact(call, "author:", CELL("author"));
    add_fact(call, "pusher:", CELL("pusher"));
    add_fact(call, "origin:", str_eq(CELL("origin"), "push") ? NULL : CELL("origin"));
#undef CELL
}

static bool print_section(Invocation *call, Ledger *ledger, ListKind kind, const ListFilter *filter,
                          const char *heading) {
    LedgerListing *listing = listing_new(call->arena, kind);
    if (!listing_add(listing, ledger, filter, NULL, &call->err))
        return false;
    if (listing_next(listing, call->arena)) {
        listing_rewind(listing);
        buf_printf(&call->out, "\n%s\n", heading);
        cli_print_listing(call, listing, TABLE_TEXT);
    }
    return true;
}

static bool show_push(Invocation *call, Workspace *workspace, const char *repository, void *context) {
    ListFilter filter = *(const ListFilter *)context;
    Ledger *ledger = cli_current_ledger(call, workspace);
    Table push;
    if (!ledger || !filter_resolve(call->arena, workspace, &filter, &call->err) ||
        !ledger_list(call->arena, ledger, LIST_PUSHES, &filter, &push, &call->err))
        return false;
    if (repository)
        buf_printf(&call->out, "== %s\n", text_line(call->arena, repository));
    if (!push.rows.len) {
        cli_flush(call);
        cli_say(call, "no push %s is recorded, or the filters leave it out", filter.push);
        return true;
    }
    print_facts(call, &push);
    return print_section(call, ledger, LIST_FINDINGS, &filter, "Findings") &&
           print_section(call, ledger, LIST_ALLOWANCES, &filter, "Allowances") &&
           print_section(call, ledger, LIST_UNSEEN, &filter, "Not checked") &&
           print_section(call, ledger, LIST_CHANGES, &filter, "Changes");
}

/* Over all repositories, a check may be in any one's config. */
static bool is_rule(Invocation *call, const char *name) {
    if (words_contain(rule_names, name) || cli_flag(call, "all-repositories"))
        return true;
    const Workspace *workspace = cli_workspace(call);
    return !workspace || config_has_rule(call->arena, workspace->config, name, &call->err);
}

static int run(Invocation *call) {
    ListFilter filter;
    if (!cli_list_filter(call, NULL, &filter))
        return cli_failed(call);
    if (filter.rule && !is_rule(call, filter.rule))
        return cli_refuse(call, "--rule: '%s' is no rule; write a check's name, or %s", filter.rule,
                          str_alternatives(call->arena, rule_names));
    if (!call->args.len)
        return cli_print_list(call, LIST_PUSHES, &filter, "nothing matches");
    int64_t number;
    filter.push = call->args.items[0];
    filter.hide_imports = false;
    filter.changes = (Strings){0};
    if (!str_to_int(filter.push, &number) || number < 1)
        return cli_refuse(call, "'%s' is no push; write a number from the PUSH column of `custody pushes`",
                          filter.push);
    if (cli_choice(call, "format") != TABLE_TEXT)
        return cli_print_list(call, LIST_FINDINGS, &filter, "");
    return cli_each_workspace(call, show_push, &filter) ? EXIT_DONE : EXIT_CANNOT_RUN;
}

const Command pushes_command = {
    .name = "pushes",
    .summary = "list the pushes, and whether each was accepted or refused",
    .arguments = "[PUSH]",
    .max_args = 1,
    .description =
        "Lists each ref of each push with its verdict, and whether it landed, oldest first. With the "
        "number of a push, shows its findings, allowances and changes, and what was not checked. As JSON or "
        "CSV, it shows only the findings of that push, and `custody history --push` has the changes. Times "
        "are UTC.",
    .example = "custody pushes --verdict overridden --since 2026-03\n"
               "custody pushes 42",
    .options =
        (const Option[]){
            {"verdict", VERDICT_CHOICES, "only these verdicts; repeatable"},
            {"rule", "RULE", "only pushes with a finding of this rule"},
            CLUSTER_OPTION,
            {"imported", NULL, "also list the commits that `install` imported"},
            LIST_OPTIONS,
            {0},
        },
    .run = run,
};
