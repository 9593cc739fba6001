/* Keeping a GitHub App's token from one job to the next. Jobs are child processes, so it lies in
 * memory that they share with the daemon: it reaches neither a file nor a core dump. */
#pragma once

#include "config/mirrors.h"

typedef struct TokenCache TokenCache;

/* Call it once for each mirror, before forking. NULL if the mirror has no token to keep; the other
 * functions take that as a cache that stays empty. */
TokenCache *token_cache_new(Arena *arena, const MirrorConfig *mirror);

/* Returns the token that was put under `key`, or NULL once `usable_until` has passed. */
const char *token_cache_get(Arena *arena, const TokenCache *cache, const char *key);
void token_cache_put(Arena *arena, TokenCache *cache, const char *key, const char *token,
                     Millis usable_until);
void token_cache_clear(TokenCache *cache);
