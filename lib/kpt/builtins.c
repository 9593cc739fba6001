/* The table of built-in functions, and those that are a few lines each. */
#include "base/path.h"
#include "kpt/call.h"
#include "kustomize/kustomize.h"
#include "model/identity.h"
#include "openapi/validate.h"

static const Builtin builtins[] = {
    {"apply-replacements", apply_replacements, false},
    {"apply-setters", apply_setters, true},
    {"kubeconform", validate_schemas, true},
    {"kubeval", validate_schemas, true},
    {"remove-resource", remove_resource, true},
    {"search-replace", search_replace, true},
    {"set-annotations", set_annotations, true},
    {"set-image", set_image, true},
    {"set-labels", set_labels, true},
    {"set-namespace", set_namespace, true},
};

/* What may precede a built-in function's name. Anyone else's image of that name may do anything. */
static const char *const publishers[] = {"", "gcr.io/kpt-fn/", "ghcr.io/kptdev/krm-functions-catalog/",
                                         "dustinspecker/kpt-", "docker.io/dustinspecker/kpt-"};

const char *image_name(Arena *arena, const char *image) {
    char *name = str_copy_n(arena, image, strcspn(image, "@"));
    const char *base = path_base(name);
    return str_copy_n(arena, name, base - name + strcspn(base, ":"));
}

const Builtin *builtin_for(Arena *arena, const char *image) {
    const char *name = image_name(arena, image);
    for (size_t i = 0; i < COUNT_OF(publishers); i++)
        for (size_t j = 0; j < COUNT_OF(builtins); j++)
            if (str_eq(str_after(name, publishers[i]), builtins[j].name))
                return &builtins[j];
    return NULL;
}

const Node *call_arguments(const Call *call, const char *path) {
    const Node *config = call->step->config;
    return node_at(config, str_eq(node_str(config, "kind"), "ConfigMap") ? "data" : path);
}

bool remove_resource(Call *call) {
    const Node *wanted = call_arguments(call, "data");
    Items kept = {0};
    vec_each (item, &call->items)
        if (!str_eq(node_str(wanted, "kind"), node_str(item->node, "kind")) ||
            !str_eq(node_str(wanted, "name"), node_str(item->node, "metadata.name")) ||
            !str_eq(node_str(wanted, "namespace"), node_str(item->node, "metadata.namespace")))
            vec_push(call->arena, &kept, item);
    call->items = kept;
    return true;
}

bool apply_replacements(Call *call) {
    if (!str_eq(node_str(call->step->config, "kind"), "ApplyReplacements"))
        return fail_at(call->err, call->step->at, "its config must be an ApplyReplacements");
    /* kustomize demands names, and that they differ; a package and its subpackages need not. */
    Nodes objects = {0};
    Map seen = {0};
    vec_each (item, &call->items) {
        Identity id = identity_of(call->arena, item->node);
        if (*id.name && map_add(call->arena, &seen, identity_key(call->arena, id), NULL)) {
            vec_push(call->arena, &objects, item->node);
        } else if (*id.name && !is_kptfile(item->node) && !is_local_config(item->node)) {
            item->unknown = true;
            call->gap = str_format(call->arena, "the package has %s twice", identity_format(call->arena, id));
        }
    }
    return kustomize_replace(call->arena, &objects, node_get(call->step->config, "replacements"), call->err);
}

/* A JSON schema knows of no rules beyond these. */
static bool breaks_json_schema(const SchemaProblem *problem, bool strict) {
    return !problem->doubt &&
           (problem->cause == CAUSE_MISSING || problem->cause == CAUSE_TYPE ||
            problem->cause == CAUSE_UNQUOTED || (strict && problem->cause == CAUSE_UNKNOWN_FIELD));
}

bool validate_schemas(Call *call) {
    Arena *arena = call->arena;
    const Node *options = call_arguments(call, "data");
    Strings skipped = str_split(arena, str_replace(arena, node_str(options, "skip_kinds"), " ", ""), ',');
    bool strict = str_eq(node_str(options, "strict"), "true");
    Catalog *catalog = catalog_new(arena, (Version){0}, (Version){0});
    Scratch scratch = {.arena = arena};
    vec_each (item, &call->items)
        catalog_add(catalog, object_new(arena, identity_of(arena, item->node), item->node));
    vec_each (item, &call->items) {
        Identity id = identity_of(arena, item->node);
        if (is_kptfile(item->node) || is_local_config(item->node) || function_annotation(item->node) ||
            strings_contain(&skipped, id.kind))
            continue;
        Validation validation =
            validate_manifest(arena, &scratch, catalog_find_for(catalog, item->node), item->node, 0);
        if (!validation.has_schema && !str_eq(node_str(options, "ignore_missing_schemas"), "true"))
            call->gap = str_format(arena, "custody has no schema for the kind %s", id.kind);
        vec_each_ref (problem, &validation.problems)
            if (breaks_json_schema(problem, strict))
                vec_push(arena, &call->messages,
                         str_format(arena, "%s in %s: %s", identity_format(arena, id), item->path,
                                    problem->message));
    }
    return call->messages.len == 0 || fail_at(call->err, call->step->at, "not every object fits its schema");
}
