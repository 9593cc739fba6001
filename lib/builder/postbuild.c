#include "builder/postbuild.h"

#include "builder/envsubst.h"
#include "builder/in_place.h"
#include "yaml/write.h"

typedef struct {
    Arena *arena;
    const Node *object;
    const Variables *variables;
    Remarks *remarks;
    Map places; /* of Location: where each name is first used; filled on demand */
    Map reported;
} Substitution;

static bool is_exempt(const Node *object) {
    const char *key = GROUP_FLUX_KUSTOMIZE "/substitute";
    return str_eq(manifest_label(object, key), "disabled") ||
           str_eq(manifest_annotation(object, key), "disabled");
}

static bool text_can_change(const char *text) {
    const char *dollar = strchr(text, '$');
    return dollar && (strstr(dollar, "${") || strstr(dollar, "$$"));
}

/* Writing and reading alone change no value, since whatever needs quotes gets them. */
static bool can_change(const Node *node) {
    if (node_is(node, NODE_STRING))
        return text_can_change(node->text);
    vec_each (item, node_items(node)) {
        if (can_change(item))
            return true;
    }
    vec_each (field, node_fields(node)) {
        if (text_can_change(field.key) || can_change(field.value))
            return true;
    }
    return false;
}

static void note_place(void *context, const char *name, Location at) {
    Substitution *job = context;
    if (!map_has(&job->places, name))
        map_put(job->arena, &job->places, name, arena_copy(job->arena, &at, sizeof at));
}

static Location place_of(Substitution *job, const char *name) {
    if (job->places.len == 0)
        variables_mentioned(job->arena, job->object, note_place, job);
    const Location *at = map_get(&job->places, name);
    return at ? *at : node_location(job->object);
}

static const char *value_of(void *context, const char *name, bool has_default) {
    Substitution *job = context;
    const char *value = map_get(&job->variables->values, name);
    if (value)
        return value;
    /* A default stands unless some source is seen to define the name. */
    if (has_default && !map_has(&job->variables->values, name))
        return "";
    if (variables_leave(job->variables, name))
        return NULL;
    if (map_add(job->arena, &job->reported, name, name))
        vec_push(job->arena, job->remarks,
                 (Remark){REMARK_UNDEFINED_VARIABLE, place_of(job, name), name,
                          str_format(job->arena, "${%s} is not defined by postBuild", name)});
    return "";
}

static void remark_unsubstituted(Substitution *job) {
    variables_mentioned(job->arena, job->object, note_place, job);
    vec_each (place, &job->places) {
        if (*place.key && !variables_leave(job->variables, place.key))
            vec_push(job->arena, job->remarks,
                     (Remark){REMARK_UNSUBSTITUTED, *(Location *)place.value, place.key,
                              str_format(job->arena, "${%s} stays as text: postBuild has no variables",
                                         place.key)});
    }
}

/* Gives `node` the places of `model`, or `at` for the parts that the model lacks. */
static void relocate(Arena *arena, Node *node, const Node *model, Location at) {
    if (model)
        at = node_location(model);
    node->file = at.file;
    node->line = at.line;
    const Nodes *items = node_items(model);
    vec_each (item, node_items(node))
        relocate(arena, item, item_index < items->len ? items->items[item_index] : NULL, at);
    if (!node_is(node, NODE_MAP))
        return;
    Map fields = {0};
    vec_each_ref (field, node_fields(model))
        map_put(arena, &fields, field->key, field);
    vec_each_ref (field, &node->map) {
        const Field *was = map_get(&fields, field->key);
        field->line = was ? was->line : at.line;
        relocate(arena, field->value, was ? was->value : NULL, at);
    }
}

static Node *read_again(Substitution *job, Bytes text, Error *err) {
    Location at = node_location(job->object);
    Error problem = error_in(job->arena);
    Node *result = document_read(job->arena, text, at, READ_KUBECTL | READ_LAST_KEY_WINS, &problem);
    if (!node_is(result, NODE_MAP)) {
        error_set(err, problem.kind == ERROR_LIMIT ? ERROR_LIMIT : ERROR_INVALID, at,
                  "%s is not valid YAML once its variables are substituted: %s",
                  identity_format(job->arena, identity_of(job->arena, job->object)),
                  str_or(problem.message, "it is no longer a map"));
        return NULL;
    }
    relocate(job->arena, result, job->object, at);
    return result;
}

Node *postbuild_apply(Arena *arena, Node *object, const Variables *variables, Remarks *remarks, Error *err) {
    if (is_exempt(object))
        return object;
    if (variables->invalid) {
        error_set(err, ERROR_INVALID, variables->invalid_at,
                  "postBuild refuses the variable name \"%s\": only letters, digits and _ may be used, and "
                  "no digit first",
                  variables->invalid);
        return NULL;
    }
    if (!can_change(object))
        return object;
    Substitution job = {.arena = arena, .object = object, .variables = variables, .remarks = remarks};
    if (!variables->active) {
        remark_unsubstituted(&job);
        return object;
    }
    Node *direct = substitute_in_place(arena, object, variables);
    if (direct)
        return direct;

    Buf before = buf_new(arena), after = buf_new(arena);
    node_write_yaml(&before, object);
    Expansion expansion = {.value = value_of, .context = &job, .at = node_location(object)};
    if (!envsubst(&after, before.data, &expansion, err)) {
        Location at = place_of(&job, expansion.fault_name);
        /* In a Secret, what follows a stray "${" is the rest of a value. */
        bool hidden = *expansion.fault_name && str_eq(node_str(object, "kind"), "Secret");
        error_set(
            err, err->kind, at, "%s",
            hidden ? str_replace(arena, err->message, str_format(arena, "${%s.", expansion.fault_name), "${.")
                   : err->message);
        return NULL;
    }
    return str_eq(before.data, after.data) ? object : read_again(&job, buf_bytes(&after), err);
}
