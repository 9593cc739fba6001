/* The API server's rules that relate several fields, and so need code. A `check=` in
 * schema/kubernetes/refinements.yaml says where each applies. */
#pragma once

#include "openapi/walk.h"

#define INVARIANTS(X)                                                                                        \
    /* invariants_pod.c */                                                                                   \
    X(AUTOSCALER, autoscaler)                                                                                \
    X(DAEMON_SET_STRATEGY, daemon_set_strategy)                                                              \
    X(DEPLOYMENT, deployment)                                                                                \
    X(JOB, job)                                                                                              \
    X(POD, pod)                                                                                              \
    X(PRIVILEGES, privileges)                                                                                \
    X(RESOURCES, resources)                                                                                  \
    X(LIMIT_RANGE, limit_range)                                                                              \
    X(WORKLOAD, workload)                                                                                    \
    /* invariants_crd.c */                                                                                   \
    X(DEFINITION, definition)                                                                                \
    X(STRUCTURAL, structural)                                                                                \
    /* invariants.c */                                                                                       \
    X(ACCESS_MODES, access_modes)                                                                            \
    X(ANNOTATION_SIZE, annotation_size)                                                                      \
    X(CLAIM, claim)                                                                                          \
    X(CLUSTER_SUBJECT, cluster_subject)                                                                      \
    X(CONFIG_MAP, config_map)                                                                                \
    X(PERSISTENT_VOLUME, persistent_volume)                                                                  \
    X(PORT_RANGE, port_range)                                                                                \
    X(PRIORITY, priority)                                                                                    \
    X(SECRET, secret)                                                                                        \
    X(SERVICE, service)

#define X(NAME, name) INVARIANT_##NAME,
typedef enum { INVARIANTS(X) } Invariant;
#undef X

#define X(NAME, name) void invariant_##name(SchemaWalk *walk, const SchemaPlace *place);
INVARIANTS(X)
#undef X

void check_invariant(SchemaWalk *walk, const SchemaPlace *place, Invariant invariant);

/* Complains of `high` if it and `low` are both numbers or quantities, and it is the smaller. */
void require_at_least(SchemaWalk *walk, const SchemaPlace *high, const SchemaPlace *low);
