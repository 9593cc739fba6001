#include "report/diff.h"

#include "git/line_diff.h"
#include "report/diff_mask.h"
#include "report/tree.h"
#include "yaml/write.h"

enum { CONTEXT_LINES = 3 };

/* One owner, on either side or both. */
typedef struct {
    const Owner *before, *after;
    const Owner *unrendered; /* the failed or foreign owner because of which one side cannot be seen */
} ComparedOwner;

typedef struct {
    const Owner *owner;
    const Object *object;
} HeldObject;

typedef struct {
    Arena *arena;
    VEC(ComparedOwner) pairs;
    Map held[2];      /* of HeldObject, by owner and object: before and after */
    Map left, joined; /* of HeldObject, by cluster and object: what an owner lost, and what one gained */
    Strings secrets;
} FleetComparison;

/* Returns the nearest of `owner` and its ancestors that `fleet` has, if it cannot be built there. */
static const Owner *unrendered_ancestor(const Fleet *fleet, const Owner *owner) {
    for (; owner; owner = owner->parent) {
        const Owner *found = fleet_owner(fleet, owner);
        if (found)
            return found->inventory->state >= INVENTORY_FOREIGN ? found : NULL;
    }
    return NULL;
}

static void add_pair(FleetComparison *diff, const Fleet *before, const Fleet *after, const Owner *owner) {
    ComparedOwner pair = {fleet_owner(before, owner), fleet_owner(after, owner),
                          unrendered_ancestor(after, owner)};
    if (pair.before && pair.after && str_eq(pair.before->target, pair.after->target) &&
        digest_eq(pair.before->inventory->digest, pair.after->inventory->digest))
        return;
    if (!pair.unrendered)
        pair.unrendered = unrendered_ancestor(before, owner);
    vec_push(diff->arena, &diff->pairs, pair);
}

Strings fleets_secrets(Arena *arena, const Fleet *before, const Fleet *after) {
    Strings secrets = {0};
    Map seen = {0};
    for (int side = 0; side < (before ? 2 : 1); side++)
        vec_each (cluster, &(side ? before : after)->clusters)
            vec_each (owner, &cluster->owners)
                vec_each (secret, &owner->secrets)
                    if (map_add(arena, &seen, secret, secret))
                        vec_push(arena, &secrets, secret);
    return secrets;
}

static void find_pairs(FleetComparison *diff, const Fleet *before, const Fleet *after) {
    diff->secrets = fleets_secrets(diff->arena, before, after);
    for (int side = 0; side < 2; side++)
        vec_each (cluster, &(side ? before : after)->clusters)
            vec_each (owner, &cluster->owners)
                if (!side || !fleet_owner(after, owner))
                    add_pair(diff, before, after, owner);
}

static const char *in_cluster(Arena *arena, HeldObject held) {
    return str_format(arena, "%s\n%s", held.owner->target, held.object->key);
}

static const char *in_owner(Arena *arena, HeldObject held) {
    return str_format(arena, "%s\n%s", held.owner->key, in_cluster(arena, held));
}

static void index_side(FleetComparison *diff, const Owner *owner, Map *held) {
    for (size_t i = 0; owner && i < owner->inventory->objects.len; i++) {
        HeldObject one = {owner, owner->inventory->objects.items[i]};
        map_put(diff->arena, held, in_owner(diff->arena, one), arena_copy(diff->arena, &one, sizeof one));
    }
}

static void subtract(Arena *arena, const Map *from, const Map *other, Map *rest) {
    vec_each (entry, from) {
        if (!map_has(other, entry.key))
            map_put(arena, rest, in_cluster(arena, *(HeldObject *)entry.value), entry.value);
    }
}

static void add_present(FleetComparison *diff, OwnerDiff *owner, HeldObject now) {
    const HeldObject *same = map_get(&diff->held[0], in_owner(diff->arena, now));
    const HeldObject *earlier = same ? same : map_get(&diff->left, in_cluster(diff->arena, now));
    if (same && digest_eq(same->object->digest, now.object->digest))
        return;
    vec_push(diff->arena, &owner->objects,
             (ObjectDiff){.kind = same      ? CHANGE_UPDATED
                                  : earlier ? CHANGE_MOVED
                                            : CHANGE_CREATED,
                          .owner = now.owner,
                          .from = earlier && !same ? earlier->owner : NULL,
                          .before = earlier ? earlier->object : NULL,
                          .after = now.object});
}

static void add_absent(FleetComparison *diff, OwnerDiff *owner, HeldObject was) {
    if (!map_has(&diff->held[1], in_owner(diff->arena, was)) &&
        !map_has(&diff->joined, in_cluster(diff->arena, was)))
        vec_push(diff->arena, &owner->objects,
                 (ObjectDiff){.kind = CHANGE_REMOVED, .owner = was.owner, .before = was.object});
}

static void say_why_not_compared(FleetComparison *diff, OwnerDiff *owner, const ComparedOwner *pair) {
    const Inventory *inventory = pair->unrendered->inventory;
    owner->not_compared = str_format(diff->arena, "it %s %s", pair->unrendered == pair->after ? "is" : "was",
                                     inventory_state_words(inventory->state));
    owner->caveats = inventory_caveats(diff->arena, inventory);
    vec_each_ref (caveat, &owner->caveats)
        *caveat = mask_text(diff->arena, *caveat, &diff->secrets);
}

