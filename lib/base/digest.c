/* OpenSSL 3's EVP digests take milliseconds to start, which the hook cannot spare. */
#define OPENSSL_SUPPRESS_DEPRECATED

#include "base/digest.h"

#include <ctype.h>
#include <limits.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdio.h>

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

/* Not git_odb_hash: its SHA-1 looks for collision attacks, and takes eight times as long. */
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
    char *text = arena_alloc(arena, (data.len + 2) / 3 * 4 + 1);
    EVP_EncodeBlock((unsigned char *)text, (const unsigned char *)data.data, (int)data.len);
    return text;
}

bool base64_valid(const char *text) {
    size_t digits = 0, padding = 0;
    for (; *text; text++) {
        if (*text == '=')
            padding++;
        else if (!padding && (isalnum((unsigned char)*text) || *text == '+' || *text == '/'))
            digits++;
        else if (*text != '\n' && *text != '\r')
            return false;
    }
    return padding <= 2 && (digits + padding) % 4 == 0;
}

/* EVP_DecodeBlock takes padding anywhere and counts it as data, and takes no line breaks. */
bool base64_decode(Arena *arena, const char *text, Bytes *data) {
    if (!base64_valid(text))
        return false;
    if (strpbrk(text, "\r\n"))
        text = str_replace(arena, str_replace(arena, text, "\r", ""), "\n", "");
    size_t len = strlen(text), size = len / 4 * 3 - strlen(strchrnul(text, '='));
    char *decoded = arena_alloc(arena, len / 4 * 3 + 1);
    if (len > INT_MAX || EVP_DecodeBlock((unsigned char *)decoded, (const unsigned char *)text, (int)len) < 0)
        return false;
    decoded[size] = '\0';
    *data = (Bytes){decoded, size};
    return true;
}
