/* A plan: what becomes of each object when the clusters go from one fleet to another. plan/plan.h
 * makes it. */
#pragma once

#include "model/owner_index.h"

typedef enum { CHANGE_CREATED, CHANGE_UPDATED, CHANGE_MOVED, CHANGE_REMOVED } ChangeKind;

/* From best to worst. Creations have none, and neither have updates, unless the owner may prune the
 * object on its way to the new state. */
typedef enum { OUTCOME_NONE, OUTCOME_KEPT, OUTCOME_ORPHANED, OUTCOME_RACE, OUTCOME_DELETED } Outcome;

/* Why a change has its outcome. A is the owner that the object leaves, and B the one it goes to. The
 * names are stored in the ledger. */
#define REASONS(X)                                                                                           \
    X(REASON_NONE, "")                                                                                       \
    X(REASON_CHART_CHANGED, "chart-changed") /* only in history: its source names another chart */           \
    /* The object survives. */                                                                               \
    X(REASON_PROTECTED, "protected")         /* the live object is marked against deletion */                \
    X(REASON_NO_PRUNE, "no-prune")           /* A does not prune */                                          \
    X(REASON_UNMANAGED, "unmanaged")         /* nothing applies or prunes A's manifests */                   \
    X(REASON_SUSPENDED, "suspended")         /* A is suspended and stays so */                               \
    X(REASON_NEVER_APPLIED, "never-applied") /* it came while A was suspended, or cannot exist */            \
    X(REASON_ADOPTED_FIRST, "adopted-first") /* B takes it over before A looks */                            \
    X(REASON_TAKEN_OVER, "taken-over")       /* something that is no owner in git has taken it from A */     \
    X(REASON_IN_USE, "in-use")               /* A spares a Namespace in which it has objects */              \
    X(REASON_OWNER_ORPHANS, "owner-orphans") /* A is deleted, and deletes nothing with itself */             \
    X(REASON_OWNER_STAYS, "owner-stays")     /* A leaves git, but nothing deletes it */                      \
    X(REASON_LEFT_EMPTY, "left-empty")       /* A prunes nothing, as that would leave it no object */        \
    X(REASON_RETARGETED, "retargeted")       /* A turns to another cluster */                                \
    X(REASON_RETIRED, "cluster-retired")     /* the cluster's root leaves git */                             \
    /* The object is lost, or may be. */                                                                     \
    X(REASON_PRUNED, "pruned")                /* A prunes it */                                              \
    X(REASON_ON_RESUME, "pruned-on-resume")   /* it defines an owner, and A prunes it once resumed */        \
    X(REASON_OLD_SPEC, "old-spec")            /* A's old spec may meet the new files */                      \
    X(REASON_OLD_SOURCE, "old-source")        /* the old spec of A's source may meet the new files */        \
    X(REASON_SAME_REVISION, "same-revision")  /* A waits for B, but their files change within a revision */  \
    X(REASON_MARK_IGNORED, "mark-ignored")    /* A's spec kept it from applying the mark */                  \
    X(REASON_PRUNE_ENABLED, "prune-enabled")  /* A starts to prune with this push */                         \
    X(REASON_MARK_NOT_LIVE, "mark-not-live")  /* its mark stops A from applying the mark itself */           \
    X(REASON_THIRD_OWNER, "third-owner")      /* a third owner's old spec may take it, then drop it */       \
    X(REASON_TRANSIENT, "transient-owner")    /* an old spec may briefly define an owner that drops it */    \
    X(REASON_SHARED, "shared")                /* A and B both held it */                                     \
    X(REASON_NOT_ADOPTED, "not-adopted")      /* a mark stops B from applying an object that exists */       \
    X(REASON_REFUSED, "adoption-refused")     /* B takes over nothing that exists */                         \
    X(REASON_NOT_YIELDED, "adoption-ignored") /* A deletes it even if B has taken it over */                 \
    X(REASON_NEW_SUSPENDED, "new-owner-suspended")                                                           \
    X(REASON_NEW_MANUAL, "new-owner-manual")     /* B applies nothing until a person tells it to */          \
    X(REASON_LEFT_OVER, "left-over")             /* it left A earlier, was not pruned then, and is now */    \
    X(REASON_RECREATED, "recreated")             /* from now on A deletes it each time before applying it */ \
    X(REASON_NEW_WAITS, "new-owner-waits")       /* B waits for A */                                         \
    X(REASON_NEW_IS_CHILD, "new-owner-is-child") /* A creates B, and prunes right after */                   \
    X(REASON_NEW_OLD_SPEC, "new-owner-old-spec") /* A waits for B, which may be ready with its old spec */   \
    X(REASON_TAKEN_BACK, "taken-back")           /* A's old spec still renders it, and may take it from B */ \
    X(REASON_WAIT_IS_NEW, "wait-in-one-spec")    /* A waits for B in only one of its two specs */            \
    X(REASON_ANY_REVISION, "wait-for-any-revision") /* A waits for B, but not for the same revision */       \
    X(REASON_UNORDERED, "unordered")                /* A and B run at once */                                \
    X(REASON_OWNER_DELETED, "owner-deleted")        /* A is deleted, and deletes it */                       \
    X(REASON_OWNER_REPLACED, "owner-replaced")      /* the same, and B is new */                             \
    X(REASON_REINSTALLED, "reinstalled")            /* A deletes all that it holds, and starts anew */       \
    X(REASON_UNTRACKED,                                                                                      \
      "untracked") /* A still applies it, but drops it from its record, which deletes it */                  \
    X(REASON_ADOPTION_UNDONE, "adoption-undone") /* B deletes it if the run that adopts it fails */          \
    X(REASON_NEW_RECREATES, "new-recreates")     /* B deletes it before it applies it */                     \
    X(REASON_SUCCESSOR_DROPS, "successor-drops") /* A goes on under another name, and prunes it there */     \
    X(REASON_MARK_ARRIVES, "mark-arrives")       /* only B's copy has the mark that A heeds */               \
    X(REASON_MARK_REPLACED, "mark-replaced")     /* B takes the mark off, and A does not yield to B */       \
    X(REASON_CONTAINER, "container-deleted")     /* its Namespace or CustomResourceDefinition is deleted */

