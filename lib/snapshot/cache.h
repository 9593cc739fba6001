/* Results that outlive a process: one file of records, each found by the digest of all that it
 * depends on. Whatever goes wrong with the file costs only time.
 *
 * The file is mapped, never changed in place, and grows by single appends, so any number of
 * processes may use it at once. A record is believed only if its checksum holds, and the file only
 * if the same build wrote it under the same limits. When most of it is stale it is replaced by the
 * records that the saving process used.
 *
 * Every function accepts a NULL cache, which holds nothing. */
#pragma once

#include "base/digest.h"

typedef struct Cache Cache;

/* The file is read on first use. Values stay valid as long as the arena. */
Cache *cache_open(Arena *arena, const char *path);
/* Makes cache_put keep values, until cache_save. */
void cache_start_filling(Cache *cache);
/* Whether cache_put keeps anything, and so whether a value is worth making. */
bool cache_takes(const Cache *cache);

/* Returns a value of the key: the newest for `age` 0, the one before it for 1, and so on. It has no data
 * if there is none. */
Bytes cache_get(Cache *cache, Digest key, size_t age);
/* Counts the key as used without reading it. */
void cache_touch(Cache *cache, Digest key);
/* Stores a copy of the value, which later processes can get, but not this one. */
void cache_put(Cache *cache, Digest key, Bytes value);
/* The same for a value that is seldom read. Those lie apart, so that reading the others touches few pages. */
void cache_put_aside(Cache *cache, Digest key, Bytes value);
void cache_save(Cache *cache);
