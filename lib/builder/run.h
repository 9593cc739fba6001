/* One run of a build, or of a part of it (builder/parts.h), without any cache. */
#pragma once

#include "builder/builder.h"
#include "kustomize/parts.h"

/* An entry of a kustomization that only lists resources. */
typedef struct {
    KustomizeList list;
    const Node *entry;
} PartPlace;

typedef struct {
    const Inventory *inventory; /* not sealed */
    size_t kustomize_remarks;   /* so many of its remarks precede those of the substitution */
    KustomizeBoundary boundary;
} BuildPart;

/* Each makes its result in a child of `parent`. It may share objects with `earlier`, which may be NULL. */
const Inventory *build_run(Arena *parent, const BuildSpec *build, const Snapshot *files,
                           const Inventory *earlier);
const BuildPart *build_run_part(Arena *parent, const BuildSpec *build, const PartPlace *place,
                                const Snapshot *files, const Inventory *earlier);

/* The request for kustomize that builds just the entry. */
KustomizeRequest part_request(Arena *arena, const BuildSpec *build, const PartPlace *place,
                              const Snapshot *files);
/* The file or directory that the entry names. */
const char *part_path(Arena *arena, const PartPlace *place);
