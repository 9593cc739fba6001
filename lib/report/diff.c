#include "report/diff.h"

#include "base/text.h"
#include "git/line_diff.h"
#include "report/diff_mask.h"
#include "report/tree.h"
#include "yaml/write.h"

enum { CONTEXT_LINES = 3 };

/* One owner, on either side or both. */
typedef struct {
    const Owner *before, *after;
    const Owner *unrendered; /* the failed or foreign owner because of which one side cannot be seen */
} DiffOwner;

typedef struct {
    const Owner *owner;
    const Object *object;
} DiffObject;

typedef struct {
    Arena *arena;
    Buf *out;
    bool colour;
    VEC(DiffOwner) pairs;
    Map held[2];      /* of Held, by owner and object: before and after */
    Map left, joined; /* of Held, by cluster and object: what an owner lost, and what one gained */
    Strings secrets;
    const char *heading; /* to print before the owner's first line */
    size_t created, updated, moved, removed;
} Diff;

/* Returns the nearest of `owner` and its ancestors that `fleet` has, if it cannot be built there. */
static const Owner *unrendered_ancestor(const Fleet *fleet, const Owner *owner) {
    for (; owner; owner = owner->parent) {
        const Owner *found = fleet_owner(fleet, owner);
        if (found)
            return found->inventory->state >= INVENTORY_FOREIGN ? found : NULL;
    }
    return NULL;
}

static void add_pair(Diff *diff, const Fleet *before, const Fleet *after, const Owner *owner) {
    DiffOwner pair = {fleet_owner(before, owner), fleet_owner(after, owner),
                      unrendered_ancestor(after, owner)};
    if (pair.before && pair.after && str_eq(pair.before->target, pair.after->target) &&
        digest_eq(pair.before->inventory->digest, pair.after->inventory->digest))
        return;
    if (!pair.unrendered)
        pair.unrendered = unrendered_ancestor(before, owner);
    vec_push(diff->arena, &diff->pairs, pair);
}

static void find_pairs(Diff *diff, const Fleet *before, const Fleet *after) {
    Map secrets = {0};
    for (int side = 0; side < 2; side++) {
        vec_each (cluster, &(side ? before : after)->clusters) {
            vec_each (owner, &cluster->owners) {
                if (!side || !fleet_owner(after, owner))
                    add_pair(diff, before, after, owner);
                vec_each (secret, &owner->secrets) {
                    if (map_add(diff->arena, &secrets, secret, secret))
                        vec_push(diff->arena, &diff->secrets, secret);
                }
            }
        }
    }
}

static const char *in_cluster(Arena *arena, DiffObject held) {
    return str_format(arena, "%s\n%s", held.owner->target, held.object->key);
}

static const char *in_owner(Arena *arena, DiffObject held) {
    return str_format(arena, "%s\n%s", held.owner->key, in_cluster(arena, held));
}

static void index_side(Diff *diff, const Owner *owner, Map *held) {
    for (size_t i = 0; owner && i < owner->inventory->objects.len; i++) {
        DiffObject one = {owner, owner->inventory->objects.items[i]};
        map_put(diff->arena, held, in_owner(diff->arena, one), arena_copy(diff->arena, &one, sizeof one));
    }
}

static void subtract(Arena *arena, const Map *from, const Map *other, Map *rest) {
    vec_each (entry, from) {
        if (!map_has(other, entry.key))
            map_put(arena, rest, in_cluster(arena, *(DiffObject *)entry.value), entry.value);
    }
}

static void print_line(Diff *diff, const char *colour, const char *line) {
    if (diff->heading) {
        const char *heading = diff->heading;
        diff->heading = NULL;
        print_line(diff, "1;4", heading);
    }
    line = text_line(diff->arena, line);
    if (diff->colour && colour)
        buf_printf(diff->out, "\033[%sm%s\033[0m\n", colour, line);
    else
        buf_printf(diff->out, "%s\n", line);
}

static Bytes shown_text(Diff *diff, const Object *object, const Object *earlier) {
    Buf text = buf_new(diff->arena);
    if (object)
        node_write_yaml(&text, mask_manifest(diff->arena, object_manifest(object),
                                             earlier ? object_manifest(earlier) : NULL, &diff->secrets));
    return buf_bytes(&text);
}

