#include "base/vec.h"

void *vec_make_room(Arena *arena, void *items, size_t len, size_t more, size_t *cap, size_t size) {
    if (len + more <= *cap)
        return items;
    size_t larger = len < 2 ? 4 : len * 2;
    larger = larger < len + more ? len + more : larger;
    items = arena_grow(arena, items, len * size, larger * size);
    *cap = larger;
    return items;
}
