/* Why a file that no owner reads reaches no cluster, and what to add. */
#pragma once

#include "why/readers.h"

typedef enum {
    NOT_APPLIED_FAULT,    /* nothing applies it, and nothing says that this is meant */
    NOT_APPLIED_INTENDED, /* it is ignored, or listed as never applied */
    NOT_APPLIED_UNKNOWN,  /* an owner that cannot be seen whole might apply it */
} NotAppliedKind;

typedef struct {
    NotAppliedKind kind;
    const char *key; /* the same for files that one fix would bring in */
    const char *why; /* full sentences */
    const char *fix; /* one lower-case sentence, or NULL */
    Strings fix_lines;
    /* It looks switched off: its Flux Kustomization is in git but not listed, or its entry is a comment. */
    bool switched_off;
} NotAppliedReason;

typedef struct {
    FileReaders *files;
    IgnoreRules unapplied;
    VEC(IgnoreRules) sources; /* the rules of each root's source */
    const Cluster *lagging;   /* one whose root builds another commit, or NULL */
    Map artifact_dirs;        /* the directories from which the roots' artifacts are made */
    Map included;             /* of sets of paths, by overlay directory; filled on demand */
    Map templated;            /* the fixed starts of the paths in ResourceSets' templates */
    Map definers;             /* of lists of unread Flux Kustomizations, by directory; filled on demand */
} NotAppliedSearch;

NotAppliedSearch not_applied_prepare(FileReaders *files);
NotAppliedReason not_applied_explain(NotAppliedSearch *search, const char *path);
/* The tool that a file would have to reach: the one that runs every cluster, or else Flux. */
const char *not_applied_tool(const Fleet *fleet);
