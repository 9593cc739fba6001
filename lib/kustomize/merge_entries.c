/* Merging lists by key. The patch's entries come first, then the object's others.
 *
 * Where every entry has its own value for a single key, that is all. Otherwise kustomize's result
 * follows from how it searches, and users' clusters hold that result: a missing value matches any
 * entry, and an entry without its key displaces all before it.
 *
 * Those searches take quadratic time. But if each entry has a value for the first key, as ports have their
 * number, no search finds an entry with another value. So each value is a group, searched by itself. */
#include "base/attempt.h"
#include "kustomize/merge.h"
#include "kustomize/value.h"

/* An entry's value for each key; "" where it has none. */
typedef Strings KeyValues;

typedef struct EntryGroup EntryGroup;

/* An entry, with its position among those of all groups. */
typedef struct {
    Node *entry;
    size_t position;
    EntryGroup *group;
} ListSlot;

typedef VEC(ListSlot) ListSlots;

/* The entries that a search for one of them may find. */
struct EntryGroup {
    ListSlots dest, patch, merged;
    VEC(KeyValues) values; /* these share their items with ListMerge.searches */
};

typedef struct {
    KeyValues values;
    EntryGroup *group;
} EntrySearch;

typedef struct {
    const Merger *merger;
    const char *name;
    MergeSchema schema;
    Node *dest;
    const Node *patch;
    /* For irregular lists. */
    const char *group_key; /* NULL if all entries are one group */
    Map groups;            /* of EntryGroup */
    VEC(EntrySearch) searches;
    size_t positions;
} ListMerge;

static bool is_void(const Node *entry) {
    return node_is_nil(entry) || (entry->kind == NODE_MAP && entry->map.len == 0);
}

/* The key "" stands for a scalar entry itself. */
static Node *key_of(Node *entry, const char *key) {
    return *key ? node_get(entry, key) : entry;
}

static const char *key_text(Node *entry, const char *key) {
    return node_str(key_of(entry, key), "");
}

/* False if an entry lacks the key or repeats another's value. */
static bool index_entries(Arena *arena, const Node *list, const char *key, Map *index) {
    vec_each (entry, node_items(list))
        if (!*key_text(entry, key) || !map_add(arena, index, key_text(entry, key), entry))
            return false;
    return true;
}

static bool merge_regular(const ListMerge *merge, const char *key, const Map *in_dest, const Map *in_patch) {
    Arena *arena = merge->merger->arena;
    Map order = {0};
    vec_each (entry, in_patch)
        map_add(arena, &order, entry.key, NULL);
    vec_each (entry, in_dest)
        map_add(arena, &order, entry.key, NULL);
    Nodes merged = {0};
    vec_each (entry, &order) {
        Node *old = map_get(in_dest, entry.key), *result;
        if (!merge_value(merge->merger, merge->name, old, map_get(in_patch, entry.key), merge->schema,
                         &result))
            return false;
        /* The old entry wins even over `$patch: replace`. */
        if (!is_void(result))
            vec_push(arena, &merged, old && *key ? old : result);
    }
    merge->dest->list = merged;
    return true;
}

static bool all_have(const Node *list, const char *key) {
    vec_each (entry, node_items(list))
        if (!*key_text(entry, key))
            return false;
    return true;
}

/* Sorts the entries of the patch or the object into groups, and notes a search for each set of values. */
static void collect_entries(ListMerge *merge, bool of_patch, const Strings *keys, Map *seen) {
    Arena *arena = merge->merger->arena;
    vec_each (entry, node_items(of_patch ? merge->patch : merge->dest)) {
        EntryGroup *group = MAP_ENSURE(arena, &merge->groups,
                                       merge->group_key ? key_text(entry, merge->group_key) : "", EntryGroup);
        vec_push(arena, of_patch ? &group->patch : &group->dest, (ListSlot){entry, entry_index, group});
        KeyValues values = {0};
        vec_each (key, keys)
            vec_push(arena, &values, key_text(entry, key));
        if (!map_add(arena, seen, str_join(arena, &values, "\n"), NULL))
            continue;
        vec_push(arena, &group->values, values);
        vec_push(arena, &merge->searches, (EntrySearch){values, group});
    }
}

