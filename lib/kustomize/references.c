#include "kustomize/references.h"

#include <sys/param.h>

#include "base/attempt.h"
#include "kustomize/parts.h"
#include "kustomize/value.h"

#define ANY_NAMESPACE "*"

/* Beyond this, a reference is looked up by the namespace that it names and not in each place. */
enum { FEW_PLACES = 4 };

/* How many prefixes and suffixes each object of some former name has at least, of those that have any. */
typedef struct {
    size_t prefixes, suffixes;
} AffixDepth;

/* A resource's place is its namespace as written, or CLUSTER_SCOPE. */
typedef struct {
    Arena *arena;
    bool any_renamed, any_affixes, no_short_cuts;
    Map depths;           /* AffixDepth, by former name */
    Map by_place;         /* Resources, by former name and place or ANY_NAMESPACE */
    Map by_origin;        /* Resources, by former name and original scope */
    Map places_by_origin; /* sets of places, by original scope */
    Map answers;          /* of ResourceId or NULL, by all that a search goes by */
    Map specs_by_kind;
    KustomizeBoundary *boundary; /* if this is a part of a build */
} ReferenceIndex;

typedef struct {
    FieldEdit edit;
    ReferenceIndex *index;
    const Resource *referrer;
    Map places; /* those that it can refer to; none if it is cluster-scoped and so sees all */
    const FieldSpec *spec;
    Resources *candidates; /* reused for each reference */
} ReferenceEdit;

static const char *pair(Arena *arena, const char *first, const char *second) {
    return str_concat(arena, WORDS(first, "\n", second));
}

static void add_outermost(Buf *key, const Strings *affixes, size_t count) {
    for (size_t i = 1; i <= count && i <= affixes->len; i++) {
        buf_add_char(key, '\t');
        buf_add_str(key, affixes->items[affixes->len - i]);
    }
    buf_add_char(key, '\n');
}

/* Each name is also filed with its outer affixes, as many overlays may share one base. */
static const char *with_affixes(Arena *arena, const char *name, const ResourceHistory *history,
                                AffixDepth depth) {
    Buf key = buf_new(arena);
    add_outermost(&key, &history->prefixes, depth.prefixes);
    add_outermost(&key, &history->suffixes, depth.suffixes);
    buf_add_str(&key, name);
    return key.data;
}

static size_t least_but_zero(size_t a, size_t b) {
    return a && b ? MIN(a, b) : a + b;
}

static bool reaches(const Strings *affixes, size_t depth) {
    return affixes->len == 0 || affixes->len >= depth;
}

static const char *place_of(const Resource *resource) {
    return resource_is_cluster_scoped(resource) ? CLUSTER_SCOPE : resource->id.namespace;
}

static void file_under(Arena *arena, Map *map, const char *key, Resource *resource) {
    Resources *list = map_get(map, key);
    if (!list)
        map_put(arena, map, key, list = NEW(arena, Resources));
    if (list->len == 0 || list->items[list->len - 1] != resource)
        vec_push(arena, list, resource);
}

static void file_name(ReferenceIndex *index, const char *name, Resource *resource) {
    Arena *arena = index->arena;
    file_under(arena, &index->by_place, pair(arena, name, place_of(resource)), resource);
    file_under(arena, &index->by_place, pair(arena, name, ANY_NAMESPACE), resource);
    file_under(arena, &index->by_origin, pair(arena, name, resource_original_id(resource)->scope), resource);
}

static void index_resources(ReferenceIndex *index, const ResourceTable *set) {
    Arena *arena = index->arena;
    each_resource (resource, set) {
        index->any_renamed |= resource->history.former_ids.len > 0;
        index->any_affixes |= resource->history.prefixes.len || resource->history.suffixes.len;
    }
    if (!index->any_renamed)
        return;
    each_resource (resource, set)
        vec_each_ref (former, &resource->history.former_ids) {
            AffixDepth *depth = MAP_ENSURE(arena, &index->depths, former->name, AffixDepth);
            depth->prefixes = least_but_zero(depth->prefixes, resource->history.prefixes.len);
            depth->suffixes = least_but_zero(depth->suffixes, resource->history.suffixes.len);
        }
    each_resource (resource, set) {
        const char *origin = resource_original_id(resource)->scope;
        map_add(arena, MAP_ENSURE(arena, &index->places_by_origin, origin, Map), place_of(resource), NULL);
        vec_each_ref (former, &resource->history.former_ids) {
            const AffixDepth *depth = map_get(&index->depths, former->name);
            file_name(index, former->name, resource);
            if (index->any_affixes)
                file_name(index, with_affixes(arena, former->name, &resource->history, *depth), resource);
        }
    }
}

