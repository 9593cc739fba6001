/* A hash map from strings to pointers that keeps the order of insertion. A zeroed one is empty.
 * Keys are borrowed. Iterate with vec_each(entry, &map). */
#pragma once

#include "base/str.h"

typedef struct {
    const char *key;
    void *value;
    uint64_t hash;
} MapEntry;

typedef struct {
    MapEntry *items;
    size_t len, cap;
    uint32_t *slots;
    size_t slot_count;
} Map;

/* Returns the key's value, or NULL if the key is absent. */
void *map_get(const Map *map, const char *key);
bool map_has(const Map *map, const char *key);
void map_put(Arena *arena, Map *map, const char *key, const void *value);
/* Puts the value only if the key is absent, and returns whether it was. */
bool map_add(Arena *arena, Map *map, const char *key, const void *value);
/* Returns a copy that may be changed. It borrows the same keys. */
Map map_copy(Arena *arena, const Map *map);
/* Returns the key's value. An absent key first gets `size` zeroed bytes. */
void *map_ensure(Arena *arena, Map *map, const char *key, size_t size);
#define MAP_ENSURE(arena, map, key, Type) ((Type *)map_ensure((arena), (map), (key), sizeof(Type)))

/* A map whose keys are addresses, NULL included. Its functions work as those above do. */
typedef struct {
    Map entries;
} PointerMap;

void *pointer_map_get(const PointerMap *map, const void *key);
void pointer_map_put(Arena *arena, PointerMap *map, const void *key, const void *value);
bool pointer_map_add(Arena *arena, PointerMap *map, const void *key, const void *value);
void *pointer_map_ensure(Arena *arena, PointerMap *map, const void *key, size_t size);
#define POINTER_MAP_ENSURE(arena, map, key, Type)                                                            \
    ((Type *)pointer_map_ensure((arena), (map), (key), sizeof(Type)))

/* A key that stands for an address, for remembering something about what lies there. */
const char *map_address_key(Arena *arena, const void *address);
