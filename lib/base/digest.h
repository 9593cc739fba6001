/* Content identities, hashes and the encodings that carry them. */
#pragma once

#include "base/str.h"

enum { DIGEST_SIZE = 20, SHA256_SIZE = 32 };

/* A git object id, or the start of a SHA-256. All zero means unknown. */
typedef struct {
    unsigned char bytes[DIGEST_SIZE];
} Digest;

static inline bool digest_eq(Digest a, Digest b) {
    return memcmp(a.bytes, b.bytes, DIGEST_SIZE) == 0;
}

static inline bool digest_known(Digest digest) {
    return !digest_eq(digest, (Digest){{0}});
}

Digest digest_of(Bytes data);
/* Each returns a digest that depends on all of its arguments. */
Digest digest_with(Digest digest, const char *text);
Digest digest_join(Digest first, Digest second, const char *text);
/* Returns the id that git gives a file with this content. */
Digest digest_of_blob(Bytes data);
char *digest_hex(Arena *arena, Digest digest);

void sha256(Bytes data, unsigned char hash[SHA256_SIZE]);
char *sha256_hex(Arena *arena, Bytes data);
char *hex_encode(Arena *arena, const void *data, size_t len);
char *base64_encode(Arena *arena, Bytes data);
/* Whether Go would decode `text`: the standard alphabet with padding, and line breaks anywhere. */
bool base64_valid(const char *text);
/* Returns false unless `text` is valid. The data is NUL-terminated. */
bool base64_decode(Arena *arena, const char *text, Bytes *data);
