#include "hooks/protocol.h"

#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

enum { ID_LENGTH = DIGEST_SIZE * 2 };

static bool take_id(Arena *arena, const char **at, const char **id) {
    if (strspn(*at, "0123456789abcdef") != ID_LENGTH || (*at)[ID_LENGTH] != ' ')
        return false;
    *id = strspn(*at, "0") == ID_LENGTH ? NULL : str_copy_n(arena, *at, ID_LENGTH);
    *at += ID_LENGTH + 1;
    return true;
}

bool protocol_read_updates(Arena *arena, Bytes input, RefUpdates *updates, Error *err) {
    Strings lines = str_split(arena, input.data, '\n');
    *updates = (RefUpdates){0};
    vec_each (line, &lines) {
        RefUpdate update = {.ref = line};
        if (!*line)
            continue;
        if (!take_id(arena, &update.ref, &update.old_id) || !take_id(arena, &update.ref, &update.new_id) ||
            !*update.ref)
            return fail(err, "expected 'OLD NEW REF' from git, and got '%.200s'", line);
        vec_push(arena, updates, update);
    }
    return true;
}

PushOptions protocol_push_options(Arena *arena) {
    PushOptions options = {0};
    int64_t count = 0;
    str_to_int(getenv("GIT_PUSH_OPTION_COUNT"), &count);
    for (int i = 0; i < count; i++) {
        const char *option = getenv(str_format(arena, "GIT_PUSH_OPTION_%d", i));
        if (str_starts(option, "custody.allow="))
            vec_push(arena, &options.allow, str_after(option, "custody.allow="));
        else if (str_starts(option, "custody.reason="))
            options.reason = str_or(str_trim(arena, str_after(option, "custody.reason=")), NULL);
        else if (str_eq(option, "custody.release") || str_eq(option, "custody.release=true"))
            options.release = true;
        else if (str_starts(option, "custody."))
            vec_push(arena, &options.unknown, option);
    }
    return options;
}

void protocol_tell(Arena *arena, const char *lines) {
    if (!*lines)
        return;
    /* GitLab's web interface shows only lines with this prefix. */
    if (str_eq(getenv("GL_PROTOCOL"), "web")) {
        const char *body = str_copy_n(arena, lines, strlen(lines) - 1);
        lines = str_format(arena, "GL-HOOK-ERR: %s\n", str_replace(arena, body, "\n", "\nGL-HOOK-ERR: "));
    }
    /* If the pusher has hung up, there is nobody left to tell. */
    (void)file_write_all(STDERR_FILENO, bytes_of(lines));
}

void protocol_say(Arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *line = text_line(arena, str_vformat(arena, format, args));
    va_end(args);
    protocol_tell(arena, str_format(arena, "%s%s\n", *line == ' ' ? "" : "custody: ", line));
}
