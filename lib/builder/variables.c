#include "builder/variables.h"

#include <ctype.h>

#include "base/buf.h"
#include "builder/envsubst.h"

/* What kustomize/kustomize.h puts for a hash suffix that needs the key. */
static const char sops_hash[] = "SOPS_HASH";

static bool is_valid_name(const char *name) {
    for (const char *c = name; *c; c++) {
        if (!isalpha((unsigned char)*c) && *c != '_' && (c == name || !isdigit((unsigned char)*c)))
            return false;
    }
    return *name;
}

/* Returns the value as Flux uses it. */
static const char *define(Arena *arena, Variables *variables, const Field *field, const char *value) {
    if (!variables->invalid && !is_valid_name(field->key)) {
        variables->invalid = field->key;
        variables->invalid_at = field_location(field);
    }
    if (value && strchr(value, '\n'))
        value = str_replace(arena, value, "\n", "");
    map_put(arena, &variables->values, field->key, value);
    return value;
}

/* SOPS leaves keys readable, so an encrypted source still shows which names it defines. */
static const char *readable(Arena *arena, const Node *value, bool encoded) {
    const char *text = str_or(node_text(value), "");
    Bytes decoded = bytes_of(text);
    if (encoded && !base64_decode(arena, text, &decoded))
        return NULL;
    return strstr(decoded.data, "ENC[AES256_GCM,") ? NULL : decoded.data;
}

static void define_secrets(Arena *arena, Variables *variables, const Node *data, bool encoded) {
    vec_each (field, node_fields(data)) {
        const char *value = define(arena, variables, &field, readable(arena, field.value, encoded));
        if (!str_empty(value))
            vec_push(arena, &variables->secrets, value);
    }
}

static void define_from(Arena *arena, Variables *variables, const Object *source) {
    const Node *manifest = object_manifest(source);
    if (str_eq(source->id.kind, "Secret")) {
        define_secrets(arena, variables, node_get(manifest, "data"), true);
        define_secrets(arena, variables, node_get(manifest, "stringData"), false);
    } else {
        vec_each (field, node_fields(node_get(manifest, "data")))
            define(arena, variables, &field, readable(arena, field.value, false));
    }
    /* Flux only seeds such an object: whatever it holds now was put there by someone else. */
    if (source->marks & MARKS_THAT_SKIP_APPLY)
        variables->open = true;
}

static Digest digest_variables(Arena *arena, const Variables *variables) {
    Arena *scratch = arena_new(arena, "variables");
    Buf text = buf_new(scratch);
    buf_printf(&text, "%d %d %s\n", variables->open, variables->active,
               location_format(scratch, variables->invalid_at));
    vec_each (entry, &variables->values) {
        buf_add(&text, entry.key, strlen(entry.key) + 1);
        buf_add_char(&text, entry.value ? '=' : '?');
        buf_add_str(&text, str_or(entry.value, ""));
        buf_add_char(&text, '\n');
    }
    Digest digest = digest_of(buf_bytes(&text));
    arena_free(scratch);
    return digest;
}

const Variables *variables_collect(Arena *arena, ObjectIndex *index, const Object *definition,
                                   const Map *configured, const Strings *inherited) {
    const Node *post_build = node_at(object_manifest(definition), "spec.postBuild");
    if (node_is_nil(post_build))
        return NULL;
    Variables *variables = NEW(arena, Variables);
    const Nodes *sources = node_items(node_get(post_build, "substituteFrom"));
    vec_each (reference, sources) {
        const Object *source =
            index_find(index, index_key(arena, node_str(reference, "kind"), definition->id.namespace,
                                        node_str(reference, "name")));
        if (source)
            define_from(arena, variables, source);
        else
            variables->open = true;
    }
    vec_each (field, node_fields(node_get(post_build, "substitute")))
        define(arena, variables, &field, str_or(node_text(field.value), ""));

    variables->active = variables->values.len > 0 || variables->open ||
                        str_eq(node_str(post_build, "substituteStrategy"), "Always");
    vec_each (entry, configured) {
        if (!map_get(&variables->values, entry.key))
            map_put(arena, &variables->values, entry.key, entry.value);
    }
    vec_each (name, inherited)
        map_add(arena, &variables->values, name, NULL);
    variables->digest = digest_variables(arena, variables);
    return variables;
}

bool variables_leave(const Variables *variables, const char *name) {
    if (str_eq(name, sops_hash))
        return true;
    if (!variables || !variables->active || map_get(&variables->values, name))
        return false;
    return variables->open || map_has(&variables->values, name);
}

typedef struct {
    Arena *arena;
    void (*visit)(void *context, const char *name, Location at);
    void *context;
} MentionSearch;

static void search_text(const MentionSearch *search, const char *text, Location at, bool own_lines) {
    if (!strchr(text, '$'))
        return;
    at.line += own_lines;
    for (const char *counted = text; envsubst_next_expression(&text, NULL);) {
        for (; own_lines && counted < text; counted++)
            at.line += *counted == '\n';
        search->visit(search->context, envsubst_take_head(search->arena, &text).name, at);
    }
}

static void search_node(const MentionSearch *search, const Node *node) {
    if (node_is(node, NODE_STRING))
        search_text(search, node->text, node_location(node), node->style == STYLE_LITERAL);
    vec_each (item, node_items(node))
        search_node(search, item);
    vec_each (field, node_fields(node)) {
        search_text(search, field.key, field_location(&field), false);
        search_node(search, field.value);
    }
}

void variables_mentioned(Arena *arena, const Node *node,
                         void (*visit)(void *context, const char *name, Location at), void *context) {
    search_node(&(MentionSearch){arena, visit, context}, node);
}
