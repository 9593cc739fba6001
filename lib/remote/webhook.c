#include "remote/webhook.h"

#include "remote/secret.h"

bool webhook_post(Arena *arena, const Webhook *webhook, Bytes json, Failure *failure) {
    HttpRequest request = {.method = "POST",
                           .url = webhook->url,
                           .body = json,
                           .ca_file = webhook->ca_file,
                           .timeout = SECONDS(15)};
    vec_push(arena, &request.headers, "Content-Type: application/json");
    if (webhook->secret_file) {
        const char *secret = secret_read(arena, "secret_file", webhook->secret_file, failure);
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
