/* What a command is, and what all commands share. Each file NAME.c in commands/ defines
 * `const Command NAME_command`, and the Makefile lists them for main. */
#pragma once

#include "base/buf.h"
#include "workspace/workspace.h"

enum { EXIT_DONE = 0, EXIT_REJECTED = 1, EXIT_CANNOT_RUN = 2 };

typedef struct {
    const char *name;  /* without the dashes */
    const char *value; /* its placeholder, or its choices as "text|json"; NULL for a flag */
    const char *help;
} Option;

typedef struct Command Command;

typedef struct {
    Arena *arena;
    const Command *command;
    Strings args;
    Map options; /* of Strings */
    Buf out;     /* written to stdout when the command returns */
    Error err;
} Invocation;

struct Command {
    const char *name;
    const char *summary;   /* one line, lower case */
    const char *arguments; /* for the usage line; may be NULL */
    size_t min_args, max_args;
    const char *description;
    const char *example;   /* one or more lines */
    const Option *options; /* its own, ending with a zeroed one; may be NULL */
    int (*run)(Invocation *call);
};

/* Returns an option's last value, or NULL. A value outside its choices never reaches the command. */
const char *cli_option(const Invocation *call, const char *name);
const Strings *cli_option_all(const Invocation *call, const char *name);
bool cli_flag(const Invocation *call, const char *name);
/* Returns the position of the value among the option's choices; the first is the default. */
int cli_choice(const Invocation *call, const char *name);

/* Returns the directory that -C names, as it is; without -C, the repository around the current directory,
 * as in git. */
const char *cli_directory(Invocation *call);
/* The value of --cluster as clusters are named, or NULL. */
const char *cli_cluster(Invocation *call);
/* Returns the workspace that -C and --root name; NULL with call->err set. */
Workspace *cli_workspace(Invocation *call);
/* Like cli_workspace, with the ledger open. */
Workspace *cli_guarded(Invocation *call, LedgerAccess access);

/* Prints call->err, and returns EXIT_CANNOT_RUN. */
int cli_failed(Invocation *call);
/* Prints a line to stderr, escaped, after "custody: ". cli_refuse returns EXIT_CANNOT_RUN. */
void cli_say(Invocation *call, const char *format, ...) PRINTF_LIKE(2, 3);
int cli_refuse(Invocation *call, const char *format, ...) PRINTF_LIKE(2, 3);
/* Writes call->out now. */
void cli_flush(Invocation *call);
/* Returns the name of the user who runs the command, for the ledger. */
const char *cli_user(Invocation *call);

#define ALL_OPTION                                                                                           \
    { "all", NULL, "do it for every repository below DIR" }

/* Runs `act` on the repository that -C names, or with --all on every one below it. One repository's
 * failure is reported and does not stop the others. Returns the exit status. */
int cli_each_repository(Invocation *call, WorkspaceOpener open,
                        bool (*act)(Invocation *call, Workspace *workspace));