#define X(constant, name) constant,
typedef enum { REASONS(X) REASON_COUNT } Reason;
#undef X

/* Indexed by the enums above, and NULL-terminated. OUTCOME_NONE and REASON_NONE are "". */
extern const char *const change_names[];
extern const char *const outcome_names[];
extern const char *const reason_names[];

/* An edit that makes a controller delete what the object stands for, and make it anew. */
typedef struct {
    const char *what;  /* "release name", "chart" and so on */
    const char *field; /* of the spec, which sets it; NULL if no single one does */
    const char *before, *after;
    Location at;
    bool inferred; /* from a URL, or across a variable: the two may yet be the same */
} Reinstall;

typedef struct {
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
    const Owner *third_owner; /* whose old spec is at fault, for REASON_THIRD_OWNER and REASON_TRANSIENT */
    const Object *old_source; /* the live definition of the source whose old spec is at fault, or NULL */
    /* The object whose deletion decides this outcome; NULL if the change stands on its own. */
    const Object *cause;
    /* For a loss that stands on its own: the live objects that are deleted with it, and the names of
     * the owners that are deleted with it and hold objects which git does not show. */
    OwnedObjects also_deleted;
    Strings unseen_owners;
    const Object *renamed_to; /* for a removal: a creation that is plainly the same thing */
    const Reinstall *reinstall;
} Change;

typedef VEC(Change) Changes;

static inline bool outcome_loses(Outcome outcome) {
    return outcome >= OUTCOME_RACE;
}

/* Where git cannot tell whether something is deleted. */
typedef enum {
    UNCERTAIN_HISTORY,    /* the owner prunes again, and history does not show what it last applied */
    UNCERTAIN_HIDDEN,     /* the object is gone from sight, but may be in a part that git cannot show */
    UNCERTAIN_PROTECTION, /* the object is protected, but its owner does not write that to a live one */
} UncertaintyKind;

typedef struct {
    UncertaintyKind kind;
    const Owner *owner;
    const Object *object; /* NULL for UNCERTAIN_HISTORY */
} Uncertainty;

/* An owner that applies its own source, and does not build from what the source's old spec makes of the
 * new files. So the new spec never arrives. */
typedef struct {
    const Owner *owner;
    const Object *source; /* the new definition */
    const Error *failure;
} Deadlock;

/* The same cluster or owner on both sides. One side is NULL if it comes or goes. */
typedef struct {
    const Cluster *before, *after;
} ClusterPair;

typedef struct {
    const Owner *before, *after;
} OwnerPair;

typedef VEC(ClusterPair) ClusterPairs;

typedef struct {
    const Fleet *before, *after;
    FileChanges files;     /* between their snapshots */
    Changes changes;       /* in the order of changes_sort */
    VEC(OwnerPair) owners; /* those that come, go, or differ in definition or inventory */
    ClusterPairs clusters; /* those that have such an owner */
    VEC(Uncertainty) uncertainties;
    VEC(Deadlock) deadlocks;
} Plan;

/* By cluster, identity, and then the owners' names. */
void changes_sort(Changes *changes);
/* The first change of an object, or NULL. */
const Change *plan_find(const Plan *plan, const char *cluster, Identity id);
/* The paths of the files that its owners read in the new fleet. */
Map plan_files_read(Arena *arena, const Plan *plan);
/* A key for maps: an object in one cluster. */
const char *place_key(Arena *arena, const char *cluster, const Object *object);
