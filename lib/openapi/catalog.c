#include "openapi/catalog.h"

#include <stdio.h>
#include <strings.h>

#include "base/embedded.h"
#include "openapi/crd.h"
#include "openapi/served.h"
#include "openapi/unknown.h"
#include "yaml/read.h"

enum { LONGEST_KEY = 512 };

struct Catalog {
    Arena *arena;
    Version kubernetes, flux;
    Map crd_names, webhook_groups;
    Map crds_by_group; /* of Objects */
    Map kinds;         /* of KindSchema, by "API_VERSION KIND" */
};

/* A kind being looked up. */
typedef struct {
    Arena *arena;
    const char *api_version, *group, *version, *kind;
    const char *product, *setting; /* "Flux" and its key in the config */
    Version release;               /* of the product, in this cluster */
    KindSchema *found;
} Lookup;

Catalog *catalog_new(Arena *arena, Version kubernetes, Version flux) {
    Catalog *catalog = NEW(arena, Catalog);
    *catalog = (Catalog){.arena = arena, .kubernetes = kubernetes, .flux = flux};
    return catalog;
}

static void add_crd(Catalog *catalog, const Object *crd) {
    const char *dot = strchr(crd->id.name, '.');
    if (!dot || !map_add(catalog->arena, &catalog->crd_names, crd->id.name, crd))
        return;
    Objects *crds = map_get(&catalog->crds_by_group, dot + 1);
    if (!crds) {
        crds = NEW(catalog->arena, Objects);
        map_put(catalog->arena, &catalog->crds_by_group, dot + 1, crds);
    }
    vec_push(catalog->arena, crds, crd);
}

static void add_webhooks(Catalog *catalog, const Object *configuration) {
    vec_each (webhook, node_items(node_get(object_manifest(configuration), "webhooks")))
        vec_each (rule, node_items(node_get(webhook, "rules")))
            vec_each (group, node_items(node_get(rule, "apiGroups")))
                map_put(catalog->arena, &catalog->webhook_groups, node_str(group, ""), NULL);
}

const char *const catalog_kinds[] = {"CustomResourceDefinition", "MutatingWebhookConfiguration", NULL};

void catalog_add(Catalog *catalog, const Object *object) {
    if (identity_is(object->id, GROUP_CRD, "CustomResourceDefinition"))
        add_crd(catalog, object);
    else if (identity_is(object->id, "admissionregistration.k8s.io", "MutatingWebhookConfiguration"))
        add_webhooks(catalog, object);
}

static bool release_known(const Lookup *lookup) {
    return lookup->release.major || lookup->release.minor;
}

static bool release_after(Version release, Version other) {
    return version_at_least(release, other.major, other.minor + 1);
}

static const char *release_name(const Lookup *lookup, Version release) {
    return str_format(lookup->arena, "%s %d.%d", lookup->product, release.major, release.minor);
}

static const char *unknown_release_doubt(const Lookup *lookup) {
    return str_format(lookup->arena, "The cluster's %s version is not known: set `%s` for it in the config.",
                      lookup->product, lookup->setting);
}

static void refuse(Lookup *lookup, const char *field, const char *message, const char *fix,
                   const char *doubt) {
    lookup->found->unserved = (SchemaProblem){.path = field, .message = message, .fix = fix, .doubt = doubt};
}

static const char *use_one_of(const Lookup *lookup, const char *what, Strings choices) {
    vec_push(lookup->arena, &choices, NULL);
    return str_format(lookup->arena, "use %s %s", what, str_alternatives(lookup->arena, choices.items));
}

static const char *api_version_of(Arena *arena, const char *group, const char *version) {
    return str_format(arena, "%s%s%s", group, *group ? "/" : "", version);
}

/* Custom kinds. */

/* A CRD's name starts with a plural, which nearly always starts like the kind. */
static bool is_named_after(const Object *crd, const char *kind) {
    return *kind && strncasecmp(crd->id.name, kind, strlen(kind) - 1) == 0;
}

/* A CRD may have to be loaded, so the likely ones are tried first. */
static const Node *find_crd_spec(const Catalog *catalog, const Lookup *lookup, bool likely) {
    const Objects *crds = map_get(&catalog->crds_by_group, lookup->group);
    for (size_t i = 0; crds && i < crds->len; i++) {
        if (is_named_after(crds->items[i], lookup->kind) != likely)
            continue;
        const Node *spec = node_get(object_manifest(crds->items[i]), "spec");
        if (str_eq(node_str(spec, "names.kind"), lookup->kind))
            return spec;
    }
    return likely ? find_crd_spec(catalog, lookup, false) : NULL;
}

