/* The config's `daemon` key: how custody-mirrord runs. */
#pragma once

#include "config/config.h"
#include "config/reader.h"

struct DaemonConfig {
    Millis poll; /* how often refs are compared without a wake-up */
};

/* `section` may be NULL, for the defaults. */
const DaemonConfig *daemon_config_read(ConfigReader *reader, const Node *section);
