#include "base/map.h"

#include <sys/auxv.h>

#include "base/digest.h"

/* Up to this many entries are scanned, with no table. */
enum { SMALL = 8 };

/* Set in the hash of a key that is compared by address. */
#define POINTER_KEY ((uint64_t)1 << 63)

/* From the kernel's random bytes, so that a push cannot choose keys that collide. */
static uint64_t seed[2];

__attribute__((constructor)) static void choose_seed(void) {
    memcpy(seed, (const void *)getauxval(AT_RANDOM), sizeof seed);
    seed[1] |= 1;
}

static uint64_t word_at(const char *text) {
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return word;
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * seed[1];
    return (hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15U;
}

static uint64_t hash_of(const char *key) {
    size_t len = strlen(key);
    uint64_t hash = seed[0] ^ len, last = 0;
    for (size_t at = 0; at + sizeof last < len; at += sizeof last)
        hash = mix(hash, word_at(key + at));
    if (len >= sizeof last)
        last = word_at(key + len - sizeof last);
    else
        while (*key)
            last = last << 8 | (unsigned char)*key++;
    hash = mix(hash, last);
    return (hash ^ (hash >> 32)) & ~POINTER_KEY;
}

static uint64_t hash_of_pointer(const void *key) {
    uint64_t hash = mix(seed[0], (uintptr_t)key);
    return (hash ^ (hash >> 32)) | POINTER_KEY;
}

static bool holds(const MapEntry *entry, const char *key, uint64_t hash) {
    return entry->hash == hash && (hash & POINTER_KEY ? entry->key == key : strcmp(entry->key, key) == 0);
}

static MapEntry *find(const Map *map, const char *key, uint64_t hash) {
    if (!map->slots) {
        vec_each_ref (entry, map)
            if (holds(entry, key, hash))
                return entry;
        return NULL;
    }
    size_t mask = map->slot_count - 1;
    for (size_t i = hash & mask; map->slots[i]; i = (i + 1) & mask)
        if (holds(&map->items[map->slots[i] - 1], key, hash))
            return &map->items[map->slots[i] - 1];
    return NULL;
}

static void give_slot(Map *map, size_t index) {
    size_t mask = map->slot_count - 1, i = map->items[index].hash & mask;
    while (map->slots[i])
        i = (i + 1) & mask;
    map->slots[i] = (uint32_t)index + 1;
}

static void insert(Arena *arena, Map *map, MapEntry entry) {
    if (map->len >= SMALL && map->len * 2 >= map->slot_count) {
        size_t count = map->slot_count ? map->slot_count * 4 : SMALL * 8;
        map->slots = NEW_ARRAY(arena, uint32_t, count);
        map->slot_count = count;
        for (size_t i = 0; i < map->len; i++)
            give_slot(map, i);
    }
    vec_push(arena, map, entry);
    if (map->slots)
        give_slot(map, map->len - 1);
}

void *map_get(const Map *map, const char *key) {
    const MapEntry *entry = map->len ? find(map, key, hash_of(key)) : NULL;
    return entry ? entry->value : NULL;
}

bool map_has(const Map *map, const char *key) {
    return map->len && find(map, key, hash_of(key));
}

/* Returns whether the key was absent. */
static bool put(Arena *arena, Map *map, MapEntry given, bool replace) {
    MapEntry *entry = find(map, given.key, given.hash);
    if (!entry)
        insert(arena, map, given);
    else if (replace)
        entry->value = given.value;
    return !entry;
}

void map_put(Arena *arena, Map *map, const char *key, const void *value) {
    put(arena, map, (MapEntry){key, (void *)value, hash_of(key)}, true);
}

bool map_add(Arena *arena, Map *map, const char *key, const void *value) {
    return put(arena, map, (MapEntry){key, (void *)value, hash_of(key)}, false);
}

Map map_copy(Arena *arena, const Map *map) {
    return (Map){.items = arena_copy(arena, map->items, map->len * sizeof *map->items),
                 .len = map->len,
                 .cap = map->len,
                 .slots =
                     map->slots ? arena_copy(arena, map->slots, map->slot_count * sizeof *map->slots) : NULL,
                 .slot_count = map->slot_count};
}

void *map_ensure(Arena *arena, Map *map, const char *key, size_t size) {
    void *value = map_get(map, key);
    if (!value)
        map_put(arena, map, key, value = arena_alloc(arena, size));
    return value;
}

void *pointer_map_get(const PointerMap *map, const void *key) {
    const MapEntry *entry = find(&map->entries, key, hash_of_pointer(key));
    return entry ? entry->value : NULL;
}

void pointer_map_put(Arena *arena, PointerMap *map, const void *key, const void *value) {
    put(arena, &map->entries, (MapEntry){key, (void *)value, hash_of_pointer(key)}, true);
}

bool pointer_map_add(Arena *arena, PointerMap *map, const void *key, const void *value) {
    return put(arena, &map->entries, (MapEntry){key, (void *)value, hash_of_pointer(key)}, false);
}

void *pointer_map_ensure(Arena *arena, PointerMap *map, const void *key, size_t size) {
    void *value = pointer_map_get(map, key);
    if (!value)
        pointer_map_put(arena, map, key, value = arena_alloc(arena, size));
    return value;
}

const char *map_address_key(Arena *arena, const void *address) {
    return hex_encode(arena, &address, sizeof address);
}
