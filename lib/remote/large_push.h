/* Sending a long history as `git pack-objects` packs it.
 *
 * libgit2 inflates every object and searches for deltas anew, where git copies what is packed already.
 * libgit2 cannot send a pack that it has not built, so this file speaks that half of the protocol itself. */
#pragma once

#include "base/buf.h"
#include "base/map.h"
#include "remote/channel.h"
#include "remote/remote.h"

typedef struct {
    Arena *arena;
    const Repo *repo;
    RefSend *const *sends;
    size_t count;
    const Map *bases;   /* ids that the remote has, as values */
    bool takes_offsets; /* whether the remote has the capability ofs-delta */
} LargePushInput;

typedef struct LargePush LargePush;

/* Starts git. Returns NULL if the push is small, or git is absent or fails at once: it is then libgit2's. */
LargePush *large_push_start(const LargePushInput *input);

/* Sends the commands and the pack on a channel whose refs have been read. `report` gets the remote's lines,
 * such as "unpack ok" and "ng REF REASON", and `words` what it says besides. */
bool large_push_send(LargePush *push, Channel *channel, Strings *report, Buf *words, Failure *failure);
