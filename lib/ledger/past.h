/* Where an import stands. */
#pragma once

#include "ledger/ledger.h"

/* The part of a ref's past that is still to be imported. */
typedef struct {
    const char *after; /* the last commit imported, or NULL */
    const char *until; /* what the ref held when the ledger first saw it; NULL if it was born later */
} PastRange;

bool ledger_past_range(Arena *arena, Ledger *ledger, const char *ref, PastRange *range, Error *err);

/* Whether the ledger has a landing on `ref`, or has rejected `id` for it. */
bool ledger_knows_ref(Ledger *ledger, const char *ref, const char *id);
