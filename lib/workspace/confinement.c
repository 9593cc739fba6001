#include "workspace/confinement.h"

#include <errno.h>
#include <limits.h>

#include "base/confine.h"
#include "base/launcher.h"
#include "base/path.h"
#include "charts/fetch.h"
#include "config/charts.h"
#include "kpt/program.h"
#include "workspace/pusher.h"

/* The repository itself, or a fleet that reads it: a tenant's push is rendered with that fleet's config. */
static const Workspace *configured_by(Arena *arena, const Workspace *own, const char *git_dir) {
    if (str_eq(git_dir, own->repo->git_dir))
        return own;
    vec_each (path, &own->config->read_by) {
        const Workspace *fleet = workspace_open_other(arena, path, &(Error){.arena = arena});
        if (fleet && str_eq(git_dir, fleet->repo->git_dir))
            return fleet;
    }
    return NULL;
}

static SandboxResult launch(Arena *arena, void *own, const LaunchRequest *request) {
    const Workspace *workspace = configured_by(arena, own, request->git_dir);
    if (!workspace)
        return (SandboxResult){SANDBOX_NOT_STARTED, .code = EPERM};
    if (request->what == LAUNCH_FETCHER)
        return charts_run_fetcher(arena, workspace->charts, request->input, request->wait);
    return program_run(arena, workspace->config->functions, request->image, request->input);
}

/* SQLite keeps its log beside the real file, if the ledger is a link. */
static void add_state(Arena *arena, Strings *dirs, const char *state_dir) {
    char ledger[PATH_MAX];
    strings_add(arena, dirs, state_dir);
    if (realpath(path_append(arena, state_dir, "ledger.db"), ledger))
        strings_add(arena, dirs, path_dir(arena, ledger));
}

/* Whoever reads a linked repository's ledger also settles its pending pushes. */
static void add_linked(Arena *arena, Strings *dirs, const char *repository) {
    add_state(arena, dirs, path_append(arena, repository, "custody"));
    add_state(arena, dirs, path_append(arena, repository, ".git/custody"));
}

static Strings writable_dirs(const Workspace *workspace) {
    Strings dirs = {0};
    add_state(workspace->arena, &dirs, workspace->state_dir);
    vec_each (fleet, &workspace->config->read_by)
        add_linked(workspace->arena, &dirs, fleet);
    vec_each (source, &workspace->config->sources)
        add_linked(workspace->arena, &dirs, source.path);
    return dirs;
}

bool workspace_confine(Workspace *workspace, bool fetches, Error *err) {
    const Config *config = workspace->config;
    if (!workspace->repo || !confine_is_wanted())
        return true;
    if ((config->functions || (fetches && config->charts->allow.len) || config->read_by.len) &&
        !launcher_start(workspace->arena, launch, workspace, err))
        return false;
    /* Looking up a user may take a socket, as it does with LDAP. */
    setenv(PUSHER_VARIABLE, pusher_name(workspace->arena), 1);
    setenv("SQLITE_TMPDIR", workspace->state_dir, 1);
    Strings dirs = writable_dirs(workspace);
    confine_writes(&dirs);
    confine_to_itself();
    return true;
}

void confinement_diagnose(Arena *arena, Diagnoses *diagnoses) {
    Examination exam = {arena, diagnoses, "confinement"};
    exam_note(&exam, HEALTH_OK, NULL, "the hook %s, and %s",
              confine_has_seccomp() ? "cannot open a socket or start a program"
                                    : "could open sockets, as seccomp is not available",
              confine_has_landlock() ? "writes only to custody's own state"
                                     : "could write what its user can, as Landlock is not available");
}
