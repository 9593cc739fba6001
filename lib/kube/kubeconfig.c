#include "kube/kubeconfig.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text_file.h"
#include "base/url.h"
#include "yaml/read.h"

static const char *optional(const Node *map, const char *key) {
    return str_or(node_text(node_get(map, key)), NULL);
}

const char *kubeconfig_resolve(Arena *arena, const Kubeconfig *config, const char *path) {
    return path[0] == '/' ? path
                          : str_format(arena, "%s/%s", path_display(path_dir(arena, config->path)), path);
}

/* kubectl lets a SOCKS proxy resolve the server's name, which libcurl calls socks5h. */
const char *kubeconfig_proxy(Arena *arena, const Kubeconfig *config) {
    const char *proxy = str_or(config->proxy, str_or(getenv("HTTPS_PROXY"), getenv("https_proxy")));
    const char *socks = proxy ? str_after(proxy, "socks5://") : NULL;
    return socks ? str_format(arena, "socks5h://%s", socks) : config->proxy;
}

/* The body of the entry of `kind`s that the string `name` refers to. */
static bool find_entry(Arena *arena, const Node *root, const char *kind, const Node *name, const Node **body,
                       Error *err) {
    vec_each (entry, node_items(node_get(root, str_format(arena, "%ss", kind)))) {
        if (str_eq(node_str(entry, "name"), node_str(name, ""))) {
            *body = node_get(entry, kind);
            return true;
        }
    }
    return fail_at(err, node_location(name ? name : root), "there is no %s named \"%s\"", kind,
                   node_str(name, ""));
}

/* PEM text, given either as KEY-data or as the file KEY. */
static bool read_pem(Arena *arena, const Kubeconfig *config, const Node *map, const char *key, Bytes *pem,
                     Error *err) {
    const char *data_key = str_format(arena, "%s-data", key);
    const char *data = optional(map, data_key), *file = optional(map, key);
    if (data)
        return base64_decode(arena, data, pem) ||
               fail_at(err, node_location(node_get(map, data_key)), "%s is not base64", data_key);
    return !file || file_read(arena, kubeconfig_resolve(arena, config, file), pem, err);
}

static bool refuse_key(const Node *map, const char *key, const char *instead, Error *err) {
    const Node *value = node_get(map, key);
    if (node_is_nil(value) || str_eq(node_text(value), "false") || str_eq(node_text(value), ""))
        return true;
    return fail_at(err, node_location(value), "%s is not supported; use %s", key, instead);
}

static bool read_cluster(Arena *arena, const Node *cluster, Kubeconfig *config, Error *err) {
    const char *server = optional(cluster, "server");
    if (!server)
        return fail_at(err, node_location(cluster), "the cluster has no server");
    size_t len = strlen(server);
    config->server = str_format(arena, "%s%.*s", strstr(server, "://") ? "" : "https://",
                                (int)(server[len - 1] == '/' ? len - 1 : len), server);
    config->proxy = optional(cluster, "proxy-url");
    vec_each (entry, node_items(node_get(cluster, "extensions")))
        if (str_eq(node_str(entry, "name"), "client.authentication.k8s.io/exec"))
            config->exec_config = node_get(entry, "extension");
    config->tls_server_name = optional(cluster, "tls-server-name");
    return refuse_key(cluster, "insecure-skip-tls-verify", "certificate-authority", err) &&
           read_pem(arena, config, cluster, "certificate-authority", &config->ca_pem, err);
}

static bool read_token(Arena *arena, const Node *user, Kubeconfig *config, Error *err) {
    const char *file = optional(user, "tokenFile");
    Bytes text = bytes_of(node_str(user, "token"));
    if (file && !text_file_read(arena, kubeconfig_resolve(arena, config, file), &text, err))
        return false;
    config->credentials.token = str_or(str_trim(arena, text.data), NULL);
    return true;
}

static void read_impersonation(Arena *arena, const Node *user, Kubeconfig *config) {
    if (optional(user, "as"))
        vec_push(arena, &config->impersonation,
                 str_format(arena, "Impersonate-User: %s", optional(user, "as")));
    vec_each (group, node_items(node_get(user, "as-groups")))
        vec_push(arena, &config->impersonation,
                 str_format(arena, "Impersonate-Group: %s", node_str(group, "")));
    if (optional(user, "as-uid"))
        vec_push(arena, &config->impersonation,
                 str_format(arena, "Impersonate-Uid: %s", optional(user, "as-uid")));
    const Node *extra = node_get(user, "as-user-extra");
    for (size_t i = 0; node_is(extra, NODE_MAP) && i < extra->map.len; i++)
        vec_each (value, node_items(extra->map.items[i].value))
            vec_push(arena, &config->impersonation,
                     str_format(arena, "Impersonate-Extra-%s: %s",
                                url_escape(arena, extra->map.items[i].key, ""), node_str(value, "")));
}

static bool read_user(Arena *arena, const Node *user, Kubeconfig *config, Error *err) {
    KubeCredentials *credentials = &config->credentials;
    if (!refuse_key(user, "auth-provider", "an exec plugin", err) ||
        !refuse_key(user, "password", "a token", err) || !read_token(arena, user, config, err) ||
        !read_pem(arena, config, user, "client-certificate", &credentials->cert_pem, err) ||
        !read_pem(arena, config, user, "client-key", &credentials->key_pem, err))
        return false;
    if (!credentials->cert_pem.len != !credentials->key_pem.len)
        return fail_at(err, node_location(user), "a client certificate and its key must be given together");
    read_impersonation(arena, user, config);
    config->exec = node_is_nil(node_get(user, "exec")) ? NULL : node_get(user, "exec");
    return !config->exec || optional(config->exec, "command") ||
           fail_at(err, node_location(config->exec), "exec has no command");
}

static const Node *read_document(Arena *arena, const char *path, Error *err) {
    Bytes text;
    if (!file_read(arena, path, &text, err))
        return NULL;
    const Node *root = document_read(arena, text, (Location){path, 1}, 0, err);
    if (!root) /* the parser's own message may quote the file */
        error_set(err, ERROR_INVALID, err->at, "the kubeconfig is not valid YAML");
    return root;
}

bool kubeconfig_load(Arena *arena, const char *path, Kubeconfig *config, Error *err) {
    *config = (Kubeconfig){.path = path};
    const Node *root = read_document(arena, path, err), *context, *cluster, *user = NULL;
    if (!root)
        return false;
    if (!optional(root, "current-context"))
        return fail_at(err, ((Location){path, 0}), "the kubeconfig has no current-context");
    if (!find_entry(arena, root, "context", node_get(root, "current-context"), &context, err) ||
        !find_entry(arena, root, "cluster", node_get(context, "cluster"), &cluster, err))
        return false;
    if (optional(context, "user") && !find_entry(arena, root, "user", node_get(context, "user"), &user, err))
        return false;
    return read_cluster(arena, cluster, config, err) && read_user(arena, user, config, err);
}
