/* Which repositories the daemon serves. The list is made again at each poll, so a repository that is
 * installed, renamed or uninstalled needs no signal. */
#pragma once

#include "mirrord/schedule.h"

typedef struct {
    Arena *arena;
    Strings named; /* git directories; none means those that the server's config lists */
    WorkspaceOpener opener;
    int inotify;
    LogFormat log_format;

    Map moves; /* of paths, by a renamed repository's earlier path */
    Arena *told_arena;
    Map told;            /* the messages of the last refresh, which the next does not repeat */
    size_t skipped;      /* repositories that could not be served */
    Millis next_install; /* monotonic; after a failure it spaces the attempts */
} RepoListing;

/* Returns where a repository that was named by this path is now. */
const char *listing_follow(const RepoListing *listing, const char *dir);

/* Brings schedule->served up to date. A repository that cannot be served is logged and left out. One that
 * was never installed is logged too or, under daemon.guard_new, installed by a child process. */
void listing_refresh(RepoListing *listing, const Config *config, Schedule *schedule);
