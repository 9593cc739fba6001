/* A kubeconfig's current context: which server, and how to prove who is calling. */
#pragma once

#include "yaml/node.h"

typedef struct {
    const char *token;
    Bytes cert_pem, key_pem;
} KubeCredentials;

typedef struct {
    const char *path;
    const char *server; /* with no final slash */
    const char *proxy, *tls_server_name;
    Bytes ca_pem;
    KubeCredentials credentials;
    const Node *exec;        /* the credential plugin, or NULL */
    const Node *exec_config; /* what the cluster's entry has for the plugin, or NULL */
    Strings impersonation;   /* as headers */
} Kubeconfig;

/* Reads the file and those that it names. No message quotes a credential. */
bool kubeconfig_load(Arena *arena, const char *path, Kubeconfig *config, Error *err);

/* Returns a path that the kubeconfig names: a relative one starts at its directory. */
const char *kubeconfig_resolve(Arena *arena, const Kubeconfig *config, const char *path);

/* Returns the proxy as an HttpRequest takes it. */
const char *kubeconfig_proxy(Arena *arena, const Kubeconfig *config);
