/* Which functions kpt would run for a change, in which order, and on what. */
#pragma once

#include "kpt/package.h"

/* What one kpt command covers. */
typedef struct {
    const char *dir;
    Generation generation;
} KptUnit;

typedef VEC(KptUnit) KptUnits;

/* Returns the units that hold a changed file. For a file that is in no package and declares no function,
 * this costs one look-up in each directory above it. */
KptUnits units_touched(Arena *arena, const Snapshot *tree, const FileChanges *files);
/* Returns "kpt fn render DIR" or "kpt fn run DIR". */
const char *unit_command(Arena *arena, KptUnit unit);

typedef struct {
    const char *name;   /* the image, or what stands in its place */
    bool has_image;     /* if not, it names a program or a script, which never runs */
    const Node *config; /* may be NULL */
    const char *scope;  /* the directory whose objects it gets */
    const Node *selectors, *exclusions;
    bool validates;
    Location at;
} FunctionStep;

typedef VEC(FunctionStep) Pipeline;

/* Reads the steps of all the packages in the unit, as one list. Fails for a declaration that kpt would
 * refuse. `files` are the unit's. */
bool pipeline_read(Arena *arena, const Snapshot *tree, KptUnit unit, const Strings *files, Pipeline *pipeline,
                   Error *err);
bool step_selects(KptUnit unit, const FunctionStep *step, const Item *item);

/* Returns the object that a function's `configPath` names in the package at `dir`. */
const Node *config_at_path(Arena *arena, const Snapshot *tree, const char *dir, const Node *path, Error *err);
/* Returns the content of a function annotation: a map that says what to run. */
const Node *function_spec(Arena *arena, const Node *annotation, Error *err);
