#include "timeline/effect.h"

#include "base/path.h"
#include "builder/top_file.h"
#include "plan/plan.h"

/* A tenant knows its fleet's cluster "home" as "FLEET:home". */
static const char *loss_key(Arena *arena, const Change *change, const Object *object) {
    const char *fleet = change->from ? change->from->cluster->fleet : NULL;
    const char *own_name = fleet ? str_after(str_after(change->cluster, fleet), ":") : NULL;
    return digest_hex(arena,
                      digest_with(digest_of(bytes_of(str_or(own_name, change->cluster))), object->key));
}

static bool loses_own_object(const Change *change) {
    return outcome_loses(change->outcome) || change->reinstall;
}

static void add_loss(Arena *arena, const Change *change, const Object *object, Map *losses) {
    map_add(arena, losses, loss_key(arena, change, object),
            str_format(arena, "%s in %s %s be deleted", identity_format(arena, object->id), change->cluster,
                       change->outcome == OUTCOME_RACE ? "might" : "would"));
}

Map losses_of_changes(Arena *arena, const Changes *changes) {
    Map losses = {0};
    vec_each_ref (change, changes) {
        if (loses_own_object(change))
            add_loss(arena, change, change->before, &losses);
        vec_each (other, &change->also_deleted)
            add_loss(arena, change, other.object, &losses);
    }
    return losses;
}

Changes changes_losing(Arena *arena, const Plan *plan, const Map *keys) {
    Changes all = plan_regressions(arena, &(Plan){0}, plan), chosen = {0};
    if (!keys)
        return all;
    vec_each (change, &all) {
        OwnedObjects others = {0};
        vec_each (other, &change.also_deleted)
            if (map_has(keys, loss_key(arena, &change, other.object)))
                vec_push(arena, &others, other);
        change.also_deleted = others;
        if (others.len > 0 ||
            (loses_own_object(&change) && map_has(keys, loss_key(arena, &change, change.before))))
            vec_push(arena, &chosen, change);
    }
    return chosen;
}

static const char *reference_key(Arena *arena, const char *kind, const char *name) {
    return str_concat(arena, WORDS(kind, "/", name));
}

/* A reference is a mapping with a kind and a name, as to a source or to a ConfigMap of variables. */
static void add_references(Arena *arena, const Node *node, Map *references) {
    if (node_is(node, NODE_LIST))
        vec_each (item, &node->list)
            add_references(arena, item, references);
    if (!node_is(node, NODE_MAP))
        return;
    const char *kind = node_text(node_get(node, "kind")), *name = node_text(node_get(node, "name"));
    if (kind && name)
        map_put(arena, references, reference_key(arena, kind, name), NULL);
    vec_each (field, &node->map)
        add_references(arena, field.value, references);
}

/* The objects that the clusters' owners are defined by or refer to, but for those that
 * Reconciler.stays_alike answers for. */
static Map objects_behind_owners(Arena *arena, const Plan *plan) {
    Map references = {0};
    vec_each (pair, &plan->clusters)
        for (size_t i = 0; pair.before && i < pair.before->owners.len; i++) {
            const Owner *owner = pair.before->owners.items[i];
            const Object *definition = owner->definition;
            if (!definition ||
                (owner->reconciler->stays_alike && owner->inventory->state == INVENTORY_FOREIGN))
                continue;
            if (!owner->reconciler->stays_alike)
                map_put(arena, &references, reference_key(arena, definition->id.kind, definition->id.name),
                        NULL);
            add_references(arena, node_get(object_manifest(definition), "spec"), &references);
        }
    return references;
}

static bool is_plain_change(const Change *change) {
    if (change->kind == CHANGE_REMOVED)
        return change->outcome == OUTCOME_DELETED && change->also_deleted.len == 0 &&
               change->unseen_owners.len == 0;
    return change->kind == CHANGE_CREATED ||
           (change->kind == CHANGE_UPDATED && change->outcome == OUTCOME_NONE && !change->reinstall &&
            survives_deletion(change->before) == survives_deletion(change->after));
}

static bool changes_are_plain(Arena *arena, const Plan *plan) {
    vec_each_ref (change, &plan->changes)
        if (!is_plain_change(change))
            return false;
    Map references = objects_behind_owners(arena, plan);
    vec_each_ref (change, &plan->changes)
        if (map_has(&references, reference_key(arena, change->id.kind, change->id.name)))
            return false;
    return true;
}

static bool keeps_definition(OwnerPair pair) {
    if (!pair.before || !pair.after || pair.before->inventory->state != pair.after->inventory->state ||
        pair.after->inventory->state == INVENTORY_FAILED)
        return false;
    const Object *old = pair.before->definition, *new = pair.after->definition;
    if (pair.after->reconciler->stays_alike)
        return pair.after->reconciler->stays_alike(pair.before, pair.after);
    return old && new ? digest_eq(old->digest, new->digest) : old == new;
}

