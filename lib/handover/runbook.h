/* The hand-over that an admin does by hand: suspend both owners, relabel the object, wait for the
 * commit that moves it, resume. Each step is in the ledger first, and every call can be repeated. */
#pragma once

#include "kube/flux.h"
#include "workspace/workspace.h"

typedef struct {
    Arena *arena;
    Workspace *workspace;
    Kube *kube;
    int64_t row; /* 0 until it is in the ledger */
    const char *cluster;
    Identity id;
    const char *uid;
    const char *from, *to;
    Strings held;   /* the owners that custody suspends, and so resumes; not those suspended already */
    bool releasing; /* the commit has arrived, and resuming has begun */
    bool aborting;
} Runbook;

typedef struct {
    const char *object;
    const char *to;       /* NULL finds only a hand-over in progress */
    const char *cluster;  /* may be NULL */
    const char *revision; /* that is deployed, as for workspace_fleet */
} RunbookRequest;

/* The object's hand-over in progress, or a new one that has been checked against git and the cluster,
 * permissions included. Nothing is changed. */
Runbook *runbook_open(Arena *arena, Workspace *workspace, RunbookRequest request, Error *err);

/* Whether another runbook in progress needs `owner` to stay suspended. */
bool runbook_shares(const Runbook *runbook, const char *owner);

/* Suspends and relabels. */
bool runbook_begin(Runbook *runbook, const char *user, Error *err);

/* Resumes the owners if Flux's source has the commit. Otherwise `*waits_for` is set to a sentence. */
bool runbook_try_finish(Runbook *runbook, const char **waits_for, Error *err);

/* Whether the move is still absent from `revision` and from Flux's source, so that going back is safe. */
bool runbook_may_abort(const Runbook *runbook, const char *revision, Error *err);
/* Restores the labels, and resumes. */
bool runbook_abort(Runbook *runbook, Error *err);
