#include "remote/aws_signature.h"

#include "base/url.h"
#include "remote/secret.h"

/* "20260102T030405Z". */
static const char *stamp_of(Arena *arena, Millis time) {
    return str_replace(arena, str_replace(arena, time_format(arena, time), "-", ""), ":", "");
}

static const char *scope_of(Arena *arena, const char *stamp, const char *region, const char *service) {
    return str_format(arena, "%.8s/%s/%s/aws4_request", stamp, region, service);
}

static const char *sign(Arena *arena, const char *secret, const char *stamp, const char *scope,
                        const char *request) {
    const char *message =
        str_format(arena, "AWS4-HMAC-SHA256\n%s\n%s\n%s", stamp, scope, sha256_hex(arena, bytes_of(request)));
    Bytes key = bytes_of(str_format(arena, "AWS4%s", secret));
    Strings steps = str_split(arena, scope, '/');
    vec_each (step, &steps)
        key = hmac_sha256(arena, key, bytes_of(step));
    Bytes signature = hmac_sha256(arena, key, bytes_of(message));
    return hex_encode(arena, signature.data, signature.len);
}

/* Unlike other AWS services, this one signs the time without its Z, and no payload. */
const char *codecommit_password(Arena *arena, const char *secret, const char *region, const char *host,
                                const char *path, Millis now) {
    const char *stamp = stamp_of(arena, now);
    const char *request = str_format(arena, "GIT\n%s\n\nhost:%s\n\nhost\n", path, host);
    return str_format(arena, "%s%s", stamp,
                      sign(arena, secret, str_copy_n(arena, stamp, strlen(stamp) - 1),
                           scope_of(arena, stamp, region, "codecommit"), request));
}

Strings sts_headers(Arena *arena, const AwsCredentials *credentials, const char *region, const char *url,
                    const char *body, Millis now) {
    Url parts = url_split(arena, url, URL_STRICT);
    const char *stamp = stamp_of(arena, now), *scope = scope_of(arena, stamp, region, "sts");
    const char *token = credentials->session_token;
    const char *names = token ? "host;x-amz-date;x-amz-security-token" : "host;x-amz-date";
    Strings headers = {0};
    vec_push(arena, &headers, str_format(arena, "host:%s%s", parts.host, parts.port));
    vec_push(arena, &headers, str_format(arena, "x-amz-date:%s", stamp));
    if (token)
        vec_push(arena, &headers, str_format(arena, "x-amz-security-token:%s", token));
    const char *request =
        str_format(arena, "POST\n%s\n\n%s\n\n%s\n%s", str_or(parts.path, "/"),
                   str_join(arena, &headers, "\n"), names, sha256_hex(arena, bytes_of(body)));
    vec_push(arena, &headers,
             str_format(
                 arena, "Authorization: AWS4-HMAC-SHA256 Credential=%s/%s, SignedHeaders=%s, Signature=%s",
                 credentials->key_id, scope, names, sign(arena, credentials->secret, stamp, scope, request)));
    return headers;
}
