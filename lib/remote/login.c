#include "remote/login.h"

#include "base/url.h"
#include "remote/secret.h"

bool login_locate(Login *login, Failure *failure) {
    Arena *arena = login->arena;
    const MirrorConfig *mirror = login->mirror;
    const AwsConfig *aws = mirror->credentials.aws;
    if (aws && !(login->region = aws_region(arena, aws, failure)))
        return false;
    login->url = mirror->url;
    if (aws && mirror->address.scheme == SCHEME_CODECOMMIT) {
        const char *usual = str_format(arena, "https://%s", codecommit_host(arena, login->region));
        login->url = url_join(arena, str_or(aws->endpoint, usual),
                              str_format(arena, "v1/repos/%s", mirror->address.path));
    }
    if (str_ends(login->url, "/"))
        login->url = str_copy_n(arena, login->url, strlen(login->url) - 1);
    const char *fault = address_parse(arena, login->url, &login->address);
    return !fault || fail_for_good(arena, failure, NULL, "the url %s", fault);
}

static const char *cache_key(const Login *login) {
    const GitHubAppConfig *app = login->mirror->credentials.github_app;
    return str_format(login->arena, "%s %s %s %s", app->api_url, app->app_id, app->installation_id,
                      login->url);
}

static const char *app_token(Login *login, Failure *failure) {
    const char *kept = clock_now() < login->app.usable_until
                           ? login->app.token
                           : token_cache_get(login->arena, login->cache, cache_key(login));
    login->app_token_reused = kept != NULL;
    if (kept)
        return kept;
    if (!github_app_token(login->arena, login->mirror, &login->app, failure))
        return NULL;
    token_cache_put(login->arena, login->cache, cache_key(login), login->app.token, login->app.usable_until);
    return login->app.token;
}

static const char *signature(Login *login, const char **user, Failure *failure) {
    const MirrorConfig *mirror = login->mirror;
    if (clock_now() >= login->aws.usable_until) {
        AwsCredentials found;
        if (!aws_credentials(login->arena, mirror, login->region, &found, failure))
            return NULL;
        login->aws = found;
    }
    const AwsCredentials *aws = &login->aws;
    *user = aws->key_id;
    if (aws->session_token) {
        *user = str_format(login->arena, "%s%%%s", aws->key_id, aws->session_token);
        strings_add(login->arena, &login->secrets, aws->session_token);
    }
    return codecommit_password(login->arena, aws->secret, login->region, login->address.host,
                               login->address.path, clock_now());
}

static bool has_credentials(const Credentials *credentials) {
    return credentials->aws || credentials->github_app || credentials->password_file;
}

static const char *find_password(Login *login, const char **user, Failure *failure) {
    const Credentials *credentials = &login->mirror->credentials;
    if (credentials->aws)
        return signature(login, user, failure);
    if (credentials->github_app)
        return app_token(login, failure);
    return secret_read(login->arena, "credentials", credentials->password_file, failure);
}

bool login_authorize(Login *login, Strings *headers, Failure *failure) {
    Arena *arena = login->arena;
    const Credentials *credentials = &login->mirror->credentials;
    if (!has_credentials(credentials))
        return true;
    const char *user = credentials->username;
    const char *password = find_password(login, &user, failure);
    if (!password)
        return false;
    const char *encoded = base64_encode(arena, bytes_of(str_format(arena, "%s:%s", user, password)));
    strings_add(arena, &login->secrets, encoded);
    strings_add(arena, &login->secrets, password);
    vec_push(arena, headers, str_format(arena, "Authorization: Basic %s", encoded));
    return true;
}

bool login_forget(Login *login) {
    login->app = (InstallationToken){0};
    token_cache_clear(login->cache);
    return login->app_token_reused;
}

const char *login_advice(const Login *login, int status) {
    const Credentials *credentials = &login->mirror->credentials;
    if (!has_credentials(credentials))
        return "check the url, and give the mirror credentials: token_file, or username and password_file";
    if (status == 404)
        return "check the url, and that the repository exists and this credential may see it";
    if (credentials->aws)
        return str_format(
            login->arena,
            "check that the credentials from %s are current and allow codecommit:GitPush and GitPull, "
            "that the region is %s, and this machine's clock",
            login->aws.source, login->region);
    if (credentials->github_app)
        return "give the App read and write access to Contents, and approve that on its installation";
    return str_format(login->arena,
                      status == 401 ? "the secret in %s is wrong or has expired: replace it"
                                    : "give the credential in %s write access to the repository",
                      credentials->password_file);
}