/* Whether they agree in some key and contradict each other in none. */
static bool compatible(const KeyValues *a, const KeyValues *b) {
    bool shared = false;
    for (size_t i = 0; i < a->len; i++) {
        if (str_eq(a->items[i], b->items[i]))
            shared = true;
        else if (*a->items[i] && *b->items[i])
            return false;
    }
    return shared;
}

/* Port 80 and port 80/TCP are taken for one entry, and both become the latter. */
static void complete_values(const ListMerge *merge) {
    vec_each (search, &merge->searches) {
        attempt_progress(merge->dest->file);
        KeyValues before = {0};
        vec_append(merge->merger->arena, &before, &search.values);
        vec_each_ref (other, &search.group->values)
            if (compatible(&before, other))
                for (size_t i = 0; i < before.len; i++)
                    search.values.items[i] = other->items[i] = str_or(before.items[i], other->items[i]);
    }
}

/* Drops the keys that no entry has a value for, unless that is all of them. */
static Strings keep_used_keys(ListMerge *merge, const Strings *keys) {
    Strings used = {0};
    for (size_t i = 0; i < keys->len; i++) {
        bool has_value = false;
        vec_each (search, &merge->searches)
            has_value |= *search.values.items[i] != '\0';
        if (!has_value)
            continue;
        vec_each (search, &merge->searches)
            search.values.items[used.len] = search.values.items[i];
        vec_push(merge->merger->arena, &used, keys->items[i]);
    }
    vec_each_ref (search, &merge->searches)
        search->values.len = used.len ? used.len : search->values.len;
    return used.len ? used : *keys;
}

/* Returns the first entry with these values. Keys without a value count only if none has one. */
static Node *find_entry(const ListSlots *list, const Strings *keys, const KeyValues *values) {
    bool has_value = false;
    vec_each (value, values)
        has_value |= *value != '\0';
    vec_each (slot, list) {
        bool matches = true;
        for (size_t i = 0; matches && i < keys->len; i++) {
            const Node *found = key_of(slot.entry, keys->items[i]);
            matches =
                (has_value && !*values->items[i]) || (found && str_eq(value_text(found), values->items[i]));
        }
        if (matches)
            return slot.entry;
    }
    return NULL;
}

/* Here a missing value matches any entry that has the key. */
static bool roughly_matches(Node *entry, const Strings *keys, const KeyValues *values) {
    for (size_t i = 0; i < values->len; i++) {
        const Node *found = key_of(entry, keys->items[i]);
        bool any_will_do = !*values->items[i] && *keys->items[i];
        if (!found || (!any_will_do && !str_eq(value_text(found), values->items[i])))
            return false;
    }
    return values->len > 0;
}

static void append_entry(ListMerge *merge, ListSlots *list, Node *entry) {
    vec_push(merge->merger->arena, list, (ListSlot){.entry = entry, .position = merge->positions++});
}

/* Puts `entry` in the place of each that matches, or else last. NULL removes those that match. */
static bool put_entry(ListMerge *merge, ListSlots *list, const Strings *keys, const KeyValues *values,
                      Node *entry) {
    attempt_progress(merge->dest->file);
    bool keyed = *keys->items[0], placed = false;
    size_t kept = 0;
    vec_each (slot, list) {
        Node *other = slot.entry;
        if (is_void(other))
            continue;
        if (keyed ? other->kind != NODE_MAP && values->len && !*values->items[0] : !node_is_scalar(other))
            return fail_at(merge->merger->err, node_location(other), "an entry of %s must be %s, not %s",
                           merge->name, keyed ? "a map" : "a scalar", node_kind_name(other));
        bool matches = roughly_matches(other, keys, values);
        placed |= matches;
        slot.entry = matches ? entry : other;
        if (matches ? entry != NULL : values->len > 0)
            list->items[kept++] = slot;
    }
    list->len = kept;
    if (!placed && !node_is_nil(entry))
        append_entry(merge, list, entry);
    return true;
}

