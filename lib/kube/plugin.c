#include "kube/plugin.h"

#include "base/json.h"
#include "kube/document.h"
#include "net/coprocess.h"
#include "yaml/write.h"

enum { SILENCE_SECONDS = 60 };

static json_t *cluster_info(Arena *arena, const Kubeconfig *config) {
    json_t *cluster = json_pack("{so}", "server", json_text(config->server));
    if (config->ca_pem.len)
        json_object_set_new(cluster, "certificate-authority-data",
                            json_text(base64_encode(arena, config->ca_pem)));
    if (config->tls_server_name)
        json_object_set_new(cluster, "tls-server-name", json_text(config->tls_server_name));
    if (config->proxy)
        json_object_set_new(cluster, "proxy-url", json_text(config->proxy));
    if (!node_is_nil(config->exec_config)) {
        Buf text = buf_new(arena);
        node_write_json(&text, config->exec_config);
        json_object_set_new(cluster, "config", json_loadb(text.data, text.len, JSON_DECODE_ANY, NULL));
    }
    return cluster;
}

/* Returns the ExecCredential that tells the plugin what is asked of it. */
static const char *request_variable(Arena *arena, const Kubeconfig *config) {
    json_t *spec = json_pack("{sb}", "interactive", false);
    if (node_true(config->exec, "provideClusterInfo"))
        json_object_set_new(spec, "cluster", cluster_info(arena, config));
    Buf text = buf_new(arena);
    buf_add_str(&text, "KUBERNETES_EXEC_INFO=");
    json_print(&text, json_pack("{sossso}", "apiVersion", json_text(node_str(config->exec, "apiVersion")),
                                "kind", "ExecCredential", "spec", spec));
    return text.data;
}

static Coprocess *start(Arena *arena, const Kubeconfig *config, Error *err) {
    const char *command = node_str(config->exec, "command");
    Strings arguments = {0}, variables = {0};
    vec_push(arena, &arguments, strchr(command, '/') ? kubeconfig_resolve(arena, config, command) : command);
    vec_each (argument, node_items(node_get(config->exec, "args")))
        vec_push(arena, &arguments, node_str(argument, ""));
    vec_each (entry, node_items(node_get(config->exec, "env")))
        vec_push(arena, &variables,
                 str_format(arena, "%s=%s", node_str(entry, "name"), node_str(entry, "value")));
    vec_push(arena, &variables, request_variable(arena, config));
    return coprocess_start(arena, &arguments, &variables, SECONDS(SILENCE_SECONDS), err);
}

static bool collect(Coprocess *process, Buf *output, Error *err) {
    int status = coprocess_collect(process, output);
    if (status < 0)
        return fail(err, "it was killed, or silent for %d seconds", SILENCE_SECONDS);
    const char *errors = str_trim(output->arena, coprocess_stderr(process));
    const char *last_break = strrchr(errors, '\n');
    return status == 0 || fail(err, "%s", str_or(last_break ? last_break + 1 : errors, "it gives no reason"));
}

static bool read_answer(Arena *arena, Bytes output, KubeCredentials *credentials, Error *err) {
    const Node *status = node_get(kube_document(arena, output), "status");
    const char *token = node_str(status, "token");
    const char *cert = node_str(status, "clientCertificateData"), *key = node_str(status, "clientKeyData");
    if (!*token && !(*cert && *key))
        return fail(err, "it printed no ExecCredential with a token or a certificate");
    if (*token)
        credentials->token = token;
    if (*cert && *key) {
        credentials->cert_pem = bytes_of(cert);
        credentials->key_pem = bytes_of(key);
    }
    return true;
}

bool plugin_credentials(Arena *arena, const Kubeconfig *config, KubeCredentials *credentials, Error *err) {
    Buf output = buf_new(arena);
    Coprocess *process = start(arena, config, err);
    if (process && collect(process, &output, err) && read_answer(arena, buf_bytes(&output), credentials, err))
        return true;
    error_prefix(err, "the credential plugin %s of %s failed", node_str(config->exec, "command"),
                 config->path);
    return false;
}
