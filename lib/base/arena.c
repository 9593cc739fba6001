#include "base/arena.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/attempt.h"
#include "base/limits.h"

#if defined(__SANITIZE_ADDRESS__)
#define ONE_BLOCK_PER_OBJECT true
#elif defined(__has_feature)
#define ONE_BLOCK_PER_OBJECT __has_feature(address_sanitizer)
#else
#define ONE_BLOCK_PER_OBJECT false
#endif

enum {
    ALIGNMENT = 8,
    FIRST_BLOCK = 2 << 10,
    LARGEST_BLOCK = 256 << 10,
    /* Room past the limit, in which to report that it was passed. */
    RESERVE = 16 << 20,
    ORDINARY_GROWTH = 8,
    BYTES_PER_STEP = 8,
};

typedef struct Block {
    struct Block *next;
    size_t size;
} Block;

typedef struct Deferred {
    struct Deferred *next;
    void (*release)(void *);
    void *handle;
} Deferred;

struct Arena {
    char *next, *end; /* what is free in the current block */
    size_t block_size;
    Block *blocks;
    Deferred *deferred;
    const char *name;
    Arena *parent, *first_child, *older, *younger;
    Arena *bounded;     /* the bounded arena that this one is or lies in, or NULL */
    int64_t held_below; /* bytes in a bounded arena and its children */
};

static size_t bytes_in_use;
static int64_t bytes_unbounded;
static bool in_grace;

static void check_limit(const Arena *arena, size_t size) {
    size_t limit = (size_t)limits.memory;
    size_t used = bytes_in_use;
    if (used < limit / 2)
        in_grace = false;
    if (size <= limit && used + size <= limit + (in_grace ? RESERVE : 0))
        return;
    in_grace = true;
    abandon(ERROR_LIMIT, "the %s needs more than %zu MB of memory (limits.memory)", arena->name, limit >> 20);
}

/* Taking fresh memory a page at a time is a quarter of a large render's cost. So the heap grows in long
 * steps, and asks for huge pages. */
void arena_prefer_huge_pages(void) {
#if defined(__GLIBC__) && defined(MADV_HUGEPAGE)
    enum { HEAP_STEP = 32 << 20, HUGE_PAGE = 2 << 20 };
    static char *advised;
    if (ONE_BLOCK_PER_OBJECT)
        return;
    if (!advised) {
        mallopt(M_MMAP_THRESHOLD, HEAP_STEP);
        mallopt(M_TOP_PAD, HEAP_STEP);
        /* A block that is never touched takes the heap to the start of a huge page. */
        advised = sbrk(0);
        size_t rest = HUGE_PAGE - (uintptr_t)advised % HUGE_PAGE;
        static void *volatile padding;
        padding = malloc(mallinfo2().keepcost + rest);
        advised += padding ? rest : 0;
    }
    char *end = sbrk(0);
    if (end > advised)
        madvise(advised, (size_t)(end - advised), MADV_HUGEPAGE);
    advised = end;
#endif
}

static void check_bound(const Arena *bounded, size_t size) {
    int64_t wanted = bounded->held_below + (int64_t)size;
    attempt_steps(size / BYTES_PER_STEP);
    if (wanted > limits.expansion && wanted > ORDINARY_GROWTH * bytes_unbounded)
        abandon(ERROR_LIMIT, "the %s grows to more than %lld MB (limits.expansion)", bounded->name,
                (long long)limits.expansion >> 20);
}

static void account(const Arena *arena, int64_t change) {
    bytes_in_use += (size_t)change;
    *(arena->bounded ? &arena->bounded->held_below : &bytes_unbounded) += change;
}

static void *new_block(Arena *arena, size_t size) {
    check_limit(arena, size);
    if (arena->bounded)
        check_bound(arena->bounded, size);
    Block *block = malloc(sizeof *block + size);
    if (!block)
        abandon(ERROR_SYSTEM, "out of memory");
    if (size >= LARGEST_BLOCK)
        arena_prefer_huge_pages();
    *block = (Block){arena->blocks, sizeof *block + size};
    arena->blocks = block;
    account(arena, (int64_t)block->size);
    return block + 1;
}

static size_t aligned(size_t size) {
    return (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
}

static void *take(Arena *arena, size_t size) {
    if (ONE_BLOCK_PER_OBJECT || size > LARGEST_BLOCK / 4)
        return new_block(arena, size);
    size = aligned(size ? size : 1);
    if (!arena->next || (size_t)(arena->end - arena->next) < size) {
        while (arena->block_size < size)
            arena->block_size *= 2;
        arena->next = new_block(arena, arena->block_size);
        arena->end = arena->next + arena->block_size;
        if (arena->block_size < LARGEST_BLOCK)
            arena->block_size *= 2;
    }
    arena->next += size;
    return arena->next - size;
}

Arena *arena_new(Arena *parent, const char *name) {
    Arena *arena = malloc(sizeof *arena);
    if (!arena)
        abandon(ERROR_SYSTEM, "out of memory");
    *arena = (Arena){.block_size = FIRST_BLOCK, .name = name, .parent = parent};
    if (parent) {
        arena->bounded = parent->bounded;
        arena->older = parent->first_child;
        if (arena->older)
            arena->older->younger = arena;
        parent->first_child = arena;
    }
    return arena;
}

void arena_bound(Arena *arena) {
    arena->bounded = arena;
}

static void leave_parent(Arena *arena) {
    if (arena->older)
        arena->older->younger = arena->younger;
    if (arena->younger)
        arena->younger->older = arena->older;
    else
        arena->parent->first_child = arena->older;
}

static void destroy(Arena *arena) {
    for (Arena *child = arena->first_child, *older; child; child = older) {
        older = child->older;
        destroy(child);
    }
    for (const Deferred *deferred = arena->deferred; deferred; deferred = deferred->next)
        deferred->release(deferred->handle);
    for (Block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        account(arena, -(int64_t)block->size);
        free(block);
    }
    free(arena);
}

void arena_free(Arena *arena) {
    if (!arena)
        return;
    if (arena->parent)
        leave_parent(arena);
    destroy(arena);
}

void *arena_alloc(Arena *arena, size_t size) {
    return memset(take(arena, size), 0, size);
}

void *arena_array(Arena *arena, size_t count, size_t size) {
    size_t total;
    return arena_alloc(arena, __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total);
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
    return arena_grow(arena, (void *)data, size, size);
}

void *arena_grow(Arena *arena, void *block, size_t old_size, size_t new_size) {
    void *larger = take(arena, new_size);
    return old_size ? memcpy(larger, block, old_size) : larger;
}

void arena_defer(Arena *arena, void (*release)(void *), void *handle) {
    Deferred *deferred = take(arena, sizeof *deferred);
    *deferred = (Deferred){arena->deferred, release, handle};
    arena->deferred = deferred;
}

size_t arena_bytes_in_use(void) {
    return bytes_in_use;
}
