#include "snapshot/cache.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/path.h"

enum {
    /* The file is rewritten once stale records exceed the used ones by this many bytes. */
    SLACK = 8 << 20,
    /* What one process may add, or carry over into a new file. */
    LARGEST = 256 << 20,
};

/* After its stamp the file is a series of batches: a count, that many headers, and their values. */
typedef uint32_t BatchCount;

typedef struct {
    Digest key;
    uint32_t size : 31, is_aside : 1;
    uint64_t checksum; /* of the key and the value */
} RecordHeader;

typedef struct {
    RecordHeader head;
    const char *value;
    uint32_t older; /* the position + 1 of the record before it with the same key, or 0 */
    bool used, verified;
} CacheRecord;

typedef VEC(CacheRecord) CacheRecords;

struct Cache {
    Arena *arena;
    const char *path;
    bool filling;
    Digest stamp; /* what the file starts with */
    Bytes file;
    bool intact; /* the file is ours, and nothing in it was found damaged */
    CacheRecords records;
    uint32_t *slots; /* the position + 1 of each key's newest record */
    size_t slot_mask;
    CacheRecords added;
    size_t added_size;
};

/* The checksum guards against accidents only: whoever can write the file can also change the hook. */
static uint64_t checksum_of(Digest key, Bytes value) {
    enum { STREAMS = 4 };
    uint64_t slots[STREAMS] = {0}, words[STREAMS], sum = value.len;
    memcpy(slots, key.bytes, DIGEST_SIZE);
    for (size_t at = 0; at < value.len; at += sizeof words) {
        if (value.len - at >= sizeof words)
            memcpy(words, value.data + at, sizeof words);
        else
            memcpy(memset(words, 0, sizeof words), value.data + at, value.len - at);
        for (size_t i = 0; i < STREAMS; i++) {
            slots[i] = (slots[i] ^ words[i]) * 0x9e3779b97f4a7c15U;
            slots[i] ^= slots[i] >> 32;
        }
    }
    for (size_t i = 0; i < STREAMS; i++)
        sum = (sum ^ slots[i]) * 0xbf58476d1ce4e5b9U + 1;
    return sum;
}

static uint32_t *slot_of(const Cache *cache, Digest key) {
    size_t i;
    memcpy(&i, key.bytes, sizeof i);
    for (;; i++) {
        uint32_t *slot = &cache->slots[i & cache->slot_mask];
        if (!*slot || digest_eq(cache->records.items[*slot - 1].head.key, key))
            return slot;
    }
}

static void unmap(void *handle) {
    const Cache *cache = handle;
    munmap((void *)cache->file.data, cache->file.len);
}

static void map_file(Cache *cache) {
    int fd = open(cache->path, O_RDONLY | O_CLOEXEC);
    struct stat info;
    if (fd < 0)
        return;
    void *data =
        fstat(fd, &info) ? MAP_FAILED : mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    if (data == MAP_FAILED)
        return;
    cache->file = (Bytes){data, (size_t)info.st_size};
    arena_defer(cache->arena, unmap, cache);
}

/* Takes a batch off `rest`. Returns false if it is cut short, or is none. */
static bool read_batch(Cache *cache, Bytes *rest) {
    BatchCount count;
    if (rest->len < sizeof count)
        return false;
    memcpy(&count, rest->data, sizeof count);
    const char *heads = rest->data + sizeof count, *end = rest->data + rest->len;
    if (count == 0 || count > (size_t)(end - heads) / sizeof(RecordHeader))
        return false;
    CacheRecords *records = &cache->records;
    /* The first batch is most of the file, and growing to it in steps would cost more than reading it. */
    if (!records->cap)
        records->items =
            arena_grow(cache->arena, NULL, 0, (records->cap = count + count / 2) * sizeof(CacheRecord));
    CacheRecord record = {.value = heads + count * sizeof(RecordHeader)};
    for (size_t i = 0; i < count; i++, record.value += record.head.size) {
        memcpy(&record.head, heads + i * sizeof record.head, sizeof record.head);
        if (record.head.size > (size_t)(end - record.value))
            return false;
        vec_push(cache->arena, records, record);
    }
    *rest = (Bytes){record.value, (size_t)(end - record.value)};
    return true;
}

static void find_records(Cache *cache) {
    Bytes file = cache->file;
    if (file.len < DIGEST_SIZE || memcmp(file.data, cache->stamp.bytes, DIGEST_SIZE) != 0)
        return;
    Bytes rest = {file.data + DIGEST_SIZE, file.len - DIGEST_SIZE};
    while (read_batch(cache, &rest))
        continue;
    cache->intact = rest.len == 0;
}

static void load(Cache *cache) {
    Arena *arena = cache->arena;
    Buf identity = buf_new(arena);
    buf_add_str(&identity, build_stamp);
    buf_add(&identity, &limits, sizeof limits);
    cache->stamp = digest_of(buf_bytes(&identity));
    map_file(cache);
    find_records(cache);
    while (cache->slot_mask < cache->records.len * 2)
        cache->slot_mask = cache->slot_mask * 2 + 1;
    cache->slots = NEW_ARRAY(arena, uint32_t, cache->slot_mask + 1);
    for (size_t i = 0; i < cache->records.len; i++) {
        uint32_t *slot = slot_of(cache, cache->records.items[i].head.key);
        cache->records.items[i].older = *slot;
        *slot = (uint32_t)i + 1;
    }
}

