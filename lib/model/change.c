#include "model/change.h"

const char *const change_names[] = {"created", "updated", "moved", "removed", NULL};
const char *const outcome_names[] = {"", "kept", "orphaned", "race", "deleted", NULL};

#define X(constant, name) name,
const char *const reason_names[] = {REASONS(X) NULL};
#undef X

static int compare_owners(const Owner *a, const Owner *b) {
    return strcmp(a ? a->name : "", b ? b->name : "");
}

static int compare_changes(const void *left, const void *right) {
    const Change *a = left, *b = right;
    int order = strcmp(a->cluster, b->cluster);
    if (!order)
        order = identity_compare(a->id, b->id);
    if (!order)
        order = compare_owners(a->from, b->from);
    return order ? order : compare_owners(a->to, b->to);
}

void changes_sort(Changes *changes) {
    vec_sort(changes, compare_changes);
}

const Change *plan_find(const Plan *plan, const char *cluster, Identity id) {
    const Change wanted = {.cluster = cluster, .id = id};
    size_t low = 0, high = plan->changes.len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_changes(&plan->changes.items[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    const Change *found = low < plan->changes.len ? &plan->changes.items[low] : NULL;
    return found && str_eq(found->cluster, cluster) && identity_eq(found->id, id) ? found : NULL;
}

Map plan_files_read(Arena *arena, const Plan *plan) {
    Map files = {0};
    vec_each (pair, &plan->owners)
        if (pair.after && pair.after->inventory->reads)
            vec_each_ref (read, &pair.after->inventory->reads->all)
                if (read_is_of_file(read))
                    map_add(arena, &files, read->origin, NULL);
    return files;
}

const char *place_key(Arena *arena, const char *cluster, const Object *object) {
    return str_concat(arena, WORDS(cluster, "\n", object->key));
}
