#include "model/fleet.h"

#include <ctype.h>

#include "base/buf.h"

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

const Owner *cluster_owner(const Cluster *cluster, const char *name) {
    return cluster ? map_get(&cluster->owners_by_name, name) : NULL;
}

const Owner *fleet_owner(const Fleet *fleet, const Owner *owner) {
    return cluster_owner(fleet_cluster(fleet, owner->cluster->name), owner->name);
}

const Object *inventory_find(const Inventory *inventory, Identity id) {
    vec_each (object, &inventory->objects)
        if (identity_eq(object->id, id))
            return object;
    return NULL;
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
        add_text(&all, remark.message);
    }
    inventory->digest = digest_of(buf_bytes(&all));
    arena_free(scratch);
}

const char *inventory_state_name(InventoryState state) {
    static const char *const names[] = {"whole", "partial", "foreign", "failed"};
    return names[state];
}

Coverage fleet_coverage(const Fleet *fleet) {
    Coverage coverage = {.clusters = fleet->clusters.len};
    vec_each (cluster, &fleet->clusters) {
        vec_each (owner, &cluster->owners) {
            coverage.owners++;
            coverage.owners_by_state[owner->inventory->state]++;
            coverage.objects += owner->inventory->objects.len;
        }
    }
    return coverage;
}

const char *coverage_format(Arena *arena, Coverage coverage) {
    Strings states = {0};
    for (InventoryState state = INVENTORY_WHOLE; state <= INVENTORY_FAILED; state++)
        if (coverage.owners_by_state[state])
            vec_push(
                arena, &states,
                str_format(arena, "%zu %s", coverage.owners_by_state[state], inventory_state_name(state)));
    const char *split = states.len ? str_format(arena, " (%s)", str_join(arena, &states, ", ")) : "";
    return str_format(arena, "%zu cluster%s, %zu owner%s%s, %zu object%s", coverage.clusters,
                      plural(coverage.clusters), coverage.owners, plural(coverage.owners), split,
                      coverage.objects, plural(coverage.objects));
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
