#include "import/steps.h"

static const Owner *detach_owner(Arena *arena, const Owner *owner) {
    return owner ? arena_copy(arena,
                              &(Owner){.reconciler = owner->reconciler, .name = str_copy(arena, owner->name)},
                              sizeof *owner)
                 : NULL;
}

static const Object *detach_object(Arena *arena, const Object *object) {
    if (!object)
        return NULL;
    return arena_copy(arena, &(Object){.at = {str_copy(arena, object->at.file), object->at.line}},
                      sizeof *object);
}

static Change detach(Arena *arena, const Change *change) {
    return (Change){
        .kind = change->kind,
        .outcome = change->outcome,
        .reason = change->reason,
        .cluster = str_copy(arena, change->cluster),
        .id = identity_copy(arena, change->id),
        .from = detach_owner(arena, change->from),
        .to = detach_owner(arena, change->to),
        .before = detach_object(arena, change->before),
        .after = detach_object(arena, change->after),
    };
}

Changes changes_detach(Arena *arena, const Changes *changes) {
    Changes copies = {0};
    vec_each_ref (change, changes)
        vec_push(arena, &copies, detach(arena, change));
    return copies;
}

/* What the steps say of one object. */
typedef struct {
    bool kinds[CHANGE_REMOVED + 1];
    Outcome worst;
    Reason reason;      /* for the worst outcome */
    const Change *move; /* the move that its creations and removals are halves of */
    bool move_placed;
} ObjectChanges;

static ObjectChanges *changes_of(Arena *arena, Map *by_object, const Change *change) {
    const char *key = str_format(arena, "%s\n%s", change->cluster, identity_key(arena, change->id));
    if (!map_has(by_object, key))
        map_put(arena, by_object, key, NEW(arena, ObjectChanges));
    return map_get(by_object, key);
}

/* The first half of each move becomes the move, since that commit made it. The other half is dropped. */
static void join_halves(Arena *arena, Map *by_object, ImportStep *step) {
    Changes kept = {0};
    vec_each (change, &step->changes) {
        ObjectChanges *object = changes_of(arena, by_object, &change);
        if (object->move && change.kind != CHANGE_UPDATED) {
            if (object->move_placed)
                continue;
            object->move_placed = true;
            change = detach(arena, object->move);
            if (object->worst > change.outcome) {
                change.outcome = object->worst;
                change.reason = object->reason;
            }
        }
        vec_push(arena, &kept, change);
    }
    step->changes = kept;
}

void steps_complete(Arena *arena, ImportSteps *steps, const Changes *across) {
    Map by_object = {0};
    vec_each_ref (step, steps)
        vec_each_ref (change, &step->changes) {
            ObjectChanges *object = changes_of(arena, &by_object, change);
            object->kinds[change->kind] = true;
            if (change->outcome > object->worst) {
                object->worst = change->outcome;
                object->reason = change->reason;
            }
        }
    ImportStep *last = &steps->items[steps->len - 1];
    vec_each_ref (change, across) {
        ObjectChanges *object = changes_of(arena, &by_object, change);
        bool came_or_went = object->kinds[CHANGE_CREATED] || object->kinds[CHANGE_REMOVED];
        if (object->kinds[change->kind] || object->kinds[CHANGE_MOVED])
            continue;
        if (!came_or_went)
            vec_push(arena, &last->changes, detach(arena, change));
        else if (change->kind == CHANGE_MOVED)
            object->move = change;
    }
    vec_each_ref (step, steps)
        join_halves(arena, &by_object, step);
}

static void pack_side(Buf *out, const Owner *owner, const Object *object) {
    pack_text(out, owner ? owner->name : NULL);
    /* The workers are forks, so a static table has the same address in each. */
    pack_bytes(out, (Bytes){owner ? (const char *)&owner->reconciler : "", owner ? sizeof(void *) : 0});
    pack_number(out, object != NULL);
    if (object)
        pack_location(out, object->at);
}