Cache *cache_open(Arena *arena, const char *path) {
    return arena_copy(arena, &(Cache){.arena = arena, .path = path}, sizeof(Cache));
}

void cache_start_filling(Cache *cache) {
    if (cache)
        cache->filling = true;
}

bool cache_takes(const Cache *cache) {
    return cache && cache->filling && cache->added_size < LARGEST;
}

static CacheRecord *find(Cache *cache, Digest key, size_t age) {
    if (cache && !cache->slots)
        load(cache);
    uint32_t position = cache ? *slot_of(cache, key) : 0;
    for (; position && age; age--)
        position = cache->records.items[position - 1].older;
    return position ? &cache->records.items[position - 1] : NULL;
}

Bytes cache_get(Cache *cache, Digest key, size_t age) {
    CacheRecord *record = find(cache, key, age);
    if (!record)
        return (Bytes){0};
    Bytes value = {record->value, record->head.size};
    record->used = record->verified = record->verified || checksum_of(key, value) == record->head.checksum;
    cache->intact &= record->verified;
    return record->verified ? value : (Bytes){0};
}

void cache_touch(Cache *cache, Digest key) {
    CacheRecord *record = find(cache, key, 0);
    if (record)
        record->used = true;
}

static void put(Cache *cache, Digest key, Bytes value, bool is_aside) {
    if (!cache_takes(cache) || value.len >= LARGEST)
        return;
    RecordHeader head = {key, (uint32_t)value.len, is_aside, checksum_of(key, value)};
    vec_push(cache->arena, &cache->added,
             (CacheRecord){head, arena_copy(cache->arena, value.data, value.len), .used = true});
    cache->added_size += sizeof head + value.len;
}

void cache_put(Cache *cache, Digest key, Bytes value) {
    put(cache, key, value, false);
}

void cache_put_aside(Cache *cache, Digest key, Bytes value) {
    put(cache, key, value, true);
}

static size_t used_size(const CacheRecords *records) {
    size_t size = 0;
    vec_each_ref (record, records)
        size += record->used ? sizeof record->head + record->head.size : 0;
    return size;
}

/* Writes the used records as a batch. One write, so that the appends of two processes do not mix. Memory
 * from malloc, as running out of it must not undo a verdict. */
static bool write_batch(const CacheRecords *records, int fd) {
    BatchCount count = 0;
    vec_each_ref (record, records)
        count += record->used;
    Bytes batch = {.len = sizeof count + used_size(records)};
    char *all = count ? malloc(batch.len) : NULL;
    if (!(batch.data = all))
        return count == 0;
    char *head = mempcpy(all, &count, sizeof count), *value = head + count * sizeof(RecordHeader);
    for (unsigned aside = 0; aside <= 1; aside++)
        vec_each_ref (record, records)
            if (record->used && record->head.is_aside == aside) {
                head = mempcpy(head, &record->head, sizeof record->head);
                value = mempcpy(value, record->value, record->head.size);
            }
    bool written = file_write_all(fd, batch);
    free(all);
    return written;
}

static bool append(const Cache *cache) {
    int fd = open(cache->path, O_RDWR | O_APPEND | O_CLOEXEC);
    if (fd < 0)
        return false;
    /* Another build may have replaced the file meanwhile. */
    Digest stamp;
    bool appended = pread(fd, stamp.bytes, DIGEST_SIZE, 0) == DIGEST_SIZE && digest_eq(stamp, cache->stamp) &&
                    write_batch(&cache->added, fd);
    close(fd);
    return appended;
}

/* The temporary file has one name, so that killed processes leave no more than one behind. */
static void replace(const Cache *cache, bool with_used) {
    const char *temporary = str_format(cache->arena, "%s.new", cache->path);
    struct stat dir;
    unlink(temporary);
    int fd = stat(path_dir(cache->arena, cache->path), &dir)
                 ? -1
                 : open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return;
    bool written = fchmod(fd, dir.st_mode & 0660) == 0 &&
                   file_write_all(fd, (Bytes){(const char *)cache->stamp.bytes, DIGEST_SIZE});
    if (!written || (with_used && !write_batch(&cache->records, fd)) || !write_batch(&cache->added, fd) ||
        rename(temporary, cache->path))
        unlink(temporary);
    close(fd);
}

void cache_save(Cache *cache) {
    if (!cache || !cache->filling || !cache->added.len)
        return;
    if (!cache->slots)
        load(cache);
    size_t used = used_size(&cache->records);
    bool mostly_stale = cache->file.len > 2 * used + SLACK || cache->file.len > (size_t)LARGEST * 2;
    if (!cache->intact || mostly_stale || !append(cache))
        replace(cache, used <= LARGEST);
    cache->filling = false;
}
