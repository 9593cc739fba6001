#include "status/receivers.h"

#define GROUP_FLUX_NOTIFICATION "notification.toolkit.fluxcd.io"
#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* The first field of the request that the filter reads and custody does not send, or NULL. A field that the
 * filter tests for with has() is meant to be optional. */
static const char *missing_field(Arena *arena, const char *filter) {
    for (const char *at = filter; (at = strstr(at, "req.")); at++) {
        const char *name = at + strlen("req.");
        const char *field = str_copy_n(arena, name, strspn(name, NAME_BYTES));
        bool is_request = at == filter || !strchr(NAME_BYTES ".", at[-1]);
        if (is_request && *field && str_index(field, WORDS("ref", "after")) < 0 &&
            !strstr(filter, str_format(arena, "has(req.%s", field)))
            return field;
    }
    return NULL;
}

static void examine_filter(const Examination *exam, const Object *object, const char *filter) {
    const char *field = missing_field(exam->arena, filter);
    if (field)
        exam_note(exam, HEALTH_WARNING,
                  "read only req.ref and req.after, or give custody a Receiver of its own",
                  "the filter of %s (%s) reads req.%s, which custody does not send",
                  identity_format(exam->arena, object->id), location_format(exam->arena, object->at), field);
}

static void examine_object(const Examination *exam, const ReceiverConfig *receiver, const Object *object) {
    const Node *spec = node_get(object_manifest(object), "spec");
    const char *type = node_str(spec, "type");
    int known = str_index(type, receiver_type_names);
    if (known != (int)receiver->type)
        exam_note(exam, HEALTH_WARNING,
                  known < 0 ? "give custody a Receiver of its own, of the type generic-hmac"
                            : str_format(exam->arena, "set `type: %s` on it in the config", type),
                  "%s (%s) has the type %s, and custody calls it as %s",
                  identity_format(exam->arena, object->id), location_format(exam->arena, object->at), type,
                  receiver_type_names[receiver->type]);
    examine_filter(exam, object, node_str(spec, "resourceFilter"));
    vec_each (resource, node_items(node_get(spec, "resources")))
        examine_filter(exam, object, node_str(resource, "filter"));
}

/* NULL if the clusters have no such object, or several that differ: the config does not say whose it calls.
 */
static const Object *object_of(const ReceiverConfig *receiver, const Fleet *fleet) {
    const Object *found = NULL;
    vec_each (cluster, &fleet->clusters)
        vec_each (owner, &cluster->owners)
            vec_each (object, &owner->inventory->objects) {
                if (!identity_is(object->id, GROUP_FLUX_NOTIFICATION, "Receiver") ||
                    !str_eq(object->id.namespace, receiver->flux_namespace) ||
                    !str_eq(object->id.name, receiver->flux_name))
                    continue;
                if (found && !digest_eq(found->digest, object->digest))
                    return NULL;
                found = object;
            }
    return found;
}

void receivers_diagnose(Arena *arena, const MirrorConfig *mirror, const Fleet *fleet, Diagnoses *diagnoses) {
    vec_each_ref (receiver, &mirror->receivers) {
        Examination exam = {arena, diagnoses,
                            str_format(arena, "receiver %s of %s", receiver->name, mirror->name)};
        const Object *object = receiver->flux_name ? object_of(receiver, fleet) : NULL;
        if (object)
            examine_object(&exam, receiver, object);
    }
}