/* What another part could find here: each former name as each former kind, and each original scope. */
static void offer_names(KustomizeBoundary *boundary, const ResourceTable *set) {
    Arena *arena = boundary->arena;
    each_resource (resource, set) {
        vec_push(arena, &boundary->offered, pair(arena, "", resource_original_id(resource)->scope));
        vec_each_ref (named, &resource->history.former_ids)
            vec_each_ref (typed, &resource->history.former_ids)
                if (typed == named || !str_eq(typed->gvk.kind, named->gvk.kind))
                    vec_push(arena, &boundary->offered, pair(arena, typed->gvk.kind, named->name));
    }
}

static void ask_other_parts(const ReferenceIndex *index, const char *kind, const char *name) {
    KustomizeBoundary *boundary = index->boundary;
    if (boundary)
        vec_push(boundary->arena, &boundary->asked, pair(boundary->arena, kind, name));
}

static bool had_kind(const Resource *resource, Gvk pattern) {
    vec_each_ref (former, &resource->history.former_ids)
        if (gvk_matches(pattern, former->gvk))
            return true;
    return false;
}

/* What a reference says of its object besides the name. Either may be NULL. */
typedef struct {
    const char *original_scope, *present_scope;
} ReferenceQualifiers;

static bool could_be_meant(const ReferenceEdit *fix, const Resource *candidate,
                           ReferenceQualifiers qualifiers) {
    const Resource *referrer = fix->referrer;
    if (!had_kind(candidate, fix->spec->referent) ||
        (fix->places.len > 0 && !map_has(&fix->places, place_of(candidate))) ||
        (qualifiers.original_scope &&
         !str_eq(qualifiers.original_scope, resource_original_id(candidate)->scope)) ||
        (qualifiers.present_scope && !str_eq(qualifiers.present_scope, candidate->id.scope)))
        return false;
    if (str_ends(fix->spec->path, "roleRef/name")) {
        const Node *group = node_at(referrer->node, "roleRef.apiGroup"),
                   *kind = node_at(referrer->node, "roleRef.kind");
        if (group && kind && !had_kind(candidate, (Gvk){value_text(group), "", value_text(kind)}))
            return false;
    }
    return resource_is_cluster_scoped(referrer) || resource_is_cluster_scoped(candidate) ||
           str_eq(candidate->id.gvk.kind, "ServiceAccount") ||
           str_eq(candidate->id.scope, referrer->id.scope);
}

static void gather(const ReferenceEdit *fix, const Map *map, const char *name, const char *where,
                   ReferenceQualifiers qualifiers, Resources *found) {
    const Resources *listed = map_get(map, pair(fix->index->arena, name, where));
    if (listed)
        vec_each (candidate, listed)
            if (could_be_meant(fix, candidate, qualifiers))
                vec_push(fix->edit.arena, found, candidate);
}

static void find_candidates(const ReferenceEdit *fix, const char *name, ReferenceQualifiers qualifiers,
                            Resources *found) {
    const ReferenceIndex *index = fix->index;
    if (fix->places.len > 0 && (fix->places.len <= FEW_PLACES || index->no_short_cuts)) {
        vec_each (place, &fix->places)
            gather(fix, &index->by_place, name, place.key, qualifiers, found);
        return;
    }
    if (qualifiers.original_scope) {
        gather(fix, &index->by_origin, name, qualifiers.original_scope, qualifiers, found);
        return;
    }
    gather(fix, &index->by_place, name, qualifiers.present_scope ? qualifiers.present_scope : ANY_NAMESPACE,
           qualifiers, found);
    if (str_eq(qualifiers.present_scope, "default"))
        gather(fix, &index->by_place, name, "", qualifiers, found);
}

/* Whether the outer layers gave both the same affixes. */
static bool same_ending(const Strings *a, const Strings *b, bool none_will_do) {
    if (a->len == 0 || b->len == 0)
        return none_will_do || a->len == b->len;
    for (size_t i = 1; i <= a->len && i <= b->len; i++)
        if (!str_eq(a->items[a->len - i], b->items[b->len - i]))
            return false;
    return true;
}

static void narrow_by_affixes(Resources *candidates, const ResourceHistory *referrer, bool none_will_do) {
    size_t kept = 0;
    vec_each (candidate, candidates)
        if (same_ending(&candidate->history.prefixes, &referrer->prefixes, none_will_do) &&
            same_ending(&candidate->history.suffixes, &referrer->suffixes, none_will_do))
            candidates->items[kept++] = candidate;
    candidates->len = kept;
}

/* Prefers candidates with the referrer's prefixes and suffixes. Failing that, it takes a single candidate
 * that has any, or whose affixes do not conflict. */
