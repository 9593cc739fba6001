/* What makes a Kubernetes object the same object within a cluster, and how people name one. */
#pragma once

#include "base/error.h"
#include "base/pack.h"
#include "yaml/node.h"

/* No field is NULL. The core group and a cluster-scoped kind's namespace are "". */
typedef struct {
    const char *group, *kind, *namespace, *name;
} Identity;

static inline bool identity_is(Identity id, const char *group, const char *kind) {
    return str_eq(id.kind, kind) && str_eq(id.group, group);
}

/* As the manifest states it; the scope of its kind is not considered. */
Identity identity_of(Arena *arena, const Node *manifest);
bool identity_eq(Identity a, Identity b);
/* By group, kind, namespace and name. */
int identity_compare(Identity a, Identity b);
/* A key for maps. */
const char *identity_key(Arena *arena, Identity id);
/* "HelmRelease/assistant/influxdb", with "Kind.group" for a kind that several groups use. */
const char *identity_format(Arena *arena, Identity id);

/* A copy that outlives the fleet. */
Identity identity_copy(Arena *arena, Identity id);
void identity_pack(Buf *out, Identity id);
Identity identity_unpack(Packed *in);

/* An object as a user names it: KIND[.GROUP]/[NAMESPACE/]NAME. */
typedef struct {
    const char *kind;
    const char *group;     /* NULL matches any */
    const char *namespace; /* NULL matches any */
    const char *name;
} ObjectName;

/* The kind that kubectl means by a short name such as "pvc"; any other name as it is. */
const char *kind_of_short_name(const char *name);
bool object_name_parse(Arena *arena, const char *text, ObjectName *name, Error *err);
/* Kinds match in any case. */
bool object_name_matches(const ObjectName *name, Identity id);

#define GROUP_FLUX_KUSTOMIZE "kustomize.toolkit.fluxcd.io"
#define GROUP_FLUX_SOURCE "source.toolkit.fluxcd.io"
#define GROUP_FLUX_HELM "helm.toolkit.fluxcd.io"
#define GROUP_FLUX_NOTIFICATION "notification.toolkit.fluxcd.io"
#define GROUP_FLUX_OPERATOR "fluxcd.controlplane.io"
#define GROUP_CROSSPLANE "apiextensions.crossplane.io"
#define GROUP_CRD "apiextensions.k8s.io"
