#include "model/fleet.h"

#include <ctype.h>

#include "base/buf.h"
#include "base/path.h"
#include "model/reconciler.h"

static int by_name(const void *a, const void *b) {
    return strcmp((*(const Cluster *const *)a)->name, (*(const Cluster *const *)b)->name);
}

void fleet_sort(Fleet *fleet) {
    vec_sort(&fleet->clusters, by_name);
    strings_sort(&fleet->followed_refs);
}

const Fleet *fleet_own_part(const Fleet *fleet) {
    return fleet && fleet->parts.len ? map_get(&fleet->parts, "") : fleet;
}

const Cluster *fleet_cluster(const Fleet *fleet, const char *name) {
    vec_each (cluster, &fleet->clusters)
        if (str_eq(cluster->name, name))
            return cluster;
    return NULL;
}

const Cluster *fleet_same_cluster(const Fleet *fleet, const Cluster *cluster) {
    vec_each (other, &fleet->clusters)
        if (str_eq(other->id, cluster->id))
            return other;
    return fleet_cluster(fleet, cluster->name);
}

bool cluster_has_root_in(Arena *arena, const Cluster *cluster, const Snapshot *tree) {
    return snapshot_list(tree, path_confine(arena, cluster->root)) != NULL;
}

bool is_missing_root(Arena *arena, const Fleet *fleet, const Owner *owner) {
    return !owner->parent && !owner->cluster->discovered && !owner->cluster->fleet &&
           owner->inventory->state == INVENTORY_FAILED &&
           !cluster_has_root_in(arena, owner->cluster, fleet->snapshot);
}

void cluster_add_owner(Arena *arena, Cluster *cluster, const Owner *owner) {
    if (!owner->parent)
        vec_push(arena, &cluster->roots, owner);
    vec_push(arena, &cluster->owners, owner);
    map_put(arena, &cluster->owners_by_key, owner->key, owner);
}

const Owner *cluster_find_owner(const Cluster *cluster, const char *key) {
    return cluster ? map_get(&cluster->owners_by_key, key) : NULL;
}

const Owner *fleet_owner(const Fleet *fleet, const Owner *owner) {
    return cluster_find_owner(fleet_same_cluster(fleet, owner->cluster), owner->key);
}

const char *owner_controller_cluster(const Owner *owner) {
    return owner->parent ? owner->parent->target : owner->cluster->name;
}

static const char *relative_target(const Owner *owner) {
    const char *rest = str_after(owner->target, owner->cluster->name);
    return rest ? rest : owner->target;
}

bool owners_share_target(const Owner *a, const Owner *b) {
    return str_eq(a->target, b->target) || str_eq(relative_target(a), relative_target(b));
}

bool owner_is_local(const Owner *owner) {
    return str_eq(owner->target, owner->cluster->name);
}

const Inventory *inventory_foreign(Arena *arena, Location at, const char *subject, const char *reason) {
    Inventory *inventory = NEW(arena, Inventory);
    inventory->state = INVENTORY_FOREIGN;
    vec_push(arena, &inventory->remarks, (Remark){REMARK_UNSEEN, at, subject, reason});
    inventory_seal(inventory);
    return inventory;
}

const Inventory *inventory_failed(Arena *arena, const Error *failure) {
    Inventory *inventory = NEW(arena, Inventory);
    ReadSet *reads = NEW(arena, ReadSet);
    reads->arena = arena;
    *inventory = (Inventory){.state = INVENTORY_FAILED, .failure = error_in(arena), .reads = reads};
    error_copy(&inventory->failure, failure);
    inventory_seal(inventory);
    return inventory;
}

const Object *inventory_find(const Inventory *inventory, Identity id) {
    vec_each (object, &inventory->objects)
        if (identity_eq(object->id, id))
            return object;
    return NULL;
}

const Objects *inventory_candidates(const Inventory *inventory, const ObjectFilter *wanted) {
    static const Objects none;
    const Objects *all = &inventory->objects;
    bool is_current = inventory->filtered.items == all->items && inventory->filtered.len == all->len;
    return is_current && !object_filters_may_meet(&inventory->filter, wanted) ? &none : all;
}

static void add_text(Buf *out, const char *text) {
    text = str_or(text, "");
    buf_add(out, text, strlen(text) + 1);
}

static void add_location(Buf *out, Location at) {
    add_text(out, at.file);
    buf_add(out, &at.line, sizeof at.line);
}

