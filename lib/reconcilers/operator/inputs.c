#include "reconcilers/operator/inputs.h"

#include <ctype.h>
#include <zlib.h>

#include "template/convert.h"

enum { MOST_PERMUTATIONS = 10000 }; /* the operator's limit */

/* The sets of the ResourceSet itself, or of one provider. */
typedef struct {
    const char *name;
    TemplateValueList sets;
} InputGroup;

typedef VEC(InputGroup) InputGroups;

typedef struct {
    Arena *arena;
    const ResourceSetSpec *spec;
    Remarks *remarks;
} InputReader;

/* A template may compare a variable that postBuild left as text, or encode a Secret's value. */
static void mark_values(const InputReader *reader, Node *node) {
    vec_each (item, node_items(node))
        mark_values(reader, item);
    vec_each (field, node_fields(node))
        mark_values(reader, field.value);
    if (strstr(node_str(node, ""), "${"))
        node->marks |= NODE_UNKNOWN;
    vec_each (secret, &reader->spec->secrets)
        if (strstr(node_str(node, ""), secret))
            node->marks |= NODE_SECRET;
}

static TemplateValue input_set(const InputReader *reader, const Node *values, const char *kind,
                               const char *name) {
    Arena *arena = reader->arena;
    Node *set = node_is(values, NODE_MAP) ? node_clone(arena, values) : node_new(arena, NODE_MAP, NOWHERE);
    node_remove(set, "provider");
    Node *provider = node_ensure_map(arena, set, "provider");
    node_set_string(arena, provider, "apiVersion", GROUP_FLUX_OPERATOR "/v1");
    node_set_string(arena, provider, "kind", kind);
    node_set_string(arena, provider, "name", name);
    node_set_string(arena, provider, "namespace", reader->spec->definition->id.namespace);
    mark_values(reader, set);
    return value_of_node(arena, set, NUMBERS_AS_WRITTEN);
}

/* What a forge or a registry exports replaces a default of the same name. A service may export anything. */
static const Node *defaults_that_hold(Arena *arena, const Node *spec) {
    if (str_starts(node_str(spec, "type"), "External") || !node_get(spec, "defaultValues"))
        return NULL;
    Node *defaults = node_clone(arena, node_get(spec, "defaultValues"));
    for (const char *const *key =
             WORDS("id", "sha", "branch", "tag", "digest", "author", "title", "slug", "labels");
         *key; key++)
        node_remove(defaults, *key);
    return defaults;
}

static TemplateValue provided_set(const InputReader *reader, InputProvider provider) {
    Arena *arena = reader->arena;
    const Node *spec = provider.object ? node_get(object_manifest(provider.object), "spec") : NULL;
    bool is_static = str_eq(node_str(spec, "type"), "Static");
    TemplateValue set =
        input_set(reader, is_static ? node_get(spec, "defaultValues") : defaults_that_hold(arena, spec),
                  "ResourceSetInputProvider", provider.name);
    if (is_static) {
        /* It comes from the provider's UID, and so lasts as long as the provider. */
        const char *id = str_format(arena, "${id_of_%s}", provider.name);
        value_put(arena, set, "id", value_marked(value_string(id), MARK_UNKNOWN));
        return set;
    }
    set.dict->marks |= MARK_OPEN;
    const char *message =
        spec ? str_format(arena, "its provider %s, of type %s, gets its inputs in the cluster", provider.name,
                          node_str(spec, "type"))
             : str_format(arena, "its provider %s is not in git", provider.name);
    vec_push(arena, reader->remarks, (Remark){REMARK_UNSEEN, provider.at, provider.name, message});
    return set;
}

static InputGroups read_groups(const InputReader *reader) {
    Arena *arena = reader->arena;
    const Object *definition = reader->spec->definition;
    InputGroup own = {.name = definition->id.name};
    vec_each (values, node_items(node_at(object_manifest(definition), "spec.inputs")))
        vec_push(arena, &own.sets, input_set(reader, values, "ResourceSet", own.name));
    InputGroups groups = {0};
    vec_push(arena, &groups, own);
    vec_each (provider, &reader->spec->providers) {
        InputGroup group = {.name = provider.name};
        vec_push(arena, &group.sets, provided_set(reader, provider));
        vec_push(arena, &groups, group);
    }
    return groups;
}

/* "my.app-inputs" becomes "my_app_inputs". */
static const char *key_for(Arena *arena, const char *name) {
    Buf key = buf_new(arena);
    for (const char *at = name; *at; at++) {
        if (!isalnum((unsigned char)*at))
            continue;
        if (key.len && !isalnum((unsigned char)at[-1]))
            buf_add_char(&key, '_');
        buf_add_char(&key, (char)tolower((unsigned char)*at));
    }
    return key.len ? key.data : "";
}

/* A provider in git gives one set, so only the first group has a choice. */
static TemplateValue permutation(Arena *arena, const InputGroups *groups, size_t choice) {
    TemplateValue set = value_new_map(arena, NULL);
    Strings choices = {0};
    unsigned marks = 0;
    vec_each (group, groups) {
        if (group.sets.len == 0)
            continue;
        const char *key = key_for(arena, group.name);
        size_t chosen = group_index == 0 ? choice : 0;
        value_put(arena, set, key, group.sets.items[chosen]);
        vec_push(arena, &choices, str_format(arena, "%s=%zu", key, chosen));
        marks |= marks_derived(value_marks(group.sets.items[chosen]) & MARK_OPEN);
    }
    const char *text = str_join(arena, &choices, "/");
    const char *id = str_format(arena, "%lu", adler32_z(1, (const Bytef *)text, strlen(text)));
    value_put(arena, set, "id", value_marked(value_string(id), marks));
    return set;
}

bool input_sets(Arena *arena, const ResourceSetSpec *spec, TemplateValueList *sets, Remarks *remarks,
                Error *err) {
    InputGroups groups = read_groups(&(InputReader){arena, spec, remarks});
    const Node *strategy = node_at(object_manifest(spec->definition), "spec.inputStrategy");
    if (!str_eq(node_str(strategy, "name"), "Permute")) {
        vec_each (group, &groups)
            vec_append(arena, sets, &group.sets);
        return true;
    }
    size_t count = groups.items[0].sets.len;
    if (count == 0 && groups.len > 1 && !node_true(strategy, "includeEmptyProviders"))
        count = 1;
    if (count > MOST_PERMUTATIONS)
        return fail_at(err, node_location(strategy), "the inputs have more than %d permutations",
                       MOST_PERMUTATIONS);
    for (size_t i = 0; i < count; i++)
        vec_push(arena, sets, permutation(arena, &groups, i));
    return true;
}
