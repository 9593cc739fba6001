#include "jobs/log.h"

#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

static const char *const level_names[] = {"info", "warning", "error"};

static void add_json_pair(Buf *line, const char *key, const char *value) {
    buf_printf(line, "%c\"%s\":", line->len == 0 ? '{' : ',', key);
    text_add_json(line, bytes_of(text_line(line->arena, value)));
}

static void add_text_pair(Buf *line, const char *key, const char *value) {
    buf_printf(line, "%s%s=", line->len == 0 ? "" : " ", key);
    value = text_line(line->arena, value);
    if (strpbrk(value, " \"=\\"))
        text_add_json(line, bytes_of(value));
    else
        buf_add_str(line, value);
}

static void add_pair(Buf *line, LogFormat format, const char *key, const char *value) {
    if (!str_empty(value))
        (format == LOG_JSON ? add_json_pair : add_text_pair)(line, key, value);
}

void log_event(const Log *log, Level level, const char *message, ...) {
    Arena *arena = arena_new(NULL, "log line");
    Buf line = buf_new(arena);
    add_pair(&line, log->format, "time", time_format(arena, clock_now()));
    add_pair(&line, log->format, "level", level_names[level]);
    add_pair(&line, log->format, "msg", message);
    add_pair(&line, log->format, "repository", log->repository);
    add_pair(&line, log->format, "mirror", log->mirror);
    add_pair(&line, log->format, "receiver", log->receiver);
    va_list pairs;
    va_start(pairs, message);
    for (const char *key; (key = va_arg(pairs, const char *));)
        add_pair(&line, log->format, key, va_arg(pairs, const char *));
    va_end(pairs);
    buf_add_str(&line, log->format == LOG_JSON ? "}\n" : "\n");
    file_write_all(STDERR_FILENO, buf_bytes(&line));
    arena_free(arena);
}
