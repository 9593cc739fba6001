#include "kustomize/parts.h"

#include "base/limits.h"
#include "base/path.h"
#include "kustomize/accumulate.h"
#include "kustomize/generate.h"

void boundary_claim(KustomizeBoundary *boundary, const char *key) {
    key = str_copy(boundary->arena, key);
    vec_push(boundary->arena, &boundary->offered, key);
    vec_push(boundary->arena, &boundary->asked, key);
}

static bool bear_on_each_other(Arena *arena, const KustomizeBoundaries *parts) {
    static const KustomizeBoundary several;
    Map offered_by = {0};
    vec_each (part, parts)
        vec_each (key, &part->offered)
            if (!map_add(arena, &offered_by, key, part) && map_get(&offered_by, key) != part)
                map_put(arena, &offered_by, key, &several);
    vec_each (part, parts)
        vec_each (key, &part->asked) {
            const KustomizeBoundary *other = map_get(&offered_by, key);
            if (other && other != part)
                return true;
        }
    return false;
}

bool boundaries_join(KustomizeBoundary *joined, const KustomizeBoundaries *parts) {
    vec_each (part, parts) {
        vec_append(joined->arena, &joined->offered, &part->offered);
        vec_append(joined->arena, &joined->asked, &part->asked);
        joined->affects_all |= part->affects_all;
        joined->includes += part->includes;
        joined->objects += part->objects;
        joined->generated_bytes += part->generated_bytes;
    }
    Arena *scratch = arena_new(joined->arena, "build");
    bool apart = !joined->affects_all && !bear_on_each_other(scratch, parts);
    arena_free(scratch);
    return apart && joined->includes <= limits.includes && joined->objects <= limits.objects &&
           joined->generated_bytes <= generate_most_bytes();
}

Node *kustomization_of_entry(Arena *arena, const Node *entry) {
    Node *top = node_new(arena, NODE_MAP, node_location(entry));
    Node *resources = node_new(arena, NODE_LIST, node_location(entry));
    node_append(arena, resources, node_clone(arena, entry));
    node_set(arena, top, "resources", resources);
    return top;
}

static bool only_lists(const Layer *layer) {
    vec_each (field, node_fields(layer->spec))
        if (str_index(field.key, WORDS("apiVersion", "kind", "resources")) < 0)
            return false;
    return !str_eq(node_str(layer->spec, "kind"), "Component");
}

/* A directory below is in a cycle with an outer one only if it is in one with its own includer. */
static bool enter_below(const Layer *top, const Node *entry, Layer *inner) {
    KustomizeInput input;
    return input_find(top, entry, INPUT_FILE | INPUT_DIR, UNSEEN_OBJECTS, &input) && input.entry &&
           input.entry->kind == ENTRY_DIR && path_within(top->dir, input.path) &&
           accumulate_enter(top, entry, &input, false, inner) && str_eq(inner->dir, input.path);
}

bool kustomize_open_list(Arena *arena, const KustomizeRequest *request, const Node *entry,
                         KustomizeList *list, KustomizeResult *result) {
    *result = (KustomizeResult){0};
    Error ignored = error_in(arena);
    KustomizeBuild build = {.request = request, .result = result};
    Layer top = layer_at_top(arena, &build, &ignored), listing = top;
    if (!str_eq(top.dir, request->dir) ||
        !(entry ? enter_below(&top, entry, &listing) : accumulate_open(&listing, request->top, NOWHERE)))
        return false;
    *list = (KustomizeList){listing.dir, listing.depth, layer_list(&listing, "resources")};
    return only_lists(&listing);
}
