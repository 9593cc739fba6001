#include "admission/review.h"

#include "admission/defaults.h"
#include "base/attempt.h"
#include "model/reconciler.h"
#include "openapi/validate.h"

static void index_object(Arena *arena, Map *named, const Owner *owner, const Object *object) {
    if (object->marks & MARK_NOT_APPLIED)
        return;
    const char *key = str_concat(arena, WORDS(object->id.namespace, "/", object->id.name));
    OwnedObjects *copies = MAP_ENSURE(arena, named, key, OwnedObjects);
    vec_push(arena, copies, (OwnedObject){owner, object});
}

const Map *admission_objects(Admission *admission, const char *group, const char *kind) {
    Arena *arena = admission->arena;
    const char *key = str_concat(arena, WORDS(kind, ".", group));
    Map *named = map_get(&admission->kinds, key);
    if (named)
        return named;
    named = MAP_ENSURE(arena, &admission->kinds, key, Map);
    ObjectFilter wanted = object_filter_of_kinds(WORDS(kind));
    vec_each (owner, &admission->owners) {
        const Objects *objects = inventory_candidates(owner->inventory, &wanted);
        attempt_steps(1 + objects->len);
        vec_each (object, objects)
            if (identity_is(object->id, group, kind))
                index_object(arena, named, owner, object);
    }
    return named;
}

const OwnedObject *certain_copy(const OwnedObjects *copies) {
    for (size_t i = 0; copies && i < copies->len; i++)
        if (!digest_eq(copies->items[i].object->digest, copies->items[0].object->digest) ||
            (copies->items[i].object->marks & MARK_CREATE_ONLY))
            return NULL;
    return copies ? &copies->items[0] : NULL;
}

unsigned admission_flags(const Admission *admission, OwnedObject owned) {
    return admission->host.flags(owned.owner, owned.object);
}

static AdmittedObject *admit(Arena *arena, const Admission *admission, OwnedObject owned, bool is_live) {
    if (!owned.object)
        return NULL;
    AdmittedObject *admitted = NEW(arena, AdmittedObject);
    admitted->view = object_view(admission_flags(admission, owned), owned.object->id);
    admitted->manifest = node_clone(arena, object_manifest(owned.object));
    admission_open_unknown(arena, node_get(admitted->manifest, "metadata"), "labels");
    admission_open_unknown(arena, node_get(admitted->manifest, "metadata"), "annotations");
    if (owned.owner->reconciler->label)
        owned.owner->reconciler->label(arena, owned.owner, admitted->manifest);
    if (owned.owner->reconciler->label_request)
        owned.owner->reconciler->label_request(arena, owned.owner, owned.object, admitted->manifest);
    admission_apply_defaults(arena, admission->host.schema(admission->host.context, owned), owned.object->id,
                             is_live, admitted->manifest);
    return admitted;
}

AdmittedObject *admission_admit(Admission *admission, OwnedObject owned) {
    AdmittedObject *admitted = pointer_map_get(&admission->admitted, owned.object);
    if (!admitted) {
        admitted = admit(admission->arena, admission, owned, true);
        pointer_map_put(admission->arena, &admission->admitted, owned.object, admitted);
    }
    return admitted;
}

CelValue admitted_value(AdmittedObject *object) {
    return object ? object_view_value(&object->view, object->manifest) : cel_null();
}

/* A wrong guess can only make a rule miss. */
static const char *guess_plural(Arena *arena, const char *kind) {
    const char *name = str_lower(arena, kind);
    size_t len = strlen(name);
    if (str_eq(name, "endpoints"))
        return name;
    if (len > 1 && name[len - 1] == 'y' && !strchr("aeiou", name[len - 2]))
        return str_format(arena, "%.*sies", (int)len - 1, name);
    bool hisses = str_ends(name, "s") || str_ends(name, "x") || str_ends(name, "ch") || str_ends(name, "sh");
    return str_concat(arena, WORDS(name, hisses ? "es" : "s"));
}

const char *admission_resource(Admission *admission, OwnedObject owned) {
    Arena *arena = admission->arena;
    Identity id = owned.object->id;
    const char *key = str_concat(arena, WORDS(id.kind, ".", id.group));
    const char *plural = map_get(&admission->resources, key);
    if (!plural) {
        plural =
            strchr(id.group, '.') ? admission->host.schema(admission->host.context, owned)->plural : NULL;
        plural = str_or(plural, guess_plural(arena, id.kind));
        map_put(arena, &admission->resources, key, plural);
    }
    return plural;
}