static void find_best_candidates(const ReferenceEdit *fix, const char *name, ReferenceQualifiers qualifiers,
                                 Resources *found) {
    const ResourceHistory *history = &fix->referrer->history;
    found->len = 0;
    const AffixDepth *depth = map_get(&fix->index->depths, name);
    bool by_affixes = fix->index->any_affixes && !fix->index->no_short_cuts &&
                      reaches(&history->prefixes, depth->prefixes) &&
                      reaches(&history->suffixes, depth->suffixes);
    find_candidates(fix, by_affixes ? with_affixes(fix->index->arena, name, history, *depth) : name,
                    qualifiers, found);
    narrow_by_affixes(found, history, false);
    if (found->len > 0 || !fix->index->any_affixes)
        return;
    find_candidates(fix, name, qualifiers, found);
    if (found->len > 1)
        narrow_by_affixes(found, history, true);
    if (found->len > 1)
        found->len = 0;
}

/* All that a search for the name goes by, as many referrers may ask the same. NULL for the bindings of roles,
 * whose other fields count too. */
static const char *question_of(const ReferenceEdit *fix, const char *name, ReferenceQualifiers qualifiers,
                               bool with_namespace) {
    Arena *arena = fix->index->arena;
    const Resource *referrer = fix->referrer;
    if (fix->index->no_short_cuts || str_eq(referrer->id.gvk.kind, "RoleBinding") ||
        str_ends(fix->spec->path, "roleRef/name"))
        return NULL;
    return str_concat(arena,
                      WORDS(map_address_key(arena, fix->spec), with_namespace ? "+" : "-",
                            qualifiers.original_scope ? "=" : "", str_or(qualifiers.original_scope, ""), "\n",
                            qualifiers.present_scope ? "=" : "", str_or(qualifiers.present_scope, ""), "\n",
                            referrer->id.scope, "\n",
                            with_affixes(arena, name, &referrer->history, (AffixDepth){SIZE_MAX, SIZE_MAX})));
}

/* Leaves `*id` NULL if the name is of no renamed object. */
static bool resolve(const ReferenceEdit *fix, const Node *name, ReferenceQualifiers qualifiers,
                    bool with_namespace, const ResourceId **id) {
    ReferenceIndex *index = fix->index;
    *id = NULL;
    ask_other_parts(index, fix->spec->referent.kind, value_text(name));
    if (!map_has(&index->depths, value_text(name)))
        return true;
    const char *question = question_of(fix, value_text(name), qualifiers, with_namespace);
    if (question && map_has(&index->answers, question)) {
        *id = map_get(&index->answers, question);
        return true;
    }
    find_best_candidates(fix, value_text(name), qualifiers, fix->candidates);
    vec_each (candidate, fix->candidates) {
        if (*id && (!str_eq((*id)->name, candidate->id.name) ||
                    (with_namespace && !str_eq((*id)->namespace, candidate->id.namespace))))
            return fail_at(fix->edit.err, node_location(name), "the name %s could mean %s or %s",
                           value_text(name), resource_id_format(fix->edit.arena, *id),
                           resource_id_format(fix->edit.arena, &candidate->id));
        *id = &candidate->id;
    }
    if (question)
        map_put(index->arena, &index->answers, question, *id);
    return true;
}

static bool fix_name(const ReferenceEdit *fix, Node *name) {
    const ResourceId *id;
    if (!resolve(fix, name, (ReferenceQualifiers){0}, false, &id))
        return false;
    if (id && !str_eq(id->name, name->text))
        value_assign_untyped(name, id->name);
    return true;
}

static bool share_a_key(const Map *a, const Map *b) {
    const Map *smaller = a->len < b->len ? a : b, *larger = smaller == a ? b : a;
    vec_each (entry, smaller)
        if (map_has(larger, entry.key))
            return true;
    return false;
}

/* A namespace in a reference means an original namespace if any visible object started there. */
static ReferenceQualifiers qualifiers_of(const ReferenceEdit *fix, const Node *namespace) {
    if (!namespace || !fix->index->any_renamed)
        return (ReferenceQualifiers){0};
    const char *scope = value_text(namespace);
    const Map *now_in = map_get(&fix->index->places_by_origin, scope);
    bool original = now_in && (fix->places.len == 0 || share_a_key(now_in, &fix->places));
    return original ? (ReferenceQualifiers){scope, NULL} : (ReferenceQualifiers){NULL, scope};
}