void inventory_seal(Inventory *inventory) {
    Arena *scratch = arena_new(NULL, "inventory");
    Buf all = buf_new(scratch);
    buf_printf(&all, "%d %zu ", inventory->state, inventory->objects.len);
    add_location(&all, inventory->failure.at);
    add_text(&all, inventory->failure.message);
    vec_each (object, &inventory->objects) {
        add_text(&all, object->key);
        add_location(&all, object->at);
        buf_add(&all, &object->digest, sizeof object->digest);
        buf_add(&all, &object->marks, sizeof object->marks);
    }
    vec_each (remark, &inventory->remarks) {
        add_location(&all, remark.at);
        add_text(&all, remark.subject);
        add_text(&all, remark.message);
    }
    inventory->digest = digest_of(buf_bytes(&all));
    inventory->filter = object_filter_of_objects(&inventory->objects);
    inventory->filtered = inventory->objects;
    arena_free(scratch);
}

const char *inventory_state_name(InventoryState state) {
    static const char *const names[] = {"whole", "partial", "foreign", "failed"};
    return names[state];
}

const char *inventory_state_words(InventoryState state) {
    static const char *const words[] = {[INVENTORY_WHOLE] = "visible to custody",
                                        [INVENTORY_PARTIAL] = "only partly visible to custody",
                                        [INVENTORY_FOREIGN] = "not visible to custody",
                                        [INVENTORY_FAILED] = "failing to build"};
    return words[state];
}

Coverage fleet_coverage(const Fleet *fleet) {
    Coverage coverage = {.clusters = fleet->clusters.len};
    vec_each (cluster, &fleet->clusters) {
        vec_each (owner, &cluster->owners) {
            coverage.owners++;
            coverage.owners_by_state[owner->inventory->state]++;
            coverage.objects += owner->inventory->objects.len;
            for (size_t i = 0; all_reconcilers[i]; i++)
                coverage.owners_by_kind[i] += all_reconcilers[i] == owner->reconciler;
        }
    }
    return coverage;
}

/* "4 Kustomizations and 3 HelmReleases" */
static const char *owners_by_kind(Arena *arena, Coverage coverage) {
    Strings kinds = {0};
    for (size_t i = 0; all_reconcilers[i]; i++) {
        size_t count = coverage.owners_by_kind[i];
        const char *kind = all_reconcilers[i]->kind;
        if (count && all_reconcilers[i]->mode == APPLIED_BY_NOTHING)
            vec_push(arena, &kinds, str_format(arena, "%zu director%s", count, count == 1 ? "y" : "ies"));
        else if (count)
            vec_push(arena, &kinds, str_format(arena, "%zu %s%s", count, kind, plural(count)));
    }
    const char *last = kinds.len ? kinds.items[--kinds.len] : "other owners";
    return kinds.len ? str_format(arena, "%s and %s", str_join(arena, &kinds, ", "), last) : last;
}

const char *coverage_format(Arena *arena, Coverage coverage) {
    Buf text = buf_new(arena);
    buf_printf(&text, "%zu cluster%s, %zu object%s", coverage.clusters, plural(coverage.clusters),
               coverage.objects, plural(coverage.objects));
    if (coverage.owners)
        buf_printf(&text, ", from %s", owners_by_kind(arena, coverage));
    Strings states = {0};
    for (InventoryState state = INVENTORY_PARTIAL; state <= INVENTORY_FAILED; state++)
        if (coverage.owners_by_state[state])
            vec_push(
                arena, &states,
                str_format(arena, "%zu %s", coverage.owners_by_state[state], inventory_state_words(state)));
    if (states.len)
        buf_printf(&text, " (%s)", str_join(arena, &states, ", "));
    return text.data;
}

static bool take_number(const char **at, int *value) {
    size_t digits = strspn(*at, "0123456789");
    if (!digits || digits > 4)
        return false;
    *value = (int)strtol(*at, NULL, 10);
    *at += digits;
    return true;
}

bool version_parse(const char *text, Version *version) {
    Version read;
    text += *text == 'v';
    if (!take_number(&text, &read.major) || *text++ != '.' || !take_number(&text, &read.minor) ||
        isalpha((unsigned char)*text))
        return false;
    *version = read;
    return true;
}

bool version_at_least(Version version, int major, int minor) {
    return (version.major || version.minor) &&
           (version.major > major || (version.major == major && version.minor >= minor));
}
