#include "remote/github_app.h"

#include <openssl/pem.h>

#include "base/json.h"
#include "base/text.h"
#include "base/url.h"
#include "remote/secret.h"

#define RENEWAL_MARGIN MINUTES(5)

static const char *base64url(Arena *arena, Bytes data) {
    const char *text = str_replace(arena, base64_encode(arena, data), "=", "");
    return str_replace(arena, str_replace(arena, text, "+", "-"), "/", "_");
}

/* Empty unless `pem` is an RSA key without a passphrase. */
static Bytes sign_rs256(Arena *arena, const char *pem, Bytes message) {
    BIO *source = BIO_new_mem_buf(pem, -1);
    EVP_PKEY *key = PEM_read_bio_PrivateKey(source, NULL, NULL, "");
    EVP_MD_CTX *signer = EVP_MD_CTX_new();
    size_t len = key && EVP_PKEY_base_id(key) == EVP_PKEY_RSA ? EVP_PKEY_size(key) : 0;
    unsigned char *signature = arena_alloc(arena, len + 1);
    bool made =
        len && EVP_DigestSignInit(signer, NULL, EVP_sha256(), NULL, key) == 1 &&
        EVP_DigestSign(signer, signature, &len, (const unsigned char *)message.data, message.len) == 1;
    EVP_MD_CTX_free(signer);
    EVP_PKEY_free(key);
    BIO_free(source);
    return (Bytes){(const char *)signature, made ? len : 0};
}

const char *github_app_jwt(Arena *arena, const GitHubAppConfig *app, Millis now, Failure *failure) {
    const char *pem = secret_read_key(arena, "private_key", app->private_key, true, failure);
    if (!pem)
        return NULL;
    /* GitHub allows ten minutes. A minute's room at each end forgives a drifting clock. */
    const char *claims =
        str_format(arena, "{\"iat\":%lld,\"exp\":%lld,\"iss\":\"%s\"}", (long long)(now - MINUTES(1)) / 1000,
                   (long long)(now + MINUTES(8)) / 1000, app->app_id);
    const char *message =
        str_format(arena, "%s.%s", base64url(arena, bytes_of("{\"alg\":\"RS256\",\"typ\":\"JWT\"}")),
                   base64url(arena, bytes_of(claims)));
    Bytes signature = sign_rs256(arena, pem, bytes_of(message));
    if (signature.len)
        return str_format(arena, "%s.%s", message, base64url(arena, signature));
    failure_set(arena, failure, true, "use the .pem file from the App's settings page as it is",
                "private_key: %s holds no RSA private key without a passphrase", app->private_key);
    return NULL;
}

static Bytes scope_of(Arena *arena, const Address *address) {
    Strings parts = str_split(arena, address->path, '/');
    const char *name = "";
    vec_each (part, &parts)
        name = str_or(part, name);
    Buf body = buf_new(arena);
    buf_add_str(&body, "{\"repositories\":[");
    text_add_json(&body, (Bytes){name, strlen(name) - (str_ends(name, ".git") ? 4 : 0)});
    buf_add_str(&body, "]}");
    return buf_bytes(&body);
}

static const char *advice_on(int status) {
    switch (status) {
    case 401:
        return "check app_id, that private_key is one of that App's keys, and this machine's clock";
    case 403:
        return "the installation may be suspended, or an IP allow list may shut this machine out";
    case 404:
        return "check installation_id and api_url";
    case 422:
        return "add the repository to those that the App's installation may use";
    default:
        return NULL;
    }
}

static bool take_token(Arena *arena, const HttpResponse *response, const Strings *secrets,
                       InstallationToken *token, Failure *failure) {
    const json_t *answer = json_owned(arena, json_loadb(response->body.data, response->body.len, 0, NULL));
    token->token = json_string_value(json_object_get(answer, "token"));
    if (response->status / 100 != 2 || str_empty(token->token)) {
        const char *words = str_or(json_string_value(json_object_get(answer, "message")), "no token");
        failure_of_status(arena, failure, "GitHub's API", response, failure_quote(arena, words, secrets));
        if (failure->permanent)
            failure->advice = str_or(advice_on(response->status), failure->advice);
        return false;
    }
    token->usable_until =
        expiry_of(arena, json_string_value(json_object_get(answer, "expires_at"))) - RENEWAL_MARGIN;
    return true;
}

bool github_app_token(Arena *arena, const MirrorConfig *mirror, InstallationToken *token, Failure *failure) {
    const GitHubAppConfig *app = mirror->credentials.github_app;
    const char *jwt = github_app_jwt(arena, app, clock_now(), failure);
    if (!jwt)
        return false;
    HttpRequest request = {
        .method = "POST",
        .url = url_join(arena, app->api_url,
                        str_format(arena, "app/installations/%s/access_tokens", app->installation_id)),
        .body = scope_of(arena, &mirror->address),
        .ca_file = mirror->ca_file,
        .proxy = mirror->proxy,
        .timeout = mirror->timeout,
    };
    vec_push(arena, &request.headers, "Accept: application/vnd.github+json");
    vec_push(arena, &request.headers, "Content-Type: application/json");
    vec_push(arena, &request.headers, str_format(arena, "Authorization: Bearer %s", jwt));
    Strings secrets = {0};
    vec_push(arena, &secrets, jwt);
    HttpResponse response;
    return http_ask(arena, &request, &response, failure) &&
           take_token(arena, &response, &secrets, token, failure);
}
