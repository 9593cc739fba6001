#include "kustomize/vars.h"

#include "base/attempt.h"
#include "base/buf.h"
#include "kustomize/fieldpath.h"
#include "kustomize/value.h"
#include "yaml/scalar.h"

static bool add_var(const Layer *layer, const KustomizeVar *var) {
    const char *name = node_str(var->spec, "name");
    const KustomizeVar *other = map_get(&layer->output->vars, name);
    if (other)
        return fail_at(layer->err, node_location(var->spec), "the var %s is also declared at %s", name,
                       location_format(layer->arena, node_location(other->spec)));
    map_put(layer->arena, &layer->output->vars, name, var);
    return true;
}

static bool is_referred_to(Arena *arena, const Resource *resource, const Node *reference) {
    Gvk gvk = gvk_read(reference);
    const char *api_version = node_str(reference, "apiVersion"),
               *namespace = node_str(reference, "namespace");
    if (*api_version) {
        Gvk stated = gvk_parse(arena, api_version, gvk.kind);
        gvk = (Gvk){str_or(stated.group, gvk.group), stated.version, gvk.kind};
    }
    each_id (id, resource)
        if (gvk_eq(gvk, id->gvk) && str_eq(id->name, node_str(reference, "name")) &&
            (!*namespace || str_eq(namespace, id->scope)))
            return true;
    return false;
}

bool vars_declare(const Layer *layer) {
    vec_each (spec, layer_list(layer, "vars")) {
        KustomizeVar *var = NEW(layer->arena, KustomizeVar);
        var->spec = spec;
        Resources named =
            resources_with(&layer->output->resources, INDEX_NAME, node_str(spec, "objref.name"));
        vec_each (resource, &named) {
            if (!resource->node || !is_referred_to(layer->arena, resource, node_get(spec, "objref")))
                continue;
            if (var->source)
                return fail_at(layer->err, node_location(spec), "the var %s could mean %s or %s",
                               node_str(spec, "name"), resource_id_format(layer->arena, &var->source->id),
                               resource_id_format(layer->arena, &resource->id));
            var->source = resource;
        }
        if (!add_var(layer, var))
            return false;
    }
    return true;
}

bool vars_adopt(const Layer *layer, const Map *vars) {
    vec_each (entry, vars)
        if (!add_var(layer, entry.value))
            return false;
    return true;
}

/* Here an index may also be written "ports[0]". */
static Strings split_var_path(Arena *arena, const char *path) {
    Strings written = field_path_split(arena, path), parts = {0};
    vec_each (part, &written) {
        const char *open = strrchr(part, '[');
        size_t digits = open ? strspn(open + 1, "0123456789") : 0;
        bool indexed = digits > 0 && str_eq(open + 1 + digits, "]");
        vec_push(arena, &parts, indexed ? str_copy_n(arena, part, open - part) : part);
        if (indexed)
            vec_push(arena, &parts, str_copy_n(arena, open + 1, digits));
    }
    return parts;
}

/* Returns a copy of the scalar, spelled as Go prints it. NULL for an integer that is not decimal. */
static Node *primitive(Arena *arena, const Node *scalar) {
    Location at = node_location(scalar);
    int64_t number;
    if (value_is_text(scalar) || scalar->kind == NODE_NULL || scalar->kind == NODE_TIMESTAMP)
        return node_new_string(arena, value_text(scalar), at);
    if (scalar->kind != NODE_INT)
        return node_new_scalar(arena, scalar->kind, scalar_canonical(arena, scalar), at);
    return str_to_int(scalar->text, &number)
               ? node_new_scalar(arena, NODE_INT, str_format(arena, "%lld", (long long)number), at)
               : NULL;
}

static bool look_up(const Layer *top, const KustomizeVar *var, Map *values) {
    Location at = node_location(var->spec);
    const char *name = node_str(var->spec, "name"),
               *path = str_or(node_str(var->spec, "fieldref.fieldPath"), "metadata.name");
    if (!var->source || !var->source->node)
        return top->output->unseen ||
               fail_at(top->err, at, "the object of the var %s is not in the build", name);
    Strings parts = split_var_path(top->arena, path);
    Node *field;
    if (!field_path_get(&(PathQuery){top->arena, NODE_NULL, at, top->err}, var->source->node, &parts, &field))
        return false;
    if (!field)
        return top->output->unseen == UNSEEN_EDITS || var->source->content == CONTENT_UNSEEN ||
               fail_at(top->err, at, "%s has no %s for the var %s",
                       resource_id_format(top->arena, &var->source->id), path, name);
    const Node *value = node_is_scalar(field) ? primitive(top->arena, field) : NULL;
    map_put(top->arena, values, name, value);
    return value || !node_is_scalar(field) ||
           fail_at(top->err, at, "the var %s is an integer that is not decimal", name);
}

typedef struct {
    FieldEdit edit;
    Map values; /* of Node; NULL for a list or a map, which is never put in */
} VarExpansion;

/* "$$" is "$". A var that is the whole text keeps its type. */
static void expand_string(const VarExpansion *expansion, Node *string) {
    Arena *arena = expansion->edit.arena;
    const char *text = value_text(string);
    string->kind = NODE_STRING;
    string->style = STYLE_PLAIN;
    if (!strchr(text, '$'))
        return;
    Buf out = buf_new(arena);
    const char *last_close = strrchr(text, ')');
    for (const char *c = text; *c; c++) {
        const char *close =
            c[0] == '$' && c[1] == '(' && last_close && c < last_close ? strchr(c, ')') : NULL;
        if (!close) {
            buf_add_char(&out, *c);
            c += c[0] == '$' && c[1] == '$';
            continue;
        }
        const Node *value = map_get(&expansion->values, str_copy_n(arena, c + 2, close - c - 2));
        if (value && c == text && !close[1])
            string->kind = value->kind;
        buf_add(&out, value ? value->text : c, value ? value->text_len : (size_t)(close + 1 - c));
        c = close;
    }
    string->text = out.data;
    string->text_len = out.len;
}

static bool expand(const FieldEdit *edit, Node *field) {
    const VarExpansion *expansion = (const VarExpansion *)edit;
    if (value_is_text(field))
        expand_string(expansion, field);
    vec_each (entry, node_fields(field))
        if (value_is_text(entry.value))
            expand_string(expansion, entry.value);
    vec_each (item, node_items(field)) {
        if (!value_is_text(item))
            return fail_at(edit->err, node_location(item),
                           "vars apply to this list, so it must hold only strings, not %s",
                           node_kind_name(item));
        expand_string(expansion, item);
    }
    return true;
}

static bool expand_all(const Layer *top, const VarExpansion *expansion) {
    const FieldSpecs *specs = layer_specs(top, SPECS_VARS);
    each_resource (resource, &top->output->resources) {
        attempt_progress(resource->node->file);
        if (!field_specs_edit(specs, resource->id.gvk, resource->node, &expansion->edit))
            return layer_fail_in_resource(top, resource);
        resources_refresh(&top->output->resources, resource);
    }
    return true;
}

bool vars_resolve(const Layer *top) {
    VarExpansion expansion = {.edit = {top->arena, expand, NODE_NULL, top->err}};
    vec_each (entry, &top->output->vars)
        if (!look_up(top, entry.value, &expansion.values))
            return false;
    return top->output->vars.len == 0 || expand_all(top, &expansion);
}
