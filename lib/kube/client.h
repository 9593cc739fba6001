/* A Kubernetes API client: discovery, reads, and the two kinds of write that hand-over needs.
 * Errors say what was asked and why it failed, and never hold a credential. */
#pragma once

#include "model/identity.h"

/* The field manager of every write. Flux strips the fields of managers named kubectl..., not this. */
#define KUBE_MANAGER "custody"

typedef struct Kube Kube;

/* Reads the kubeconfig, and does not connect yet. The arena holds the client and all results. */
Kube *kube_open(Arena *arena, const char *kubeconfig, Error *err);

/* A kind as the cluster serves it. */
typedef struct {
    const char *group, *kind;
    const char *api_version;
    const char *plural;
    bool namespaced;
} KubeResource;

/* `*resource` is NULL if the cluster serves no such kind. */
bool kube_discover(Kube *kube, const char *group, const char *kind, const KubeResource **resource,
                   Error *err);

/* `*object` is NULL if it, or its kind, does not exist. */
bool kube_get(Kube *kube, Identity id, const Node **object, Error *err);

typedef struct {
    const char *group, *kind;
    const char *namespace; /* NULL is all */
    const char *selector;  /* of labels; may be NULL */
    bool metadata_only;
} KubeQuery;

/* Appends every page of one consistent listing; nothing for a kind that does not exist. */
bool kube_list(Kube *kube, KubeQuery query, Nodes *objects, Error *err);

typedef enum {
    KUBE_APPLY, /* server-side apply: `fields` become all that custody holds of the object */
    KUBE_MERGE, /* a JSON merge patch: null removes a field */
} KubeMethod;

typedef struct {
    KubeMethod method;
    Identity id;
    const char *uid;    /* no other object is changed, and none is created */
    const char *fields; /* a JSON object */
    bool dry_run;
} KubeWrite;

/* It is no failure if the object with that uid no longer exists: `*gone` is then set. */
bool kube_write(Kube *kube, KubeWrite write, bool *gone, Error *err);

/* Asks the cluster whether these credentials may use `verb` on a kind. "" is all namespaces. */
bool kube_may(Kube *kube, const char *verb, const KubeResource *resource, const char *namespace,
              bool *allowed, Error *err);