static void use_crd(Lookup *lookup, const Node *spec) {
    KindSchema *found = lookup->found;
    found->from_crd = true;
    found->plural = node_str(spec, "names.plural");
    const char *scope = node_str(spec, "scope");
    if (str_eq(scope, "Cluster") || str_eq(scope, "Namespaced"))
        found->scope = str_eq(scope, "Cluster") ? SCOPE_CLUSTER : SCOPE_NAMESPACED;
    Strings served = {0};
    vec_each (version, node_items(node_get(spec, "versions"))) {
        if (!node_true(version, "served") && !node_is(node_get(version, "served"), NODE_STRING))
            continue;
        vec_push(lookup->arena, &served,
                 api_version_of(lookup->arena, lookup->group, node_str(version, "name")));
        const Node *source = node_at(version, "schema.openAPIV3Schema");
        if (source && !found->schema && str_eq(node_str(version, "name"), lookup->version)) {
            found->schema = crd_compile(lookup->arena, source, &found->tables);
            found->ignores_status = node_at(version, "subresources.status");
        }
    }
    if (served.len && !strings_contain(&served, lookup->api_version))
        refuse(lookup, "apiVersion",
               str_format(lookup->arena, "%s is not served by its CustomResourceDefinition",
                          lookup->api_version),
               use_one_of(lookup, "apiVersion", served), NULL);
}

/* The kinds of schema/crds, which lists one version of each. The cluster's release of them is not known. */
static bool use_shipped_crd(Lookup *lookup) {
    Arena *arena = lookup->arena;
    const char *path = str_format(arena, "schema/crds/%s.yaml", lookup->group), *text = embedded_text(path);
    Error err = error_in(arena);
    const Node *kinds = text ? document_read(arena, bytes_of(text), (Location){path, 1}, 0, &err) : NULL;
    const Node *source = node_get(node_get(kinds, lookup->version), lookup->kind);
    if (!source)
        return false;
    lookup->found->schema = crd_compile(arena, source, &lookup->found->tables);
    lookup->found->ignores_status = true;
    lookup->found->age = SCHEMA_MAY_BE_OLDER;
    lookup->found->age_doubt = "A later release of its controller might allow it. To be sure, put the "
                               "cluster's CRD in one of the config's `schemas` directories.";
    return true;
}

/* Compiled-in kinds. */

static const char *text(uint32_t offset) {
    return schema_text(&builtin_tables, offset);
}

static void set_age(Lookup *lookup, Version newest) {
    KindSchema *found = lookup->found;
    const char *known = release_name(lookup, newest);
    if (!release_known(lookup)) {
        found->age = SCHEMA_MAY_BE_OLDER;
        found->age_doubt = str_format(lookup->arena, "A release after %s might allow it. %s", known,
                                      unknown_release_doubt(lookup));
    } else if (release_after(lookup->release, newest)) {
        found->age = SCHEMA_IS_OLDER;
        found->age_doubt = str_format(lookup->arena, "custody knows this as of %s, and %s might allow it.",
                                      known, release_name(lookup, lookup->release));
    }
}

/* What the tables have under the lookup's names. */
typedef struct {
    const BuiltinKind *best; /* the last release not after the cluster's, or else the first */
    Version newest;          /* release that has this version of the kind, or else its group */
    Strings versions;        /* API versions of this kind in this group */
    Strings elsewhere;       /* and in other groups */
    const char *near_kind;
    bool group_known;
} CatalogSurvey;

static CatalogSurvey survey_builtins(const Lookup *lookup) {
    CatalogSurvey survey = {0};
    size_t count;
    const BuiltinKind *rows = builtin_kind_list(&count);
    for (const BuiltinKind *row = rows; row < rows + count; row++) {
        bool in_group = str_eq(text(row->group), lookup->group),
             is_kind = str_eq(text(row->kind), lookup->kind);
        survey.group_known |= in_group;
        if (is_kind)
            strings_add(lookup->arena, in_group ? &survey.versions : &survey.elsewhere,
                        api_version_of(lookup->arena, text(row->group), text(row->version)));
        if (in_group && !survey.best && release_after(row->release, survey.newest))
            survey.newest = row->release;
        if (!in_group || !is_kind || !str_eq(text(row->version), lookup->version))
            continue;
        survey.newest = row->release;
        if (!survey.best || !release_known(lookup) || !release_after(row->release, lookup->release))
            survey.best = row;
    }
    for (const BuiltinKind *row = rows; !survey.versions.len && row < rows + count; row++) {
        if (str_eq(text(row->group), lookup->group) && typo_distance(lookup->kind, text(row->kind)) >= 0)
            survey.near_kind = text(row->kind);
    }
    return survey;
}

static void check_span(Lookup *lookup, const ServedSpan *span) {
    Arena *arena = lookup->arena;
    int major = group_is_flux(lookup->group) ? 2 : 1;
    if (span->until && (!release_known(lookup) || version_at_least(lookup->release, major, span->until)))
        refuse(lookup, "apiVersion",
               str_format(arena, "%s is not served since %s", lookup->api_version,
                          release_name(lookup, (Version){major, span->until})),
               span->instead ? str_format(arena, "move it to apiVersion %s", span->instead)
                             : "remove it, as its kind has no successor",
               release_known(lookup) ? NULL : unknown_release_doubt(lookup));
    else if (span->since && release_known(lookup) && !version_at_least(lookup->release, major, span->since))
        refuse(lookup, "apiVersion",
               str_format(arena, "%s is not served before %s, and the cluster runs %s", lookup->api_version,
                          release_name(lookup, (Version){major, span->since}),
                          release_name(lookup, lookup->release)),
               str_format(arena, "upgrade %s first, or use an earlier API version", lookup->product), NULL);
}

