/* dependency: a required substituteFrom or valuesFrom names a ConfigMap or Secret that will not be there.
 *
 * Many such objects are made by hand or by an operator, so one that git merely lacks is no finding. It
 * takes a sign of a slip: the push deletes the object, or git holds it under nearly that name. */
#include "base/attempt.h"
#include "checks/wording.h"
#include "plan/renames.h"

/* One entry of substituteFrom or valuesFrom that is not optional. */
typedef struct {
    Identity target;
    const char *key; /* identity_key(target) */
    const char *field;
    Location at;
} ValuesReference;

typedef VEC(ValuesReference) ValuesReferences;

typedef struct {
    Inspection *inspection;
    const Cluster *cluster;
    Map deleted;    /* of Change, by key: the ConfigMaps and Secrets that the push deletes */
    Map namespaces; /* of those */

    /* Filled by index_cluster. */
    bool indexed, all_seen;
    Map held;            /* keys of the ConfigMaps and Secrets */
    OwnedObjects inputs; /* those objects */
} ValuesSearch;

static bool holds_values(Identity id) {
    return identity_is(id, "", "ConfigMap") || identity_is(id, "", "Secret");
}

static ValuesReferences values_references(Arena *arena, const Object *object) {
    ValuesReferences references = {0};
    Identity id = object->id;
    const char *field = identity_is(id, GROUP_FLUX_HELM, "HelmRelease")          ? "valuesFrom"
                        : identity_is(id, GROUP_FLUX_KUSTOMIZE, "Kustomization") ? "postBuild.substituteFrom"
                                                                                 : NULL;
    if (!field || !*id.namespace || (object->marks & (MARK_NAME_UNKNOWN | MARK_NOT_APPLIED)))
        return references;
    vec_each (item, node_items(node_at(node_get(object_manifest(object), "spec"), field))) {
        Identity target = {"", node_str(item, "kind"), id.namespace, node_str(item, "name")};
        if (holds_values(target) && *target.name && !strstr(target.name, "${") &&
            !node_true(item, "optional") && !strstr(node_str(item, "optional"), "${"))
            vec_push(arena, &references,
                     (ValuesReference){target, identity_key(arena, target), field,
                                       node_location(node_get(item, "name"))});
    }
    return references;
}

static void index_cluster(ValuesSearch *search) {
    Arena *arena = search->inspection->arena;
    search->indexed = search->all_seen = true;
    vec_each (owner, &search->cluster->owners) {
        if (!owner_is_local(owner))
            continue;
        search->all_seen &= owner->inventory->state == INVENTORY_WHOLE || owner->chart;
        vec_each (object, &owner->inventory->objects)
            if (holds_values(object->id) && map_add(arena, &search->held, object->key, NULL))
                vec_push(arena, &search->inputs, (OwnedObject){owner, object});
    }
}

/* From the least telling to the most. */
typedef enum { NEAR_NOT, NEAR_NAMESPACE, NEAR_KIND, NEAR_AFFIX, NEAR_HASH } Nearness;

/* Whether the owner's namePrefix and nameSuffix turn `plain` into `name`. */
static bool is_affixed(Arena *arena, const Owner *owner, const char *name, const char *plain) {
    const Node *spec = node_get(object_manifest(owner->definition), "spec");
    return str_eq(
        name, str_format(arena, "%s%s%s", node_str(spec, "namePrefix"), plain, node_str(spec, "nameSuffix")));
}

/* An object that is written under the wanted name is renamed by some kustomization on its way. */
static bool is_written_as(const ValuesSearch *search, const Object *object, const char *name) {
    const Node *written = node_at(object_manifest(object), "metadata.name");
    const Entry *file =
        written && written->file ? snapshot_find(search->inspection->fleet->snapshot, written->file) : NULL;
    Error ignored = error_in(search->inspection->arena);
    const Documents *documents = file && file->kind == ENTRY_FILE ? entry_documents(file, &ignored) : NULL;
    for (size_t i = 0; documents && i < documents->roots.len; i++) {
        const Node *other = node_at(documents->roots.items[i], "metadata.name");
        if (other && other->line == written->line && str_eq(node_text(other), name))
            return true;
    }
    return false;
}

static Nearness nearness(const ValuesSearch *search, OwnedObject input, Identity wanted) {
    Arena *arena = search->inspection->arena;
    Identity id = input.object->id;
    if (!strstr(id.name, wanted.name))
        return NEAR_NOT;
    const char *unhashed = generated_name(arena, id), *name = str_or(unhashed, id.name);
    bool same_name = str_eq(name, wanted.name), same_kind = str_eq(id.kind, wanted.kind);
    if (!str_eq(id.namespace, wanted.namespace))
        return same_name && same_kind && !strstr(id.namespace, "${") ? NEAR_NAMESPACE : NEAR_NOT;
    if (same_name)
        return same_kind ? NEAR_HASH : NEAR_KIND;
    return same_kind && (is_affixed(arena, input.owner, name, wanted.name) ||
                         is_written_as(search, input.object, wanted.name))
               ? NEAR_AFFIX
               : NEAR_NOT;
}

static bool mentions(const Node *node, const char *text) {
    vec_each (item, node_items(node))
        if (mentions(item, text))
            return true;
    vec_each (field, node_fields(node))
        if (mentions(field.value, text))
            return true;
    return str_eq(node_text(node), text);
}

/* The annotations of reflector, kubernetes-replicator and kubed, which copy between namespaces. */
static bool is_copied(const Object *object) {
    vec_each (field, node_fields(node_at(object_manifest(object), "metadata.annotations")))
        if (str_starts(field.key, "reflector.") || str_starts(field.key, "replicator.") ||
            str_starts(field.key, "kubed."))
            return true;
    return false;
}

