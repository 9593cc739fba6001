#include "remote/failure.h"

#include "base/text.h"

enum { LONGEST_QUOTE = 600 };

void failure_set(Arena *arena, Failure *failure, bool permanent, const char *advice, const char *format,
                 ...) {
    va_list args;
    va_start(args, format);
    *failure =
        (Failure){.permanent = permanent, .message = str_vformat(arena, format, args), .advice = advice};
    va_end(args);
}

const char *failure_quote(Arena *arena, const char *words, const Strings *secrets) {
    if (secrets)
        vec_each (secret, secrets)
            words = str_empty(secret) ? words : str_replace(arena, words, secret, "***");
    Strings lines = str_split(arena, words, '\n'), kept = {0};
    vec_each (line, &lines) {
        /* A progress meter overwrites itself after each carriage return. */
        const char *trimmed = str_trim(arena, line);
        if (*trimmed && !strchr(trimmed, '\r'))
            vec_push(arena, &kept, trimmed);
    }
    const char *quote = str_join(arena, &kept, " ");
    if (strlen(quote) > LONGEST_QUOTE)
        quote = str_format(arena, "%.*s...", LONGEST_QUOTE, quote);
    return text_line(arena, quote);
}

bool http_ask(Arena *arena, const HttpRequest *request, HttpResponse *response, Failure *failure) {
    Error err = error_in(arena);
    if (http_send(arena, request, response, &err))
        return true;
    const char *message = text_line(arena, err.message);
    if (err.kind != ERROR_INVALID)
        return fail_for_now(arena, failure, NULL, "%s", message);
    return fail_for_good(
        arena, failure,
        "check the url; if a private authority signed the server's certificate, name its PEM "
        "file with ca_file",
        "%s", message);
}

void failure_of_status(Arena *arena, Failure *failure, const char *who, const HttpResponse *response,
                       const char *words) {
    int status = response->status;
    /* GitHub tells of some rate limits with a 403. */
    bool overloaded = status >= 500 || status == 408 || status == 429 || response->retry_after ||
                      (status == 403 && strcasestr(response->body.data, "rate limit"));
    bool moved = status >= 300 && status < 400;
    failure_set(arena, failure, !overloaded,
                moved ? "redirects are not followed: put the new address in the url" : NULL,
                "%s answered HTTP %d%s%s", who, status, str_empty(words) ? "" : ": ", str_or(words, ""));
    failure->retry_after = response->retry_after;
}
