/* Running the checks: from a plan to the findings that it introduces. */
#pragma once

#include "config/config.h"
#include "model/finding.h"
#include "model/verdict.h"
#include "plan/plan.h"

/* Why an owner is behind, however long ago the commits landed. */
typedef struct {
    const Owner *owner; /* of the live fleet; NULL if there is no stall */
    const char *cause;  /* a clause: "flux-system/infra is suspended" */
    bool spec_only;     /* it applies new files, with a spec that its parent cannot update */
    bool over;          /* it ended at the plan's replaced_at, which is too recent */
    bool unprompted;    /* it could run, but nothing made it do so before then */
} Stall;

/* A commit that Flux may still be running, other than the live one. */
typedef struct {
    const char *commit;
    Millis replaced_at; /* when its successor landed */
    const Plan *plan;   /* from it to the fleet being judged */
    Changes lost;       /* the changes of that plan whose losses this push introduces */
    Stall stall;        /* if it has an owner, only that one still runs this commit */
} EarlierPlan;

/* A cluster that an earlier commit had, the live one lacks, and the push brings back. */
typedef struct {
    const Cluster *cluster;
    const char *commit; /* the last that had it */
    const Plan *plan;   /* from that commit to the fleet being judged */
} ReturningCluster;

typedef struct {
    const Config *config;
    const Plan *plan;   /* its `before` is an empty fleet for a first push and for `check --all` */
    bool has_base;      /* false in those two cases */
    bool is_push;       /* false for `custody check` */
    const char *pusher; /* NULL if unknown */
    VEC(ReturningCluster) returning;
    VEC(EarlierPlan) earlier;
    Map behind_mirror; /* the names of the clusters for which the daemon holds a commit back */
    Millis now;
    /* The fleet that many pushes before the live one, rendered on demand; NULL, or returns NULL, if unknown.
     */
    const Fleet *(*previous)(void *context, size_t age);
    void *context;
    /* For a tenant: its fleets as they would be if it were empty, rendered on demand. */
    const Fleet *(*without_tenant)(void *workspace);
    void *workspace;
} CheckInput;

typedef struct {
    Findings findings; /* with default severities; policy comes later */
    Strings notes;     /* one line each for the pusher: "X will be handed over" */
    UnseenOwners unseen;
    size_t unchecked; /* objects of kinds with no known schema */
} CheckResult;

CheckResult checks_run(Arena *arena, const CheckInput *input);
