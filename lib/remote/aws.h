/* AWS credentials, found as the AWS tools find them, with one difference: a service is asked for them only if
 * custody's own config says so, by `source`, by `role_arn`, or by naming a profile or file that does. */
#pragma once

#include "config/mirrors.h"
#include "remote/aws_signature.h"
#include "remote/failure.h"

/* Returns the region from the config, else the environment, else the profile. */
const char *aws_region(Arena *arena, const AwsConfig *aws, Failure *failure);

/* The mirror must have credentials.aws. */
bool aws_credentials(Arena *arena, const MirrorConfig *mirror, const char *region,
                     AwsCredentials *credentials, Failure *failure);
