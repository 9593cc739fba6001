/* An inventory as the planner searches it, and what an object's absence from it proves. */
#pragma once

#include "model/fleet.h"

typedef struct InventoryView InventoryView;

struct InventoryView {
    Arena *arena;
    const Inventory *inventory; /* NULL if there is none, or it is unknown */
    Map by_key;                 /* filled by the first search */

    /* What is new in it since the view that it was last compared with. */
    const InventoryView *compared_with;
    bool hides_more;
    Objects named, unnamed; /* new objects whose names git knows, and does not know */
};

static inline InventoryView view_of(Arena *arena, const Inventory *inventory) {
    return (InventoryView){.arena = arena, .inventory = inventory};
}

const Object *view_find(InventoryView *view, const char *key);
/* Whether a reconcile gets as far as pruning with it. */
bool view_builds(const InventoryView *view);
/* Whether `view` lacks `object`, which `earlier` had, and could have shown it. */
bool view_lacks(InventoryView *view, InventoryView *earlier, const Object *object);
/* Whether an object of `other` may be among those that a template of `view` gives unseen. A template that
 * hides objects in both is taken to hide only its own. */
bool view_may_hide(const InventoryView *view, const InventoryView *other, const Object *object);
