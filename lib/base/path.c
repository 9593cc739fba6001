#include "base/path.h"

#include "base/buf.h"

/* Cleans in place; the result is never longer. */
static char *clean(char *path) {
    bool absolute = *path == '/';
    char *start = path + absolute, *out = start;
    char *floor = start; /* what lies before it is leading "..", which cannot be undone */
    for (const char *part = start; *part;) {
        size_t len = strcspn(part, "/");
        bool up = len == 2 && part[0] == '.' && part[1] == '.';
        const char *next = part + len + (part[len] == '/');
        if (up && out > floor) {
            while (out > floor && *--out != '/')
                continue;
        } else if (len && !(len == 1 && *part == '.') && !(up && absolute)) {
            if (out > start)
                *out++ = '/';
            out = (char *)memmove(out, part, len) + len;
            if (up)
                floor = out;
        }
        part = next;
    }
    *out = '\0';
    return path;
}

char *path_append(Arena *arena, const char *dir, const char *name) {
    size_t dir_len = strlen(dir), name_len = strlen(name);
    char *path = arena_grow(arena, (void *)dir, dir_len, dir_len + name_len + 2);
    path[dir_len] = '/';
    memcpy(path + dir_len + 1, name, name_len + 1);
    return path;
}

char *path_clean(Arena *arena, const char *path) {
    return clean(str_copy_n(arena, path, strlen(path)));
}

char *path_join(Arena *arena, const char *dir, const char *name) {
    return clean(path_append(arena, *dir ? dir : ".", name));
}

char *path_confine(Arena *arena, const char *path) {
    return clean(path_append(arena, "", path)) + 1;
}

bool path_escapes(const char *path) {
    return *path == '/' || str_eq(path, "..") || str_starts(path, "../");
}

char *path_dir(Arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    return str_copy_n(arena, path, !slash ? 0 : slash == path ? 1 : (size_t)(slash - path));
}

const char *path_base(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_within(const char *dir, const char *path) {
    const char *rest = str_after(path, dir);
    if (!*dir || !rest || !*rest)
        return rest;
    return *rest == '/' ? rest + 1 : NULL;
}

char *path_relative(Arena *arena, const char *from, const char *to) {
    Buf out = buf_new(arena);
    for (; !path_within(from, to); from = path_dir(arena, from))
        buf_add_str(&out, "../");
    buf_add_str(&out, path_within(from, to));
    return clean(out.data);
}

const char *path_display(const char *path) {
    return str_or(path, ".");
}
