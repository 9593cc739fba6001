/* Packages: directories with a Kptfile, and the objects in their files. */
#pragma once

#include "snapshot/snapshot.h"

#define KPTFILE "Kptfile"

typedef enum { GENERATION_UNKNOWN, GENERATION_V0, GENERATION_V1 } Generation;

/* Returns the file's first document that is not empty; NULL if `file` is NULL, is no file, or does not
 * parse. */
const Node *first_document(Arena *arena, const Entry *file);
/* Returns the first document of the Kptfile in `dir`, or NULL. */
const Node *package_kptfile(Arena *arena, const Snapshot *tree, const char *dir);
Generation kptfile_generation(const Node *kptfile);
/* Returns the directories with a Kptfile that hold `path`, nearest first. */
Strings packages_above(Arena *arena, const Snapshot *tree, const char *path);

/* Whether kpt of this generation reads a file of this name. */
bool package_reads(Generation generation, const char *name);
/* Returns the paths of all such files in `dir` and below, but for those that a .krmignore names. */
Strings package_files(Arena *arena, const Snapshot *tree, const char *dir, Generation generation);

/* One object of a package. */
typedef struct {
    Node *node;
    const char *path;      /* of its file, in the repository */
    size_t index;          /* in that file */
    const Node *committed; /* what it was before any function ran; NULL if one made it */
    bool unknown;          /* it is input to a function that could not run */
} Item;

typedef VEC(Item *) Items;

/* Lists copies of the objects in `files`. Documents that are no objects are left out. */
bool package_items(Arena *arena, const Snapshot *tree, const Strings *files, Items *items, Error *err);

bool is_local_config(const Node *object);
bool is_kptfile(const Node *object);
/* Returns the annotation that makes `object` a function's config under `kpt fn run`, or NULL. */
const Node *function_annotation(const Node *object);
/* Returns the documents of a file that have a function annotation, unless they are plugins of the
 * kustomization beside it. */
Nodes function_configs_in(Arena *arena, const Snapshot *tree, const char *path);
