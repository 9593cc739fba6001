/* The config's `mirrors` key: where accepted revisions go, and who is told. */
#pragma once

#include "config/config.h"
#include "config/reader.h"

typedef enum { RECEIVER_GENERIC, RECEIVER_GENERIC_HMAC, RECEIVER_GITHUB, RECEIVER_GITLAB } ReceiverType;

typedef struct {
    const char *name; /* unique within its mirror, and safe to log: the URL's path is a secret */
    const char *url;
    ReceiverType type;
    const char *secret_file;
} ReceiverConfig;

struct MirrorConfig {
    const char *name;
    const char *url;
    Strings known_as;
    Strings refs;       /* globs over full names; a leading "!" excludes. None means all heads and tags */
    bool merge_inbound; /* take in commits made on the mirror */
    Millis timeout;     /* of silence from the remote */
    VEC(ReceiverConfig) receivers;
};

/* Reads one entry of the list. */
const MirrorConfig *mirror_config_read(ConfigReader *reader, const Node *entry);
