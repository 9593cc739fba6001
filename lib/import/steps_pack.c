/* ImportSteps as bytes. */
#include "import/steps.h"

static void pack_side(Buf *out, const Owner *owner, const Object *object) {
    pack_text(out, owner ? owner->name : NULL);
    pack_number(out, object != NULL);
    if (object)
        pack_location(out, object->at);
}

static void unpack_side(Arena *arena, Packed *in, const Owner **owner, const Object **object) {
    Owner named = {.name = unpack_text(in)};
    *owner = named.name ? arena_copy(arena, &named, sizeof named) : NULL;
    if (unpack_number(in))
        *object = arena_copy(arena, &(Object){.at = unpack_location(in)}, sizeof(Object));
}

static void pack_change(Buf *out, const Change *change) {
    pack_number(out, change->kind);
    pack_number(out, change->outcome);
    pack_text(out, change->cluster);
    identity_pack(out, change->id);
    pack_side(out, change->from, change->before);
    pack_side(out, change->to, change->after);
}

static Change unpack_change(Arena *arena, Packed *in) {
    Change change = {.kind = (ChangeKind)unpack_number(in)};
    change.outcome = (Outcome)unpack_number(in);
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

void steps_pack(Buf *out, const ImportSteps *steps) {
    pack_number(out, steps->len);
    vec_each_ref (step, steps) {
        pack_text(out, step->commit);
        pack_text(out, step->base);
        pack_number(out, step->changes.len);
        vec_each_ref (change, &step->changes)
            pack_change(out, change);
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
        unpack_vec(arena, &step->upstreams, in);
        vec_each_ref (change, &step->upstreams) {
            change->package = unpack_text(in);
            change->before = unpack_upstream(in);
            change->after = unpack_upstream(in);
        }
    }
    return steps;
}
