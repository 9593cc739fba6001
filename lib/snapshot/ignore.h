/* Ignore rules as source-controller reads them: gitignore's syntax, but each path is tested alone,
 * so "!" can bring back a file below an excluded directory. */
#pragma once

#include "snapshot/snapshot.h"

typedef struct {
    const char *text;
    Location at;        /* no file for one of Flux's defaults */
    const char *domain; /* the directory that it is relative to */
    Strings parts;
    const char *literal; /* text that every matching path contains */
    bool negated, dir_only;
} IgnoreRule;

typedef VEC(IgnoreRule) IgnoreRules;

/* Appends a rule for each line of `text` that holds one. */
void ignore_add(Arena *arena, IgnoreRules *rules, const char *text, const char *domain, Location at);
bool is_ignore_file(const Entry *file);
/* Returns the rules of every .sourceignore file in a tree. */
IgnoreRules ignore_files_read(Arena *arena, const Snapshot *tree);
/* Returns the rules of a source, from its ignore files and its spec.ignore, which may be NULL. */
IgnoreRules ignore_for_source(Arena *arena, const IgnoreRules *from_files, const Node *spec_ignore);
/* Returns the rules for what `flux push artifact` leaves out. */
IgnoreRules ignore_for_oci_push(Arena *arena);

/* Returns the rule that excludes `path`, or NULL. */
const IgnoreRule *ignore_match(const IgnoreRules *rules, const char *path, bool is_dir);
