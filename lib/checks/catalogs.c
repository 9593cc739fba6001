#include "checks/catalogs.h"

#include "base/attempt.h"
#include "checks/wording.h"
#include "openapi/schema_files.h"
#include "reconcilers/flux/flux.h"

typedef struct Catalogs {
    Map before, after;       /* of Catalog, by target */
    SchemaFiles *configured; /* read when a kind is first missed */
    Scratch scratch;
} Catalogs;

bool is_applied(const Object *object) {
    return !(object->marks & MARK_NOT_APPLIED);
}

/* The cluster's versions say nothing of another one that a kubeConfig names. */
static Catalog *catalog_of_target(Arena *arena, const Cluster *cluster, const char *target) {
    Catalog *catalog = str_eq(target, cluster->name) ? catalog_new(arena, cluster->kubernetes, cluster->flux)
                                                     : catalog_new(arena, (Version){0}, (Version){0});
    ObjectFilter wanted = object_filter_of_kinds(catalog_kinds);
    vec_each (owner, &cluster->owners) {
        const Objects *objects = inventory_candidates(owner->inventory, &wanted);
        vec_each (object, objects)
            if (is_applied(object) && str_eq(owner->target, target))
                catalog_add(catalog, object);
    }
    return catalog;
}

static Catalogs *catalogs_of(Inspection *inspection) {
    Arena *arena = inspection->arena;
    if (!inspection->catalogs)
        inspection->catalogs = arena_copy(arena, &(Catalogs){.scratch.arena = arena}, sizeof(Catalogs));
    return inspection->catalogs;
}

Scratch *validation_scratch(Inspection *inspection) {
    return &catalogs_of(inspection)->scratch;
}

static const KindSchema *configured_schema(Inspection *inspection, const Object *object) {
    Catalogs *catalogs = catalogs_of(inspection);
    Error err = error_in(inspection->arena);
    if (!catalogs->configured)
        catalogs->configured =
            schema_files_read(inspection->arena, &inspection->input->config->schema_dirs, &err);
    const KindSchema *kind =
        catalogs->configured
            ? schema_files_find(catalogs->configured, object->api_version, object->id.kind, &err)
            : NULL;
    if (!kind)
        abandon(ERROR_SYSTEM, "cannot read the config's schemas: %s", error_format(&err));
    return kind;
}

const KindSchema *schema_for(Inspection *inspection, const Fleet *fleet, const Owner *owner,
                             const Object *object) {
    Arena *arena = inspection->arena;
    Catalogs *catalogs = catalogs_of(inspection);
    Map *side = fleet == inspection->input->plan->after ? &catalogs->after : &catalogs->before;
    Catalog *catalog = map_get(side, owner->target);
    if (!catalog) {
        catalog = catalog_of_target(arena, owner->cluster, owner->target);
        map_put(arena, side, owner->target, catalog);
    }
    const KindSchema *kind = catalog_find(catalog, object->api_version, object->id.kind);
    if (kind->schema || kind->from_crd)
        return kind;
    const KindSchema *configured = configured_schema(inspection, object);
    return configured->from_crd ? configured : kind;
}

/* A root's spec may be more than git shows, and a parent's variables reach objects by patches. */
static bool may_substitute(const Owner *owner) {
    const Node *spec = node_get(object_manifest(owner->definition), "spec");
    return !owner->parent || node_get(spec, "postBuild") ||
           holds_opaque(&(SchemaWalk){.variables = true}, spec);
}

unsigned validation_flags(const Owner *owner, const Object *object) {
    bool flux = owner_is_flux(owner);
    bool literal = flux && !may_substitute(owner);
    return (literal ? 0 : VALIDATE_VARIABLES) | (flux ? VALIDATE_FLUX : 0) |
           (owner->secrets.len || object->marks & MARK_HOLDS_SECRET ? VALIDATE_DISCREET : 0) |
           (object->marks & MARK_ENCRYPTED ? VALIDATE_ENCRYPTED : 0);
}

/* What a template may have left out cannot be missed, and other faults may follow from it. */
static void allow_for_chart(SchemaProblems *problems, const Object *object) {
    for (size_t i = problems->len; i-- > 0;) {
        SchemaProblem *problem = &problems->items[i];
        bool incomplete = object->marks & MARK_INCOMPLETE;
        if (incomplete && problem->cause == CAUSE_MISSING)
            vec_remove(problems, i);
        else if (!problem->doubt && incomplete && problem->cause == CAUSE_VALUE)
            problem->doubt = "Part of the object depends on values that git does not show.";
        else if (!problem->doubt &&
                 (problem->cause == CAUSE_UNKNOWN_FIELD || strstr(problem->message, ", not null")))
            problem->doubt = "Server-side apply refuses it. A release that Helm applies on the client loses "
                             "the field instead.";
    }
}

Validation validate_object(Inspection *inspection, const Fleet *fleet, const Owner *owner,
                           const Object *object) {
    attempt_progress(object->at.file);
    const CheckInput *input = inspection->input;
    const Change *change = input->has_base ? plan_find(input->plan, owner->target, object->id) : NULL;
    unsigned flags = validation_flags(owner, object) | (change && !change->before ? VALIDATE_CREATE : 0);
    Validation validation =
        validate_manifest(inspection->arena, validation_scratch(inspection),
                          schema_for(inspection, fleet, owner, object), object_manifest(object), flags);
    if (owner->chart || object->at.line == 0)
        allow_for_chart(&validation.problems, object);
    return validation;
}

Finding finding_for_problem(Rule rule, const Owner *owner, const Object *object,
                            const SchemaProblem *problem) {
    Finding finding =
        finding_for_object(rule, problem->doubt ? SEVERITY_WARNING : SEVERITY_ERROR, owner, object);
    finding.key = problem->key;
    if (problem->at.file)
        finding.at = problem->at;
    finding.why = problem->doubt;
    finding.fix = problem->fix;
    return finding;
}
