/* custody: the command line. */
#include "base/attempt.h"
#include "cli/arguments.h"
#include "cli/help.h"

#define X(name) extern const Command name##_command;
#include "commands.inc"
#undef X

static const Command *const commands[] = {
#define X(name) &name##_command,
#include "commands.inc" /* NOLINT(readability-duplicate-include) */
#undef X
    NULL,
};

typedef struct {
    Invocation call;
    char **words;
    int status;
} CommandRun;

static bool choose_command(Invocation *call, const char *name) {
    const char *names[COUNT_OF(commands)] = {0};
    for (size_t i = 0; commands[i]; i++)
        names[i] = commands[i]->name;
    int index = str_index(name, names);
    if (index >= 0) {
        call->command = commands[index];
        return true;
    }
    const char *meant = str_meant(name, names);
    return meant ? fail(&call->err, "unknown command '%s'; did you mean '%s'?", name, meant)
                 : fail(&call->err, "unknown command '%s'", name);
}

static int misused(Invocation *call) {
    return cli_refuse(call, "%s (see custody %s%s--help)", call->err.message,
                      call->command ? call->command->name : "", call->command ? " " : "");
}

static int dispatch(Invocation *call, char **words) {
    if (str_eq(*words, "--complete")) {
        completion_list(&call->out, commands, words + 1);
        return EXIT_DONE;
    }
    if (!(words = arguments_read(call, words)))
        return misused(call);
    if (str_eq(*words, "--version") || str_eq(*words, "version")) {
        buf_add_str(&call->out, "custody " CUSTODY_VERSION "\n");
        return EXIT_DONE;
    }
    bool asks_help = str_eq(*words, "help");
    words += asks_help;
    if (*words && (!choose_command(call, *words) || !arguments_read(call, words + 1)))
        return misused(call);
    asks_help |= cli_flag(call, "help");
    if (!call->command) {
        help_overview(&call->out, commands);
        return asks_help ? EXIT_DONE : EXIT_CANNOT_RUN;
    }
    if (asks_help) {
        help_command(&call->out, call->command);
        return EXIT_DONE;
    }
    return arguments_complete(call) ? call->command->run(call) : misused(call);
}

static void run_and_print(void *context) {
    CommandRun *run = context;
    run->status = dispatch(&run->call, run->words);
    cli_flush(&run->call);
}

int main(int argc, char **argv) {
    Arena *arena = arena_new(NULL, "command");
    CommandRun run = {
        {.arena = arena, .out = buf_new(arena), .err = error_in(arena)}, argv + (argc > 0), EXIT_DONE};
    if (!attempt(run_and_print, &run, &run.call.err)) {
        cli_failed(&run.call);
        run.status = run.call.err.kind == ERROR_SYSTEM ? EXIT_CANNOT_RUN : EXIT_REJECTED;
    }
    arena_free(arena);
    return run.status;
}
