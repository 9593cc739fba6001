#include "base/map.h"

#include <sys/auxv.h>

#include "base/digest.h"

/* Up to this many entries are scanned, with no table. */
enum { SMALL = 8 };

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
    return hash ^ (hash >> 32);
}

static bool holds(const MapEntry *entry, const char *key, uint64_t hash) {
    return entry->hash == hash && strcmp(entry->key, key) == 0;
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

void map_put(Arena *arena, Map *map, const char *key, const void *value) {
    uint64_t hash = hash_of(key);
    MapEntry *entry = find(map, key, hash);
    if (entry)
        entry->value = (void *)value;
    else
        insert(arena, map, (MapEntry){key, (void *)value, hash});
}

bool map_add(Arena *arena, Map *map, const char *key, const void *value) {
    uint64_t hash = hash_of(key);
    if (find(map, key, hash))
        return false;
    insert(arena, map, (MapEntry){key, (void *)value, hash});
    return true;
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

const char *map_address_key(Arena *arena, const void *address) {
    return hex_encode(arena, &address, sizeof address);
}
