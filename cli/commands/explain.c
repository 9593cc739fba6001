#include "base/embedded.h"
#include "cli/cli.h"
#include "config/policy.h"
#include "report/wrap.h"

static int list_rules(Invocation *call) {
    for (Rule rule = 0; rule < RULE_COUNT; rule++)
        wrap_add(&call->out, str_format(call->arena, "%-18s", rule_names[rule]), rule_summary(rule));
    return EXIT_DONE;
}

/* False if the config at hand has no check of that name. */
static bool print_check(Invocation *call, const char *name) {
    const Workspace *workspace = cli_workspace(call);
    const PolicyCheck *check = workspace ? config_check(call->arena, workspace->config, name) : NULL;
    if (check)
        buf_printf(&call->out,
                   "# %s\n\nOne of the server's own checks, at %s. This must be true:\n\n    %s\n\n"
                   "`custody explain check` says how checks work.\n",
                   name, location_format(call->arena, check->at),
                   str_replace(call->arena, str_trim(call->arena, check->expression), "\n", "\n    "));
    return check != NULL;
}

static int run(Invocation *call) {
    if (call->args.len == 0)
        return list_rules(call);
    const char *name = call->args.items[0];
    int rule = str_index(name, rule_names);
    if (rule < 0 && print_check(call, name))
        return EXIT_DONE;
    if (rule < 0)
        return cli_refuse(call, "'%s' is no rule; did you mean %s? `custody explain` lists them all", name,
                          str_nearest(name, rule_names));
    const char *path = str_format(call->arena, "docs/rules/%s.md", name);
    const char *page = embedded_text(path);
    if (!page)
        return cli_refuse(call, "this build lacks %s", path);
    buf_add_str(&call->out, page);
    return EXIT_DONE;
}

const Command explain_command = {
    .name = "explain",
    .summary = "print a rule's page, or list the rules",
    .arguments = "[RULE]",
    .max_args = 1,
    .description = "Says when the rule fires, why it matters, and how to make the change safely.",
    .example = "custody explain unsafe-move",
    .run = run,
};
