/* Building one entry of a kustomization's `resources` by itself.
 *
 * If a kustomization only lists resources, its result is that of its entries, one after the other, unless
 * they bear on each other. They do if two have an object of one id, if one refers to a name that the other
 * has changed, or if one brings settings for the whole build. So a part's build notes its boundary: the ids
 * and names that it offers, and those whose presence in another part would matter to it. */
#pragma once

#include "kustomize/kustomize.h"

struct KustomizeBoundary {
    Arena *arena;
    Strings offered, asked;
    bool affects_all; /* it has vars, field specs or schemas of its own */
    int64_t includes, objects, generated_bytes;
};

typedef VEC(const KustomizeBoundary *) KustomizeBoundaries;

/* Notes something that no other part may have too. */
void boundary_claim(KustomizeBoundary *boundary, const char *key);
/* Adds the parts' boundaries to `joined`. False if they bear on each other, or together pass a limit. */
bool boundaries_join(KustomizeBoundary *joined, const KustomizeBoundaries *parts);

/* A kustomization that only lists resources. */
typedef struct {
    const char *dir;
    int depth;
    const Nodes *entries;
} KustomizeList;

/* Returns a kustomization with that one entry, for KustomizeRequest.top. */
Node *kustomization_of_entry(Arena *arena, const Node *entry);

/* Whether the request's top is such a kustomization or, with `entry`, whether that entry of the top names one
 * in a directory below. `result` gets the remarks and inclusions that a build has by then. */
bool kustomize_open_list(Arena *arena, const KustomizeRequest *request, const Node *entry,
                         KustomizeList *list, KustomizeResult *result);
