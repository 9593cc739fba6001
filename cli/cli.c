#include "cli/cli.h"

#include <errno.h>
#include <unistd.h>

#include "base/attempt.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "config/repositories.h"
#include "install/owner.h"
#include "workspace/pusher.h"

const char *cli_directory(Invocation *call) {
    const char *dir = cli_option(call, "C");
    return dir ? dir : repo_enclosing(call->arena, ".");
}

const char *cli_cluster(Invocation *call) {
    const char *name = cli_option(call, "cluster");
    if (!name || strstr(name, "//"))
        return name;
    return path_display(path_clean(call->arena, name));
}

Workspace *cli_workspace(Invocation *call) {
    Workspace *workspace = workspace_open(call->arena, cli_directory(call), &call->err);
    if (workspace)
        workspace->roots = *cli_option_all(call, "root");
    return workspace;
}

Workspace *cli_guarded(Invocation *call, LedgerAccess access) {
    Workspace *workspace = cli_workspace(call);
    return workspace && workspace_ledger(workspace, access, &call->err) ? workspace : NULL;
}

static void say(Invocation *call, const char *format, va_list args) PRINTF_LIKE(2, 0);
static void say(Invocation *call, const char *format, va_list args) {
    fprintf(stderr, "custody: %s\n", text_line(call->arena, str_vformat(call->arena, format, args)));
}

void cli_say(Invocation *call, const char *format, ...) {
    va_list args;
    va_start(args, format);
    say(call, format, args);
    va_end(args);
}

int cli_refuse(Invocation *call, const char *format, ...) {
    va_list args;
    va_start(args, format);
    say(call, format, args);
    va_end(args);
    return EXIT_CANNOT_RUN;
}

int cli_failed(Invocation *call) {
    return cli_refuse(call, "%s", error_format(&call->err));
}

void cli_flush(Invocation *call) {
    Bytes pending = buf_bytes(&call->out);
    bool written = file_write_all(STDOUT_FILENO, pending);
    buf_truncate(&call->out, 0);
    if (!written)
        abandon(ERROR_SYSTEM, "cannot write the output: %s", strerror(errno));
}

const char *cli_user(Invocation *call) {
    return local_user_name(call->arena);
}

int cli_each_repository(Invocation *call, WorkspaceOpener open,
                        bool (*act)(Invocation *call, Workspace *workspace)) {
    const char *top = cli_directory(call);
    Strings dirs = {0};
    if (cli_flag(call, "all"))
        dirs = repositories_under(call->arena, top);
    else
        vec_push(call->arena, &dirs, top);
    if (!dirs.len)
        return cli_refuse(call, "there is no git repository below %s", top);
    int status = EXIT_DONE;
    vec_each (dir, &dirs) {
        if (cli_flag(call, "all") && repository_is_wiki(dir))
            continue;
        Arena *arena = arena_new(call->arena, "repository");
        use_git_config_for(arena, dir);
        Workspace *workspace = open(arena, dir, &call->err);
        bool done = workspace && act(call, workspace);
        cli_flush(call);
        if (!done)
            status = cli_failed(call);
        arena_free(arena);
    }
    return status;
}
