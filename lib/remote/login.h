/* Where an HTTPS mirror is, and the credentials for each request to it. */
#pragma once

#include "remote/aws.h"
#include "remote/github_app.h"
#include "remote/token_cache.h"

typedef struct {
    Arena *arena;
    const MirrorConfig *mirror;
    TokenCache *cache; /* may be NULL */
    Strings secrets;   /* all that was sent, to blank out of what the remote says */

    /* Set by login_locate. */
    const char *url, *region;
    Address address;

    InstallationToken app;
    bool app_token_reused; /* the token is older than the latest request */
    AwsCredentials aws;
} Login;

bool login_locate(Login *login, Failure *failure);
/* Adds the Authorization header, if the mirror has credentials: signed now, or renewed if old. */
bool login_authorize(Login *login, Strings *headers, Failure *failure);
/* After a refusal: forgets the App's token, which may be revoked or lack a permission that was granted since.
 * Returns whether it was an old one, so that the request is worth repeating. */
bool login_forget(Login *login);
/* Returns advice for status 401, 403 or 404. */
const char *login_advice(const Login *login, int status);