/* Whether it is like v1 or v2beta3, and if so whether it is the latter. */
static bool is_version_name(const char *version, bool *prerelease) {
    size_t digits = *version == 'v' ? strspn(version + 1, "0123456789") : 0;
    const char *rest = digits ? version + 1 + digits : "";
    *prerelease = str_starts(rest, "alpha") || str_starts(rest, "beta");
    return digits && (!*rest || *prerelease);
}

/* For what no table has. Alpha and beta APIs come and go, and only the removed ones are listed. */
static void check_stranger(Lookup *lookup, const CatalogSurvey *survey) {
    Arena *arena = lookup->arena;
    const char *doubt = lookup->found->age_doubt;
    const char *unknown_kind = str_format(arena, "%s is no kind of %s", lookup->kind, lookup->api_version);
    bool prerelease, well_formed = is_version_name(lookup->version, &prerelease);
    /* A CRD's group has a dot, and may be one of Kubernetes' own. */
    bool closed = !strchr(lookup->group, '.');
    if (survey->versions.len && prerelease && !group_is_flux(lookup->group) && !closed)
        return;
    if (survey->versions.len)
        refuse(lookup, "apiVersion", str_format(arena, "%s has no %s", lookup->api_version, lookup->kind),
               use_one_of(lookup, "apiVersion", survey->versions), well_formed ? doubt : NULL);
    else if (survey->near_kind)
        refuse(lookup, "kind", unknown_kind, str_format(arena, "spell it %s", survey->near_kind), NULL);
    else if (survey->elsewhere.len && (closed || survey->group_known))
        refuse(lookup, "apiVersion", str_format(arena, "%s has no %s", lookup->api_version, lookup->kind),
               use_one_of(lookup, "apiVersion", survey->elsewhere), NULL);
    else if (closed && !prerelease)
        refuse(lookup, "kind", unknown_kind, "correct the kind, or give the apiVersion its API group",
               survey->group_known ? doubt
                                   : "Only an aggregated API server could serve a group without a dot.");
}

static void use_builtins(Lookup *lookup) {
    KindSchema *found = lookup->found;
    CatalogSurvey survey = survey_builtins(lookup);
    if (survey.group_known)
        set_age(lookup, survey.newest);
    if (survey.best) {
        found->tables = builtin_tables;
        found->schema = schema_get(&builtin_tables, survey.best->schema);
        found->name = schema_get(&builtin_tables, survey.best->name_schema);
        found->scope = survey.best->namespaced ? SCOPE_NAMESPACED : SCOPE_CLUSTER;
        found->native = !group_is_flux(lookup->group);
    }
    const ServedSpan *span = served_span(lookup->api_version, lookup->kind);
    if (span)
        check_span(lookup, span);
    if (!survey.best && !(span && span->until))
        check_stranger(lookup, &survey);
}

static const KindSchema *look_up(const Catalog *catalog, const char *api_version, const char *kind) {
    Arena *arena = catalog->arena;
    const char *slash = strchr(api_version, '/');
    const char *group = slash ? str_copy_n(arena, api_version, slash - api_version) : "";
    bool flux = group_is_flux(group);
    Lookup lookup = {.arena = arena,
                     .api_version = api_version,
                     .group = group,
                     .version = slash ? slash + 1 : api_version,
                     .kind = kind,
                     .product = flux ? "Flux" : "Kubernetes",
                     .setting = flux ? "flux" : "kubernetes",
                     .release = flux ? catalog->flux : catalog->kubernetes,
                     .found = NEW(arena, KindSchema)};
    *lookup.found =
        (KindSchema){.group = group, .scope = openapi_scope(group, kind), .tables = builtin_tables};
    const Node *spec = find_crd_spec(catalog, &lookup, true);
    lookup.found->has_webhook = spec && map_has(&catalog->webhook_groups, group);
    if (spec)
        use_crd(&lookup, spec);
    else if (!use_shipped_crd(&lookup))
        use_builtins(&lookup);
    return lookup.found;
}

const KindSchema *catalog_find(Catalog *catalog, const char *api_version, const char *kind) {
    char key[LONGEST_KEY];
    snprintf(key, sizeof key, "%s %s", api_version, kind);
    const KindSchema *found = map_get(&catalog->kinds, key);
    if (!found) {
        found = look_up(catalog, api_version, kind);
        map_put(catalog->arena, &catalog->kinds, str_copy(catalog->arena, key), found);
    }
    return found;
}

const KindSchema *catalog_find_for(Catalog *catalog, const Node *manifest) {
    return catalog_find(catalog, node_str(manifest, "apiVersion"), node_str(manifest, "kind"));
}
