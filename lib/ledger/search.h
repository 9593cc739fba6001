/* Finding things in the ledger by what people know of them: a part of a name, a commit, a time. */
#pragma once

#include "base/clock.h"
#include "ledger/ledger.h"
#include "model/identity.h"

typedef enum { NAMES_OF_CLUSTERS, CURRENT_NAMES_OF_CLUSTERS, NAMES_OF_OWNERS, NAMES_OF_PUSHERS } NameKind;

/* Returns every name of that kind, sorted: what a filter could have been. */
bool ledger_names(Arena *arena, Ledger *ledger, NameKind kind, Strings *names, Error *err);

/* An object that some owner has, or once had. */
typedef struct {
    Identity id;
    const char *owners; /* that have it now, with commas between; NULL if it is gone */
} KnownObject;

typedef VEC(KnownObject) KnownObjects;

/* Returns up to `most` objects whose names hold `part->name`, those that start with it first. Other parts
 * that are not NULL have to match. */
bool ledger_find_objects(Arena *arena, Ledger *ledger, const ObjectName *part, size_t most,
                         KnownObjects *found, Error *err);

/* Whether a push made the commit the tip of a ref that reaches a cluster. */
bool ledger_deployed_commit(Ledger *ledger, const char *commit);

/* What a ref held at some time. */
typedef struct {
    bool is_known;
    const char *id; /* NULL if the ref was absent */
    int64_t push;   /* that brought it; 0 if there is none */
} PastTip;

/* A failure sticks to the ledger. */
PastTip ledger_tip_at(Arena *arena, Ledger *ledger, const char *ref, Millis time);

typedef struct {
    const char *cluster, *owner;
    const char *owner_kind; /* NULL if it was not recorded */
    const char *file;
    Identity id;
} PastOwnership;

typedef VEC(PastOwnership) PastOwnerships;

/* Returns who had each object at that time, according to the changes until then, which are all read. */
bool ledger_owners_at(Arena *arena, Ledger *ledger, Millis time, PastOwnerships *owned, Error *err);
