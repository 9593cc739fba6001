/* SSH, through libssh2 or the system's ssh: what both need, and the choice between them. */
#pragma once

#include "remote/channel.h"
#include "remote/known_hosts.h"

typedef struct {
    const MirrorConfig *mirror;
    const char *who; /* host and port */
    const char *key; /* the private key's text; NULL leaves the choice to the system's ssh */
    Strings known_hosts_files;
    KnownHost known;
    bool key_suits_libssh2;
    bool builtin; /* libssh2 is tried first */
} SshPlan;

/* Reads the key and known_hosts, and picks a client. */
bool ssh_plan(Arena *arena, const MirrorConfig *mirror, SshPlan *plan, Failure *failure);

/* Returns advice on how to record the host's key. */
const char *ssh_host_key_advice(Arena *arena, const SshPlan *plan);

/* Runs `command` on the host. Sets `*outmatched` if it failed for want of a common algorithm. */
Channel *ssh_builtin_channel(Arena *arena, const SshPlan *plan, const char *command,
                             bool *no_common_algorithm, Failure *failure);
