/* One line of accepted commits, and the points on it that a mirror has lately shown to Flux.
 *
 * A branch is a line. So are all the tags that clusters follow, together: Flux goes from one to
 * the next as it does along a branch, and may skip some. */
#pragma once

#include "mirror/state.h"

/* A commit that Flux may still be running. */
typedef struct {
    const char *id;
    bool landed;  /* whether it is on the line itself; else it was made on the mirror, or long ago */
    size_t next;  /* the first landing that it does not include */
    Millis until; /* when what replaced it is settled; 0 for the one that the mirror shows now */
} Running;

typedef struct {
    const char *ref;      /* the name under which any two of its commits are planned */
    Landings landings;    /* oldest first */
    size_t tip;           /* of the ref in question */
    VEC(Running) running; /* oldest first */
} Timeline;

bool timeline_read(Arena *arena, Workspace *workspace, const MirrorConfig *mirror, const Landing *tip,
                   Timeline *timeline, Error *err);

/* For a branch that the daemon has yet to look for: as if it had got each push before `tip` at once. */
bool timeline_presume(Arena *arena, const Workspace *workspace, const Landing *tip, Timeline *timeline,
                      Error *err);

/* Whether `descendant` includes `ancestor`. Either may be an annotated tag, or absent here. */
bool history_includes(const Repo *repo, const char *descendant, const char *ancestor);
/* Whether it leads to a commit that is here. */
bool history_has(const Repo *repo, const char *id);
