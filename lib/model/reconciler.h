/* A kind of owner: a Flux Kustomization, a kpt inventory, and so on. Each has one directory under
 * lib/reconcilers, which fills in one Reconciler.
 *
 * The render loop, the plan and the checks know owners only through this table, through the fields of
 * Owner that the reconciler sets, and through the marks that it puts on objects (model/object.h). A
 * member that is NULL has nothing to add. */
#pragma once

#include "base/clock.h"
#include "model/change.h"

typedef struct FleetRender FleetRender; /* render/clusters.h */
typedef struct ClusterWalk ClusterWalk; /* render/walk.h */
typedef struct Planner Planner;         /* plan/planner.h */

typedef enum {
    APPLIED_BY_CONTROLLER, /* its spec is an object in the cluster, and so can lag behind the files */
    APPLIED_BY_COMMAND,    /* someone runs a command on a checkout, and git does not show when */
    APPLIED_BY_NOTHING,    /* its objects are only validated */
} ApplyMode;

/* What an owner does with an object that is new to it, and exists in the cluster. */
typedef enum {
    ARRIVAL_ADOPTS,
    ARRIVAL_SKIPS,   /* it leaves the object as it is */
    ARRIVAL_REFUSES, /* it never takes over an object of another owner */
    ARRIVAL_WAITS,   /* it applies nothing until a person tells it to */
} OnArrival;

/* What tells whether two definitions under different names are one owner that was renamed. */
typedef struct {
    const char *deploys; /* equal for the same owner: a path, a release */
    const char *content; /* different for another owner, even in the same file: a chart */
} RenameHints;

/* A line of an owner's spec, or of what the spec refers to, that a push changes. */
typedef struct {
    Location at;
    const char *path;           /* "values.persistence.enabled"; NULL for the choice of a chart */
    const char *before, *after; /* the values, if they are scalars; else NULL */
} SpecEdit;

typedef VEC(SpecEdit) SpecEdits;

/* Adds an edit for each value that differs. `at` is where the value is, or else the nearest place that the
 * new side has. */
void spec_edits_compare(Arena *arena, const Node *before, const Node *after, const char *path, Location at,
                        SpecEdits *edits);

/* An object that changes owner. */
typedef struct {
    const Owner *from, *from_later; /* the old owner in each fleet; `from_later` is NULL if it goes */
    const Owner *to;
    bool to_is_new;
    const Object *live, *copy; /* the old owner's, and the new one's */
} Move;

/* A Finding's fix and fix_lines. */
typedef struct {
    const char *text;
    Strings lines;
} Advice;

struct Reconciler {
    const char *group, *kind; /* of the objects that define its owners */
    const char *tool;         /* as findings name it: "Flux" */
    ApplyMode mode;
    bool hands_over;   /* the daemon can pin a live object while it moves between owners of such kinds */
    bool prunes_first; /* within one run, before it applies */
    /* An object that it does not prune stays its own, and is deleted once it does prune, or cascades. */
    bool keeps_leftovers;
    bool has_written_roots; /* the definition of a root is always a whole manifest in git */
    bool short_names;       /* its owners are written NAMESPACE/NAME, without their kind */
    bool has_guesses;       /* where its owner's objects are unseen, the checks judge by its definition */

    /* Finding and rendering owners. */

    /* Adds the clusters whose roots are of this kind, with render_add_cluster. */
    void (*find_roots)(FleetRender *fleet);
    /* Whether find_roots will add the root that the config or --root names, so that Flux need not assume one.
     */
    bool (*has_root_at)(FleetRender *fleet, const char *text);
    /* Whether an edit to a file could change what find_roots finds. `is_read`: an owner reads the file. */
    bool (*may_move_roots)(Arena *arena, FileChange edit, bool is_read);
    /* Adds owners that no other owner defines and that define none, once all clusters are walked. */
    void (*add_owners)(FleetRender *fleet);
    /* Adds the keys under which its owners may look `object` up (render/index.h). */
    void (*lookup_keys)(Arena *arena, const Object *object, Strings *keys);
    /* Sets the fields of a new owner that come from its definition. Without it, an object of this
     * kind is no owner. */
    void (*read_spec)(Arena *arena, Owner *owner);
    /* Whether all that the owner will look up has been rendered. Owners that are ready go first. */
    bool (*is_ready)(ClusterWalk *walk, const Owner *owner);
    /* Sets the inventory, and the fields that depend on other objects. */
    void (*render)(ClusterWalk *walk, Owner *owner);
    /* Whether the cluster's versions, found after the owner was rendered, would change its inventory. */
    bool (*is_outdated)(const Owner *owner);
    /* The inventory that a rendered owner makes of the files of `walk`, with the spec and the
     * variables that it has. */
    const Inventory *(*render_again)(ClusterWalk *walk, const Owner *owner);
    /* Sets the fields that start with source_, as `walk` defines the sources. With it, plans also try
     * the old specs of sources (plan/source_runs.h). */
    void (*read_source)(ClusterWalk *walk, Owner *owner);

    /* For objects of its kind that are no owners, but do make others: why those are not checked, and a
     * function that sets the `inputs`, `source` and `path` by which a push can change them. */
    const char *unseen;
    void (*read_inputs)(Arena *arena, Owner *owner);

    /* What becomes of objects. */

