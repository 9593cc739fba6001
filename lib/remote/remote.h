/* Talking git to a mirror, over whichever transport and credentials its config asks for. Calls
 * block, so the daemon makes them in a child process with a deadline. */
#pragma once

#include "base/diagnosis.h"
#include "config/mirrors.h"
#include "git/repo.h"
#include "remote/failure.h"
#include "remote/token_cache.h"

typedef struct Remote Remote;

/* Does not connect yet. The arena closes it and holds all results. `tokens` may be NULL. */
Remote *remote_new(Arena *arena, const Repo *repo, const MirrorConfig *mirror, TokenCache *tokens);

/* Lists the remote's heads and tags, sorted, as a pusher sees them: this also proves the right to write. A
 * remote_push that follows reuses the connection. */
bool remote_list(Remote *remote, Refs *refs, Failure *failure);

typedef struct {
    const char *ref;
    const char *expected; /* what the remote must hold now (NULL: nothing), or it is left alone */
    const char *id;       /* NULL deletes. It is sent even if it is no fast-forward of `expected` */
    int group;            /* neighbours with the same number share a push */
    bool needs_previous;  /* it is not tried apart from the ref before it, if that is refused */

    enum { SEND_UNKNOWN, SENT, SEND_STALE, SEND_REFUSED } result;
    const char *reason; /* the remote's words, if refused */
    const char *advice; /* on those; may be NULL */
} RefSend;

typedef VEC(RefSend) RefSends;

/* Sends the groups in order. A push that is refused as a whole is split, since one ref may be the cause.
 * Returns true if each ref has its result; after a failure, those of the earlier pushes still have. */
bool remote_push(Remote *remote, RefSends *sends, Failure *failure);

/* Brings the objects of the remote's `ref` into the repository, moves no local ref, and returns
 * its id. */
const char *remote_fetch(Remote *remote, const char *ref, Failure *failure);

/* Examines the files that the mirror and its receivers depend on. It connects to neither, but does get any
 * AWS credentials. */
void remote_diagnose(Arena *arena, const MirrorConfig *mirror, Diagnoses *diagnoses);
