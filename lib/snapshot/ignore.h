/* Ignore rules as source-controller reads them: gitignore's syntax, but each path is tested alone,
 * so "!" can bring back a file below an excluded directory. */
#pragma once

#include "snapshot/snapshot.h"

typedef struct {
    const char *text;
    Location at;        /* no file for one of Flux's defaults */
    const char *domain; /* the directory that it is relative to */
    Strings parts;
    const char *literal; /* text that every path it matches holds */
    bool negated, dir_only;
} IgnoreRule;

typedef VEC(IgnoreRule) IgnoreRules;

/* Appends a rule for each line of `text` that holds one. */
void ignore_add(Arena *arena, IgnoreRules *rules, const char *text, const char *domain, Location at);
bool is_ignore_file(const Entry *file);
/* The rules of every .sourceignore file in a tree. */
IgnoreRules ignore_files_read(Arena *arena, const Snapshot *tree);
/* What is in force for a source with these files and this spec.ignore, which may be NULL. */
IgnoreRules ignore_for_source(Arena *arena, const IgnoreRules *from_files, const Node *spec_ignore);
/* What `flux push artifact` leaves out. */
IgnoreRules ignore_for_oci_push(Arena *arena);

/* The rule that excludes `path`, or NULL. */
const IgnoreRule *ignore_match(const IgnoreRules *rules, const char *path, bool is_dir);
