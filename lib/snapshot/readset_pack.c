/* Read sets in the cache. */
#include "snapshot/readset.h"

enum { KIND_MASK = 3, IN_PLACE = 4, HAS_CONTENT = 8 };

static void pack_read(Buf *out, const Read *read) {
    bool in_place = str_eq(read->path, read->origin), has_content = digest_known(read->content);
    pack_number(out, read->kind | (in_place ? IN_PLACE : 0) | (has_content ? HAS_CONTENT : 0));
    pack_text(out, read->path);
    if (!in_place)
        pack_text(out, read->origin);
    if (has_content)
        pack_digest(out, read->content);
}

static Read unpack_read(Packed *in) {
    size_t head = unpack_number(in);
    Read read = {.kind = head & KIND_MASK, .path = unpack_text(in)};
    read.origin = head & IN_PLACE ? read.path : unpack_text(in);
    if (head & HAS_CONTENT)
        read.content = unpack_digest(in);
    return read;
}

void readset_pack(Buf *out, const ReadSet *reads) {
    pack_read(out, &reads->home);
    pack_number(out, reads->abroad);
    pack_number(out, reads->all.len);
    vec_each_ref (read, &reads->all)
        pack_read(out, read);
}

const ReadSet *readset_unpack(Arena *arena, Packed *in) {
    ReadSet *reads = NEW(arena, ReadSet);
    reads->home = unpack_read(in);
    reads->abroad = unpack_number(in);
    unpack_vec(arena, &reads->all, in);
    vec_each_ref (read, &reads->all)
        *read = unpack_read(in);
    return reads;
}
