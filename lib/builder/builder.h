/* Rendering one owner: a pure function of a recipe and the files of an artifact. */
#pragma once

#include "builder/variables.h"

typedef struct {
    const char *path;           /* a directory of the artifact; for a plain owner, a file will do */
    const Node *spec;           /* of the Flux Kustomization; NULL for a plain owner */
    const Variables *variables; /* NULL without postBuild */
    bool merges_images;         /* as Flux 2.9 does; earlier ones replace an entry whole */
    Strings secrets; /* values from Secrets, in its variables or its spec: never to be shown or stored */
} Recipe;

/* Covers all of the recipe that can show in an inventory, source lines too. The spec's part
 * is apart, being costly and the same from one commit to the next. */
Digest recipe_digest(const Recipe *recipe, Digest spec);
Digest recipe_spec_digest(Arena *arena, const Node *spec);

/* The inventory, with the read set that it depends on, goes to a child of `parent`; the work is freed.
 * It shares objects with `earlier`, which may be NULL, where they are the same. */
const Inventory *recipe_render(Arena *parent, const Recipe *recipe, const Snapshot *artifact,
                               const Inventory *earlier);

/* Inventories of owners that never come to be rendered. */
const Inventory *inventory_foreign(Arena *arena, Location at, const char *subject, const char *reason);
const Inventory *inventory_failed(Arena *arena, const Error *failure);
