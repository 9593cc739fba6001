/* What git tells a receive hook, and how the hook answers the pusher. */
#pragma once

#include "push/judge.h"

/* Reads the lines "OLD NEW REF". They are the client's claim, so an old id may be false. */
bool protocol_read_updates(Arena *arena, Bytes input, RefUpdates *updates, Error *err);

typedef struct {
    Strings allow; /* custody.allow=ALLOWANCE */
    const char *reason;
    bool release;    /* custody.release */
    Strings unknown; /* other options that start with "custody." */
} PushOptions;

PushOptions protocol_push_options(Arena *arena);

/* Sends lines that are escaped already. */
void protocol_tell(Arena *arena, const char *lines);
/* Sends "custody: " and one line, escaped. */
void protocol_say(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