static bool fix_name_and_namespace(const ReferenceEdit *fix, Node *map) {
    const Node *name = node_get(map, "name");
    if (!name)
        return fail_at(fix->edit.err, node_location(map), "the reference at %s has no name", fix->spec->path);
    const ResourceId *id;
    ReferenceQualifiers qualifiers = qualifiers_of(fix, node_get(map, "namespace"));
    if (qualifiers.present_scope &&
        map_has(&fix->index->by_place, pair(fix->index->arena, value_text(name), ANY_NAMESPACE)))
        ask_other_parts(fix->index, "", qualifiers.present_scope);
    if (!resolve(fix, name, qualifiers, true, &id))
        return false;
    if (id && (*id->namespace || !str_eq(id->name, value_text(name))))
        value_put_untyped(fix->edit.arena, map, "name", id->name);
    if (id && *id->namespace)
        value_put_untyped(fix->edit.arena, map, "namespace", id->namespace);
    return true;
}

static bool fix_one(const ReferenceEdit *fix, Node *reference) {
    if (reference->kind == NODE_LIST)
        return fail_at(fix->edit.err, node_location(reference), "found a list where a name belongs, at %s",
                       fix->spec->path);
    return reference->kind == NODE_NULL ||
           (reference->kind == NODE_MAP ? fix_name_and_namespace : fix_name)(fix, reference);
}

static bool fix_field(const FieldEdit *edit, Node *field) {
    const ReferenceEdit *fix = (const ReferenceEdit *)edit;
    vec_each (item, node_items(field))
        if (!fix_one(fix, item))
            return false;
    return field->kind == NODE_LIST || fix_one(fix, field);
}

/* Finds the places that the referrer can refer to: its own namespace, the cluster, and for a RoleBinding
 * the namespaces of its ServiceAccounts. */
static bool find_places(ReferenceEdit *fix) {
    Arena *arena = fix->index->arena;
    const Resource *referrer = fix->referrer;
    fix->places = (Map){0};
    if (resource_is_cluster_scoped(referrer))
        return true;
    map_add(arena, &fix->places, CLUSTER_SCOPE, NULL);
    map_add(arena, &fix->places, referrer->id.scope, NULL);
    if (str_eq(referrer->id.scope, "default"))
        map_add(arena, &fix->places, "", NULL);
    if (!str_eq(referrer->id.gvk.kind, "RoleBinding"))
        return true;
    vec_each (subject, node_items(node_get(referrer->node, "subjects"))) {
        const Node *namespace = node_get(subject, "namespace");
        bool counts = namespace && str_eq(node_str(subject, "kind"), "ServiceAccount");
        if (subject->kind != NODE_MAP || (counts && namespace->kind != NODE_STRING))
            return fail_at(fix->edit.err, node_location(subject),
                           "a subject must be a map, and its namespace a string");
        if (counts)
            map_add(arena, &fix->places, namespace->text, NULL);
    }
    return true;
}

typedef VEC(const FieldSpec *) SpecList;

static const SpecList *specs_for(ReferenceIndex *index, const FieldSpecs *all, const char *kind) {
    SpecList *specs = map_get(&index->specs_by_kind, kind);
    if (specs)
        return specs;
    map_put(index->arena, &index->specs_by_kind, kind, specs = NEW(index->arena, SpecList));
    vec_each_ref (spec, all)
        if (!*spec->gvk.kind || str_eq(spec->gvk.kind, kind))
            vec_push(index->arena, specs, spec);
    return specs;
}

static bool fix_resource(ReferenceEdit *fix, const SpecList *specs, Gvk original) {
    bool placed = false;
    vec_each (spec, specs) {
        if (!gvk_matches(spec->gvk, original))
            continue;
        fix->spec = spec;
        if (!(placed || (placed = find_places(fix))) ||
            !field_spec_edit(spec, fix->referrer->node, &fix->edit))
            return false;
    }
    return true;
}

bool references_fix(const Layer *top) {
    ResourceTable *set = &top->output->resources;
    ReferenceIndex index = {.arena = arena_new(top->arena, "name references"),
                            .no_short_cuts = top->build->request->no_short_cuts,
                            .boundary = top->build->request->boundary};
    index_resources(&index, set);
    if (index.boundary)
        offer_names(index.boundary, set);
    ReferenceEdit fix = {
        .edit = {top->arena, fix_field, NODE_NULL, top->err}, .index = &index, .candidates = &(Resources){0}};
    const FieldSpecs *all = layer_specs(top, SPECS_NAME_REFERENCES);
    each_resource (resource, set) {
        Gvk original = resource_original_id(resource)->gvk;
        const SpecList *specs = specs_for(&index, all, original.kind);
        if (specs->len == 0)
            continue;
        attempt_progress(resource->node->file);
        fix.referrer = resource;
        if (!fix_resource(&fix, specs, original))
            return layer_fail_in_resource(top, resource);
        resources_refresh(set, resource);
    }
    arena_free(index.arena);
    return true;
}
