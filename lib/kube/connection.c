#include "kube/connection.h"

#include <unistd.h>

#include "kube/document.h"
#include "kube/plugin.h"

enum { BUSY_RETRIES = 3 };

Kube *kube_open(Arena *arena, const char *kubeconfig, Error *err) {
    Kube *kube = NEW(arena, Kube);
    kube->arena = arena;
    if (!kubeconfig_load(arena, kubeconfig, &kube->config, err))
        return NULL;
    kube->session = http_session_new(arena);
    return kube;
}

static Strings headers_for(Arena *arena, const Kubeconfig *config, KubeRequest request) {
    Strings headers = {0};
    vec_push(arena, &headers, str_format(arena, "Accept: %s", str_or(request.accept, "application/json")));
    if (request.content_type)
        vec_push(arena, &headers, str_format(arena, "Content-Type: %s", request.content_type));
    /* As with kubectl, a token never travels in the clear. */
    if (config->credentials.token && str_starts(config->server, "https://"))
        vec_push(arena, &headers, str_format(arena, "Authorization: Bearer %s", config->credentials.token));
    vec_append(arena, &headers, &config->impersonation);
    return headers;
}

static bool exchange(Kube *kube, KubeRequest request, KubeReply *reply, Error *err) {
    const Kubeconfig *config = &kube->config;
    Arena *scratch = arena_new(kube->arena, "kube request");
    HttpRequest http = {
        .session = kube->session,
        .method = request.method,
        .url = str_format(scratch, "%s%s", config->server, request.path),
        .headers = headers_for(scratch, config, request),
        .body = request.body ? bytes_of(request.body) : (Bytes){0},
        .ca_pem = config->ca_pem,
        .client_cert_pem = config->credentials.cert_pem,
        .client_key_pem = config->credentials.key_pem,
        .tls_server_name = config->tls_server_name,
        .proxy = kubeconfig_proxy(scratch, config),
    };
    HttpResponse response;
    bool answered = http_send(scratch, &http, &response, err);
    if (answered)
        *reply = (KubeReply){response.status, kube_document(kube->arena, response.body)};
    arena_free(scratch);
    return answered;
}

static bool run_plugin(Kube *kube, Error *err) {
    kube->plugin_ran = plugin_credentials(kube->arena, &kube->config, &kube->config.credentials, err);
    return kube->plugin_ran;
}

/* Credentials expire while a client is in use: the plugin gives new ones, or the files hold them. */
static bool renew_credentials(Kube *kube, Error *err) {
    if (kube->config.exec)
        return run_plugin(kube, err);
    return kubeconfig_load(kube->arena, kube->config.path, &kube->config, err);
}

bool kube_send(Kube *kube, KubeRequest request, KubeReply *reply, Error *err) {
    if (kube->config.exec && !kube->plugin_ran && !run_plugin(kube, err))
        return false;
    if (!exchange(kube, request, reply, err))
        return false;
    if (reply->status == 401 && !(renew_credentials(kube, err) && exchange(kube, request, reply, err)))
        return false;
    for (int retry = 0; reply->status == 429 && retry < BUSY_RETRIES; retry++) {
        sleep(1);
        if (!exchange(kube, request, reply, err))
            return false;
    }
    return true;
}

bool kube_succeeded(const Kube *kube, KubeReply reply, Error *err) {
    const char *message = node_str(reply.body, "message");
    if (reply.status / 100 == 2)
        return reply.body ||
               fail(err, "the server in %s does not answer as Kubernetes does", kube->config.path);
    if (reply.status == 401)
        return fail(err, "the cluster refuses the credentials in %s: they are wrong or have expired",
                    kube->config.path);
    if (reply.status == 403)
        return fail(err, "permission denied: %s", str_or(message, "the cluster gives no reason"));
    return fail(err, "the cluster answered %d%s%s", reply.status, *message ? ": " : "", message);
}