void review_admit_objects(Reviewing *reviewing) {
    const AdmissionRequest *request = reviewing->request;
    if (reviewing->object || reviewing->old)
        return;
    reviewing->object =
        admit(reviewing->scratch, reviewing->admission, request->object, request->old.object != NULL);
    reviewing->old = admit(reviewing->scratch, reviewing->admission, request->old, true);
}

static Node *open_map(Arena *arena, Node *parent, const char *key) {
    Node *map = parent ? node_ensure_map(arena, parent, key) : node_new(arena, NODE_MAP, NOWHERE);
    map->marks |= NODE_OPEN;
    return map;
}

AdmittedObject *review_namespace(Reviewing *reviewing) {
    Arena *arena = reviewing->scratch;
    const char *name = reviewing->head.object->id.namespace;
    if (reviewing->its_namespace || !*name)
        return reviewing->its_namespace;
    const OwnedObject *held = certain_copy(map_get(admission_objects(reviewing->admission, "", "Namespace"),
                                                   str_concat(arena, WORDS("/", name))));
    if (held)
        return reviewing->its_namespace = admission_admit(reviewing->admission, *held);
    AdmittedObject *unseen = reviewing->its_namespace = NEW(arena, AdmittedObject);
    *unseen = (AdmittedObject){open_map(arena, NULL, NULL), object_view(VALIDATE_VARIABLES, (Identity){0})};
    Node *metadata = open_map(arena, unseen->manifest, "metadata");
    node_set_string(arena, metadata, "name", name);
    node_set_string(arena, open_map(arena, metadata, "labels"), "kubernetes.io/metadata.name", name);
    return unseen;
}

static void set_group_version(Arena *arena, Node *request, const char *key, const RequestHead *head,
                              bool of_kind) {
    Node *map = node_ensure_map(arena, request, key);
    node_set_string(arena, map, "group", head->object->id.group);
    node_set_string(arena, map, "version", head->version);
    node_set_string(arena, map, of_kind ? "kind" : "resource",
                    of_kind ? head->object->id.kind : head->resource);
}

/* The user, the options and dryRun are the reconciler's, and unknown. */
CelValue review_request_value(const Reviewing *reviewing) {
    Arena *arena = reviewing->scratch;
    const RequestHead *head = &reviewing->head;
    Identity id = head->object->id;
    AdmittedObject *request = NEW(arena, AdmittedObject);
    *request = (AdmittedObject){open_map(arena, NULL, NULL), object_view(VALIDATE_VARIABLES, (Identity){0})};
    node_set_string(arena, request->manifest, "operation", operation_names[head->operation]);
    node_set_string(arena, request->manifest, "name", id.name);
    if (*id.namespace)
        node_set_string(arena, request->manifest, "namespace", id.namespace);
    set_group_version(arena, request->manifest, "kind", head, true);
    set_group_version(arena, request->manifest, "requestKind", head, true);
    set_group_version(arena, request->manifest, "resource", head, false);
    set_group_version(arena, request->manifest, "requestResource", head, false);
    return admitted_value(request);
}

Match review_match_selectors(Reviewing *reviewing, const Node *resources) {
    const Node *of_object = node_get(resources, "objectSelector"),
               *of_namespace = node_get(resources, "namespaceSelector");
    if (selector_is_empty(of_object) && selector_is_empty(of_namespace))
        return MATCH_YES;
    review_admit_objects(reviewing);
    Match by_new = reviewing->object ? match_selector(of_object, reviewing->object) : MATCH_NO;
    Match by_old = reviewing->old ? match_selector(of_object, reviewing->old) : MATCH_NO;
    const AdmittedObject *labelled = selector_is_empty(of_namespace) ? NULL : review_namespace(reviewing);
    if (identity_is(reviewing->head.object->id, "", "Namespace"))
        labelled = reviewing->object ? reviewing->object : reviewing->old;
    return match_both(by_new > by_old ? by_new : by_old,
                      labelled ? match_selector(of_namespace, labelled) : MATCH_YES);
}
