/* A channel carries the bytes of one conversation with a remote git; libgit2 speaks the protocol.
 *
 * libgit2's own transports are not used: as Debian 12 ships them they have no timeouts, hide HTTP's
 * status and Retry-After, trip over ordinary known_hosts files, and run no hooks on a local path. */
#pragma once

#include "config/mirrors.h"
#include "remote/failure.h"

#define LARGE_PACK_ADVICE "set push_step, so that a long history is sent in several packs"

typedef struct Channel Channel;

struct Channel {
    /* Returns a count, or 0 for failure: git's protocol never needs to read up to the end. */
    size_t (*read)(Channel *channel, char *buffer, size_t size, Failure *failure);
    bool (*write)(Channel *channel, Bytes data, Failure *failure);
    void (*close)(Channel *channel);
    bool stateless; /* each read after a write is a request of its own */
};

/* `service` is "receive-pack" or "upload-pack". A new channel starts with the remote's refs. */
Channel *local_channel(Arena *arena, const MirrorConfig *mirror, const char *service, Failure *failure);
Channel *ssh_channel(Arena *arena, const MirrorConfig *mirror, const char *service, Failure *failure);

/* Talks to a program over its standard input and output. `who` names the remote in messages. */
Channel *command_channel(Arena *arena, const Strings *command, const char *who, Millis timeout,
                         Failure *failure);

/* Fills `failure` for a conversation that ended early, from the remote's last messages. */
void failure_of_last_words(Arena *arena, Failure *failure, const char *who, const char *words);
bool fail_for_silence(Arena *arena, Failure *failure, const char *who, Millis timeout);
