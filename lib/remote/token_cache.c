#include "remote/token_cache.h"

#include <sys/mman.h>

enum { LONGEST_TOKEN = 4000 };

struct TokenCache {
    Digest checksum; /* over the key and the rest, so that a write cut short reads as empty */
    Millis usable_until;
    char token[LONGEST_TOKEN + 1];
};

static void unmap(void *cache) {
    munmap(cache, sizeof(TokenCache));
}

TokenCache *token_cache_new(Arena *arena, const MirrorConfig *mirror) {
    if (!mirror->credentials.github_app)
        return NULL;
    TokenCache *cache = mmap(NULL, sizeof *cache, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (cache == MAP_FAILED)
        return NULL;
    madvise(cache, sizeof *cache, MADV_DONTDUMP);
    arena_defer(arena, unmap, cache);
    return cache;
}

static Digest checksum_of(Arena *arena, const char *key, const char *token, Millis usable_until) {
    return digest_of(bytes_of(str_format(arena, "%s\n%s\n%lld", key, token, (long long)usable_until)));
}

const char *token_cache_get(Arena *arena, const TokenCache *cache, const char *key) {
    if (!cache)
        return NULL;
    Millis usable_until = cache->usable_until;
    const char *token = str_copy_n(arena, cache->token, strnlen(cache->token, LONGEST_TOKEN));
    bool intact = digest_eq(cache->checksum, checksum_of(arena, key, token, usable_until));
    return intact && clock_now() < usable_until ? token : NULL;
}

void token_cache_put(Arena *arena, TokenCache *cache, const char *key, const char *token,
                     Millis usable_until) {
    if (!cache || strlen(token) > LONGEST_TOKEN)
        return;
    memcpy(cache->token, token, strlen(token) + 1);
    cache->usable_until = usable_until;
    cache->checksum = checksum_of(arena, key, token, usable_until);
}

void token_cache_clear(TokenCache *cache) {
    if (cache)
        memset(cache, 0, sizeof *cache);
}
