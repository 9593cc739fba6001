/* Arenas: memory with a named lifetime (a push, a render, a mirror job), freed all at once.
 *
 * Allocation never returns NULL. When the process passes limits.memory, or malloc fails, the
 * work is abandoned (base/attempt.h). Under AddressSanitizer each object is its own malloc.
 * None of it is safe for threads: work that runs side by side is forked. */
#pragma once

#include <stddef.h>

typedef struct Arena Arena;

/* A child is freed with its parent, or earlier by arena_free. `parent` may be NULL. */
Arena *arena_new(Arena *parent, const char *name);
void arena_free(Arena *arena);

/* Limits a new arena, with its children, to limits.expansion or to a multiple of what the unbounded arenas
 * hold, whichever is more. So large input passes, and input that multiplies is stopped. The bounded
 * arenas' allocations count towards limits.steps. */
void arena_bound(Arena *arena);

/* Each returns zeroed memory, aligned for pointers and 64-bit numbers. */
void *arena_alloc(Arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_array(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *data, size_t size) __attribute__((returns_nonnull));

/* Returns a larger block that starts with the `old_size` bytes of `block`; the rest is not zeroed. */
void *arena_grow(Arena *arena, void *block, size_t old_size, size_t new_size)
    __attribute__((returns_nonnull));

/* Ties a library's handle to the arena: `release` runs when it is freed, last in first out. */
void arena_defer(Arena *arena, void (*release)(void *), void *handle);

/* For a process that is sure to take some megabytes. Any other gets huge pages once it takes a large block.
 */
void arena_prefer_huge_pages(void);

/* Returns the bytes that all arenas of the process hold. */
size_t arena_bytes_in_use(void);

#define NEW(arena, Type) ((Type *)arena_alloc((arena), sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_array((arena), (count), sizeof(Type)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
