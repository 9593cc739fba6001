/* Bringing what a repository held before the install into its ledger. Each function opens the
 * ledger for writing, may be killed and called again, and leaves refs alone that the ledger knows:
 * installing again does not accept what has reached them without the hook. */
#pragma once

#include <stdio.h>

#include "base/buf.h"
#include "model/rule.h"
#include "workspace/workspace.h"

/* A past commit that the hook would have refused, by its first error. */
typedef struct {
    const char *commit, *subject;
    const char *rule;
    const char *message;
    size_t errors;
} ImportRefusal;

/* What one call did. It lives in the workspace's arena. */
typedef struct {
    Strings branches; /* those that had something left to import */
    size_t commits, moves;
    size_t unreadable; /* commits that pass a limit: their changes count for the next one */
    size_t judged;     /* the newest commits, on which the rules were tried */
    VEC(ImportRefusal) refusals;
    bool audit; /* the policy's mode */
} ImportSummary;

/* Records each existing head and tag as accepted, and as landed at the time of its commit. Draws a bar on
 * `progress`, which may be NULL, if that is a terminal. */
bool import_baseline(Workspace *workspace, FILE *progress, Error *err);

/* The baseline, and then the changes of the deploy branches' first parents. */
bool import_history(Workspace *workspace, FILE *progress, ImportSummary *summary, Error *err);

/* Gives the ledger's clusters the names and roots that the config gives them now, if it has changed since
 * they were last compared, and joins the histories that format 1 split. For a workspace whose ledger is open
 * and confirmed; does nothing if that is read-only. */
bool import_cluster_names(Workspace *workspace, Error *err);

/* Prints nothing if nothing was imported. */
void import_summary_print(Buf *out, const ImportSummary *summary);
