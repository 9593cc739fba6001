/* Setter comments. The parser drops comments, so they are found again in the text of the file, by
 * the line that each node remembers. */
#pragma once

#include "snapshot/snapshot.h"

typedef struct {
    Arena *arena;
    const Snapshot *tree;
    Map lines; /* of Strings, by file; none if the file has no setter */
    Map put;   /* by location: comments that functions have written */
} Comments;

/* The pattern of the comment `# kpt-set: PATTERN` that ends a line; NULL if there is none. */
const char *comments_setter(Comments *comments, Location at);
void comments_put(Comments *comments, Location at, const char *comment);
