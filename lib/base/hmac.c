#include "base/hmac.h"

#include <openssl/hmac.h>

#include "base/attempt.h"

Bytes hmac_sha256(Arena *arena, Bytes key, Bytes data) {
    unsigned char *mac = arena_alloc(arena, SHA256_SIZE);
    if (!HMAC(EVP_sha256(), key.data, (int)key.len, (const unsigned char *)data.data, data.len, mac, NULL))
        abandon(ERROR_SYSTEM, "OpenSSL cannot compute an HMAC");
    return (Bytes){(const char *)mac, SHA256_SIZE};
}
