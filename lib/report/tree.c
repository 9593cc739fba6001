#include "report/tree.h"

#include "base/path.h"
#include "base/text.h"
#include "model/reconciler.h"
#include "report/json.h"

Strings inventory_caveats(Arena *arena, const Inventory *inventory) {
    Strings lines = {0};
    if (inventory->state == INVENTORY_FAILED)
        vec_push(arena, &lines, error_format(&inventory->failure));
    vec_each (remark, &inventory->remarks) {
        if (remark_is_unseen(&remark))
            vec_push(arena, &lines,
                     str_format(arena, "%s%s%s", location_format(arena, remark.at),
                                remark.at.file ? ": " : "", remark.message));
    }
    return lines;
}

typedef struct {
    Buf *out;
    const LiveObjects *live;
    bool compact;
    Map children; /* of Owner, by child_key */
} TreePrinter;

static const char *child_key(Arena *arena, const Owner *parent, const Object *definition) {
    return str_format(arena, "%s\n%s", parent->key, definition->key);
}

static const char *owner_line(Arena *arena, const Owner *owner) {
    const Inventory *inventory = owner->inventory;
    Identity id = owner->definition->id;
    Buf line = buf_new(arena);
    if (!owner_is_applied(owner))
        buf_printf(&line, "%s (", owner->name);
    else if (owner->chart)
        buf_printf(&line, "%s (%s, ", owner->name, owner->chart);
    else if (!owner->path || (owner_is_controller(owner) && !*owner->source && !*owner->path))
        buf_printf(&line, "%s/%s/%s (", id.kind, id.namespace, id.name);
    else
        buf_printf(&line, "%s/%s/%s (./%s, ", id.kind, id.namespace, id.name, owner->path);
    if (inventory->state <= INVENTORY_PARTIAL)
        buf_printf(&line, "%zu object%s%s", inventory->objects.len, plural(inventory->objects.len),
                   inventory->state == INVENTORY_PARTIAL ? ", " : "");
    if (inventory->state != INVENTORY_WHOLE)
        buf_add_str(&line, inventory_state_words(inventory->state));
    if (owner->suspended)
        buf_add_str(&line, ", suspended");
    if (!str_eq(owner->target, owner->cluster->name))
        buf_printf(&line, ", in %s", owner->target);
    buf_add_char(&line, ')');
    return text_line(arena, line.data);
}

static const char *live_owner_remark(Arena *arena, const LiveObject *seen) {
    if (!seen || !seen->live_owner)
        return "";
    return str_format(arena, " (live owner: %s)", text_line(arena, str_or(seen->live_owner, "none")));
}

static void print_released(Buf *out, const LiveObject *seen, const char *indent) {
    for (size_t i = 0; seen && i < seen->released.len; i++)
        buf_printf(out, "%s%s%s\n", indent, i + 1 == seen->released.len ? "└── " : "├── ",
                   text_line(out->arena, identity_format(out->arena, seen->released.items[i])));
}

static void print_object(Buf *out, const Object *object, const LiveObject *seen, const char *indent) {
    Arena *arena = out->arena;
    buf_printf(out, "%s%s\n", text_line(arena, identity_format(arena, object->id)),
               live_owner_remark(arena, seen));
    print_released(out, seen, indent);
}

static void print_owner(TreePrinter *printer, const Owner *owner, const char *remark, const char *indent) {
    Buf *out = printer->out;
    Arena *arena = out->arena;
    Objects shown = {0};
    vec_each (object, &owner->inventory->objects) {
        if (!printer->compact || map_has(&printer->children, child_key(arena, owner, object)))
            vec_push(arena, &shown, object);
    }
    buf_printf(out, "%s%s\n", owner_line(arena, owner), remark);
    Strings caveats = inventory_caveats(arena, owner->inventory);
    vec_each (caveat, &caveats)
        buf_printf(out, "%s%s! %s\n", indent, shown.len > 0 ? "│   " : "    ", text_line(arena, caveat));
    vec_each (object, &shown) {
        bool last = object_index + 1 == shown.len;
        const Owner *child = map_get(&printer->children, child_key(arena, owner, object));
        buf_printf(out, "%s%s", indent, last ? "└── " : "├── ");
        const LiveObject *seen = live_object_of(printer->live, owner, object);
        const char *below = str_format(arena, "%s%s", indent, last ? "    " : "│   ");
        if (child)
            print_owner(printer, child, live_owner_remark(arena, seen), below);
        else
            print_object(out, object, seen, below);
        if (child)
            print_released(out, seen, below);
    }
}

static void print_cluster(Buf *out, const Cluster *cluster, const LiveObjects *live, bool compact) {
    Arena *arena = out->arena;
    buf_printf(out, "cluster %s\n", text_line(arena, cluster->name));
    buf_printf(out, "  root %s: %s", text_line(arena, cluster->root), cluster->evidence);
    if (cluster->evidence_at.file)
        buf_printf(out, " (%s)", text_line(arena, location_format(arena, cluster->evidence_at)));
    buf_add_char(out, '\n');
    TreePrinter printer = {.out = out, .live = live, .compact = compact};
    vec_each (owner, &cluster->owners) {
        if (owner->parent)
            map_put(arena, &printer.children, child_key(arena, owner->parent, owner->definition), owner);
    }
    vec_each (owner, &cluster->owners) {
        if (!owner->parent)
            print_owner(&printer, owner, "", "");
    }
    buf_add_char(out, '\n');
}

