/* The plan: what becomes of each object when Flux goes from one fleet to another. A pure function
 * of its input. */
#pragma once

#include "kpt/upstream.h"
#include "model/fleet.h"

#define GROUP_CROSSPLANE "apiextensions.crossplane.io"

typedef enum { CHANGE_CREATED, CHANGE_UPDATED, CHANGE_MOVED, CHANGE_REMOVED } ChangeKind;

/* From best to worst. Creations have none, and neither have updates, unless Flux may prune the
 * object on its way to the new state. */
typedef enum { OUTCOME_NONE, OUTCOME_KEPT, OUTCOME_ORPHANED, OUTCOME_RACE, OUTCOME_DELETED } Outcome;

/* Indexed by the enums above, and NULL-terminated. OUTCOME_NONE is "". */
extern const char *const change_names[];
extern const char *const outcome_names[];

/* Why a change has its outcome. A is the owner that the object leaves, and B the one it goes to. */
typedef enum {
    REASON_NONE,

    /* It survives. */
    REASON_PINNED,        /* the live object is marked against pruning */
    REASON_NO_PRUNE,      /* A does not prune */
    REASON_UNMANAGED,     /* nothing applies or prunes A's manifests */
    REASON_SUSPENDED,     /* A is suspended and stays so */
    REASON_NEVER_APPLIED, /* it came to A while A was suspended */
    REASON_ADOPTED_FIRST, /* B takes it over before A looks */
    REASON_OWNER_ORPHANS, /* A is deleted, and its finalizer deletes nothing */
    REASON_OWNER_LINGERS, /* A leaves git but goes on running */
    REASON_RETARGETED,    /* A turns to another cluster */
    REASON_KPT_DETACHED,  /* the live object is marked against kpt's pruning */
    REASON_KPT_ABANDONED, /* A is a package that leaves git, so nothing applies it again */
    REASON_RETIRED,       /* the cluster's root leaves git */

    /* It is lost, or may be. */
    REASON_PRUNED,         /* A prunes it */
    REASON_ON_RESUME,      /* a Kustomization that A prunes once it is resumed */
    REASON_OLD_SPEC,       /* A's old spec may meet the new files */
    REASON_PRUNE_ENABLED,  /* A starts to prune with this push */
    REASON_MARK_NOT_LIVE,  /* its mark stops Flux from applying the mark itself */
    REASON_BORROWED,       /* a third owner's old spec may take it, and then drop it */
    REASON_PASSING,        /* an old spec may apply a Kustomization, for a moment, that drops it */
    REASON_SHARED,         /* A and B both held it */
    REASON_NOT_ADOPTED,    /* B does not apply an object that exists */
    REASON_HEIR_SUSPENDED, /* B is suspended */
    REASON_HEIR_WAITS,     /* B waits for A */
    REASON_HEIR_IS_CHILD,  /* A creates B, and prunes right after */
    REASON_HEIR_OLD_SPEC,  /* A waits for B, which may be ready before its new spec arrives */
    REASON_RECLAIMED,      /* A's old spec still renders it, and may take it back from B */
    REASON_WAIT_IS_NEW,    /* A waits for B in only one of its two specs */
    REASON_WAIT_IS_BLIND,  /* A waits for B, but not for B to have the same revision */
    REASON_UNORDERED,      /* A and B run at once */
    REASON_OWNER_DELETED,  /* A's finalizer deletes it */
    REASON_OWNER_REPLACED, /* the same, and B is new */
    REASON_KPT_STRICT,     /* B is a package, and kpt takes over nothing that exists */
    REASON_CONTAINER,      /* its Namespace or its CustomResourceDefinition is deleted */
} Reason;

/* An owner's hold on an object. */
typedef struct {
    const Owner *owner;
    const Object *object;
} OwnedObject;

typedef VEC(OwnedObject) OwnedObjects;

/* An edit that makes Helm uninstall a release and install it anew. */
typedef struct {
    const char *what;  /* "release name", "chart" and so on */
    const char *field; /* of the spec, which sets it; NULL for the chart */
    const char *before, *after;
    Location at;
    bool inferred; /* from a chart's URL, or across a variable: the two may yet be the same */
} Reinstall;

typedef struct Change Change;