static void print_object(Diff *diff, const char *change, const Object *before, const Object *after) {
    Arena *arena = diff->arena;
    const Object *object = after ? after : before;
    print_line(diff, "1",
               str_format(arena, "%s %s (%s)",
                          mask_text(arena, identity_format(arena, object->id), &diff->secrets), change,
                          location_format(arena, object->at)));
    Strings lines =
        line_diff(arena, shown_text(diff, before, NULL), shown_text(diff, after, before), CONTEXT_LINES);
    vec_each (line, &lines)
        print_line(diff, *line == '+' ? "32" : *line == '-' ? "31" : *line == '@' ? "36" : NULL, line);
    if (lines.len == 0 && before && after && !digest_eq(before->digest, after->digest))
        print_line(diff, NULL, " (only hidden values differ)");
    buf_add_char(diff->out, '\n');
}

static void print_present(Diff *diff, DiffObject now) {
    const DiffObject *same = map_get(&diff->held[0], in_owner(diff->arena, now));
    const DiffObject *elsewhere = map_get(&diff->left, in_cluster(diff->arena, now));
    if (same && digest_eq(same->object->digest, now.object->digest))
        return;
    if (same) {
        diff->updated++;
        print_object(diff, "updated", same->object, now.object);
    } else if (elsewhere) {
        diff->moved++;
        print_object(diff, str_format(diff->arena, "moved from %s", elsewhere->owner->name),
                     elsewhere->object, now.object);
    } else {
        diff->created++;
        print_object(diff, "created", NULL, now.object);
    }
}

static void print_absent(Diff *diff, DiffObject was) {
    if (map_has(&diff->held[1], in_owner(diff->arena, was)) ||
        map_has(&diff->joined, in_cluster(diff->arena, was)))
        return;
    diff->removed++;
    print_object(diff, "removed", was.object, NULL);
}

static void print_blind(Diff *diff, const DiffOwner *pair) {
    const Owner *unrendered = pair->unrendered;
    if (unrendered != pair->before && unrendered != pair->after)
        return;
    print_line(diff, "33",
               str_format(diff->arena, "not compared, nor is what it applies: it %s %s",
                          unrendered == pair->after ? "is" : "was",
                          inventory_state_name(unrendered->inventory->state)));
    Strings caveats = inventory_caveats(diff->arena, unrendered->inventory);
    vec_each (caveat, &caveats)
        print_line(diff, NULL,
                   str_format(diff->arena, "  %s", mask_text(diff->arena, caveat, &diff->secrets)));
    buf_add_char(diff->out, '\n');
}

static void print_pair(Diff *diff, const DiffOwner *pair) {
    const Owner *owner = pair->after ? pair->after : pair->before;
    diff->heading = str_format(diff->arena, "=== %s in %s", owner->name, owner->target);
    if (pair->unrendered) {
        print_blind(diff, pair);
        return;
    }
    for (size_t i = 0; pair->after && i < pair->after->inventory->objects.len; i++)
        print_present(diff, (DiffObject){pair->after, pair->after->inventory->objects.items[i]});
    for (size_t i = 0; pair->before && i < pair->before->inventory->objects.len; i++)
        print_absent(diff, (DiffObject){pair->before, pair->before->inventory->objects.items[i]});
}

const char *diff_text(Buf *out, const Fleet *before, const Fleet *after, bool colour) {
    Diff diff = {.arena = out->arena, .out = out, .colour = colour};
    find_pairs(&diff, before, after);
    vec_each (pair, &diff.pairs) {
        if (!pair.unrendered) {
            index_side(&diff, pair.before, &diff.held[0]);
            index_side(&diff, pair.after, &diff.held[1]);
        }
    }
    subtract(diff.arena, &diff.held[0], &diff.held[1], &diff.left);
    subtract(diff.arena, &diff.held[1], &diff.held[0], &diff.joined);
    vec_each_ref (pair, &diff.pairs)
        print_pair(&diff, pair);
    return str_format(diff.arena, "%zu created, %zu updated, %zu moved, %zu removed", diff.created,
                      diff.updated, diff.moved, diff.removed);
}
