/* A repository or plain directory opened for work, with its config, renderer and ledger. Every
 * program starts here. */
#pragma once

#include "ledger/ledger.h"
#include "render/render.h"

typedef struct Tenancy Tenancy; /* workspace/tenancy.h */

typedef struct {
    Arena *arena;
    const char *dir;
    Repo *repo;            /* NULL for a plain directory */
    const char *state_dir; /* $GIT_DIR/custody; NULL for a plain directory */
    const Config *config;
    Strings roots;    /* from --root */
    Arena *renders;   /* holds the store, and any that were set aside */
    Cache *cache;     /* NULL if the repository is not guarded, or with CUSTODY_CACHE=off */
    ChartSet *charts; /* outlives the renders */
    Store *store;
    Renderer *renderer;
    unsigned generation; /* counts the stores that it has had */
    Tenancy *tenancy;
    Ledger *ledger; /* NULL until workspace_ledger */
    Map last_runs;  /* for timeline/last_run.h */
} Workspace;

/* Also applies the config's limits to the process. */
Workspace *workspace_open(Arena *arena, const char *dir, Error *err);
/* Only the repository and its state directory, for what must work while the config is broken. */
Workspace *workspace_open_unconfigured(Arena *arena, const char *dir, Error *err);
/* Another repository of the server, with its config. It renders nothing, and sets no limits. */
Workspace *workspace_open_other(Arena *arena, const char *dir, Error *err);

typedef Workspace *(*WorkspaceOpener)(Arena *arena, const char *dir, Error *err);

/* Fails, naming `custody install`, if this is no guarded repository. */
Ledger *workspace_ledger(Workspace *workspace, LedgerAccess access, Error *err);
/* The path of a file in the state directory. */
const char *workspace_state_file(const Workspace *workspace, const char *name);

/* `rev` NULL: the work tree or plain directory, else HEAD. */
const Snapshot *workspace_snapshot(Workspace *workspace, const char *rev, Error *err);
/* The repository's clusters, with those of the fleets that read it. With no tree, the repository is empty. */
const Fleet *workspace_render(Workspace *workspace, const RenderRequest *request);
const Fleet *workspace_fleet(Workspace *workspace, const char *rev, Error *err);

/* Frees every snapshot and fleet, for long walks through history. */
void workspace_forget(Workspace *workspace);
/* After an abandoned attempt: starts a new store and renderer, but keeps finished fleets valid. */
void workspace_recover(Workspace *workspace);

/* The branches that are enforced whatever sources follow: the configured ones, else HEAD's.
 * While that is unborn, as after `git init --bare` with another default, also main and master. */
Strings workspace_main_branches(const Workspace *workspace);
