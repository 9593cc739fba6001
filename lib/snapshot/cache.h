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
/* From now until cache_save, it takes values. */
void cache_start_filling(Cache *cache);
/* Whether cache_put keeps anything, and so whether a value is worth making. */
bool cache_takes(const Cache *cache);

/* The value that was put `age` puts ago under this key; no data if there is none. */
Bytes cache_get(Cache *cache, Digest key, size_t age);
/* Counts the key as used without reading it. */
void cache_touch(Cache *cache, Digest key);
/* The value is copied, and can be got from the next process on. */
void cache_put(Cache *cache, Digest key, Bytes value);
void cache_save(Cache *cache);
