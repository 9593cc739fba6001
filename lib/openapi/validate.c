#include "openapi/validate.h"

#include <strings.h>

#include "openapi/structure.h"
#include "openapi/update.h"
#include "syntax/format.h"

static const char merged[] =
    "It is merged into an object that git does not show, with which it may be valid.";
static const char filled_in[] = "A mutating webhook of its API group may fill it in.";

/* An apply may hold only the fields that it sets in an object made by someone else. */
static bool is_partial(const Node *manifest) {
    const char *key = "kustomize.toolkit.fluxcd.io/ssa";
    return strcasecmp(str_or(manifest_annotation(manifest, key), str_or(manifest_label(manifest, key), "")),
                      "merge") == 0;
}

static SchemaWalk walk_new(Arena *arena, Scratch *scratch, const KindSchema *kind, const Node *manifest,
                           unsigned flags, SchemaProblems *problems) {
    return (SchemaWalk){.arena = arena,
                        .scratch = scratch,
                        .problems = problems,
                        .tables = &kind->tables,
                        .age = kind->age,
                        .age_doubt = kind->age_doubt,
                        .additions_doubt = is_partial(manifest) ? merged
                                           : kind->has_webhook  ? filled_in
                                                                : NULL,
                        .creates = flags & VALIDATE_CREATE,
                        .native = kind->native,
                        .ignores_status = kind->ignores_status || (flags & VALIDATE_FLUX),
                        .variables = flags & VALIDATE_VARIABLES,
                        .encrypted = flags & VALIDATE_ENCRYPTED,
                        .secret =
                            (flags & VALIDATE_DISCREET) || str_eq(node_str(manifest, "kind"), "Secret")};
}

static SchemaPlace root_of(const KindSchema *kind, const Node *manifest) {
    return (SchemaPlace){.node = manifest, .schema = kind->schema, .at = node_location(manifest)};
}

static void check_served(SchemaWalk *walk, const SchemaPlace *root, const SchemaProblem *unserved) {
    if (!unserved->message || is_opaque(walk, node_get(root->node, "apiVersion")) ||
        is_opaque(walk, node_get(root->node, "kind")))
        return;
    SchemaPlace field = place_of_key(walk, root, unserved->path);
    SchemaProblem *problem =
        complain_as(walk, CAUSE_UNSERVED, &field, unserved->fix, "%s", unserved->message);
    if (problem)
        problem->doubt = unserved->doubt;
}

static void check_metadata(SchemaWalk walk, const SchemaPlace *root, const KindSchema *kind, unsigned flags) {
    SchemaPlace metadata = place_of_key(&walk, root, "metadata");
    walk.tables = &builtin_tables;
    walk.native = true;
    walk.secret = flags & VALIDATE_DISCREET;
    walk.encrypted = false;
    metadata.schema = builtin_metadata();
    check_value(&walk, &metadata, metadata.schema);
    if (is_opaque(&walk, metadata.node))
        return;

    SchemaPlace name = place_of_key(&walk, &metadata, "name");
    if (is_unset(&walk, &name))
        complain_missing(&walk, &name);
    else if (is_string(name.node) && kind->name)
        check_value(&walk, &name, kind->name);
    else if (kind->schema)
        check_format(&walk, &name, FORMAT_DNS_SUBDOMAIN);

    SchemaPlace namespace = place_of_key(&walk, &metadata, "namespace");
    if (kind->scope == SCOPE_NAMESPACED && !is_unset(&walk, &namespace))
        check_format(&walk, &namespace, FORMAT_DNS_LABEL);
    else if (kind->scope == SCOPE_NAMESPACED && (flags & VALIDATE_FLUX))
        (void)complain_as(
            &walk, CAUSE_MISSING, &namespace,
            "set metadata.namespace, namespace in the kustomization file, or targetNamespace in "
            "the Flux Kustomization",
            "is required, as Flux has no default namespace");
}

/* Whether `path` is `prefix` or lies below it. Positions in lists do not count. */
static bool path_starts(const char *path, const char *prefix) {
    while (*prefix && *prefix == *path) {
        bool index = *prefix == '[';
        prefix = index ? strchrnul(prefix, ']') : prefix + 1;
        path = index ? strchrnul(path, ']') : path + 1;
    }
    return !*prefix && strchr(".[", *path);
}

/* A misspelt or misplaced field is one problem, though it is then also missing. */
static void drop_echoes(SchemaProblems *problems) {
    for (size_t i = problems->len; i-- > 0;) {
        const SchemaProblem *missing = &problems->items[i];
        bool echo = false;
        vec_each_ref (other, problems)
            echo |= other->meant && !other->doubt && path_starts(other->meant, missing->path);
        if (echo && missing->cause == CAUSE_MISSING)
            vec_remove(problems, i);
    }
}

/* The server validates an object after others have added to it. Problems before `first` stand. */
static void allow_for_additions(SchemaProblems *problems, size_t first, const KindSchema *kind,
                                const Node *manifest) {
    for (size_t i = problems->len; i-- > first;) {
        SchemaProblem *problem = &problems->items[i];
        if (problem->cause == CAUSE_MISSING && is_partial(manifest))
            vec_remove(problems, i);
        else if (problem->cause == CAUSE_VALUE && is_partial(manifest))
            problem->doubt = merged;
        else if (problem->cause == CAUSE_MISSING && kind->has_webhook)
            problem->doubt = filled_in;
    }
}

/* The selector of an autoscaler's metric is the one label selector whose content the server does not check.
 */
static void allow_for_metric_selectors(SchemaProblems *problems, const KindSchema *kind) {
    for (size_t i = 0; kind->native && i < problems->len; i++) {
        SchemaProblem *problem = &problems->items[i];
        if ((problem->cause == CAUSE_VALUE || problem->cause == CAUSE_MISSING) &&
            path_starts(problem->path, "spec.metrics") && strstr(problem->path, ".metric.selector."))
            problem->doubt = "The API server takes it, but the autoscaler cannot read the metric with it.";
    }
}

Validation validate_manifest(Arena *arena, Scratch *scratch, const KindSchema *kind, const Node *manifest,
                             unsigned flags) {
    Validation result = {.has_schema = kind->schema};
    SchemaWalk walk = walk_new(arena, scratch, kind, manifest, flags, &result.problems);
    SchemaPlace root = root_of(kind, manifest);
    check_served(&walk, &root, &kind->unserved);
    check_metadata(walk, &root, kind, flags);
    size_t of_metadata = result.problems.len;
    if (kind->schema)
        check_object(&walk, &root);
    allow_for_additions(&result.problems, of_metadata, kind, manifest);
    allow_for_metric_selectors(&result.problems, kind);
    drop_echoes(&result.problems);
    return result;
}

SchemaProblems validate_update(Arena *arena, Scratch *scratch, const KindSchema *kind, const Node *before,
                               const Node *after, unsigned flags) {
    SchemaProblems problems = {0};
    SchemaWalk walk = walk_new(arena, scratch, kind, after, flags, &problems);
    SchemaPlace root = root_of(kind, after);
    if (kind->native)
        check_native_update(&walk, before, &root, kind->group);
    if (kind->native || !str_eq(node_str(before, "apiVersion"), node_str(after, "apiVersion")))
        return problems;
    check_transitions(&walk, before, &root);
    if (flags & VALIDATE_FLUX)
        check_emptied_maps(&walk, before, &root, kind->group);
    return problems;
}
