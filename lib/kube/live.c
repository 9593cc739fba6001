#include "kube/live.h"

#include "kube/flux.h"
#include "kube/helm.h"
#include "reconcilers/helm/release.h"

typedef struct {
    Arena *arena;
    Kube *kube;
    const Cluster *cluster;
    LiveObjects *live_objects;
    Strings *gaps;
    Map kinds;   /* those listed already, by group/Kind */
    Map objects; /* of Node, with metadata only, by identity_key */
} LiveReader;

static void note_gap(const LiveReader *reader, const char *what, const Error *err) {
    vec_push(reader->arena, reader->gaps,
             str_format(reader->arena, "cluster %s: cannot see %s: %s", reader->cluster->name, what,
                        error_format(err)));
}

/* One listing for each kind, not one request for each object. */
static void list_kind(LiveReader *reader, const char *group, const char *kind) {
    Arena *arena = reader->arena;
    if (!map_add(arena, &reader->kinds, str_format(arena, "%s/%s", group, kind), kind))
        return;
    Error err = error_in(arena);
    Nodes objects = {0};
    if (!kube_list(reader->kube, (KubeQuery){.group = group, .kind = kind, .metadata_only = true}, &objects,
                   &err))
        note_gap(reader, str_format(arena, "who owns each %s", kind), &err);
    vec_each (object, &objects) {
        Identity id = {group, kind, node_str(object, "metadata.namespace"),
                       node_str(object, "metadata.name")};
        map_put(arena, &reader->objects, identity_key(arena, id), object);
    }
}

static void look_at(LiveReader *reader, const Owner *owner, const Object *object) {
    list_kind(reader, object->id.group, object->id.kind);
    const Node *live = map_get(&reader->objects, object->key);
    const char *labelled = live_object_owner(reader->arena, live);
    if (live && !str_eq(labelled, owner->name))
        live_object_ensure(reader->live_objects, owner, object)->live_owner = str_or(labelled, "");

    if (!is_helm_release(object->id))
        return;
    Error err = error_in(reader->arena);
    Identities released = {0};
    if (!helm_released(reader->arena, reader->kube, object->id, &released, &err))
        note_gap(reader,
                 str_format(reader->arena, "the release of %s", identity_format(reader->arena, object->id)),
                 &err);
    const Owner *release = cluster_find_owner(reader->cluster, object->key);
    vec_each (id, &released)
        if (!release || !inventory_find(release->inventory, id))
            vec_push(reader->arena, &live_object_ensure(reader->live_objects, owner, object)->released, id);
}

static bool look_at_cluster(LiveReader reader, const char *kubeconfig, Error *err) {
    Map owners = {0};
    reader.kube = kube_open(reader.arena, kubeconfig, err);
    if (!reader.kube || !live_owners_read(reader.arena, reader.kube, &owners, err) ||
        !live_confirm_cluster(&owners, reader.cluster, err))
        return false;
    vec_each (owner, &reader.cluster->owners) {
        if (!flux_applies_here(owner))
            continue;
        vec_each (object, &owner->inventory->objects)
            look_at(&reader, owner, object);
    }
    return true;
}

const LiveObjects *live_objects_read(Arena *arena, const Config *config, const Fleet *fleet, Strings *gaps,
                                     Error *err) {
    LiveObjects *live_objects = NEW(arena, LiveObjects);
    live_objects->arena = arena;
    bool asked = false;
    vec_each (cluster, &fleet->clusters) {
        const char *kubeconfig = config_kubeconfig(config, cluster->name);
        if (!kubeconfig) {
            vec_push(arena, gaps, str_format(arena, "cluster %s has no kubeconfig", cluster->name));
            continue;
        }
        asked = true;
        LiveReader reader = {.arena = arena, .cluster = cluster, .live_objects = live_objects, .gaps = gaps};
        if (!look_at_cluster(reader, kubeconfig, err)) {
            error_prefix(err, "cluster %s", cluster->name);
            return NULL;
        }
    }
    if (!asked)
        error_set(err, ERROR_SYSTEM, NOWHERE,
                  "no cluster has a kubeconfig: set one under `clusters` in the config");
    return asked ? live_objects : NULL;
}