struct Change {
    ChangeKind kind;
    Outcome outcome;
    const char *cluster; /* the owner's target */
    Identity id;
    const Owner *from, *to;       /* `from` is NULL if created, `to` if removed */
    const Object *before, *after; /* likewise */
    /* The live objects that, pinned against pruning, make a move's outcome kept. None if it is
     * kept anyway, or if no pin can save it. */
    Objects pins;

    Reason reason;
    const Owner *borrower; /* for REASON_BORROWED and REASON_PASSING */
    /* The object whose fate decides this one's; NULL if the change stands on its own. */
    const Object *cause;
    /* For a loss that stands on its own: the live objects that die with it, and the Kustomizations
     * (namespace/name) that die with it and hold objects which git does not show. */
    OwnedObjects also_deleted;
    Strings unseen_owners;
    const Object *renamed_to; /* for a removal: a creation that is plainly the same thing */
    const Reinstall *reinstall;
};

typedef VEC(Change) Changes;

static inline bool outcome_loses(Outcome outcome) {
    return outcome >= OUTCOME_RACE;
}

/* Where git cannot tell whether something is deleted. */
typedef enum {
    UNCERTAIN_HISTORY,    /* the owner prunes again, and history does not show what it last applied */
    UNCERTAIN_HIDDEN,     /* the object is gone from sight, but may be in a part that git cannot show */
    UNCERTAIN_PROTECTION, /* the object is pinned, but Flux only ever creates it, so the pin may not be live
                           */
} UncertaintyKind;

typedef struct {
    UncertaintyKind kind;
    const Owner *owner;
    const Object *object; /* NULL for UNCERTAIN_HISTORY */
} Uncertainty;

/* The same cluster or owner on both sides. One side is NULL if it comes or goes. */
typedef struct {
    const Cluster *before, *after;
} ClusterPair;

typedef struct {
    const Owner *before, *after;
} OwnerPair;

typedef VEC(ClusterPair) ClusterPairs;

/* An owner that an ancestor hides from a fleet, and that runs on with the spec it had. */
typedef struct {
    const Owner *owner;         /* of the last fleet that showed it */
    const Inventory *inventory; /* what it renders from the files of `before` */
} Remnant;

typedef VEC(Remnant) Remnants;

typedef struct {
    const Fleet *before, *after;
    /* What an owner of `before` renders from the files of `after`. Never returns NULL. */
    const Inventory *(*crossed)(void *context, const Owner *owner);
    /* What a suspended or failing owner of `before` last applied: an empty inventory if it never
     * applied anything, and NULL if history does not show. */
    const Inventory *(*held)(void *context, const Owner *owner);
    void *context;
    /* The descendants that an owner of `before` which hides them had when it last built, parents
     * first. `crossed` and `held` are asked about them too. */
    Remnants (*remnants)(void *context, const Owner *owner);
    /* The owner that `definition` would be if `parent`, of `before` or itself passing, applied it,
     * with what it renders from the files of `after`. */
    const Owner *(*passing)(void *context, const Owner *parent, const Object *definition);
    /* Searching history is dear. Without this, `remnants` is not asked about an owner that hides its
     * children on both sides, unless it is a root. */
    bool seeks_hidden;
} PlanInput;

typedef struct {
    const Fleet *before, *after;
    Changes changes;       /* by cluster, then identity */
    VEC(OwnerPair) owners; /* those that come, go, or differ in definition or inventory */
    ClusterPairs clusters; /* those that have such an owner */
    VEC(Uncertainty) uncertainties;
    bool passed_over_hidden;   /* whether seeks_hidden could show more */
    UpstreamChanges upstreams; /* of kpt packages; whoever has the snapshots fills it */
} Plan;

Plan *plan_make(Arena *arena, const PlanInput *input);
/* The first change of an object, or NULL. */
const Change *plan_find(const Plan *plan, const char *cluster, Identity id);
/* The paths of the files that its owners read in the new fleet. */
Map plan_files_read(Arena *arena, const Plan *plan);
/* A key for maps: an object in one cluster. */
const char *place_key(Arena *arena, const char *cluster, const Object *object);

/* The changes of `earlier`, a plan from a commit that Flux may still be running, that lose an
 * object which `accepted`, the plan from the live commit to the same fleet, does not. Their
 * casualties are narrowed to such objects. */
Changes plan_regressions(Arena *arena, const Plan *accepted, const Plan *earlier);
