/* What the controllers of one cluster can look up while they render: sources, and the ConfigMaps and
 * Secrets that hold variables. Each reconciler's lookup_keys says which objects those are.
 *
 * They are themselves rendered, in any order, so a walk goes in passes. An index remembers what the
 * passes before found, and notices when an answer that it gave turns out to be wrong. */
#pragma once

#include "model/reconciler.h"

typedef struct {
    Arena *arena;
    Map known;     /* of Object, by key */
    bool borrowed; /* `known` is another index's too */
    Map unnamed;   /* of Object: those under INDEX_UNNAMED */

    /* Of the current pass. */
    bool knew_before; /* if not, all that it knows was learnt in this pass, and `learnt` is not kept */
    Map learnt, asked;
    Map memo; /* what reconcilers have worked out from it */
    bool stale;
} ObjectIndex;

/* The key of objects that are not looked up by name: those that a selector picks, and those that stand for
 * others whose names depend on the files. */
#define INDEX_UNNAMED "*"

/* "Kind/namespace/name". */
const char *index_key(Arena *arena, const char *kind, const char *namespace, const char *name);
const char *index_key_of(Arena *arena, Identity id);
/* The key that a map of kind, name and perhaps namespace names from within `namespace`. */
const char *index_reference(Arena *arena, const Node *reference, const char *namespace);
/* The keys under which an object can be looked up. */
Strings index_keys_for(Arena *arena, const Object *object);

void index_begin_pass(ObjectIndex *index);
/* Within a pass, the first object under a key wins. */
void index_learn(ObjectIndex *index, const Object *object);

/* NULL if no owner has rendered it. */
const Object *index_find(ObjectIndex *index, const char *key);
const Map *index_unnamed(ObjectIndex *index);

/* An index that knows the same, and may learn no more than the two functions below tell it. */
ObjectIndex *index_borrow(const ObjectIndex *index);
/* Makes such an index find `object` under all of its keys. */
void index_override(ObjectIndex *index, const Object *object);
void index_replace(ObjectIndex *index, const Object *old, const Object *new);
