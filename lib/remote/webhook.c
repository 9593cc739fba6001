#include "remote/webhook.h"

#include "base/text.h"
#include "base/url.h"
#include "remote/secret.h"

bool webhook_post(Arena *arena, const Webhook *webhook, Bytes json, Failure *failure) {
    HttpRequest request = {.method = "POST",
                           .url = webhook->url,
                           .body = json,
                           .ca_file = webhook->ca_file,
                           .timeout = SECONDS(15)};
    vec_push(arena, &request.headers, "Content-Type: application/json");
    if (webhook->secret_file) {
        const char *secret = secret_read_shared(arena, "secret_file", webhook->secret_file, failure);
        if (!secret)
            return false;
        vec_push(arena, &request.headers,
                 str_format(arena, "X-Signature: %s", body_signature(arena, secret, json)));
    }
    HttpResponse response;
    if (!http_ask(arena, &request, &response, failure))
        return false;
    if (response.status / 100 == 2)
        return true;
    failure_of_status(arena, failure, "the webhook", &response, NULL);
    return false;
}

/* The path is what the Receiver shows as status.webhookPath. */
static const char *url_of(Arena *arena, const ReceiverConfig *receiver, const char *token) {
    if (receiver->type == RECEIVER_ARGOCD &&
        words_contain(WORDS("", "/"), url_split(arena, receiver->url, URL_STRICT).path))
        return url_join(arena, receiver->url, "api/webhook");
    if (!receiver->flux_name)
        return receiver->url;
    const char *seed = str_format(arena, "%s%s%s", token, receiver->flux_name, receiver->flux_namespace);
    return url_join(arena, receiver->url, str_format(arena, "hook/%s", sha256_hex(arena, bytes_of(seed))));
}

/* Returns the fields of a forge's push event that a resourceFilter is likely to read, and with a `repository`
 * those that Argo CD reads. The mirror's default branch is not known, so every branch passes for it: that
 * costs the Applications which follow HEAD only a refresh. */
static Bytes push_event(Arena *arena, const char *ref, const char *id, const char *repository) {
    Buf body = buf_new(arena);
    buf_add_str(&body, "{\"ref\":");
    text_add_json(&body, bytes_of(ref));
    if (repository) {
        buf_add_str(&body, ",\"repository\":{\"html_url\":");
        text_add_json(&body, bytes_of(str_concat(arena, WORDS("https://", repository))));
        buf_add_str(&body, ",\"default_branch\":");
        text_add_json(&body, bytes_of(str_or(str_after(ref, "refs/heads/"), "")));
        buf_add_char(&body, '}');
    }
    buf_printf(&body, ",\"after\":\"%s\"}", str_or(id, "0000000000000000000000000000000000000000"));
    return buf_bytes(&body);
}

static Strings headers_of(Arena *arena, ReceiverType type, const char *token, Bytes body) {
    Strings headers = {0};
    vec_push(arena, &headers, "Content-Type: application/json");
    switch (type) {
    case RECEIVER_GENERIC:
        break;
    case RECEIVER_GENERIC_HMAC:
        vec_push(arena, &headers, str_format(arena, "X-Signature: %s", body_signature(arena, token, body)));
        break;
    case RECEIVER_GITHUB:
    case RECEIVER_ARGOCD:
        vec_push(arena, &headers, "X-GitHub-Event: push");
        if (*token)
            vec_push(arena, &headers,
                     str_format(arena, "X-Hub-Signature-256: %s", body_signature(arena, token, body)));
        break;
    case RECEIVER_GITLAB:
        vec_push(arena, &headers, "X-Gitlab-Event: Push Hook");
        vec_push(arena, &headers, str_format(arena, "X-Gitlab-Token: %s", token));
        break;
    }
    return headers;
}

static const char *advice_on_argo(int status) {
    if (status == 400)
        return "secret_file must hold webhook.github.secret of argocd-secret (one final newline is dropped)";
    if (status == 503)
        return "Argo CD's queue of webhooks may be full";
    return status < 400 || status == 404 || status == 405
               ? "the url must lead to /api/webhook of argocd-server, or of the ApplicationSet controller on "
                 "port 7000"
               : NULL;
}

static const char *advice_on(const ReceiverConfig *receiver, int status) {
    if (receiver->type == RECEIVER_ARGOCD)
        return advice_on_argo(status);
    switch (status) {
    case 202:
        return "that is the answer of notification-controller's event port: route the url to the Service "
               "webhook-receiver instead";
    case 400:
        return "the type must be the Receiver's spec.type, secret_file must hold the token of its Secret "
               "(one final newline is dropped), and spec.events, if set, must list the push event";
    case 404:
        if (receiver->flux_name)
            return "no Receiver has the derived path: check its namespace and name, and that secret_file "
                   "holds the token of its Secret (one final newline is dropped)";
        return "no Receiver has this path: take it from the Receiver's status.webhookPath, with no final "
               "slash, or set 'receiver: NAMESPACE/NAME' to derive it";
    case 500:
        return "see notification-controller's log: an object in the Receiver's spec.resources may not exist, "
               "or its filter may read a field other than req.ref and req.after";
    case 503:
        return "the Receiver may be suspended or not ready: see 'flux get receivers'";
    default:
        return status < 300 ? "a Flux Receiver answers 200, so something else serves this url" : NULL;
    }
}

static bool post_event(Arena *arena, const ReceiverConfig *receiver, const char *token, Bytes body,
                       Failure *failure) {
    HttpRequest request = {
        .method = "POST",
        .url = url_of(arena, receiver, token),
        .headers = headers_of(arena, receiver->type, token, body),
        .body = body,
        .ca_file = receiver->ca_file,
        .proxy = receiver->proxy,
        .timeout = receiver->timeout,
    };
    HttpResponse response;
    if (!http_ask(arena, &request, &response, failure))
        return false;
    if (response.status == 200)
        return true;
    /* The body is not quoted, since an error page may repeat the secret path. */
    failure_of_status(arena, failure, "the receiver", &response, NULL);
    failure->advice = str_or(advice_on(receiver, response.status), failure->advice);
    return false;
}

bool receiver_notify(Arena *arena, const ReceiverConfig *receiver, const char *ref, const char *id,
                     Failure *failure) {
    const char *token = "";
    if (receiver->secret_file &&
        !(token = secret_read_shared(arena, "secret_file", receiver->secret_file, failure)))
        return false;
    if (receiver->type != RECEIVER_ARGOCD)
        return post_event(arena, receiver, token, push_event(arena, ref, id, NULL), failure);
    /* An event names one repository, and Argo CD takes it for any scheme, user and port. */
    Strings repositories = {0};
    vec_each (url, &receiver->repo_urls)
        strings_add(arena, &repositories, url_identity(arena, url));
    vec_each (repository, &repositories)
        if (!post_event(arena, receiver, token, push_event(arena, ref, id, repository), failure))
            return false;
    return true;
}
