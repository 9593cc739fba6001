/* The limits on what pushed content may cost. The config's `limits` key sets them for the
 * process before any work starts; docs/limits.md states them. */
#pragma once

#include <stdint.h>

typedef struct {
    int64_t file_size;     /* bytes in a file that is read */
    int64_t push_size;     /* bytes in the YAML files that a push adds or changes */
    int64_t files;         /* files and directories in one snapshot */
    int64_t nesting;       /* levels of YAML, or of directories */
    int64_t nodes;         /* values in one file */
    int64_t alias_nodes;   /* nodes that aliases add to one file */
    int64_t objects;       /* objects in one snapshot's inventories */
    int64_t include_depth; /* kustomizations within kustomizations, and owners within owners */
    int64_t includes;      /* files and directories that one render includes */
    int64_t regex_steps;   /* steps of pattern matching, beyond linear work */
    int64_t steps;         /* steps of any work, beyond linear work */
    int64_t refs;          /* refs in one push */
    int64_t expansion;     /* bytes in a render that outgrows its input */
    int64_t memory;        /* bytes in all arenas */
    int64_t seconds;       /* time to judge one push */
} Limits;

extern Limits limits;
extern const Limits default_limits;
