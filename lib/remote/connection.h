/* One conversation with a mirror: a channel, handed to libgit2 as a smart subtransport. */
#pragma once

#include <git2.h>

#include "base/buf.h"
#include "base/map.h"
#include "remote/login.h"
#include "remote/remote.h"

typedef struct Connection Connection;

struct Remote {
    Arena *arena;
    const Repo *repo;
    const MirrorConfig *mirror;
    Login login;
    HttpSession *session;
    git_repository *by_id; /* the repository as a push sees it */
    Connection *open;      /* at most one at a time */
};

/* Ends any open connection, then connects and reads the remote's refs. */
Connection *connection_open(Remote *remote, git_direction direction, Failure *failure);
void connection_close(Remote *remote);

/* Returns the remote's heads and tags when it was opened: ids by name. */
const Map *connection_refs(const Connection *connection);

/* Asks for all of `sends`, against the refs that were read, and notes the results that come. The pack leaves
 * out what the refs named in `bases` reach. A connection serves one push or one fetch. */
bool connection_push(Connection *connection, RefSend *const *sends, size_t count, const Map *bases,
                     Failure *failure);
bool connection_fetch(Connection *connection, const char *ref, Failure *failure);