/* Whether an ExternalSecret, a Certificate, a policy or the like names the object, and so may make it. */
static bool may_be_made(const ValuesSearch *search, Identity wanted) {
    vec_each (owner, &search->cluster->owners) {
        attempt_steps(owner->inventory->objects.len);
        vec_each (object, &owner->inventory->objects) {
            Identity id = object->id;
            bool custom = strchr(id.group, '.') && !str_ends(id.group, ".k8s.io") &&
                          !str_ends(id.group, ".toolkit.fluxcd.io");
            if (custom && (!*id.namespace || str_eq(id.namespace, wanted.namespace)) &&
                mentions(object_manifest(object), wanted.name))
                return true;
        }
    }
    return false;
}

static const char *fix_for(Nearness near) {
    switch (near) {
    case NEAR_HASH:
        return "set disableNameSuffixHash in the generator's options, or list this field as a nameReference "
               "under the kustomization's `configurations`";
    case NEAR_NAMESPACE:
        return "put the object into this namespace, since the reference cannot leave it";
    case NEAR_NOT:
        return "take the reference out too, mark it `optional: true`, or keep what it names";
    default:
        return "name the object as it is rendered, or mark the reference `optional: true`";
    }
}

static void judge_reference(ValuesSearch *search, OwnedObject from, const ValuesReference *reference) {
    Arena *arena = search->inspection->arena;
    if (!search->indexed)
        index_cluster(search);
    if (map_has(&search->held, reference->key))
        return;
    const Change *deletion = map_get(&search->deleted, reference->key);
    const Object *twin = deletion ? deletion->renamed_to : NULL;
    Nearness near = NEAR_NOT;
    attempt_steps(search->inputs.len);
    vec_each (input, &search->inputs) {
        Nearness found = nearness(search, input, reference->target);
        if (found == NEAR_NAMESPACE && is_copied(input.object))
            return;
        if (found > near) {
            near = found;
            twin = input.object;
        }
    }
    if ((!deletion && !twin) || may_be_made(search, reference->target))
        return;

    bool replaced = deletion && deletion->outcome == OUTCOME_DELETED && near >= NEAR_KIND;
    bool certain = (replaced || (!deletion && near == NEAR_HASH)) && search->all_seen &&
                   !node_true(object_manifest(from.object), "spec.suspend");
    Finding finding = finding_for_object(RULE_DEPENDENCY, certain ? SEVERITY_ERROR : SEVERITY_WARNING,
                                         from.owner, from.object);
    const char *rest = str_format(arena, "%s, which %s", identity_format(arena, reference->target),
                                  deletion ? "this push removes" : "no inventory holds");
    finding.key = reference->key;
    finding.at = reference->at;
    finding.message =
        str_format(arena, "%s takes values from %s", identity_format(arena, from.object->id), rest);
    finding.group = str_format(arena, "take values from %s", rest);
    finding.why = str_format(arena, "Flux stops at an entry of %s that it cannot find%s.", reference->field,
                             certain ? "" : ", unless something outside git makes the object");
    if (twin)
        vec_push(arena, &finding.details,
                 str_format(arena, "git holds %s (%s)", identity_format(arena, twin->id),
                            location_format(arena, twin->at)));
    finding.fix = fix_for(near);
    report_finding(search->inspection, finding);
}

static void judge_added_references(ValuesSearch *search, const Change *change) {
    Arena *arena = search->inspection->arena;
    ValuesReferences after = values_references(arena, change->after);
    ValuesReferences before =
        after.len && change->before ? values_references(arena, change->before) : (ValuesReferences){0};
    Map old = {0};
    vec_each (reference, &before)
        map_put(arena, &old, reference.key, NULL);
    vec_each_ref (reference, &after)
        if (!map_has(&old, reference->key))
            judge_reference(search, (OwnedObject){change->to, change->after}, reference);
}

static void judge_deletions(ValuesSearch *search) {
    vec_each (owner, &search->cluster->owners)
        vec_each (object, &owner->inventory->objects) {
            if (!owner_is_local(owner) || !map_has(&search->namespaces, object->id.namespace))
                continue;
            ValuesReferences references = values_references(search->inspection->arena, object);
            vec_each_ref (reference, &references)
                if (map_has(&search->deleted, reference->key))
                    judge_reference(search, (OwnedObject){owner, object}, reference);
        }
}

static void judge_cluster(Inspection *inspection, const Cluster *cluster) {
    Arena *arena = inspection->arena;
    const Changes *changes = &inspection->input->plan->changes;
    ValuesSearch search = {.inspection = inspection, .cluster = cluster};
    /* What names an object by its hash is rewritten with it. */
    vec_each_ref (change, changes)
        if (!change->after && holds_values(change->id) && outcome_loses(change->outcome) &&
            str_eq(change->cluster, cluster->name) && !is_rehash(arena, change)) {
            map_put(arena, &search.deleted, change->before->key, change);
            map_put(arena, &search.namespaces, change->id.namespace, NULL);
        }
    vec_each_ref (change, changes)
        if (change->after && str_eq(change->cluster, cluster->name) && owner_is_applied(change->to))
            judge_added_references(&search, change);
    if (search.deleted.len)
        judge_deletions(&search);
}

static void judge(Inspection *inspection) {
    vec_each (pair, &inspection->input->plan->clusters)
        if (pair.after)
            judge_cluster(inspection, pair.after);
}

const Check missing_values_check = {.judge = judge};