/* What the owners' inventories gain and lose, which the changes do not show if two owners share an object. */
typedef struct {
    Map gained; /* a set of place_key */
    size_t lost;
} InventoryTurnover;

/* False if an object that stays has other marks, or comes from another file. */
static bool compare_inventories(Arena *arena, OwnerPair pair, InventoryTurnover *turnover) {
    const Objects *before = &pair.before->inventory->objects, *after = &pair.after->inventory->objects;
    Map by_key = {0};
    size_t stayed = 0;
    vec_each (object, after) {
        const Object *old = object_index < before->len ? before->items[object_index] : NULL;
        if (!old || !str_eq(old->key, object->key)) {
            if (by_key.len == 0)
                vec_each (other, before)
                    map_put(arena, &by_key, other->key, other);
            old = map_get(&by_key, object->key);
        }
        if (!old)
            map_put(arena, &turnover->gained, place_key(arena, pair.after->target, object), NULL);
        else if (old->marks != object->marks || !str_eq(old->at.file, object->at.file))
            return false;
        stayed += old != NULL;
    }
    turnover->lost += before->len - stayed;
    return true;
}

/* Whether an object that some owner gains had an owner before. */
static bool gains_second_owner(Arena *arena, const Plan *plan, const Map *gained) {
    Map keys = {0};
    size_t created = 0;
    vec_each_ref (change, &plan->changes)
        if (change->kind == CHANGE_CREATED) {
            map_put(arena, &keys, change->after->key, NULL);
            created++;
        }
    if (created != gained->len)
        return true;
    for (size_t i = 0; created > 0 && i < plan->before->clusters.len; i++)
        vec_each (owner, &plan->before->clusters.items[i]->owners)
            vec_each (object, &owner->inventory->objects)
                if (map_has(&keys, object->key) && map_has(gained, place_key(arena, owner->target, object)))
                    return true;
    return false;
}

static bool owners_stay_alike(Arena *arena, const Plan *plan) {
    InventoryTurnover turnover = {0};
    vec_each (pair, &plan->owners)
        if (!keeps_definition(pair) || !compare_inventories(arena, pair, &turnover))
            return false;
    size_t removed = 0;
    vec_each_ref (change, &plan->changes)
        removed += change->kind == CHANGE_REMOVED;
    return removed == turnover.lost && !gains_second_owner(arena, plan, &turnover.gained);
}

/* Whether a change to the file could change what some spec renders from its directory. */
static bool may_shape_a_render(const FileChange *file) {
    const Entry *entry = file->after ? file->after : file->before;
    return is_yaml_name(file->path) || *path_base(file->path) == '.' || entry->kind != ENTRY_FILE;
}

static void strike_off_reads(Arena *arena, const Owner *owner, Map *unread, size_t *left) {
    const ReadSet *reads = *left > 0 ? owner->inventory->reads : NULL;
    for (size_t i = 0; reads && i < reads->all.len; i++) {
        const Read *read = &reads->all.items[i];
        if (read_is_of_file(read) && map_get(unread, read->origin)) {
            map_put(arena, unread, read->origin, NULL);
            --*left;
        }
    }
}

/* Whether each file that matters is read, before or after the push, by an owner that the push changes. */
static bool owners_read_all(Arena *arena, const Plan *plan, const FileChanges *files) {
    Map unread = {0};
    vec_each_ref (file, files)
        if (may_shape_a_render(file))
            map_put(arena, &unread, file->path, file);
    size_t left = unread.len;
    vec_each (pair, &plan->owners) {
        strike_off_reads(arena, pair.after, &unread, &left);
        strike_off_reads(arena, pair.before, &unread, &left);
    }
    return left == 0;
}

static bool deletes_a_file(const FileChanges *files) {
    vec_each_ref (file, files)
        if (!file->after && may_shape_a_render(file))
            return true;
    return false;
}

static PushEffect effect_of(Arena *arena, const Plan *plan, bool has_files) {
    const FileChanges *files = &plan->files;
    if (plan->uncertainties.len > 0 || !owners_stay_alike(arena, plan) ||
        !owners_read_all(arena, plan, files) || !changes_are_plain(arena, plan))
        return EFFECT_RESHAPES;
    vec_each_ref (change, &plan->changes)
        if (change->kind == CHANGE_REMOVED)
            return EFFECT_EDITS;
    return has_files && !deletes_a_file(files) ? EFFECT_STANDS_ALONE : EFFECT_EDITS;
}

void effect_find(Arena *arena, bool has_files, Verdict *verdict) {
    Arena *scratch = arena_new(arena, "effect");
    verdict->effect = effect_of(scratch, verdict->plan, has_files);
    Changes lost = changes_losing(scratch, verdict->plan, NULL);
    Map losses = losses_of_changes(scratch, &lost);
    Strings keys = {0};
    vec_each (entry, &losses)
        vec_push(scratch, &keys, entry.key);
    verdict->losses = str_join(arena, &keys, "\n");
    arena_free(scratch);
}