void tree_text(Buf *out, const Fleet *fleet, const LiveObjects *live, bool compact) {
    vec_each (cluster, &fleet->clusters)
        print_cluster(out, cluster, live, compact);
    buf_printf(out, "%s\n", coverage_format(out->arena, fleet_coverage(fleet)));
}

static void add_row(Arena *arena, Strings *rows, const char *cluster, const char *owner, Identity id) {
    vec_push(arena, rows,
             str_format(arena, "%s\t%s\t%s\t%s\t%s\t%s\n", text_line(arena, cluster), text_line(arena, owner),
                        text_line(arena, id.group), text_line(arena, id.kind), text_line(arena, id.namespace),
                        text_line(arena, id.name)));
}

static void add_rows(Arena *arena, Strings *rows, const Owner *owner, const Object *object,
                     const LiveObject *seen) {
    add_row(arena, rows, owner->target, owner->name, object->id);
    if (!seen)
        return;
    if (seen->live_owner)
        add_row(arena, rows, owner->target, str_format(arena, "live:%s", seen->live_owner), object->id);
    vec_each (id, &seen->released)
        add_row(arena, rows, owner->target, identity_format(arena, object->id), id);
}

void tree_tsv(Buf *out, const Fleet *fleet, const LiveObjects *live) {
    Arena *arena = out->arena;
    Strings rows = {0};
    vec_each (cluster, &fleet->clusters) {
        vec_each (owner, &cluster->owners) {
            vec_each (object, &owner->inventory->objects)
                add_rows(arena, &rows, owner, object, live_object_of(live, owner, object));
        }
    }
    strings_sort(&rows);
    vec_each (row, &rows)
        buf_add_str(out, row);
}

static json_t *located(json_t *value, Location at) {
    json_object_set_new(value, "file", json_text(at.file));
    json_object_set_new(value, "line", at.line ? json_integer(at.line) : json_null());
    return value;
}

static json_t *object_json(const Object *object, const LiveObject *seen) {
    json_t *value = located(json_identity(&object->id), object->at);
    if (seen && seen->live_owner)
        json_object_set_new(value, "live_owner", json_text(seen->live_owner));
    if (seen && seen->released.len) {
        json_t *released = json_array();
        vec_each_ref (id, &seen->released)
            json_array_append_new(released, json_identity(id));
        json_object_set_new(value, "released", released);
    }
    return value;
}

static json_t *owner_json(Arena *arena, const Owner *owner, const LiveObjects *live) {
    json_t *objects = json_array(), *depends_on = json_array();
    vec_each (object, &owner->inventory->objects)
        json_array_append_new(objects, object_json(object, live_object_of(live, owner, object)));
    vec_each (dependency, &owner->depends_on)
        json_array_append_new(depends_on, json_text(dependency.name));
    Strings caveats = inventory_caveats(arena, owner->inventory);
    json_t *value =
        json_pack("{so so so so so sb sb so ss so}", "name", json_text(owner->name), "parent",
                  json_text(owner->parent ? owner->parent->name : NULL), "target", json_text(owner->target),
                  "source", json_text(str_or(owner->source, NULL)), "path",
                  json_text(owner->path ? path_display(owner->path) : NULL), "prune", owner->prune,
                  "suspended", owner->suspended, "depends_on", depends_on, "state",
                  inventory_state_name(owner->inventory->state), "reasons", json_strings(&caveats));
    json_object_set_new(located(value, owner->definition->at), "objects", objects);
    return value;
}

static json_t *version_json(Version version) {
    return version.major ? json_sprintf("%d.%d", version.major, version.minor) : json_null();
}

static json_t *cluster_json(Arena *arena, const Cluster *cluster, const LiveObjects *live) {
    json_t *owners = json_array();
    vec_each (owner, &cluster->owners)
        json_array_append_new(owners, owner_json(arena, owner, live));
    json_t *value =
        json_pack("{so so so so sb so}", "name", json_text(cluster->name), "root", json_text(cluster->root),
                  "flux", version_json(cluster->flux), "kubernetes", version_json(cluster->kubernetes),
                  "discovered", cluster->discovered, "evidence", json_text(cluster->evidence));
    json_object_set_new(located(value, cluster->evidence_at), "owners", owners);
    return value;
}

void tree_json(Buf *out, const Fleet *fleet, const LiveObjects *live) {
    json_t *clusters = json_array();
    vec_each (cluster, &fleet->clusters)
        json_array_append_new(clusters, cluster_json(out->arena, cluster, live));
    Coverage coverage = fleet_coverage(fleet);
    json_t *summary = json_pack("{sI sI sI}", "clusters", (json_int_t)coverage.clusters, "owners",
                                (json_int_t)coverage.owners, "objects", (json_int_t)coverage.objects);
    for (InventoryState state = INVENTORY_WHOLE; state <= INVENTORY_FAILED; state++)
        json_object_set_new(summary, inventory_state_name(state),
                            json_integer((json_int_t)coverage.owners_by_state[state]));
    json_print(out, json_pack("{so so}", "clusters", clusters, "summary", summary));
}