static OwnerDiff compare_owner(FleetComparison *diff, const ComparedOwner *pair) {
    OwnerDiff owner = {.owner = pair->after ? pair->after : pair->before};
    if (pair->unrendered) {
        if (pair->unrendered == pair->before || pair->unrendered == pair->after)
            say_why_not_compared(diff, &owner, pair);
        return owner;
    }
    for (size_t i = 0; pair->after && i < pair->after->inventory->objects.len; i++)
        add_present(diff, &owner, (HeldObject){pair->after, pair->after->inventory->objects.items[i]});
    for (size_t i = 0; pair->before && i < pair->before->inventory->objects.len; i++)
        add_absent(diff, &owner, (HeldObject){pair->before, pair->before->inventory->objects.items[i]});
    return owner;
}

static void add_owner(FleetDiff *diff, OwnerDiff owner) {
    if (owner.objects.len || owner.not_compared)
        vec_push(diff->arena, &diff->owners, owner);
    vec_each_ref (object, &owner.objects)
        diff->counts[object->kind]++;
}

FleetDiff diff_fleets(Arena *arena, const Fleet *before, const Fleet *after) {
    FleetComparison diff = {.arena = arena};
    find_pairs(&diff, before, after);
    vec_each (pair, &diff.pairs) {
        if (!pair.unrendered) {
            index_side(&diff, pair.before, &diff.held[0]);
            index_side(&diff, pair.after, &diff.held[1]);
        }
    }
    subtract(arena, &diff.held[0], &diff.held[1], &diff.left);
    subtract(arena, &diff.held[1], &diff.held[0], &diff.joined);
    FleetDiff result = {.arena = arena, .secrets = diff.secrets};
    vec_each_ref (pair, &diff.pairs)
        add_owner(&result, compare_owner(&diff, pair));
    return result;
}

void diff_keep_cluster(FleetDiff *diff, const char *cluster) {
    FleetDiff kept = {.arena = diff->arena, .secrets = diff->secrets};
    vec_each (owner, &diff->owners)
        if (str_eq(owner.owner->cluster->name, cluster) || str_eq(owner.owner->target, cluster))
            add_owner(&kept, owner);
    *diff = kept;
}

const char *diff_counts(const FleetDiff *diff) {
    return str_format(diff->arena, "%zu created, %zu updated, %zu moved, %zu removed",
                      diff->counts[CHANGE_CREATED], diff->counts[CHANGE_UPDATED], diff->counts[CHANGE_MOVED],
                      diff->counts[CHANGE_REMOVED]);
}

const char *diff_object_name(const FleetDiff *diff, const ObjectDiff *object) {
    Identity id = (object->after ? object->after : object->before)->id;
    return mask_text(diff->arena, identity_format(diff->arena, id), &diff->secrets);
}

const char *diff_owner_name(const FleetDiff *diff, const Owner *owner) {
    return mask_text(diff->arena, owner->name, &diff->secrets);
}

const char *diff_object_change(const FleetDiff *diff, const ObjectDiff *object) {
    return object->from ? str_format(diff->arena, "moved from %s", diff_owner_name(diff, object->from))
                        : change_names[object->kind];
}

static Bytes shown_text(Arena *arena, const FleetDiff *diff, const Object *object, const Object *earlier) {
    Buf text = buf_new(arena);
    if (object)
        node_write_yaml(&text, mask_manifest(arena, object_manifest(object),
                                             earlier ? object_manifest(earlier) : NULL, &diff->secrets));
    return buf_bytes(&text);
}

DiffLines diff_lines(const FleetDiff *diff, const ObjectDiff *object) {
    const Object *before = object->before, *after = object->after;
    Arena *scratch = arena_new(diff->arena, "manifests");
    DiffLines result = {.lines = line_diff(diff->arena, shown_text(scratch, diff, before, NULL),
                                           shown_text(scratch, diff, after, before), CONTEXT_LINES)};
    arena_free(scratch);
    vec_each (line, &result.lines) {
        result.added += *line == '+';
        result.removed += *line == '-';
    }
    result.only_hidden = !result.lines.len && before && after && !digest_eq(before->digest, after->digest);
    return result;
}

/* Line numbers do not count, as an overlay may have added lines further up in one cluster. */
static const char *group_key(Arena *arena, const char *title, const DiffLines *lines) {
    Digest digest = digest_of(bytes_of(title));
    vec_each (line, &lines->lines)
        digest = digest_with(digest, *line == '@' ? "" : line);
    return digest_hex(arena, digest_with(digest, lines->only_hidden ? "hidden" : ""));
}

DiffGroups diff_groups(const FleetDiff *diff, size_t most) {
    Arena *arena = diff->arena;
    Map by_key = {0}, titles = {0};
    DiffGroups result = {0};
    vec_each_ref (owner, &diff->owners)
        vec_each_ref (object, &owner->objects) {
            const char *title =
                str_concat(arena, WORDS(object->owner->name, "\n", diff_object_name(diff, object), "\n",
                                        diff_object_change(diff, object)));
            bool has_room = by_key.len < most;
            DiffLines lines = has_room || map_has(&titles, title) ? diff_lines(diff, object) : (DiffLines){0};
            const char *key = group_key(arena, title, &lines);
            if (has_room && !map_has(&by_key, key)) {
                *MAP_ENSURE(arena, &by_key, key, DiffGroup) = (DiffGroup){.object = object, .lines = lines};
                map_put(arena, &titles, title, NULL);
            }
            DiffGroup *group = map_get(&by_key, key);
            if (group)
                vec_push(arena, &group->clusters, object->owner->target);
            result.left_out += !group;
        }
    vec_each (entry, &by_key)
        vec_push(arena, &result.groups, *(DiffGroup *)entry.value);
    return result;
}
