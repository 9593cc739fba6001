#define ZLIB_CONST

#include "snapshot/tarball.h"

#include <zlib.h>

#include "base/attempt.h"
#include "base/buf.h"
#include "base/limits.h"
#include "base/path.h"
#include "snapshot/backend.h"
#include "snapshot/compose.h"

enum {
    BLOCK = 512,
    NAME_LEN = 100,
    SIZE_AT = 124,
    SIZE_LEN = 12,
    TYPE_AT = 156,
    MAGIC_AT = 257,
    PREFIX_AT = 345,
    PREFIX_LEN = 155
};

static void release(void *stream) {
    inflateEnd(stream);
}

/* Returns no data unless the input is a complete gzip stream. */
static Bytes gunzip(Arena *scratch, const Entry *file) {
    enum { GZIP_ONLY = 16 };
    Bytes packed = entry_read(file);
    z_stream *stream = NEW(scratch, z_stream);
    stream->next_in = (const Bytef *)packed.data;
    stream->avail_in = (uInt)packed.len;
    int status = inflateInit2(stream, MAX_WBITS + GZIP_ONLY);
    arena_defer(scratch, release, stream);
    Buf out = buf_new(scratch);
    while (status == Z_OK) {
        Bytef chunk[1 << 14];
        stream->next_out = chunk;
        stream->avail_out = sizeof chunk;
        status = inflate(stream, Z_NO_FLUSH);
        buf_add(&out, chunk, sizeof chunk - stream->avail_out);
        entry_check_size(file, out.len);
    }
    if (status == Z_MEM_ERROR)
        abandon(ERROR_SYSTEM, "out of memory");
    return status == Z_STREAM_END ? buf_bytes(&out) : (Bytes){0};
}

static const char *field(Arena *arena, const char *start, size_t room) {
    return str_copy_n(arena, start, strnlen(start, room));
}

static const char *header_name(Arena *arena, const char *header) {
    const char *name = field(arena, header, NAME_LEN);
    bool has_prefix = memcmp(header + MAGIC_AT, "ustar", sizeof "ustar") == 0 && header[PREFIX_AT];
    return has_prefix ? path_append(arena, field(arena, header + PREFIX_AT, PREFIX_LEN), name) : name;
}

/* A name too long for the header comes before it, in GNU's form or in POSIX's. */
static const char *long_name(Arena *arena, char type, Bytes body) {
    const char *text = type == 'L' || type == 'x' ? field(arena, body.data, body.len) : NULL;
    if (type != 'x')
        return text;
    const char *record = strstr(text, " path=");
    record = record ? record + strlen(" path=") : NULL;
    return record ? str_copy_n(arena, record, strcspn(record, "\n")) : NULL;
}

static bool take_members(Arena *scratch, const Entry *file, Bytes tar, Draft *draft, Error *err) {
    Location at = {file->origin, 0};
    const char *next_name = NULL;
    for (size_t offset = 0; offset + BLOCK <= tar.len && tar.data[offset];) {
        const char *header = tar.data + offset, *digits = field(scratch, header + SIZE_AT, SIZE_LEN);
        char *end, type = header[TYPE_AT];
        Bytes body = {header + BLOCK, strtoull(digits, &end, 8)};
        if (end == digits || body.len > tar.len - offset - BLOCK)
            return fail_at(err, at, "the archive is no tar, or is cut short");
        offset += BLOCK + (body.len + BLOCK - 1) / BLOCK * BLOCK;
        const char *path = path_clean(scratch, next_name ? next_name : header_name(scratch, header));
        next_name = long_name(scratch, type, body);
        if (type == '2')
            return fail_at(err, at, "the archive holds the symlink %.200s, which Flux refuses", path);
        if (type != '0' && type != '\0')
            continue;
        if (path_escapes(path) || (int64_t)str_split(scratch, path, '/').len > limits.nesting)
            return fail_at(err, at, "the archive holds the path %.200s, which leaves it or lies too deep",
                           path);
        draft_put_text(draft, path, body, path_append(scratch, file->origin, path));
    }
    return true;
}

const Snapshot *snapshot_of_tarball(const Entry *file, Error *err) {
    Arena *scratch = arena_new(entry_arena(file), "archive");
    Draft *draft = draft_new(snapshot_empty(file->content->store));
    Bytes tar = gunzip(scratch, file);
    bool taken =
        tar.data ? take_members(scratch, file, tar, draft, err)
                 : fail_at(err, ((Location){file->origin, 0}), "the archive is not gzipped, or is damaged");
    arena_free(scratch);
    return taken ? draft_snapshot(draft) : NULL;
}
