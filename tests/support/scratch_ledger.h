/* A ledger beside an empty bare repository, both removed with the test's arena. */
#pragma once

#include "ledger/pushes.h"

typedef struct {
    const char *dir, *path;
    Ledger *ledger;
    Repo *repo;
} ScratchLedger;

ScratchLedger scratch_ledger(void);

/* Makes an empty commit on no ref. `parent` may be NULL. */
const char *scratch_commit(const Repo *repo, const char *parent, const char *message);
/* A NULL `id` deletes the ref. */
void scratch_set_ref(const Repo *repo, const char *ref, const char *id);

/* The first column of all rows, joined by spaces. */
const char *ledger_column(Ledger *ledger, const char *sql);