static bool merge_entry(ListMerge *merge, const Strings *keys, const KeyValues *values, EntryGroup *group) {
    Arena *arena = merge->merger->arena;
    /* A list that only the patch has is merged with itself, so what leaves one leaves both. */
    const ListSlots *patch = merge->patch == merge->dest ? &group->dest : &group->patch;
    Node *result;
    if (!merge_value(merge->merger, merge->name, find_entry(&group->dest, keys, values),
                     find_entry(patch, keys, values), merge->schema, &result))
        return false;
    if (is_void(result))
        return put_entry(merge, &group->dest, keys, values, NULL);
    for (size_t i = 0; i < keys->len; i++)
        if (*values->items[i] && !key_of(result, keys->items[i]))
            value_put_untyped(arena, result, keys->items[i], values->items[i]);
    return put_entry(merge, &group->merged, keys, values, result);
}

/* The object's own entries are put once more, over the merged ones. */
static bool restore_entry(ListMerge *merge, const Strings *keys, Node *entry, ListSlots *merged) {
    if (*keys->items[0] && !node_is_nil(entry) && entry->kind != NODE_MAP)
        return fail_at(merge->merger->err, node_location(entry), "an entry of %s must be a map, not %s",
                       merge->name, node_kind_name(entry));
    KeyValues values = {0};
    vec_each (key, keys) {
        if (key_of(entry, key))
            vec_push(merge->merger->arena, &values, value_text(key_of(entry, key)));
        else
            append_entry(merge, merged, entry);
    }
    return (keys->len == 1 || put_entry(merge, merged, keys, &values, NULL)) &&
           put_entry(merge, merged, keys, &values, entry);
}

static int by_position(const void *a, const void *b) {
    size_t first = ((const ListSlot *)a)->position, second = ((const ListSlot *)b)->position;
    return (first > second) - (first < second);
}

/* The merged entries of all groups, or else the object's, as one list. */
static ListSlots join_groups(const ListMerge *merge, bool merged) {
    ListSlots all = {0};
    vec_each (named, &merge->groups) {
        const EntryGroup *group = named.value;
        vec_append(merge->merger->arena, &all, merged ? &group->merged : &group->dest);
    }
    vec_sort(&all, by_position);
    return all;
}

static bool merge_irregular(ListMerge *merge, const Strings *all_keys) {
    const char *first = all_keys->items[0];
    if (!merge->merger->no_short_cuts && *first && all_have(merge->dest, first) &&
        all_have(merge->patch, first))
        merge->group_key = first;
    Map seen = {0};
    collect_entries(merge, true, all_keys, &seen);
    collect_entries(merge, false, all_keys, &seen);
    if (all_keys->len > 1)
        complete_values(merge);
    Strings keys = keep_used_keys(merge, all_keys);

    vec_each_ref (search, &merge->searches)
        if (!merge_entry(merge, &keys, &search->values, search->group))
            return false;
    ListSlots own = join_groups(merge, false);
    vec_each (slot, &own)
        if (!restore_entry(merge, &keys, slot.entry, &slot.group->merged))
            return false;
    ListSlots merged = join_groups(merge, true);
    merge->dest->list = (Nodes){0};
    vec_each (slot, &merged)
        vec_push(merge->merger->arena, &merge->dest->list, slot.entry);
    return true;
}

static void remark_missing_keys(const ListMerge *merge, const Node *list, const char *key) {
    Arena *arena = merge->merger->arena;
    vec_each (entry, node_items(list)) {
        if (entry->kind != NODE_MAP || *key_text(entry, key))
            continue;
        const char *message =
            str_format(arena,
                       "an entry of %s has no %s, the key that the list is merged by, so kustomize "
                       "drops other entries of the list",
                       merge->name, key);
        vec_push(arena, merge->merger->remarks,
                 (Remark){REMARK_MISSING_MERGE_KEY, node_location(entry), merge->name, message});
    }
}

bool merge_entries(const Merger *merger, const char *name, Node *dest, const Node *patch, MergeSchema items,
                   const Strings *keys) {
    ListMerge merge = {.merger = merger, .name = name, .schema = items, .dest = dest, .patch = patch};
    const char *first = keys->len ? keys->items[0] : "";
    Map in_dest = {0}, in_patch = {0};
    if (keys->len <= 1 && index_entries(merger->arena, dest, first, &in_dest) &&
        index_entries(merger->arena, patch, first, &in_patch))
        return merge_regular(&merge, first, &in_dest, &in_patch);
    if (*first)
        remark_missing_keys(&merge, patch, first);
    return merge_irregular(&merge, keys->len ? keys : &(Strings){.items = &first, .len = 1});
}
