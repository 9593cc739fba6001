#include "cli/each.h"

#include "config/repositories.h"
#include "install/owner.h"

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
        /* A forge keeps its wikis beside the repositories. */
        if (cli_flag(call, "all") && str_ends(dir, ".wiki.git"))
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
