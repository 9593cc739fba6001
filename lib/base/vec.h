/* Growable arrays in an arena. A zeroed one is empty. The macros evaluate `vec` more than once. */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "base/arena.h"

#define VEC(Type)                                                                                            \
    struct {                                                                                                 \
        Type *items;                                                                                         \
        size_t len, cap;                                                                                     \
    }

typedef VEC(const char *) Strings;

/* Returns storage for `len + more` items that holds the first `len`. `more` is at least 1. */
void *vec_make_room(Arena *arena, void *items, size_t len, size_t more, size_t *cap, size_t size)
    __attribute__((returns_nonnull));

/* Makes room in one step, as each step leaves the earlier storage behind in the arena. */
#define vec_reserve(arena, vec, more)                                                                        \
    ((vec)->items = vec_make_room((arena), (void *)(vec)->items, (vec)->len, (more), &(vec)->cap,            \
                                  sizeof *(vec)->items))

/* Appends an item, which may be a compound literal. */
#define vec_push(arena, vec, ...)                                                                            \
    do {                                                                                                     \
        __typeof__(*(vec)->items) pushed_ = __VA_ARGS__;                                                     \
        vec_reserve(arena, vec, 1);                                                                          \
        (vec)->items[(vec)->len++] = pushed_;                                                                \
    } while (0)

#define vec_append(arena, vec, more)                                                                         \
    do {                                                                                                     \
        for (size_t next_ = 0; next_ < (more)->len; next_++)                                                 \
            vec_push(arena, vec, (more)->items[next_]);                                                      \
    } while (0)

#define vec_remove(vec, index)                                                                               \
    memmove((vec)->items + (index), (vec)->items + (index) + 1,                                              \
            (--(vec)->len - (index)) * sizeof *(vec)->items)

#define vec_sort(vec, compare)                                                                               \
    ((vec)->len > 1 ? qsort((void *)(vec)->items, (vec)->len, sizeof *(vec)->items, compare) : (void)0)

/* Declares `item` as a copy of each element in turn. Elements may be pushed meanwhile, and
 * `break` and `continue` work as usual. */
#define vec_each(item, vec)                                                                                  \
    for (size_t item##_index = 0, item##_more = 1; item##_more && item##_index < (vec)->len; item##_index++) \
        for (__typeof__(*(vec)->items) item = (item##_more = 0, (vec)->items[item##_index]); !item##_more;   \
             item##_more = 1)

/* Declares `item` as a pointer to each element in turn. Nothing may be pushed meanwhile. */
#define vec_each_ref(item, vec)                                                                              \
    for (__typeof__(&*(vec)->items) item = (vec)->items; item && item < (vec)->items + (vec)->len; item++)
