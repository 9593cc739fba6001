#include "kustomize/order.h"

typedef struct {
    Resource *resource;
    int64_t rank;
    const char *gvk_key, *name_key;
} SortEntry;

static int compare(const void *a, const void *b) {
    const SortEntry *left = a, *right = b;
    if (left->rank != right->rank)
        return left->rank < right->rank ? -1 : 1;
    int order = strcmp(left->gvk_key, right->gvk_key);
    if (order == 0)
        return strcmp(left->name_key, right->name_key);
    /* The core group sorts last, except that its Namespace precedes any other. */
    const Gvk *x = &left->resource->id.gvk, *y = &right->resource->id.gvk;
    bool reversed =
        str_eq(x->kind, "Namespace") && str_eq(y->kind, "Namespace") && (!*x->group || !*y->group);
    return reversed ? -order : order;
}

static void add_ranks(Arena *arena, Map *ranks, const Nodes *kinds, int64_t rank) {
    vec_each (kind, kinds) {
        map_put(arena, ranks, kind->text, arena_copy(arena, &rank, sizeof rank));
        rank++;
    }
}

static void sort_by_kind(Arena *arena, Resources *resources, const Node *custom) {
    Map ranks = {0};
    const Nodes *first = node_items(node_get(custom, "orderFirst"));
    add_ranks(arena, &ranks, first, -(int64_t)first->len);
    add_ranks(arena, &ranks, node_items(node_get(custom, "orderLast")), 1);

    VEC(SortEntry) sorted = {0};
    vec_each (resource, resources) {
        const ResourceId *id = &resource->id;
        const int64_t *rank = map_get(&ranks, id->gvk.kind);
        vec_push(
            arena, &sorted,
            (SortEntry){resource,
                        !custom ? gvk_rank(id->gvk.kind)
                        : rank  ? *rank
                                : 0,
                        gvk_sort_key(arena, id->gvk),
                        str_format(arena, "%s|%s", str_or(id->namespace, "~X"), str_or(id->name, "~N"))});
    }
    vec_sort(&sorted, compare);
    for (size_t i = 0; i < sorted.len; i++)
        resources->items[i] = sorted.items[i].resource;
}

bool order_resources(Arena *arena, Resources *resources, const Node *options, bool legacy, Error *err) {
    const Node *custom = node_get(options, "legacySortOptions");
    const char *order = options ? node_str(options, "order") : legacy ? "legacy" : "fifo";
    if (str_eq(order, "legacy")) {
        sort_by_kind(arena, resources, custom);
        return true;
    }
    if (!str_eq(order, "fifo"))
        return fail_at(err, node_location(options), "sortOptions.order must be fifo or legacy");
    return !custom || fail_at(err, node_location(custom), "legacySortOptions needs the order legacy");
}
