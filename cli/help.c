#include "cli/help.h"

#include "cli/arguments.h"
#include "model/rule.h"
#include "report/wrap.h"

enum { OPTION_COLUMN = 24 };

static void add_options(Buf *out, const Option *options) {
    for (const Option *option = options; option && option->name; option++) {
        const char *form =
            str_format(out->arena, "  %s %s", option_spelling(out->arena, option), str_or(option->value, ""));
        bool fits = strlen(form) + 2 <= OPTION_COLUMN;
        if (!fits)
            buf_printf(out, "%s\n", form);
        wrap_add(out, str_format(out->arena, "%-*s", OPTION_COLUMN, fits ? form : ""), option->help);
    }
}

void help_overview(Buf *out, const Command *const *commands) {
    buf_add_str(out, "usage: custody COMMAND [OPTION...] [ARGUMENT...]\n       custody --version\n\n"
                     "Works out what Flux, Helm, kpt or Argo CD would do with a commit, and refuses\n"
                     "the pushes that would do harm. An owner is whatever applies Kubernetes objects:\n"
                     "a Kustomization, a HelmRelease, an Application. `man 7 custody-glossary` has\n"
                     "the other words.\n\nCommands:\n");
    for (; *commands; commands++)
        buf_printf(out, "  %-11s%s\n", (*commands)->name, (*commands)->summary);
    buf_add_str(out, "\nOptions of every command:\n");
    add_options(out, common_options);
    buf_add_str(
        out,
        "\nExit status: 0 if all is well, 1 if a push would be refused or something does\n"
        "not build, 2 if the command could not run.\n\n"
        "Example:\n  custody check --all\n  custody install -C /srv/git/fleet.git\n  custody check --help\n");
}

void help_command(Buf *out, const Command *command) {
    buf_printf(out, "usage: custody %s [OPTION...]%s%s\n\n", command->name, command->arguments ? " " : "",
               str_or(command->arguments, ""));
    wrap_add(out, "", command->description);
    buf_add_str(out, "\nOptions:\n");
    add_options(out, command->options);
    add_options(out, common_options);
    buf_printf(out, "\nExample:\n  %s\n",
               str_replace(out->arena, str_trim(out->arena, command->example), "\n", "\n  "));
}

static void offer(Buf *out, const char *typed, const char *word, const char *help) {
    if (str_starts(word, typed))
        buf_printf(out, "%s\t%s\n", word, help);
}

static void offer_options(Buf *out, const char *typed, const Option *options) {
    for (; options && options->name; options++)
        offer(out, typed, option_spelling(out->arena, options), options->help);
}

void completion_list(Buf *out, const Command *const *commands, char **words) {
    const Command *command = NULL;
    const Option *awaiting_value = NULL;
    const char *previous = NULL;
    for (; words[0] && words[1]; words++) {
        previous = *words;
        const Option *option = **words == '-' ? option_find(command, *words + strspn(*words, "-")) : NULL;
        for (size_t i = 0; commands[i] && !command && !awaiting_value; i++)
            command = str_eq(commands[i]->name, *words) ? commands[i] : NULL;
        awaiting_value = option && option->value ? option : NULL;
    }
    const char *typed = str_or(*words, "");
    if (awaiting_value) {
        for (const char *const *choice = option_choices(out->arena, awaiting_value); *choice; choice++)
            offer(out, typed, *choice, "");
    } else if (*typed == '-') {
        offer_options(out, typed, command ? command->options : NULL);
        offer_options(out, typed, common_options);
    } else if (!command) {
        for (; *commands; commands++)
            offer(out, typed, (*commands)->name, (*commands)->summary);
    } else if (str_eq(command->name, "charts") && str_eq(previous, "charts")) {
        offer(out, typed, "fetch", "fetch the charts that are allowed and missing");
        offer(out, typed, "add", "store an archive by hand");
    } else if (str_index(command->name, WORDS("explain", "allow")) >= 0) {
        for (Rule rule = 0; rule < RULE_COUNT; rule++)
            offer(out, typed, rule_names[rule], rule_summary(rule));
    }
}