static void unpack_side(Arena *arena, Packed *in, const Owner **owner, const Object **object) {
    Owner named = {.name = unpack_text(in)};
    Bytes reconciler = unpack_bytes(in);
    memcpy((void *)&named.reconciler, reconciler.data, reconciler.len);
    *owner = named.name ? arena_copy(arena, &named, sizeof named) : NULL;
    if (unpack_number(in))
        *object = arena_copy(arena, &(Object){.at = unpack_location(in)}, sizeof(Object));
}

static void pack_change(Buf *out, const Change *change) {
    pack_number(out, change->kind);
    pack_number(out, change->outcome);
    pack_number(out, change->reason);
    pack_text(out, change->cluster);
    identity_pack(out, change->id);
    pack_side(out, change->from, change->before);
    pack_side(out, change->to, change->after);
}

static Change unpack_change(Arena *arena, Packed *in) {
    Change change = {.kind = (ChangeKind)unpack_number(in)};
    change.outcome = (Outcome)unpack_number(in);
    change.reason = (Reason)unpack_number(in);
    change.cluster = unpack_text(in);
    change.id = identity_unpack(in);
    unpack_side(arena, in, &change.from, &change.before);
    unpack_side(arena, in, &change.to, &change.after);
    return change;
}

static void pack_upstream(Buf *out, Upstream upstream) {
    pack_text(out, upstream.repo);
    pack_text(out, upstream.directory);
    pack_text(out, upstream.ref);
    pack_text(out, upstream.commit);
}

static Upstream unpack_upstream(Packed *in) {
    Upstream upstream = {.repo = unpack_text(in)};
    upstream.directory = unpack_text(in);
    upstream.ref = unpack_text(in);
    upstream.commit = unpack_text(in);
    return upstream;
}

static void pack_cluster(Buf *out, ClusterSide side) {
    pack_text(out, side.name);
    pack_text(out, side.root);
    pack_text(out, side.branch);
}

static ClusterSide unpack_cluster(Packed *in) {
    ClusterSide side = {.name = unpack_text(in)};
    side.root = unpack_text(in);
    side.branch = unpack_text(in);
    return side;
}

void steps_pack(Buf *out, const ImportSteps *steps) {
    pack_number(out, steps->len);
    vec_each_ref (step, steps) {
        pack_text(out, step->commit);
        pack_text(out, step->base);
        pack_number(out, step->changes.len);
        vec_each_ref (change, &step->changes)
            pack_change(out, change);
        pack_number(out, step->clusters.len);
        vec_each_ref (cluster, &step->clusters) {
            pack_cluster(out, cluster->before);
            pack_cluster(out, cluster->after);
            pack_text(out, cluster->next_name);
        }
        pack_number(out, step->upstreams.len);
        vec_each_ref (change, &step->upstreams) {
            pack_text(out, change->package);
            pack_upstream(out, change->before);
            pack_upstream(out, change->after);
        }
    }
}

ImportSteps steps_unpack(Arena *arena, Packed *in) {
    ImportSteps steps;
    unpack_vec(arena, &steps, in);
    vec_each_ref (step, &steps) {
        step->commit = unpack_text(in);
        step->base = unpack_text(in);
        unpack_vec(arena, &step->changes, in);
        vec_each_ref (change, &step->changes)
            *change = unpack_change(arena, in);
        unpack_vec(arena, &step->clusters, in);
        vec_each_ref (cluster, &step->clusters) {
            cluster->before = unpack_cluster(in);
            cluster->after = unpack_cluster(in);
            cluster->next_name = unpack_text(in);
        }
        unpack_vec(arena, &step->upstreams, in);
        vec_each_ref (change, &step->upstreams) {
            change->package = unpack_text(in);
            change->before = unpack_upstream(in);
            change->after = unpack_upstream(in);
        }
    }
    return steps;
}
