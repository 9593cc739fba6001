/* Why a remote or a receiver could not be served. It never holds a secret. */
#pragma once

#include "base/clock.h"
#include "base/error.h"
#include "net/http.h"

typedef struct {
    bool permanent;  /* trying again will not help until someone acts */
    bool about_pack; /* the remote turned down what was sent, and may take other refs */
    const char *message;
    const char *advice; /* what to do; may be NULL */
    Millis retry_after; /* if the other side asked for a pause */
} Failure;

void failure_set(Arena *arena, Failure *failure, bool permanent, const char *advice, const char *format, ...)
    PRINTF_LIKE(5, 6);

/* Each takes the advice and then the message, fills `failure` and is false. */
#define fail_for_now(arena, failure, ...) (failure_set((arena), (failure), false, __VA_ARGS__), false)
#define fail_for_good(arena, failure, ...) (failure_set((arena), (failure), true, __VA_ARGS__), false)

/* Returns the other side's words as one short line, with each of `secrets` (which may be NULL) blanked. */
const char *failure_quote(Arena *arena, const char *words, const Strings *secrets);

/* Like http_send, but reports its error as a failure. */
bool http_ask(Arena *arena, const HttpRequest *request, HttpResponse *response, Failure *failure);
/* Fills `failure` for an unwanted status, telling overload from refusal. `words` may be NULL. */
void failure_of_status(Arena *arena, Failure *failure, const char *who, const HttpResponse *response,
                       const char *words);
