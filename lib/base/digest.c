/* OpenSSL 3's EVP interface takes milliseconds to start, which the hook cannot spare. */
#define OPENSSL_SUPPRESS_DEPRECATED

#include "base/digest.h"

#include <openssl/sha.h>
#include <stdio.h>

#include "base/buf.h"

static const char base64_alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void sha256(Bytes data, unsigned char hash[SHA256_SIZE]) {
    SHA256_CTX state;
    SHA256_Init(&state);
    SHA256_Update(&state, data.data, data.len);
    SHA256_Final(hash, &state);
}

char *sha256_hex(Arena *arena, Bytes data) {
    unsigned char hash[SHA256_SIZE];
    sha256(data, hash);
    return hex_encode(arena, hash, sizeof hash);
}

static Digest digest_of_both(Bytes head, Bytes rest) {
    unsigned char hash[SHA256_SIZE];
    SHA256_CTX state;
    SHA256_Init(&state);
    SHA256_Update(&state, head.data, head.len);
    SHA256_Update(&state, rest.data, rest.len);
    SHA256_Final(hash, &state);
    Digest digest;
    memcpy(digest.bytes, hash, DIGEST_SIZE);
    return digest;
}

Digest digest_of(Bytes data) {
    return digest_of_both(data, bytes_of(""));
}

Digest digest_with(Digest digest, const char *text) {
    return digest_of_both((Bytes){(const char *)&digest, sizeof digest}, bytes_of(text));
}

Digest digest_join(Digest first, Digest second, const char *text) {
    const Digest both[] = {first, second};
    return digest_of_both((Bytes){(const char *)both, sizeof both}, bytes_of(text));
}

Digest digest_of_blob(Bytes data) {
    char header[32];
    int len = snprintf(header, sizeof header, "blob %zu", data.len);
    SHA_CTX state;
    SHA1_Init(&state);
    SHA1_Update(&state, header, (size_t)len + 1);
    SHA1_Update(&state, data.data, data.len);
    Digest digest;
    SHA1_Final(digest.bytes, &state);
    return digest;
}

char *digest_hex(Arena *arena, Digest digest) {
    return hex_encode(arena, digest.bytes, DIGEST_SIZE);
}

char *hex_encode(Arena *arena, const void *data, size_t len) {
    const unsigned char *bytes = data;
    char *hex = arena_alloc(arena, len * 2 + 1);
    for (size_t i = 0; i < len; i++) {
        hex[i * 2] = "0123456789abcdef"[bytes[i] >> 4];
        hex[i * 2 + 1] = "0123456789abcdef"[bytes[i] & 15];
    }
    return hex;
}

char *base64_encode(Arena *arena, Bytes data) {
    char *text = arena_alloc(arena, (data.len + 2) / 3 * 4 + 1), *out = text;
    for (size_t at = 0; at < data.len; at += 3) {
        uint32_t group = 0;
        for (size_t i = at; i < at + 3; i++)
            group = group << 8 | (i < data.len ? (unsigned char)data.data[i] : 0);
        for (size_t i = 0; i < 4; i++)
            *out++ = at + i <= data.len ? base64_alphabet[group >> (18 - 6 * i) & 63] : '=';
    }
    return text;
}

bool base64_decode(Arena *arena, const char *text, Bytes *data) {
    Buf out = buf_new(arena);
    uint32_t group = 0;
    size_t count = 0, padding = 0;
    for (; *text; text++) {
        if (*text == '\n' || *text == '\r')
            continue;
        const char *digit = strchr(base64_alphabet, *text);
        if (*text == '=' && count % 4 >= 2)
            padding++;
        else if (!digit || padding)
            return false;
        group = group << 6 | (digit ? (uint32_t)(digit - base64_alphabet) : 0);
        if (++count % 4 == 0)
            buf_add(&out, (char[]){(char)(group >> 16), (char)(group >> 8), (char)group}, 3 - padding);
    }
    *data = buf_bytes(&out);
    return count % 4 == 0;
}
