/* A profile in AWS's shared config and credentials files. */
#pragma once

#include "base/map.h"
#include "config/mirrors.h"
#include "remote/failure.h"

typedef struct {
    const char *name;
    Map settings;            /* by their names in lower case; the credentials file's lie over the config's */
    const char *secret_file; /* the one that holds its secret key, if any does */
} AwsProfile;

/* With a NULL `name` it reads the config's profile, else the environment's, else the default. A profile
 * that does not exist has no settings. */
bool aws_profile_read(Arena *arena, const AwsConfig *aws, const char *name, AwsProfile *profile,
                      Failure *failure);