    OnArrival (*on_arrival)(const Owner *owner, const Object *copy);
    /* Whether `owner` leaves an object alone once `other` has adopted it. */
    bool (*yields_to)(const Owner *owner, const Owner *other);
    /* Whether the new owner deletes the object if the run that adopts it fails. */
    bool (*may_undo_adoption)(Arena *arena, const Move *move, bool pinned);
    /* Whether the daemon's pin would not save the object from an owner of this kind, on either side. */
    bool (*defeats_pin)(const Move *move);
    /* The marks of `copy` that the owner's spec keeps it from writing to an object that exists. */
    unsigned (*ignored_marks)(const Owner *owner, const Object *copy);
    /* Whether the owner is ready only once the controller of one of its objects has acted on it. */
    bool (*awaits)(const Owner *owner, const Object *object);
    /* Whether the owner stops at an inventory that did render, before it applies or prunes. */
    bool (*stops_at)(const Owner *owner, const Inventory *inventory);
    /* Why `owner`, of the old fleet, does not delete an object that it loses, whatever its spec and the
     * marks say: REASON_NEVER_APPLIED, REASON_TAKEN_OVER, REASON_IN_USE or REASON_OWNER_ORPHANS. Else
     * REASON_NONE. */
    Reason (*spares)(Planner *planner, const Owner *owner, const Object *live);
    /* Whether an update leaves the field at `path`, such as "spec.ports[0].port", as the live object has it.
     */
    bool (*keeps_field)(Arena *arena, const Owner *owner, const Object *object, const char *path);
    /* For two sides of an owner that have the same objects: whether any later push does the same to either.
     * Without it, only equal definitions count as alike (timeline/effect.h). */
    bool (*stays_alike)(const Owner *before, const Owner *after);
    /* How long the owner may take to notice that it has gone from `before` to `after`; 0 if that starts a
     * run. With no `before`, the longest for any change. */
    Millis (*notice_delay)(const Owner *before, const Owner *after);
    /* Whether deleting this definition leaves what it stands for running, and so loses nothing. */
    bool (*survives_deletion)(const Object *definition);
    /* Sets Change.reinstall for the edits that delete what a definition stands for and make it anew. */
    void (*find_reinstalls)(Planner *planner);
    RenameHints (*rename_hints)(Arena *arena, const Object *definition);

    /* What to print. */

    const char *protection;    /* the annotation that gives an object MARK_PROTECTED */
    const char *force;         /* the annotation that gives it MARK_FORCE */
    const char *apply_command; /* for APPLIED_BY_COMMAND */
    const char *list_command;  /* shows what an owner holds in the cluster */
    /* A sentence on what the owner applies, for `custody why`. */
    const char *(*describe)(Arena *arena, const Owner *owner);
    /* Its own words for a reason, in place of those in checks/wording.c; or NULL. */
    const char *(*explain)(Reason reason);
    /* What would let custody see the part that a REMARK_UNSEEN speaks of: "" for nothing, and NULL
     * for the usual advice. */
    const char *(*remedy)(const Owner *owner, const Remark *remark);
    /* For an owner with a chart, whose findings point at one of these. `before` may be NULL. */
    SpecEdits (*edits)(Arena *arena, const Owner *before, const Owner *after);
    /* How to keep the object that `change` loses. `step` is "move", "rename", "removal" or "change". */
    Advice (*protect)(Arena *arena, const Plan *plan, const Change *change, const char *step);
    /* How to keep the objects of the owner whose definition `change` loses. Without it the advice is
     * `no_prune` and `no_cascade`. */
    Advice (*spare_objects)(Arena *arena, const Change *change, const char *step);
    const char *why_empty; /* a sentence on what makes an owner render nothing by mistake */
    /* The lines of a spec that stop an owner from pruning, and from deleting its objects with itself. */
    const char *no_prune, *no_cascade;
    /* Adds what it writes on each object that it applies. Inventories lack that, so that an object is
     * the same whoever owns it. */
    void (*label)(Arena *arena, const Owner *owner, Node *manifest);
    /* Adds what it writes only in the request to the API server, and its own render does not show. */
    void (*label_request)(Arena *arena, const Owner *owner, const Object *object, Node *manifest);
};

/* NULL-terminated, in the order in which they look for roots. reconcilers/all.c defines it. */
extern const Reconciler *const all_reconcilers[];

#define each_reconciler(name)                                                                                \
    for (const Reconciler *const *name##_at = all_reconcilers, *name; (name = *name##_at); name##_at++)

/* The reconciler whose group and kind the identity has, or NULL. */
const Reconciler *reconciler_for(Identity id);
/* The same, but NULL unless such an object is an owner. */
const Reconciler *reconciler_of_owner(Identity id);
/* What that reconciler's survives_deletion says; false for any other object. */
bool survives_deletion(const Object *object);

/* Owner.key and Owner.name for the owner of this kind with that namespace and name. */
const char *owner_key(Arena *arena, const Reconciler *reconciler, const char *namespace, const char *name);
const char *owner_name(Arena *arena, const Reconciler *reconciler, const char *namespace, const char *name);
/* An owner with its key, name and place in the cluster. `parent` is NULL for a root. */
Owner *owner_new(Arena *arena, const Reconciler *reconciler, const Cluster *cluster, const Owner *parent,
                 const Object *definition);
/* Whether a person means this owner by NAME, NAMESPACE/NAME or KIND/NAMESPACE/NAME. */
bool owner_is_called(const Owner *owner, const char *text);

static inline unsigned owner_ignored_marks(const Owner *owner, const Object *copy) {
    return owner->reconciler->ignored_marks ? owner->reconciler->ignored_marks(owner, copy) : 0;
}

static inline bool owner_is_controller(const Owner *owner) {
    return owner->reconciler->mode == APPLIED_BY_CONTROLLER;
}

/* Whether it is a root whose definition is in git as it is applied, and in no inventory. */
bool is_applied_by_hand(const Owner *owner);

static inline bool owner_is_applied(const Owner *owner) {
    return owner->reconciler->mode != APPLIED_BY_NOTHING;
}
