#include "cli/arguments.h"

const Option common_options[] = {
    {"C", "DIR",
     "the repository, bare or not, or a plain directory (default: the repository that you are in)"},
    {"rev", "REV", "the commit to read (default: the work tree, else HEAD)"},
    {"root", "PATH", "the path of a cluster's root, in place of those that custody finds; repeatable"},
    {"help", NULL, "show this help"},
    {0},
};

static const Option *find_in(const Option *options, const char *name) {
    for (; options && options->name; options++)
        if (str_eq(options->name, name))
            return options;
    return NULL;
}

const Option *option_find(const Command *command, const char *name) {
    const Option *own = command ? find_in(command->options, name) : NULL;
    return own ? own : find_in(common_options, name);
}

const char *option_spelling(Arena *arena, const Option *option) {
    return str_format(arena, "%s%s", option->name[1] ? "--" : "-", option->name);
}

static bool fail_unknown(Invocation *call, const char *word, const char *name) {
    Strings names = {0};
    for (const Option *option = call->command ? call->command->options : NULL; option && option->name;
         option++)
        vec_push(call->arena, &names, option->name);
    for (const Option *option = common_options + 1; option->name; option++)
        vec_push(call->arena, &names, option->name);
    vec_push(call->arena, &names, NULL);
    const char *meant = str_meant(str_copy_n(call->arena, name, strcspn(name, "=")), names.items);
    return meant ? fail(&call->err, "unknown option %s; did you mean --%s?", word, meant)
                 : fail(&call->err, "unknown option %s", word);
}

const char *const *option_choices(Arena *arena, const Option *option) {
    Strings choices =
        option->value && strchr(option->value, '|') ? str_split(arena, option->value, '|') : (Strings){0};
    vec_push(arena, &choices, NULL);
    return choices.items;
}

static bool take_option(Invocation *call, char ***words) {
    const char *word = *(*words)++;
    bool is_long = word[1] == '-';
    const char *start = word + 1 + is_long, *end = is_long ? strchrnul(start, '=') : start + 1;
    const char *name = str_eq(word, "-h") ? "help" : str_copy_n(call->arena, start, (size_t)(end - start));
    const char *value = *end ? end + is_long : NULL;
    const Option *option = option_find(call->command, name);
    if (!option)
        return fail_unknown(call, word, start);
    if (!option->value && value)
        return fail(&call->err, "--%s takes no value", name);
    if (option->value && !value && !(value = *(*words)++))
        return fail(&call->err, "%s needs a value: %s", word, option->value);
    const char *const *choices = option_choices(call->arena, option);
    if (choices[0] && str_index(value, choices) < 0)
        return fail(&call->err, "--%s must be %s, not '%s'", name, str_alternatives(call->arena, choices),
                    value);
    map_add(call->arena, &call->options, option->name, NEW(call->arena, Strings));
    Strings *values = map_get(&call->options, option->name);
    vec_push(call->arena, values, str_or(value, ""));
    return true;
}

char **arguments_read(Invocation *call, char **words) {
    for (bool options_ended = false; *words;) {
        bool is_option = !options_ended && words[0][0] == '-' && words[0][1];
        if (!call->command && (!is_option || str_eq(*words, "--version")))
            break;
        if (!is_option) {
            vec_push(call->arena, &call->args, *words++);
        } else if (str_eq(*words, "--")) {
            options_ended = true;
            words++;
        } else if (!take_option(call, &words)) {
            return NULL;
        }
    }
    return words;
}

bool arguments_complete(Invocation *call) {
    const Command *command = call->command;
    if (call->args.len > command->max_args)
        return fail(&call->err, "unexpected argument '%s'; %s takes %s", call->args.items[command->max_args],
                    command->name, str_or(command->arguments, "only options"));
    return call->args.len >= command->min_args ||
           fail(&call->err, "%s needs %s", command->name, command->arguments);
}

const Strings *cli_option_all(const Invocation *call, const char *name) {
    static const Strings none;
    const Strings *values = map_get(&call->options, name);
    return values ? values : &none;
}

const char *cli_option(const Invocation *call, const char *name) {
    const Strings *values = cli_option_all(call, name);
    return values->len ? values->items[values->len - 1] : NULL;
}

bool cli_flag(const Invocation *call, const char *name) {
    return map_has(&call->options, name);
}

int cli_choice(const Invocation *call, const char *name) {
    const char *value = cli_option(call, name);
    return value ? str_index(value, option_choices(call->arena, option_find(call->command, name))) : 0;
}
