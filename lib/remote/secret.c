#include "remote/secret.h"

#include <unistd.h>

#include "base/file.h"
#include "base/period.h"
#include "base/text_file.h"

static void report_unusable(Arena *arena, const char *key, const char *path, const Error *err,
                            Failure *failure) {
    failure_set(arena, failure, true,
                access(path, R_OK) == 0 ? "write the secret into it, and nothing else" : UNREADABLE_ADVICE,
                "%s: %s", key, error_format(err));
}

const char *secret_read(Arena *arena, const char *key, const char *path, Failure *failure) {
    Error err = error_in(arena);
    const char *line = text_file_line(arena, path, &err);
    if (!line)
        report_unusable(arena, key, path, &err, failure);
    return line;
}

const char *secret_read_key(Arena *arena, const char *key, const char *path, bool for_openssl,
                            Failure *failure) {
    Error err = error_in(arena);
    Bytes pem;
    if ((for_openssl ? text_file_read_settings : text_file_read)(arena, path, &pem, &err))
        return pem.data;
    report_unusable(arena, key, path, &err, failure);
    return NULL;
}

const char *secret_read_shared(Arena *arena, const char *key, const char *path, Failure *failure) {
    Error err = error_in(arena);
    Bytes content;
    if (!file_read(arena, path, &content, &err)) {
        failure_set(arena, failure, true, UNREADABLE_ADVICE, "%s: %s", key, error_format(&err));
        return NULL;
    }
    size_t len = content.len - (str_ends(content.data, "\r\n") ? 2 : str_ends(content.data, "\n"));
    if (!len || strlen(content.data) != content.len) {
        failure_set(arena, failure, true, "write the secret into it", "%s: %s is %s", key, path,
                    len ? "not text" : "empty");
        return NULL;
    }
    return str_copy_n(arena, content.data, len);
}

const char *body_signature(Arena *arena, const char *secret, Bytes body) {
    Bytes mac = hmac_sha256(arena, bytes_of(secret), body);
    return str_format(arena, "sha256=%s", hex_encode(arena, mac.data, mac.len));
}

Millis expiry_of(Arena *arena, const char *text) {
    Error err = error_in(arena);
    Period period;
    Millis now = clock_now();
    return text && period_parse(arena, text, now, &period, &err) ? period.first : now;
}
