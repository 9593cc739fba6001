/* What the commands that read the ledger share: their options, and one repository or all. */
#pragma once

#include "cli/cli.h"
#include "query/filter.h"
#include "report/table.h"

// clang-format off
#define FORMAT_OPTION {"format", TABLE_FORMATS, "how to print it"}
#define ALL_REPOSITORIES_OPTION {"all-repositories", NULL, "ask every repository that the server's config lists"}
#define LIST_OPTIONS \
    {"pusher", "NAME", "only what this person pushed; for imported commits, the author's name or address"}, \
    {"ref", "REF", "only on this branch or tag"}, \
    {"commit", "REV", "only the pushes of this commit, and the one that brought it to a deploy branch"}, \
    {"since", "DATE", "from this time on: 2026-03-01, yesterday, \"2 weeks ago\""}, \
    {"until", "DATE", "up to and including this time"}, \
    {"limit", "N", "only the N newest"}, \
    ALL_REPOSITORIES_OPTION, \
    FORMAT_OPTION
#define CLUSTER_OPTION {"cluster", "NAME", "only in this cluster; a part of its name, or an earlier name, will do"}
// clang-format on

/* Reads the filter from the command's options. `object` may be NULL. */
bool cli_list_filter(Invocation *call, const char *object, ListFilter *filter);

bool cli_has_ledger(const Workspace *workspace);
/* Records which pushes have landed in the workspace's open ledger. Says so, and returns false, if it cannot.
 */
bool cli_confirm_landings(Invocation *call, Workspace *workspace);
/* Opens the ledger to read, with its landings and its clusters' names up to date. */
Ledger *cli_current_ledger(Invocation *call, Workspace *workspace);
/* Returns the value of --cluster, or NULL. Where there is a ledger, an earlier name becomes the current one.
 */
const char *cli_current_cluster(Invocation *call, Workspace *workspace);

/* Visits the workspace of -C, with a NULL `name`, or each of --all-repositories. A visit that fails
 * sets call->err, which is printed; the others still happen. Returns whether all succeeded. */
bool cli_each_workspace(Invocation *call,
                        bool (*visit)(Invocation *call, Workspace *workspace, const char *name,
                                      void *context),
                        void *context);

/* Prints the list in the format asked for, and returns the exit status. An empty one is explained
 * to a person, by `nothing` and by what the filter could have been. */
int cli_print_list(Invocation *call, ListKind kind, const ListFilter *filter, const char *nothing);
/* Prints the rows as they are read, and returns how many there were. */
size_t cli_print_listing(Invocation *call, LedgerListing *listing, TableFormat format);
