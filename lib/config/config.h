/* The server's config: $GIT_DIR/custody/config.yaml over /etc/custody/config.yaml (or the file
 * that CUSTODY_CONFIG names). Also the layout that a repository may describe in .custody.yaml. */
#pragma once

#include "base/clock.h"
#include "base/limits.h"
#include "model/fleet.h"
#include "model/rule.h"

typedef struct {
    const char *name;   /* the root path, if none is given */
    const char *path;   /* PATH or DIR//PATH; NULL to describe a discovered cluster by its name */
    const char *source; /* the Flux source that is this repository, where git does not show it; or NULL */
    Version flux, kubernetes;
    Map vars;               /* of strings: values that git does not hold */
    const char *kubeconfig; /* turns on hand-over; never from .custody.yaml */
} ClusterConfig;

/* The directory of this repository from which an OCI artifact is made. */
typedef struct {
    const char *url;
    const char *path;
} ArtifactConfig;

typedef struct {
    VEC(ClusterConfig) clusters;
    VEC(ArtifactConfig) artifacts;
    Map vars;          /* of strings, for every cluster */
    Strings unapplied; /* gitignore patterns for paths never applied on purpose */
    Nodes
        argocd_clusters; /* registered with Argo CD: maps of name, server, project, labels and annotations */
} Layout;

/* Another repository on this server, by the URL that manifests use. */
typedef struct {
    const char *url;
    const char *path;
} SourceConfig;

/* Who may allow a rule. */
typedef struct {
    bool restricted;
    Strings pushers;
} Allowers;

typedef struct {
    const char *text;
    Location at;
    ObjectName globs;
} ProtectPattern;

#define CHECK_VARIABLES "object", "oldObject", "pusher", "change"

/* One of the admin's own checks. */
typedef struct {
    const char *name, *expression;
    const char *message; /* may be NULL */
    Location at;
    const struct CelProgram *program;
    Strings kinds;    /* Kind or Kind.group; none means all */
    unsigned changes; /* a bit for each ChangeKind */
    Severity severity;
    Allowers allow;
} PolicyCheck;

typedef VEC(ProtectPattern) ProtectPatterns;
typedef VEC(PolicyCheck) PolicyChecks;

typedef struct {
    bool audit;           /* record and warn, never reject */
    bool accept_on_error; /* when the hook itself cannot run */
    bool require_reason;  /* an allowance must say why */
    struct {
        bool set;
        Severity severity;
    } rules[RULE_COUNT];
    Allowers allow[RULE_COUNT];
    Strings stateful;  /* Kind or Kind.group, added to the built-in list */
    Strings stateless; /* Kind or Kind.group, removed from the built-in list */
    ProtectPatterns protect;
    PolicyChecks checks;
    Millis settle;
} Policy;

/* A cluster's own policy, laid over the top level's. config/policy.h finds the one that holds. */
typedef struct {
    const char *fleet; /* as in Cluster */
    const char *root;  /* a clean path; NULL for all the other clusters of that fleet */
    Policy policy;
} ClusterPolicy;

typedef struct MirrorConfig MirrorConfig;       /* config/mirrors.h */
typedef struct DaemonConfig DaemonConfig;       /* config/daemon.h */
typedef struct FunctionsConfig FunctionsConfig; /* config/functions.h */
typedef struct ChartsConfig ChartsConfig;       /* config/charts.h */
typedef struct WebConfig WebConfig;             /* config/web.h */
typedef VEC(const MirrorConfig *) MirrorConfigs;

typedef struct {
    Strings branches; /* full names; none means the default */
    Layout layout;
    VEC(SourceConfig) sources;
    Strings read_by;     /* the fleet repositories that have this one among their sources */
    Strings schema_dirs; /* directories of CRDs on the server */
    Policy policy;
    VEC(ClusterPolicy) cluster_policies;
    Limits limits;
    Strings repositories; /* paths or globs: what the daemon and server-wide queries cover */
    MirrorConfigs mirrors;
    const DaemonConfig *daemon;       /* never NULL */
    const FunctionsConfig *functions; /* NULL if no kpt function may run */
    const ChartsConfig *charts;       /* never NULL */
    const WebConfig *web;             /* never NULL */
    Millis changed_at;                /* when one of its files was last written; 0 if it has none */
    Digest digest;                    /* of the files that it came from */
} Config;

/* Returns the path of the file that holds for all repositories. */
const char *config_server_path(void);
/* Missing files are no error. `git_dir` may be NULL, for the server's file alone. */
Config *config_load(Arena *arena, const char *git_dir, Error *err);

#define LAYOUT_FILE ".custody.yaml"

/* Reads the snapshot's .custody.yaml; the layout is empty if there is none. */
bool layout_load(Arena *arena, const Snapshot *snapshot, Layout *layout, Error *err);

/* Returns the server's entry for a cluster, or NULL. */
const ClusterConfig *config_cluster(const Config *config, const char *name);
/* Returns the path of the cluster's kubeconfig, or NULL. */
const char *config_kubeconfig(const Config *config, const char *cluster);
/* Whether any cluster has a kubeconfig. */
bool config_has_kubeconfig(const Config *config);
/* Whether `url` is the mirror's own, or one that it is known as. */
bool mirror_is_known_by(Arena *arena, const MirrorConfig *mirror, const char *url);
/* Returns the mirror that a cluster's root reads, or NULL. */
const MirrorConfig *config_mirror_of(const Config *config, const Cluster *cluster);
/* Whether the top-level policy lets `who` go ahead in spite of the rule. */
bool config_may_allow(const Config *config, Rule rule, const char *who);
