#include "base/pack.h"

#include "base/attempt.h"

/* Seven bits a byte, the lowest first. */
void pack_number(Buf *out, size_t number) {
    for (; number >= 0x80; number >>= 7)
        buf_add_char(out, (char)(number | 0x80));
    buf_add_char(out, (char)number);
}

void pack_digest(Buf *out, Digest digest) {
    buf_add(out, digest.bytes, DIGEST_SIZE);
}

void pack_bytes(Buf *out, Bytes bytes) {
    pack_number(out, bytes.data ? bytes.len + 1 : 0);
    if (bytes.data) {
        buf_add(out, bytes.data, bytes.len);
        buf_add_char(out, '\0');
    }
}

void pack_text(Buf *out, const char *text) {
    pack_bytes(out, text ? bytes_of(text) : (Bytes){0});
}

void pack_location(Buf *out, Location at) {
    pack_text(out, at.file);
    pack_number(out, (size_t)at.line);
}

static const char *take(Packed *in, size_t len) {
    if (len > in->len)
        abandon(ERROR_SYSTEM, "the cache is damaged; delete custody/cache in the git directory");
    in->data += len;
    in->len -= len;
    return in->data - len;
}

size_t unpack_number(Packed *in) {
    size_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        unsigned char byte = (unsigned char)*take(in, 1);
        number |= (size_t)(byte & 0x7f) << (shift & 63);
        if (byte < 0x80)
            return number;
    }
}

Digest unpack_digest(Packed *in) {
    Digest digest;
    memcpy(digest.bytes, take(in, DIGEST_SIZE), DIGEST_SIZE);
    return digest;
}

Bytes unpack_bytes(Packed *in) {
    size_t size = unpack_number(in);
    return size ? (Bytes){take(in, size), size - 1} : (Bytes){0};
}

const char *unpack_text(Packed *in) {
    return unpack_bytes(in).data;
}

Location unpack_location(Packed *in) {
    const char *file = unpack_text(in);
    return (Location){file, (int)unpack_number(in)};
}
