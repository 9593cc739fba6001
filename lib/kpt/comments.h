/* Setter comments: those in the files, and those that functions have put there. */
#pragma once

#include "snapshot/snapshot.h"

typedef struct {
    Arena *arena;
    const Snapshot *tree;
    Map lines; /* of Strings, by file; none if the file has no setter */
    Map put;   /* by location: comments that functions have written */
} Comments;

/* Returns the pattern of the comment `# kpt-set: PATTERN` that ends a line; NULL if there is none. */
const char *comments_setter(Comments *comments, Location at);
void comments_put(Comments *comments, Location at, const char *comment);
