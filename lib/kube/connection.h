/* The authenticated exchange with an API server, below kube/client.h. */
#pragma once

#include "base/map.h"
#include "kube/client.h"
#include "kube/kubeconfig.h"
#include "net/http.h"

struct Kube {
    Arena *arena;
    Kubeconfig config;
    HttpSession *session;
    bool plugin_ran;
    Map resources; /* of KubeResource, by "group/Kind"; NULL for a kind that is not served */
    Map discovery; /* of Node, by path */
};

typedef struct {
    const char *method; /* NULL is GET */
    const char *path;   /* with its query, escaped */
    const char *content_type, *body;
    const char *accept; /* NULL is JSON */
} KubeRequest;

typedef struct {
    int status;
    const Node *body; /* NULL unless it is a JSON object */
} KubeReply;

/* Returns true if the server answered, with whatever status. */
bool kube_send(Kube *kube, KubeRequest request, KubeReply *reply, Error *err);

/* Whether the reply is a success; if not, `err` says why. */
bool kube_succeeded(const Kube *kube, KubeReply reply, Error *err);
