/* The binary form of what goes into the cache or to another process. Unpacked strings point into the
 * packed bytes. Only the same build reads the form back. */
#pragma once

#include "base/buf.h"
#include "base/digest.h"
#include "base/error.h"

void pack_number(Buf *out, size_t number);
void pack_digest(Buf *out, Digest digest);
void pack_bytes(Buf *out, Bytes bytes);
/* NULL stays NULL. */
void pack_text(Buf *out, const char *text);
void pack_location(Buf *out, Location at);

/* What is left to read. Reading past the end abandons the work; the cache's checksums rule it out. */
typedef Bytes Packed;

size_t unpack_number(Packed *in);
Digest unpack_digest(Packed *in);
Bytes unpack_bytes(Packed *in);
const char *unpack_text(Packed *in);
Location unpack_location(Packed *in);

/* Reads a count, and makes the vector that long, for the caller to fill. */
#define unpack_vec(arena, vec, in)                                                                           \
    ((vec)->len = (vec)->cap = unpack_number(in),                                                            \
     (vec)->items = arena_grow((arena), NULL, 0, (vec)->len * sizeof *(vec)->items))
