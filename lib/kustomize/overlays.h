/* What kustomization files refer to, read from their text without building anything. */
#pragma once

#include "kustomize/kustomize.h"

typedef struct {
    const char *dir;
    Strings included; /* the paths of resources, bases and components */
    Strings used;     /* those of patches, generator inputs and the like */
    bool component;
} Overlay;

typedef struct {
    Arena *arena;
    const Snapshot *files;
    Map by_dir; /* of Overlay, as they are asked for */
} Overlays;

/* Returns the path of the first file in `dir` that has one of the NULL-terminated names, or NULL. */
const char *first_file_named(Arena *arena, const Snapshot *files, const char *dir, const char *const *names);
/* Returns the path of the kustomization file in `dir`, or NULL. */
const char *kustomization_file_in(Arena *arena, const Snapshot *files, const char *dir);

/* Returns what `file`, the kustomization file of `dir`, refers to. One that does not parse refers to
 * nothing. */
const Overlay *overlay_read(const char *dir, const Entry *file);
/* Returns what the kustomization file of `dir` refers to, or NULL if there is no such file. */
const Overlay *overlays_at(Overlays *overlays, const char *dir);
/* Adds `path` and all that it includes or uses, at any depth, to the keys of `reached`. */
void overlays_reach(Overlays *overlays, const char *path, Map *reached);
