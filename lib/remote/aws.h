/* AWS credentials, found as the AWS tools find them, and CodeCommit's form of Signature Version 4.
 * No metadata service is ever asked: a credential_process can do that. */
#pragma once

#include "config/mirrors.h"
#include "remote/failure.h"

typedef struct {
    const char *key_id, *secret;
    const char *session_token; /* or NULL */
    const char *source;        /* for people: "profile ci" */
    const char *file;          /* that holds the secret, if one does */
    Millis usable_until;       /* then they must be found again */
} AwsCredentials;

bool aws_credentials(Arena *arena, const AwsConfig *aws, Millis timeout, AwsCredentials *credentials,
                     Failure *failure);
/* Returns the region from the config, else the environment, else the profile. */
const char *aws_region(Arena *arena, const AwsConfig *aws, Failure *failure);

/* Returns the password for a request that is made at `now`. `host` has no port. */
const char *codecommit_password(Arena *arena, const char *secret, const char *region, const char *host,
                                const char *path, Millis now);
