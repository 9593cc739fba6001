#include "cli/completion.h"

#include "cli/arguments.h"
#include "model/rule.h"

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
    for (; words[0] && words[1]; words++) {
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
    } else if (str_index(command->name, WORDS("explain", "allow")) >= 0) {
        for (Rule rule = 0; rule < RULE_COUNT; rule++)
            offer(out, typed, rule_names[rule], rule_summary(rule));
    }
}
