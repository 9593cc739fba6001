/* The services that hand out temporary AWS credentials: STS, a container's agent, and an instance's metadata.
 * Each is found through the variables that AWS's own tools read. Nothing is written to a file. */
#pragma once

#include <jansson.h>

#include "base/map.h"
#include "config/mirrors.h"
#include "remote/aws_signature.h"
#include "remote/failure.h"

typedef struct {
    Arena *arena;
    const MirrorConfig *mirror; /* its timeout applies to all, and its ca_file and proxy to STS */
    const char *region;
    Map settings; /* of the profile in use, if any */
    Failure *failure;
} AwsClient;

typedef struct {
    const char *arn;
    const char *session_name, *external_id, *seconds; /* may be NULL */
} AwsRole;

/* Replaces `credentials` with those of the role. */
bool aws_assume_role(const AwsClient *client, AwsRole role, AwsCredentials *credentials);
bool aws_from_web_identity(const AwsClient *client, AwsRole role, const char *token_file,
                           AwsCredentials *credentials);
bool aws_from_container(const AwsClient *client, AwsCredentials *credentials);
bool aws_from_instance(const AwsClient *client, AwsCredentials *credentials);

/* Whether a container's agent may be at the URL. Plain HTTP may lead only to this machine, or to the
 * addresses of ECS and EKS, since the request carries a token. */
bool aws_is_container_url(Arena *arena, const char *url);

/* Reads AccessKeyId, SecretAccessKey, Expiration and the session token, which is under `token_key`. Returns
 * whether both keys are there. */
bool aws_read_json(Arena *arena, const json_t *answer, const char *token_key, AwsCredentials *credentials);
