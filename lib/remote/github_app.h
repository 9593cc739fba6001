/* Logging in as a GitHub App: a signed JWT is exchanged for an installation token that lasts an hour. */
#pragma once

#include "config/mirrors.h"
#include "remote/failure.h"

typedef struct {
    const char *token;
    Millis usable_until; /* some minutes before it expires */
} InstallationToken;

/* Returns the App's proof of identity, valid around `now`. */
const char *github_app_jwt(Arena *arena, const GitHubAppConfig *app, Millis now, Failure *failure);

/* Asks for a new token that is good for the mirror's repository alone. */
bool github_app_token(Arena *arena, const MirrorConfig *mirror, InstallationToken *token, Failure *failure);
